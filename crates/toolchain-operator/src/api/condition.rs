use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use operator_runtime::schema::outline;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// One aspect of a resource's state.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// The aspect.
    #[serde(rename = "type")]
    pub type_: String,
    /// `True`, `False` or `Unknown`.
    pub status: String,
    /// The cause, as one stable word.
    pub reason: Option<String>,
    /// What is wrong, and how to mend it.
    pub message: Option<String>,
    /// When `status` last changed.
    #[schemars(transform = outline)]
    pub last_transition_time: Option<Time>,
    /// When the condition was last stored. Only `Ready` has it.
    #[schemars(transform = outline)]
    pub last_updated_time: Option<Time>,
}
