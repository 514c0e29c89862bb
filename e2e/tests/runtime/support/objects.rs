//! A site's objects as JSON, by kind and name.

use anyhow::Result;
use e2e::{until, wait_until_gone};
use kube::{
    Api,
    api::{ApiResource, DeleteParams, DynamicObject, ListParams, Patch, PatchParams, PostParams},
    core::GroupVersion,
};
use serde_json::{Value, json};

use super::Site;

fn api_version(kind: &str) -> &'static str {
    match kind {
        "Sample" => "e2e.quintet-operators.dev/v1",
        "Widget" => "optional.quintet-operators.dev/v1",
        "Deployment" => "apps/v1",
        "Lease" => "coordination.k8s.io/v1",
        _ if kind.contains("Role") => "rbac.authorization.k8s.io/v1",
        _ => "v1",
    }
}

fn named(kind: &str, name: &str, mut body: Value) -> Value {
    body["apiVersion"] = json!(api_version(kind));
    body["kind"] = json!(kind);
    body["metadata"]["name"] = json!(name);
    body
}

/// The reason of a Sample's Ready condition.
pub fn reason(sample: &Value) -> &str {
    sample["status"]["conditions"][0]["reason"].as_str().unwrap_or_default()
}

/// The message of a Sample's Ready condition.
pub fn message(sample: &Value) -> &str {
    sample["status"]["conditions"][0]["message"].as_str().unwrap_or_default()
}

pub fn container(deployment: &Value) -> &Value {
    &deployment["spec"]["template"]["spec"]["containers"][0]
}

impl Site {
    pub fn api(&self, kind: &str) -> Result<Api<DynamicObject>> {
        if !kind.starts_with("Cluster") {
            return self.namespace.dynamic(api_version(kind), kind);
        }
        let kind = api_version(kind).parse::<GroupVersion>()?.with_kind(kind);
        Ok(Api::all_with(self.namespace.client(), &ApiResource::from_gvk(&kind)))
    }

    /// `Null` if there is none.
    pub async fn get(&self, kind: &str, name: &str) -> Result<Value> {
        Ok(json!(self.api(kind)?.get_opt(name).await?))
    }

    pub async fn list(&self, kind: &str) -> Result<Vec<Value>> {
        let objects = self.api(kind)?.list(&ListParams::default()).await?;
        Ok(objects.iter().map(|object| json!(object)).collect())
    }

    /// Applies on the server's side.
    pub async fn put(&self, kind: &str, name: &str, body: Value) -> Result<Value> {
        let (params, object) = (PatchParams::apply("test").force(), named(kind, name, body));
        Ok(json!(self.api(kind)?.patch(name, &params, &Patch::Apply(object)).await?))
    }

    /// Creates by a plain POST, as the field manager `by`.
    pub async fn create(&self, by: &str, kind: &str, name: &str, body: Value) -> Result<Value> {
        let params = PostParams { field_manager: Some(by.into()), ..Default::default() };
        let object = serde_json::from_value(named(kind, name, body))?;
        Ok(json!(self.api(kind)?.create(&params, &object).await?))
    }

    /// Sends a merge patch, as a person might.
    pub async fn edit(&self, kind: &str, name: &str, patch: Value) -> Result<Value> {
        let patch = Patch::Merge(patch);
        Ok(json!(self.api(kind)?.patch(name, &PatchParams::default(), &patch).await?))
    }

    pub async fn delete(&self, kind: &str, name: &str) -> Result<()> {
        self.api(kind)?.delete(name, &DeleteParams::background()).await?;
        Ok(())
    }

    pub async fn wait(
        &self,
        kind: &str,
        name: &str,
        accept: impl Fn(&Value) -> bool,
    ) -> Result<Value> {
        let what = format!("{kind} {name} to be as expected");
        until(&what, async || self.get(kind, name).await, |it| !it.is_null() && accept(it)).await
    }

    pub async fn wait_until_gone(&self, kind: &str, name: &str) -> Result<()> {
        wait_until_gone(&self.api(kind)?, name).await
    }

    /// Makes `spec` the whole spec of a Sample.
    pub async fn sample(&self, name: &str, mut spec: Value) -> Result<Value> {
        // An apply of an empty map would leave `null` where it removes the last field.
        spec["holdDeletion"] = json!(spec["holdDeletion"] == true);
        self.put("Sample", name, json!({"spec": spec})).await
    }

    /// Waits until a pass over the Sample's current spec has ended for this reason.
    pub async fn ends(&self, name: &str, why: &str) -> Result<Value> {
        self.wait("Sample", name, |sample| {
            sample["status"]["observedGeneration"] == sample["metadata"]["generation"]
                && reason(sample) == why
        })
        .await
    }

    /// Sets a Sample's spec, and waits until it is in effect.
    pub async fn converge(&self, name: &str, spec: Value) -> Result<Value> {
        self.sample(name, spec).await?;
        self.ends(name, "Done").await
    }

    /// Sets a Secret with the one key `password`.
    pub async fn secret(&self, name: &str, password: &str) -> Result<Value> {
        self.put("Secret", name, json!({"stringData": {"password": password}})).await
    }

    /// Waits until a Sample's copy of `source` has that Secret's data.
    pub async fn wait_for_copy(&self, sample: &str, source: &Value) -> Result<Value> {
        self.wait("Secret", &format!("{sample}-copy"), |copy| copy["data"] == source["data"]).await
    }
}
