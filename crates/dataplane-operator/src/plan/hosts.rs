//! A NodeSet's hosts with their defaults filled in, and the checks of them.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use kube_builders::names::NameRule;

use crate::api::{BaremetalTemplate, Network, Node, NodeSet, default_cloud_user};

pub struct Host<'a> {
    pub key: &'a str,
    pub name: String,
    pub node: &'a Node,
    pub networks: &'a [Network],
}

/// In the order of their keys.
pub fn of(node_set: &NodeSet) -> Vec<Host<'_>> {
    let domain = baremetal_template(node_set)
        .map(|template| &template.domain_name)
        .filter(|domain| !domain.is_empty());
    let hosts = node_set.spec.nodes.iter().map(|(key, node)| {
        let name = if node.host_name.is_empty() { key } else { &node.host_name };
        let name = domain
            .filter(|_| !is_fqdn(name))
            .map_or_else(|| name.clone(), |domain| format!("{key}.{domain}"));
        let networks = if node.networks.is_empty() {
            &node_set.spec.node_template.networks
        } else {
            &node.networks
        };
        Host { key, name, node, networks }
    });
    hosts.collect()
}

pub fn inventory_names(node_set: &NodeSet) -> Vec<String> {
    of(node_set).iter().map(|host| host.short_name().into()).collect()
}

/// The template, if it is in use.
pub fn baremetal_template(node_set: &NodeSet) -> Option<&BaremetalTemplate> {
    node_set.spec.baremetal_set_template.as_ref().filter(|_| !node_set.is_pre_provisioned())
}

pub fn group_user(node_set: &NodeSet) -> String {
    let own = node_set.spec.node_template.ansible.as_ref().map(|ansible| &ansible.ansible_user);
    match baremetal_template(node_set) {
        Some(template) => template.cloud_user_name.clone(),
        None => own.filter(|user| !user.is_empty()).cloned().unwrap_or_else(default_cloud_user),
    }
}

pub fn is_fqdn(name: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    name.rsplit_once('.').is_some_and(|(rest, last)| {
        rest.split('.').all(is_label)
            && last.len() >= 2
            && last.chars().all(|c| c.is_ascii_alphabetic())
    })
}

pub fn is_ip(address: &str) -> bool {
    address.parse::<IpAddr>().is_ok()
}

impl Host<'_> {
    /// Its name in the inventory.
    pub fn short_name(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }

    pub fn ansible_host(&self) -> Option<&str> {
        Some(self.node.ansible.as_ref()?.ansible_host.as_str())
            .filter(|address| !address.is_empty())
    }

    pub fn address(&self) -> &str {
        self.ansible_host().unwrap_or(&self.name)
    }
}

/// The checks of admission that need no old object, and that hosts can be told apart.
pub fn check(node_set: &NodeSet, hosts: &[Host], others: &[Arc<NodeSet>]) -> Result<(), String> {
    NameRule::LabelValue
        .check(node_set.name())
        .map_err(|invalid| format!("metadata.name: {invalid}"))?;
    for (index, extra) in node_set.spec.node_template.extra_mounts.iter().enumerate() {
        let checked =
            extra.volumes.iter().try_for_each(|volume| NameRule::DnsLabel.check(&volume.name));
        checked.map_err(|invalid| {
            format!("spec.nodeTemplate.extraMounts[{index}].volumes: {invalid}")
        })?;
    }
    let mut taken = BTreeMap::new();
    for host in hosts {
        let (key, short) = (host.key, host.short_name());
        // Ansible reads other characters as ports, ranges or patterns.
        if short.is_empty() || !short.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_') {
            return Err(format!(
                "spec.nodes.{key}.hostName: {short:?} can't name a host; use letters, digits, `-` and `_`"
            ));
        }
        if let Some(other) = taken.insert(short, key) {
            return Err(format!(
                "spec.nodes.{other} and spec.nodes.{key} would both be {short} in the inventory, which ends names at the first dot; change one hostName, and put addresses in ansible.ansibleHost"
            ));
        }
    }
    if node_set.is_pre_provisioned() { check_not_taken(node_set, hosts, others) } else { Ok(()) }
}

/// Of two NodeSets with one host, the younger loses.
fn check_not_taken(
    node_set: &NodeSet,
    hosts: &[Host],
    others: &[Arc<NodeSet>],
) -> Result<(), String> {
    fn names<'a>(host: &'a Host) -> impl Iterator<Item = &'a str> {
        [host.name.as_str()].into_iter().chain(host.ansible_host())
    }
    let age = |set: &NodeSet| (set.metadata.creation_timestamp.clone(), set.name().to_owned());
    let ours: std::collections::BTreeSet<_> = hosts.iter().flat_map(names).collect();
    for elder in others
        .iter()
        .filter(|other| other.metadata.deletion_timestamp.is_none() && age(other) < age(node_set))
    {
        if let Some(name) = of(elder).iter().flat_map(names).find(|name| ours.contains(name)) {
            return Err(format!(
                "node {name} already exists in another cluster; remove it here or from NodeSet {}",
                elder.name()
            ));
        }
    }
    Ok(())
}
