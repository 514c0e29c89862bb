//! Where one NodeSet stands in its order of services.

use std::collections::{BTreeMap, BTreeSet};

use super::ledger::{LOST, is_dead_end};
use super::schedule::Schedule;
use super::{Member, Run, gate, job};
use crate::api::foreign::JobView;
use crate::api::{Condition, DeploymentStatus, Summary};
use crate::plan::conditions::{
    BACKOFF_LIMIT_EXCEEDED, ERROR, NODE_SET_DEPLOYMENT_READY, REQUESTED, find, service_type,
};
use crate::plan::{hosts, limit, some_of};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It isn't running, for this reason if it has one of its own.
    Waiting(String),
    Running,
    Done,
    /// It may clear. The service at fault has it as its condition.
    Error(String),
    /// As `Error`, but about no one service. The text is the whole message.
    BadInput(String),
    /// A Job has gone unfinished.
    Lost(String),
    /// A Job has failed.
    Spent(String),
}

/// The Job that is due.
#[derive(Clone, Debug)]
pub struct Next {
    pub service: String,
    pub batch: Option<usize>,
    /// Replaces the Deployment's own limit.
    pub hosts: Option<Vec<String>>,
}

#[derive(Debug)]
pub struct Lane {
    pub name: String,
    pub verdict: Verdict,
    /// Its services' conditions, by type.
    pub conditions: BTreeMap<String, Condition>,
    pub next: Option<Next>,
    /// Whether it has had a Job.
    pub is_begun: bool,
    /// Whether stored status says that it runs, which keeps its inventory as it is.
    pub was_running: bool,
    /// The service under way, or at fault.
    pub current: Option<String>,
    pub planned: usize,
    pub waiting_for: Option<String>,
    /// Hosts that failed within the budget, and that later services leave out.
    pub failed_hosts: BTreeSet<String>,
    pub retry_hosts: Option<Vec<String>>,
    /// Whether it has passed a service that neither stored status nor one Job shows as done.
    pub has_unstored_pass: bool,
    earlier_error: Option<Condition>,
}

const ERROR_MARK: &str = " service error ";

fn error_message(service: &str, cause: &str) -> String {
    format!("Deployment error occurred in {service}{ERROR_MARK}{cause}")
}

fn cause_of(condition: &Condition) -> String {
    condition
        .message
        .split_once(ERROR_MARK)
        .map_or(condition.message.as_str(), |(_, cause)| cause)
        .into()
}

/// The summaries of a service's batches, in order.
pub fn batch_summaries<'a>(
    status: &'a DeploymentStatus,
    deployment: &'a str,
    lane: &'a str,
    service: &'a str,
) -> impl Iterator<Item = &'a Summary> {
    let names = (1..).map(move |batch| job::name(service, deployment, Some(lane), Some(batch)));
    names
        .take_while(|name| status.job_hashes.contains_key(name))
        .filter_map(|name| status.summaries.get(&name))
}

