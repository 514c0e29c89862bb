//! One test's host namespace, with a member on each of two other API servers.

use anyhow::Result;
use e2e::{
    Chart, ControlPlane, Namespace, Operator, OperatorCommand, Release, condition,
    toolchain::{CONFIG, Member, OPERATOR, put, toolchain_config},
    until,
};
use k8s_openapi::api::core::v1::Event;
use kube::{
    Api,
    api::{DeleteParams, DynamicObject, ListParams, Patch, PatchParams},
};
use serde_json::{Value, json};

use super::{CLUSTER, Kind, TOOLCHAIN_CONFIG, planes, text};

pub const IMAGE: &str = "registry.example.com/registration-service:1";

/// For a test of what timers do. In the others none fires, so a reaction proves a watch.
pub const FAST_TIMERS: [&str; 3] =
    ["--member-poll-interval=200ms", "--member-health-interval=200ms", "--backoff-max=1s"];

pub struct Site {
    pub host: Namespace,
    pub command: OperatorCommand,
    /// On a server with our CRD.
    pub east: Member,
    /// On a server whose CRD drops unknown fields.
    pub west: Member,
}

impl Site {
    pub async fn new(stem: &str) -> Result<Self> {
        Self::with(stem, json!({})).await
    }

    /// With values for the chart.
    pub async fn with(stem: &str, values: Value) -> Result<Self> {
        Self::on(&planes::shared().await?.host, stem, values).await
    }

    /// Both members have joined. There is no ToolchainConfig yet, and the operator doesn't run.
    pub async fn on(plane: &ControlPlane, stem: &str, values: Value) -> Result<Self> {
        let planes = planes::shared().await?;
        let host = plane.namespace(stem).await?;
        let east = Member::new(planes.east.namespace("east").await?).await?;
        let west = Member::new(planes.west.namespace("west").await?).await?;
        east.join(&host, "east").await?;
        west.join(&host, "west").await?;
        let command = command(&host, values).await?;
        Ok(Self { host, command, east, west })
    }

    /// Upgrades the release, for the next start.
    pub async fn set_values(&mut self, values: Value) -> Result<()> {
        self.command = command(&self.host, values).await?;
        Ok(())
    }

    /// Starts the operator, and waits until it has brought a first config to both members.
    pub async fn start(&self, args: &[&str]) -> Result<Operator> {
        let operator = self.command.clone().args(args.iter().copied()).start().await?;
        self.reach_both("first").await?;
        self.wait_for_reason("SyncComplete", "Synced").await?;
        Ok(operator)
    }

    /// One more member, which has not joined.
    pub async fn another_member(&self) -> Result<Member> {
        Member::new(self.east.namespace.plane().namespace("other").await?).await
    }

    pub async fn configure(&self, spec: Value) -> Result<Value> {
        put(&self.host, &toolchain_config(spec)).await
    }

    /// Makes [`settings`] the members' default.
    pub async fn set_default(&self, environment: &str) -> Result<Value> {
        self.configure(json!({"members": {"default": settings(environment)}})).await
    }

    /// Sets the default, and waits until both members have it.
    pub async fn reach_both(&self, environment: &str) -> Result<()> {
        self.set_default(environment).await?;
        self.east.wait_for_spec(&settings(environment)).await?;
        self.west.wait_for_spec(&settings(environment)).await.map(drop)
    }

    pub fn api(&self, (api_version, kind): Kind) -> Result<Api<DynamicObject>> {
        self.host.dynamic(api_version, kind)
    }

    /// An object on the host, or null.
    pub async fn get(&self, kind: Kind, name: &str) -> Result<Value> {
        Ok(json!(self.api(kind)?.get_opt(name).await?))
    }

    pub async fn patch(&self, kind: Kind, name: &str, patch: Value) -> Result<()> {
        self.api(kind)?.patch(name, &PatchParams::default(), &Patch::Merge(patch)).await?;
        Ok(())
    }

    /// Sets one of our annotations, or removes it.
    pub async fn annotate(&self, kind: Kind, name: &str, key: &str, is_on: bool) -> Result<()> {
        let annotations = json!({format!("quintet-operators.dev/{key}"): is_on.then_some("true")});
        self.patch(kind, name, json!({"metadata": {"annotations": annotations}})).await
    }

    pub async fn delete(&self, kind: Kind, name: &str) -> Result<()> {
        self.api(kind)?.delete(name, &DeleteParams::default()).await?;
        Ok(())
    }

    /// Waits until `accept` holds for an object on the host, which is null while there is none.
    pub async fn wait_for(
        &self,
        kind: Kind,
        name: &str,
        accept: impl Fn(&Value) -> bool,
    ) -> Result<Value> {
        let read = async || {
            let mut object = self.get(kind, name).await?;
            if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
                metadata.remove("managedFields");
            }
            Ok(object)
        };
        until(&format!("{}/{name}", kind.1), read, accept).await
    }

    pub async fn wait_for_config(&self, accept: impl Fn(&Value) -> bool) -> Result<Value> {
        self.wait_for(TOOLCHAIN_CONFIG, CONFIG, accept).await
    }

    /// Waits until the ToolchainConfig's condition has this reason, and returns the condition.
    pub async fn wait_for_reason(&self, kind: &str, reason: &str) -> Result<Value> {
        let config = self.wait_for_config(|it| condition(it, kind)["reason"] == reason).await?;
        Ok(condition(&config, kind).clone())
    }

    /// Waits until the member's entry in `syncErrors` holds `cause`, and returns the config.
    pub async fn wait_for_error(&self, member: &str, cause: &str) -> Result<Value> {
        let names_it = |error: &Value| error.as_str().is_some_and(|it| it.contains(cause));
        self.wait_for_config(|config| names_it(&config["status"]["syncErrors"][member])).await
    }

    /// Waits until a ToolchainCluster's `Ready` has this reason, and returns the object.
    pub async fn wait_for_health(&self, name: &str, reason: &str) -> Result<Value> {
        self.wait_for(CLUSTER, name, |it| condition(it, "Ready")["reason"] == reason).await
    }

    /// Waits for an Event about this member, and returns its type.
    pub async fn wait_for_event(&self, member: &str, reason: &str) -> Result<String> {
        let about = format!("involvedObject.name={member},reason={reason}");
        let (events, params) = (self.host.api::<Event>(), ListParams::default().fields(&about));
        let read = async || Ok(json!(events.list(&params).await?.items.first()));
        Ok(text(&until(&about, read, |event| !event.is_null()).await?["type"]).to_owned())
    }
}

/// A member spec that tells one change from the next.
pub fn settings(environment: &str) -> Value {
    json!({"environment": environment})
}

/// Installs or upgrades the chart, with an image unless `values` say otherwise.
pub async fn install(host: &Namespace, mut values: Value) -> Result<Release> {
    values["replicas"] = json!(0);
    values["crds"] = json!({"enabled": false});
    if values["registrationService"]["image"].is_null() {
        values["registrationService"]["image"] = json!(IMAGE);
    }
    Chart::of(OPERATOR).install(host, &values).await
}

async fn command(host: &Namespace, values: Value) -> Result<OperatorCommand> {
    // Variables, so that a test's flags win.
    Ok(install(host, values)
        .await?
        .operator()
        .await?
        .env("MEMBER_POLL_INTERVAL", "1h")
        .env("MEMBER_HEALTH_INTERVAL", "1h")
        .env("MEMBER_TIMEOUT", "30s"))
}
