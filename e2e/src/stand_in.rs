//! Stand-ins for what a plane without nodes lacks: something that reports workloads as running.

use std::time::Duration;

use anyhow::Result;
use futures::TryStreamExt;
use k8s_openapi::{
    api::{
        apps::v1::{Deployment, DeploymentStatus},
        core::v1::Pod,
    },
    apimachinery::pkg::apis::meta::v1::Time,
    jiff::Timestamp,
};
use kube::{
    Api, ResourceExt,
    api::{ListParams, Patch, PatchParams, WatchEvent, WatchParams},
};
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use crate::Namespaced;

const CONCURRENT_WRITES: usize = 16;

/// A task on the calling runtime that reports objects' status, until it is dropped.
///
/// Give it `namespace.api()` for one namespace, or `Api::all(client)` for all.
#[must_use = "a stand-in stops when it is dropped"]
pub struct StandIn(pub(crate) JoinHandle<()>);

impl StandIn {
    /// Reports every Deployment as rolled out at once. The real deployment controller must be off.
    pub fn ready_deployments(deployments: Api<Deployment>) -> Self {
        Self::reporting(deployments, |deployment| {
            let ready = ready_status(deployment);
            (deployment.status.as_ref() != Some(&ready)).then(|| json!(ready))
        })
    }

    /// Reports every Pod as running and ready, for use with the real deployment and replicaset
    /// controllers.
    pub fn ready_pods(pods: Api<Pod>) -> Self {
        Self::reporting(pods, |pod| {
            let phase = pod.status.as_ref().and_then(|status| status.phase.as_deref());
            (phase == Some("Pending")).then(|| running_status(pod))
        })
    }

    /// Replaces an object's status whenever `status` returns one for it.
    fn reporting<K: Namespaced>(api: Api<K>, status: fn(&K) -> Option<Value>) -> Self {
        Self(tokio::spawn(async move {
            loop {
                if let Err(error) = follow(&api, status).await {
                    eprintln!("the stand-in for {} starts over: {error:#}", api.resource_url());
                    tokio::time::sleep(Duration::from_millis(500)).await;
                }
            }
        }))
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.0.abort();
    }
}

async fn follow<K: Namespaced>(api: &Api<K>, status: fn(&K) -> Option<Value>) -> Result<()> {
    let list = api.list(&ListParams::default()).await?;
    let version = list.metadata.resource_version.unwrap_or_default();
    for object in list.items {
        report(api, object, status).await?;
    }
    let events = api.watch(&WatchParams::default(), &version).await?;
    let reported = events.try_for_each_concurrent(CONCURRENT_WRITES, |event| async move {
        match event {
            WatchEvent::Added(object) | WatchEvent::Modified(object) => {
                report(api, object, status).await
            }
            _ => Ok(()),
        }
    });
    Ok(reported.await?)
}

async fn report<K: Namespaced>(
    api: &Api<K>,
    object: K,
    status: fn(&K) -> Option<Value>,
) -> kube::Result<()> {
    let Some(status) = status(&object) else { return Ok(()) };
    let api = api.clone().constrain(&object.namespace().unwrap_or_default());
    match replace_status(&api, &object.name_any(), object.resource_version(), status).await {
        // The event for that change is on its way.
        Err(kube::Error::Api(refusal)) if refusal.is_conflict() || refusal.is_not_found() => Ok(()),
        outcome => outcome.map(drop),
    }
}

async fn replace_status<K: Namespaced>(
    api: &Api<K>,
    name: &str,
    version: Option<String>,
    mut status: Value,
) -> kube::Result<K> {
    status["$patch"] = json!("replace");
    let mut patch = json!({"status": status});
    if let Some(version) = version {
        patch["metadata"] = json!({"resourceVersion": version});
    }
    api.patch_status(name, &PatchParams::default(), &Patch::Strategic(patch)).await
}

/// The status of a Deployment whose rollout is complete.
fn ready_status(deployment: &Deployment) -> DeploymentStatus {
    // The server leaves out a count of zero.
    let replicas = deployment.spec.as_ref().and_then(|spec| spec.replicas).filter(|&it| it > 0);
    DeploymentStatus {
        observed_generation: deployment.metadata.generation,
        replicas,
        updated_replicas: replicas,
        ready_replicas: replicas,
        available_replicas: replicas,
        ..DeploymentStatus::default()
    }
}

/// Sets a Deployment's status by hand: that of a complete rollout, as `change` leaves it. No stand-in may be
/// watching that Deployment.
pub async fn set_deployment_status(
    deployments: &Api<Deployment>,
    name: &str,
    change: impl FnOnce(&mut DeploymentStatus),
) -> Result<Deployment> {
    let mut status = ready_status(&deployments.get(name).await?);
    change(&mut status);
    // The server refuses more available pods than ready ones.
    status.available_replicas = status.available_replicas.min(status.ready_replicas);
    Ok(replace_status(deployments, name, None, json!(status)).await?)
}

fn running_status(pod: &Pod) -> Value {
    let now = Time(Timestamp::now());
    let conditions = ["PodScheduled", "Initialized", "ContainersReady", "Ready"]
        .map(|condition| json!({"type": condition, "status": "True", "lastTransitionTime": now}));
    let containers = pod.spec.iter().flat_map(|spec| &spec.containers).map(|container| {
        json!({
            "name": container.name,
            "image": container.image,
            "imageID": "",
            "ready": true,
            "started": true,
            "restartCount": 0,
            "state": {"running": {"startedAt": now}},
        })
    });
    json!({
        "phase": "Running",
        "startTime": now,
        "conditions": conditions,
        "containerStatuses": containers.collect::<Value>(),
    })
}
