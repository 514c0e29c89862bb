use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    Affinity, Lifecycle, LocalObjectReference, PodSecurityContext, Probe, ResourceRequirements,
    SecurityContext, Toleration, TopologySpreadConstraint,
};
use operator_runtime::schema::outline;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PodOverrides {
    /// Labels for the pods. `app` belongs to the operator.
    pub labels: Option<BTreeMap<String, String>>,
    /// Annotations for the pods.
    pub annotations: Option<BTreeMap<String, String>>,
    /// The container's requests and limits. None by default.
    #[schemars(transform = outline)]
    pub resources: Option<ResourceRequirements>,
    /// Labels that a node must have.
    pub node_selector: Option<BTreeMap<String, String>>,
    /// The taints that the pods tolerate.
    #[schemars(transform = outline)]
    pub tolerations: Option<Vec<Toleration>>,
    /// How the pods spread over zones or nodes.
    #[schemars(transform = outline)]
    pub topology_spread_constraints: Option<Vec<TopologySpreadConstraint>>,
    /// Replaces the default, even as `{}`. By default frontier pods never share a node, since the node's name is their identity, and frontlas pods prefer not to.
    #[schemars(transform = outline)]
    pub affinity: Option<Affinity>,
    /// The pods' PriorityClass.
    pub priority_class_name: Option<String>,
    /// The pods' ServiceAccount. They make no use of the Kubernetes API.
    pub service_account_name: Option<String>,
    /// Secrets with credentials for the image's registry.
    #[schemars(transform = outline)]
    pub image_pull_secrets: Option<Vec<LocalObjectReference>>,
    /// `IfNotPresent` (the default), `Always` or `Never`.
    pub image_pull_policy: Option<String>,
    /// Replaces the default, even as `{}`. The default is non-root, with user, group and `fsGroup` 65532 and the runtime's seccomp profile.
    #[schemars(transform = outline)]
    pub pod_security_context: Option<PodSecurityContext>,
    /// Replaces the default, even as `{}`. The default is non-root, with no privilege escalation and no capabilities.
    #[schemars(transform = outline)]
    pub container_security_context: Option<SecurityContext>,
    /// Replaces the default, a TCP check of the edgebound or control-plane port.
    #[schemars(transform = outline)]
    pub liveness_probe: Option<Probe>,
    /// Replaces the default, a TCP check of the servicebound port or an HTTP check of frontlas.
    #[schemars(transform = outline)]
    pub readiness_probe: Option<Probe>,
    /// Replaces the default, even as `{}`. The default sleeps before a stop: 10 s for frontier, 5 s for frontlas.
    #[schemars(transform = outline)]
    pub lifecycle: Option<Lifecycle>,
    /// The seconds that a pod has to stop: 60 for frontier and 30 for frontlas by default. frontier drains for 20 fewer.
    pub termination_grace_period_seconds: Option<i64>,
}
