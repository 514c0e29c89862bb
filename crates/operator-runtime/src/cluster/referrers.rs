//! Other people's objects that name ours, in any namespace. Only the names are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::Mutex;

use super::cache::Cache;
use super::kind::Kind;
use super::object::{Key, Object};
use super::watch::{Change, Consumer};
use crate::KubeObject;

/// The namespace and name of one of the operator's objects.
pub type Target = (String, String);

/// A kind whose objects name the operator's own.
pub trait Refers: KubeObject {
    fn targets(&self) -> BTreeSet<Target>;
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Referrer {
    pub kind: &'static str,
    pub namespace: String,
    pub name: String,
    pub is_terminating: bool,
}

impl Referrer {
    fn new(key: &Key, is_terminating: bool) -> Self {
        let (namespace, name) = (key.namespace.to_string(), key.name.to_string());
        Self { kind: key.kind.name, namespace, name, is_terminating }
    }

    pub(crate) fn of(object: &Object) -> Self {
        Self::new(&object.key, object.is_terminating)
    }
}

/// [`Refers::targets`] with its type erased.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Targets(pub fn(&Object) -> BTreeSet<Target>);

impl Targets {
    pub fn of<K: Refers>() -> Self {
        Self(|object| object.parse::<K>().map(|object| object.targets()).unwrap_or_default())
    }
}

/// A kind has one way to be read, so a watch's kind tells it from another.
impl PartialEq for Targets {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Targets {}

#[derive(Default)]
pub(crate) struct Referrers(Mutex<Index>);

#[derive(Default)]
struct Index {
    /// With whether each referrer is terminating.
    by_target: BTreeMap<Target, BTreeMap<Key, bool>>,
    by_referrer: BTreeMap<Key, (BTreeSet<Target>, bool)>,
}

impl Referrers {
    pub fn of(&self, kind: Kind, target: &Key) -> Vec<Referrer> {
        let (index, target) =
            (self.0.lock(), (target.namespace.to_string(), target.name.to_string()));
        let all = index.by_target.get(&target).into_iter().flatten();
        all.filter(|(key, _)| key.kind == kind)
            .map(|(key, going)| Referrer::new(key, *going))
            .collect()
    }

    /// Every reference, as its referrer and its target.
    pub fn all(&self) -> Vec<(Key, Target)> {
        let index = self.0.lock();
        let pairs = index.by_referrer.iter().flat_map(|(key, (targets, _))| {
            targets.iter().map(|target| (key.clone(), target.clone()))
        });
        pairs.collect()
    }

    /// Records what a referrer names now, and gives the targets for which that is news.
    pub fn set(
        &self,
        key: &Key,
        targets: BTreeSet<Target>,
        is_terminating: bool,
    ) -> BTreeSet<Target> {
        let index = &mut *self.0.lock();
        let (old, was_terminating) = index.by_referrer.remove(key).unwrap_or_default();
        for target in old.difference(&targets) {
            if let Some(referrers) = index.by_target.get_mut(target) {
                referrers.remove(key);
                if referrers.is_empty() {
                    index.by_target.remove(target);
                }
            }
        }
        for target in &targets {
            index.by_target.entry(target.clone()).or_default().insert(key.clone(), is_terminating);
        }
        let news =
            if was_terminating == is_terminating { &old ^ &targets } else { &old | &targets };
        if !targets.is_empty() {
            index.by_referrer.insert(key.clone(), (targets, is_terminating));
        }
        news
    }

    fn keys_in(&self, kind: Kind, namespace: Option<&str>) -> BTreeSet<Key> {
        let is_inside =
            |key: &&Key| key.kind == kind && namespace.is_none_or(|only| *only == *key.namespace);
        self.0.lock().by_referrer.keys().filter(is_inside).cloned().collect()
    }
}

/// Keeps the cache's referrers in step with one watch.
pub(crate) fn consumer(
    cache: Arc<Cache>,
    kind: Kind,
    namespace: Option<String>,
    targets: Targets,
) -> Consumer {
    let mut unlisted = BTreeSet::new();
    Box::new(move |change| {
        let set = |key: &Key, targets, is_terminating| {
            cache
                .referrers
                .set(key, targets, is_terminating)
                .iter()
                .for_each(|it| cache.wake_target(it));
        };
        let known = || cache.referrers.keys_in(kind, namespace.as_deref());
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
            Change::Unavailable(_) => forget(known()),
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Pod;

    use super::*;

    #[test]
    fn only_the_targets_that_a_change_concerns_hear_of_it() {
        let (referrers, kind) = (Referrers::default(), Kind::of::<Pod>());
        let user = Key::new(kind, "apps", "user");
        let named =
            |names: &[&str]| names.iter().map(|name| ("db".into(), (*name).into())).collect();
        assert_eq!(referrers.set(&user, named(&["a", "b"]), false), named(&["a", "b"]));
        assert_eq!(referrers.set(&user, named(&["b", "c"]), false), named(&["a", "c"]));
        assert_eq!(referrers.set(&user, named(&["b", "c"]), true), named(&["b", "c"]));
        assert_eq!(referrers.of(kind, &Key::new(kind, "db", "b")), [Referrer::new(&user, true)]);
        assert_eq!(referrers.of(kind, &Key::new(kind, "apps", "b")), []);
        referrers.set(&user, BTreeSet::new(), false);
        assert!(referrers.0.lock().by_target.is_empty() && referrers.all().is_empty());
    }
}
