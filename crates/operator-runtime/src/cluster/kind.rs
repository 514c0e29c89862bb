//! Kinds, and the ways to watch one.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// An API type whose kind is known at compile time.
pub trait KubeObject: kube::Resource<DynamicType = ()> + Serialize + DeserializeOwned {}

impl<K: kube::Resource<DynamicType = ()> + Serialize + DeserializeOwned> KubeObject for K {}

/// An API type that passes may share.
pub trait Shared: KubeObject + Send + Sync + 'static {}

impl<K: KubeObject + Send + Sync + 'static> Shared for K {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Kind {
    pub name: &'static str,
    pub api_version: &'static str,
    pub plural: &'static str,
}

impl Kind {
    pub fn of<K: kube::Resource<DynamicType = ()>>() -> Self {
        // k8s-openapi and kube's derive both return borrowed constants, so nothing leaks.
        let fixed = |text: Cow<'static, str>| match text {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => text.leak(),
        };
        Self {
            name: fixed(K::kind(&())),
            api_version: fixed(K::api_version(&())),
            plural: fixed(K::plural(&())),
        }
    }

    pub fn group(self) -> &'static str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn version(self) -> &'static str {
        self.api_version.split_once('/').map_or(self.api_version, |(_, version)| version)
    }

    pub fn crd_name(self) -> String {
        format!("{}.{}", self.plural, self.group())
    }

    /// The URL path of the collection, in one namespace or in all.
    pub fn path(self, namespace: Option<&str>) -> String {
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
}

impl Watch {
    /// Children, cached by the operator's label. A change wakes the owner.
    pub fn children<K: KubeObject>() -> Self {
        Self::new::<K>(Role::Children)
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

    pub(crate) fn new<K: KubeObject>(role: Role) -> Self {
        Self { kind: Kind::of::<K>(), role, is_optional: false }
    }
}
