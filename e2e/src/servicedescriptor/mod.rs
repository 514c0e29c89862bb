//! What servicedescriptor-operator's tests, demo and benchmarks share.

mod objects;
mod tenant;

use anyhow::Result;
use serde_json::{Value, json};

pub use self::{
    objects::{cluster, descriptor, from_secret, message, secret, with_password},
    tenant::Tenant,
};
use crate::{ControlPlane, Operator};

/// The API group of descriptors and of what refers to them.
pub const GROUP: &str = "apps.kubeblocks.io";
/// The kind that the operator reconciles.
pub const KIND: &str = "ServiceDescriptor";
/// The name of its CRD.
pub const CRD: &str = "servicedescriptors.apps.kubeblocks.io";
/// The finalizer that KubeBlocks sets too.
pub const SHARED_FINALIZER: &str = "servicedescriptor.kubeblocks.io/finalizer";
/// The finalizer of companion mode.
pub const OWN_FINALIZER: &str = "quintet-operators.dev/servicedescriptor";

/// Installs CRDs for Cluster and Component that keep any field. The first version is stored.
pub async fn install_referrer_crds(plane: &ControlPlane, versions: &[&str]) -> Result<()> {
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let version = |(index, name): (usize, &&str)| {
        let schema = json!({"openAPIV3Schema": schema});
        json!({"name": name, "served": true, "storage": index == 0, "schema": schema})
    };
    let versions: Vec<Value> = versions.iter().enumerate().map(version).collect();
    let crds = [("Cluster", "clusters"), ("Component", "components")].map(|(kind, plural)| {
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.{GROUP}")},
            "spec": {
                "group": GROUP,
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": plural},
                "versions": versions,
            },
        })
    });
    plane.apply(&json!({"apiVersion": "v1", "kind": "List", "items": crds}).to_string()).await
}

/// [`Operator::metric`], for a count that is zero until it appears.
pub async fn metric(operator: &Operator, name: &str, label: &str) -> Result<u64> {
    Ok(operator.metric(name, label).await?.unwrap_or(0.0) as u64)
}

/// How many passes the operator has made, once a whole second has gone by without another.
pub async fn passes_at_rest(operator: &Operator) -> Result<u64> {
    let passes = async || metric(operator, "controller_runtime_reconcile_total", "").await;
    crate::eventually("the passes to stop", async || {
        let before = passes().await?;
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        let active = metric(operator, "controller_runtime_active_workers", "").await?;
        anyhow::ensure!(active == 0 && passes().await? == before, "more than {before} passes");
        Ok(before)
    })
    .await
}
