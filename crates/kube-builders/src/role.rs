use k8s_openapi::api::rbac::v1::{ClusterRole, PolicyRule, Role};

use crate::check;
use crate::collections::{extend, extend_distinct, strings};
use crate::methods::{object_builder, part_builder};

macro_rules! rules {
    () => {
        /// Starts a role that allows nothing.
        pub fn new(name: impl Into<String>) -> Self {
            Self::named(name)
        }

        /// Allows `verbs` on `resources` of an API group, which is `""` for the core group.
        pub fn allow(
            self,
            api_group: impl Into<String>,
            resources: impl IntoIterator<Item = impl Into<String>>,
            verbs: impl IntoIterator<Item = impl Into<String>>,
        ) -> Self {
            self.rule(PolicyRuleBuilder::resources(api_group, resources).verbs(verbs))
        }

        /// Adds a rule, such as a [`PolicyRuleBuilder`], unless it is there already.
        pub fn rule(self, rule: impl Into<PolicyRule>) -> Self {
            self.edit(|role| extend_distinct(&mut role.rules, [rule]))
        }
    };
}

/// Builds a Role.
///
/// ```
/// use kube_builders::{PolicyRuleBuilder, RoleBuilder};
///
/// let role = RoleBuilder::new("deployer")
///     .allow("apps", ["deployments"], ["get", "patch"])
///     .rule(PolicyRuleBuilder::resources("", ["secrets"]).named("tls").verbs(["get"]))
///     .build()?;
/// assert_eq!(role.rules.unwrap().len(), 2);
/// # Ok::<(), kube_builders::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct RoleBuilder(Role);

impl RoleBuilder {
    rules!();
}

object_builder!(RoleBuilder, Role, Namespaced, check::role);

/// Builds a ClusterRole.
///
/// ```
/// use kube_builders::{ClusterRoleBuilder, PolicyRuleBuilder};
///
/// let role = ClusterRoleBuilder::new("scraper")
///     .rule(PolicyRuleBuilder::urls(["/metrics"]).verbs(["get"]))
///     .build()?;
/// assert_eq!(role.rules.unwrap()[0].verbs, ["get"]);
/// # Ok::<(), kube_builders::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct ClusterRoleBuilder(ClusterRole);

impl ClusterRoleBuilder {
    rules!();
}

object_builder!(ClusterRoleBuilder, ClusterRole, ClusterWide, check::cluster_role);

/// Builds one rule of a role. [`RoleBuilder`] and [`ClusterRoleBuilder`] have examples.
#[derive(Debug, Clone)]
#[must_use]
pub struct PolicyRuleBuilder(PolicyRule);

impl PolicyRuleBuilder {
    /// Starts a rule about `resources` of an API group, which is `""` for the core group.
    pub fn resources(
        api_group: impl Into<String>,
        resources: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self(PolicyRule {
            api_groups: strings([api_group]),
            resources: strings(resources),
            ..Default::default()
        })
    }

    /// Starts a rule about paths of the API server that are no resource. Only a ClusterRole can have
    /// one.
    pub fn urls(paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(PolicyRule { non_resource_urls: strings(paths), ..Default::default() })
    }

    /// Adds verbs to allow.
    pub fn verbs(self, verbs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.edit(|rule| rule.verbs.extend(verbs.into_iter().map(Into::into)))
    }

    /// Narrows the rule to the object called `name`, and any others named in further calls.
    ///
    /// This takes no list, because an empty one would widen the rule to every object.
    pub fn named(self, name: impl Into<String>) -> Self {
        self.edit(|rule| extend(&mut rule.resource_names, [name]))
    }
}

part_builder!(PolicyRuleBuilder, PolicyRule);
