//! A copy of one kind's objects that a watch keeps current.

use std::{collections::BTreeMap, fmt::Debug};

use anyhow::{Result, bail};
use futures::{FutureExt, StreamExt, TryStreamExt, stream::BoxStream};
use kube::{
    Api, Resource, ResourceExt,
    api::{ListParams, Patch, PatchParams, WatchEvent, WatchParams},
    core::NamespaceScope,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Mutex;

const CONCURRENT_WRITES: usize = 16;

/// An object's namespace and name.
pub(super) type Key = (String, String);

pub(super) fn key(object: &impl Resource) -> Key {
    (object.namespace().unwrap_or_default(), object.name_any())
}

pub(super) struct Mirror<K> {
    api: Api<K>,
    fields: &'static str,
    objects: BTreeMap<Key, K>,
    version: String,
    /// Never locked: it only makes the mirror `Sync`.
    events: Mutex<BoxStream<'static, kube::Result<WatchEvent<K>>>>,
}

impl<K> Mirror<K>
where
    K: Resource<Scope: NamespaceScope> + Clone + Debug + DeserializeOwned + Send + Sync + 'static,
{
    pub(super) async fn of(api: Api<K>) -> Result<Self> {
        Self::selecting(api, "").await
    }

    /// Only the objects that meet a field selector.
    pub(super) async fn selecting(api: Api<K>, fields: &'static str) -> Result<Self> {
        let list = api.list(&ListParams::default().fields(fields)).await?;
        let version = list.metadata.resource_version.unwrap_or_default();
        let objects = list.items.into_iter().map(|object| (key(&object), object)).collect();
        let events = watch(api.clone(), fields, version.clone());
        Ok(Self { api, fields, objects, version, events })
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &K> {
        self.objects.values()
    }

    pub(super) fn get(&self, namespace: &str, name: &str) -> Option<&K> {
        self.objects.get(&(namespace.to_owned(), name.to_owned()))
    }

    /// Waits for a change, and takes in all that have arrived. Cancelling it loses none.
    pub(super) async fn changed(&mut self) -> Result<()> {
        let mut next = Some(self.events.get_mut().next().await);
        while let Some(event) = next {
            match event.transpose()? {
                Some(WatchEvent::Added(object) | WatchEvent::Modified(object)) => {
                    self.version = object.resource_version().unwrap_or_default();
                    self.remember(object);
                }
                Some(WatchEvent::Deleted(object)) => {
                    self.version = object.resource_version().unwrap_or_default();
                    if self.is_news(&object) {
                        self.objects.remove(&key(&object));
                    }
                }
                Some(WatchEvent::Bookmark(mark)) => self.version = mark.metadata.resource_version,
                Some(WatchEvent::Error(status)) => bail!("{}: {status}", self.api.resource_url()),
                None => self.events = watch(self.api.clone(), self.fields, self.version.clone()),
            }
            next = self.events.get_mut().next().now_or_never();
        }
        Ok(())
    }

    /// Takes in what a write returned, so that the next pass doesn't repeat the write.
    pub(super) fn remember(&mut self, object: K) {
        if self.is_news(&object) {
            self.objects.insert(key(&object), object);
        }
    }

    /// Merges each status into its object, unless that has changed meanwhile.
    pub(super) async fn report(&mut self, statuses: Vec<(Key, Value)>) -> Result<()> {
        let mut writes = Vec::new();
        for (key, status) in statuses {
            let version = self.objects.get(&key).and_then(K::resource_version);
            let patch = json!({"metadata": {"resourceVersion": version}, "status": status});
            let (api, name) = (self.api.clone().constrain(&key.0), key.1);
            writes.push(async move {
                api.patch_status(&name, &PatchParams::default(), &Patch::Merge(patch)).await
            });
        }
        let mut written = futures::stream::iter(writes).buffer_unordered(CONCURRENT_WRITES);
        while let Some(outcome) = written.next().await {
            match outcome {
                // The event for that change is on its way.
                Err(kube::Error::Api(no)) if no.is_conflict() || no.is_not_found() => {}
                outcome => self.remember(outcome?),
            }
        }
        Ok(())
    }

    /// On etcd, versions are numbers that grow.
    fn is_news(&self, object: &K) -> bool {
        let number = |object: &K| object.resource_version()?.parse::<u64>().ok();
        self.objects.get(&key(object)).is_none_or(|known| number(known) <= number(object))
    }
}

fn watch<K: Resource + Clone + Debug + DeserializeOwned + Send + Sync + 'static>(
    api: Api<K>,
    fields: &'static str,
    version: String,
) -> Mutex<BoxStream<'static, kube::Result<WatchEvent<K>>>> {
    let open = async move { api.watch(&WatchParams::default().fields(fields), &version).await };
    Mutex::new(futures::stream::once(open).try_flatten().boxed())
}
