//! What must hold before a Deployment may start any Job.

use std::sync::Arc;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::ResourceExt;
use operator_runtime::{HeldLease, Problem, is_switched_on};

use super::ledger::{Ledger, may_miss_jobs};
use super::pod_result::PodResult;
use super::{Observed, Run, barrier, certificates, lock, mistakes};
use crate::api::Deployment;
use crate::api::foreign::JobView;
use crate::api::option::{CONTINUE, STARTED};
use crate::plan::job_meta::REPORTS_ANNOTATION;
use crate::plan::{OBJECT_BUDGET, edits};

/// The Lease of openstack-operator.
pub const UPSTREAM_LEASE: &str = "40ba705e.openstack.org";

#[derive(Debug, Default)]
pub struct Gate {
    /// The Deployment can't run as it is.
    pub refusal: Option<Problem>,
    pub tls_mismatch: Option<String>,
    /// Whether every NodeSet is set up, so that inputs can be checked.
    pub are_node_sets_ready: bool,
    /// Whether all inputs are there. `input_error` says which isn't, unless one is just on its way.
    pub are_inputs_ready: bool,
    pub input_error: Option<String>,
    pub waiting_for: Option<String>,
    pub recheck_at: Option<Timestamp>,
}

impl Gate {
    pub fn is_open(&self) -> bool {
        self.refusal.is_none() && self.tls_mismatch.is_none() && self.waiting_for.is_none()
    }

    /// What only the user can clear.
    pub fn user_error(&self) -> Option<String> {
        self.refusal.as_ref().map(ToString::to_string).or(self.tls_mismatch.clone())
    }
}

/// Why it starts no Job until a person has acted.
pub struct Hold {
    pub why: String,
    /// Whether status may still tell what its Jobs have done.
    pub reads_jobs: bool,
}

/// It has been edited, or may have run already, or upstream left it stuck long ago.
pub fn hold(deployment: &Deployment, ledger: &Ledger, seen: &Observed) -> Option<Hold> {
    if edits::is_edited(deployment, ledger.spec_hash()) {
        let why = "the spec or an option differs from what this Deployment's Jobs were made from; undo the edit, or delete it and create one of another name";
        return Some(Hold { why: why.into(), reads_jobs: false });
    }
    let is_restored =
        deployment.annotation(STARTED).is_some() || seen.jobs.iter().any(|job| job.is_inherited());
    let why = if is_switched_on(&deployment.metadata, CONTINUE) || lock::is_marked(deployment) {
        return None;
    } else if is_restored {
        "this Deployment is a restored copy of one that had started, and its playbooks may have run"
    } else if seen.has_foreign_status && !ledger.is_active() {
        "another operator left this Deployment unfinished, with no Job running"
    } else {
        return None;
    };
    let why = format!("{why}; annotate it with {CONTINUE}=true to go on, or delete it");
    Some(Hold { why, reads_jobs: is_restored && is_all_back(deployment, seen) })
}

/// A verdict is final, so none may rest on a Job, a report or a NodeSet that a restore has yet to
/// bring.
fn is_all_back(deployment: &Deployment, seen: &Observed) -> bool {
    let lacks_report = |job: &Arc<JobView>| {
        job.annotations().contains_key(REPORTS_ANNOTATION)
            && matches!(seen.pod_results.get(job.name()), Some(PodResult::Missing(_)))
    };
    !seen.jobs.is_empty()
        && !seen.jobs.iter().any(lacks_report)
        && !may_miss_jobs(deployment, &seen.jobs, false)
        && seen.members.iter().all(|member| member.set_up().is_ok())
}

pub(super) fn check(run: &Run, refusal: Option<Problem>) -> Gate {
    let is_started = run.is_started;
    let unready =
        run.seen.members.iter().filter(|_| !is_started).find_map(|member| member.set_up().err());
    let lease = run.seen.upstream_leases.first();
    let upstream = lease.map(|HeldLease { namespace, .. }| {
        format!("openstack-operator is running (it renews the Lease {UPSTREAM_LEASE} in the namespace {namespace}); stop it, or pass --upstream-has-no-dataplane if it was built without its dataplane controllers")
    });
    let at_the_start = || {
        let deadlock = || barrier::deadlock(run).map(Problem::waiting);
        mistakes::refusal(run).or_else(|| too_large(run)).or_else(deadlock)
    };
    let orphaned_pod = lock::orphaned_pod(run.seen);
    // Pods aren't watched, which would cost more than this rare wait.
    let soon = run.shared().now.checked_add(SignedDuration::from_secs(2)).ok();
    Gate {
        refusal: refusal
            .or_else(|| mistakes::dropped_field(run))
            .or_else(|| (!is_started).then(at_the_start).flatten()),
        tls_mismatch: tls_mismatch(run),
        are_node_sets_ready: unready.is_none(),
        recheck_at: lease.map(|it| it.until).or(soon.filter(|_| orphaned_pod.is_some())),
        waiting_for: (unready.or(upstream))
            .or_else(|| (!is_started).then(|| lock::blocker(run.deployment, run.seen)).flatten())
            .or(orphaned_pod),
        ..Default::default()
    }
}

fn tls_mismatch(run: &Run) -> Option<String> {
    let [plane] = run.seen.control_planes.as_slice() else { return None };
    let theirs =
        plane.spec.tls.as_ref().and_then(|tls| tls.pod_level.as_ref()?.enabled).unwrap_or(true);
    let (odd, _) = run.present().find(|(node_set, _)| node_set.spec.tls_enabled != theirs)?;
    Some(format!(
        "spec.tlsEnabled of NodeSet {} differs from spec.tls.podLevel.enabled of OpenStackControlPlane {}; set it to {theirs}",
        odd.name(),
        plane.name()
    ))
}

/// Refuses at the start a run whose record wouldn't fit, rather than losing track in the middle.
fn too_large(run: &Run) -> Option<Problem> {
    /// A condition, a hash, a timing and a summary without its lists.
    const JOB_BYTES: usize = 600;
    /// A Secret's name and hash.
    const CERTIFICATE_BYTES: usize = 200;
    let (mut jobs, mut issued) = (0, 0);
    for (node_set, schedule) in run.present() {
        let hosts = node_set.spec.nodes.len();
        let batches = run.options.batch_size.as_ref().map_or(1, |sizes| sizes.count(hosts));
        jobs += schedule.services.len() * batches;
        if run.seen.has_certificate_api {
            issued +=
                hosts * certificates::requests(node_set, &schedule.services, run.shared()).len();
        }
    }
    (jobs * JOB_BYTES + issued * CERTIFICATE_BYTES > OBJECT_BUDGET).then(|| {
        Problem::invalid(format!(
            "the record of {jobs} Jobs and {issued} certificates would pass the API's size limit; split spec.nodeSets or the services over several Deployments, or use larger batches"
        ))
    })
}
