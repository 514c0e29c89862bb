//! The trait that an operator implements for each of its kinds.

use async_trait::async_trait;
use k8s_openapi::jiff::Timestamp;
use kube::CustomResourceExt;
use kube::core::ObjectMeta;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{KubeObject, Plan, Problem, Reader, Watch};

/// Observe, decide, report. The runtime does every write.
#[async_trait]
pub trait Reconciler: Send + Sync + 'static {
    type Object: KubeObject + CustomResourceExt + Send + Sync;
    type Status: Serialize + DeserializeOwned + Send;
    /// Everything that [`plan`](Self::plan) needs beside the object.
    type Observed: Send;
    /// What [`plan`](Self::plan) tells [`report`](Self::report).
    type Findings: Send;

    /// Added before the first step. A terminating object is then still planned, and is released
    /// once no group has a problem. Without a finalizer, terminating objects are skipped.
    const FINALIZER: Option<&'static str> = None;

    /// A finalizer that plans put on children. The runtime removes it if their owner goes.
    const CHILD_FINALIZER: Option<&'static str> = None;

    /// Whether status is a record that plans depend on. It is then written after each round of
    /// steps, and another pass follows, rather than once when nothing is left to do.
    const RECORDS_PROGRESS: bool = false;

    /// The name and help text of each gauge in [`Report::gauges`].
    const GAUGES: &'static [(&'static str, &'static str)] = &[];

    /// The kinds that [`observe`](Self::observe) reads.
    fn watches() -> Vec<Watch>;

    async fn observe(
        &self,
        object: &Self::Object,
        reader: &Reader<'_>,
    ) -> Result<Self::Observed, Problem>;

    /// Pure: the same input gives the same plan.
    fn plan(&self, object: &Self::Object, observed: &Self::Observed) -> Plan<Self::Findings>;

    /// Pure: turns the end of a pass into status.
    fn report(
        &self,
        subject: Subject<Self::Status>,
        outcome: Outcome<Self::Findings>,
    ) -> Report<Self::Status>;
}

/// What is known of an object even when its spec can't be read.
#[derive(Debug)]
pub struct Subject<Status> {
    pub meta: ObjectMeta,
    pub status: Option<Status>,
    pub now: Timestamp,
}

/// How a pass ended.
#[derive(Debug)]
pub enum Outcome<Findings> {
    /// The plan was carried out, but for the groups in `failures`.
    Carried { findings: Findings, failures: Vec<Failure> },
    /// The object is paused: it was planned, and no step ran.
    Paused(Findings),
    /// There is no plan: the object is unreadable, a read failed, or the pass broke off.
    Halted(Problem),
}

/// A group that did not finish.
#[derive(Clone, Debug)]
pub struct Failure {
    pub group: &'static str,
    /// As in [`Group::about`](crate::Group::about).
    pub subject: String,
    pub problem: Problem,
}

/// What to tell users about an object.
#[derive(Debug)]
pub struct Report<Status> {
    pub status: Status,
    /// The value of the object's readiness gauge.
    pub ready: bool,
    /// Sent only when the status changes, so that a restart repeats none.
    pub events: Vec<Event>,
    /// Certificates by name, with their expiry. The object gets a pass as each one expires.
    pub certificates: Vec<(String, Timestamp)>,
    /// Values for the reconciler's own gauges.
    pub gauges: Vec<(&'static str, i64)>,
    /// When the passing of time alone calls for another pass.
    pub recheck_at: Option<Timestamp>,
    /// Leaves the stored status as it is, to the byte.
    pub is_untouched: bool,
}

impl<Status> Report<Status> {
    pub fn new(status: Status, ready: bool) -> Self {
        let (events, certificates, gauges) = Default::default();
        Self { status, ready, events, certificates, gauges, recheck_at: None, is_untouched: false }
    }
}

/// A Kubernetes Event about the object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub is_warning: bool,
    pub reason: String,
    pub message: String,
}

impl Event {
    pub fn normal(reason: impl Into<String>, message: impl Into<String>) -> Self {
        Self { is_warning: false, reason: reason.into(), message: message.into() }
    }

    pub fn warning(reason: impl Into<String>, message: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::normal(reason, message) }
    }
}
