//! What the commands need to know about servicedescriptor-operator.

mod bench;
mod demo;
mod samples;
mod upstream_crds;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::Result;
use e2e::{
    ControlPlane, condition,
    servicedescriptor::{KIND, message},
};
use k8s_openapi::api::core::v1::Secret;
use serde_json::{Value, json};

use crate::{
    conformance::{self, Report},
    gen_crds,
    objects::{entries, text},
    operators::{Operator, Progress},
    secrets, stage,
};

pub const OPERATOR: Operator = Operator {
    name: "servicedescriptor-operator",
    upstream: "servicedescriptor",
    kinds: &[KIND],
    progress,
    secrets,
    scene: |release| Box::pin(demo::scene(release)),
    stands_alone: |_| true,
    children: "secrets",
    without_stated_limits: in_the_category_all,
    conformance_without_corpus: |_, _| Box::pin(async { Ok(()) }),
    conformance: |operator, corpus, report| Box::pin(conform(operator, corpus, report)),
    bench: |it| Box::pin(bench::run(it)),
};

fn progress(descriptor: &Value) -> Progress {
    let status = &descriptor["status"];
    if status["observedGeneration"] != descriptor["metadata"]["generation"] {
        return Progress { is_done: false, summary: "waiting for the operator".to_owned() };
    }
    let (phase, bound) = (text(&status["phase"]), condition(descriptor, "Bound"));
    let binding = status["binding"]["name"].as_str().map(|name| format!("bound as Secret/{name}"));
    let parts = [phase, message(descriptor), binding.as_deref().unwrap_or_default()];
    Progress {
        is_done: phase == "Available" && bound["status"] != "False",
        summary: parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": "),
    }
}

/// The Secrets that a descriptor can't do without.
fn secrets(descriptor: &Value) -> Result<Vec<Secret>> {
    let spec = &descriptor["spec"];
    let mut keys: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (_, variable) in entries(spec).chain(entries(&spec["auth"])) {
        let reference = &variable["valueFrom"]["secretKeyRef"];
        if let Some(name) = reference["name"].as_str().filter(|_| reference["optional"] != true) {
            keys.entry(name).or_default().insert(text(&reference["key"]));
        }
    }
    keys.into_iter().map(|(name, keys)| secrets::generate(name, keys)).collect()
}

/// Only upstream's oldest CRD shows in `kubectl get all`, and ours follows the later ones.
fn in_the_category_all(crd: &mut Value) {
    if let Some(categories) = crd["spec"]["names"]["categories"].as_array_mut() {
        categories.push(json!("all"));
    }
}

async fn conform(operator: &Operator, corpus: &Path, report: &mut Report) -> Result<()> {
    let ours = gen_crds::shipped_crds(operator).await?;
    let theirs = conformance::upstream_crds(corpus, &ours)?;
    let plane = ControlPlane::start(&[]).await?;
    e2e::servicedescriptor::install_referrer_crds(&plane, &["v1", "v1alpha1"]).await?;
    let values = json!({"crds": {"enabled": false}, "bindings": {"enabled": true}});
    let command = stage::install_with(operator, &plane, values).await?.operator().await?.quiet();
    let bed = upstream_crds::Bed { plane, command };

    bed.run(&theirs, report).await;
    let serving_both = theirs.iter().filter(|(_, crd)| upstream_crds::versions(crd).len() > 1);
    let crds = serving_both.map(|(_, crd)| ("upstream's", crd));
    for (whose, crd) in crds.chain(ours.iter().map(|crd| ("our", crd))) {
        bed.replace_crd(crd).await?;
        samples::run(&bed, whose, corpus, report).await?;
    }
    Ok(())
}
