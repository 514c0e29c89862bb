use kube::core::ObjectMeta;
use kube::{CustomResource, Resource};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::member_settings::MemberSettings;
use super::root::open_root;

/// A member's settings. They are only carried, so that a field unknown to us reaches members too.
pub type MemberSpec = Map<String, Value>;

/// The settings of the member operator.
#[derive(CustomResource, Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[kube(
    group = "toolchain.dev.openshift.com",
    version = "v1alpha1",
    kind = "MemberOperatorConfig",
    namespaced,
    status = "MemberOperatorConfigStatus",
    schema = "manual"
)]
pub struct MemberOperatorConfigSpec(#[schemars(with = "MemberSettings")] pub MemberSpec);

open_root!(
    MemberOperatorConfig,
    MemberOperatorConfigSpec,
    MemberOperatorConfigStatus,
    "A member cluster's settings, named `config`. The host keeps its spec, so change it in the ToolchainConfig there."
);

/// It has no fields.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct MemberOperatorConfigStatus {}

/// A MemberOperatorConfig with all that a member stores in it, which an update must send back.
#[derive(Resource, Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[resource(inherit = MemberOperatorConfig)]
pub struct StoredConfig {
    pub metadata: ObjectMeta,
    #[serde(default)]
    pub spec: MemberSpec,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}
