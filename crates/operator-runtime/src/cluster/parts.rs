//! An object's JSON, taken apart in one reading. `managedFields` is often most of it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::LazyLock;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

type Fields<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

pub(super) struct Parts<'a> {
    /// All but `metadata`.
    pub fields: Fields<'a>,
    pub metadata: Metadata<'a>,
}

#[derive(Default)]
pub(super) struct Metadata<'a> {
    /// All but `managedFields`.
    pub fields: Fields<'a>,
    pub managers: Vec<Manager<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Manager<'a> {
    pub manager: Box<str>,
    #[serde(borrow)]
    operation: Cow<'a, str>,
    #[serde(borrow)]
    pub subresource: Cow<'a, str>,
    #[serde(borrow)]
    fields_v1: BTreeMap<Name<'a>, IgnoredAny>,
}

/// A key, which is only copied if it holds an escape.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl Parts<'_> {
    /// A hash of all that a write of status leaves as it is.
    pub fn content(&self) -> u64 {
        static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        let mut hasher = KEY.build_hasher();
        for (fields, apart) in
            [(&self.fields, "status"), (&self.metadata.fields, "resourceVersion")]
        {
            let content = fields.iter().filter(|(name, _)| *name != apart);
            content.for_each(|(name, value)| (apart, name, value.get()).hash(&mut hasher));
        }
        hasher.finish()
    }
}

impl Manager<'_> {
    pub fn is_updater(&self) -> bool {
        let owns_content = self.fields_v1.keys().any(|Name(field)| field != "f:metadata");
        self.operation == "Update" && self.subresource.is_empty() && owns_content
    }
}

impl<'de> Deserialize<'de> for Parts<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let (fields, metadata) = input.deserialize_map(Apart("metadata", Metadata::default()))?;
        Ok(Self { fields, metadata })
    }
}

impl<'de> Deserialize<'de> for Metadata<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let (fields, managers) = input.deserialize_map(Apart("managedFields", Vec::new()))?;
        Ok(Self { fields, managers })
    }
}

/// Reads a map's field of this name as a `T`, and leaves the others as text.
struct Apart<T>(&'static str, T);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Apart<T> {
    type Value = (Fields<'de>, T);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (Self(special, mut value), mut others) = (self, Fields::new());
        while let Some(Name(name)) = map.next_key()? {
            if name == special {
                value = map.next_value()?;
            } else {
                others.insert(name, map.next_value()?);
            }
        }
        Ok((others, value))
    }
}
