//! Serves a [`Feed`]'s object as if the cluster held it.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::BoxFuture;
use k8s_openapi::api::core::v1::{ConfigMap, Event};
use kube::ResourceExt;
use kube_builders::Digest;
use serde_json::{Value, json};
use tracing::warn;

use super::feed::{Feed, Reading};
use crate::cluster::object::Object;
use crate::cluster::server::{Extent, Selector, Server, Write};
use crate::cluster::watcher::{Change, Consumer};
use crate::model::key::Key;
use crate::{ApiError, DIGEST_ANNOTATION, Kind, PAUSED_ANNOTATION, Problem, json, parse_documents};

const STATUS_KEY: &str = "status.yaml";
/// With the digest, it lets a restart go on counting where the last process stopped.
const GENERATION_ANNOTATION: &str = "quintet-operators.dev/generation";

type Poll = Box<dyn FnOnce(Arc<FedServer>, Consumer) -> BoxFuture<'static, ()> + Send>;

/// A [`Feed`] with its type erased.
pub(crate) struct Feeder {
    pub kind: Kind,
    name: &'static str,
    config_map: &'static str,
    poll: Poll,
}

impl Feeder {
    pub fn new<F: Feed>(mut feed: F) -> Self {
        let poll: Poll = Box::new(|server, mut consumer| {
            Box::pin(async move {
                let mut has_new_meaning = false;
                loop {
                    let reading = feed.read().await;
                    has_new_meaning |= reading.as_ref().is_ok_and(|it| it.has_new_meaning);
                    match server.take_in(reading, has_new_meaning, &mut consumer).await {
                        Ok(()) => has_new_meaning = false,
                        Err(error) => warn!(cause = %error, "could not read {}", server.config_map),
                    }
                    tokio::time::sleep(feed.interval()).await;
                }
            })
        });
        let kind = Kind::of::<F::Object>();
        Self { kind, name: F::NAME, config_map: F::STATUS_CONFIG_MAP, poll }
    }

    /// The server to use in place of `inner`, and the endless task that feeds a cache from it.
    pub fn serve(
        self,
        inner: Arc<dyn Server>,
        namespace: &str,
        consumer: Consumer,
    ) -> (Arc<dyn Server>, BoxFuture<'static, ()>) {
        let metadata = json!({"name": self.name, "namespace": namespace, "uid": "fed"});
        let state = State { object: json!({"metadata": metadata}), ..State::default() };
        let server = Arc::new(FedServer {
            inner,
            key: Key::new(self.kind, namespace, self.name),
            config_map: Key::new(Kind::of::<ConfigMap>(), namespace, self.config_map),
            state: state.into(),
            fault: Default::default(),
        });
        (server.clone(), (self.poll)(server, consumer))
    }
}

struct FedServer {
    inner: Arc<dyn Server>,
    key: Key,
    config_map: Key,
    /// Held across each request for the ConfigMap, so that a read can't undo a write.
    state: tokio::sync::Mutex<State>,
    fault: parking_lot::Mutex<Option<Problem>>,
}

#[derive(Clone, Default)]
struct State {
    object: Value,
    version: u64,
    generation: i64,
    digest: String,
    revision: String,
    config_map_uid: String,
}

impl State {
    fn advance(&mut self) {
        self.version += 1;
        self.object["metadata"]["resourceVersion"] = self.version.to_string().into();
    }

    /// The ConfigMap is the truth about status, since another replica may have written it.
    fn absorb(&mut self, reading: Option<Reading>, stored: &ConfigMap) {
        let annotation = |key| stored.annotations().get(key).cloned();
        let entry = |key| stored.data.as_ref().and_then(|data| data.get(key)).cloned();
        let stored_digest = annotation(DIGEST_ANNOTATION).unwrap_or_default();
        let stored_generation =
            annotation(GENERATION_ANNOTATION).and_then(|it| it.parse().ok()).unwrap_or(0);
        if self.version == 0 {
            (self.digest, self.generation) = (stored_digest.clone(), stored_generation);
            self.revision = entry("revision").unwrap_or_default();
        }
        if let Some(Reading { spec, revision, .. }) = reading {
            let digest = Digest::new().add(spec.to_string()).finish();
            if digest == stored_digest {
                self.generation = stored_generation;
            } else if digest != self.digest {
                self.generation = self.generation.max(stored_generation).saturating_add(1);
            }
            (self.object["spec"], self.digest, self.revision) = (spec, digest, revision);
        }
        let status =
            entry(STATUS_KEY).and_then(|it| parse_documents("", it.as_bytes()).ok()?.pop());
        self.object["status"] = status.unwrap_or_default();
        self.object["metadata"]["generation"] = self.generation.into();
        let paused = annotation(PAUSED_ANNOTATION);
        self.object["metadata"]["annotations"] =
            json!(paused.map(|it| json!({PAUSED_ANNOTATION: it})));
        self.config_map_uid = stored.uid().unwrap_or_default();
    }
}

