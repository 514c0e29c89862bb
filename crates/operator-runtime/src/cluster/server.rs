//! The requests that a pass makes, whether of a real API server or of a simulation.

use async_trait::async_trait;
use kube::api::ListParams;
use serde_json::Value;

use super::object::Object;
use crate::model::identity::Identity;
use crate::model::key::Key;
use crate::model::limits::LIST_LIMIT;
use crate::{ApiError, Kind, MANAGED_BY_LABEL, Problem};

/// Which objects a list has.
#[derive(Clone, Copy)]
pub(crate) enum Selector<'a> {
    All,
    Name(&'a str),
    /// Those that have a label with one of some values.
    Label(&'a str, &'a [&'a str]),
}

impl<'a> Selector<'a> {
    pub fn children_of(operator: &'a Identity) -> Self {
        Self::Label(MANAGED_BY_LABEL, std::slice::from_ref(&operator.name))
    }

    pub fn params(self) -> ListParams {
        let all = ListParams::default();
        match self {
            Self::All => all,
            Self::Name(name) => all.fields(&format!("metadata.name={name}")),
            Self::Label(key, values) => all.labels(&format!("{key} in ({})", values.join(","))),
        }
    }
}

/// How much of each object a list must have.
#[derive(Clone, Copy)]
pub(crate) enum Extent {
    Whole,
    Metadata,
}

#[async_trait]
pub(crate) trait Server: Send + Sync {
    /// The object's JSON, `managedFields` included.
    async fn get(&self, key: &Key) -> Result<Option<String>, ApiError>;

    /// Shows objects of a namespace, or of all, page by page.
    async fn visit(
        &self,
        kind: Kind,
        namespace: Option<&str>,
        selector: Selector<'_>,
        extent: Extent,
        each: &mut (dyn FnMut(Object) + Send),
    ) -> Result<(), ApiError>;

    /// As [`visit`](Self::visit), but all at once, and so only up to a limit.
    async fn list(
        &self,
        kind: Kind,
        namespace: Option<&str>,
        selector: Selector<'_>,
    ) -> Result<Vec<Object>, ApiError> {
        let (mut objects, mut bytes) = (Vec::new(), 0);
        let mut keep = |object: Object| {
            bytes += object.size();
            objects.extend((bytes <= LIST_LIMIT).then_some(object));
        };
        self.visit(kind, namespace, selector, Extent::Whole, &mut keep).await?;
        (bytes <= LIST_LIMIT)
            .then_some(objects)
            .ok_or_else(|| ApiError::too_large("the list", LIST_LIMIT))
    }

    async fn write(&self, key: &Key, how: Write, body: &Value) -> Result<Object, ApiError>;

    /// Deletes the object if it still has this UID.
    async fn delete(&self, key: &Key, uid: &str) -> Result<(), ApiError>;

    /// Why the object is not to be acted on, whatever its spec says.
    fn fault(&self, _key: &Key) -> Option<Problem> {
        None
    }

    /// As [`read`](Self::read), but the object may lack all else.
    async fn read_metadata(&self, key: &Key) -> Result<Option<Object>, ApiError> {
        self.read(key).await
    }

    async fn read(&self, key: &Key) -> Result<Option<Object>, ApiError> {
        self.get(key).await?.map(|text| Object::new(key.kind, &text)).transpose()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Write {
    Create,
    Update,
    /// A forced server-side apply.
    Apply,
    /// The same as a dry run.
    TryApply,
    /// A JSON merge patch.
    Merge,
    MergeStatus,
}
