//! Other people's objects that name ours, in any namespace. Only the names are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::object::Object;
use super::server::{Extent, Selector, Server};
use crate::model::key::Key;
use crate::{ApiError, Kind, KubeObject};

/// How long a list may vouch that an object has no referrers.
const LIST_LIFETIME: Duration = Duration::from_secs(2);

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
pub(crate) struct Referrers {
    names: Mutex<Names>,
    /// The latest live list of each kind. It is locked while the next is made.
    lists: tokio::sync::Mutex<BTreeMap<Kind, List>>,
}

struct List {
    /// The cache's clock when it began.
    clock: u64,
    began: Instant,
    ended: Instant,
    found: Result<BTreeMap<Target, Vec<Referrer>>, ApiError>,
}

impl List {
    fn answer(&self, target: &Target) -> Result<Vec<Referrer>, ApiError> {
        Ok(self.found.as_ref().map_err(Clone::clone)?.get(target).cloned().unwrap_or_default())
    }

    /// One that began before the question may show the very referrer whose end has prompted it.
    /// Nothing would ask again, so such a list only vouches that there is none.
    fn can_answer(&self, target: &Target, asked: Instant) -> bool {
        self.began >= asked
            || asked < self.ended + LIST_LIFETIME && self.answer(target) == Ok(Vec::new())
    }
}

#[derive(Default)]
struct Names {
    /// With whether each referrer is terminating.
    by_target: BTreeMap<Target, BTreeMap<Key, bool>>,
    by_referrer: BTreeMap<Key, (BTreeSet<Target>, bool)>,
}

impl Referrers {
    pub fn of(&self, kind: Kind, target: &Key) -> Vec<Referrer> {
        let (index, target) =
            (self.names.lock(), (target.namespace.to_string(), target.name.to_string()));
        let all = index.by_target.get(&target).into_iter().flatten();
        all.filter(|(key, _)| key.kind == kind)
            .map(|(key, going)| Referrer::new(key, *going))
            .collect()
    }

    /// As [`of`](Self::of), by a live list that began after the `clock` read `since`.
    ///
    /// Those who ask together share one, so a wave of deletions costs a few lists.
    pub async fn confirm<K: Refers>(
        &self,
        target: &Key,
        (since, clock): (u64, impl Fn() -> u64),
        server: &dyn Server,
        scopes: &[Option<String>],
    ) -> Result<Vec<Referrer>, ApiError> {
        let (kind, asked) = (Kind::of::<K>(), Instant::now());
        let target = (target.namespace.to_string(), target.name.to_string());
        let mut lists = self.lists.lock().await;
        let is_usable = |list: &&List| list.clock >= since && list.can_answer(&target, asked);
        if let Some(list) = lists.get(&kind).filter(is_usable) {
            return list.answer(&target);
        }
        let (clock, began, found) = (clock(), Instant::now(), list::<K>(server, scopes).await);
        let list = List { clock, began, ended: Instant::now(), found };
        let referrers = list.answer(&target);
        lists.insert(kind, list);
        referrers
    }

    /// Every reference, as its referrer and its target.
    pub fn all(&self) -> Vec<(Key, Target)> {
        let index = self.names.lock();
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
        let index = &mut *self.names.lock();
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

    pub fn keys_in(&self, kind: Kind, namespace: Option<&str>) -> BTreeSet<Key> {
        let is_inside =
            |key: &&Key| key.kind == kind && namespace.is_none_or(|only| *only == *key.namespace);
        self.names.lock().by_referrer.keys().filter(is_inside).cloned().collect()
    }
}

/// Keeps only the names of each page.
async fn list<K: Refers>(
    server: &dyn Server,
    scopes: &[Option<String>],
) -> Result<BTreeMap<Target, Vec<Referrer>>, ApiError> {
    let (Targets(targets), mut found) = (Targets::of::<K>(), BTreeMap::<_, Vec<_>>::new());
    let mut each = |object: Object| {
        for target in targets(&object) {
            found
                .entry(target)
                .or_default()
                .push(Referrer::new(&object.key, object.is_terminating));
        }
    };
    for scope in scopes {
        match server
            .visit(Kind::of::<K>(), scope.as_deref(), Selector::All, Extent::Whole, &mut each)
            .await
        {
            Err(error) if error.code == ApiError::NOT_FOUND => {}
            listed => listed?,
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Pod;

    use super::*;

    #[test]
    fn a_list_under_way_when_a_referrer_went_does_not_keep_it() {
        let start = Instant::now();
        let at = |seconds| start + Duration::from_secs(seconds);
        let [held, free] = ["held", "free"].map(|name| ("db".to_owned(), name.to_owned()));
        let user = Referrer::new(&Key::new(Kind::of::<Pod>(), "apps", "user"), false);
        let found = Ok([(held.clone(), vec![user])].into());
        let list = List { clock: 0, began: at(1), ended: at(3), found };
        let usable = |target| [0, 2, 4, 6].map(|asked| list.can_answer(target, at(asked)));
        assert_eq!(usable(&held), [true, false, false, false]);
        assert_eq!(usable(&free), [true, true, true, false]);
    }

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
        assert!(referrers.names.lock().by_target.is_empty() && referrers.all().is_empty());
    }
}
