//! What the commands need to know about toolchain-operator.

mod bench;
mod demo;
mod samples;
mod takeover;
mod template;

use std::{fs, path::Path};

use anyhow::{Result, ensure};
use e2e::{
    Audit, Chart, ControlPlane, Namespace, Release, condition, manifest,
    toolchain::{self},
};
use serde_json::{Value, json};

use crate::{
    conformance::Report,
    objects::text,
    operators::{Operator, Progress},
};

pub const OPERATOR: Operator = Operator {
    name: toolchain::OPERATOR,
    upstream: "toolchain",
    kinds: &[CONFIG_KIND, CLUSTER_KIND],
    progress,
    // A kubeconfig can't be made up: it comes from a member.
    secrets: |_| Ok(Vec::new()),
    scene: |host| Box::pin(demo::scene(host)),
    stands_alone: |_| true,
    children: "deployments",
    without_stated_limits: |_| {},
    conformance_without_corpus: |_, _| Box::pin(async { Ok(()) }),
    conformance: |_, corpus, report| Box::pin(conform(corpus, report)),
    bench: |it| Box::pin(bench::bench(it)),
};

const CONFIG_KIND: &str = "ToolchainConfig";
const CLUSTER_KIND: &str = "ToolchainCluster";
/// Never pulled: the planes have no node.
const IMAGE: &str = "registry.example.com/registration-service:1";

fn progress(resource: &Value) -> Progress {
    let is_config = resource["kind"] == CONFIG_KIND;
    let awaited: &[&str] = if is_config {
        &["RegServiceDeploy", "RegServiceAvailable", "SyncComplete"]
    } else {
        &["Ready"]
    };
    let conditions: Vec<_> = awaited.iter().map(|kind| condition(resource, kind)).collect();
    let is_stale =
        is_config && resource["status"]["observedGeneration"] != resource["metadata"]["generation"];
    if is_stale || conditions.iter().any(|it| it.is_null()) {
        return Progress { is_done: false, summary: "waiting for the operator".to_owned() };
    }
    let reasons: Vec<_> = conditions.iter().map(|it| text(&it["reason"])).collect();
    let is_done = conditions.iter().all(|it| it["status"] == "True");
    Progress { is_done, summary: reasons.join(", ") }
}

async fn conform(corpus: &Path, report: &mut Report) -> Result<()> {
    template::run(corpus, report).await;
    let (ours, stock) = tokio::try_join!(ControlPlane::start(&[]), ControlPlane::start(&[]))?;
    Chart::of(OPERATOR.name).ensure_crds(&ours).await?;
    for file in manifest::files_under(&corpus.join("crds"))? {
        let text = fs::read_to_string(&file)?;
        for mut crd in manifest::parse::<Value>(&text)? {
            if crd["spec"]["names"]["kind"] == "Route" {
                ours.apply(&text).await?;
                // As for the recording: OpenShift takes the empty host that this CRD refuses.
                let spec = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
                spec["properties"]["spec"]["properties"]["host"] = json!({"type": "string"});
            }
            stock.apply(&crd.to_string()).await?;
        }
    }
    samples::run(&ours, &stock, corpus, report).await?;
    takeover::run(&stock, corpus, report).await;
    Ok(())
}

/// Installs the chart in `host`, under the CRDs that are there.
async fn install(host: &Namespace, mut values: Value) -> Result<Release> {
    json_patch::merge(&mut values, &json!({"replicas": 0, "crds": {"enabled": false}}));
    Chart::of(OPERATOR.name).install(host, &values).await
}

fn ensure_no_writes(audit: &Audit) -> Result<()> {
    let writes = audit.writes()?;
    ensure!(writes.is_empty(), "wanted no write, found {writes:#?}");
    Ok(())
}
