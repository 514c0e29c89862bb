//! The Sample kind, and the optional API that it can use.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[kube(group = "e2e.quintet-operators.dev", version = "v1", kind = "Sample", namespaced)]
#[kube(status = "SampleStatus")]
#[serde(rename_all = "camelCase")]
pub struct SampleSpec {
    /// The schema is wider than the type, so that the server stores objects that we can't read.
    #[schemars(with = "Option<i64>")]
    pub replicas: Option<i32>,
    /// The container's CPU limit.
    pub cpu: Option<String>,
    /// The container's variables.
    pub env: Option<BTreeMap<String, String>>,
    /// A Secret to copy to NAME-copy. A change of it restarts the pods.
    pub secret: Option<String>,
    /// The data of the ConfigMap NAME-text.
    pub text: Option<BTreeMap<String, String>>,
    /// Makes a Widget, where that API is served.
    pub widget: Option<bool>,
    /// The expiry of a pretended certificate, in Unix seconds.
    pub expires: Option<i64>,
    /// Keeps the finalizer in place, and the children in repair, after a delete.
    pub hold_deletion: Option<bool>,
    /// What goes wrong in each pass.
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, Serialize)]
pub enum Fault {
    Invalid,
    Waiting,
    Transient,
    Panic,
    Hang,
    BlockThread,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SampleStatus {
    pub observed_generation: Option<i64>,
    pub ready_replicas: Option<i32>,
    pub serves_widgets: Option<bool>,
    #[serde(default)]
    pub conditions: Vec<Condition>,
}

#[derive(CustomResource, Clone, Debug, Deserialize, Serialize)]
#[kube(group = "optional.quintet-operators.dev", version = "v1", kind = "Widget", namespaced)]
#[kube(schema = "disabled")]
pub struct WidgetSpec {
    pub sample: String,
}
