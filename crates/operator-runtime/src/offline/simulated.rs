//! An API server in memory, alone or laid over a live one that it only reads.

use std::collections::BTreeMap;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::cluster::live::LiveServer;
use crate::cluster::object::Object;
use crate::cluster::server::{Extent, Selector, Server, Write};
use crate::model::key::Key;
use crate::{ApiError, Kind, json};

/// Above any version of a live server, so that a simulated write counts as the later one.
const FIRST_VERSION: u64 = 1 << 62;

pub(super) struct SimulatedServer {
    live: Option<LiveServer>,
    field_manager: &'static str,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    records: BTreeMap<Key, Record>,
    writes: u64,
}

/// One object before and after the simulation. `Null` stands for none.
#[derive(Clone)]
pub(super) struct Record {
    pub before: Value,
    pub after: Value,
    /// Orders the objects as they were first written.
    pub order: u64,
}

impl SimulatedServer {
    pub fn new(live: Option<LiveServer>, field_manager: &'static str) -> Self {
        Self { live, field_manager, state: Mutex::default() }
    }

    /// Stores an object as if it had been there all along.
    pub fn load(&self, key: Key, mut object: Value) {
        let meta = &mut object["metadata"];
        if meta["uid"].is_null() {
            meta["uid"] = placeholder_uid(&key);
        }
        meta["generation"] = json!(meta["generation"].as_i64().unwrap_or(1));
        let records = &mut self.state.lock().records;
        // As if they had been applied in this order.
        meta["resourceVersion"] = json!((2 + records.len()).to_string());
        records.insert(key, Record { before: object.clone(), after: object, order: 0 });
    }

    /// From now on, records tell of changes to the objects as they are now.
    pub fn begin_anew(&self) {
        for record in self.state.lock().records.values_mut() {
            record.before = record.after.clone();
        }
    }

    /// Makes a user's edit, from `old` to `new`, to the object as it is now.
    pub async fn edit(&self, key: &Key, old: &Value, new: &Value) -> Result<Object, ApiError> {
        let changes = json::merge_patch(old, new).unwrap_or_else(|| json!({}));
        let object = self.write(key, Write::Merge, &changes).await?;
        if let Some(record) = self.state.lock().records.get_mut(key) {
            record.before = record.after.clone();
        }
        Ok(object)
    }

    pub fn records(&self) -> Vec<(Key, Record)> {
        let mut records = Vec::from_iter(self.state.lock().records.clone());
        records.sort_by_key(|(_, record)| record.order);
        records
    }

    async fn current(&self, key: &Key) -> Result<Value, ApiError> {
        if let Some(record) = self.state.lock().records.get(key) {
            return Ok(record.after.clone());
        }
        let Some(live) = &self.live else { return Ok(Value::Null) };
        let text = live.get(key).await?;
        serde_json::from_str(text.as_deref().unwrap_or("null"))
            .map_err(|_| ApiError::malformed_reply())
    }

    fn store(&self, key: &Key, before: Value, mut after: Value) -> String {
        let mut state = self.state.lock();
        state.writes += 1;
        let order = state.writes;
        if after.is_object() {
            after["metadata"]["resourceVersion"] = json!((FIRST_VERSION + order).to_string());
        }
        let text = after.to_string();
        state
            .records
            .entry(key.clone())
            .or_insert(Record { before, after: Value::Null, order })
            .after = after;
        text
    }
}

fn placeholder_uid(key: &Key) -> Value {
    json!(format!("<uid of {key}>"))
}

#[async_trait]
impl Server for SimulatedServer {
    async fn get(&self, key: &Key) -> Result<Option<String>, ApiError> {
        let object = self.current(key).await?;
        Ok(object.is_object().then(|| object.to_string()))
    }

    async fn visit(
        &self,
        kind: Kind,
        namespace: Option<&str>,
        selector: Selector<'_>,
        extent: Extent,
        each: &mut (dyn FnMut(Object) + Send),
    ) -> Result<(), ApiError> {
        if let Some(live) = &self.live {
            let mut unless_simulated = |object: Object| {
                if !self.state.lock().records.contains_key(&object.key) {
                    each(object);
                }
            };
            live.visit(kind, namespace, selector, extent, &mut unless_simulated).await?;
        }
        let state = self.state.lock();
        for (key, Record { after, .. }) in &state.records {
            let is_selected = key.kind == kind
                && namespace.is_none_or(|only| *only == *key.namespace)
                && match selector {
                    Selector::All => true,
                    Selector::Name(name) => *key.name == *name,
                    Selector::Label(label, values) => {
                        values.iter().any(|value| after["metadata"]["labels"][label] == *value)
                    }
                };
            if is_selected && after.is_object() {
                each(Object::new(kind, &after.to_string())?);
            }
        }
        Ok(())
    }

    async fn write(&self, key: &Key, how: Write, body: &Value) -> Result<Object, ApiError> {
        if key.kind.name == "Event" || how == Write::TryApply {
            // They aren't shown.
            return Object::new(key.kind, &body.to_string());
        }
        let before = self.current(key).await?;
        let version = |object: &Value| object["metadata"]["resourceVersion"].clone();
        let is_stale = match before.is_null() {
            true => !body["metadata"]["uid"].is_null(),
            false if how == Write::Create => true,
            false => !version(body).is_null() && version(body) != version(&before),
        };
        if is_stale {
            return Err(ApiError::new(ApiError::CONFLICT, "it has changed"));
        }
        let mut after = before.clone();
        match how {
            Write::Apply => json::ownership::predict_apply(&mut after, body, self.field_manager),
            _ => json::merge(&mut after, body),
        }
        if key.kind.name == "Deployment" && after["spec"]["replicas"].is_null() {
            after["spec"]["replicas"] = json!(1);
        }
        if after == before {
            return Object::new(key.kind, &after.to_string());
        }
        if before.is_null() {
            after["metadata"]["uid"] = placeholder_uid(key);
        }
        if after["spec"] != before["spec"] {
            after["metadata"]["generation"] =
                json!(before["metadata"]["generation"].as_i64().unwrap_or(0) + 1);
        }
        let is_released = !after["metadata"]["deletionTimestamp"].is_null()
            && after["metadata"]["finalizers"].as_array().is_none_or(Vec::is_empty);
        let reply = Object::new(key.kind, &self.store(key, before, after));
        if is_released {
            self.store(key, Value::Null, Value::Null);
        }
        reply
    }

    async fn delete(&self, key: &Key, _uid: &str) -> Result<(), ApiError> {
        self.store(key, self.current(key).await?, Value::Null);
        Ok(())
    }
}
