use std::collections::BTreeMap;

use super::SecretRef;

api_types!(
    /// How hosts that aren't pre-provisioned are installed. It is handed to an OpenStackBaremetalSet.
    pub struct BaremetalTemplate {
        /// The user to create on each host, who also becomes the template's `ansibleUser`.
        #[serde_with(skip_apply)]
        #[serde(default = "default_cloud_user")]
        pub cloud_user_name: String,
        /// The interface on the `ctlplane` network.
        #[serde_with(skip_apply)]
        pub ctlplane_interface: String,
        /// Makes that interface a bond.
        pub ctlplane_bond: Option<Bond>,
        /// The Secret with the public key to install. Defaults to `nodeTemplate.ansibleSSHPrivateKeySecret`.
        #[serde(rename = "deploymentSSHSecret")]
        pub deployment_ssh_secret: String,
        /// The Secret with root's password.
        pub password_secret: Option<SecretRef>,
        /// Completes host names that aren't fully qualified.
        pub domain_name: String,
        /// The namespace of the BareMetalHosts.
        #[schemars(extend("default" = "openshift-machine-api"))]
        pub bmh_namespace: String,
        /// Labels that a BareMetalHost must have. Frozen while the NodeSet has nodes.
        pub bmh_label_selector: BTreeMap<String, String>,
        /// What a BareMetalHost must offer. Frozen while the NodeSet has nodes.
        pub hardware_reqs: Option<Hardware>,
        /// Whether disks' metadata is wiped before and after use.
        #[schemars(extend("default" = "metadata", "enum" = ["metadata", "disabled"]))]
        pub automated_cleaning_mode: String,
        /// The file name of the operating system image.
        #[schemars(extend("default" = "edpm-hardened-uefi.qcow2"))]
        pub os_image: String,
        /// Whether that image is extracted and served, or its address handed on.
        #[schemars(extend("default" = "SelfExtracting", "enum" = ["SelfExtracting", "PassThrough"]))]
        pub os_image_deployment_type: String,
        /// The container image that holds the operating system image.
        pub os_container_image_url: String,
        /// The image of the provisioning server's agent.
        pub agent_image_url: String,
        /// The image of the provisioning server's web server.
        pub apache_image_url: String,
        /// An existing provisioning server to use.
        pub provision_server_name: String,
        /// Labels that the provisioning server's node must have.
        pub provision_server_node_selector: BTreeMap<String, String>,
        /// The interface on which the provisioning server listens.
        pub provisioning_interface: String,
    }

    pub struct Bond {
        /// The interfaces to bond.
        #[serde_with(skip_apply)]
        #[schemars(length(min = 2))]
        pub bond_interfaces: Vec<String>,
        /// The kernel's bonding mode.
        #[schemars(extend("default" = "active-backup"))]
        pub bond_mode: String,
        /// Further options of the bonding driver.
        pub bond_options: BTreeMap<String, String>,
    }

    pub struct Hardware {
        /// The processors.
        pub cpu_reqs: Option<Processors>,
        /// The memory.
        pub mem_reqs: Option<Memory>,
        /// The disk.
        pub disk_reqs: Option<Disk>,
    }

    pub struct Processors {
        /// Their architecture.
        #[schemars(extend("enum" = ["x86_64", "ppc64le"]))]
        pub arch: String,
        /// Their number.
        pub count_req: Option<Count>,
        /// Their speed.
        pub mhz_req: Option<Speed>,
    }

    pub struct Memory {
        /// Its size.
        pub gb_req: Option<Size>,
    }

    pub struct Disk {
        /// Its size.
        pub gb_req: Option<Size>,
        /// Its type.
        pub ssd_req: Option<SolidState>,
    }

    pub struct Count {
        /// The least number.
        #[schemars(range(min = 1))]
        pub count: Option<i64>,
        /// Whether more won't do.
        pub exact_match: Option<bool>,
    }

    pub struct Speed {
        /// The least speed, in MHz.
        #[schemars(range(min = 1))]
        pub mhz: Option<i64>,
        /// Whether more won't do.
        pub exact_match: Option<bool>,
    }

    pub struct Size {
        /// The least size, in GB.
        #[schemars(range(min = 1))]
        pub gb: Option<i64>,
        /// Whether more won't do.
        pub exact_match: Option<bool>,
    }

    pub struct SolidState {
        /// Whether it must be solid-state.
        pub ssd: Option<bool>,
        /// Whether `false` rules solid-state out.
        pub exact_match: Option<bool>,
    }
);

pub fn default_cloud_user() -> String {
    "cloud-admin".into()
}
