//! Taking up where a failed Deployment stopped.

use std::collections::{BTreeMap, BTreeSet};

use operator_runtime::Problem;

use super::lane::batch_summaries;
use super::options::Options;
use super::{Observed, job, ledger, schedule};
use crate::api::option::{CHECK, FAILED_HOSTS_ONLY, RESUME_FROM};
use crate::api::{Deployment, DeploymentStatus, Inputs, Summary};
use crate::plan::conditions::{find, service_type};
use crate::plan::named;

/// By NodeSet, then service.
type ByService<T> = BTreeMap<String, BTreeMap<String, T>>;

#[derive(Default)]
pub struct Resumption {
    /// A service with no hosts left is skipped.
    left: ByService<Vec<String>>,
    /// What the skipped services were given.
    pub inputs: Inputs,
}

impl Resumption {
    pub fn new(
        deployment: &Deployment,
        options: &Options,
        seen: &Observed,
        is_started: bool,
    ) -> Result<Self, Problem> {
        let mut resumption = Self::default();
        let Some(name) = &options.resume_from else { return Ok(resumption) };
        let refuse = |why: &str| {
            Problem::waiting(format!("annotation {RESUME_FROM}: Deployment {name} {why}"))
        };
        let Some(earlier) = named(&seen.others, name) else {
            // By now what it finished is in our own status, but not which hosts it left.
            return if is_started && !options.is_for_failed_hosts {
                Ok(resumption)
            } else {
                Err(refuse("does not exist; name one that has failed"))
            };
        };
        let status = earlier.status.as_ref().filter(|_| ledger::is_settled(earlier));
        let status = status.ok_or_else(|| {
            refuse("may still run; wait until it has failed for good, or mend what it waits for")
        })?;
        let scope = |it: &Deployment| {
            [&it.spec.ansible_limit, &it.spec.ansible_tags, &it.spec.ansible_skip_tags]
                .map(Clone::clone)
        };
        if scope(earlier) != scope(deployment) {
            return Err(refuse(
                "had another ansibleLimit, ansibleTags or ansibleSkipTags; give this one the same",
            ));
        }
        if earlier.annotation(CHECK) == Some("true") && !options.is_check {
            return Err(refuse("was only a check, and so finished nothing"));
        }
        let covered_all =
            deployment.spec.node_sets.iter().all(|it| earlier.spec.node_sets.contains(it));
        let ran_on_all = |service: &str| {
            covered_all && status.job_hashes.contains_key(&job::name(service, name, None, None))
        };
        for member in &seen.members {
            let services =
                member.node_set.iter().flat_map(|node_set| schedule::listed(deployment, node_set));
            let left = left_of(name, status, &member.name, services, ran_on_all, options);
            resumption.left.insert(member.name.clone(), left.map_err(|why| refuse(&why))?);
        }
        let published = Inputs {
            config_maps: status.config_map_hashes.clone(),
            secrets: status.secret_hashes.clone(),
            ..Default::default()
        };
        resumption.inputs = status.inputs.clone().unwrap_or(published);
        Ok(resumption)
    }

    pub fn skips(&self, lane: &str, service: &str) -> bool {
        self.hosts(lane, service).is_some_and(Vec::is_empty)
    }

    /// The hosts to run a service on, unless that is all of them.
    pub fn hosts(&self, lane: &str, service: &str) -> Option<&Vec<String>> {
        self.left.get(lane)?.get(service)
    }
}

fn left_of<'a>(
    earlier: &str,
    status: &DeploymentStatus,
    lane: &str,
    services: impl Iterator<Item = &'a String>,
    ran_on_all: impl Fn(&str) -> bool,
    options: &Options,
) -> Result<BTreeMap<String, Vec<String>>, String> {
    // A host that failed within the budget has missed that service and all after it.
    let (mut left, mut dropped) = (BTreeMap::new(), BTreeSet::new());
    for service in services {
        dropped.extend(
            batch_summaries(status, earlier, lane, service).flat_map(Summary::hosts_in_trouble),
        );
        // A global service has its condition in one NodeSet, which may not be the first this time.
        let (r#type, is_global) = (service_type(service), ran_on_all(service));
        let mut lanes = status.node_set_conditions.iter().filter(|it| is_global || it.0 == lane);
        let found = lanes.find_map(|(lane, list)| Some((lane.as_str(), find(list, &r#type)?)));
        let Some((lane, condition)) = found else { continue };
        let failed = match condition {
            it if it.is_true() => Some(Vec::new()),
            it if it.is_spent() => status.retry_hosts.get(lane).cloned().or_else(|| {
                let names = [Some(lane), None].map(|lane| job::name(service, earlier, lane, None));
                let summary = names.iter().find_map(|name| status.summaries.get(name));
                summary
                    .filter(|it| it.names_all_failures())
                    .map(|it| it.hosts_in_trouble().cloned().collect())
            }),
            _ => None,
        };
        if failed.is_none() && options.is_for_failed_hosts && ledger::is_dead_end(condition) {
            return Err(format!(
                "doesn't say on which hosts of NodeSet {lane} service {service} failed; to run it on all, leave out {FAILED_HOSTS_ONLY}"
            ));
        }
        let Some(failed) = failed else { continue };
        let hosts: BTreeSet<_> =
            failed.into_iter().chain(dropped.iter().copied().cloned()).collect();
        if hosts.is_empty() || options.is_for_failed_hosts {
            left.insert(service.clone(), hosts.into_iter().collect());
        }
    }
    Ok(left)
}
