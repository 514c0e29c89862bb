//! One pass: observe, plan and write while that changes something, then report.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use k8s_openapi::jiff::Timestamp;
use serde_json::value::RawValue;
use tokio::time::timeout;

use super::context::Context;
use super::reader::{Reader, Reads};
use super::reconciler::{Description, FollowUp, Reconciler};
use super::writer::{Interruption, Writer};
use super::{groups, holds, status};
use crate::cluster::object::Envelope;
use crate::cluster::watch::Role;
use crate::model::key::Key;
use crate::{
    Kind, Outcome, PAUSED_ANNOTATION, Problem, Remedy, Subject, Watch, is_switched_on, json,
};

/// Far more rounds than any plan needs, even when it must adopt every child one by one.
const ROUND_LIMIT: usize = 32;

/// An object's [`Reconciler::Memory`], from its first pass on.
pub(crate) type AnyMemory = Option<Box<dyn Any + Send>>;

/// What a pass is told by its scheduler.
#[derive(Clone, Copy, Default)]
pub(crate) struct Turn {
    /// After a failed pass, names are checked by a read before they are created.
    pub is_retry: bool,
    /// Others wait in line, so a status that only says "under way" may wait for the next turn. By
    /// then it is often out of date, and its write is saved.
    pub may_defer_status: bool,
}

