//! PodDisruptionBudgets: each eviction drops every edge on that pod, so one goes at a time.

use std::collections::BTreeMap;

use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use kube::ResourceExt;
use kube::core::{Selector, SelectorExt};
use kube_builders::PodDisruptionBudgetBuilder;
use operator_runtime::{Group, OWNER_ANNOTATION, Problem, Step, Wanted};

use super::component::Component;
use super::gateway::Gateway;
use super::names::APP_LABEL;
use super::workloads::replicas_of;
use super::{Observed, group, named};

pub fn plan(gateway: &Gateway, seen: &Observed) -> Result<Vec<Group>, Problem> {
    let (mut wanted, mut steps, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    for component in gateway.components().into_iter().filter(|component| needs_one(component, seen))
    {
        // Kubernetes refuses to evict a pod that two budgets cover, which would block every drain.
        let theirs = seen
            .foreign_budgets
            .iter()
            .find(|budget| covers(budget, component) && !is_left_behind(budget, component));
        let live = named(&seen.budgets, &component.name);
        if let Some(theirs) = theirs.filter(|_| live.is_none()) {
            let (role, theirs) = (component.role, theirs.name_any());
            // Theirs isn't watched, so only a recheck finds that it has gone.
            let problem = Problem::waiting(format!(
                "PodDisruptionBudget {theirs} covers the {role} pods, so the operator adds none; set spec.{role}.disruptionBudget to false to accept that"
            ));
            groups.push(Group::blocked(group::COVERED, problem));
            continue;
        }
        let budget = PodDisruptionBudgetBuilder::new(&component.name)
            .label(APP_LABEL, &component.name)
            .selector([(APP_LABEL, &component.name)])
            .max_unavailable(1)
            .always_evict_unhealthy();
        wanted.push(Wanted::new(&budget.build()?));
        steps.extend(live.and_then(without_minimum));
    }
    steps.extend(Step::prune(&seen.budgets, |name| wanted.iter().any(|it| it.name() == name)));
    steps.extend(wanted.into_iter().map(Step::apply));
    groups.push(Group::new(group::BUDGETS, steps));
    Ok(groups)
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

/// Whether we made it for an earlier resource of this name, so that it is ours to take back.
fn is_left_behind(budget: &PodDisruptionBudget, component: &Component) -> bool {
    budget.name_any() == component.name && budget.annotations().contains_key(OWNER_ANNOTATION)
}

/// A `minAvailable` set by hand can't stand beside our field, and an apply wouldn't remove it.
fn without_minimum(live: &PodDisruptionBudget) -> Option<Step> {
    live.spec.as_ref()?.min_available.as_ref()?;
    Some(Step::replace(live, |budget| budget.spec.get_or_insert_default().min_available = None))
}

fn covers(budget: &PodDisruptionBudget, component: &Component) -> bool {
    let mut labels: BTreeMap<_, _> = component.pod.labels.clone().unwrap_or_default();
    labels.insert(APP_LABEL.into(), component.name.clone());
    let selector = budget.spec.as_ref().and_then(|spec| spec.selector.clone());
    selector
        .and_then(|selector| Selector::try_from(selector).ok())
        .is_some_and(|s| s.matches(&labels))
}
