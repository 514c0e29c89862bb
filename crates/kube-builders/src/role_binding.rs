use k8s_openapi::Resource;
use k8s_openapi::api::rbac::v1::{ClusterRoleBinding, Role, RoleBinding, RoleRef, Subject};

use crate::check;
use crate::collections::extend_distinct;
use crate::compat::Slot;
use crate::methods::object_builder;

macro_rules! subjects {
    () => {
        /// Grants the role to a ServiceAccount.
        pub fn service_account(
            self,
            namespace: impl Into<String>,
            name: impl Into<String>,
        ) -> Self {
            self.subject(Subject {
                kind: "ServiceAccount".to_owned(),
                namespace: Some(namespace.into()),
                name: name.into(),
                ..Default::default()
            })
        }

        /// Grants the role to a user.
        pub fn user(self, name: impl Into<String>) -> Self {
            self.subject(authenticated("User", name.into()))
        }

        /// Grants the role to a group of users.
        pub fn group(self, name: impl Into<String>) -> Self {
            self.subject(authenticated("Group", name.into()))
        }

        /// Grants the role to any subject, unless it has it already.
        pub fn subject(self, subject: Subject) -> Self {
            self.edit(|binding| extend_distinct(&mut binding.subjects, [subject]))
        }
    };
}

/// Builds a RoleBinding.
///
/// ```
/// use kube_builders::RoleBindingBuilder;
///
/// let binding = RoleBindingBuilder::for_role("web-deployer", "deployer")
///     .service_account("shop", "web")
///     .build()?;
/// assert_eq!(binding.role_ref.kind, "Role");
/// # Ok::<(), kube_builders::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct RoleBindingBuilder(RoleBinding);

impl RoleBindingBuilder {
    /// Starts a binding called `name` that grants a Role of its namespace.
    pub fn for_role(name: impl Into<String>, role: impl Into<String>) -> Self {
        Self::named(name).edit(|binding| binding.role_ref = role_ref("Role", role.into()))
    }

    /// Starts a binding called `name` that grants a ClusterRole within its namespace.
    pub fn for_cluster_role(name: impl Into<String>, role: impl Into<String>) -> Self {
        Self::named(name).edit(|binding| binding.role_ref = role_ref("ClusterRole", role.into()))
    }

    subjects!();
}

object_builder!(RoleBindingBuilder, RoleBinding, Namespaced, check::role_binding);

/// Builds a ClusterRoleBinding.
///
/// ```
/// use kube_builders::ClusterRoleBindingBuilder;
///
/// let binding = ClusterRoleBindingBuilder::new("auditors", "view").group("auditors").build()?;
/// assert_eq!(binding.subjects.unwrap()[0].kind, "Group");
/// # Ok::<(), kube_builders::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct ClusterRoleBindingBuilder(ClusterRoleBinding);

impl ClusterRoleBindingBuilder {
    /// Starts a binding called `name` that grants a ClusterRole everywhere.
    pub fn new(name: impl Into<String>, cluster_role: impl Into<String>) -> Self {
        let role = role_ref("ClusterRole", cluster_role.into());
        Self::named(name).edit(|binding| binding.role_ref = role)
    }

    subjects!();
}

object_builder!(
    ClusterRoleBindingBuilder,
    ClusterRoleBinding,
    ClusterWide,
    check::cluster_role_binding
);

fn role_ref(kind: &str, name: String) -> RoleRef {
    let mut role = RoleRef { kind: kind.to_owned(), name, ..Default::default() };
    Role::GROUP.clone_into(role.api_group.value_mut());
    role
}

fn authenticated(kind: &str, name: String) -> Subject {
    let api_group = Some(Role::GROUP.to_owned());
    Subject { kind: kind.to_owned(), name, api_group, ..Default::default() }
}
