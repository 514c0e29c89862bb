//! What the hosts lack, in words, and the hashes of what they have.

use std::collections::{BTreeMap, BTreeSet};

use operator_runtime::{first_of, json};

use super::record::{Gap, Gaps};
use super::{Observed, certificates};
use crate::api::{HostOutcome, NodeSet, NodeSetStatus};
use crate::plan::results::OTHERS;
use crate::plan::{Config, SharedInputs, SourceName, hash, some_of};

/// The sources to read in order to tell drift.
pub fn watched_sources(node_set: &NodeSet, seen: &Observed) -> Vec<SourceName> {
    let statuses = || seen.deployments.iter().filter_map(|deployment| deployment.status.as_ref());
    let is_recorded = |name: &SourceName| {
        let mut own = node_set.status.iter();
        statuses().any(|it| name.among(&it.config_map_hashes, &it.secret_hashes).is_some())
            || statuses()
                .flat_map(|it| &it.inputs)
                .any(|it| name.among(&it.config_maps, &it.secrets).is_some())
            || own.any(|it| name.among(&it.config_map_hashes, &it.secret_hashes).is_some())
    };
    let of_services = service_sources(node_set, &seen.shared).map(|(name, _)| name);
    let has_record =
        node_set.status.iter().flat_map(|it| &it.record).any(|it| !it.groups.is_empty());
    let has_run = has_record || seen.deployments.iter().any(|it| it.has_recorded_jobs());
    let of_services = of_services.filter(|name| has_run || is_recorded(name));
    certificates::secrets(node_set, seen).filter(is_recorded).chain(of_services).collect()
}

/// The sources whose hashes go into the record.
pub(super) fn followed_sources<'a>(
    node_set: &'a NodeSet,
    shared: &'a SharedInputs,
) -> impl Iterator<Item = SourceName> {
    let variables = SourceName::of_variables(node_set).into_iter();
    variables.chain(service_sources(node_set, shared).map(|(name, _)| name))
}

fn service_sources<'a>(
    node_set: &'a NodeSet,
    shared: &'a SharedInputs,
) -> impl Iterator<Item = (SourceName, &'a str)> {
    let services = node_set.spec.services.iter().filter_map(|name| shared.services.get(name));
    services.flat_map(|service| {
        service
            .spec
            .data_sources
            .iter()
            .filter_map(|it| Some((SourceName::of(it)?, service.name())))
    })
}

/// Publishes each source's hash once every host has had it, in every service that uses it.
pub(super) fn publish_hashes(
    node_set: &NodeSet,
    shared: &SharedInputs,
    is_whole: bool,
    has_delivered: impl Fn(&str) -> bool,
    status: &mut NodeSetStatus,
) {
    let mut delivered: BTreeMap<_, _> =
        SourceName::of_variables(node_set).into_iter().map(|it| (it, is_whole)).collect();
    for (source, service) in service_sources(node_set, shared) {
        *delivered.entry(source).or_insert(true) &= has_delivered(service);
    }
    for (source, _) in delivered.into_iter().filter(|(_, is_delivered)| *is_delivered) {
        let hashes = match source {
            SourceName::ConfigMap(_) => &mut status.config_map_hashes,
            SourceName::Secret(_) => &mut status.secret_hashes,
        };
        match shared.sources.hash(&source) {
            hash if hash.is_empty() => hashes.remove(source.name()),
            hash => hashes.insert(source.name().into(), hash),
        };
    }
}

/// How much the record has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Coverage {
    /// Nothing yet, or a run is filling it. What has never run is then no drift.
    New,
    Partial,
    Whole,
}

