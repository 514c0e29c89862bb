//! What a NodeSet's Deployments say of it.

use std::collections::{BTreeMap, BTreeSet};

use super::drift::{self, Coverage};
use super::entry::Entry;
use super::record::{self, Digests, Gap, Hosts};
use super::{Observed, certificates, results};
use crate::api::{
    Condition, DeploymentStatus, HostOutcome, NodeSet, NodeSetStatus, Record, option,
};
use crate::plan::conditions::{DEPLOYMENT_READY, find};
use crate::plan::{Config, SourceName, limit};

/// Where deployment stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Run {
    Waiting,
    Running,
    Completed,
    Failed(String),
}

pub(super) struct History<'a> {
    node_set: &'a NodeSet,
    config: &'a Config,
    seen: &'a Observed,
    /// Oldest first.
    entries: Vec<Entry<'a>>,
}

impl<'a> History<'a> {
    pub fn new(node_set: &'a NodeSet, config: &'a Config, seen: &'a Observed) -> Self {
        static UNSEEN: std::sync::LazyLock<DeploymentStatus> =
            std::sync::LazyLock::new(Default::default);
        let undeleted =
            seen.deployments.iter().filter(|it| it.metadata.deletion_timestamp.is_none());
        let entries = undeleted.map(|deployment| {
            let status = deployment.status.as_ref().unwrap_or(&UNSEEN);
            let conditions = status.conditions_of(node_set.name());
            Entry { deployment, status, node_set: node_set.name(), conditions }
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
        Self { node_set, config, seen, entries }
    }

    pub fn is_running(&self) -> bool {
        self.entries.iter().any(|entry| entry.verdict().is_some_and(Condition::is_running))
    }

    pub fn fold_into(&self, status: &mut NodeSetStatus) -> Run {
        let (node_set, shared) = (self.node_set, &self.seen.shared);
        self.copy_conditions(status);
        // A check changes nothing on the hosts, so it says nothing of what is deployed.
        let real: Vec<_> =
            self.entries.iter().filter(|it| !it.is_check() && !it.is_edited()).collect();
        let today =
            Digests::new(node_set, shared, &status.bmh_ref_hash, |it| shared.sources.hash(it));
        let record = self.updated_record(&real, &today, status);
        results::forget_removed_hosts(node_set, status);

        let mut gaps = record::gaps(&record, &today);
        // OpenStack's operators rewrite their Secrets at will, and expect the NodeSet to stay Ready.
        gaps.retain(|(gap, _), _| *gap != Gap::Sources || self.config.is_standalone);
        let last = real.last().map(|entry| entry.verdict());
        let is_whole = gaps.is_empty()
            && (today.has_services()
                || status.deployed_config_hash == status.config_hash
                || real.last().is_some_and(|it| {
                    it.is_completed() && it.config_hash() == Some(&status.config_hash)
                }));
        drift::publish_hashes(
            node_set,
            shared,
            is_whole,
            |it| record::has_delivered(&record, &today, it),
            status,
        );
        let coverage = match is_whole {
            true => Coverage::Whole,
            false if record.groups.is_empty() || self.is_running() => Coverage::New,
            false => Coverage::Partial,
        };
        let is_current = drift::publish(node_set, self.config, self.seen, &gaps, coverage, status);
        let error = last.flatten().filter(|it| it.is_error()).map(|it| it.message.clone());
        let failure = gaps.iter().rev().find(|((gap, _), _)| matches!(gap, Gap::Unfinished(..)));
        let failure = failure.map(|((gap, service), hosts)| drift::told(gap, service, hosts));
        // With OpenStack, a later Deployment that waits or has an error takes readiness away too.
        let is_last_done =
            self.config.is_standalone || last.is_none_or(|it| it.is_some_and(Condition::is_true));
        status.record = Some(record);
        match error.or(failure) {
            _ if self.is_running() => Run::Running,
            _ if is_current && is_last_done => Run::Completed,
            Some(message) => Run::Failed(message),
            None => Run::Waiting,
        }
    }

    /// Takes over each run's results once, so that deleting a later run brings back no earlier one.
    fn updated_record(
        &self,
        real: &[&Entry],
        today: &Digests,
        status: &mut NodeSetStatus,
    ) -> Record {
        let is_assumed = status.record.is_none() && self.was_ready(real.last().copied(), status);
        let old = status.record.take().unwrap_or_default();
        let deployments: BTreeMap<_, _> =
            real.iter().map(|it| (it.deployment.name().to_owned(), it.progress())).collect();
        let is_new = |name: &str| old.deployments.get(name) != deployments.get(name);
        // With all later ones, since a restore brings them back in any order.
        let new: Vec<_> = real.iter().skip_while(|it| !is_new(it.deployment.name())).collect();
        // So a host or a service that is dropped by mistake is remembered until the next run.
        if new.is_empty() && !is_assumed {
            return Record { deployments, ..old };
        }
        let mut hosts = Hosts::of(&old);
        for entry in new {
            results::record(self.node_set, entry, status);
            let then = (entry.config_hash() == Some(&status.config_hash)).then(|| {
                let hash_of =
                    |source: &SourceName| entry.hash_of(source).unwrap_or_default().into();
                Digests::new(self.node_set, &self.seen.shared, entry.baremetal_hash(), hash_of)
            });
            let table = crate::plan::results::of(entry.deployment, self.node_set);
            hosts.take(entry, &table, then.as_ref(), today);
            certificates::take(self.node_set, &self.seen.shared, (entry, &table), real, status);
            let Some(then) = then.filter(|_| entry.is_completed()) else { continue };
            self.count(entry, status);
            // OpenStack's updates and adoptions consist of such runs, and wait for Ready after each.
            let run = entry.deployment;
            if !self.config.is_standalone
                && !run.spec.services_override.is_empty()
                && !run.has_tags()
            {
                let all = crate::plan::results::selected(run, self.node_set, HostOutcome::Finished);
                hosts.assume(
                    &then,
                    |host| all.get(host).is_some_and(|it| it.outcome == HostOutcome::Finished),
                    true,
                );
            }
        }
        if is_assumed {
            hosts.assume(today, |_| true, false);
        }
        Record { groups: hosts.into_groups(today), deployments }
    }

    /// Whether stored status, which has no record, says with good reason that all is deployed.
    fn was_ready(&self, last: Option<&Entry>, status: &NodeSetStatus) -> bool {
        let is_same = |source: SourceName| {
            let published = source.among(&status.config_map_hashes, &status.secret_hashes);
            let then = last.map_or(published, |entry| entry.hash_of(&source).or(published));
            then.unwrap_or_default() == self.seen.shared.sources.hash(&source)
        };
        let variables = SourceName::of_variables(self.node_set);
        find(&status.conditions, DEPLOYMENT_READY).is_some_and(Condition::is_true)
            && status.deployed_config_hash == status.config_hash
            && status.deployed_bmh_hash == status.bmh_ref_hash
            && last.is_none_or(Entry::is_completed)
            && variables.into_iter().all(is_same)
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

    /// Takes over the images of a run that has completed under today's spec, and the hashes of
    /// those inputs that the record doesn't follow.
    fn count(&self, entry: &Entry, status: &mut NodeSetStatus) {
        let (spec, done) = (&entry.deployment.spec, entry.status);
        if entry.deployment.has_tags() {
            return;
        }
        status.container_images.extend(done.container_images.clone());
        // Other operators retire old credentials on seeing these, so all hosts must have them.
        if done.deployed == Some(true) && !limit::is_partial(&spec.ansible_limit) {
            let certificates = certificates::secrets(self.node_set, self.seen);
            let had = certificates.filter(|it| status.secret_hashes.contains_key(it.name()));
            let followed: BTreeSet<_> =
                drift::followed_sources(self.node_set, &self.seen.shared).chain(had).collect();
            let is_whole = spec.services_override.is_empty()
                && entry.deployment.annotation(option::RESUME_FROM).is_none();
            status
                .secret_hashes
                .retain(|name, _| !is_whole || done.secret_hashes.contains_key(name));
            let kinds = [
                (
                    SourceName::ConfigMap as fn(_) -> _,
                    &mut status.config_map_hashes,
                    &done.config_map_hashes,
                ),
                (SourceName::Secret, &mut status.secret_hashes, &done.secret_hashes),
            ];
            for (kind, own, theirs) in kinds {
                let counts = |name: &String| is_whole || !followed.contains(&kind(name.clone()));
                own.extend(theirs.clone().into_iter().filter(|(name, _)| counts(name)));
            }
        }
        let services = entry.deployment.services_for(self.node_set);
        let is_update = |name: &String| {
            let service = self.seen.shared.services.get(name);
            matches!(
                service.map_or(name.as_str(), |it| it.service_type()),
                "update" | "update-services"
            )
        };
        if !done.deployed_version.is_empty() && services.iter().any(is_update) {
            status.deployed_version.clone_from(&done.deployed_version);
        }
    }
}
