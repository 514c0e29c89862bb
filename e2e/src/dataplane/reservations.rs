//! Choosing an IPSet's addresses from a NetConfig.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Network {
    name: String,
    dns_domain: String,
    mtu: Option<u32>,
    service_network: Option<String>,
    subnets: Vec<Subnet>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Subnet {
    name: String,
    cidr: String,
    dns_domain: Option<String>,
    gateway: Option<String>,
    vlan: Option<u32>,
    routes: Vec<Route>,
    allocation_ranges: Vec<Range>,
    exclude_addresses: Vec<IpAddr>,
}

#[derive(Clone, Debug, Deserialize)]
struct Range {
    start: IpAddr,
    end: IpAddr,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Route {
    destination: String,
    nexthop: String,
}

/// One entry of an IPSet's spec.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Request {
    name: String,
    subnet_name: String,
    #[serde(rename = "fixedIP")]
    fixed_ip: Option<String>,
    default_route: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Reservation {
    network: String,
    subnet: String,
    address: IpAddr,
    cidr: String,
    dns_domain: String,
    service_network: String,
    mtu: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    gateway: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vlan: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    routes: Vec<Route>,
}

/// One namespace's addresses.
pub(super) struct Pool<'a> {
    networks: Vec<&'a Network>,
    holders: HashMap<IpAddr, String>,
    /// Where each subnet's search goes on, so that a thousand IPSets don't each start over.
    unseen: HashMap<&'a str, Box<dyn Iterator<Item = IpAddr> + 'a>>,
}

impl<'a> Pool<'a> {
    pub(super) fn new(networks: impl Iterator<Item = &'a Network>) -> Self {
        Self { networks: networks.collect(), holders: HashMap::new(), unseen: HashMap::new() }
    }

    /// Keeps others off the addresses that an IPSet has, and off the free ones that it names.
    pub(super) fn note(&mut self, set: &str, requests: &[Request], held: &[Reservation]) {
        self.holders.extend(held.iter().map(|it| (it.address, set.to_owned())));
        for address in requests.iter().filter_map(|it| it.fixed_ip.as_ref()?.parse().ok()) {
            self.holders.entry(address).or_insert_with(|| set.to_owned());
        }
    }

    /// A reservation for each request: the control plane's first, then by name.
    pub(super) fn reserve(
        &mut self,
        set: &str,
        requests: &[Request],
        held: &[Reservation],
    ) -> Result<Vec<Reservation>> {
        let reserved = requests.iter().map(|request| self.reserve_one(set, request, held));
        let mut reservations = reserved.collect::<Result<Vec<_>>>()?;
        reservations.sort_by_key(|it| (it.service_network != "ctlplane", it.network.clone()));
        Ok(reservations)
    }

    fn reserve_one(
        &mut self,
        set: &str,
        request: &Request,
        held: &[Reservation],
    ) -> Result<Reservation> {
        let Request { name, subnet_name, .. } = request;
        let network = self.networks.iter().find(|it| it.name.eq_ignore_ascii_case(name));
        let network = *network.with_context(|| format!("no NetConfig has the network {name}"))?;
        let subnet = network.subnets.iter().find(|it| it.name.eq_ignore_ascii_case(subnet_name));
        let subnet = subnet.with_context(|| format!("{name} has no subnet {subnet_name}"))?;

        let kept = held.iter().find(|it| it.network == network.name && it.subnet == subnet.name);
        let address = match (request.fixed_ip.as_deref().filter(|it| !it.is_empty()), kept) {
            (Some(fixed), _) => fixed.parse().with_context(|| format!("{fixed} is no address"))?,
            (None, Some(kept)) => kept.address,
            (None, None) => self.first_free(subnet).with_context(|| format!("{name} is full"))?,
        };
        let holder = self.holders.entry(address).or_insert_with(|| set.to_owned());
        ensure!(holder == set, "{address} is reserved for {holder}");

        let mut routes = subnet.routes.clone();
        if let Some(gateway) = subnet.gateway.as_ref().filter(|_| request.default_route) {
            let everywhere = if address.is_ipv4() { "0.0.0.0/0" } else { "::/0" };
            routes.push(Route { destination: everywhere.to_owned(), nexthop: gateway.clone() });
        }
        Ok(Reservation {
            network: network.name.clone(),
            subnet: subnet.name.clone(),
            address,
            cidr: subnet.cidr.clone(),
            dns_domain: subnet.dns_domain.as_ref().unwrap_or(&network.dns_domain).clone(),
            service_network: network.service_network.clone().unwrap_or(name.to_lowercase()),
            mtu: network.mtu.unwrap_or(1500),
            gateway: subnet.gateway.clone(),
            vlan: subnet.vlan,
            routes,
        })
    }

    fn first_free(&mut self, subnet: &'a Subnet) -> Option<IpAddr> {
        let all = || Box::new(subnet.allocation_ranges.iter().flat_map(Range::addresses)) as _;
        let unseen = self.unseen.entry(&subnet.cidr).or_insert_with(all);
        unseen.find(|it| !self.holders.contains_key(it) && !subnet.exclude_addresses.contains(it))
    }
}

impl Range {
    fn addresses(&self) -> impl Iterator<Item = IpAddr> {
        let successor = |address: &IpAddr| match address {
            IpAddr::V4(it) => Some(Ipv4Addr::from_bits(it.to_bits().checked_add(1)?).into()),
            IpAddr::V6(it) => Some(Ipv6Addr::from_bits(it.to_bits().checked_add(1)?).into()),
        };
        std::iter::successors(Some(self.start), successor).take_while(|it| *it <= self.end)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn requests(fixed: Value) -> Vec<Request> {
        from_value(json!([{"name": "Net", "subnetName": "a", "fixedIP": fixed}])).unwrap()
    }

    #[test]
    fn a_named_address_is_passed_over_and_never_given_twice() {
        let range = json!({"start": "10.0.0.1", "end": "10.0.0.2"});
        let subnet = json!({"name": "a", "allocationRanges": [range]});
        let network: Network = from_value(json!({"name": "net", "subnets": [subnet]})).unwrap();
        let (any, first) = (requests(Value::Null), requests(json!("10.0.0.1")));
        let mut pool = Pool::new([&network].into_iter());
        pool.note("named", &first, &[]);
        let mut outcome = |set, requests| match pool.reserve(set, requests, &[]) {
            Ok(reservations) => reservations[0].address.to_string(),
            Err(error) => error.to_string(),
        };
        assert_eq!(outcome("free", &any), "10.0.0.2");
        assert_eq!(outcome("named", &first), "10.0.0.1");
        assert_eq!(outcome("rival", &first), "10.0.0.1 is reserved for named");
        assert_eq!(outcome("late", &any), "Net is full");
    }
}
