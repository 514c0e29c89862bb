use serde::Serialize;
use sha2::{Digest as _, Sha256};

/// A SHA-256 digest of several parts, for telling when content has changed.
///
/// Each part is preceded by its length as eight big-endian bytes, so moving the boundary between
/// two parts changes the result. The encoding is stable across releases, because a different
/// digest in a pod template would restart the pods.
///
/// ```
/// use kube_builders::Digest;
///
/// let digest = Digest::new().add("ab").add("c").finish();
/// assert_eq!(digest.len(), 64);
/// assert_ne!(digest, Digest::new().add("a").add("bc").finish());
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Digest(Sha256);

impl Digest {
    /// Starts a digest with no parts.
    pub fn new() -> Self {
        Self::default()
    }

    /// The finished digest of one value, encoded as by [`add_value`](Self::add_value).
    ///
    /// ```
    /// use kube_builders::Digest;
    /// use std::collections::{BTreeMap, HashMap};
    ///
    /// let entries = [("port", 80), ("workers", 4)];
    /// assert_eq!(Digest::of(&HashMap::from(entries))?, Digest::of(&BTreeMap::from(entries))?);
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    pub fn of(value: &(impl Serialize + ?Sized)) -> Result<String, serde_json::Error> {
        Ok(Self::new().add_value(value)?.finish())
    }

    /// Appends one part.
    #[allow(clippy::should_implement_trait, reason = "appending a part is not arithmetic")]
    pub fn add(mut self, part: impl AsRef<[u8]>) -> Self {
        let part = part.as_ref();
        self.0.update((part.len() as u64).to_be_bytes());
        self.0.update(part);
        self
    }

    /// Appends a value as compact JSON with sorted keys, so the order of a map doesn't matter.
    ///
    /// Fails if the value has no JSON form, such as a map whose keys are tuples.
    pub fn add_value(self, value: &(impl Serialize + ?Sized)) -> Result<Self, serde_json::Error> {
        let mut json = serde_json::to_value(value)?;
        // Any crate in the build can turn on serde_json's `preserve_order`.
        json.sort_all_objects();
        Ok(self.add(json.to_string()))
    }

    /// The digest as 64 lower-case hex digits.
    #[must_use]
    pub fn finish(self) -> String {
        hex::encode(self.0.finalize())
    }
}

impl std::fmt::Debug for Digest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Digest").finish_non_exhaustive()
    }
}
