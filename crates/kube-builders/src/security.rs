use k8s_openapi::api::core::v1::{PodSecurityContext, SeccompProfile, SecurityContext};

use crate::collections::extend_distinct;
use crate::methods::part_builder;

/// The settings that pods and containers both have.
macro_rules! identity {
    () => {
        /// Starts with nothing set.
        pub fn new() -> Self {
            Self::default()
        }

        /// Makes the kubelet refuse to start a process as root.
        pub fn run_as_non_root(self) -> Self {
            self.edit(|context| context.run_as_non_root = Some(true))
        }

        /// Sets the user ID, in place of the image's.
        pub fn run_as_user(self, id: impl Into<Option<i64>>) -> Self {
            self.edit(|context| context.run_as_user = id.into())
        }

        /// Sets the primary group ID.
        pub fn run_as_group(self, id: impl Into<Option<i64>>) -> Self {
            self.edit(|context| context.run_as_group = id.into())
        }

        /// Filters system calls by the container runtime's default seccomp profile.
        pub fn default_seccomp(self) -> Self {
            let profile = SeccompProfile { type_: "RuntimeDefault".into(), ..Default::default() };
            self.edit(|context| context.seccomp_profile = Some(profile))
        }
    };
}

/// Builds a container's security context.
///
/// ```
/// use kube_builders::SecurityContextBuilder;
///
/// let context = SecurityContextBuilder::restricted().read_only_root_filesystem().build();
/// assert_eq!(context.capabilities.unwrap().drop.unwrap(), ["ALL"]);
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct SecurityContextBuilder(SecurityContext);

impl SecurityContextBuilder {
    identity!();

    /// Not root, no privilege escalation, no capabilities. With
    /// [`PodSecurityContextBuilder::restricted`] on the pod, this is what the `restricted` Pod
    /// Security Standard asks of security contexts.
    pub fn restricted() -> Self {
        Self::new().run_as_non_root().forbid_privilege_escalation().drop_capabilities(["ALL"])
    }

    /// Keeps a process from gaining more privileges than its parent has.
    pub fn forbid_privilege_escalation(self) -> Self {
        self.edit(|context| context.allow_privilege_escalation = Some(false))
    }

    /// Makes everything but the mounts read-only.
    pub fn read_only_root_filesystem(self) -> Self {
        self.edit(|context| context.read_only_root_filesystem = Some(true))
    }

    /// Grants capabilities, such as `NET_BIND_SERVICE`.
    pub fn add_capabilities(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        extend_distinct(&mut self.0.capabilities.get_or_insert_default().add, names);
        self
    }

    /// Takes capabilities away.
    pub fn drop_capabilities(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        extend_distinct(&mut self.0.capabilities.get_or_insert_default().drop, names);
        self
    }
}

part_builder!(SecurityContextBuilder, SecurityContext);

/// Builds a pod's security context.
///
/// ```
/// use kube_builders::PodSecurityContextBuilder;
///
/// let context = PodSecurityContextBuilder::restricted().run_as_user(65532).fs_group(65532).build();
/// assert_eq!(context.seccomp_profile.unwrap().type_, "RuntimeDefault");
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct PodSecurityContextBuilder(PodSecurityContext);

impl PodSecurityContextBuilder {
    identity!();

    /// Not root, and the default seccomp profile: the pod's half of
    /// [`SecurityContextBuilder::restricted`]. It sets no IDs, which some clusters assign.
    pub fn restricted() -> Self {
        Self::new().run_as_non_root().default_seccomp()
    }

    /// Sets the group that owns the files of the pod's volumes.
    pub fn fs_group(self, id: impl Into<Option<i64>>) -> Self {
        self.edit(|context| context.fs_group = id.into())
    }
}

part_builder!(PodSecurityContextBuilder, PodSecurityContext);
