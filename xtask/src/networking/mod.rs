//! What the commands need to know about networking-operator.

mod bench;
mod demo;
mod gitops;
mod gitops_server;
mod judges;
mod samples;
mod site;
mod workout;

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use e2e::cloudflare::{API_KEY, EMAIL, TOKEN};
use k8s_openapi::api::core::v1::Secret;
use serde_json::{Value, json};

use self::{judges::Judges, site::Site};
use crate::{
    conformance::Report,
    objects::{items, text},
    operators::{Operator, Progress},
};

pub const OPERATOR: Operator = Operator {
    name: "networking-operator",
    upstream: "networking",
    kinds: &[KIND],
    progress,
    secrets,
    scene: |home| Box::pin(demo::scene(home)),
    stands_alone: |_| true,
    // It owns nothing in the cluster, and kubectl lists a kind once.
    children: KIND,
    without_stated_limits: |_| {},
    conformance_without_corpus: |_, report| {
        Box::pin(async {
            gitops::conform(report).await?;
            conform_to_sdk_and_parser(report).await
        })
    },
    conformance: |_, corpus, report| Box::pin(conform(corpus, report)),
    bench: |it| Box::pin(bench::run(it)),
};

const KIND: &str = "Networking";
const DOMAIN: &str = "example.com";
/// Where orbos keeps its resource.
const NAMESPACE: &str = "caos-system";
const CERTIFICATE_NAMESPACE: &str = "caos-zitadel";

fn progress(networking: &Value) -> Progress {
    let status = &networking["status"];
    if status["observedGeneration"] != networking["metadata"]["generation"] {
        return Progress { is_done: false, summary: "waiting for the operator".to_owned() };
    }
    let ready = items(&status["conditions"]).iter().find(|it| it["type"] == "Ready");
    let ready = ready.unwrap_or(&Value::Null);
    Progress {
        is_done: ready["status"] == "True" || ready["reason"] == "DryRun",
        summary: format!("{}: {}", text(&ready["reason"]), text(&ready["message"])),
    }
}

/// They hold what the stand-in accepts.
fn secrets(networking: &Value) -> Result<Vec<Secret>> {
    let credentials = &networking["spec"]["networking"]["spec"]["credentials"];
    let mut entries: BTreeMap<&str, BTreeMap<&str, &str>> = BTreeMap::new();
    for (field, value) in
        [("existingapitoken", TOKEN), ("existinguser", EMAIL), ("existingapikey", API_KEY)]
    {
        if let Some(name) = credentials[field]["name"].as_str() {
            entries.entry(name).or_default().insert(text(&credentials[field]["key"]), value);
        }
    }
    let secret = |(name, entries)| json!({"metadata": {"name": name}, "stringData": entries});
    entries.into_iter().map(|it| Ok(serde_json::from_value(secret(it))?)).collect()
}

async fn conform_to_sdk_and_parser(report: &mut Report) -> Result<()> {
    let judges = Judges::install().await?;
    let label = Path::new(OPERATOR.name);
    report.case(label, "the judges' scripts pass ruff and mypy", judges.lint().await);
    let calls = workout::of_operator().await?;
    let claim = format!("Cloudflare's SDK sends the same as the operator in {} calls", calls.len());
    report.case(label, &claim, judges.replay_with_sdk(calls).await);
    let claim = "Cloudflare's parser reads the operator's expressions";
    report.case(label, claim, judges.parse_expressions(calls).await);
    let claim = "Cloudflare's SDK, in strict mode, works with the stand-in";
    report.case(label, claim, workout::of_sdk(&judges).await.map(drop));
    Ok(())
}

async fn conform(corpus: &Path, report: &mut Report) -> Result<()> {
    let judges = Judges::install().await?;
    let description = corpus.join("cloudflare/openapi-excerpt-2024-08-06.json");
    let claim = "it describes the operator's requests, and the replies to them";
    let outcome = judges.hold_to(&description, workout::of_operator().await?).await;
    report.case(&description, claim, outcome);
    let outcome = async { judges.hold_to(&description, workout::of_sdk(&judges).await?).await };
    report.case(&description, "it describes the stand-in's replies to the SDK", outcome.await);
    samples::run(&Site::start(None).await?, &judges, corpus, report).await
}
