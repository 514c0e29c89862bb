//! Hosts' names and addresses: reserved through IPAM where the cluster has it, else as given.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::hosts::{Host, is_fqdn, is_ip};
use super::{Halt, Surroundings, some_of};
use crate::api::foreign::{
    DnsMasq, IpSet, NetworkConfig, Reservation, Route, is_ready, ready_condition,
};
use crate::api::{CTLPLANE, Network, NodeSet};

/// Each host's reservations, in the order of the hosts. Each has its `service_network` set.
pub type Reservations = Vec<Vec<Reservation>>;

pub struct Ipam<'a> {
    pub reservations: Reservations,
    pub dns: &'a DnsMasq,
}

pub fn uses_ipam(hosts: &[Host], around: &Surroundings) -> bool {
    around.has_network_api
        && (!around.net_configs.is_empty() || hosts.iter().any(|host| !host.networks.is_empty()))
}

fn config_of<'a>(network: &str, around: &'a Surroundings) -> Option<&'a NetworkConfig> {
    around
        .net_configs
        .first()?
        .spec
        .networks
        .iter()
        .find(|config| config.name.eq_ignore_ascii_case(network))
}

/// The name by which services and variables know a network.
pub fn service_name(network: &str, around: &Surroundings) -> String {
    let own = config_of(network, around)
        .map(|config| &config.service_network)
        .filter(|name| !name.is_empty());
    own.cloned().unwrap_or_else(|| network.to_lowercase())
}

pub fn is_ctlplane(network: &str, around: &Surroundings) -> bool {
    network.eq_ignore_ascii_case(CTLPLANE) || service_name(network, around) == CTLPLANE
}

/// What each host asks IPAM for.
pub fn requests(
    node_set: &NodeSet,
    hosts: &[Host],
    around: &Surroundings,
) -> Result<Vec<Vec<Network>>, String> {
    if around.net_configs.is_empty() {
        return Err("no NetConfig CR exists yet".into());
    }
    let request = |host: &Host| {
        let (key, mut networks) = (host.key, host.networks.to_vec());
        let Some(ctlplane) = networks.iter_mut().find(|network| is_ctlplane(&network.name, around))
        else {
            return Err(format!(
                "spec.nodes.{key}.networks: the node has no ctlplane network; add it there or in spec.nodeTemplate.networks"
            ));
        };
        match host.ansible_host().filter(|_| node_set.is_pre_provisioned()) {
            Some(address) if !is_ip(address) => {
                return Err(format!(
                    "spec.nodes.{key}.ansible: ansibleHost must be a valid IP address for pre-provisioned nodes"
                ));
            }
            Some(address) if ctlplane.fixed_ip.is_empty() => ctlplane.fixed_ip = address.into(),
            _ => {}
        }
        Ok(networks)
    };
    hosts.iter().map(request).collect()
}

/// What IPAM has granted, once it has granted all that `requests` ask for.
pub fn reservations(
    hosts: &[Host],
    requests: &[Vec<Network>],
    ip_sets: &[Arc<IpSet>],
    around: &Surroundings,
) -> Result<Reservations, Halt> {
    let by_name: BTreeMap<_, _> = ip_sets.iter().map(|set| (set.name(), set)).collect();
    let (mut granted, mut pending, mut cause) = (Vec::new(), Vec::new(), None);
    for (host, networks) in hosts.iter().zip(requests) {
        let live = by_name.get(host.name.as_str());
        match live.filter(|live| answers(live, networks)) {
            Some(live) => granted.push(live.status.reservations.clone()),
            None if around.is_preview() => {
                granted.push(networks.iter().map(|it| imagined(it, around)).collect())
            }
            None => {
                pending.push(&host.name);
                let ready = live.and_then(|live| ready_condition(&live.status.conditions));
                cause = cause
                    .or(ready.filter(|ready| ready.status == "False" && !ready.message.is_empty()));
            }
        }
    }
    if !pending.is_empty() {
        // A count would change with each answer, and cost a status write.
        let what = cause.map_or("the IPSets have no addresses yet".into(), |ready| {
            format!("IPSet {} not ready: {}", some_of(pending), ready.message)
        });
        return Err(Halt::Waiting(what));
    }
    for reservation in granted.iter_mut().flatten().filter(|it| it.service_network.is_empty()) {
        reservation.service_network = service_name(&reservation.network, around);
    }
    Ok(granted)
}

