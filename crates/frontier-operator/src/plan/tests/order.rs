//! Which steps come when: the gate, rotation and pruning.

use serde_json::json;

use super::world::{FRONTIER, FRONTLAS, World, certificate, roll_out, tls};

const NOTHING: [&str; 0] = [];
const APPLY_FRONTIER: &str = "apply Deployment edge-frontier";
const APPLY_FRONTLAS: &str = "apply Deployment edge-frontlas";

fn serving_tls() -> World {
    let mut world = World::new(tls(true));
    world.put_certificate(2040);
    world.settled()
}

#[test]
fn services_and_copies_come_first_and_frontier_waits_for_frontlas() {
    let mut world = World::new(tls(true));
    world.put_certificate(2040);
    let first = [
        "apply Service edge-servicebound-svc",
        "apply Service edge-edgebound-svc",
        "apply Service edge-frontlas-svc",
        "apply Secret edge-edgebound-certkey-certificate",
        "apply Secret edge-edgebound-ca-certificate",
    ];
    assert_eq!(world.round(), first);
    assert_eq!(world.pass(), [APPLY_FRONTLAS]);
    roll_out(world.deployment(FRONTLAS));
    let [config, frontier] = &world.pass()[..] else { panic!("expected two steps") };
    assert!(config.starts_with("apply ConfigMap edge-frontier-config-"), "{config}");
    assert_eq!(frontier, APPLY_FRONTIER);
}

#[test]
fn a_new_gateway_starts_no_pod_while_a_secret_is_missing() {
    let password =
        json!({"frontlas": {"redis": {"passwordSecret": {"name": "redis", "key": "k"}}}});
    for spec in [tls(false), password] {
        let world = World::new(spec).settled();
        assert_eq!(world.seen.deployments, []);
        assert!(world.problems()[0].contains("does not exist; create it"));
    }
}

#[test]
fn an_optional_password_may_be_missing_and_rolls_frontlas_when_it_comes() {
    let selector = json!({"name": "redis", "key": "k", "optional": true});
    let mut world =
        World::new(json!({"frontlas": {"redis": {"passwordSecret": selector}}})).settled();
    assert_eq!(world.problems(), NOTHING);
    world.put_source("redis", &[("k", "secret")]);
    assert_eq!(world.settle(), [APPLY_FRONTLAS]);
}

#[test]
fn a_change_to_both_rolls_frontlas_first() {
    let mut world = World::new(json!({})).settled();
    world.edit(json!({"frontier": {"image": "a:2"}, "frontlas": {"image": "b:2"}}));
    assert_eq!(world.pass(), [APPLY_FRONTLAS]);
    roll_out(world.deployment(FRONTLAS));
    assert_eq!(world.pass(), [APPLY_FRONTIER]);
}

#[test]
fn a_shut_gate_lets_frontier_scale_but_not_roll() {
    let mut world = World::new(json!({})).settled();
    let template = world.template(FRONTIER);
    world.status_of(FRONTLAS).ready_replicas = None;
    world.edit(json!({"frontier": {"image": "a:2", "replicas": 3, "disruptionBudget": false}}));
    assert_eq!(world.pass(), ["replace Deployment edge-frontier"]);
    assert_eq!(world.deployment(FRONTIER).spec.as_ref().unwrap().replicas, Some(3));
    assert_eq!(world.template(FRONTIER), template);
}

#[test]
fn a_broken_rollout_does_not_hold_up_its_own_fix() {
    for (name, role, step) in
        [(FRONTIER, "frontier", APPLY_FRONTIER), (FRONTLAS, "frontlas", APPLY_FRONTLAS)]
    {
        let mut world = World::new(json!({})).settled();
        world.status_of(name).ready_replicas = None;
        world.edit(json!({role: {"image": "fixed:1"}}));
        assert_eq!(world.pass(), [step]);
    }
}

#[test]
fn an_unsound_source_changes_nothing_and_is_reported() {
    let ((good, key), (other, _), (old, old_key)) =
        (certificate(2040), certificate(2040), certificate(2029));
    let cases: [(&[(&str, &str)], _); 4] = [
        (&[("tls.crt", &other), ("tls.key", &key)], "is not the key of"),
        (&[("tls.crt", &good)], "has no key tls.key"),
        (&[("tls.crt", ""), ("tls.key", &key)], "not a PEM certificate"),
        (&[("tls.crt", &old), ("tls.key", &old_key)], "expired at 2029-01-01"),
    ];
    for (entries, words) in cases {
        let mut world = serving_tls();
        world.put_source("edge-tls", entries);
        assert_eq!(world.settle(), NOTHING);
        let problem = &world.problems()[0];
        assert!(problem.contains(words) && problem.contains("has no key ca.crt"), "{problem}");
        assert!(problem.contains("the last good copy is used"), "{problem}");
    }
}

#[test]
fn the_last_good_copy_serves_other_changes_too() {
    let mut world = serving_tls();
    world.seen.sources.clear();
    world.edit(json!({"frontier": {"image": "a:2"}}));
    assert_eq!(world.settle(), [APPLY_FRONTIER]);
}

#[test]
fn what_tls_needed_is_deleted_only_after_the_rollout() {
    let mut world = serving_tls();
    world.edit(json!({"frontier": {"edgebound": {"tls": null}}}));
    assert_eq!(world.pass(), [APPLY_FRONTIER]);
    roll_out(world.deployment(FRONTIER));
    assert_eq!(world.pass().len(), 3);
    assert_eq!((world.seen.secrets.len(), world.seen.config_maps.len()), (0, 0));
}

#[test]
fn a_copy_that_the_spec_names_as_its_source_is_kept() {
    let mut world = World::new(json!({"frontlas": {"redis": {"password": "secret"}}})).settled();
    world.seen.sources = world.seen.secrets.clone();
    let selector = json!({"name": "edge-frontlas-redis", "key": "password"});
    world.edit(json!({"frontlas": {"redis": {"password": null, "passwordSecret": selector}}}));
    assert_eq!(world.settle(), NOTHING);
}

#[test]
fn losing_the_monitors_api_deletes_no_metrics_service() {
    let monitored = json!({"image": "frontier:1.2.5"});
    let mut world = World::new(json!({"frontier": monitored, "serviceMonitor": {"enabled": true}}));
    world.seen.serves_monitors = true;
    assert!(world.pass().contains(&"apply Service edge-frontier-metrics".into()));
    (world.seen.serves_monitors, world.seen.monitors) = (false, Vec::new());
    assert_eq!(world.pass(), [""; 0]);
}
