//! An object of any kind, kept as compressed JSON.
//!
//! That takes a fraction of the memory of the typed form, and one unreadable object can't break a
//! list: typed parsing happens in the pass that needs it.

use std::any::Any;
use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use kube::core::ObjectMeta;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::packed::Packed;
use super::parts::{Manager, Parts};
use crate::model::key::Key;
use crate::model::schema::UNSEEN_STATUS;
use crate::{
    ApiError, Kind, MANAGED_BY_LABEL, NAME_ANNOTATION, OWNER_ANNOTATION, PREFIX, Problem, json,
};

pub(crate) struct Object {
    pub key: Key,
    pub uid: Box<str>,
    pub version: Box<str>,
    pub generation: i64,
    pub controller: Option<Owner>,
    pub is_terminating: bool,
    /// The managers that own more than metadata through updates rather than applies.
    pub updaters: Box<[Box<str>]>,
    /// The managers that have written its status.
    pub reporters: Box<[Box<str>]>,
    /// While it carries a finalizer of ours: its owner as `Kind/name`, even if it is orphaned.
    pub held_for: Option<Box<str>>,
    /// If it has our marks and no controller: the owner that they name, as `Kind/name`.
    pub orphan_of: Option<Box<str>>,
    is_orphaning: AtomicBool,
    /// The typed form, once a reader has asked to share it.
    typed: OnceLock<Arc<dyn Any + Send + Sync>>,
    /// The digest of a wanted object that this version is known to satisfy.
    pub settled_for: OnceLock<Box<str>>,
    /// The version that stood in for the kind's own, if one did.
    older_version: Option<Box<str>>,
    has_spec: bool,
    /// See [`Parts::content`].
    content: Option<u64>,
    json: Packed,
}

#[derive(Deserialize)]
pub(crate) struct Owner {
    pub kind: Box<str>,
    pub name: Box<str>,
    pub uid: Box<str>,
    controller: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Header<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
    #[serde(borrow)]
    namespace: Cow<'a, str>,
    #[serde(borrow)]
    uid: Cow<'a, str>,
    #[serde(borrow)]
    resource_version: Cow<'a, str>,
    generation: i64,
    deletion_timestamp: Option<IgnoredAny>,
    owner_references: Vec<Owner>,
    finalizers: Vec<String>,
}

fn owner_annotation(meta: &str) -> Option<Box<str>> {
    let meta: Value = serde_json::from_str(meta).ok()?;
    meta["annotations"][OWNER_ANNOTATION].as_str().map(Box::from)
}

/// The server's versions of one kind are ordered numbers. Anything else counts as oldest.
pub(crate) fn ordinal(version: &str) -> u64 {
    version.parse().unwrap_or(0)
}

impl Object {
    /// Reads the server's JSON, and drops `managedFields`.
    pub fn new(kind: Kind, text: &str) -> Result<Self, ApiError> {
        Self::read(kind, text).map_err(|_| ApiError::malformed_reply())
    }

