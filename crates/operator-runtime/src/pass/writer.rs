//! The writes of one pass, and the marks that they put on children.

use std::sync::Arc;

use serde_json::{Value, json};
use tracing::info;

use super::context::Context;
use crate::cluster::object::Object;
use crate::cluster::server::Write;
use crate::model::key::Key;
use crate::model::plan::Expected;
use crate::{ApiError, MANAGED_BY_LABEL, OWNER_ANNOTATION, Preview, Problem};

pub(super) struct Writer<'a> {
    pub context: &'a Context,
    pub owner: Arc<Object>,
    pub is_retry: bool,
    /// The cache's clock when this round began to observe.
    pub observed_at: u64,
    /// Counts the writes that changed something.
    pub changes: usize,
    pub has_written: bool,
    /// What live reads have confirmed in this round.
    pub confirmed: Vec<(Key, Expected)>,
    /// The effects of this pass.
    pub performed: Vec<Preview>,
}

pub(super) enum Interruption {
    /// The plan rested on a wrong view, which has been corrected.
    Replan,
    Failed(Problem),
}

pub(super) type Done = Result<(), Interruption>;

pub(super) fn failed(verb: &str, key: &Key, error: ApiError) -> Interruption {
    Interruption::Failed(error.into_problem(format_args!("{verb} {} {}", key.kind.name, key.name)))
}

/// Makes a write of `body` fail unless it meets this very version of `object`.
pub(super) fn pinned(mut body: Value, object: &Object) -> Value {
    body["metadata"]["uid"] = json!(object.uid);
    body["metadata"]["resourceVersion"] = json!(object.version);
    body
}

impl<'a> Writer<'a> {
    pub fn new(context: &'a Context, owner: Arc<Object>, is_retry: bool) -> Self {
        let (observed_at, changes, has_written, confirmed, performed) = Default::default();
        Self { context, owner, is_retry, observed_at, changes, has_written, confirmed, performed }
    }

    /// A writer for one group of this round's plan.
    pub fn deputy(&self, owner: Arc<Object>, is_retry: bool) -> Self {
        Self { observed_at: self.observed_at, ..Self::new(self.context, owner, is_retry) }
    }

    pub async fn write(
        &mut self,
        key: &Key,
        how: Write,
        body: &Value,
        live: Option<&Object>,
    ) -> Result<Arc<Object>, ApiError> {
        let pending = self.context.cache.begin_write(key);
        let reply = Arc::new(self.context.server.write(key, how, body).await?);
        pending.finish(reply.clone());
        if live.is_none_or(|live| live.version != reply.version) {
            info!(child = %key, "{}", if live.is_some() { "updated" } else { "created" });
            self.changes += 1;
            self.has_written = true;
        }
        Ok(reply)
    }

    pub fn marks(&self) -> Value {
        let key = &self.owner.key;
        json!({"metadata": {
            "labels": {MANAGED_BY_LABEL: self.context.identity.name},
            "annotations": {OWNER_ANNOTATION: key.as_owner()},
        }})
    }

    pub fn owner_reference(&self) -> Value {
        let key = &self.owner.key;
        json!({
            "apiVersion": self.owner.api_version(),
            "kind": key.kind.name,
            "name": key.name,
            "uid": self.owner.uid,
            "controller": true,
            "blockOwnerDeletion": true,
        })
    }
}
