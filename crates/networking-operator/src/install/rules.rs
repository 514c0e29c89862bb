//! What the operator may do. There is no `escalate`, `bind` or `delete`, so it can re-apply these
//! rules and never widen them.

use k8s_openapi::api::rbac::v1::PolicyRule;
use kube::CustomResourceExt;
use kube_builders::PolicyRuleBuilder;

use super::{Installation, NAME};
use crate::api::Networking;
use crate::gitops::STATUS_CONFIG_MAP;

const RBAC: &str = "rbac.authorization.k8s.io";

fn all(group: &str, resources: &[&str], verbs: &[&str]) -> PolicyRuleBuilder {
    PolicyRuleBuilder::resources(group, resources.iter().copied()).verbs(verbs.iter().copied())
}

fn own_crd(verbs: &[&str]) -> PolicyRuleBuilder {
    all("apiextensions.k8s.io", &["customresourcedefinitions"], verbs).named(Networking::crd_name())
}

impl Installation {
    /// In its own namespace.
    pub fn rules(&self) -> Vec<PolicyRule> {
        let mut rules = match self.is_gitops {
            true => {
                vec![all("", &["configmaps"], &["get", "create", "patch"]).named(STATUS_CONFIG_MAP)]
            }
            false => vec![
                all("caos.ch", &["networkings"], &["get", "list", "watch", "patch"]),
                all("caos.ch", &["networkings/status"], &["patch"]),
            ],
        };
        rules.extend([
            all("", &["secrets"], &["get", "list", "watch"]),
            all("", &["events"], &["create"]),
            all("", &["pods"], &["list"]),
            // RBAC can't limit a plain create by name.
            all("coordination.k8s.io", &["leases"], &["create"]),
            all("coordination.k8s.io", &["leases"], &["get", "list", "watch", "update"])
                .named(NAME),
        ]);
        if self.is_self_managed {
            rules.extend([
                all("apps", &["deployments"], &["get", "list", "watch", "patch"]).named(NAME),
                all("", &["serviceaccounts"], &["get", "patch"]).named(NAME),
                all(RBAC, &["roles", "rolebindings"], &["get", "patch"]).named(NAME),
            ]);
        }
        rules.into_iter().map(Into::into).collect()
    }

    pub fn cluster_rules(&self) -> Vec<PolicyRule> {
        let own_roles = all(RBAC, &["clusterroles", "clusterrolebindings"], &["get", "patch"]);
        let rules = [
            Some(all("", &["namespaces"], &["get"]).named("kube-system")),
            (!self.is_gitops).then(|| own_crd(&["list", "watch"])),
            self.is_self_managed.then(|| own_roles.named(self.qualified_name())),
            (self.is_self_managed && !self.is_gitops).then(|| own_crd(&["get", "patch", "create"])),
        ];
        rules.into_iter().flatten().map(Into::into).collect()
    }
}

/// In the certificate's namespace.
pub(super) fn for_certificate(secret: &str) -> PolicyRule {
    all("", &["secrets"], &["get", "list", "watch", "create", "patch"]).named(secret).into()
}
