//! What a NodeSet's Deployments say of it.

use std::collections::BTreeMap;

use super::{Observed, drift, results};
use crate::api::{Condition, Deployment, DeploymentStatus, NodeSet, NodeSetStatus, option};
use crate::plan::conditions::{DEPLOYMENT_READY, NODE_SET_DEPLOYMENT_READY, find};
use crate::plan::limit;

/// Where deployment stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Run {
    Waiting,
    Running,
    Completed,
    Failed(String),
}

/// One Deployment, as it concerns one NodeSet.
pub(super) struct Entry<'a> {
    pub deployment: &'a Deployment,
    pub status: &'a DeploymentStatus,
    conditions: &'a [Condition],
}

pub(super) struct History<'a> {
    node_set: &'a NodeSet,
    seen: &'a Observed,
    /// Oldest first.
    entries: Vec<Entry<'a>>,
}

impl Entry<'_> {
    pub fn verdict(&self) -> Option<&Condition> {
        find(self.conditions, NODE_SET_DEPLOYMENT_READY)
    }

    pub fn is_completed(&self) -> bool {
        self.verdict().is_some_and(Condition::is_true)
    }

    fn is_check(&self) -> bool {
        self.deployment.annotation(option::CHECK) == Some("true")
    }
}

impl<'a> History<'a> {
    pub fn new(node_set: &'a NodeSet, seen: &'a Observed) -> Self {
        static UNSEEN: std::sync::LazyLock<DeploymentStatus> =
            std::sync::LazyLock::new(Default::default);
        let undeleted =
            seen.deployments.iter().filter(|it| it.metadata.deletion_timestamp.is_none());
        let entries = undeleted.map(|deployment| {
            let status = deployment.status.as_ref().unwrap_or(&UNSEEN);
            let conditions =
                status.node_set_conditions.get(node_set.name()).map_or(&[][..], Vec::as_slice);
            Entry { deployment, status, conditions }
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|Entry { deployment, status, .. }| {
            let created = deployment.metadata.creation_timestamp.as_ref();
            let changed = find(&status.conditions, DEPLOYMENT_READY)
                .and_then(|it| it.last_transition_time.as_ref());
            // Within one second and without the exact time, a retry still follows what it resumes.
            let is_retry = deployment.annotation(option::RESUME_FROM).is_some();
            let exactly = status.transition_time.as_ref();
            (changed.or(created), exactly, created, is_retry, deployment.name())
        });
        Self { node_set, seen, entries }
    }

    pub fn is_running(&self) -> bool {
        self.entries.iter().any(|entry| entry.verdict().is_some_and(Condition::is_running))
    }

    pub fn fold_into(&self, status: &mut NodeSetStatus) -> Run {
        self.copy_conditions(status);
        let (mut run, mut last_changes) = (Run::Waiting, None);
        // A check changes nothing on the hosts, so it says nothing of what is deployed.
        for entry in self.entries.iter().filter(|entry| !entry.is_check()) {
            results::record(self.node_set, entry, status);
            run = match entry.verdict() {
                Some(verdict) if verdict.is_error() => Run::Failed(verdict.message.clone()),
                Some(verdict) if verdict.is_true() => {
                    let changes =
                        last_changes.insert(drift::since(entry, self.node_set, status, self.seen));
                    if changes.is_empty() { self.count(entry, status) } else { Run::Waiting }
                }
                _ => Run::Waiting,
            };
        }
        results::forget_removed_hosts(self.node_set, status);
        drift::publish(last_changes, self.node_set, status, &self.seen.around);
        if self.is_running() { Run::Running } else { run }
    }

    fn copy_conditions(&self, status: &mut NodeSetStatus) {
        (status.deployment_statuses, status.deployment_execution_summaries) = Default::default();
        for entry in self.entries.iter().filter(|entry| !entry.conditions.is_empty()) {
            let name = entry.deployment.name();
            status.deployment_statuses.insert(name.into(), entry.conditions.to_vec());
            // Other NodeSets' summaries would cost each NodeSet a write for every Job of the run.
            let is_ours = |job: &str| {
                entry.status.jobs.get(job).is_none_or(|it| it.concerns(self.node_set.name()))
            };
            let ours = entry.status.summaries.iter().filter(|(job, _)| is_ours(job));
            let summaries: BTreeMap<_, _> =
                ours.map(|(job, summary)| (job.clone(), summary.clone())).collect();
            if !summaries.is_empty() {
                status.deployment_execution_summaries.insert(name.into(), summaries);
            }
        }
    }

    /// Takes over what a current, completed Deployment has deployed.
    fn count(&self, entry: &Entry, status: &mut NodeSetStatus) -> Run {
        let (spec, done) = (&entry.deployment.spec, entry.status);
        status.deployed_config_hash.clone_from(&status.config_hash);
        status.container_images.extend(done.container_images.clone());
        status.config_map_hashes.extend(done.config_map_hashes.clone());
        // Other operators retire old credentials on seeing these, so all hosts must have them.
        if done.deployed == Some(true) && !limit::is_partial(&spec.ansible_limit) {
            if spec.services_override.is_empty()
                && entry.deployment.annotation(option::RESUME_FROM).is_none()
            {
                status.secret_hashes.clear();
            }
            status.secret_hashes.extend(done.secret_hashes.clone());
        }
        let services = if spec.services_override.is_empty() {
            &self.node_set.spec.services
        } else {
            &spec.services_override
        };
        let is_update = |name: &String| {
            let service = self.seen.around.services.get(name);
            matches!(
                service.map_or(name.as_str(), |it| it.service_type()),
                "update" | "update-services"
            )
        };
        if !done.deployed_version.is_empty() && services.iter().any(is_update) {
            status.deployed_version.clone_from(&done.deployed_version);
        }
        Run::Completed
    }
}

impl crate::api::JobRecord {
    pub(super) fn concerns(&self, node_set: &str) -> bool {
        self.node_set == node_set || self.global == Some(true)
    }
}
