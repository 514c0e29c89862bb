//! Which watches an operator runs, and when all of them have filled their caches.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::{Notify, watch};

use crate::MANAGED_BY_LABEL;
use crate::cli::Timers;
use crate::cluster::cache::Cache;
use crate::cluster::kind::{Kind, Role};
use crate::cluster::live::LiveServer;
use crate::cluster::referrers;
use crate::cluster::server::ApiError;
use crate::cluster::watch::{Change, Consumer, Source, Watcher};
use crate::operator::Assembly;
use crate::pass::Context;

/// Counts the watches that have yet to finish their first list.
#[derive(Clone, Default)]
pub(super) struct Synced(watch::Sender<usize>);

impl Synced {
    pub fn is_done(&self) -> bool {
        *self.0.borrow() == 0
    }

    pub async fn wait(&self) {
        let _ = self.0.subscribe().wait_for(|pending| *pending == 0).await;
    }

    /// Counts `work` as one more watch. Like a watch, the result never ends.
    pub fn after<Work: Future<Output = ()>>(
        &self,
        work: Work,
    ) -> impl Future<Output = ()> + use<Work> {
        self.0.send_modify(|pending| *pending += 1);
        let counter = self.0.clone();
        async move {
            work.await;
            counter.send_modify(|pending| *pending -= 1);
            std::future::pending().await
        }
    }

    fn track(&self, mut consumer: Consumer) -> Consumer {
        self.0.send_modify(|pending| *pending += 1);
        let mut counter = Some(self.0.clone());
        Box::new(move |change| {
            let is_filled = matches!(change, Change::ListEnded(_) | Change::Unavailable(_));
            consumer(change)?;
            if let Some(counter) = counter.take_if(|_| is_filled) {
                counter.send_modify(|pending| *pending -= 1);
            }
            Ok(())
        })
    }
}

pub(super) fn all(
    operator: &Assembly,
    fed_kind: Option<Kind>,
    server: &LiveServer,
    context: &Context,
    timers: Timers,
) -> (Vec<Watcher>, Synced) {
    let (mut watchers, synced) = (Vec::new(), Synced::default());
    let mut add = |source, consumer| {
        let consumer = synced.track(consumer);
        watchers.push(Watcher { server: server.clone(), source, consumer, timers });
    };
    for watch in operator.watches().into_iter().filter(|watch| Some(watch.kind) != fed_kind) {
        let (kind, mut waiting_for_crd) = (watch.kind, Vec::new());
        for namespace in watch.scopes(&context.scopes) {
            let mut source = Source::new(kind, namespace.clone());
            (source.is_optional, source.is_fallible) = (watch.is_optional, watch.is_fallible);
            waiting_for_crd.push(source.crd_changed.clone());
            let consumer = match watch.role {
                Role::Reconciled => context.cache.clone().consumer(kind, namespace.clone()),
                Role::Shared { only, .. } => {
                    source.name = only.map(String::from);
                    context.cache.clone().consumer(kind, namespace.clone())
                }
                Role::Children => {
                    source.label_selector =
                        Some(format!("{MANAGED_BY_LABEL}={}", operator.identity.name));
                    context.cache.clone().consumer(kind, namespace.clone())
                }
                Role::Referrers(targets) => {
                    let consumer = referrers::consumer(
                        context.cache.clone(),
                        kind,
                        namespace.clone(),
                        targets,
                    );
                    with_availability(consumer, context.cache.clone(), kind, namespace.clone())
                }
                Role::Referenced { label } => {
                    source.label_selector = label.map(String::from);
                    source.changes_only = true;
                    let consumer = context.references.clone().consumer(kind, label);
                    with_availability(consumer, context.cache.clone(), kind, namespace.clone())
                }
            };
            add(source, consumer);
        }
        let is_ours = watch.role == Role::Reconciled;
        let is_built_in = !kind.group().contains('.') || kind.group().ends_with(".k8s.io");
        if is_ours || (watch.is_optional && !is_built_in) {
            let source = Source {
                name: Some(kind.crd_name()),
                changes_only: !is_ours,
                is_optional: true,
                ..Source::new(Kind::of::<CustomResourceDefinition>(), None)
            };
            add(
                source,
                crd_consumer(kind, is_ours.then(|| context.cache.clone()), waiting_for_crd),
            );
        }
    }
    (watchers, synced)
}

fn with_availability(
    mut inner: Consumer,
    cache: Arc<Cache>,
    kind: Kind,
    namespace: Option<String>,
) -> Consumer {
    Box::new(move |change| {
        match change {
            Change::ListEnded(_) => cache.set_outage(kind, namespace.as_deref(), None),
            Change::Unavailable(cause) => cache.set_outage(kind, namespace.as_deref(), Some(cause)),
            _ => {}
        }
        inner(change)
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
