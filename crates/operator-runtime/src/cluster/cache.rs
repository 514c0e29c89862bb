//! The operator's own objects and their children.
//!
//! Replies to our writes go in too, so a pass always sees what the one before it did.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use super::apis::{Apis, Availability, WatchId};
use super::leases::Leases;
use super::object::{Object, Owner, ordinal};
use super::references::References;
use super::referrers::{Referrers, Target, Targets};
use super::wake::{Priority, Wake};
use super::watcher::{Change, Consumer};
use crate::Kind;
use crate::model::key::Key;

/// What one watch covers: a kind, in one namespace or in all.
type Scope = (Kind, Option<Arc<str>>);

pub(crate) struct Cache {
    reconciled: Vec<Kind>,
    wake: Wake,
    /// Told of every change, since objects may depend on others that are cached.
    pub references: Arc<References>,
    pub referrers: Referrers,
    pub leases: Arc<Leases>,
    pub apis: Arc<Apis>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    objects: BTreeMap<Key, Entry>,
    /// By [`family_of`].
    children: HashMap<Box<str>, Vec<Arc<Object>>>,
    /// The objects that carry a finalizer of ours.
    held: BTreeSet<Key>,
    /// The version that each watch has reached.
    positions: HashMap<Scope, u64>,
    /// Counts stores, to tell which came after a list began.
    clock: u64,
    being_written: HashSet<Key>,
    status_schemas: HashMap<Kind, Arc<Value>>,
}

struct Entry {
    object: Arc<Object>,
    stored_at: u64,
}

impl State {
    fn get(&self, key: &Key) -> Option<Arc<Object>> {
        self.objects.get(key).map(|entry| entry.object.clone())
    }

    fn remove(&mut self, key: &Key) -> Option<Arc<Object>> {
        let old = self.objects.remove(key)?.object;
        self.held.remove(key);
        if let Some(family) = family_of(&old)
            && let Some(siblings) = self.children.get_mut(&family)
        {
            siblings.retain(|sibling| !Arc::ptr_eq(sibling, &old));
            if siblings.is_empty() {
                self.children.remove(&family);
            }
        }
        Some(old)
    }

    fn insert(&mut self, object: Arc<Object>) -> Option<Arc<Object>> {
        let old = self.remove(&object.key);
        old.iter().for_each(|old| object.succeed(old));
        if let Some(family) = family_of(&object) {
            self.children.entry(family).or_default().push(object.clone());
        }
        if object.held_for.is_some() {
            self.held.insert(object.key.clone());
        }
        self.clock += 1;
        self.objects.insert(object.key.clone(), Entry { object, stored_at: self.clock });
        old
    }

    fn within(&self, (kind, namespace): Scope) -> impl Iterator<Item = &Arc<Object>> {
        let first = Key::new(kind, namespace.as_deref().unwrap_or_default(), "");
        let objects = self.objects.range(first..).map(|(_, entry)| &entry.object);
        objects.take_while(move |it| {
            it.key.kind == kind && namespace.as_ref().is_none_or(|only| *only == it.key.namespace)
        })
    }

    fn keys_in(&self, scope: &Scope) -> Vec<Key> {
        self.within(scope.clone()).map(|object| object.key.clone()).collect()
    }
}

/// Its controller's UID, or for an orphan the namespace and the owner that its marks name.
fn family_of(child: &Object) -> Option<Box<str>> {
    let of_orphan = || Some(orphanage(&child.key.namespace, child.orphan_of.as_ref()?));
    child.controller.as_ref().map(|owner| owner.uid.clone()).or_else(of_orphan)
}

fn orphanage(namespace: &str, owner: &str) -> Box<str> {
    format!("{namespace}/{owner}").into()
}

fn scopes_of(key: &Key) -> [Scope; 2] {
    [(key.kind, None), (key.kind, Some(key.namespace.clone()))]
}

impl Cache {
    pub fn new(reconciled: Vec<Kind>, apis: Arc<Apis>, wake: Wake) -> Self {
        let references = Arc::new(References::new(wake.clone()));
        Self {
            reconciled,
            wake,
            references,
            referrers: Referrers::default(),
            leases: Arc::default(),
            apis,
            state: Mutex::default(),
        }
    }

