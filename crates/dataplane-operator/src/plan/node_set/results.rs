//! Each host's last success and last failure. They outlive the Deployments that they come from.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::SignedDuration;

use super::history::Entry;
use crate::api::{NodeSet, NodeSetStatus};
use crate::plan::{hosts, limit};

pub(super) fn record(node_set: &NodeSet, entry: &Entry, status: &mut NodeSetStatus) {
    let (name, mut failed) = (node_set.name(), BTreeSet::new());
    for (job, summary) in &entry.status.summaries {
        let Some(job) = entry.status.jobs.get(job).filter(|job| job.concerns(name)) else {
            continue;
        };
        let length = SignedDuration::from_secs(job.seconds.unwrap_or(0));
        let end =
            job.start_time.as_ref().and_then(|start| start.0.checked_add(length).ok()).map(Time);
        for host in summary.hosts_in_trouble() {
            failed.insert(host);
            let result = status.hosts.entry(host.clone()).or_default();
            if result.last_failure_time <= end {
                result.last_failure_time.clone_from(&end);
                result.last_failed_service.clone_from(&job.service);
            }
        }
    }

    // Under another spec, it may never have known some of today's hosts.
    let pending = entry.status.inputs.as_ref().and_then(|inputs| inputs.node_sets.get(name));
    if entry.is_completed()
        && entry.status.node_set_hashes.get(name).or(pending) == Some(&status.config_hash)
    {
        let end = entry.verdict().and_then(|verdict| verdict.last_transition_time.clone());
        let selected = limit::select(
            &entry.deployment.spec.ansible_limit,
            name,
            hosts::inventory_names(node_set),
        );
        for host in selected.into_iter().flatten().filter(|host| !failed.contains(host)) {
            let last = &mut status.hosts.entry(host).or_default().last_success_time;
            *last = last.take().max(end.clone());
        }
    }
}

pub(super) fn forget_removed_hosts(node_set: &NodeSet, status: &mut NodeSetStatus) {
    let present: BTreeSet<_> = hosts::inventory_names(node_set).into_iter().collect();
    status.hosts.retain(|host, _| present.contains(host));
}
