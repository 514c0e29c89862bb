//! Running a Deployment: each NodeSet is a lane that goes through its services in order.
//!
//! No playbook runs twice, because a Job is created only after a live read of the Deployment has
//! shown no record of it, and keeps our finalizer until that record exists.

mod barrier;
mod bundles;
mod cancel;
mod certificates;
mod chain;
mod commits;
mod failure;
mod findings;
mod flags;
mod gate;
mod group;
mod host_keys;
mod job;
mod lane;
mod launch;
mod ledger;
mod lock;
pub(super) mod mistakes;
mod mounts;
mod needs;
mod next;
mod observed;
pub(super) mod options;
mod part;
mod pod;
mod pod_result;
mod preflight;
mod project;
mod publish;
mod report;
mod resume;
mod run;
mod schedule;
mod scope;
mod tally;

use operator_runtime::{Group, Plan, Problem};

pub use self::bundles::Series;
pub use self::certificates::{HOST_LABEL, HostCertificate, host_certificates};
pub use self::findings::Findings;
use self::findings::Progress;
pub use self::gate::UPSTREAM_LEASE;
pub use self::host_keys::secret_name as host_keys_name;
use self::lane::{Lane, Verdict};
use self::ledger::Ledger;
pub use self::ledger::{is_finished, jobs_lacking_a_result, may_miss_jobs};
pub use self::needs::{Needs, needs};
pub use self::observed::{Member, Observed};
use self::options::Options;
pub use self::pod_result::{PodResult, RunReport};
pub use self::report::{GAUGES, report};
use self::resume::Resumption;
use self::run::Run;
use super::Config;
pub use super::job_meta::{APP_LABEL, DEPLOYMENT_LABEL, FINALIZER, JOB_LABEL};
use crate::api::option::{CANCEL, STARTED};
use crate::api::{Deployment, DeploymentStatus};

/// Whether it has no Job yet, and no other Deployment is in its way.
pub fn is_next(deployment: &Deployment, seen: &Observed) -> bool {
    !seen.has_started(deployment)
        && lock::is_exclusive(deployment)
        && seen.members.iter().all(|member| member.set_up().is_ok())
        && lock::blocker(deployment, seen).is_none()
}

/// The Jobs that a cancellation cuts short.
pub fn jobs_to_stop(deployment: &Deployment, seen: &Observed) -> Vec<String> {
    let open = seen.jobs.iter().filter(|job| cancel::is_immediate(deployment) && !job.has_ended());
    open.map(|job| job.name().into()).collect()
}

pub fn plan(deployment: &Deployment, config: &Config, seen: &Observed) -> Plan<Findings> {
    let blank = DeploymentStatus::default();
    let old = deployment.status.as_ref().unwrap_or(&blank);
    let ledger = Ledger::new(deployment, old, &seen.jobs);
    let holds = ledger.finalizer_steps().into_iter();
    let mut holds: Vec<_> =
        holds.map(|step| Group::new(group::HOLDS, [step]).concurrent()).collect();
    // One that was begun without a mark could be restored like any other.
    let lacks_mark = ledger.has_ours() && !lock::is_marked(deployment);
    let late_mark = lacks_mark.then(|| Group::new(group::MARK, [lock::mark(deployment)]));
    if is_finished(old) {
        holds.extend(late_mark.filter(|_| deployment.annotation(STARTED).is_none()));
        return Plan::new(holds, Findings::Finished);
    }
    let hold = gate::hold(deployment, &ledger, seen);
    if let Some(gate::Hold { why, reads_jobs: false }) = hold {
        let held = Group::blocked(group::PROBLEM, Problem::waiting(&why));
        return Plan::new(vec![held], Findings::Held(why));
    }

    let mut seen = scope::pinned(deployment, seen);
    let mut groups = Vec::from_iter(late_mark.filter(|_| hold.is_none()));
    groups.extend(cancel::stop_jobs(&seen));
    groups.extend(host_keys::pin(&mut seen));
    let (seen, is_started) = (&*seen, seen.has_started(deployment));
    let options = Options::of(deployment).map_err(Problem::from);
    let resumption = options
        .as_ref()
        .map_err(Clone::clone)
        .and_then(|it| Resumption::new(deployment, it, config, seen, is_started));
    let refusal = options::unknown(deployment).map(Problem::from).or(cancel::slip(deployment));
    let refusal = refusal.or(resumption.as_ref().err().cloned());
    let refusal = hold.map(|hold| Problem::invalid(hold.why)).or(refusal);
    let (options, resumption) = (options.unwrap_or_default(), resumption.unwrap_or_default());
    let mut run = Run {
        deployment,
        old,
        config,
        seen,
        schedules: schedule::all(deployment, seen),
        is_started,
        ledger: Ledger::new(deployment, old, &seen.jobs),
        options,
        resumption,
        tables: Default::default(),
        records: Default::default(),
        commits: Default::default(),
    };
    run.commits = commits::known(&run);

    let mut status = old.clone();
    status.commits.clone_from(&run.commits);
    run.ledger.record(&mut status, seen);
    run.tables = tally::update(&run, &mut status);
    run.records = status.services.clone();
    let lanes = run.members().map(|(member, schedule)| Lane::read(&run, member, schedule, &status));
    let mut lanes: Vec<_> = lanes.collect();
    lane::conclude_all(&run, &mut lanes);
    if cancel::is_asked(deployment) {
        cancel::end_lanes(&mut lanes, is_started, &format!("cancelled by the annotation {CANCEL}"));
    }
    barrier::apply(&run, &mut lanes);
    lane::judge(&run, &mut lanes, &status);
    let mut gate = gate::check(&run, refusal);
    groups.extend(commits::look_up(&run, &mut lanes, &mut gate));
    groups.extend(launch::advance(&run, &mut lanes, &mut gate));
    // By the stored record, since the first status write comes after the first Job.
    if old.job_hashes.is_empty() || !old.preflight.is_empty() {
        status.preflight = preflight::findings(&run, &lanes);
    }
    publish::progress(&run, &lanes, &mut status);

    // Last, since nothing waits for it.
    groups.extend(holds);
    groups.extend(problem(&gate, &lanes).map(|problem| Group::blocked(group::PROBLEM, problem)));
    let is_batched = run.options.batch_size.is_some();
    let progress = Progress { status, lanes, gate, is_started, is_batched };
    Plan::new(groups, Findings::Open(Box::new(progress)))
}

/// What keeps the run from going on, for the log and for `render`.
fn problem(gate: &gate::Gate, lanes: &[Lane]) -> Option<Problem> {
    let of_lane = |lane: &Lane| match &lane.verdict {
        Verdict::Error(why) | Verdict::BadInput(why) | Verdict::Waiting(why) if !why.is_empty() => {
            Some(format!("NodeSet {}: {why}", lane.name))
        }
        _ => None,
    };
    let of_gate = gate.tls_mismatch.clone().or(gate.waiting_for.clone());
    let waiting = || of_gate.or_else(|| lanes.iter().find_map(of_lane));
    gate.refusal.clone().or_else(|| waiting().map(Problem::waiting))
}