    pub fn get(&self, key: &Key) -> Option<Arc<Object>> {
        self.state.lock().get(key)
    }

    /// The children of one kind that `owner` controls, by name.
    pub fn children(&self, owner: &Object, kind: Kind) -> Vec<Arc<Object>> {
        let state = self.state.lock();
        let all = state.children.get(&owner.uid).into_iter().flatten();
        let is_wanted = |key: &Key| key.kind == kind && key.namespace == owner.key.namespace;
        let mut children: Vec<_> = all.filter(|child| is_wanted(&child.key)).cloned().collect();
        children.sort_by(|a, b| a.key.name.cmp(&b.key.name));
        children
    }

    /// The objects that have no controller, and our marks for an owner of this name.
    pub fn orphans(&self, owner: &Key) -> Vec<Arc<Object>> {
        let family = orphanage(&owner.namespace, &owner.as_owner());
        self.state.lock().children.get(&family).cloned().unwrap_or_default()
    }

    /// The objects of a kind in a namespace, or in all, by name.
    pub fn all(&self, kind: Kind, namespace: Option<Arc<str>>) -> Vec<Arc<Object>> {
        self.state.lock().within((kind, namespace)).cloned().collect()
    }

    pub fn count(&self, kind: Kind, namespace: Arc<str>) -> usize {
        self.state.lock().within((kind, Some(namespace))).count()
    }

    /// The objects that carry a finalizer of ours for an owner of this name.
    pub fn held_for(&self, owner: &Key) -> Vec<Arc<Object>> {
        let (state, name) = (self.state.lock(), owner.as_owner());
        let held = state.held.iter().filter(|key| key.namespace == owner.namespace);
        let held = held.filter_map(|key| state.get(key));
        held.filter(|object| object.held_for.as_deref() == Some(&name)).collect()
    }

    /// Every object of the operator's own kinds.
    pub fn reconciled_keys(&self) -> Vec<Key> {
        let state = self.state.lock();
        self.reconciled.iter().flat_map(|kind| state.keys_in(&(*kind, None))).collect()
    }

    /// Records whether a watch's API can be used, and wakes the objects that this concerns.
    pub fn set_availability(&self, watch: &WatchId, state: Availability) {
        for scope in self.apis.set(watch, state) {
            self.reconciled.iter().for_each(|kind| self.wake_all(*kind, scope.as_deref()));
        }
    }

    /// Counts stores. A request that begins now is later than every one that has been counted.
    pub fn clock(&self) -> u64 {
        self.state.lock().clock
    }

    /// The [`clock`](Self::clock) when the object's present version was stored.
    pub fn stored_at(&self, key: &Key) -> u64 {
        self.state.lock().objects.get(key).map_or(u64::MAX, |entry| entry.stored_at)
    }

    /// The `status` schema of the CRD that is installed, where we may read it.
    pub fn status_schema(&self, kind: Kind) -> Option<Arc<Value>> {
        self.state.lock().status_schemas.get(&kind).cloned()
    }

    pub fn set_status_schema(&self, kind: Kind, schema: Value) {
        let schema = Arc::new(schema);
        let old = self.state.lock().status_schemas.insert(kind, schema.clone());
        if old != Some(schema) {
            self.wake_all(kind, None);
        }
    }

    pub fn wake_all(&self, kind: Kind, namespace: Option<&str>) {
        for object in self.all(kind, namespace.map(Arc::from)) {
            let priority =
                if object.has_unseen_edit() { Priority::Edit } else { Priority::Backlog };
            (self.wake)(&object.key, priority);
        }
        // Their owners may have gone unseen, and only a pass lets them go.
        let held = Vec::from_iter(self.state.lock().held.iter().cloned());
        for key in held.iter().filter(|key| namespace.is_none_or(|it| *key.namespace == *it)) {
            let child = self.get(key);
            let owner = child.as_ref().and_then(|it| it.held_for.as_deref()?.split_once('/'));
            if let Some((_, name)) = owner.filter(|(owner, _)| *owner == kind.name) {
                (self.wake)(&key.beside(kind, name), Priority::Backlog);
            }
        }
    }

