//! The table of operators. To add one, add a row and a module like `frontier`.

use std::path::Path;

use anyhow::Result;
use clap::{
    Args,
    builder::{PossibleValue, PossibleValuesParser},
};
use e2e::Namespace;
use futures::future::LocalBoxFuture;
use k8s_openapi::api::core::v1::Secret;
use serde_json::Value;

use crate::{bench, conformance::Report, dataplane, demo::Scene, frontier};

pub const OPERATORS: &[Operator] = &[
    Operator {
        name: "frontier-operator",
        upstream: "frontier",
        kinds: &[frontier::KIND],
        progress: frontier::progress,
        secrets: frontier::secrets,
        scene: |_| Box::pin(async { Ok(Scene::default()) }),
        stands_alone: |_| true,
        children: "deployments,services",
        without_stated_limits: |_| {},
        conformance_without_corpus: |_, _| Box::pin(async { Ok(()) }),
        conformance: |operator, corpus, report| {
            Box::pin(frontier::conform(operator, corpus, report))
        },
        bench: |it| Box::pin(frontier::bench(it)),
    },
    Operator {
        name: "dataplane-operator",
        upstream: "dataplane",
        kinds: &[dataplane::NODE_SET, dataplane::DEPLOYMENT],
        progress: dataplane::progress,
        secrets: dataplane::secrets,
        scene: |_| {
            Box::pin(async { Ok(Scene { values: dataplane::standalone(), ..Scene::default() }) })
        },
        stands_alone: dataplane::has_its_node_sets,
        children: "jobs",
        without_stated_limits: dataplane::without_webhook_rules,
        conformance_without_corpus: |operator, report| {
            Box::pin(dataplane::conform_to_ansible(operator, report))
        },
        conformance: |operator, corpus, report| {
            Box::pin(dataplane::conform(operator, corpus, report))
        },
        bench: |it| Box::pin(dataplane::bench(it)),
    },
    crate::toolchain::OPERATOR,
    crate::servicedescriptor::OPERATOR,
    crate::networking::OPERATOR,
];

pub type Task<'a, T = ()> = LocalBoxFuture<'a, Result<T>>;

pub struct Operator {
    /// Of its package, binary, chart and folder of examples.
    pub name: &'static str,
    /// Its folder in a corpus.
    pub upstream: &'static str,
    /// The kinds that it reconciles.
    pub kinds: &'static [&'static str],
    /// How far one of its resources has come.
    pub progress: fn(&Value) -> Progress,
    /// Fresh Secrets for all that one of its resources refers to.
    pub secrets: fn(&Value) -> Result<Vec<Secret>>,
    /// Sets up its part of the demo, given the release's namespace, before the chart is installed.
    pub scene: for<'a> fn(&'a Namespace) -> Task<'a, Scene>,
    /// Whether the objects of one example need nothing from another, so that the demo can play it.
    pub stands_alone: fn(&[Value]) -> bool,
    /// What the demo lists beside its resources, as `kubectl get` takes them.
    pub children: &'static str,
    /// Takes out of one of its CRDs the limits that it is documented to add to upstream's.
    pub without_stated_limits: fn(&mut Value),
    /// Its cases that need outside programs, but none of upstream's files.
    pub conformance_without_corpus: for<'a> fn(&'static Operator, &'a mut Report) -> Task<'a>,
    /// Its cases, beyond the comparison of CRDs.
    pub conformance: for<'a> fn(&'static Operator, &'a Path, &'a mut Report) -> Task<'a>,
    /// Its workloads, and their measurements.
    pub bench: for<'a> fn(&'a bench::Bench) -> Task<'a>,
}

pub struct Progress {
    /// Whether the resource's current spec is fully in effect.
    pub is_done: bool,
    pub summary: String,
}

impl Operator {
    pub fn reconciles(&self, object: &Value) -> bool {
        self.kinds.iter().any(|kind| object["kind"] == *kind)
    }
}

#[derive(Args)]
pub struct Selection {
    /// One operator in place of all
    #[arg(value_parser = PossibleValuesParser::new(names()))]
    operator: Option<String>,
}

impl Selection {
    pub fn get(&self) -> Vec<&'static Operator> {
        let is_chosen = |operator: &&Operator| {
            self.operator.as_deref().is_none_or(|it| it == operator.name || it == operator.upstream)
        };
        OPERATORS.iter().filter(is_chosen).collect()
    }
}

fn names() -> impl Iterator<Item = PossibleValue> {
    OPERATORS.iter().map(|it| PossibleValue::new(it.name).alias(it.upstream))
}
