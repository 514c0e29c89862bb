use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Readiness;
use crate::api::{BaremetalTemplate, SecretRef};

foreign_kind!(Version, "core.openstack.org", "v1beta1", "OpenStackVersion", "openstackversions", { spec: VersionSpec, status: VersionStatus });
foreign_kind!(ControlPlane, "core.openstack.org", "v1beta1", "OpenStackControlPlane", "openstackcontrolplanes", { spec: ControlPlaneSpec });
foreign_kind!(BaremetalSet, "baremetal.openstack.org", "v1beta1", "OpenStackBaremetalSet", "openstackbaremetalsets", { spec: Option<BaremetalSetSpec>, status: BaremetalSetStatus });

api_types!(
    pub struct VersionSpec {
        pub target_version: String,
    }

    pub struct VersionStatus {
        /// A few entries are maps of images.
        pub container_images: BTreeMap<String, Value>,
    }

    pub struct ControlPlaneSpec {
        pub tls: Option<ControlPlaneTls>,
    }

    pub struct ControlPlaneTls {
        pub pod_level: Option<PodLevelTls>,
    }

    pub struct PodLevelTls {
        pub enabled: Option<bool>,
    }

    pub struct BaremetalSetSpec {
        #[serde(flatten)]
        pub template: BaremetalTemplate,
        pub baremetal_hosts: BTreeMap<String, BaremetalHost>,
        pub bootstrap_dns: Vec<String>,
        pub dns_search_domains: Vec<String>,
    }

    pub struct BaremetalHost {
        pub bmh_label_selector: BTreeMap<String, String>,
        pub user_data: Option<SecretRef>,
        pub network_data: Option<SecretRef>,
        pub ctlplane_interface: String,
        #[serde(rename = "ctlPlaneIP")]
        pub address: String,
        pub ctlplane_gateway: String,
        pub ctlplane_vlan: Option<i64>,
    }

    pub struct BaremetalSetStatus {
        pub conditions: Vec<Readiness>,
        pub observed_generation: Option<i64>,
        pub baremetal_hosts: BTreeMap<String, ProvisionedHost>,
    }
);

/// It is hashed as upstream hashes it: every field, in this order.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ProvisionedHost {
    hostname: String,
    bmh_ref: String,
    ip_addresses: Option<BTreeMap<String, String>>,
    provisioning_state: String,
    annotated_for_deletion: bool,
    user_data_secret_name: String,
    network_data_secret_name: String,
}

impl Version {
    /// The image of a field such as `ovnControllerImage`.
    pub fn image(&self, field: &str) -> Option<&str> {
        self.status.container_images.get(field)?.as_str().filter(|image| !image.is_empty())
    }
}
