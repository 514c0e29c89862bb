//! One pass over one object: observe, plan and write until nothing is left, then report.

mod adoption;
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
use serde::Deserialize;
use serde_json::value::RawValue;

use self::reader::Reader;
use self::steps::{Interruption, Writer};
use crate::cluster::cache::Cache;
use crate::cluster::object::{Key, Object};
use crate::cluster::references::References;
use crate::cluster::server::Server;
use crate::operator::Identity;
use crate::{Failure, Outcome, PAUSED_ANNOTATION, Problem, Reconciler, Subject, is_switched_on};

/// Far more rounds than any plan needs, even when it must adopt every child one by one.
const ROUND_LIMIT: usize = 32;

/// What every pass works with.
pub(crate) struct Context {
    pub identity: Identity,
    pub server: Arc<dyn Server>,
    pub cache: Arc<Cache>,
    pub references: Arc<References>,
    pub deadline: Duration,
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
    /// There was no plan, so the gauges may lack certificates that are still in use.
    pub halted: bool,
}

pub(crate) struct Gauges {
    pub ready: bool,
    pub certificates: Vec<(String, Timestamp)>,
}

/// A [`Reconciler`] with its types erased.
#[async_trait]
pub(crate) trait Controller: Send + Sync {
    /// After a failed pass, `is_retry` has names checked by a read before they are created.
    async fn pass(&self, context: &Context, key: &Key, is_retry: bool) -> PassEnd;
}

#[async_trait]
impl<R: Reconciler> Controller for R {
    async fn pass(&self, context: &Context, key: &Key, is_retry: bool) -> PassEnd {
        let mut end = PassEnd::default();
        let is_in_our_care = |object: &Arc<Object>| {
            !object.is_terminating || R::FINALIZER.is_some_and(|f| Envelope::of(object).holds(f))
        };
        let Some(owner) = context.cache.get(key).filter(is_in_our_care) else {
            context.references.retain(key, Default::default());
            return end;
        };
        let mut writer = Writer { context, owner, is_retry, changes: 0, has_written: false };
        let settled = AssertUnwindSafe(settle(self, &mut writer)).catch_unwind();
        let outcome = match tokio::time::timeout(context.deadline, settled).await {
            Ok(Ok(Ok(Some(outcome)))) => outcome,
            Ok(Ok(Ok(None))) => return end,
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
        end.wrote_at = writer.has_written.then_some(writer.owner.generation);
        end.halted = matches!(outcome, Outcome::Halted(_));
        end.problems = match &outcome {
            Outcome::Carried { failures, .. } => {
                failures.iter().map(|f| f.problem.clone()).collect()
            }
            Outcome::Paused(_) => Vec::new(),
            Outcome::Halted(problem) => vec![problem.clone()],
        };

        let Envelope { metadata: meta, status } = Envelope::of(&writer.owner);
        let old_status = status.as_deref().map_or("null", RawValue::get);
        let previous = serde_json::from_str(old_status).unwrap_or(None);
        let report = self.report(Subject { meta, status: previous, now: now() }, outcome);
        let new_status = crate::json::of(&report.status);
        let published = status::publish(&writer, old_status, new_status, report.events);
        match tokio::time::timeout(context.deadline, published).await {
            Ok(result) => end.problems.extend(result.err()),
            Err(_elapsed) => end.problems.push(Problem::transient("the status write timed out")),
        }
        end.gauges = Some(Gauges { ready: report.ready, certificates: report.certificates });
        end
    }
}

/// Repeats observe, plan and write while writes change something.
///
/// Gives no outcome if the object has gone, or has been released to go.
async fn settle<R: Reconciler>(
    reconciler: &R,
    writer: &mut Writer<'_>,
) -> Result<Option<Outcome<R::Findings>>, Problem> {
    let context = writer.context;
    let mut failed: Vec<Failure> = Vec::new();
    for _ in 0..ROUND_LIMIT {
        match context.cache.get(&writer.owner.key) {
            Some(latest) if latest.uid == writer.owner.uid => writer.owner = latest,
            _ => return Ok(None),
        }
        let owner = writer.owner.clone();
        if owner.is_terminating && R::FINALIZER.is_none() {
            return Ok(None);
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
        let finalizer = R::FINALIZER.filter(|_| !owner.is_terminating);
        match writer.prepare(meta, finalizer, &strays).await {
            Err(Interruption::Failed(problem)) => return Err(problem),
            Err(Interruption::Replan) => continue,
            Ok(()) if writer.changes != changes_before => continue,
            Ok(()) => {}
        }
        let mut failures = Vec::new();
        let mut must_replan = false;
        for group in plan.groups {
            // A step that has failed in this pass would only fail again.
            if let Some(failure) = failed.iter().find(|failure| failure.group == group.name) {
                failures.push(failure.clone());
                continue;
            }
            match writer.run(&group.steps).await {
                Ok(()) => {
                    failures.extend(
                        group.problem.map(|problem| Failure { group: group.name, problem }),
                    );
                }
                Err(Interruption::Failed(problem)) => {
                    failed.push(Failure { group: group.name, problem });
                    failures.extend(failed.last().cloned());
                }
                Err(Interruption::Replan) => {
                    must_replan = true;
                    break;
                }
            }
        }
        if must_replan || writer.changes != changes_before {
            continue;
        }
        if let Some(finalizer) = R::FINALIZER
            && owner.is_terminating
            && failures.is_empty()
        {
            match writer.release(meta, finalizer).await {
                Ok(()) => return Ok(None),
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