impl Lane {
    /// `status` has this pass's record of Jobs. A lane with a Job due comes back as `Waiting`.
    pub(super) fn read(
        run: &Run,
        member: &Member,
        schedule: &Schedule,
        status: &DeploymentStatus,
    ) -> Self {
        let name = member.name.as_str();
        let old = run.old.node_set_conditions.get(name).map_or(&[][..], Vec::as_slice);
        let old_verdict = find(old, NODE_SET_DEPLOYMENT_READY);
        let of_services = || old.iter().filter(|it| it.r#type != NODE_SET_DEPLOYMENT_READY);
        let is_final = |it: &&Condition| it.is_true() || is_dead_end(it);
        let mut lane = Self {
            name: name.into(),
            verdict: Verdict::Waiting(String::new()),
            conditions: of_services()
                .filter(is_final)
                .map(|it| (it.r#type.clone(), it.clone()))
                .collect(),
            next: None,
            is_begun: run.ledger.of_lane(name).next().is_some(),
            was_running: old_verdict.is_some_and(Condition::is_running),
            current: None,
            planned: schedule.services.len(),
            waiting_for: None,
            failed_hosts: BTreeSet::new(),
            retry_hosts: None,
            has_unstored_pass: false,
            earlier_error: of_services().find(|it| it.is_error() && !is_final(it)).cloned(),
        };
        if old_verdict.is_some_and(Condition::is_true) {
            lane.verdict = Verdict::Done;
            return lane;
        }
        let is_skipped = |service: &String| run.resumption.skips(name, service);
        lane.is_begun |= schedule
            .services
            .iter()
            .any(|service| lane.has_passed(service) && !is_skipped(service));
        if run.options.batch_size.is_some() {
            let summaries = schedule
                .services
                .iter()
                .flat_map(|it| batch_summaries(status, run.deployment.name(), name, it));
            lane.failed_hosts = summaries.flat_map(Summary::hosts_in_trouble).cloned().collect();
        }

        for (service, jobs) in run.ledger.of_lane(name) {
            if !lane.is_decided(service) && run.ledger.lost(name, service).is_none() {
                lane.absorb(run, member, service, jobs, status);
            }
        }
        let reached = schedule.services.iter().rposition(|service| {
            run.seen.has_foreign_status && run.ledger.was_reached_upstream(name, service)
        });
        for (index, service) in schedule.services.iter().enumerate() {
            if lane.is_decided(service) {
                continue;
            }
            lane.has_unstored_pass |= is_skipped(service);
            if is_skipped(service) || reached.is_some_and(|reached| index < reached) {
                lane.pass(service);
            } else if let Some(job) = run.ledger.lost(name, service) {
                lane.set(Condition::error(
                    &service_type(service),
                    error_message(service, &format!("Job {job} {LOST}")),
                ));
            }
        }
        lane.conclude(run, member, schedule);
        lane
    }

    pub fn has_passed(&self, service: &str) -> bool {
        self.conditions.get(&service_type(service)).is_some_and(Condition::is_true)
    }

    fn is_decided(&self, service: &str) -> bool {
        self.conditions.contains_key(&service_type(service))
    }

    fn set(&mut self, condition: Condition) {
        self.conditions.insert(condition.r#type.clone(), condition);
    }

    fn pass(&mut self, service: &str) {
        self.set(Condition::ready(
            &service_type(service),
            format!("Deployment ready for {service} service"),
        ));
    }

    fn mark_running(&mut self, service: &str) {
        self.set(Condition::requested(
            &service_type(service),
            format!("Deployment not yet ready for {service} service"),
        ));
        (self.verdict, self.current) = (Verdict::Running, Some(service.into()));
    }

    /// Reads a service's outcome off its Jobs. One with batches to go stays undecided.
    fn absorb(
        &mut self,
        run: &Run,
        member: &Member,
        service: &str,
        jobs: &[&JobView],
        status: &DeploymentStatus,
    ) {
        if jobs.iter().any(|job| !job.has_ended()) {
            return self.mark_running(service);
        }
        let is_batched = jobs.iter().any(|job| job.batch().is_some());
        if !is_batched && jobs.iter().any(|job| job.has_succeeded()) {
            return self.pass(service);
        }
        let size =
            member.node_set.as_ref().map(|node_set| node_set.spec.nodes.len()).unwrap_or_default();
        let budget = run.options.failure_budget.map_or(0, |share| share.of(size));
        let named_failures = |job: &JobView| {
            status.summaries.get(job.name()).filter(|summary| summary.names_all_failures())
        };
        let is_tolerated = |job: &JobView| {
            is_batched && named_failures(job).is_some() && self.failed_hosts.len() <= budget
        };
        let Some((job, failure)) = jobs
            .iter()
            .rev()
            .find_map(|job| Some((job, job.failure().filter(|_| !is_tolerated(job))?)))
        else {
            return;
        };

        let subject = format!(
            "execution.name {} execution.namespace {}",
            job.name(),
            run.deployment.namespace()
        );
        let reason = failure
            .reason
            .as_deref()
            .filter(|it| !["", ERROR, REQUESTED].contains(it))
            .unwrap_or(BACKOFF_LIMIT_EXCEEDED);
        let mut cause = match reason {
            BACKOFF_LIMIT_EXCEEDED => {
                format!(
                    "backoff limit reached for {subject} execution.condition.message: {}",
                    failure.message.as_deref().unwrap_or_default()
                )
            }
            _ => format!("{subject} failed pods: {}", job.status.failed.unwrap_or(0)),
        };
        if is_batched && self.failed_hosts.len() > budget {
            cause += &format!("; failed hosts: {} ({budget} allowed)", some_of(&self.failed_hosts));
        }
        self.set(Condition::failure(
            &service_type(service),
            reason,
            error_message(service, &cause),
        ));
        self.current = Some(service.into());

        let mut retry: BTreeSet<_> = match named_failures(job) {
            Some(summary) => summary.hosts_in_trouble().cloned().collect(),
            None if is_batched => job.batch_hosts().map(String::from).collect(),
            None => {
                run.resumption.hosts(&self.name, service).into_iter().flatten().cloned().collect()
            }
        };
        if is_batched {
            retry.extend(self.remaining_hosts(run, member, service).unwrap_or_default());
        }
        self.retry_hosts = (!retry.is_empty()).then(|| retry.into_iter().collect());
    }

    /// The hosts that a service has yet to run on, if its Jobs name their hosts.
    fn remaining_hosts(&self, run: &Run, member: &Member, service: &str) -> Option<Vec<String>> {
        let resumed = run.resumption.hosts(&self.name, service);
        if run.around().services.get(service).is_some_and(|service| service.is_global()) {
            return resumed.cloned();
        }
        let all = hosts::inventory_names(member.node_set.as_ref()?);
        let jobs = run.ledger.of_service(&self.name, service);
        if resumed.is_none()
            && jobs.is_empty()
            && (run.options.batch_size.is_none() || all.is_empty())
        {
            return None;
        }
        let mut hosts = match resumed {
            Some(resumed) => all.into_iter().filter(|host| resumed.contains(host)).collect(),
            None => limit::select(&run.deployment.spec.ansible_limit, &self.name, all)?,
        };
        // Batches name their hosts, so an edit of the NodeSet between two of them repeats none.
        let covered: BTreeSet<_> = jobs.iter().flat_map(|job| job.batch_hosts()).collect();
        hosts.retain(|host| !covered.contains(host.as_str()) && !self.failed_hosts.contains(host));
        Some(hosts)
    }

    fn conclude(&mut self, run: &Run, member: &Member, schedule: &Schedule) {
        if self.verdict == Verdict::Running {
            return;
        }
        if let Some(end) =
            self.conditions.values().filter(|it| is_dead_end(it)).max_by_key(|it| it.is_spent())
        {
            self.verdict = if end.is_spent() {
                Verdict::Spent(cause_of(end))
            } else {
                Verdict::Lost(cause_of(end))
            };
            let is_its = |service: &&String| service_type(service) == end.r#type;
            self.current = schedule.services.iter().find(is_its).cloned();
            return;
        }
        let Some(node_set) = &member.node_set else {
            let why = "it does not exist; create it".to_owned();
            self.verdict = if self.is_begun {
                Verdict::BadInput(format!("NodeSet {} no longer exists", self.name))
            } else {
                Verdict::Waiting(why)
            };
            return;
        };
        if let Some(collision) = schedule.collision() {
            self.verdict = Verdict::BadInput(format!("Service error occurred {collision}"));
            return;
        }
        for service in &schedule.services {
            if self.has_passed(service) {
                continue;
            }
            let mut hosts = self.remaining_hosts(run, member, service);
            if hosts.as_ref().is_some_and(Vec::is_empty) {
                // Passing is final, and a NodeSet that is being mended may yet gain a host.
                if let (false, Err(why)) = (self.is_begun, gate::set_up(member)) {
                    self.verdict = Verdict::Waiting(why);
                    return;
                }
                self.pass(service);
                self.has_unstored_pass = true;
                continue;
            }
            let is_global =
                run.around().services.get(service).is_some_and(|service| service.is_global());
            let size = run
                .options
                .batch_size
                .filter(|_| !is_global)
                .map(|share| share.of(node_set.spec.nodes.len()).max(1));
            let batch = hosts.as_mut().zip(size).map(|(hosts, size)| {
                hosts.truncate(size);
                run.ledger.of_service(&self.name, service).len() + 1
            });
            self.next = Some(Next { service: service.clone(), batch, hosts });
            return;
        }
        self.verdict = Verdict::Done;
    }

    /// The Job that is due can't be made, for a cause that may clear.
    pub fn fail(&mut self, cause: &str) {
        let Some(service) = self.next.as_ref().map(|next| next.service.clone()) else { return };
        self.set(Condition::error(&service_type(&service), error_message(&service, cause)));
        (self.verdict, self.current) = (Verdict::Error(cause.into()), Some(service));
    }

    /// The Job that is due doesn't exist yet, and the lane stays as it was until it does.
    pub fn linger(&mut self, why: Option<String>) {
        let Some(service) = self.next.as_ref().map(|next| next.service.clone()) else { return };
        let earlier_error =
            self.earlier_error.clone().filter(|it| it.r#type == service_type(&service));
        if self.was_running && self.is_begun {
            self.mark_running(&service);
        } else if let Some(error) = earlier_error.filter(|_| why.is_none() || self.is_begun) {
            self.fail(&cause_of(&error));
        } else {
            self.verdict = Verdict::Waiting(why.clone().unwrap_or_default());
        }
        self.waiting_for = why;
    }

    /// The NodeSet must change first. A running lane lets go, or its inventory would stay frozen.
    pub fn stand_back(&mut self, why: String) {
        if self.is_begun {
            self.fail(&why);
            self.waiting_for = Some(why);
        } else {
            self.linger(Some(why));
        }
    }
}
