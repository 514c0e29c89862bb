//! A user of one namespace, who keeps descriptors and what goes with them.

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::Event;
use kube::{
    Api,
    api::{DeleteParams, DynamicObject, ListParams, Patch, PatchParams, PostParams},
};
use serde_json::{Value, json};

use super::{GROUP, KIND, message};
use crate::{Namespace, until, wait_until_gone};

/// Reads and writes a namespace's objects as JSON, by kind and name.
#[derive(Clone)]
pub struct Tenant {
    /// Where it works.
    pub namespace: Namespace,
    version: String,
}

impl Tenant {
    /// Speaks `v1` of KubeBlocks' API.
    pub fn of(namespace: Namespace) -> Self {
        Self { namespace, version: "v1".to_owned() }
    }

    /// The same, speaking another version of KubeBlocks' API.
    pub fn through(&self, version: &str) -> Self {
        Self { namespace: self.namespace.clone(), version: version.to_owned() }
    }

    /// Its namespace's name.
    pub fn name(&self) -> &str {
        self.namespace.name()
    }

    fn api_version(&self, kind: &str) -> String {
        match kind {
            KIND | "Cluster" | "Component" => format!("{GROUP}/{}", self.version),
            "Role" => "rbac.authorization.k8s.io/v1".to_owned(),
            _ => "v1".to_owned(),
        }
    }

    /// Its objects of one kind.
    pub fn api(&self, kind: &str) -> Result<Api<DynamicObject>> {
        self.namespace.dynamic(&self.api_version(kind), kind)
    }

    /// Creates an object, and returns it as stored.
    pub async fn create(&self, mut manifest: Value) -> Result<Value> {
        let kind = manifest["kind"].as_str().context("a manifest with no kind")?.to_owned();
        manifest["apiVersion"] = json!(self.api_version(&kind));
        let object = serde_json::from_value(manifest)?;
        Ok(json!(self.api(&kind)?.create(&PostParams::default(), &object).await?))
    }

    /// An object, or null.
    pub async fn get(&self, kind: &str, name: &str) -> Result<Value> {
        Ok(json!(self.api(kind)?.get_opt(name).await?))
    }

    /// Sends a merge patch.
    pub async fn edit(&self, kind: &str, name: &str, patch: Value) -> Result<()> {
        self.api(kind)?.patch(name, &PatchParams::default(), &Patch::Merge(patch)).await?;
        Ok(())
    }

    /// Sets one of a descriptor's annotations, or removes it with null.
    pub async fn annotate(&self, name: &str, key: &str, value: Value) -> Result<()> {
        self.edit(KIND, name, json!({"metadata": {"annotations": {key: value}}})).await
    }

    /// Writes to a descriptor's status, as another controller would.
    pub async fn set_status(&self, name: &str, status: Value) -> Result<()> {
        let patch = Patch::Merge(json!({"status": status}));
        self.api(KIND)?.patch_status(name, &PatchParams::default(), &patch).await?;
        Ok(())
    }

    /// Asks for a deletion, and waits for no finalizer.
    pub async fn delete(&self, kind: &str, name: &str) -> Result<()> {
        self.api(kind)?.delete(name, &DeleteParams::default()).await?;
        Ok(())
    }

    /// Waits until no object of this kind has that name.
    pub async fn wait_until_gone(&self, kind: &str, name: &str) -> Result<()> {
        wait_until_gone(&self.api(kind)?, name).await
    }

    /// Waits until `accept` holds for a descriptor, and returns it. `what` reads as "to be ready".
    pub async fn wait(
        &self,
        name: &str,
        what: &str,
        accept: impl Fn(&Value) -> bool,
    ) -> Result<Value> {
        let is_accepted = |seen: &DynamicObject| accept(&json!(seen));
        Ok(json!(crate::wait_for(&self.api(KIND)?, name, what, is_accepted).await?))
    }

    /// Waits until a descriptor has this phase for its current spec.
    pub async fn reaches(&self, name: &str, phase: &str) -> Result<Value> {
        self.wait(name, &format!("to be {phase}"), |seen| {
            let status = &seen["status"];
            status["phase"] == phase
                && status["observedGeneration"] == seen["metadata"]["generation"]
        })
        .await
    }

    /// Waits until a descriptor's message holds `text`.
    pub async fn says(&self, name: &str, text: &str) -> Result<Value> {
        self.wait(name, &format!("to say {text:?}"), |seen| message(seen).contains(text)).await
    }

    /// The Events about the object of this name, oldest first.
    pub async fn events(&self, name: &str) -> Result<Vec<Event>> {
        let about = ListParams::default().fields(&format!("involvedObject.name={name}"));
        // An Event's name ends with its time.
        Ok(self.namespace.api::<Event>().list(&about).await?.items)
    }

    /// Waits for an Event with this reason, and returns the newest.
    pub async fn wait_for_event(&self, name: &str, reason: &str) -> Result<Event> {
        let has_reason = |event: &Event| event.reason.as_deref() == Some(reason);
        let (what, read) = (format!("the Event {reason}"), async || self.events(name).await);
        let events = until(&what, read, |events| events.iter().any(has_reason)).await?;
        events.into_iter().rfind(has_reason).context(what)
    }
}
