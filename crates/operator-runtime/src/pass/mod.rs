//! One pass over one object: observe, plan and write until nothing is left, then report.

mod adoption;
mod groups;
mod holds;
mod others;
pub(crate) mod reader;
mod status;
mod steps;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use k8s_openapi::jiff::Timestamp;
use kube::core::ObjectMeta;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;

use self::reader::{Mode, Reader};
use self::steps::{Interruption, Writer};
use crate::cluster::cache::Cache;
use crate::cluster::kind::Kind;
use crate::cluster::object::{Key, Object};
use crate::cluster::references::References;
use crate::cluster::server::Server;
use crate::operator::Identity;
use crate::{
    Event, Failure, Outcome, Outside, PAUSED_ANNOTATION, Preview, Problem, Reconciler, Subject,
    is_switched_on,
};

/// Far more rounds than any plan needs, even when it must adopt every child one by one.
const ROUND_LIMIT: usize = 32;

/// What every pass works with.
pub(crate) struct Context {
    pub identity: Identity,
    pub server: Arc<dyn Server>,
    pub cache: Arc<Cache>,
    pub references: Arc<References>,
    pub deadline: Duration,
    /// The kinds that are cached whoever owns them.
    pub whole_kinds: Vec<Kind>,
    pub mode: Mode,
    /// The namespaces that the operator works in, or a single `None` for all.
    pub scopes: Vec<Option<String>>,
    pub outside: Outside,
    /// The effects that `render` and `diff` met in place of performing them.
    pub previews: Mutex<Vec<Preview>>,
}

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
    /// Absent when there is no longer an object to measure.
    pub gauges: Option<Gauges>,
    /// The object's generation, if the pass changed a child.
    pub wrote_at: Option<i64>,
    pub panicked: bool,
    /// Whether it changed anything, status included.
    pub has_moved: bool,
    pub look_again: Option<Duration>,
    /// There was no plan, so the gauges may lack certificates that are still in use.
    pub halted: bool,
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
    async fn pass(&self, context: &Context, key: &Key, turn: Turn) -> PassEnd;

    fn drop_state(&self, context: &Context, key: &Key);
}

#[async_trait]
impl<R: Reconciler> Controller for R {
    fn drop_state(&self, context: &Context, key: &Key) {
        context.references.retain(key, Default::default());
        self.forget(&key.namespace, &key.name);
    }

    async fn pass(&self, context: &Context, key: &Key, turn: Turn) -> PassEnd {
        let mut end = PassEnd::default();
        if let Some(finalizer) = R::CHILD_FINALIZER {
            let released = holds::release_abandoned(context, key, finalizer);
            let released = tokio::time::timeout(context.deadline, released).await;
            let timed_out = |_| Err(Problem::transient("timed out releasing children"));
            end.problems.extend(released.unwrap_or_else(timed_out).err());
        }
        let is_in_our_care = |object: &Arc<Object>| {
            !object.is_terminating
                || self.finalizers().iter().any(|f| Envelope::of(object).holds(f))
        };
        let Some(owner) = context.cache.get(key).filter(is_in_our_care) else {
            self.drop_state(context, key);
            return end;
        };
        let mut writer = Writer::new(context, owner, turn.is_retry);
        let settled = AssertUnwindSafe(settle(self, &mut writer)).catch_unwind();
        let outcome = match tokio::time::timeout(context.deadline, settled).await {
            Ok(Ok(Ok(Some(outcome)))) => outcome,
            Ok(Ok(Ok(None))) => {
                self.drop_state(context, key);
                return end;
            }
            Ok(Ok(Err(problem))) => Outcome::Halted(problem),
            Ok(Err(_panic)) => {
                end.panicked = true;
                Outcome::Halted(Problem::transient(
                    "the operator hit a bug; its log has the details",
                ))
            }
            Err(_elapsed) => Outcome::Halted(Problem::transient(format!(
                "the pass took over {:?}; check that the API server is healthy",
                context.deadline
            ))),
        };
        end.halted = matches!(outcome, Outcome::Halted(_));
        // A long run of writes is then progress, and no sign of a fight.
        end.wrote_at =
            (writer.has_written && !R::RECORDS_PROGRESS).then_some(writer.owner.generation);
        end.has_moved = writer.changes > 0;
        end.problems.extend(match &outcome {
            Outcome::Carried { failures, .. } => {
                failures.iter().map(|f| f.problem.clone()).collect()
            }
            Outcome::Paused(_) => Vec::new(),
            Outcome::Halted(problem) => vec![problem.clone()],
        });

        let Envelope { metadata: meta, status } = Envelope::of(&writer.owner);
        let old_status = status.as_deref().map_or("null", RawValue::get);
        let previous = match serde_json::from_str(old_status) {
            // Writing over a record that we can't read would lose it.
            Err(_) if R::RECORDS_PROGRESS => return end,
            previous => previous.unwrap_or(None),
        };
        let report = self.report(Subject { meta, status: previous, now: now() }, outcome);
        let is_under_way = end.wrote_at.is_some() && end.problems.is_empty() && !report.ready;
        end.has_deferred_status = turn.may_defer_status && is_under_way && report.events.is_empty();
        if !report.is_untouched && !end.has_deferred_status {
            let new_status = crate::json::of(&report.status);
            let published = status::publish(&writer, old_status, new_status, report.events);
            match tokio::time::timeout(context.deadline, published).await {
                Ok(Ok(has_changed)) => end.has_moved |= has_changed,
                Ok(Err(problem)) => end.problems.push(problem),
                Err(_elapsed) => {
                    end.problems.push(Problem::transient("the status write timed out"))
                }
            }
        }
        let _ = tokio::time::timeout(context.deadline, record_all(&writer, report.notices)).await;
        let until = |at| Timestamp::now().duration_until(at).try_into().unwrap_or_default();
        let follows = (R::RECORDS_PROGRESS && end.has_moved) || end.has_deferred_status;
        let follows = follows.then_some(Duration::ZERO);
        end.look_again = follows.or(report.recheck_at.map(until));
        let (ready, certificates, values) = (report.ready, report.certificates, report.gauges);
        end.gauges = Some(Gauges { values, ready, phase: report.phase, certificates });
        end
    }
}

