//! Container images: from the OpenStackVersion, else the environment, else the defaults.

use std::collections::BTreeMap;

use crate::api::foreign::Version;

/// A Version's field without `Image`, the `X` of the variable `edpm_X_image` if there is one, the
/// `X` of `RELATED_IMAGE_X_IMAGE_URL_DEFAULT`, and the default. `~` marks an OpenStack service.
#[rustfmt::skip]
const TABLE: [(&str, &str, &str, &str); 23] = [
    ("ansibleee", "", "ANSIBLEEE", "quay.io/openstack-k8s-operators/openstack-ansibleee-runner:latest"),
    ("edpmFrr", "frr", "EDPM_FRR", "~frr"),
    ("edpmLogrotateCrond", "logrotate_crond", "EDPM_LOGROTATE_CROND", "~cron"),
    ("edpmNeutronDhcpAgent", "neutron_dhcp", "EDPM_NEUTRON_DHCP_AGENT", "~neutron-dhcp-agent"),
    ("edpmNeutronMetadataAgent", "neutron_metadata_agent", "EDPM_NEUTRON_METADATA_AGENT", "~neutron-metadata-agent-ovn"),
    ("edpmNeutronOvnAgent", "neutron_ovn_agent", "EDPM_NEUTRON_OVN_AGENT", "~neutron-ovn-agent"),
    ("edpmNeutronSriovAgent", "neutron_sriov", "EDPM_NEUTRON_SRIOV_AGENT", "~neutron-sriov-agent"),
    ("novaCompute", "nova_compute", "NOVA_COMPUTE", "~nova-compute"),
    ("ovnController", "ovn_controller_agent", "OVN_CONTROLLER_AGENT", "~ovn-controller"),
    ("edpmOvnBgpAgent", "ovn_bgp_agent", "EDPM_OVN_BGP_AGENT", "~ovn-bgp-agent"),
    ("swiftAccount", "swift_account", "SWIFT_ACCOUNT", "~swift-account"),
    ("swiftContainer", "swift_container", "SWIFT_CONTAINER", "~swift-container"),
    ("swiftObject", "swift_object", "SWIFT_OBJECT", "~swift-object"),
    ("swiftProxy", "swift_proxy", "SWIFT_PROXY", "~swift-proxy-server"),
    ("ceilometerCompute", "telemetry_ceilometer_compute", "CEILOMETER_COMPUTE", "~telemetry-ceilometer-compute"),
    ("ceilometerIpmi", "telemetry_ceilometer_ipmi", "CEILOMETER_IPMI", "~telemetry-ceilometer-ipmi"),
    ("edpmNodeExporter", "telemetry_node_exporter", "EDPM_NODE_EXPORTER", "quay.io/prometheus/node-exporter:v1.5.0"),
    ("edpmKepler", "telemetry_kepler", "EDPM_KEPLER", "quay.io/sustainable_computing_io/kepler:release-0.7.12"),
    ("edpmPodmanExporter", "telemetry_podman_exporter", "EDPM_PODMAN_EXPORTER", "quay.io/openstack-k8s-operators/prometheus-podman-exporter:latest"),
    ("openstackNetworkExporter", "telemetry_openstack_network_exporter", "OPENSTACK_NETWORK_EXPORTER", "quay.io/openstack-k8s-operators/openstack-network-exporter:current-podified"),
    ("osContainer", "", "OS_CONTAINER", "quay.io/podified-antelope-centos9/edpm-hardened-uefi:current-podified"),
    ("agent", "", "AGENT", "quay.io/openstack-k8s-operators/openstack-baremetal-operator-agent:current-podified"),
    ("apache", "", "APACHE", "registry.redhat.io/ubi9/httpd-24:latest"),
];

/// The defaults, by a Version's field without `Image`.
pub struct Images(BTreeMap<&'static str, String>);

impl Images {
    pub fn new(runner: Option<&str>, environment: impl Fn(&str) -> Option<String>) -> Self {
        let defaults = TABLE.map(|(field, _, variable, default)| {
            let given = environment(&format!("RELATED_IMAGE_{variable}_IMAGE_URL_DEFAULT"));
            let image = given.filter(|image| !image.is_empty()).unwrap_or_else(|| {
                match default.strip_prefix('~') {
                    Some(service) => format!(
                        "quay.io/podified-antelope-centos9/openstack-{service}:current-podified"
                    ),
                    None => default.into(),
                }
            });
            (field, image)
        });
        Self(defaults.into_iter().chain(runner.map(|image| ("ansibleee", image.into()))).collect())
    }

    /// The Version's image for a field such as `apache`, or else the default.
    pub fn get<'a>(&'a self, field: &str, version: Option<&'a Version>) -> &'a str {
        let own = version.and_then(|version| version.image(&format!("{field}Image")));
        own.or(self.0.get(field).map(String::as_str)).unwrap_or_default()
    }

    /// An image that a Version lacks is left out, rather than mixing in one of another release.
    pub fn variables<'a>(
        &'a self,
        version: Option<&'a Version>,
    ) -> impl Iterator<Item = (String, &'a str)> {
        TABLE.iter().filter(|row| !row.1.is_empty()).filter_map(move |(field, variable, ..)| {
            let image = match version {
                Some(version) => version.image(&format!("{field}Image"))?,
                None => self.get(field, None),
            };
            Some((format!("edpm_{variable}_image"), image))
        })
    }
}
