//! Carrying out steps. Every write is conditional on the version that was planned from.

use std::iter::once_with;
use std::sync::Arc;

use kube::core::ObjectMeta;
use serde_json::{Value, json};
use tracing::info;

use super::writer::{Done, Interruption, Writer, failed, pinned};
use crate::cluster::object::Object;
use crate::cluster::server::Write;
use crate::model::key::Key;
use crate::model::plan::Action;
use crate::{
    ApiError, DIGEST_ANNOTATION, Group, NAME_ANNOTATION, NO_VERSION, Problem, Step, Wanted, json,
};

impl Writer<'_> {
    /// What must precede any step: our finalizer on the owner, and our label on its children.
    pub async fn prepare(
        &mut self,
        meta: &ObjectMeta,
        finalizer: Option<&str>,
        unwanted: &[&str],
        unlabelled: &[Arc<Object>],
    ) -> Done {
        let held = || meta.finalizers.iter().flatten().map(String::as_str);
        if let Some(finalizer) = finalizer.filter(|ours| !held().any(|held| held == *ours)) {
            self.set_finalizers(held().chain([finalizer]).collect()).await?;
        } else if held().any(|held| unwanted.contains(&held)) {
            self.release(meta, unwanted).await?;
        }
        for child in unlabelled {
            self.adopt(child).await?;
        }
        Ok(())
    }

    pub async fn release(&mut self, meta: &ObjectMeta, finalizers: &[&str]) -> Done {
        let held = meta.finalizers.iter().flatten().map(String::as_str);
        self.set_finalizers(held.filter(|held| !finalizers.contains(held)).collect()).await
    }

    async fn set_finalizers(&mut self, finalizers: Vec<&str>) -> Done {
        let owner = self.owner.clone();
        self.patch(&owner, json!({"metadata": {"finalizers": finalizers}})).await.map(drop)
    }

    pub async fn run(&mut self, group: &Group) -> Done {
        let Some((key, uid)) = &group.owner else { return self.take(&group.steps).await };
        let other = self.context.cache.get(key).filter(|other| *other.uid == *uid);
        let mut deputy = self.deputy(other.ok_or(Interruption::Replan)?, false);
        let result = deputy.take(&group.steps).await;
        self.changes += deputy.changes;
        self.has_written |= deputy.has_written;
        result
    }

    async fn take(&mut self, steps: &[Step]) -> Done {
        for Step(action) in steps {
            match action {
                Action::Confirm { key, state } => self.confirm(key, state).await?,
                Action::Effect(effect) => self.perform(&**effect).await?,
                Action::CreateUnowned(wanted) => self.create_unowned(wanted).await?,
                Action::DeleteReferenced { key, uid } => self.delete_referenced(key, uid).await?,
                Action::PatchReferenced { key, changes } => {
                    self.patch_referenced(key, changes).await?
                }
                Action::Apply(wanted) | Action::CreateOnce(wanted) => {
                    let key = self.owner.key.beside(wanted.kind, &wanted.name);
                    match self.context.cache.get(&key) {
                        None if matches!(action, Action::CreateOnce(_)) => {
                            self.post(&key, wanted).await?
                        }
                        None => self.create(&key, wanted).await?,
                        Some(live) if !live.is_controlled_by(&self.owner) => {
                            return Err(self.catch_up(&key).await);
                        }
                        Some(_) if matches!(action, Action::CreateOnce(_)) => {}
                        Some(live) => self.update(live, wanted).await?,
                    }
                }
                Action::Replace { changes: None, .. } => {}
                Action::Replace { kind, name, version, changes: Some(changes) } => {
                    let live = self.context.cache.get(&self.owner.key.beside(*kind, name));
                    let live = live.filter(|live| *live.version == *version);
                    self.patch(&*live.ok_or(Interruption::Replan)?, changes.clone()).await?;
                }
                Action::Delete { kind, name, uid } => {
                    self.delete(&self.owner.key.beside(*kind, name), uid).await?;
                }
            }
        }
        Ok(())
    }

    async fn post(&mut self, key: &Key, wanted: &Wanted) -> Done {
        match self.write(key, Write::Create, &self.signed(wanted.body(), wanted), None).await {
            Ok(_) => Ok(()),
            Err(error) if error.code == ApiError::CONFLICT => Err(self.catch_up(key).await),
            Err(error) => Err(failed("create", key, error)),
        }
    }

    async fn create(&mut self, key: &Key, wanted: &Wanted) -> Done {
        if self.is_retry {
            let found = self.context.server.read(key).await.map_err(|e| failed("read", key, e))?;
            if let Some(found) = found {
                return Err(self.claim(Arc::new(found)).await);
            }
        }
        match self.apply(key, wanted, None).await {
            Ok(()) => Ok(()),
            Err(error) if error.code == ApiError::CONFLICT => Err(self.catch_up(key).await),
            Err(error) => Err(failed("create", key, error)),
        }
    }

    async fn update(&mut self, mut live: Arc<Object>, wanted: &Wanted) -> Done {
        let key = live.key.clone();
        if live.is_terminating {
            let (kind, name) = (key.kind.name, &key.name);
            return Err(Interruption::Failed(Problem::waiting(format!(
                "{kind} {name} is being deleted, and is made again once it is gone; if it stays, check its finalizers"
            ))));
        }
        if live.settled_for.get().is_some_and(|digest| **digest == wanted.digest) {
            return Ok(());
        }
        if self.is_settled(&live, wanted).await? {
            let _ = live.settled_for.set(wanted.digest.as_str().into());
            return Ok(());
        }
        // The plan may have seen an older version, or none, and would undo what came since.
        if self.context.cache.stored_at(&key) > self.observed_at {
            return Err(Interruption::Replan);
        }
        live = self.take_over_fields(live).await?;
        let mut result = self.apply(&key, wanted, Some(&live)).await;
        if result.as_ref().is_err_and(|error| error.code == ApiError::INVALID) {
            // An edit by hand can leave fields that clash with ours: a renumbered port of the
            // same name, or a probe of another type. A merge patch replaces their lists whole.
            let body = pinned(self.marked(wanted.body(), wanted), &live);
            if self.write(&key, Write::Merge, &body, Some(&live)).await.is_ok() {
                result = Ok(());
            }
        }
        match result {
            Err(error) => Err(self.interrupted(&key, error).await),
            Ok(()) => Ok(()),
        }
    }

    async fn is_settled(&self, live: &Object, wanted: &Wanted) -> Result<bool, Interruption> {
        let (cached, body) = (live.value(), self.marked(wanted.body(), wanted));
        if json::covers(&cached, &body) && !json::has_additions("", &cached, &body, false) {
            return Ok(true);
        }
        if cached["metadata"]["annotations"][DIGEST_ANNOTATION] != wanted.digest {
            return Ok(false);
        }
        // It was either edited or changed by admission. Only `managedFields` tells, and isn't cached.
        let text = self.context.server.get(&live.key).await;
        let text = text.map_err(|error| failed("read", &live.key, error))?;
        let whole = text.and_then(|text| serde_json::from_str::<Value>(&text).ok());
        let manager = self.context.identity.field_manager;
        Ok(whole.is_some_and(|whole| json::ownership::is_unedited(&whole, &body, manager)))
    }

    async fn apply(
        &mut self,
        key: &Key,
        wanted: &Wanted,
        live: Option<&Object>,
    ) -> Result<(), ApiError> {
        let mut result = Ok(());
        for choice in wanted.first_choice.iter().cloned().chain(once_with(|| wanted.body())) {
            let mut body = self.signed(choice, wanted);
            match live {
                Some(live) => body = pinned(body, live),
                None => body["metadata"]["resourceVersion"] = json!(NO_VERSION),
            }
            result = self.write(key, Write::Apply, &body, live).await.map(|reply| {
                // If a webhook has altered our fields, applying again would not help.
                let cached = self.context.cache.get(key).filter(|c| c.version == reply.version);
                let _ = cached.unwrap_or(reply).settled_for.set(wanted.digest.as_str().into());
            });
            if !result.as_ref().is_err_and(|error| error.code == ApiError::INVALID) {
                break;
            }
        }
        result
    }

    async fn delete(&mut self, key: &Key, uid: &str) -> Done {
        let cached = self.context.cache.get(key);
        if cached.is_none_or(|live| *live.uid != *uid || live.is_terminating) {
            return Ok(());
        }
        match self.context.server.delete(key, uid).await {
            Err(error) if !error.is_stale() => return Err(failed("delete", key, error)),
            Err(_gone_already) => {}
            Ok(()) => info!(child = %key, "deleted"),
        }
        self.context.cache.forget(key, uid);
        self.changes += 1;
        Ok(())
    }

    /// As [`marked`](Self::marked), with the one mark whose absence is no cause for a write.
    fn signed(&self, body: Value, wanted: &Wanted) -> Value {
        let mut body = self.marked(body, wanted);
        body["metadata"]["annotations"][NAME_ANNOTATION] = json!(wanted.name);
        body
    }

    /// `body` with its namespace, its owner and our marks.
    fn marked(&self, mut body: Value, wanted: &Wanted) -> Value {
        json::merge(&mut body, &self.marks());
        let meta = &mut body["metadata"];
        meta["namespace"] = json!(self.owner.key.namespace);
        meta["annotations"][DIGEST_ANNOTATION] = json!(wanted.digest);
        meta["ownerReferences"] = json!([self.owner_reference()]);
        body
    }
}
