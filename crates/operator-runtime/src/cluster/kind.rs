//! Kinds, and the ways to watch one.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::ptr;

use kube::core::{ApiResource, GroupVersionKind};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::referrers::{Refers, Targets};

/// An API type whose kind is known at compile time.
pub trait KubeObject: kube::Resource<DynamicType = ()> + Serialize + DeserializeOwned {}

impl<K: kube::Resource<DynamicType = ()> + Serialize + DeserializeOwned> KubeObject for K {}

/// An API type that passes may share.
pub trait Shared: KubeObject + Send + Sync + 'static {}

impl<K: KubeObject + Send + Sync + 'static> Shared for K {}

/// One pointer, since every key of every cache holds one. Equal names are kept once, for good.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Kind(&'static KindNames<'static>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KindNames<'a> {
    pub name: &'a str,
    pub api_version: &'a str,
    pub plural: &'a str,
}

impl Deref for Kind {
    type Target = KindNames<'static>;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Hash for Kind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.0, state);
    }
}

impl Ord for Kind {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other { Ordering::Equal } else { self.0.cmp(other.0) }
    }
}

impl PartialOrd for Kind {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Kind {
    fn new(names: KindNames<'_>) -> Self {
        static KNOWN: Mutex<Vec<Kind>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock();
        if let Some(kind) = known.iter().find(|kind| *kind.0 == names) {
            return *kind;
        }
        let [name, api_version, plural] =
            [names.name, names.api_version, names.plural].map(|text| &*text.to_owned().leak());
        let kind = Self(Box::leak(Box::new(KindNames { name, api_version, plural })));
        known.push(kind);
        kind
    }

    /// A kind that has no type here. Its plural is derived by the rules of English.
    pub fn named(api_version: &str, name: &str) -> Self {
        let plural = &ApiResource::from_gvk(&GroupVersionKind::gvk("", "", name)).plural;
        Self::new(KindNames { name, api_version, plural })
    }

    pub fn of<K: kube::Resource<DynamicType = ()>>() -> Self {
        let (name, api_version, plural) = (&K::kind(&()), &K::api_version(&()), &K::plural(&()));
        Self::new(KindNames { name, api_version, plural })
    }

    pub fn group(self) -> &'static str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn version(self) -> &'static str {
        self.api_version.split_once('/').map_or(self.api_version, |(_, version)| version)
    }

    pub(crate) fn crd_name(self) -> String {
        format!("{}.{}", self.plural, self.group())
    }

    /// The URL path of the collection, in one namespace or in all.
    pub(crate) fn path(self, namespace: Option<&str>) -> String {
        let root = if self.group().is_empty() { "api" } else { "apis" };
        let scope = namespace
            .filter(|name| !name.is_empty())
            .map(|name| format!("namespaces/{name}/"))
            .unwrap_or_default();
        format!("/{root}/{}/{scope}{}", self.api_version, self.plural)
    }
}

/// A kind that an operator reads, and how the runtime keeps up with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Watch {
    pub(crate) kind: Kind,
    pub(crate) role: Role,
    pub(crate) is_optional: bool,
    pub(crate) is_fallible: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The operator's own kind, cached whole.
    Reconciled,
    Children,
    /// Other people's objects, cached whole.
    Shared {
        only: Option<&'static str>,
        is_cluster_wide: bool,
    },
    Referenced {
        label: Option<&'static str>,
    },
    Referrers(Targets),
}

impl Watch {
    /// Children, cached by the operator's label. A change wakes the owner.
    pub fn children<K: KubeObject>() -> Self {
        Self::new::<K>(Role::Children)
    }

    /// As [`children`](Self::children), for a kind that may have no type here.
    pub fn children_of_kind(kind: Kind) -> Self {
        Self { kind, role: Role::Children, is_optional: false, is_fallible: false }
    }

    /// As [`referenced`](Self::referenced), for a kind that may have no type here.
    pub fn referenced_of_kind(kind: Kind) -> Self {
        Self { role: Role::Referenced { label: None }, ..Self::children_of_kind(kind) }
    }

    /// Other people's objects that name ours, for [`Reader::referrers`](crate::Reader::referrers).
    pub fn referrers<K: Refers>() -> Self {
        Self::new::<K>(Role::Referrers(Targets::of::<K>()))
    }

    /// Other people's objects, for [`Reader::referenced`](crate::Reader::referenced).
    ///
    /// They are never listed, and only those that an object names are kept.
    pub fn referenced<K: KubeObject>() -> Self {
        Self::new::<K>(Role::Referenced { label: None })
    }

    /// Other people's objects, for [`Reader::labelled`](crate::Reader::labelled). None is kept.
    pub fn labelled<K: KubeObject>(label: &'static str) -> Self {
        Self::new::<K>(Role::Referenced { label: Some(label) })
    }

    /// Every object of a kind that has few, for [`Reader::all`](crate::Reader::all).
    pub fn all<K: KubeObject>() -> Self {
        Self::new::<K>(Role::Shared { only: None, is_cluster_wide: false })
    }

    /// For [`Reader::cluster_wide`](crate::Reader::cluster_wide), whichever namespaces are
    /// watched: every object of a kind, or `only` those of one name.
    pub fn cluster_wide<K: KubeObject>(only: Option<&'static str>) -> Self {
        Self::new::<K>(Role::Shared { only, is_cluster_wide: true })
    }

    /// The namespaces to watch this kind in, of those that the operator works in.
    pub(crate) fn scopes<'a>(&self, operators: &'a [Option<String>]) -> &'a [Option<String>] {
        match self.role {
            Role::Shared { is_cluster_wide: true, .. } => &[None],
            _ => operators,
        }
    }

    /// The API may be absent or forbidden, and may come and go while the operator runs.
    #[must_use]
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// As [`optional`](Self::optional), and no failure to list it holds up the operator's start.
    ///
    /// [`Reader::api`](crate::Reader::api) tells such a failure from absence.
    #[must_use]
    pub fn fallible(self) -> Self {
        Self { is_fallible: true, ..self.optional() }
    }

    pub(crate) fn new<K: KubeObject>(role: Role) -> Self {
        Self { role, ..Self::children_of_kind(Kind::of::<K>()) }
    }
}
