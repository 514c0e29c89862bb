use k8s_openapi::api::apps::v1::{
    Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment,
};

use crate::collections::insert_all;
use crate::compat::Slot;
use crate::methods::{object_builder, spec_editing};
use crate::{PodBuilder, Pods, check};

/// Builds a Deployment.
///
/// ```
/// use kube_builders::{ContainerBuilder, DeploymentBuilder, PodBuilder, Pods};
///
/// let deployment = DeploymentBuilder::new("web")
///     .namespace("shop")
///     .selector([("app", "web")])
///     .replicas(3)
///     .rolling_update(Pods::percent(25), 0)
///     .pod(PodBuilder::new().container(ContainerBuilder::new("server", "server:1")))
///     .build()?;
///
/// let json = serde_json::to_value(deployment).unwrap();
/// assert_eq!(json["spec"]["template"]["metadata"]["labels"]["app"], "web");
/// # Ok::<(), kube_builders::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct DeploymentBuilder(Deployment);

impl DeploymentBuilder {
    /// Starts a Deployment. It needs a [`selector`](Self::selector) and a [`pod`](Self::pod).
    pub fn new(name: impl Into<String>) -> Self {
        Self::named(name)
    }

    /// Adds labels to the selector and to the pods, where they win over the pod's own.
    ///
    /// A selector can't change once the Deployment exists, so keep versions and users' labels out.
    pub fn selector(
        self,
        labels: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        self.edit_spec(|spec| insert_all(&mut spec.selector.match_labels, labels))
            .edit_spec(label_pods_for_selector)
    }

    /// Sets the pod template.
    pub fn pod(self, pod: impl Into<PodBuilder>) -> Self {
        self.edit_spec(|spec| spec.template = pod.into().0).edit_spec(label_pods_for_selector)
    }

    /// Sets the number of pods. `None` leaves the field out, for an autoscaler to own.
    pub fn replicas(self, replicas: impl Into<Option<i32>>) -> Self {
        self.edit_spec(|spec| spec.replicas = replicas.into())
    }

    /// Replaces pods gradually, with at most `max_surge` too many and `max_unavailable` too few.
    pub fn rolling_update(
        self,
        max_surge: impl Into<Pods>,
        max_unavailable: impl Into<Pods>,
    ) -> Self {
        let limits = RollingUpdateDeployment {
            max_surge: Some(max_surge.into().0),
            max_unavailable: Some(max_unavailable.into().0),
        };
        self.strategy("RollingUpdate", Some(limits))
    }

    /// Stops all old pods before starting new ones.
    pub fn recreate(self) -> Self {
        self.strategy("Recreate", None)
    }

    /// Sets how long a pod must stay ready to count as available.
    pub fn min_ready_seconds(self, seconds: impl Into<Option<i32>>) -> Self {
        self.edit_spec(|spec| spec.min_ready_seconds = seconds.into())
    }

    /// Sets how long a rollout may stand still before it counts as stalled.
    pub fn progress_deadline_seconds(self, seconds: impl Into<Option<i32>>) -> Self {
        self.edit_spec(|spec| spec.progress_deadline_seconds = seconds.into())
    }

    /// Sets how many old ReplicaSets are kept.
    pub fn revision_history_limit(self, revisions: impl Into<Option<i32>>) -> Self {
        self.edit_spec(|spec| spec.revision_history_limit = revisions.into())
    }

    spec_editing!(DeploymentSpec);

    fn strategy(self, name: &str, rolling_update: Option<RollingUpdateDeployment>) -> Self {
        let strategy = DeploymentStrategy { type_: Some(name.to_owned()), rolling_update };
        self.edit_spec(|spec| spec.strategy = Some(strategy))
    }

    fn spec_mut(&mut self) -> &mut DeploymentSpec {
        self.0.spec.value_mut()
    }
}

object_builder!(DeploymentBuilder, Deployment, Namespaced, check::deployment);

fn label_pods_for_selector(spec: &mut DeploymentSpec) {
    if let Some(labels) = &spec.selector.match_labels {
        insert_all(&mut spec.template.metadata.get_or_insert_default().labels, labels);
    }
}
