use k8s_openapi::api::batch::v1::{Job, JobSpec};

use crate::compat::Slot;
use crate::methods::{object_builder, spec_editing};
use crate::{PodBuilder, RestartPolicy, check};

/// Builds a Job.
///
/// ```
/// use kube_builders::{ContainerBuilder, JobBuilder, PodBuilder, names};
///
/// let job = JobBuilder::new(names::job_name("migrate-orders"))
///     .backoff_limit(2)
///     .ttl_seconds_after_finished(600)
///     .pod(PodBuilder::new().container(ContainerBuilder::new("migrate", "migrate:7")))
///     .build()?;
///
/// let json = serde_json::to_value(job).unwrap();
/// assert_eq!(json["spec"]["template"]["spec"]["restartPolicy"], "Never");
/// # Ok::<(), kube_builders::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct JobBuilder(Job);

impl JobBuilder {
    /// Starts a Job. It needs a [`pod`](Self::pod). Pass a name that may exceed 63 bytes through
    /// [`job_name`](crate::names::job_name).
    pub fn new(name: impl Into<String>) -> Self {
        Self::named(name)
    }

    /// Sets the pod template. A pod without a restart policy gets `Never`, since a Job refuses the
    /// usual default.
    pub fn pod(self, pod: impl Into<PodBuilder>) -> Self {
        let pod = pod.into().edit_spec(|pod| {
            pod.restart_policy.get_or_insert_with(|| RestartPolicy::Never.to_string());
        });
        self.edit_spec(|spec| spec.template = pod.0)
    }

    /// Sets how many retries there are before the Job fails.
    pub fn backoff_limit(self, retries: impl Into<Option<i32>>) -> Self {
        self.edit_spec(|spec| spec.backoff_limit = retries.into())
    }

    /// Sets how many pods must succeed.
    pub fn completions(self, pods: impl Into<Option<i32>>) -> Self {
        self.edit_spec(|spec| spec.completions = pods.into())
    }

    /// Sets how many pods may run at once.
    pub fn parallelism(self, pods: impl Into<Option<i32>>) -> Self {
        self.edit_spec(|spec| spec.parallelism = pods.into())
    }

    /// Sets how long the Job may run, retries included.
    pub fn active_deadline_seconds(self, seconds: impl Into<Option<i64>>) -> Self {
        self.edit_spec(|spec| spec.active_deadline_seconds = seconds.into())
    }

    /// Has the Job deleted this long after it ends.
    pub fn ttl_seconds_after_finished(self, seconds: impl Into<Option<i32>>) -> Self {
        self.edit_spec(|spec| spec.ttl_seconds_after_finished = seconds.into())
    }

    spec_editing!(JobSpec);

    fn spec_mut(&mut self) -> &mut JobSpec {
        self.0.spec.value_mut()
    }
}

object_builder!(JobBuilder, Job, Namespaced, check::job);
