use k8s_openapi::api::core::v1::{LocalObjectReference, ServiceAccount};

use crate::check;
use crate::collections::extend_distinct;
use crate::methods::object_builder;

/// Builds a ServiceAccount.
///
/// ```
/// use kube_builders::ServiceAccountBuilder;
///
/// let account = ServiceAccountBuilder::new("web").automount_token(false).build()?;
/// assert_eq!(account.automount_service_account_token, Some(false));
/// # Ok::<(), kube_builders::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct ServiceAccountBuilder(ServiceAccount);

impl ServiceAccountBuilder {
    /// Starts a ServiceAccount.
    pub fn new(name: impl Into<String>) -> Self {
        Self::named(name)
    }

    /// Sets whether pods get the account's token, unless they say otherwise.
    pub fn automount_token(self, mount: impl Into<Option<bool>>) -> Self {
        self.edit(|account| account.automount_service_account_token = mount.into())
    }

    /// Adds Secrets with registry credentials, for pods that name none of their own.
    pub fn image_pull_secrets(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let secrets = names.into_iter().map(|name| LocalObjectReference { name: name.into() });
        self.edit(|account| extend_distinct(&mut account.image_pull_secrets, secrets))
    }
}

object_builder!(ServiceAccountBuilder, ServiceAccount, Namespaced, check::service_account);
