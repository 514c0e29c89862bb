use operator_runtime::Problem;
use serde_json::{Value, json};

use super::model::{Model, OURS, desired};
use crate::plan::findings::Verb;
use crate::plan::{Job, Seen, Trouble, decide, reason};

fn rule(name: &str) -> Value {
    json!({"description": name, "action": "block", "filters": [{"targets": [name]}]})
}

fn order(zone: &Model) -> String {
    let names = zone.rules.iter().map(|it| it.body.description.clone().unwrap().replace(OURS, ""));
    String::from_iter(names).replace(' ', "")
}

/// Makes the rules named by these letters, and gives what was done.
fn want(zone: &mut Model, names: &str) -> Vec<Verb> {
    let rules = Vec::from_iter(names.chars().map(|name| rule(&name.to_string())));
    zone.pass(&desired(json!({"rules": rules}))).rules.iter().map(|it| it.verb).collect()
}

#[test]
fn clauses_come_in_upstreams_order_and_spelling() {
    let groups = json!([{"name": "h", "list": ["c", "@"]}, {"name": "n", "list": ["2001:db8::/32"]},
        {"name": "f", "list": ["d"]}]);
    let filters = json!([
        {"ssl": "false", "sourcegroups": ["n"], "sources": ["192.0.2.0/24", "192.0.2.3..192.0.2.7"],
         "targetgroups": ["h"], "targets": ["a", "b"], "containstargetsgroups": ["f"], "containstargets": [""]},
        {"ssl": true},
    ]);
    let rules = json!([{"description": "r", "action": "log", "filters": filters}]);
    let desired = desired(json!({"groups": groups, "rules": rules}));
    let expected = concat!(
        r#"(http.host contains ".example.com" and http.host contains "d.example.com" and "#,
        r#"http.host in {"a.example.com" "b.example.com"} and "#,
        r#"http.host in {"c.example.com" "example.com"} and "#,
        "ip.src in {192.0.2.0/24 192.0.2.3..192.0.2.7} and ip.src in {2001:db8::/32} and not ssl)",
        " or (ssl)",
    );
    assert_eq!(desired.rules[0].expression, expected);
    assert_eq!(desired.warnings.len(), 3, "one for each intersection: {:?}", desired.warnings);
}

#[test]
fn rules_run_by_priority_then_action_then_as_listed() {
    let ranks = [(0, "log"), (2, "block"), (2, "allow"), (1, "block"), (2, "block"), (0, "allow")];
    let rules = ranks.iter().zip('a'..).map(|((priority, action), name)| {
        json!({"description": name, "priority": priority, "action": action, "filters": [{"ssl": true}]})
    });
    let mut zone = Model::default();
    zone.pass(&desired(json!({"rules": Vec::from_iter(rules)})));
    assert_eq!(order(&zone), "dcbeaf");
    let allow = json!(zone.rules[1].body);
    assert_eq!(allow["action"], "skip");
    assert_eq!(allow["action_parameters"], json!({"ruleset": "current"}));
}

#[test]
fn new_rules_join_ours_and_as_few_as_possible_move() {
    let mut zone = Model::default();
    zone.add_rule("X", "ssl");
    want(&mut zone, "bd");
    zone.add_rule("Y", "ssl");
    want(&mut zone, "abcde");
    assert_eq!(order(&zone), "XabcdeY");
    assert_eq!(want(&mut zone, "bcdea"), [Verb::Move]);
    assert_eq!(order(&zone), "XbcdeaY");
    assert_eq!(want(&mut zone, "f")[..2], [Verb::Create, Verb::Delete]);
    assert_eq!(order(&zone), "XfY");
}

#[test]
fn a_new_prefix_renames_rules_in_place() {
    let mut zone = Model::default();
    want(&mut zone, "a");
    let id = zone.rules[0].id.clone();
    zone.pass(&desired(json!({"prefix": "new", "rules": [rule("a")]})));
    assert_eq!((order(&zone), &zone.rules[0].id), ("newa".into(), &id));
}

#[test]
fn an_orbos_rule_is_adopted_and_a_disabled_one_switched_on() {
    let mut zone = Model::default();
    zone.add_rule(" a", r#"(http.host in {"a.example.com"})"#);
    assert_eq!(want(&mut zone, "a"), [Verb::Adopt]);
    zone.rules[0].body.enabled = Some(false);
    assert_eq!(want(&mut zone, "a"), [Verb::Update]);
    zone.rules[0].body.description = Some(format!("a {OURS}"));
    assert_eq!(want(&mut zone, "a"), [], "a trimmed description is the same");
}

#[test]
fn a_contested_rule_is_neither_corrected_nor_deleted() {
    let mut zone = Model::default();
    want(&mut zone, "ab");
    zone.rules[0].body.action = "log".into();
    let mut seen = zone.seen();
    seen.rules.contested = ["a".into(), "b".into()].into();
    let decision = decide(&desired(json!({"rules": [rule("a")]})), &seen);
    assert!(decision.rules.is_empty());
    assert_eq!(decision.findings.trouble(Job::Firewall).unwrap().reason, reason::CONTESTED);
}

#[test]
fn no_right_to_rules_matters_only_if_some_are_wanted() {
    let mut seen = Model::default().seen();
    seen.rules = Seen::new(Err(Trouble::new(reason::UNAUTHORIZED, Problem::transient("403"))));
    seen.may_do_without_rules = true;
    let trouble = |rules| {
        decide(&desired(json!({"rules": rules})), &seen).findings.trouble(Job::Firewall).is_some()
    };
    assert_eq!([trouble(vec![]), trouble(vec![rule("a")])], [false, true]);
}