    fn read(kind: Kind, text: &str) -> serde_json::Result<Self> {
        let mut parts: Parts = serde_json::from_str(text)?;
        let meta = to_raw_value(&parts.metadata.fields)?;
        let header: Header = serde_json::from_str(meta.get())?;
        // Items of a list may lack these two. An older version that stood in is kept as it is.
        let (api_version, name) = (to_raw_value(kind.api_version)?, to_raw_value(kind.name)?);
        let api_version = parts.fields.entry("apiVersion".into()).or_insert(&api_version);
        let api_version: &str = serde_json::from_str(api_version.get())?;
        parts.fields.insert("kind".into(), &name);
        // Only with a generation is status a subresource, and so never a part of what is wanted.
        let content = (header.generation > 0).then(|| parts.content());
        let Parts { mut fields, metadata } = parts;
        fields.insert("metadata".into(), &meta);
        fields.retain(|name, value| name != "status" || value.get() != UNSEEN_STATUS);
        let reporters = metadata.managers.iter().filter(|entry| entry.subresource == "status");
        let reporters = reporters.map(|entry| entry.manager.clone()).collect();
        let is_held = header.finalizers.iter().any(|finalizer| finalizer.starts_with(PREFIX));
        let controller = header.owner_references.into_iter().find(|o| o.controller == Some(true));
        let is_orphan = controller.is_none() && meta.get().contains(OWNER_ANNOTATION);
        let updaters = metadata.managers.into_iter().filter(Manager::is_updater);
        Ok(Self {
            key: Key::new(kind, &header.namespace, &header.name),
            uid: header.uid.into(),
            version: header.resource_version.into(),
            generation: header.generation,
            controller,
            is_terminating: header.deletion_timestamp.is_some(),
            updaters: updaters.map(|entry| entry.manager).collect(),
            reporters,
            held_for: is_held.then(|| owner_annotation(meta.get())).flatten(),
            orphan_of: is_orphan.then(|| owner_annotation(meta.get())).flatten(),
            is_orphaning: header.finalizers.iter().any(|finalizer| finalizer == "orphan").into(),
            typed: OnceLock::new(),
            settled_for: OnceLock::new(),
            older_version: (api_version != kind.api_version).then(|| api_version.into()),
            has_spec: fields.contains_key("spec"),
            content,
            json: Packed::new(kind, &serde_json::to_string(&fields)?),
        })
    }

    /// Only what tells whose it was and whether it may be taken back.
    pub fn outline(&self) -> Result<Self, ApiError> {
        let mut meta = Envelope::of(self).metadata;
        meta.labels.iter_mut().for_each(|all| all.retain(|key, _| key == MANAGED_BY_LABEL));
        let is_mark = |key: &str| [OWNER_ANNOTATION, NAME_ANNOTATION].contains(&key);
        meta.annotations.iter_mut().for_each(|all| all.retain(|key, _| is_mark(key)));
        let outline = serde_json::json!({"apiVersion": self.api_version(), "metadata": meta});
        Self::new(self.key.kind, &outline.to_string())
    }

    pub fn size(&self) -> usize {
        self.json.len()
    }

    pub fn ordinal(&self) -> u64 {
        ordinal(&self.version)
    }

    /// The version through which it was read, and by which others can find it.
    pub fn api_version(&self) -> &str {
        self.older_version.as_deref().unwrap_or(self.key.kind.api_version)
    }

    /// Whether it is being deleted with `--cascade=orphan`.
    pub fn is_orphaning(&self) -> bool {
        self.is_terminating && self.is_orphaning.load(Ordering::Relaxed)
    }

    /// Takes over what is known of an earlier version, and still holds.
    pub fn succeed(&self, earlier: &Self) {
        // The collector soon removes the finalizer that is the only sign of an orphaning delete.
        if earlier.uid == self.uid && earlier.is_orphaning() {
            self.is_orphaning.store(true, Ordering::Relaxed);
        }
        if let Some(digest) = earlier.settled_for.get()
            && self.content.is_some()
            && self.content == earlier.content
        {
            let _ = self.settled_for.set(digest.clone());
        }
    }