/// Sets `drift`, and says whether the hosts lack nothing.
pub(super) fn publish(
    node_set: &NodeSet,
    config: &Config,
    seen: &Observed,
    gaps: &Gaps,
    coverage: Coverage,
    status: &mut NodeSetStatus,
) -> bool {
    const MOST: usize = 20;
    let is_whole = coverage == Coverage::Whole;
    if is_whole {
        status.deployed_config_hash.clone_from(&status.config_hash);
    }
    if status.deployed_config_hash == status.config_hash {
        status.deployed_parts = parts(node_set);
    }
    let has_changed = |source: &SourceName| {
        let deployed = source.among(&status.config_map_hashes, &status.secret_hashes);
        deployed.is_some_and(|deployed| deployed != seen.shared.sources.hash(source))
    };
    let mut drift = Vec::new();
    if ![&String::new(), &status.config_hash].contains(&&status.deployed_config_hash) {
        drift.extend(spec_changes(node_set, status));
    }
    if !status.deployed_bmh_hash.is_empty()
        && status.deployed_bmh_hash != status.bmh_ref_hash
        && !is_whole
    {
        drift.push("the provisioned hosts changed".into());
    }
    let variables = SourceName::of_variables(node_set);
    let changed = variables.iter().filter(|source| has_changed(source));
    drift.extend(changed.map(|source| format!("{source}, in ansibleVarsFrom, changed")));
    let is_explained = !drift.is_empty();

    let (of_certificates, has_certificates) = certificates::drift(node_set, seen, status);
    drift.extend(of_certificates);
    let mut named = BTreeSet::new();
    for (source, service) in service_sources(node_set, &seen.shared).filter(|it| has_changed(&it.0))
    {
        let is_harmless = !config.is_standalone || is_whole;
        let remark = if is_harmless { " (this doesn't affect Ready)" } else { "" };
        drift.push(format!("{source}, a data source of service {service}, changed{remark}"));
        named.insert(service);
    }
    let is_running = |name: &String| seen.deployments.iter().any(|it| it.name() == name);
    let is_told = |gap: &Gap, service: &str| match gap {
        Gap::Sources => named.contains(service),
        Gap::Settings => is_explained,
        Gap::Never => is_explained || coverage == Coverage::New,
        Gap::Service => false,
        Gap::Unfinished(outcome, run) => *outcome == HostOutcome::Running && is_running(run),
    };
    let untold = gaps.iter().rev().filter(|((gap, service), _)| !is_told(gap, service));
    // That the plays on localhost have yet to run goes without saying beside any other gap.
    let is_alone = |service: &str| gaps.keys().filter(|it| it.1 == service).count() == 1;
    let untold = untold.filter(|((gap, service), hosts)| {
        **hosts != [OTHERS] || matches!(gap, Gap::Unfinished(..)) || is_alone(service)
    });
    drift.extend(untold.map(|((gap, service), hosts)| told(gap, service, hosts)));
    status.drift = first_of(drift, MOST);
    is_whole && has_certificates
}

pub(super) fn told(gap: &Gap, service: &str, hosts: &[&str]) -> String {
    let hosts = some_of(hosts.iter().filter(|host| **host != OTHERS || hosts.len() == 1));
    match gap {
        Gap::Sources => {
            format!("a data source of service {service} has changed since it ran on {hosts}")
        }
        Gap::Settings => format!("the NodeSet has changed since service {service} ran on {hosts}"),
        Gap::Service => format!("service {service} has changed since it ran on {hosts}"),
        Gap::Never => format!("service {service} has not run whole on {hosts}"),
        Gap::Unfinished(outcome, run) => {
            let what = match outcome {
                HostOutcome::Failed => "failed on",
                HostOutcome::Unreachable => "could not reach",
                HostOutcome::Stopped => "was stopped part way on",
                _ => "is not known to have finished on",
            };
            format!(
                "service {service} {what} {hosts}, in Deployment {run}; resume that, or run it there again"
            )
        }
    }
}

/// A digest for each node and group, each field of the template, and each other field of the spec.
fn parts(node_set: &NodeSet) -> BTreeMap<String, String> {
    let (spec, digest) = (json::of(&node_set.spec), hash::of_spec);
    let mut parts = BTreeMap::new();
    for (field, value) in spec.as_object().into_iter().flatten() {
        match value.as_object().filter(|_| ["nodes", "groups", "nodeTemplate"].contains(&&**field))
        {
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
