//! A namespace on a plane that has the Sample CRD.

use anyhow::{Context, Result};
use e2e::{ControlPlane, Identity, Namespace, Operator, OperatorCommand, manifest};
use serde_json::Value;
use tokio::sync::OnceCell;

use super::{BINARY, Grant, offline, operator_rules};

pub const WIDGET_CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.optional.quintet-operators.dev}
spec:
  group: optional.quintet-operators.dev
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
";

pub async fn sample_crd() -> Result<Value> {
    manifest::parse(&offline(&["crds"], "").await?.stdout)?.pop().context("no CRD")
}

pub struct Site {
    pub namespace: Namespace,
}

impl Site {
    /// On the shared plane, which collects garbage and has no Widget API.
    pub async fn new() -> Result<Self> {
        static CRD: OnceCell<()> = OnceCell::const_new();
        let plane = ControlPlane::shared(&["garbagecollector"]).await?;
        CRD.get_or_try_init(async || plane.apply(&sample_crd().await?.to_string()).await).await?;
        Self::on(&plane).await
    }

    /// On a plane of its own, where CRDs may change and the server may stop.
    pub async fn private() -> Result<Self> {
        let plane = ControlPlane::start(&[]).await?;
        plane.apply(&sample_crd().await?.to_string()).await?;
        Self::on(&plane).await
    }

    pub async fn on(plane: &ControlPlane) -> Result<Self> {
        Ok(Self { namespace: plane.namespace("site").await? })
    }

    pub fn plane(&self) -> &ControlPlane {
        self.namespace.plane()
    }

    pub fn name(&self) -> &str {
        self.namespace.name()
    }

    /// The operator for this namespace, as a new ServiceAccount with all that it needs.
    pub async fn command(&self, account: &str) -> Result<OperatorCommand> {
        self.command_with(account, operator_rules()).await
    }

    /// As [`Self::command`], with these rules in the namespace.
    pub async fn command_with(&self, account: &str, rules: Value) -> Result<OperatorCommand> {
        let identity = self.account(account).await?;
        self.grant(&identity, Grant::Here("work"), rules).await?;
        self.let_read_crds(&identity).await?;
        Ok(OperatorCommand::new(BINARY, identity).env("WATCH_NAMESPACES", self.name()))
    }

    pub async fn start(&self) -> Result<Operator> {
        self.command("operator").await?.start().await
    }

    /// A new ServiceAccount without rights.
    pub async fn account(&self, name: &str) -> Result<Identity> {
        self.put("ServiceAccount", name, serde_json::json!({})).await?;
        self.plane().service_account(self.name(), name).await
    }
}
