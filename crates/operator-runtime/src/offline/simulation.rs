//! Runs the operator's real passes on a simulated server, as if each child became ready.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, bail};
use serde_json::{Value, json};

use super::simulated::SimulatedServer;
use crate::cluster::Wake;
use crate::cluster::cache::Cache;
use crate::cluster::kind::Role;
use crate::cluster::object::{Key, Object};
use crate::cluster::server::{ApiError, NAME_FIELD, Write};
use crate::operator::Assembly;
use crate::pass::Context;
use crate::{MANAGED_BY_LABEL, Mode, Problem, json};

/// Each turn lets one more stage of children become ready.
const TURN_LIMIT: usize = 1000;

/// Gives each of the operator's objects with the problems that it ends on.
pub(super) async fn run(
    operator: &Assembly,
    server: Arc<SimulatedServer>,
    scopes: &[Option<String>],
    mode: Mode,
) -> anyhow::Result<Vec<(Key, Vec<Problem>)>> {
    let nobody: Wake = Arc::new(|_| {});
    let cache = Arc::new(Cache::new(operator.kinds(), nobody));
    let context = Context {
        identity: operator.identity,
        server,
        references: cache.references.clone(),
        cache,
        whole_kinds: operator.whole_kinds(),
        mode,
        deadline: Duration::from_hours(1),
    };
    fill_cache(operator, &context, scopes).await?;

    for _ in 0..TURN_LIMIT {
        let (mut problems, mut has_moved) = (Vec::new(), false);
        for key in context.cache.reconciled_keys() {
            let Some(controller) = operator.controller_of(key.kind) else { continue };
            let end = controller.pass(&context, &key, false).await;
            has_moved |= end.has_moved;
            has_moved |= make_children_ready(operator, &context, &key).await?;
            problems.push((key, end.problems));
        }
        if !has_moved {
            return Ok(problems);
        }
    }
    bail!("the objects never settle; this is a bug in the operator")
}

async fn fill_cache(
    operator: &Assembly,
    context: &Context,
    scopes: &[Option<String>],
) -> anyhow::Result<()> {
    for watch in operator.watches() {
        let label = match watch.role {
            Role::Reconciled => None,
            Role::Shared { only, .. } => only.map(|name| (NAME_FIELD, name)),
            Role::Children => Some((MANAGED_BY_LABEL, operator.identity.name)),
            Role::Referenced { .. } => continue,
        };
        for namespace in watch.scopes(scopes).iter().map(Option::as_deref) {
            match context.server.list(watch.kind, namespace, label).await {
                Err(error)
                    if watch.is_optional
                        && matches!(error.code, ApiError::NOT_FOUND | ApiError::FORBIDDEN) =>
                {
                    context.cache.set_served(watch.kind, namespace, false);
                }
                Err(error) if error.code == ApiError::NOT_FOUND => {
                    bail!(
                        "the cluster has no {} API; check the context, or install the CRD",
                        watch.kind.name
                    );
                }
                // Offline, the files tell which optional APIs the user's cluster has.
                Ok(none)
                    if none.is_empty()
                        && watch.is_optional
                        && watch.role != Role::Children
                        && context.mode == Mode::Render =>
                {
                    context.cache.set_served(watch.kind, namespace, false);
                }
                listed => {
                    let objects =
                        listed.with_context(|| format!("could not list {}", watch.kind.plural))?;
                    objects.into_iter().for_each(|object| context.cache.remember(Arc::new(object)));
                }
            }
        }
    }
    Ok(())
}

/// Says whether any child wasn't ready yet.
async fn make_children_ready(
    operator: &Assembly,
    context: &Context,
    owner: &Key,
) -> anyhow::Result<bool> {
    let Some(owner) = context.cache.get(owner) else { return Ok(false) };
    let mut has_moved = false;
    for watch in operator.watches().iter().filter(|watch| watch.role == Role::Children) {
        for child in context.cache.children(&owner, watch.kind) {
            if let Some(status) = missing_readiness(&child) {
                let ready = context.server.write(&child.key, Write::MergeStatus, &status).await?;
                context.cache.remember(Arc::new(ready));
                has_moved = true;
            }
        }
    }
    Ok(has_moved)
}

fn missing_readiness(child: &Object) -> Option<Value> {
    let object = child.value();
    let replicas = &object["spec"]["replicas"];
    let status = match child.key.kind.name {
        "Deployment" => json!({"status": {
            "observedGeneration": child.generation,
            "replicas": replicas,
            "updatedReplicas": replicas,
            "readyReplicas": replicas,
            "availableReplicas": replicas,
        }}),
        "Job" => json!({"status": {"succeeded": 1}}),
        _ => return None,
    };
    (!json::covers(&object, &status)).then_some(status)
}
