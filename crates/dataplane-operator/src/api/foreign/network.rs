use super::Readiness;
use crate::api::Network;

foreign_kind!(NetConfig, "network.openstack.org", "v1beta1", "NetConfig", "netconfigs", { spec: NetConfigSpec });
foreign_kind!(IpSet, "network.openstack.org", "v1beta1", "IPSet", "ipsets", { spec: IpSetSpec, status: IpSetStatus });
foreign_kind!(DnsData, "network.openstack.org", "v1beta1", "DNSData", "dnsdata", { spec: DnsDataSpec, status: DnsStatus });
foreign_kind!(DnsMasq, "network.openstack.org", "v1beta1", "DNSMasq", "dnsmasqs", { spec: DnsDataSpec, status: DnsStatus });
foreign_kind!(Attachment, "k8s.cni.cncf.io", "v1", "NetworkAttachmentDefinition", "network-attachment-definitions", { spec: AttachmentSpec });

api_types!(
    pub struct NetConfigSpec {
        pub networks: Vec<NetworkConfig>,
    }

    pub struct NetworkConfig {
        pub name: String,
        pub service_network: String,
        pub dns_domain: String,
        pub mtu: Option<i64>,
        pub subnets: Vec<Subnet>,
    }

    pub struct Subnet {
        pub name: String,
        pub cidr: String,
        pub dns_domain: Option<String>,
        pub gateway: Option<String>,
        pub vlan: Option<i64>,
        pub routes: Vec<Route>,
    }

    pub struct Route {
        pub destination: String,
        pub nexthop: String,
    }

    pub struct IpSetSpec {
        pub networks: Vec<Network>,
    }

    pub struct IpSetStatus {
        pub conditions: Vec<Readiness>,
        pub observed_generation: Option<i64>,
        pub reservations: Vec<Reservation>,
    }

    pub struct Reservation {
        pub network: String,
        pub service_network: String,
        pub subnet: String,
        pub address: String,
        pub cidr: String,
        pub dns_domain: String,
        pub gateway: Option<String>,
        pub mtu: Option<i64>,
        pub vlan: Option<i64>,
        pub routes: Vec<Route>,
    }

    pub struct DnsDataSpec {
        pub dns_data_label_selector_value: String,
        pub hosts: Vec<DnsHost>,
    }

    pub struct DnsHost {
        pub ip: String,
        pub hostnames: Vec<String>,
    }

    pub struct DnsStatus {
        pub conditions: Vec<Readiness>,
        pub observed_generation: Option<i64>,
        pub dns_addresses: Vec<String>,
        pub dns_cluster_addresses: Vec<String>,
    }

    pub struct AttachmentSpec {
        pub config: String,
    }
);

impl Reservation {
    pub fn prefix_length(&self) -> Option<u8> {
        self.cidr.rsplit_once('/')?.1.parse().ok()
    }
}
