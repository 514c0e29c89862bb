//! How far a Deployment's rollout has come.

use k8s_openapi::api::apps::v1::{Deployment, DeploymentCondition, DeploymentSpec};

use crate::compat::{Slot, text};

/// Where a rollout stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum State {
    /// The Deployment controller has not seen the current spec, so the status describes an older one.
    Unobserved,
    /// Pods are still being created, replaced or removed, or are not ready.
    Progressing,
    /// Incomplete, and past `progressDeadlineSeconds` or unable to create pods.
    Stalled,
    /// Exactly the wanted number of pods exists, and each is up to date and ready.
    Complete,
}

/// Where the rollout of a Deployment read from the cluster stands.
///
/// The wanted number of pods is the Deployment's own `spec.replicas`, which an autoscaler may have set.
///
/// ```
/// use k8s_openapi::api::apps::v1::Deployment;
/// use kube_builders::rollout::{self, State};
///
/// assert_eq!(rollout::state(&Deployment::default()), State::Unobserved);
/// ```
#[must_use]
pub fn state(deployment: &Deployment) -> State {
    let generation = deployment.metadata.generation.unwrap_or(0);
    let current = (deployment.status.as_ref())
        .filter(|status| status.observed_generation.is_some_and(|seen| seen >= generation));
    let Some(status) = current else {
        return State::Unobserved;
    };
    let spec: Option<&DeploymentSpec> = deployment.spec.value();
    let wanted = spec.and_then(|spec| spec.replicas).unwrap_or(1);
    let counts = [status.replicas, status.updated_replicas, status.ready_replicas];
    if counts.iter().all(|count| count.unwrap_or(0) == wanted) {
        State::Complete
    } else if status.conditions.iter().flatten().any(reports_stall) {
        State::Stalled
    } else {
        State::Progressing
    }
}

/// Whether [`state`] is [`State::Complete`].
///
/// Counting ready pods is not enough: an old pod stays ready while its replacement crashes.
///
/// ```
/// use k8s_openapi::api::apps::v1::Deployment;
/// use serde_json::{from_value, json};
///
/// let one_old_pod_and_one_broken: Deployment = from_value(json!({
///     "metadata": {"generation": 2},
///     "spec": {"replicas": 1},
///     "status": {"observedGeneration": 2, "replicas": 2, "updatedReplicas": 1, "readyReplicas": 1},
/// }))?;
/// assert!(!kube_builders::rollout::is_complete(&one_old_pod_and_one_broken));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[must_use]
pub fn is_complete(deployment: &Deployment) -> bool {
    state(deployment) == State::Complete
}

fn reports_stall(condition: &DeploymentCondition) -> bool {
    matches!(
        (text(&condition.type_), text(&condition.status)),
        ("Progressing", "False") | ("ReplicaFailure", "True")
    )
}
