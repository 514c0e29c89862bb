//! Turns what was seen of a zone into groups of steps.

use kube::ResourceExt;
use operator_runtime::{Group, Problem};

use super::effects::{self, Access};
use crate::api::Networking;
use crate::plan::{self, Desired, Job, LiveZone, Trouble, reason};

pub enum Sight {
    /// The resource is being deleted, and the zone is to stay as it is.
    Released,
    /// The document is at fault.
    Invalid(Trouble),
    Blocked(Trouble),
    Seen {
        desired: Box<Desired>,
        zone: Box<LiveZone>,
        access: Option<Box<Access>>,
    },
}

pub fn zone_groups(networking: &Networking, sight: &Sight) -> (Vec<Group>, plan::Findings) {
    let (mut groups, mut findings) = match sight {
        Sight::Released => {
            let problem = Problem::waiting(format!("{} is being deleted", networking.name_any()));
            let trouble = Trouble::new(reason::CHANGES_PENDING, problem);
            return (Vec::new(), plan::Findings::blocked(&trouble));
        }
        Sight::Invalid(trouble) | Sight::Blocked(trouble) => {
            (Vec::new(), plan::Findings::blocked(trouble))
        }
        Sight::Seen { desired, zone, access } => {
            let decision = plan::decide(desired, zone);
            let step =
                |job| effects::step(job, &decision, &desired.domain, zone, access.as_deref());
            (Job::ALL.map(|job| Group::new(job.condition(), step(job))).into(), decision.findings)
        }
    };
    if networking.metadata.deletion_timestamp.is_some() {
        for trouble in findings.jobs.iter_mut().filter_map(|job| job.verdict.as_mut().err()) {
            trouble.problem.message +=
                ". To delete without cleaning up, set deletionPolicy: Retain";
        }
    }
    // A dry run is as asked, and changes that have a step are about to be made.
    let is_fault = |job: Job, trouble: &Trouble| match trouble.reason {
        reason::DRY_RUN => false,
        reason::CHANGES_PENDING => groups.get(job as usize).is_none_or(|it| it.steps.is_empty()),
        _ => true,
    };
    let faults = Job::ALL.map(|job| findings.trouble(job).filter(|it| is_fault(job, it)));
    let mut problems = Vec::from_iter(faults.into_iter().flatten().map(|it| it.problem.clone()));
    problems.dedup();
    groups.extend(problems.into_iter().map(|problem| Group::blocked("zone", problem)));
    (groups, findings)
}
