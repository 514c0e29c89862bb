use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;

use crate::check;
use crate::collections::{insert_all, remove};
use crate::methods::object_builder;

/// Builds a Secret.
///
/// Values go into `data`, never the write-only `stringData`, so the result can be compared with what
/// the cluster holds. The builder's `Debug` output shows only the name and the keys.
///
/// ```
/// use kube_builders::SecretBuilder;
///
/// let builder = SecretBuilder::new("database").entry("password", "hunter2");
/// assert_eq!(format!("{builder:?}"), r#"SecretBuilder { name: "database", keys: ["password"], .. }"#);
/// assert_eq!(builder.build()?.data.unwrap()["password"].0, b"hunter2");
/// # Ok::<(), kube_builders::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct SecretBuilder(Secret);

impl SecretBuilder {
    /// Starts a Secret of type `Opaque`.
    pub fn new(name: impl Into<String>) -> Self {
        Self::named(name).secret_type("Opaque")
    }

    /// Starts a Secret of type `kubernetes.io/tls` from a PEM certificate chain and its key.
    ///
    /// ```
    /// let secret = kube_builders::SecretBuilder::tls("web", "certificate", "key").build()?;
    /// assert!(secret.data.unwrap().keys().eq(["tls.crt", "tls.key"]));
    /// # Ok::<(), kube_builders::Error>(())
    /// ```
    pub fn tls(
        name: impl Into<String>,
        certificate: impl Into<Vec<u8>>,
        key: impl Into<Vec<u8>>,
    ) -> Self {
        Self::named(name)
            .secret_type("kubernetes.io/tls")
            .entry("tls.crt", certificate)
            .entry("tls.key", key)
    }

    /// Sets the type. `build()` checks that a built-in type has the keys that it needs.
    pub fn secret_type(self, name: impl Into<String>) -> Self {
        self.edit(|secret| secret.type_ = Some(name.into()))
    }

    /// Sets one key to text or bytes, not yet encoded in base64.
    pub fn entry(mut self, key: impl Into<String>, value: impl Into<Vec<u8>>) -> Self {
        let key = key.into();
        // The server would prefer this key's `stringData`, which a manifest may have brought.
        remove(&mut self.0.string_data, &key);
        insert_all(&mut self.0.data, [(key, ByteString(value.into()))]);
        self
    }

    /// Sets several keys.
    pub fn entries(
        self,
        entries: impl IntoIterator<Item = (impl Into<String>, impl Into<Vec<u8>>)>,
    ) -> Self {
        entries.into_iter().fold(self, |secret, (key, value)| secret.entry(key, value))
    }

    /// Forbids later changes to the data.
    pub fn immutable(self) -> Self {
        self.edit(|secret| secret.immutable = Some(true))
    }
}

object_builder!(SecretBuilder, Secret, Namespaced, check::secret);

impl std::fmt::Debug for SecretBuilder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let keys: Vec<_> = self.0.data.iter().flatten().map(|(key, _)| key).collect();
        f.debug_struct("SecretBuilder")
            .field("name", &crate::compat::text(&self.0.metadata.name))
            .field("keys", &keys)
            .finish_non_exhaustive()
    }
}