    pub fn is_controlled_by(&self, owner: &Object) -> bool {
        self.controller.as_ref().is_some_and(|controller| controller.uid == owner.uid)
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        let text = self.json.text();
        let parsed = json::parse(&text).or_else(|cause| {
            // As in Go, an absent spec is an empty one.
            let rest = text.strip_prefix('{').filter(|_| !self.has_spec);
            rest.and_then(|rest| json::parse(&format!(r#"{{"spec":{{}},{rest}"#)).ok()).ok_or(cause)
        });
        parsed.map_err(|cause| {
            let (kind, name) = (self.key.kind.name, &self.key.name);
            Problem::invalid(format!("{kind} {name} can't be read: {cause}; correct that field"))
        })
    }

    /// As [`parse`](Self::parse), once for each version however many passes ask.
    pub fn shared<T: DeserializeOwned + Send + Sync + 'static>(&self) -> Result<Arc<T>, Problem> {
        if let Some(known) = self.typed.get().and_then(|typed| typed.clone().downcast().ok()) {
            return Ok(known);
        }
        let parsed = Arc::new(self.parse::<T>()?);
        let _ = self.typed.set(parsed.clone());
        Ok(parsed)
    }

    /// Whether its spec has changed since its status was last written.
    pub fn has_unseen_edit(&self) -> bool {
        #[derive(Deserialize)]
        struct WithStatus {
            status: Status,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Status {
            observed_generation: i64,
        }
        let is_behind = |it: WithStatus| it.status.observed_generation < self.generation;
        self.generation > 1 && serde_json::from_str(&self.json.text()).is_ok_and(is_behind)
    }

    /// Versions alone can mislead, since a server that was restored gives them out again.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.version == other.version
            && (self.uid == other.uid && self.generation == other.generation)
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.json.text()).unwrap_or_default()
    }
}

/// The parts of an object that can be read whatever its spec holds.
#[derive(Default, Deserialize)]
pub(crate) struct Envelope {
    pub metadata: ObjectMeta,
    pub status: Option<Box<RawValue>>,
}

impl Envelope {
    pub fn of(object: &Object) -> Self {
        object.parse().unwrap_or_default()
    }

    pub fn holds(&self, finalizer: &str) -> bool {
        self.metadata.finalizers.iter().flatten().any(|held| held == finalizer)
    }
}

/// Logs an object that is skipped. Only its name is shown, since it may be a Secret.
pub(crate) fn report_unreadable(kind: Kind, text: &str) {
    let object: Value = serde_json::from_str(text).unwrap_or_default();
    let (namespace, name) = (&object["metadata"]["namespace"], &object["metadata"]["name"]);
    tracing::warn!(kind = kind.name, %namespace, %name, "skipping an object that can't be read");
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::ConfigMap;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_name_may_hold_what_the_server_escapes() {
        let text = r#"{"metadata":{"name":"dev\u0026test"},"status":{"observedGeneration":-1}}"#;
        let object = Object::new(Kind::of::<ConfigMap>(), text).unwrap();
        assert_eq!(&*object.key.name, "dev&test");
        assert!(object.value()["status"].is_null(), "the default is no status");
    }

    #[test]
    fn only_a_change_of_status_leaves_an_object_settled() {
        let stays_settled = |change: Value| {
            let read = |it: &Value| Object::new(Kind::of::<ConfigMap>(), &it.to_string()).unwrap();
            let mut object = json!({
                "metadata": {"name": "n", "generation": 1, "resourceVersion": "99"},
                "spec": {"replicas": 99}, "status": {},
            });
            let earlier = read(&object);
            earlier.settled_for.set("digest".into()).unwrap();
            object["metadata"]["resourceVersion"] = json!("100");
            json::merge(&mut object, &change);
            let later = read(&object);
            later.succeed(&earlier);
            later.settled_for.get().is_some()
        };
        assert!(stays_settled(json!({"status": {"readyReplicas": 1}})));
        assert!(stays_settled(json!({"apiVersion": "v1", "kind": "ConfigMap"})), "as after a list");
        assert!(!stays_settled(json!({"spec": {"replicas": 100}})));
        assert!(!stays_settled(json!({"metadata": {"labels": {"a": "b"}}})));
        assert!(!stays_settled(json!({"type": "after the status"})));
    }

    #[test]
    fn managed_fields_are_summed_up_and_dropped() {
        let entry = |manager, field: &str| json!({"manager": manager, "operation": "Update", "fieldsV1": {field: {}}});
        let text = json!({"data": {"a": "b"}, "metadata": {
            "name": "n",
            "managedFields": [entry("editor", "f:data"), entry("labeller", "f:metadata")],
        }});
        let object = Object::new(Kind::of::<ConfigMap>(), &text.to_string()).unwrap();
        assert_eq!(*object.updaters, ["editor".into()]);
        let expected = json!({
            "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "n"}, "data": {"a": "b"},
        });
        assert_eq!(object.value(), expected);
    }
}
