use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::ConfigMap;

use crate::check;
use crate::collections::{insert_all, remove};
use crate::methods::object_builder;

/// Builds a ConfigMap. Of two entries with one key, text or binary, the later wins.
///
/// ```
/// use kube_builders::ConfigMapBuilder;
///
/// let map = ConfigMapBuilder::new("settings").entry("app.ini", "workers = 4\n").build()?;
/// assert_eq!(map.data.unwrap()["app.ini"], "workers = 4\n");
/// # Ok::<(), kube_builders::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct ConfigMapBuilder(ConfigMap);

impl ConfigMapBuilder {
    /// Starts an empty ConfigMap.
    pub fn new(name: impl Into<String>) -> Self {
        Self::named(name)
    }

    /// Sets one key to text.
    pub fn entry(mut self, key: impl Into<String>, text: impl Into<String>) -> Self {
        let key = key.into();
        remove(&mut self.0.binary_data, &key);
        insert_all(&mut self.0.data, [(key, text)]);
        self
    }

    /// Sets several keys to text.
    pub fn entries(
        self,
        entries: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        entries.into_iter().fold(self, |map, (key, text)| map.entry(key, text))
    }

    /// Sets one key to bytes that need not be UTF-8.
    pub fn binary_entry(mut self, key: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let key = key.into();
        remove(&mut self.0.data, &key);
        insert_all(&mut self.0.binary_data, [(key, ByteString(bytes.into()))]);
        self
    }

    /// Forbids later changes to the data.
    pub fn immutable(self) -> Self {
        self.edit(|map| map.immutable = Some(true))
    }
}

object_builder!(ConfigMapBuilder, ConfigMap, Namespaced, check::config_map);