fn answers(live: &IpSet, networks: &[Network]) -> bool {
    let status = &live.status;
    let grants = |network: &Network| {
        status.reservations.iter().any(|reservation| {
            let same_address = || {
                reservation.address.parse::<std::net::IpAddr>().ok()
                    == network.fixed_ip.parse().ok()
            };
            reservation.network.eq_ignore_ascii_case(&network.name)
                && (network.fixed_ip.is_empty() || same_address())
        })
    };
    live.spec.networks == networks
        && is_ready(&live.metadata, &status.conditions, status.observed_generation)
        && networks.iter().all(grants)
}

fn imagined(network: &Network, around: &Surroundings) -> Reservation {
    let config = config_of(&network.name, around).cloned().unwrap_or_default();
    let subnet = config
        .subnets
        .into_iter()
        .find(|subnet| subnet.name == network.subnet_name)
        .unwrap_or_default();
    let gateway = subnet.gateway.clone().filter(|_| network.default_route == Some(true));
    let default_route = gateway.map(|nexthop| Route { destination: "0.0.0.0/0".into(), nexthop });
    Reservation {
        network: network.name.clone(),
        service_network: String::new(),
        subnet: subnet.name,
        address: if network.fixed_ip.is_empty() {
            "<address from IPAM>".into()
        } else {
            network.fixed_ip.clone()
        },
        cidr: subnet.cidr,
        dns_domain: subnet.dns_domain.unwrap_or(config.dns_domain),
        gateway: subnet.gateway,
        mtu: config.mtu.or(Some(1500)),
        vlan: subnet.vlan,
        routes: subnet.routes.into_iter().chain(default_route).collect(),
    }
}

pub fn dns_server(around: &Surroundings) -> Result<&DnsMasq, Halt> {
    static IMAGINED: std::sync::LazyLock<DnsMasq> = std::sync::LazyLock::new(DnsMasq::default);
    let is_offline = around.mode == operator_runtime::Mode::Render;
    match around.dns_servers.as_slice() {
        [] if is_offline => Ok(&IMAGINED),
        [] => Err(Halt::Waiting("the namespace has no DNSMasq; create one".into())),
        [dns]
            if is_offline
                || (is_ready(&dns.metadata, &dns.status.conditions, None)
                    && !dns.status.dns_cluster_addresses.is_empty()) =>
        {
            Ok(dns)
        }
        [dns] => Err(Halt::Waiting(format!("DNSMasq {} is not ready", dns.name()))),
        several => Err(Halt::Error(format!(
            "there are {} DNSMasqs in the namespace; keep one",
            several.len()
        ))),
    }
}

/// The host's names for one address. The last is the one that it goes by on that network.
pub fn dns_names(host: &Host, reservation: &Reservation) -> Vec<String> {
    let name = format!("{}.{}", host.short_name(), reservation.dns_domain);
    let is_own_too =
        reservation.service_network == CTLPLANE && is_fqdn(&host.name) && host.name != name;
    [name].into_iter().chain(is_own_too.then(|| host.name.clone())).collect()
}

/// Without IPAM: the host's addresses by network in lower case.
pub fn given_addresses(host: &Host) -> BTreeMap<String, String> {
    let fixed = host.networks.iter().filter(|network| !network.fixed_ip.is_empty());
    let fixed = fixed.map(|network| (network.name.to_lowercase(), network.fixed_ip.clone()));
    [(CTLPLANE.into(), host.address().into())].into_iter().chain(fixed).collect()
}

/// All of IPAM's answers at once, for those who don't ask for them.
pub fn current<'a>(
    node_set: &NodeSet,
    hosts: &[Host],
    ip_sets: &[Arc<IpSet>],
    around: &'a Surroundings,
) -> Result<Option<Ipam<'a>>, Halt> {
    if !uses_ipam(hosts, around) {
        return Ok(None);
    }
    let reservations = reservations(hosts, &requests(node_set, hosts, around)?, ip_sets, around)?;
    Ok(Some(Ipam { reservations, dns: dns_server(around)? }))
}
