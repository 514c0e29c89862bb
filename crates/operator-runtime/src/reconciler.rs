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
    ///
    /// Only the first is ever added. All are released, here and by `release-finalizers`.
    const FINALIZERS: &'static [&'static str] = &[];

    /// A finalizer that plans put on children. The runtime removes it if their owner goes.
    const CHILD_FINALIZER: Option<&'static str> = None;

    /// Whether status is a record that plans depend on. It is then written after each round of
    /// steps, and another pass follows, rather than once when nothing is left to do.
    const RECORDS_PROGRESS: bool = false;

    /// The name and help text of each gauge in [`Report::gauges`].
    const GAUGES: &'static [(&'static str, &'static str)] = &[];

    /// The kinds that [`observe`](Self::observe) reads.
    fn watches() -> Vec<Watch>;

    /// Those that only some settings call for.
    fn more_watches(&self) -> Vec<Watch> {
        Vec::new()
    }

    /// The part of [`FINALIZERS`](Self::FINALIZERS) that the settings call for.
    fn finalizers(&self) -> &[&'static str] {
        Self::FINALIZERS
    }

    /// If not, the finalizers are taken off the object while it lives.
    fn needs_finalizer(&self, _object: &Self::Object) -> bool {
        true
    }

    /// The Events to send once a terminating object has been released.
    fn farewell(&self, _object: &Self::Object) -> Vec<Event> {
        Vec::new()
    }

    /// Drops what is kept in memory for an object that has gone, or that another process now leads.
    fn forget(&self, _namespace: &str, _name: &str) {}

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
    /// Sent whether the status changes or not.
    pub notices: Vec<Event>,
    /// The phase under which the object is counted in the metrics.
    pub phase: Option<&'static str>,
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
        let (events, notices, phase, certificates, gauges, recheck_at) = Default::default();
        Self {
            status,
            ready,
            events,
            notices,
            phase,
            certificates,
            gauges,
            recheck_at,
            is_untouched: false,
        }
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
