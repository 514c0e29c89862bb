use k8s_openapi::api::core::v1::{
    Affinity, NodeAffinity, NodeSelectorTerm, PodAffinityTerm, WeightedPodAffinityTerm,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::field::Field;
use super::{Verdict, selector};
use crate::collections::items;
use crate::names::NameRule;

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
const NODE_OPERATORS: &[&str] = &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];

pub(super) fn rules(affinity: &Affinity, at: Field) -> Verdict {
    at.if_set("nodeAffinity", &affinity.node_affinity, node_rules)?;
    at.if_set("podAffinity", &affinity.pod_affinity, |near, at| {
        at.each(REQUIRED, &near.required_during_scheduling_ignored_during_execution, pod_term)?;
        at.each(PREFERRED, &near.preferred_during_scheduling_ignored_during_execution, weighted)
    })?;
    at.if_set("podAntiAffinity", &affinity.pod_anti_affinity, |apart, at| {
        at.each(REQUIRED, &apart.required_during_scheduling_ignored_during_execution, pod_term)?;
        at.each(PREFERRED, &apart.preferred_during_scheduling_ignored_during_execution, weighted)
    })
}

/// Keys whose values on the pod itself are added to `selector`.
pub(super) fn own_label_keys(
    keys: &Option<Vec<String>>,
    selector: &Option<LabelSelector>,
    at: Field,
) -> Verdict {
    at.each_item(items(keys), |key, at| {
        at.conflict_if(selector.is_none(), "has no labelSelector to add to", "set one")?;
        at.name(NameRule::LabelKey, key)
    })
}

fn node_rules(rules: &NodeAffinity, at: Field) -> Verdict {
    at.if_set(
        REQUIRED,
        &rules.required_during_scheduling_ignored_during_execution,
        |nodes, at| {
            let (terms, at) = (&nodes.node_selector_terms, at.field("nodeSelectorTerms"));
            at.require(!terms.is_empty(), "list at least one term")?;
            at.each_item(terms, |term, at| {
                node_term(term, at)?;
                // The server checks these in required terms only.
                at.each("matchExpressions", &term.match_expressions, |requirement, at| {
                    selector::label_values(&requirement.values, at)
                })
            })
        },
    )?;
    at.each(PREFERRED, &rules.preferred_during_scheduling_ignored_during_execution, |term, at| {
        weight(term.weight, at)?;
        node_term(&term.preference, at.field("preference"))
    })
}

fn node_term(term: &NodeSelectorTerm, at: Field) -> Verdict {
    at.each("matchExpressions", &term.match_expressions, |label, at| {
        at.field("operator").keyword(&label.operator, NODE_OPERATORS)?;
        selector::expression(&label.key, &label.operator, items(&label.values), at)
    })?;
    at.each("matchFields", &term.match_fields, |field, at| {
        at.field("key").keyword(&field.key, &["metadata.name"])?;
        at.field("operator").keyword(&field.operator, &["In", "NotIn"])?;
        at.field("values").one_choice(items(&field.values).len(), "values")?;
        at.each("values", &field.values, |node, at| at.name(NameRule::DnsSubdomain, node))
    })
}

fn weighted(term: &WeightedPodAffinityTerm, at: Field) -> Verdict {
    weight(term.weight, at)?;
    pod_term(&term.pod_affinity_term, at.field("podAffinityTerm"))
}

fn weight(weight: i32, at: Field) -> Verdict {
    at.field("weight").within(weight, 1..=100)
}

fn pod_term(term: &PodAffinityTerm, at: Field) -> Verdict {
    at.field("topologyKey").name(NameRule::LabelKey, &term.topology_key)?;
    at.if_set("labelSelector", &term.label_selector, selector::well_formed)?;
    at.if_set("namespaceSelector", &term.namespace_selector, selector::well_formed)?;
    at.each("namespaces", &term.namespaces, |name, at| at.name(NameRule::DnsLabel, name))?;
    let (matching, differing) = (&term.match_label_keys, &term.mismatch_label_keys);
    own_label_keys(matching, &term.label_selector, at.field("matchLabelKeys"))?;
    own_label_keys(differing, &term.label_selector, at.field("mismatchLabelKeys"))?;
    at.each("matchLabelKeys", matching, |key, at| {
        at.conflict_if(items(differing).contains(key), "is in mismatchLabelKeys too", "remove one")
    })
}