async fn record_all(writer: &Writer<'_>, events: Vec<Event>) {
    for event in events {
        status::record(writer, event).await;
    }
}

/// Repeats observe, plan and write while writes change something.
///
/// Gives no outcome if the object has gone, or has been released to go.
async fn settle<R: Reconciler>(
    reconciler: &R,
    writer: &mut Writer<'_>,
) -> Result<Option<Outcome<R::Findings>>, Problem> {
    let (context, finalizers) = (writer.context, reconciler.finalizers());
    let mut failed: Vec<Failure> = Vec::new();
    let mut has_stepped = false;
    for _ in 0..ROUND_LIMIT {
        match context.cache.get(&writer.owner.key) {
            Some(latest) if latest.uid == writer.owner.uid => writer.owner = latest,
            _ => return Ok(None),
        }
        let owner = writer.owner.clone();
        if owner.is_terminating && !finalizers.iter().any(|f| Envelope::of(&owner).holds(f)) {
            return Ok(None);
        }
        if let Some(problem) = context.server.fault(&owner.key) {
            return Err(problem);
        }
        let object: R::Object = owner.parse()?;
        let reader = Reader::new(context, &owner);
        let observed = reconciler.observe(&object, &reader).await?;
        let strays = reader.finish();
        let plan = reconciler.plan(&object, &observed);
        let meta = kube::Resource::meta(&object);
        if is_switched_on(meta, PAUSED_ANNOTATION) {
            return Ok(Some(Outcome::Paused(plan.findings)));
        }

        let changes_before = writer.changes;
        let (finalizer, unwanted) = match reconciler.needs_finalizer(&object) {
            _ if owner.is_terminating => (None, &[][..]),
            true => (finalizers.first().copied(), &[][..]),
            false => (None, finalizers),
        };
        match writer.prepare(meta, finalizer, unwanted, &strays).await {
            Err(Interruption::Failed(problem)) => return Err(problem),
            Err(Interruption::Replan) => continue,
            Ok(()) if writer.changes != changes_before => continue,
            Ok(()) => {}
        }
        let is_time_to_record = R::RECORDS_PROGRESS && has_stepped;
        let has_held = is_time_to_record || writer.run_round(&plan.groups, &mut failed).await;
        has_stepped |= writer.changes != changes_before;
        if !has_held || writer.changes != changes_before {
            continue;
        }
        let failures = groups::failures(&plan.groups, &failed);
        if owner.is_terminating && failures.is_empty() {
            match writer.release(meta, finalizers).await {
                Ok(()) => {
                    record_all(writer, reconciler.farewell(&object)).await;
                    return Ok(None);
                }
                Err(Interruption::Replan) => continue,
                Err(Interruption::Failed(problem)) => return Err(problem),
            }
        }
        return Ok(Some(Outcome::Carried { findings: plan.findings, failures }));
    }
    Err(Problem::transient(
        "its children keep changing; stop any other controller that manages them",
    ))
}

/// The parts of an object that can be read whatever its spec holds.
#[derive(Default, Deserialize)]
pub(crate) struct Envelope {
    pub metadata: ObjectMeta,
    status: Option<Box<RawValue>>,
}

impl Envelope {
    pub fn of(object: &Object) -> Self {
        object.parse().unwrap_or_default()
    }

    pub fn holds(&self, finalizer: &str) -> bool {
        self.metadata.finalizers.iter().flatten().any(|held| held == finalizer)
    }
}

/// The time in whole seconds, as the API stores it.
fn now() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
}
