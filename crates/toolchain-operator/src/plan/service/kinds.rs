//! The kinds that the registration service can be made of.

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{ConfigMap, Service, ServiceAccount};
use k8s_openapi::api::networking::v1::Ingress;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use k8s_openapi::api::rbac::v1::{Role, RoleBinding};
use operator_runtime::Kind;

/// Refused by name. Any other is refused when its API isn't found in the namespace.
pub const CLUSTER_SCOPED: [&str; 16] = [
    "APIService",
    "ClusterRole",
    "ClusterRoleBinding",
    "CustomResourceDefinition",
    "GatewayClass",
    "IngressClass",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PriorityClass",
    "RuntimeClass",
    "StorageClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
];

pub fn route() -> Kind {
    Kind::named("route.openshift.io/v1", "Route")
}

pub fn http_route() -> Kind {
    Kind::named("gateway.networking.k8s.io/v1", "HTTPRoute")
}

/// Watched whatever the template holds, so that what it no longer holds is found and removed.
pub fn standard() -> [Kind; 10] {
    [
        Kind::of::<ServiceAccount>(),
        Kind::of::<Role>(),
        Kind::of::<RoleBinding>(),
        Kind::of::<Deployment>(),
        Kind::of::<Service>(),
        Kind::of::<ConfigMap>(),
        Kind::of::<PodDisruptionBudget>(),
        Kind::of::<Ingress>(),
        route(),
        http_route(),
    ]
}