    /// Wakes the operator's object of this namespace and name, if there is one.
    pub fn wake_target(&self, target: &Target) {
        self.target(target).iter().for_each(|key| (self.wake)(key, Priority::Change));
    }

    pub fn target(&self, (namespace, name): &Target) -> Option<Key> {
        let mut keys = self.reconciled.iter().map(|kind| Key::new(*kind, namespace, name));
        keys.find(|key| self.get(key).is_some())
    }

    /// Stores the reply to a request of ours, unless the watch has already passed it.
    pub fn remember(&self, object: Arc<Object>) {
        let mut state = self.state.lock();
        let positions = scopes_of(&object.key).map(|scope| state.positions.get(&scope).copied());
        let cached = state.get(&object.key).map(|cached| cached.ordinal());
        if positions.into_iter().chain([cached]).flatten().all(|seen| seen < object.ordinal()) {
            let old = state.insert(object.clone());
            drop(state);
            self.references.touch(old.as_deref(), Some(&object));
        }
    }

    /// Drops an object that we know to be gone.
    pub fn forget(&self, key: &Key, uid: &str) {
        let mut state = self.state.lock();
        if state.get(key).is_some_and(|cached| *cached.uid == *uid) {
            let old = state.remove(key);
            drop(state);
            self.references.touch(old.as_deref(), None);
        }
    }