/// What a pass leaves for its scheduler.
#[derive(Default)]
pub(crate) struct PassEnd {
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
    /// The pass was put off for so long, and has changed no status.
    pub postponed_by: Option<Duration>,
    /// Absent when there is no longer an object to measure.
    pub gauges: Option<Gauges>,
    /// The object's generation, if the pass changed a child.
    pub wrote_at: Option<i64>,
    pub panicked: bool,
    /// Whether it changed anything, status included.
    pub has_moved: bool,
    pub look_again: Option<Duration>,
    /// There was no plan, so the gauges may lack certificates that are still in use.
    pub is_aborted: bool,
    pub has_deferred_status: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Gauges {
    pub values: Vec<(&'static str, i64)>,
    pub ready: bool,
    pub phase: Option<&'static str>,
    pub certificates: Vec<(String, Timestamp)>,
}

/// A [`Reconciler`] with its types erased.
#[async_trait]
pub(crate) trait Controller: Send + Sync {
    fn kind(&self) -> Kind;

    /// With the watch of its own kind.
    fn description(&self) -> &Description;

    async fn pass(
        &self,
        context: &Context,
        key: &Key,
        turn: Turn,
        memory: &mut AnyMemory,
    ) -> PassEnd;
}

pub(crate) fn controller<R: Reconciler>(reconciler: R) -> Arc<dyn Controller> {
    let (own, mut description) = (Watch::new::<R::Object>(Role::Reconciled), reconciler.describe());
    description.watches.insert(0, if description.is_optional { own.optional() } else { own });
    Arc::new(Typed { reconciler, kind: own.kind, description })
}

struct Typed<R> {
    reconciler: R,
    kind: Kind,
    description: Description,
}

/// How the rounds of a pass ended.
enum Settled<Findings> {
    Gone,
    Postponed(Duration),
    /// With the plan's warnings.
    At(Outcome<Findings>, Vec<String>),
}

#[async_trait]
impl<R: Reconciler> Controller for Typed<R> {
    fn kind(&self) -> Kind {
        self.kind
    }

    fn description(&self) -> &Description {
        &self.description
    }

    async fn pass(
        &self,
        context: &Context,
        key: &Key,
        turn: Turn,
        kept: &mut AnyMemory,
    ) -> PassEnd {
        let mut end = PassEnd::default();
        let released = timeout(context.deadline, holds::release_abandoned(context, key)).await;
        let timed_out = |_| Err(Problem::transient("timed out releasing children"));
        end.problems.extend(released.unwrap_or_else(timed_out).err());

        let mut memory =
            kept.take().and_then(|it| it.downcast::<R::Memory>().ok()).unwrap_or_default();
        if let Some(owner) = context.cache.get(key) {
            let mut writer = Writer::new(context, owner, turn.is_retry);
            let settled = AssertUnwindSafe(self.settle(&mut writer, &mut memory)).catch_unwind();
            let settled = match timeout(context.deadline, settled).await {
                Ok(Ok(settled)) => settled,
                Ok(Err(_panic)) => {
                    end.panicked = true;
                    Err(Problem::transient("the operator hit a bug; its log has the details"))
                }
                Err(_elapsed) => Err(Problem::transient(format!(
                    "the pass took over {:?}; check that the API server is healthy",
                    context.deadline
                ))),
            };
            match settled.unwrap_or_else(|it| Settled::At(Outcome::Aborted(it), Vec::new())) {
                Settled::Gone => {}
                Settled::Postponed(delay) => {
                    end.postponed_by = Some(delay);
                    *kept = Some(memory);
                    return end;
                }
                Settled::At(outcome, warnings) => {
                    let follow_up = self.reconciler.remember(&mut memory, &outcome);
                    end.warnings = warnings;
                    *kept = Some(memory);
                    self.report(&writer, outcome, follow_up, turn, &mut end).await;
                    return end;
                }
            }
        }
        context.cache.references.retain(key, Default::default());
        end
    }
}

impl<R: Reconciler> Typed<R> {
    async fn settle(
        &self,
        writer: &mut Writer<'_>,
        memory: &mut R::Memory,
    ) -> Result<Settled<R::Findings>, Problem> {
        let Description { finalizers, records_progress, only_observes, .. } = self.description;
        let (context, mut failed, mut has_stepped) = (writer.context, Vec::new(), false);
        for _ in 0..ROUND_LIMIT {
            match context.cache.get(&writer.owner.key) {
                Some(latest) if latest.uid == writer.owner.uid => writer.owner = latest,
                _ => return Ok(Settled::Gone),
            }
            let owner = writer.owner.clone();
            if owner.is_terminating && !finalizers.iter().any(|f| Envelope::of(&owner).holds(f)) {
                return Ok(Settled::Gone);
            }
            context.cache.apis.check_required(&owner.key.namespace)?;
            context.server.fault(&owner.key).map_or(Ok(()), Err)?;
            let object: R::Object = owner.parse()?;
            let meta = kube::Resource::meta(&object);
            let is_paused = is_switched_on(meta, PAUSED_ANNOTATION);
            if !(is_paused || only_observes || owner.is_terminating) {
                match writer.take_back_orphans().await {
                    Err(Interruption::Failed(problem)) => return Err(problem),
                    Err(Interruption::Replan) => continue,
                    Ok(()) => {}
                }
            }
            writer.observed_at = context.cache.clock();
            let reader = Reader::new(context, &owner);
            let observed = self.reconciler.observe(&object, memory, &reader).await;
            let observed = match observed {
                // What was read before the fault is likely to be wanted again.
                Err(problem) if problem.remedy != Remedy::Invalid => return Err(problem),
                observed => observed,
            };
            let (Reads { unlabelled, postponed_by, .. }, observed) = (reader.finish(), observed?);
            if let Some(delay) = postponed_by {
                return Ok(Settled::Postponed(delay));
            }
            let plan = R::plan(self.reconciler.settings(), &object, &observed);
            if is_paused {
                return Ok(Settled::At(Outcome::Paused(plan.findings), plan.warnings));
            }

            let changes_before = writer.changes;
            let (finalizer, unwanted) = match plan.needs_finalizer {
                _ if owner.is_terminating => (None, &[][..]),
                true => (finalizers.first().copied(), &[][..]),
                false => (None, finalizers),
            };
            match writer.prepare(meta, finalizer, unwanted, &unlabelled).await {
                Err(Interruption::Failed(problem)) => return Err(problem),
                Err(Interruption::Replan) => continue,
                Ok(()) if writer.changes != changes_before => continue,
                Ok(()) => {}
            }
            let is_time_to_record = records_progress && has_stepped;
            let has_held = is_time_to_record || writer.run_round(&plan.groups, &mut failed).await;
            has_stepped |= writer.changes != changes_before;
            if !has_held || writer.changes != changes_before {
                continue;
            }
            let failures = groups::failures(&plan.groups, &failed);
            let is_done_with = owner.is_terminating && failures.is_empty();
            let outcome = Outcome::Applied { findings: plan.findings, failures };
            if !is_done_with {
                return Ok(Settled::At(outcome, plan.warnings));
            }
            let stays = meta.finalizers.iter().flatten().any(|it| !finalizers.contains(&&**it));
            match writer.release(meta, finalizers).await {
                // Someone else keeps it, so its status must stop saying that we do.
                Ok(()) if stays => {
                    status::record(writer, plan.deletion_events).await;
                    let latest = context.cache.get(&owner.key).filter(|it| it.uid == owner.uid);
                    writer.owner = latest.unwrap_or(owner);
                    return Ok(Settled::At(outcome, plan.warnings));
                }
                Ok(()) => {
                    let FollowUp { events, .. } = self.reconciler.remember(memory, &outcome);
                    status::record(writer, [events, plan.deletion_events].concat()).await;
                    return Ok(Settled::Gone);
                }
                Err(Interruption::Replan) => {}
                Err(Interruption::Failed(problem)) => return Err(problem),
            }
        }
        Err(Problem::transient(
            "its children keep changing; stop any other controller that manages them",
        ))
    }

    async fn report(
        &self,
        writer: &Writer<'_>,
        outcome: Outcome<R::Findings>,
        follow_up: FollowUp,
        turn: Turn,
        end: &mut PassEnd,
    ) {
        let (deadline, records_progress) =
            (writer.context.deadline, self.description.records_progress);
        end.is_aborted = matches!(outcome, Outcome::Aborted(_));
        // A long run of writes is then progress, and no sign of a fight.
        end.wrote_at = (writer.has_written && !records_progress).then_some(writer.owner.generation);
        end.has_moved = writer.changes > 0;
        end.problems.extend(outcome.problems().into_iter().cloned());

        let Envelope { metadata: meta, status } = Envelope::of(&writer.owner);
        let old_status = status.as_deref().map_or("null", RawValue::get);
        let status = match serde_json::from_str(old_status) {
            // Writing over a record that we can't read would lose it.
            Err(_) if records_progress => return,
            status => status.unwrap_or(None),
        };
        let subject = Subject { meta, status, now: Timestamp::now() };
        let report = R::report(self.reconciler.settings(), subject, outcome);
        let is_under_way = end.wrote_at.is_some() && end.problems.is_empty() && !report.ready;
        end.has_deferred_status = turn.may_defer_status && is_under_way && report.events.is_empty();
        if !report.is_untouched && !end.has_deferred_status {
            let published =
                status::publish(writer, old_status, json::of(&report.status), report.events);
            match timeout(deadline, published).await {
                Ok(Ok(has_changed)) => end.has_moved |= has_changed,
                Ok(Err(problem)) => end.problems.push(problem),
                Err(_elapsed) => {
                    end.problems.push(Problem::transient("the status write timed out"))
                }
            }
        }
        let _ = timeout(deadline, status::record(writer, follow_up.events)).await;
        let until = |at| Timestamp::now().duration_until(at).try_into().unwrap_or_default();
        let follows = (records_progress && end.has_moved) || end.has_deferred_status;
        let recheck_at = report.recheck_at.into_iter().chain(follow_up.recheck_at).min();
        end.look_again = follows.then_some(Duration::ZERO).or(recheck_at.map(until));
        let (ready, certificates, values) = (report.ready, report.certificates, report.gauges);
        end.gauges = Some(Gauges { values, ready, phase: report.phase, certificates });
    }
}
