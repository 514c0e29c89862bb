//! Runs the operator's real passes on a simulated server, as if each child became ready.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context as _, bail};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::edits::Edit;
use super::simulated::SimulatedServer;
use crate::cluster::apis::{Apis, Availability, Need};
use crate::cluster::cache::Cache;
use crate::cluster::object::Object;
use crate::cluster::references::Interest;
use crate::cluster::server::{Extent, Selector, Write};
use crate::cluster::wake::Wake;
use crate::cluster::watch::Role;
use crate::model::key::Key;
use crate::pass::assembly::Assembly;
use crate::pass::context::Context;
use crate::pass::controller::{AnyMemory, Turn};
use crate::{ApiError, Clients, Mode, Preview, Problem, Target, json};

/// Each turn lets one more stage of children become ready.
const TURN_LIMIT: usize = 1000;

/// What a simulation found, beside what it wrote to its server.
pub(super) struct Results {
    /// Each of the operator's objects, with the problems that it ends on. Its warnings are among
    /// them, as things to wait for.
    pub objects: Vec<(Key, Vec<Problem>)>,
    pub previews: Vec<Preview>,
    /// Referrers, each with an object that it names and that isn't there.
    pub dangling: Vec<(Key, Target)>,
}

pub(super) struct Simulation<'a> {
    operator: &'a Assembly,
    server: Arc<SimulatedServer>,
    context: Context,
    memories: HashMap<Key, AnyMemory>,
    /// The resources that a turn passes over: at first all, and after an edit those that it reaches.
    concerned: Arc<Mutex<BTreeSet<Key>>>,
    was_woken: Arc<AtomicBool>,
}

impl<'a> Simulation<'a> {
    pub async fn new(
        operator: &'a Assembly,
        server: Arc<SimulatedServer>,
        scopes: &[Option<String>],
        mode: Mode,
    ) -> anyhow::Result<Self> {
        let (concerned, was_woken): (Arc<Mutex<BTreeSet<Key>>>, Arc<AtomicBool>) =
            Default::default();
        let concern: Wake = Arc::new({
            let concerned = concerned.clone();
            move |key, _| _ = concerned.lock().insert(key.clone())
        });
        let wake: Wake = Arc::new({
            let (concern, was_woken) = (concern.clone(), was_woken.clone());
            move |key, priority| {
                concern(key, priority);
                was_woken.store(true, Ordering::Relaxed);
            }
        });
        let (identity, fence) = (operator.identity, Arc::default());
        let apis = Arc::new(Apis::new(scopes.into()));
        let context = Context {
            identity,
            clients: Clients { identity, fence, wake, server: server.clone(), live: None },
            previews: Default::default(),
            server: server.clone(),
            cache: Arc::new(Cache::new(operator.kinds(), apis, concern)),
            whole_kinds: operator.whole_kinds(),
            mode,
            deadline: Duration::from_hours(1),
        };
        fill_cache(operator, &context, scopes).await?;
        concerned.lock().extend(context.cache.reconciled_keys());
        Ok(Self { operator, server, context, memories: HashMap::new(), concerned, was_woken })
    }

    /// Runs passes until none changes anything.
    pub async fn settle(&mut self) -> anyhow::Result<Results> {
        let (operator, context) = (self.operator, &self.context);
        for _ in 0..TURN_LIMIT {
            let (mut objects, mut has_moved) = (Vec::new(), false);
            for key in context.cache.reconciled_keys() {
                let is_concerned = self.concerned.lock().contains(&key);
                let controller = operator.controller_of(key.kind).filter(|_| is_concerned);
                let Some(controller) = controller else { continue };
                let memory = self.memories.entry(key.clone()).or_default();
                let mut end = controller.pass(context, &key, Turn::default(), memory).await;
                end.problems.extend(end.warnings.into_iter().map(Problem::waiting));
                has_moved |= end.has_moved;
                has_moved |= make_children_ready(operator, context, &key).await?;
                objects.push((key, end.problems));
            }
            if !self.was_woken.swap(false, Ordering::Relaxed) && !has_moved {
                let mut dangling = context.cache.referrers.all();
                dangling.retain(|(_, target)| context.cache.target(target).is_none());
                let previews = std::mem::take(&mut *context.previews.lock());
                return Ok(Results { objects, previews, dangling });
            }
        }
        bail!("the objects never settle; this is a bug in the operator")
    }

    /// Makes a user's edits, and leaves all that has happened so far out of the next results.
    pub async fn edit(&mut self, edits: &[Edit]) -> anyhow::Result<()> {
        self.server.begin_anew();
        self.concerned.lock().clear();
        let (cache, watches) = (&self.context.cache, self.operator.watches());
        for Edit { key, before, after } in edits {
            let object = Arc::new(self.server.edit(key, before, after).await?);
            // So that it reads the world outside as it is, and not as it was pretended to be.
            self.memories.remove(key);
            self.concerned.lock().insert(key.clone());
            for watch in watches.iter().filter(|watch| watch.kind == key.kind) {
                match watch.role {
                    Role::Reconciled | Role::Shared { .. } => cache.remember(object.clone()),
                    Role::Referrers(targets) => {
                        let news = cache.referrers.set(key, targets.0(&object), false);
                        news.iter().for_each(|target| cache.wake_target(target));
                    }
                    Role::Referenced { .. } | Role::Listed => {
                        cache.references.expire(&Interest::Named(key.clone()));
                        cache.references.expire(&Interest::Listed(key.beside(key.kind, "")));
                    }
                    Role::Children | Role::Leases(_) => {}
                }
            }
        }
        Ok(())
    }
}

async fn fill_cache(
    operator: &Assembly,
    context: &Context,
    scopes: &[Option<String>],
) -> anyhow::Result<()> {
    for watch in operator.watches() {
        let selector = match watch.role {
            Role::Reconciled | Role::Referrers(_) | Role::Listed => Selector::All,
            Role::Shared { only, .. } => only.map_or(Selector::All, Selector::Name),
            Role::Children => Selector::children_of(&operator.identity),
            // Only to learn whether the API is there: no object has this name.
            Role::Referenced { .. }
                if watch.need == Need::Optional && context.mode == Mode::Diff =>
            {
                Selector::Name("-")
            }
            Role::Referenced { .. } | Role::Leases(_) => continue,
        };
        for namespace in watch.scopes(scopes).iter().map(Option::as_deref) {
            let id = context.cache.apis.add(watch.kind, namespace.map(String::from), watch.need);
            let is_optional = watch.need == Need::Optional;
            let (mut objects, server) = (Vec::new(), &context.server);
            let keep = &mut |it| objects.push(it);
            let listed = server.visit(watch.kind, namespace, selector, Extent::Whole, keep).await;
            match listed.map(|()| objects) {
                Err(error) if is_optional => {
                    let is_absent = error.code == ApiError::NOT_FOUND;
                    let state = if is_absent {
                        Availability::Absent
                    } else {
                        Availability::Unavailable(error)
                    };
                    context.cache.set_availability(&id, state);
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
                        && is_optional
                        && watch.role != Role::Children
                        && context.mode == Mode::Render =>
                {
                    context.cache.set_availability(&id, Availability::Absent);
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
