//! PodDisruptionBudgets: each eviction drops every edge on that pod, so one goes at a time.

use std::collections::BTreeMap;

use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use kube::ResourceExt;
use kube::core::{Selector, SelectorExt};
use kube_builders::PodDisruptionBudgetBuilder;
use operator_runtime::{Problem, Step, Wanted};

use super::component::Component;
use super::gateway::Gateway;
use super::names::APP_LABEL;
use super::workloads::replicas_of;
use super::{Observed, named};
use crate::api::Warning;

pub fn plan(
    gateway: &Gateway,
    seen: &Observed,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Step>, Problem> {
    let mut wanted = Vec::new();
    for component in gateway.components().into_iter().filter(|component| needs_one(component, seen))
    {
        // Kubernetes refuses to evict a pod that two budgets cover, which would block every drain.
        let theirs = seen.foreign_budgets.iter().find(|budget| covers(budget, component));
        if let Some(theirs) = theirs.filter(|_| named(&seen.budgets, &component.name).is_none()) {
            let (role, theirs) = (component.role, theirs.name_any());
            warnings.push(Warning::new(
                "DisruptionBudgetExists",
                format!("PodDisruptionBudget {theirs} covers the {role} pods, so the operator adds none; set spec.{role}.disruptionBudget to false to accept that"),
            ));
            continue;
        }
        let budget = PodDisruptionBudgetBuilder::new(&component.name)
            .label(APP_LABEL, &component.name)
            .selector([(APP_LABEL, &component.name)])
            .max_unavailable(1)
            .always_evict_unhealthy();
        wanted.push(Wanted::new(&budget.build()?));
    }
    let mut steps =
        Step::prune(&seen.budgets, |name| wanted.iter().any(|budget| budget.name() == name));
    steps.extend(wanted.into_iter().map(Step::apply));
    Ok(steps)
}

/// Whether a budget is about to be made.
pub fn lacks_a_budget(gateway: &Gateway, seen: &Observed) -> bool {
    let lacks_one = |component: &&Component| {
        needs_one(component, seen) && named(&seen.budgets, &component.name).is_none()
    };
    gateway.components().iter().any(lacks_one)
}

fn needs_one(component: &Component, seen: &Observed) -> bool {
    let live = named(&seen.deployments, &component.name).and_then(replicas_of);
    component.wants_budget && component.replicas.or(live).is_some_and(|count| count >= 2)
}

fn covers(budget: &PodDisruptionBudget, component: &Component) -> bool {
    let mut labels: BTreeMap<_, _> = component.pod.labels.clone().unwrap_or_default();
    labels.insert(APP_LABEL.into(), component.name.clone());
    let selector = budget.spec.as_ref().and_then(|spec| spec.selector.clone());
    selector
        .and_then(|selector| Selector::try_from(selector).ok())
        .is_some_and(|s| s.matches(&labels))
}
