use k8s_openapi::api::core::v1::{
    Affinity, NodeAffinity, NodeSelectorRequirement, NodeSelectorTerm, PodAffinityTerm,
    PreferredSchedulingTerm, WeightedPodAffinityTerm,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

use crate::collections::{push, strings};
use crate::methods::part_builder;

/// Builds the rules for where a pod runs. A weight runs from 1 to 100.
///
/// ```
/// use kube_builders::{AffinityBuilder, Peers};
///
/// let affinity = AffinityBuilder::new()
///     .require_apart_from(Peers::on_host("app", ["web"]))
///     .prefer_near(50, Peers::in_zone("app", ["cache"]))
///     .require_node_label("kubernetes.io/arch", ["amd64", "arm64"])
///     .build();
///
/// let apart = affinity.pod_anti_affinity.unwrap();
/// let terms = apart.required_during_scheduling_ignored_during_execution.unwrap();
/// assert_eq!(terms[0].topology_key, "kubernetes.io/hostname");
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct AffinityBuilder(Affinity);

impl AffinityBuilder {
    /// Starts with no rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Never runs the pod where the peers are.
    pub fn require_apart_from(mut self, peers: impl Into<PodAffinityTerm>) -> Self {
        let rules = self.0.pod_anti_affinity.get_or_insert_default();
        push(&mut rules.required_during_scheduling_ignored_during_execution, peers.into());
        self
    }

    /// Avoids running the pod where the peers are.
    pub fn prefer_apart_from(mut self, weight: i32, peers: impl Into<PodAffinityTerm>) -> Self {
        let term = WeightedPodAffinityTerm { weight, pod_affinity_term: peers.into() };
        let rules = self.0.pod_anti_affinity.get_or_insert_default();
        push(&mut rules.preferred_during_scheduling_ignored_during_execution, term);
        self
    }

    /// Runs the pod only where the peers are.
    pub fn require_near(mut self, peers: impl Into<PodAffinityTerm>) -> Self {
        let rules = self.0.pod_affinity.get_or_insert_default();
        push(&mut rules.required_during_scheduling_ignored_during_execution, peers.into());
        self
    }

    /// Favours running the pod where the peers are.
    pub fn prefer_near(mut self, weight: i32, peers: impl Into<PodAffinityTerm>) -> Self {
        let term = WeightedPodAffinityTerm { weight, pod_affinity_term: peers.into() };
        let rules = self.0.pod_affinity.get_or_insert_default();
        push(&mut rules.preferred_during_scheduling_ignored_during_execution, term);
        self
    }

    /// Replaces all rules about nodes.
    pub fn node_affinity(self, rules: impl Into<Option<NodeAffinity>>) -> Self {
        self.edit(|affinity| affinity.node_affinity = rules.into())
    }

    /// Runs the pod only on nodes whose label `key` has one of `values`, on top of what is already
    /// required.
    pub fn require_node_label(
        mut self,
        key: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let requirement = node_label_in(key.into(), strings(values));
        let rules = self.0.node_affinity.get_or_insert_default();
        let required = &mut rules.required_during_scheduling_ignored_during_execution;
        let terms = &mut required.get_or_insert_default().node_selector_terms;
        if terms.is_empty() {
            terms.push(NodeSelectorTerm::default());
        }
        // Terms are alternatives, so a requirement that always holds belongs in each.
        for term in terms {
            push(&mut term.match_expressions, requirement.clone());
        }
        self
    }

    /// Favours nodes whose label `key` has one of `values`.
    pub fn prefer_node_label(
        mut self,
        weight: i32,
        key: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let mut preference = NodeSelectorTerm::default();
        push(&mut preference.match_expressions, node_label_in(key.into(), strings(values)));
        let rules = self.0.node_affinity.get_or_insert_default();
        let preferred = &mut rules.preferred_during_scheduling_ignored_during_execution;
        push(preferred, PreferredSchedulingTerm { weight, preference });
        self
    }
}

part_builder!(AffinityBuilder, Affinity);

fn node_label_in(key: String, values: Option<Vec<String>>) -> NodeSelectorRequirement {
    NodeSelectorRequirement { key, operator: "In".to_owned(), values }
}

/// The pods of the same namespace whose label `key` has one of `values`, and how close counts as
/// being where they are. [`AffinityBuilder`] has an example.
#[derive(Debug, Clone)]
#[must_use]
pub struct Peers(PodAffinityTerm);

impl Peers {
    /// Such pods on the same node.
    pub fn on_host(
        key: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self::within("kubernetes.io/hostname", key, values)
    }

    /// Such pods in the same zone.
    pub fn in_zone(
        key: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self::within("topology.kubernetes.io/zone", key, values)
    }

    /// Such pods on any node with the same value of the node label `topology_key`.
    pub fn within(
        topology_key: impl Into<String>,
        key: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let requirement = LabelSelectorRequirement {
            key: key.into(),
            operator: "In".to_owned(),
            values: strings(values),
        };
        let mut selector = LabelSelector::default();
        push(&mut selector.match_expressions, requirement);
        Self(PodAffinityTerm {
            topology_key: topology_key.into(),
            label_selector: Some(selector),
            ..Default::default()
        })
    }
}

part_builder!(Peers, PodAffinityTerm);
