//! One Deployment at a time on a NodeSet, where either of two asks for that.

use super::{Run, ledger};
use crate::api::Deployment;
use crate::api::option::EXCLUSIVE;

/// Why a Deployment that has no Job yet must wait, if it must.
pub(super) fn blocker(run: &Run) -> Option<String> {
    let own = run.deployment;
    let is_exclusive = |it: &Deployment| it.annotation(EXCLUSIVE) == Some("true");
    let age = |it: &Deployment| (it.metadata.creation_timestamp.clone(), it.name().to_owned());
    run.seen.others.iter().find_map(|other| {
        let shared = own.spec.node_sets.iter().find(|name| other.spec.node_sets.contains(name))?;
        let is_rival = (is_exclusive(own) || is_exclusive(other)) && !ledger::is_settled(other);
        // One without a status may be creating its first Job this very moment.
        let may_be_running = run.seen.others_with_jobs.contains(other.name())
            || other.status.as_ref().is_none_or(|status| !status.job_hashes.is_empty());
        (is_rival && (may_be_running || age(other) < age(own))).then(|| {
            format!(
                "Deployment {} has NodeSet {shared} first; wait for it to end, or delete it",
                other.name()
            )
        })
    })
}
