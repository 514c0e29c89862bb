//! What holds for any spec.

use kube::ResourceExt;
use kube_builders::names::NameRule;
use operator_runtime::{Remedy, json};
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::world::{FRONTIER, FRONTLAS, World, tls};
use crate::api::FrontierClusterSpec;

fn full_spec() -> Value {
    serde_saphyr::from_str(include_str!("full.yaml")).unwrap()
}

fn pointers(value: &Value, path: &str) -> Vec<String> {
    let inner: Vec<(String, _)> = match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, it)| (key.replace('/', "~1"), it)).collect()
        }
        Value::Array(items) => {
            items.iter().enumerate().map(|(at, it)| (at.to_string(), it)).collect()
        }
        _ => Vec::new(),
    };
    let below = inner.into_iter().map(|(key, it)| (format!("{path}/{key}"), it));
    below.flat_map(|(path, it)| [pointers(it, &path), vec![path]].concat()).collect()
}

/// The full spec with some values at extremes, or gone. A change that makes it unreadable is left out.
fn any_spec() -> impl Strategy<Value = Value> {
    let numbers = select(vec![i64::MIN, -1, 0, 1, 9091, 7001, 65535, 65536, i64::MAX]);
    let long = "n".repeat(300);
    let texts = select(
        ["", " ", "é", "$(A)", "a.b", "edges", "NodePort", "ClusterIP", "cluster", &long]
            .map(String::from)
            .to_vec(),
    );
    let change = (select(pointers(&full_spec(), "")), numbers, texts, any::<bool>());
    prop::collection::vec(change, 0..6).prop_map(|changes| {
        changes.into_iter().fold(full_spec(), |spec, (pointer, number, text, is_removed)| {
            let mut changed = spec.clone();
            if let Some(value) = changed.pointer_mut(&pointer) {
                *value = match &*value {
                    _ if is_removed => Value::Null,
                    Value::Number(_) => json!(number),
                    Value::String(_) => json!(text),
                    Value::Bool(holds) => json!(!holds),
                    Value::Array(_) => json!([]),
                    _ => json!({}),
                };
            }
            if serde_json::from_value::<FrontierClusterSpec>(changed.clone()).is_ok() {
                changed
            } else {
                spec
            }
        })
    })
}

/// Changes that concern no pod.
fn outward_changes() -> impl Strategy<Value = Vec<Value>> {
    let edge = |fields| json!({"frontier": {"edgebound": fields}});
    let changes = vec![
        json!({"frontier": {"replicas": 7}}),
        json!({"frontlas": {"replicas": 0}}),
        json!({"frontier": {"disruptionBudget": false}}),
        json!({"frontier": {"servicebound": {"service": "renamed", "serviceType": "NodePort"}}}),
        json!({"frontlas": {"controlplane": {"serviceType": "LoadBalancer", "frontierPlaneNodePort": 31000}}}),
        json!({"serviceMonitor": {"enabled": true, "interval": "5s"}}),
        edge(json!({"serviceName": "gate", "annotations": {"a": "b"}})),
        edge(
            json!({"serviceType": "LoadBalancer", "nodePort": 31001, "externalTrafficPolicy": "Cluster"}),
        ),
    ];
    subsequence(changes, 1..=4)
}

fn world_of(spec: Value) -> World {
    let mut world = World::new(spec);
    world.seen.serves_monitors = true;
    world.put_certificate(2040);
    world
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_spec_runs_or_is_refused_and_always_alike(spec in any_spec()) {
        let world = world_of(spec);
        let [mut one, mut other] = [world.clone(), world].map(World::settled);
        prop_assert_eq!(json::of(&one.status()), json::of(&other.status()));
        prop_assert_eq!(&one.seen.deployments, &other.seen.deployments);
        prop_assert_eq!(&one.seen.services, &other.seen.services);
        match one.plan().groups.into_iter().find_map(|group| group.problem) {
            None => prop_assert_eq!(one.status().phase.unwrap(), "Running"),
            Some(problem) => {
                prop_assert!(problem.message.starts_with("spec."), "{}", problem);
                prop_assert!(problem.remedy == Remedy::Wait || one.seen.services.is_empty());
            }
        }
    }

    #[test]
    fn a_name_gives_valid_children_or_is_refused(name in "[a-z0-9]([a-z.-]?[a-z]{0,8}|[a-z]{40,56})[a-z0-9]", is_full: bool) {
        let world = world_of(if is_full { full_spec() } else { tls(true) }).named(&name).settled();
        if let [problem] = &world.problems()[..] {
            prop_assert!(problem.contains("metadata.name") && world.seen.services.is_empty(), "{}", problem);
        } else {
            prop_assert_eq!(world.seen.deployments.len(), 2);
        }
        for service in &world.seen.services {
            prop_assert!(NameRule::Rfc1035Label.allows(&service.name_any()));
            prop_assert!(NameRule::LabelValue.allows(&service.labels()["app"]));
            for port in service.spec.iter().flat_map(|spec| spec.ports.iter().flatten()) {
                prop_assert!(NameRule::DnsLabel.allows(port.name.as_ref().unwrap()));
            }
        }
    }

    #[test]
    fn counts_and_service_options_never_change_a_template(changes in outward_changes(), start: Index) {
        let mut world = world_of(start.get(&[json!({}), tls(false), full_spec()]).clone()).settled();
        let templates = |world: &World| [FRONTIER, FRONTLAS].map(|name| world.template(name).unwrap());
        let before = templates(&world);
        for change in changes {
            world.edit(change);
            world.settle();
            prop_assert_eq!(world.problems().len(), 0);
            prop_assert_eq!(&templates(&world), &before);
        }
    }
}