impl FedServer {
    async fn take_in(
        &self,
        reading: Result<Reading, Problem>,
        has_new_meaning: bool,
        consumer: &mut Consumer,
    ) -> Result<(), ApiError> {
        let mut state = self.state.lock().await;
        let stored = self.inner.read(&self.config_map).await?.and_then(|it| it.parse().ok());
        let (before, fault) = (state.object.clone(), reading.as_ref().err().cloned());
        state.absorb(reading.ok(), &stored.unwrap_or_default());
        let has_new_fault = std::mem::replace(&mut *self.fault.lock(), fault.clone()) != fault;
        if has_new_meaning || has_new_fault || state.object != before {
            state.advance();
            consumer(Change::Changed(&state.object.to_string()))?;
        }
        Ok(())
    }

    async fn patch(&self, how: Write, body: &Value) -> Result<Object, ApiError> {
        let mut state = self.state.lock().await;
        if body["metadata"]["resourceVersion"] != state.object["metadata"]["resourceVersion"] {
            return Err(ApiError::new(ApiError::CONFLICT, "it has changed"));
        }
        let mut next = state.clone();
        json::merge(&mut next.object, body);
        if how == Write::MergeStatus {
            let config_map = json!({
                "apiVersion": "v1",
                "kind": "ConfigMap",
                "metadata": {"name": *self.config_map.name, "annotations": {
                    DIGEST_ANNOTATION: next.digest,
                    GENERATION_ANNOTATION: next.generation.to_string(),
                }},
                "data": {
                    STATUS_KEY: json::to_yaml(&next.object["status"]),
                    "revision": next.revision,
                },
            });
            let stored = self.inner.write(&self.config_map, Write::Apply, &config_map).await?;
            next.config_map_uid = stored.uid.into();
        }
        next.advance();
        *state = next;
        Object::new(self.key.kind, &state.object.to_string())
    }
}

#[async_trait]
impl Server for FedServer {
    fn fault(&self, key: &Key) -> Option<Problem> {
        self.fault.lock().clone().filter(|_| *key == self.key)
    }

    async fn get(&self, key: &Key) -> Result<Option<String>, ApiError> {
        if key.kind != self.key.kind {
            return self.inner.get(key).await;
        }
        let state = self.state.lock().await;
        Ok((*key == self.key).then(|| state.object.to_string()))
    }

    async fn visit(
        &self,
        kind: Kind,
        namespace: Option<&str>,
        selector: Selector<'_>,
        extent: Extent,
        each: &mut (dyn FnMut(Object) + Send),
    ) -> Result<(), ApiError> {
        if kind != self.key.kind {
            return self.inner.visit(kind, namespace, selector, extent, each).await;
        }
        self.read(&self.key)
            .await?
            .filter(|_| matches!(selector, Selector::All))
            .into_iter()
            .for_each(each);
        Ok(())
    }

    async fn write(&self, key: &Key, how: Write, body: &Value) -> Result<Object, ApiError> {
        if *key == self.key {
            return self.patch(how, body).await;
        }
        if key.kind != Kind::of::<Event>() || body["involvedObject"]["kind"] != self.key.kind.name {
            return self.inner.write(key, how, body).await;
        }
        let uid = self.state.lock().await.config_map_uid.clone();
        let (mut event, name) = (body.clone(), &*self.config_map.name);
        let subject = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": name, "uid": uid});
        json::merge(&mut event["involvedObject"], &subject);
        self.inner.write(key, how, &event).await
    }

    async fn delete(&self, key: &Key, uid: &str) -> Result<(), ApiError> {
        self.inner.delete(key, uid).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(spec: i64) -> Option<Reading> {
        Some(Reading { spec: json!({"a": spec}), revision: String::new(), has_new_meaning: false })
    }

    #[test]
    fn the_generation_counts_changes_of_the_spec_across_restarts() {
        let mut state = State::default();
        for (spec, generation) in [(reading(1), 1), (reading(1), 1), (None, 1), (reading(2), 2)] {
            state.absorb(spec, &ConfigMap::default());
            state.advance();
            assert_eq!(state.generation, generation);
        }
        let annotations = json!({DIGEST_ANNOTATION: state.digest, GENERATION_ANNOTATION: "2"});
        let stored =
            json!({"metadata": {"annotations": annotations}, "data": {STATUS_KEY: "b: 1"}});
        let stored = serde_json::from_value(stored).unwrap();
        for (spec, generation) in [(reading(2), 2), (None, 2), (reading(3), 3)] {
            let mut restarted = State::default();
            restarted.absorb(spec, &stored);
            assert_eq!(restarted.generation, generation);
            assert_eq!(restarted.object["status"], json!({"b": 1}));
        }
    }
}
