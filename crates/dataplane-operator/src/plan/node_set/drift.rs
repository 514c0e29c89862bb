//! What has changed since a Deployment ran.

use std::collections::{BTreeMap, BTreeSet};

use operator_runtime::{first_of, json};
use serde_json::Value;

use super::Observed;
use super::history::Entry;
use crate::api::{NodeSet, NodeSetStatus};
use crate::plan::{SourceName, Surroundings, hash, some_of};

/// The sources to read in order to tell drift.
pub fn watched_sources(node_set: &NodeSet, seen: &Observed) -> Vec<SourceName> {
    let statuses = || seen.deployments.iter().filter_map(|deployment| deployment.status.as_ref());
    let is_recorded = |name: &SourceName| {
        statuses().any(|it| name.among(&it.config_map_hashes, &it.secret_hashes).is_some())
            || node_set
                .status
                .iter()
                .any(|it| name.among(&it.config_map_hashes, &it.secret_hashes).is_some())
    };
    let of_services = service_sources(node_set, &seen.around).map(|(name, _)| name);
    certificate_secrets(seen).chain(of_services).filter(is_recorded).collect()
}

fn certificate_secrets(seen: &Observed) -> impl Iterator<Item = SourceName> {
    seen.certificates
        .iter()
        .map(|certificate| SourceName::Secret(certificate.spec.secret_name.clone()))
}

fn service_sources<'a>(
    node_set: &'a NodeSet,
    around: &'a Surroundings,
) -> impl Iterator<Item = (SourceName, &'a str)> {
    let services = node_set.spec.services.iter().filter_map(|name| around.services.get(name));
    services.flat_map(|service| {
        service
            .spec
            .data_sources
            .iter()
            .filter_map(|it| Some((SourceName::of(it)?, service.name())))
    })
}

/// What keeps a completed Deployment from counting. Nothing, if it is current.
pub(super) fn since(
    entry: &Entry,
    node_set: &NodeSet,
    status: &NodeSetStatus,
    seen: &Observed,
) -> Vec<String> {
    let (done, name, sources) = (entry.status, node_set.name(), &seen.around.sources);
    let mut changes = Vec::new();
    match done.node_set_hashes.get(name) {
        Some(deployed) if *deployed == status.config_hash => {}
        // An older Deployment of another spec is history, and not worth hashing sources for.
        Some(_) => return spec_changes(node_set, status),
        None => {
            return vec![format!(
                "Deployment {} left out hosts that had failed",
                entry.deployment.name()
            )];
        }
    }
    if !node_set.is_pre_provisioned()
        && done.bmh_ref_hashes.get(name).map_or("", String::as_str) != status.bmh_ref_hash
    {
        changes.push("the provisioned hosts changed".into());
    }
    // While other NodeSets of the run go on, the hashes aren't published yet.
    let recorded = |source: &SourceName| {
        let pending = done
            .inputs
            .as_ref()
            .and_then(|inputs| source.among(&inputs.config_maps, &inputs.secrets));
        source.among(&done.config_map_hashes, &done.secret_hashes).or(pending)
    };
    let variables: BTreeSet<_> = node_set.variable_sources().filter_map(SourceName::of).collect();
    let changed = variables
        .iter()
        .filter(|source| recorded(source).unwrap_or_default() != sources.hash(source));
    changes.extend(changed.map(|source| format!("{source}, in ansibleVarsFrom, changed")));

    let is_reissued = |secret: &SourceName| {
        secret
            .among(&done.config_map_hashes, &done.secret_hashes)
            .is_some_and(|old| old != sources.hash(secret))
    };
    let reissued: Vec<_> = certificate_secrets(seen).filter(is_reissued).collect();
    if !reissued.is_empty() {
        changes.push(format!("certificates changed: {}", some_of(reissued)));
    }
    changes
}

/// Sets `drift`, from what the last completed Deployment lacks, if there is one.
pub(super) fn publish(
    changes: Option<Vec<String>>,
    node_set: &NodeSet,
    status: &mut NodeSetStatus,
    around: &Surroundings,
) {
    const MOST: usize = 20;
    let is_spec_deployed = status.deployed_config_hash == status.config_hash;
    if is_spec_deployed {
        status.deployed_parts = parts(node_set);
    }
    let was_deployed = !status.deployed_config_hash.is_empty();
    let of_spec = || {
        if was_deployed && !is_spec_deployed { spec_changes(node_set, status) } else { Vec::new() }
    };
    let mut drift = changes.unwrap_or_else(of_spec);
    for (source, service) in service_sources(node_set, around) {
        let deployed = source.among(&status.config_map_hashes, &status.secret_hashes);
        if deployed.is_some_and(|deployed| deployed != around.sources.hash(&source)) {
            drift.push(format!(
                "{source}, a data source of service {service}, changed (this doesn't affect Ready)"
            ));
        }
    }
    status.drift = first_of(drift, MOST);
}

/// A digest for each node, each field of the template, and each other field of the spec.
fn parts(node_set: &NodeSet) -> BTreeMap<String, String> {
    let mut spec = json::of(&node_set.spec);
    spec.sort_all_objects();
    let digest = |value: &Value| hash::short(value.to_string())[..8].to_owned();
    let mut parts = BTreeMap::new();
    for (field, value) in spec.as_object().into_iter().flatten() {
        match value.as_object().filter(|_| field == "nodes" || field == "nodeTemplate") {
            Some(inner) => parts
                .extend(inner.iter().map(|(key, value)| (format!("{field}.{key}"), digest(value)))),
            None => _ = parts.insert(field.clone(), digest(value)),
        }
    }
    parts
}

fn spec_changes(node_set: &NodeSet, status: &NodeSetStatus) -> Vec<String> {
    let (old, new) = (&status.deployed_parts, parts(node_set));
    let added: Vec<_> = new.keys().filter(|part| !old.contains_key(*part)).collect();
    let removed = old.keys().filter(|part| !new.contains_key(*part)).collect();
    let changed = new
        .keys()
        .filter(|part| old.get(*part).is_some_and(|digest| new.get(*part) != Some(digest)))
        .collect();
    let kinds = [("added", added), ("removed", removed), ("changed", changed)].into_iter();
    let told =
        kinds.filter(|(_, parts)| !parts.is_empty() && !old.is_empty()).map(|(how, parts)| {
            format!("{how}: {}", some_of(parts.iter().map(|part| format!("spec.{part}"))))
        });
    let told: Vec<_> = told.collect();
    if told.is_empty() { vec!["the spec changed".into()] } else { told }
}
