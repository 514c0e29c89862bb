//! Which watches an operator runs, and what each feeds.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::Notify;

use crate::cluster::apis::{Availability, Need};
use crate::cluster::cache::Cache;
use crate::cluster::live::LiveServer;
use crate::cluster::server::Selector;
use crate::cluster::watch::Role;
use crate::cluster::watcher::{Change, Consumer, Source, Watcher};
use crate::model::timers::Timers;
use crate::pass::assembly::Assembly;
use crate::{ApiError, Kind};

pub(super) fn all(
    operator: &Assembly,
    fed_kind: Option<Kind>,
    server: &LiveServer,
    cache: &Arc<Cache>,
    timers: Timers,
) -> Vec<Watcher> {
    let mut watchers = Vec::new();
    let mut add = |source: Source, consumer| {
        let consumer = with_availability(consumer, cache.clone(), &source);
        watchers.push(Watcher { server: server.clone(), source, consumer, timers });
    };
    for watch in operator.watches().into_iter().filter(|watch| Some(watch.kind) != fed_kind) {
        let (kind, mut waiting_for_crd) = (watch.kind, Vec::new());
        for namespace in watch.scopes(&cache.apis.scopes) {
            let mut source = Source { need: watch.need, ..Source::new(kind, namespace.clone()) };
            waiting_for_crd.push(source.crd_changed.clone());
            let (cache, namespace) = (cache.clone(), namespace.clone());
            let consumer = match watch.role {
                Role::Reconciled => cache.consumer(kind, namespace, false),
                Role::Shared { only, .. } => {
                    source.name = only.map(String::from);
                    match watch.summary {
                        Some(summary) => {
                            cache.keeping(kind, namespace, move |it| summary.0(it).map(Arc::new))
                        }
                        None => cache.consumer(kind, namespace, false),
                    }
                }
                Role::Children => {
                    source.label_selector =
                        Selector::children_of(&operator.identity).params().label_selector;
                    cache.consumer(kind, namespace, true)
                }
                Role::Referrers(targets) => cache.referrers_consumer(kind, namespace, targets),
                Role::Leases(name) => {
                    source.name = Some(name.into());
                    cache.leases.clone().consumer(cache.references.clone())
                }
                Role::Listed => {
                    source.changes_only = true;
                    cache.references.clone().consumer(kind, namespace, None)
                }
                Role::Referenced { label } => {
                    (source.label_selector, source.changes_only) = (label.map(String::from), true);
                    cache.references.clone().consumer(kind, namespace, label)
                }
            };
            add(source, consumer);
        }
        let is_ours = watch.role == Role::Reconciled;
        if is_ours || (watch.need == Need::Optional && !kind.is_built_in()) {
            let source = Source {
                name: Some(kind.crd_name()),
                changes_only: !is_ours,
                need: Need::Advisory,
                ..Source::new(Kind::of::<CustomResourceDefinition>(), None)
            };
            add(source, crd_consumer(kind, is_ours.then(|| cache.clone()), waiting_for_crd));
        }
    }
    watchers
}

fn with_availability(mut inner: Consumer, cache: Arc<Cache>, source: &Source) -> Consumer {
    let watch = cache.apis.add(source.kind, source.namespace.clone(), source.need);
    Box::new(move |change| {
        let state = match change {
            Change::ListEnded(_) => Some(Availability::Served),
            Change::Absent => Some(Availability::Absent),
            Change::Unavailable(cause) => Some(Availability::Unavailable(cause.clone())),
            _ => None,
        };
        inner(change)?;
        state.into_iter().for_each(|state| cache.set_availability(&watch, state));
        Ok(())
    })
}

/// Tells the watches of `kind` when its CRD changes, and keeps the status schema of our own kinds.
fn crd_consumer(kind: Kind, cache: Option<Arc<Cache>>, waiting: Vec<Arc<Notify>>) -> Consumer {
    Box::new(move |change| {
        // A fresh list may stand for a change that the watch missed.
        if matches!(change, Change::Changed(_) | Change::ListEnded(_)) {
            waiting.iter().for_each(|watch| watch.notify_one());
        }
        if let (Change::Listed(text) | Change::Changed(text), Some(cache)) = (change, &cache) {
            let schema =
                status_schema(text, kind.version()).map_err(|_| ApiError::malformed_reply())?;
            cache.set_status_schema(kind, schema);
        }
        Ok(())
    })
}

/// Picks out one schema without building the rest of a CRD, which can be large.
fn status_schema(crd: &str, version: &str) -> serde_json::Result<serde_json::Value> {
    #[derive(Deserialize)]
    struct Version<'a> {
        name: String,
        served: bool,
        #[serde(borrow)]
        schema: Option<&'a RawValue>,
    }
    fn descend<'a>(mut text: &'a str, path: &[&str]) -> serde_json::Result<&'a str> {
        for field in path {
            let fields: Option<BTreeMap<String, &RawValue>> = serde_json::from_str(text)?;
            text = fields.and_then(|mut all| all.remove(*field)).map_or("null", RawValue::get);
        }
        Ok(text)
    }
    let versions: Vec<Version> = serde_json::from_str(descend(crd, &["spec", "versions"])?)?;
    // Where ours isn't served, an older version stands in for it.
    let served = versions.into_iter().filter(|v| v.served);
    let schema = served.max_by_key(|v| v.name == version).and_then(|v| v.schema);
    let schema = schema.map_or("null", RawValue::get);
    serde_json::from_str(descend(schema, &["openAPIV3Schema", "properties", "status"])?)
}
