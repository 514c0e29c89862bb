//! Running a Deployment: each NodeSet is a lane that goes through its services in order.
//!
//! No playbook runs twice, because a Job is created only after a live read of the Deployment has
//! shown no record of it, and keeps our finalizer until that record exists.

mod bundles;
mod certificates;
mod gate;
mod job;
mod lane;
mod launch;
mod ledger;
mod lock;
mod mounts;
mod options;
mod preflight;
mod publish;
mod report;
mod resume;
mod schedule;
mod scope;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::jiff::Timestamp;
use operator_runtime::{Group, Plan, Problem};

pub use self::gate::UPSTREAM_LEASE;
pub use self::job::{DEPLOYMENT_LABEL, FINALIZER};
use self::lane::{Lane, Verdict};
use self::ledger::Ledger;
pub use self::ledger::{is_finished, jobs_lacking_a_summary, may_miss_jobs, summary_of};
use self::options::Options;
pub use self::report::{GAUGES, report};
use self::resume::Resumption;
use self::schedule::Schedule;
pub use self::schedule::{Needs, needs};
use super::{Config, Surroundings};
use crate::api::foreign::{Attachment, Certificate, ControlPlane, IpSet, Issuer, JobView};
use crate::api::{Deployment, DeploymentStatus, NodeSet, Summary};

/// The names of a plan's groups. The first two are about one NodeSet each.
mod group {
    pub const JOB: &str = "job";
    pub const CERTIFICATES: &str = "certificates";
    pub const HOLDS: &str = "holds";
    pub const PROBLEM: &str = "problem";
}

#[derive(Clone, Default)]
pub struct Observed {
    pub around: Surroundings,
    /// One for each NodeSet of the spec, in order.
    pub members: Vec<Member>,
    pub jobs: Vec<Arc<JobView>>,
    /// Only for [`jobs_lacking_a_summary`].
    pub summaries: BTreeMap<String, Summary>,
    pub has_control_plane_api: bool,
    pub control_planes: Vec<Arc<ControlPlane>>,
    pub has_certificate_api: bool,
    pub issuers: Vec<Arc<Issuer>>,
    pub attachments: BTreeMap<String, Arc<Attachment>>,
    /// The namespace's other Deployments: all before the first Job, later just the one resumed.
    pub others: Vec<Arc<Deployment>>,
    pub others_with_jobs: BTreeSet<String>,
    pub upstream_leases: Vec<Arc<Lease>>,
    pub has_foreign_status: bool,
}

#[derive(Clone, Default)]
pub struct Member {
    pub name: String,
    pub node_set: Option<Arc<NodeSet>>,
    pub inventory: Option<Arc<Secret>>,
    pub ip_sets: Vec<Arc<IpSet>>,
    pub certificates: Vec<Arc<Certificate>>,
}

pub enum Findings {
    /// It ended earlier, and its status is never written again.
    Finished,
    /// Upstream's operator left it unfinished, and it waits for the user's word.
    Held(String),
    Open(Box<Progress>),
}

pub struct Progress {
    /// All but the conditions, and what follows from them.
    status: DeploymentStatus,
    lanes: Vec<Lane>,
    gate: gate::Gate,
    is_started: bool,
    is_batched: bool,
    recheck_at: Option<Timestamp>,
}

/// What every decision about one Deployment draws on.
struct Run<'a> {
    deployment: &'a Deployment,
    /// The status as it is stored.
    old: &'a DeploymentStatus,
    config: &'a Config,
    seen: &'a Observed,
    ledger: Ledger<'a>,
    options: Options,
    resumption: Resumption,
}

pub fn plan(deployment: &Deployment, config: &Config, seen: &Observed) -> Plan<Findings> {
    let blank = DeploymentStatus::default();
    let old = deployment.status.as_ref().unwrap_or(&blank);
    let ledger = Ledger::new(deployment, old, &seen.jobs);
    let holds = ledger.finalizer_steps().into_iter();
    let holds: Vec<_> = holds.map(|step| Group::new(group::HOLDS, [step]).abreast()).collect();
    if is_finished(old) {
        return Plan { groups: holds, findings: Findings::Finished };
    }
    if let Some(why) = gate::hold(deployment, &ledger, seen) {
        return Plan {
            groups: vec![Group::blocked(group::PROBLEM, Problem::waiting(&why))],
            findings: Findings::Held(why),
        };
    }

    let seen = &*scope::pinned(deployment, seen);
    let is_started = ledger.has_any();
    let options = Options::of(deployment);
    let resumption = options
        .as_ref()
        .map_err(Clone::clone)
        .and_then(|it| Resumption::new(deployment, it, seen, is_started));
    let refusal = options::unknown(deployment).or(resumption.as_ref().err().cloned());
    let (options, resumption) = (options.unwrap_or_default(), resumption.unwrap_or_default());
    let run = Run { deployment, old, config, seen, ledger, options, resumption };
    let schedules = schedule::all(deployment, seen);

    let mut status = old.clone();
    run.ledger.record(&mut status, seen);
    let lanes = seen
        .members
        .iter()
        .zip(&schedules)
        .map(|(member, schedule)| Lane::read(&run, member, schedule, &status));
    let mut lanes: Vec<_> = lanes.collect();
    let mut gate = gate::check(&run, &schedules, refusal);
    let mut groups = launch::advance(&run, &schedules, &mut lanes, &mut gate);
    // By the stored record, since the first status write comes after the first Job.
    if old.job_hashes.is_empty() || !old.preflight.is_empty() {
        status.preflight = preflight::findings(&run, &schedules, &lanes);
    }
    publish::progress(&run, &schedules, &lanes, &mut status);

    // Last, since nothing waits for it.
    groups.extend(holds);
    groups.extend(problem(&gate, &lanes).map(|problem| Group::blocked(group::PROBLEM, problem)));
    let recheck_at = gate.upstream_runs_until;
    Plan {
        groups,
        findings: Findings::Open(Box::new(Progress {
            status,
            lanes,
            gate,
            is_started,
            is_batched: run.options.batch_size.is_some(),
            recheck_at,
        })),
    }
}

/// What keeps the run from going on, for the log and for `render`.
fn problem(gate: &gate::Gate, lanes: &[Lane]) -> Option<Problem> {
    let of_lane = |lane: &Lane| match &lane.verdict {
        Verdict::Error(why) | Verdict::BadInput(why) | Verdict::Waiting(why) if !why.is_empty() => {
            Some(format!("NodeSet {}: {why}", lane.name))
        }
        _ => None,
    };
    let waiting = || {
        gate.tls_mismatch
            .clone()
            .or(gate.waiting_for.clone())
            .or_else(|| lanes.iter().find_map(of_lane))
    };
    gate.refusal.clone().or_else(|| waiting().map(Problem::waiting))
}

impl Run<'_> {
    fn around(&self) -> &Surroundings {
        &self.seen.around
    }

    /// The lanes with their NodeSets and schedules, for those whose NodeSet exists.
    fn present<'s>(
        &'s self,
        schedules: &'s [Schedule],
    ) -> impl Iterator<Item = (&'s NodeSet, &'s Schedule)> {
        let pairs = self.seen.members.iter().zip(schedules);
        pairs.filter_map(|(member, schedule)| Some((member.node_set.as_deref()?, schedule)))
    }
}
