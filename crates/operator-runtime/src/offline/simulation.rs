//! Runs the operator's real passes on a simulated server, as if each child became ready.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context as _, bail};
use serde_json::{Value, json};

use super::simulated::SimulatedServer;
use crate::cluster::Wake;
use crate::cluster::cache::Cache;
use crate::cluster::kind::Role;
use crate::cluster::object::{Key, Object};
use crate::cluster::referrers::Target;
use crate::cluster::server::{ApiError, NAME_FIELD, Write};
use crate::operator::Assembly;
use crate::pass::{Context, Turn};
use crate::{MANAGED_BY_LABEL, Mode, Outside, Preview, Problem, json};

/// Each turn lets one more stage of children become ready.
const TURN_LIMIT: usize = 1000;

/// What a simulation found, beside what it wrote to its server.
pub(super) struct Results {
    /// Each of the operator's objects, with the problems that it ends on.
    pub objects: Vec<(Key, Vec<Problem>)>,
    pub previews: Vec<Preview>,
    /// Referrers, each with an object that it names and that isn't there.
    pub dangling: Vec<(Key, Target)>,
}

pub(super) async fn run(
    operator: &Assembly,
    server: Arc<SimulatedServer>,
    scopes: &[Option<String>],
    mode: Mode,
) -> anyhow::Result<Results> {
    let nobody: Wake = Arc::new(|_| {});
    let cache = Arc::new(Cache::new(operator.kinds(), nobody));
    let was_woken = Arc::new(AtomicBool::new(false));
    let wake: Wake = Arc::new({
        let was_woken = was_woken.clone();
        move |_| was_woken.store(true, Ordering::Relaxed)
    });
    let (identity, fence) = (operator.identity, Arc::default());
    let context = Context {
        identity,
        outside: Outside { identity, fence, wake, server: server.clone(), live: None },
        scopes: scopes.into(),
        previews: Default::default(),
        server,
        references: cache.references.clone(),
        cache,
        whole_kinds: operator.whole_kinds(),
        mode,
        deadline: Duration::from_hours(1),
    };
    fill_cache(operator, &context, scopes).await?;

    for _ in 0..TURN_LIMIT {
        let (mut objects, mut has_moved) = (Vec::new(), false);
        context.previews.lock().clear();
        for key in context.cache.reconciled_keys() {
            let Some(controller) = operator.controller_of(key.kind) else { continue };
            let end = controller.pass(&context, &key, Turn::default()).await;
            has_moved |= end.has_moved;
            has_moved |= make_children_ready(operator, &context, &key).await?;
            objects.push((key, end.problems));
        }
        if !was_woken.swap(false, Ordering::Relaxed) && !has_moved {
            let mut dangling = context.cache.referrers.all();
            dangling.retain(|(_, target)| context.cache.target(target).is_none());
            return Ok(Results { objects, previews: context.previews.into_inner(), dangling });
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
            Role::Reconciled | Role::Referrers(_) => None,
            Role::Shared { only, .. } => only.map(|name| (NAME_FIELD, name)),
            Role::Children => Some((MANAGED_BY_LABEL, operator.identity.name)),
            // Only to learn whether the API is there: no object has this name.
            Role::Referenced { .. } if watch.is_fallible && context.mode == Mode::Diff => {
                Some((NAME_FIELD, "-"))
            }
            Role::Referenced { .. } => continue,
        };
        for namespace in watch.scopes(scopes).iter().map(Option::as_deref) {
            match context.server.list(watch.kind, namespace, label).await {
                Err(error)
                    if watch.is_fallible
                        || (watch.is_optional
                            && matches!(error.code, ApiError::NOT_FOUND | ApiError::FORBIDDEN)) =>
                {
                    context.cache.set_outage(watch.kind, namespace, Some(&error));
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
                    let absent = ApiError { code: ApiError::NOT_FOUND, message: String::new() };
                    context.cache.set_outage(watch.kind, namespace, Some(&absent));
                }
                listed => {
                    let objects =
                        listed.with_context(|| format!("could not list {}", watch.kind.plural))?;
                    for object in objects {
                        match watch.role {
                            Role::Referrers(targets) => {
                                context.cache.referrers.set(
                                    &object.key,
                                    targets.0(&object),
                                    object.is_terminating,
                                );
                            }
                            _ => context.cache.remember(Arc::new(object)),
                        }
                    }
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
