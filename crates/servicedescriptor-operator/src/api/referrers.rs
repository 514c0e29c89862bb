//! KubeBlocks' Clusters and Components, of which only the references matter.
//!
//! Their specs stay loose JSON: the schema differs by release, and a malformed entry must not hide
//! the sound ones beside it.

use std::collections::BTreeSet;

use kube::core::ObjectMeta;
use kube::{CustomResource, ResourceExt};
use operator_runtime::{Refers, Target};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const NAME_LABEL: &str = "servicedescriptor.kubeblocks.io/name";

#[derive(CustomResource, Clone, Debug, Deserialize, Serialize)]
#[kube(
    group = "apps.kubeblocks.io",
    version = "v1",
    kind = "Cluster",
    namespaced,
    schema = "disabled"
)]
pub struct ClusterSpec(Value);

#[derive(CustomResource, Clone, Debug, Deserialize, Serialize)]
#[kube(
    group = "apps.kubeblocks.io",
    version = "v1",
    kind = "Component",
    namespaced,
    schema = "disabled"
)]
pub struct ComponentSpec(Value);

impl Refers for Cluster {
    fn targets(&self) -> BTreeSet<Target> {
        let spec = &self.spec.0;
        let shards = items(&spec["shardingSpecs"]).chain(items(&spec["shardings"]));
        let components =
            items(&spec["componentSpecs"]).chain(shards.map(|shard| &shard["template"]));
        let labelled = self.labels().get(NAME_LABEL).filter(|name| !name.is_empty());
        let labelled = labelled.map(|name| (self.namespace().unwrap_or_default(), name.clone()));
        components
            .flat_map(|component| targets(component, &self.metadata))
            .chain(labelled)
            .collect()
    }
}

impl Refers for Component {
    fn targets(&self) -> BTreeSet<Target> {
        targets(&self.spec.0, &self.metadata).collect()
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn targets(component: &Value, referrer: &ObjectMeta) -> impl Iterator<Item = Target> {
    items(&component["serviceRefs"]).filter_map(|entry| {
        let text = |field| entry[field].as_str().filter(|text| !text.is_empty());
        let is_of_a_cluster =
            text("cluster").is_some() || !entry["clusterServiceSelector"].is_null();
        let name = text("serviceDescriptor").filter(|_| !is_of_a_cluster)?;
        Some((text("namespace").or(referrer.namespace.as_deref())?.into(), name.into()))
    })
}