    /// Holds back wakes for `key` during a write, whose echo may arrive before its reply.
    pub fn begin_write(&self, key: &Key) -> PendingWrite<'_> {
        let mut state = self.state.lock();
        state.being_written.insert(key.clone());
        PendingWrite { cache: self, key: key.clone(), known: state.get(key) }
    }

    /// Wakes the object itself, if it is reconciled, and its owner.
    pub fn wake_for(&self, object: &Object, priority: Priority) {
        if self.reconciled.contains(&object.key.kind) {
            (self.wake)(&object.key, priority);
        }
        let controller = object.controller.as_ref().map(|owner| (&*owner.kind, &*owner.name));
        let named = object.held_for.as_deref().or(object.orphan_of.as_deref());
        for (kind, name) in controller.into_iter().chain(named.and_then(|it| it.split_once('/'))) {
            if let Some(kind) = self.reconciled.iter().find(|ours| ours.name == kind) {
                (self.wake)(&object.key.beside(*kind, name), priority.max(Priority::Change));
            }
        }
    }

    /// Sets or removes an object as of `version`, unless we have stored a later one.
    ///
    /// A list gives the clock `since` which a store counts: a restored server's is older than any.
    fn observe(&self, key: &Key, new: Option<Arc<Object>>, version: u64, since: Option<u64>) {
        let mut state = self.state.lock();
        if let Some(Entry { object, stored_at }) = state.objects.get(key) {
            let is_same = new.as_ref().is_some_and(|new| new.is_same_as(object));
            if is_same || (*stored_at > since.unwrap_or(0) && object.ordinal() > version) {
                return;
            }
        }
        let old = match &new {
            Some(new) => state.insert(new.clone()),
            None => state.remove(key),
        };
        let is_held_back = state.being_written.contains(key);
        drop(state);
        self.references.touch(old.as_deref(), new.as_deref());
        if !is_held_back {
            let is_backlog = since.is_some() && old.is_none();
            let priority = if is_backlog { Priority::Backlog } else { Priority::Edit };
            old.iter().chain(&new).for_each(|object| self.wake_for(object, priority));
        }
    }

    /// Keeps the cache in step with one watch.
    ///
    /// Anyone may copy our marks. So of an object that none of our kinds owns, a watch
    /// `of_children` keeps at most an outline, and a pass that wants its name reads it then.
    pub fn consumer(
        self: Arc<Self>,
        kind: Kind,
        namespace: Option<String>,
        of_children: bool,
    ) -> Consumer {
        let reconciled = self.reconciled.clone();
        let kept = move |object: &Arc<Object>| {
            let is_ours = |owner: &Owner| reconciled.iter().any(|ours| *ours.name == *owner.kind);
            let is_whole = !of_children
                || object.held_for.is_some()
                || object.controller.as_ref().is_some_and(is_ours);
            match is_whole {
                true => Some(object.clone()),
                false => {
                    object.orphan_of.as_ref().and_then(|_| object.outline().ok().map(Arc::new))
                }
            }
        };
        self.keeping(kind, namespace, kept)
    }

    /// As [`consumer`](Self::consumer), with what `kept` leaves of each object.
    pub fn keeping(
        self: Arc<Self>,
        kind: Kind,
        namespace: Option<String>,
        kept: impl Fn(&Arc<Object>) -> Option<Arc<Object>> + Send + Sync + 'static,
    ) -> Consumer {
        let scope: Scope = (kind, namespace.as_deref().map(Arc::from));
        let (mut listed, mut list_began) = (BTreeSet::new(), 0);
        Box::new(move |change| {
            let position = match change {
                Change::ListStarted => {
                    (listed, list_began) = (BTreeSet::new(), self.state.lock().clock);
                    return Ok(());
                }
                Change::Listed(text) => {
                    let object = Arc::new(Object::new(kind, text)?);
                    if let Some(kept) = kept(&object) {
                        listed.insert(object.key.clone());
                        self.observe(&object.key, Some(kept), object.ordinal(), Some(list_began));
                    }
                    return Ok(());
                }
                Change::ListEnded(version) => {
                    let (cached, listed) =
                        (self.state.lock().keys_in(&scope), std::mem::take(&mut listed));
                    for key in cached.iter().filter(|key| !listed.contains(key)) {
                        self.observe(key, None, ordinal(version), Some(list_began));
                    }
                    ordinal(version)
                }
                Change::Changed(text) | Change::Deleted(text) => {
                    let object = Arc::new(Object::new(kind, text)?);
                    let new = matches!(change, Change::Changed(_)).then(|| kept(&object)).flatten();
                    self.observe(&object.key, new, object.ordinal(), None);
                    object.ordinal()
                }
                Change::Unavailable(_) => return Ok(()),
                Change::Absent => {
                    let cached = self.state.lock().keys_in(&scope);
                    cached.iter().for_each(|key| self.observe(key, None, u64::MAX, None));
                    return Ok(());
                }
            };
            self.state.lock().positions.insert(scope.clone(), position);
            Ok(())
        })
    }

    /// Keeps the referrers in step with one watch.
    pub fn referrers_consumer(
        self: Arc<Self>,
        kind: Kind,
        namespace: Option<String>,
        targets: Targets,
    ) -> Consumer {
        let mut unlisted = BTreeSet::new();
        Box::new(move |change| {
            let set = |key: &Key, targets, is_terminating| {
                self.referrers
                    .set(key, targets, is_terminating)
                    .iter()
                    .for_each(|it| self.wake_target(it));
            };
            let known = || self.referrers.keys_in(kind, namespace.as_deref());
            let forget =
                |keys: BTreeSet<Key>| keys.iter().for_each(|key| set(key, BTreeSet::new(), false));
            match change {
                Change::ListStarted => unlisted = known(),
                Change::Listed(text) | Change::Changed(text) => {
                    let object = Object::new(kind, text)?;
                    unlisted.remove(&object.key);
                    set(&object.key, targets.0(&object), object.is_terminating);
                }
                Change::Deleted(text) => forget([Object::new(kind, text)?.key].into()),
                Change::ListEnded(_) => forget(std::mem::take(&mut unlisted)),
                Change::Absent => forget(known()),
                Change::Unavailable(_) => {}
            }
            Ok(())
        })
    }
}

/// A write under way. When it ends, any change that was not ours wakes whom it concerns.
pub(crate) struct PendingWrite<'a> {
    cache: &'a Cache,
    key: Key,
    known: Option<Arc<Object>>,
}

impl PendingWrite<'_> {
    pub fn finish(mut self, reply: Arc<Object>) {
        self.cache.remember(reply.clone());
        self.known = Some(reply);
    }
}

impl Drop for PendingWrite<'_> {
    fn drop(&mut self) {
        let mut state = self.cache.state.lock();
        state.being_written.remove(&self.key);
        let cached = state.get(&self.key);
        drop(state);
        if cached.as_ref().map(|o| &o.version) != self.known.as_ref().map(|o| &o.version) {
            let versions = self.known.iter().chain(&cached);
            versions.for_each(|object| self.cache.wake_for(object, Priority::Edit));
        }
    }
}

#[cfg(test)]
mod tests;
