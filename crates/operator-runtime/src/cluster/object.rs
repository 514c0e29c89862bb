//! An object of any kind, kept as compact JSON.
//!
//! That takes a fraction of the memory of the typed form, and one unreadable object can't break a
//! list: typed parsing happens in the pass that needs it.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::to_raw_value;

use super::kind::Kind;
use super::parts::{Manager, Parts};
use super::server::ApiError;
use crate::{OWNER_ANNOTATION, PREFIX, Problem, json};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key {
    pub kind: Kind,
    pub namespace: Arc<str>,
    pub name: Arc<str>,
}

impl Key {
    pub fn new(kind: Kind, namespace: &str, name: &str) -> Self {
        Self { kind, namespace: namespace.into(), name: name.into() }
    }

    /// How the children of this object name it in their owner annotation.
    pub fn as_owner(&self) -> String {
        format!("{}/{}", self.kind.name, self.name)
    }

    /// The key of another object in the same namespace.
    pub fn beside(&self, kind: Kind, name: &str) -> Self {
        Self { kind, namespace: self.namespace.clone(), name: name.into() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.kind.name, self.namespace, self.name)
    }
}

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
    /// The typed form, once a reader has asked to share it.
    typed: OnceLock<Arc<dyn Any + Send + Sync>>,
    /// The digest of a wanted object that this version is known to satisfy.
    pub settled_for: OnceLock<Box<str>>,
    /// The version that stood in for the kind's own, if one did.
    older_version: Option<Box<str>>,
    has_spec: bool,
    json: Box<str>,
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
    name: &'a str,
    namespace: &'a str,
    uid: &'a str,
    resource_version: &'a str,
    generation: i64,
    deletion_timestamp: Option<&'a str>,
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
        let Parts { mut fields, metadata } = serde_json::from_str(text)?;
        let meta = to_raw_value(&metadata.fields)?;
        let header: Header = serde_json::from_str(meta.get())?;
        // Items of a list may lack these two. An older version that stood in is kept as it is.
        let (api_version, name) = (to_raw_value(kind.api_version)?, to_raw_value(kind.name)?);
        let api_version = fields.entry("apiVersion".into()).or_insert(&api_version);
        let api_version: &str = serde_json::from_str(api_version.get())?;
        fields.extend([("kind".into(), &*name), ("metadata".into(), &*meta)]);
        let reporters = metadata.managers.iter().filter(|entry| entry.subresource == "status");
        let reporters = reporters.map(|entry| entry.manager.clone()).collect();
        let is_held = header.finalizers.iter().any(|finalizer| finalizer.starts_with(PREFIX));
        let updaters = metadata.managers.into_iter().filter(Manager::is_updater);
        Ok(Self {
            key: Key::new(kind, header.namespace, header.name),
            uid: header.uid.into(),
            version: header.resource_version.into(),
            generation: header.generation,
            controller: header.owner_references.into_iter().find(|o| o.controller == Some(true)),
            is_terminating: header.deletion_timestamp.is_some(),
            updaters: updaters.map(|entry| entry.manager).collect(),
            reporters,
            held_for: is_held.then(|| owner_annotation(meta.get())).flatten(),
            typed: OnceLock::new(),
            settled_for: OnceLock::new(),
            older_version: (api_version != kind.api_version).then(|| api_version.into()),
            has_spec: fields.contains_key("spec"),
            // A fresh copy, so that the growing buffer's spare room is given back whole.
            json: serde_json::to_string(&fields)?.as_str().into(),
        })
    }

    pub fn ordinal(&self) -> u64 {
        ordinal(&self.version)
    }

    /// The version through which it was read, and by which others can find it.
    pub fn api_version(&self) -> &str {
        self.older_version.as_deref().unwrap_or(self.key.kind.api_version)
    }

    pub fn is_controlled_by(&self, owner: &Object) -> bool {
        self.controller.as_ref().is_some_and(|controller| controller.uid == owner.uid)
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        let parsed = json::parse(&self.json).or_else(|cause| {
            // As in Go, an absent spec is an empty one.
            let rest = self.json.strip_prefix('{').filter(|_| !self.has_spec);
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

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::ConfigMap;
    use serde_json::json;

    use super::*;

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
