use std::sync::Arc;

use kube_builders::SecretBuilder;
use serde_json::{Value, json};

use super::model::{Model, desired, document, listed};
use crate::api::{Networking, NetworkingSpec};
use crate::cipher::MasterKey;
use crate::cloudflare::{Credential, Zone};
use crate::plan::{Desired, credentials, reason, zone};

#[track_caller]
fn assert_refused(fields: Value, expected: &str) {
    let message = Desired::of(&document(fields)).unwrap_err().problem.message;
    assert!(message.contains(expected), "{message}");
}

#[test]
fn an_empty_document_is_invalid_rather_than_an_empty_zone() {
    let trouble = Desired::of(&NetworkingSpec::default()).unwrap_err();
    assert_eq!(trouble.reason, reason::INVALID_SPEC);
    assert!(trouble.problem.message.starts_with("networking.spec.domain"));
}

#[test]
fn a_bad_record_is_refused_by_its_field() {
    for (record, expected) in [
        (listed("", "A", "192.0.2.1"), "[0].subdomain"),
        (listed("a b", "A", "192.0.2.1"), "[0].subdomain"),
        (listed(&"a".repeat(64), "A", "192.0.2.1"), "[0].subdomain"),
        (listed("a", "SRV", "x"), "[0].type is \"SRV\""),
        (listed("a", "A", "2001:db8::1"), "needs an IPv4 address"),
        (listed("a", "CNAME", "192.0.2.1"), "needs a host name"),
        (listed("a", "TXT", "a\nb"), "one line"),
        (json!({"subdomain": "a", "type": "MX", "ip": "m.example.net"}), "[0].priority"),
        (json!({"subdomain": "a", "type": "TXT", "ip": "x", "proxied": true}), "[0].proxied"),
        (json!({"subdomain": "a", "type": "TXT", "ip": "x", "ttl": 5}), "[0].ttl"),
    ] {
        assert_refused(json!({"additionalSubdomains": [record]}), expected);
    }
    let clash = [listed("a", "A", "192.0.2.1"), listed("A", "CNAME", "b.example.net")];
    assert_refused(json!({"additionalSubdomains": clash}), "can't stand beside entry 0");
}

#[test]
fn a_rule_that_could_be_wider_than_meant_is_refused() {
    let groups = json!([{"name": "none"}, {"name": "two", "list": ["a"]}, {"name": "two"}]);
    let many = Vec::from_iter((0..300).map(|n| format!("host-{n}")));
    for (filter, expected) in [
        (json!({"ssl": true, "sourcegroups": ["ofice"]}), "sourcegroups names the group \"ofice\""),
        (json!({"ssl": true, "targetgroups": ["none"]}), "is empty"),
        (json!({"targetgroups": ["two"]}), "more than once"),
        (json!({"targets": [], "ssl": ""}), "filters[0] has no condition"),
        (json!({"sources": ["192.0.2.1/24"]}), "write 192.0.2.0/24 or 192.0.2.1"),
        (json!({"sources": ["192.0.2.9..192.0.2.1"]}), "sources[0]"),
        (json!({"sources": ["192.0.2.1} or ssl"]}), "sources[0]"),
        (json!({"targets": ["a\" \"b"]}), "targets[0]"),
        (json!({"containstargets": ["@"]}), "use targets"),
        (json!({"targets": many}), "split the rule"),
    ] {
        let rule = json!({"description": "r", "action": "allow", "filters": [filter]});
        assert_refused(json!({"groups": groups, "rules": [rule]}), expected);
    }
    let rule = |action| json!({"description": "r", "action": action, "filters": [{"ssl": true}]});
    assert_refused(json!({"rules": [rule("bypass")]}), "action is \"bypass\"");
    assert_refused(json!({"rules": [rule("log"), rule("block")]}), "rules[1].description");
    assert_refused(json!({"rules": [{"description": "r", "action": "log"}]}), "filters is empty");
}

#[test]
fn bad_settings_are_refused_by_their_field() {
    assert_refused(json!({"ownerId": "a]"}), "ownerId");
    assert_refused(json!({"zoneId": "../user"}), "zoneId");
    assert_refused(json!({"originCertificate": {"validityDays": 31}}), "validityDays");
    assert_refused(json!({"originCertificate": {"namespace": "a/b"}}), "namespace");
    let both = json!({"user": {"value": "x"}, "existinguser": {"name": "n", "key": "k"}});
    assert_refused(json!({"credentials": both}), "both user and existinguser");
    assert_refused(json!({"credentials": {"existingapitoken": {"name": "n"}}}), "name and key");
}

#[test]
fn likely_slips_are_warned_of() {
    let filter = json!({"targets": ["*"], "sourcegroup": ["office"]});
    let rules = json!([{"description": "r", "action": "allow", "filters": [filter]}]);
    let records = [listed("www.example.com", "A", "192.0.2.1")];
    let warnings =
        desired(json!({"dryrun": true, "rules": rules, "additionalSubdomains": records})).warnings;
    for expected in ["leave the domain out", "\"sourcegroup\"", "matches no host", "\"dryrun\""] {
        assert!(warnings.iter().any(|it| it.contains(expected)), "{expected}: {warnings:?}");
    }
}

#[test]
fn a_token_wins_and_no_error_repeats_a_value() {
    let secret = SecretBuilder::new("s").entry("token", " t0ken\n").entry("odd", "hunter 2");
    let (secrets, key) = ([secret.build().unwrap()], MasterKey::default());
    let resolve = |given: Value| {
        credentials::resolve(&serde_json::from_value(given).unwrap(), &secrets, &key)
    };
    let inline = |text| json!({"value": key.encrypt(text).unwrap()});
    let mut given = json!({"user": inline("a@example.com"), "apikey": inline("k")});
    assert!(matches!(resolve(given.clone()), Ok(Credential::GlobalKey { key, .. }) if key == "k"));
    given["existingapitoken"] = json!({"name": "s", "key": "token"});
    assert!(matches!(resolve(given), Ok(Credential::Token(token)) if token == "t0ken"));
    for (given, expected) in [
        (json!({"user": inline("a@example.com")}), "needs apitoken"),
        (json!({"existingapitoken": {"name": "z", "key": "token"}}), "no Secret \"z\""),
        (json!({"existingapitoken": {"name": "s", "key": "z"}}), "no key \"z\""),
        (json!({"existingapitoken": {"name": "s", "key": "odd"}}), "one word"),
        (json!({"apitoken": {"value": "hunter2"}}), "encrypt it again"),
    ] {
        let message = resolve(given).err().unwrap().problem.message;
        assert!(message.contains(expected) && !message.contains("hunter"), "{message}");
    }
}

#[test]
fn the_zone_must_be_the_one_of_the_domain() {
    let zones = |names: &[&str]| {
        let zones = names.iter().map(|name| Zone { id: "id".into(), name: name.to_string() });
        zone::only_id("xn--bcher-kva.example", &Vec::from_iter(zones)).map_err(|it| it.reason)
    };
    assert_eq!(zones(&["bücher.example", "other.example"]), Ok("id".into()));
    assert_eq!(zones(&["other.example"]), Err(reason::ZONE_NOT_FOUND));
    assert_eq!(zones(&["bücher.example"; 2]), Err(reason::ZONE_AMBIGUOUS));
    let mut model = Model::default();
    model.add_record("a", "A", "192.0.2.1", "");
    assert!(zone::of_domain("example.com", model.records.clone()).is_ok());
    assert!(zone::of_domain("example.org", model.records).is_err());
}

#[test]
fn of_two_resources_with_one_owner_id_in_one_zone_only_one_may_act() {
    let named = |name, domain| {
        Arc::new(Networking::new(name, document(json!({"ownerId": "x", "domain": domain}))))
    };
    let all = [named("a", "example.com"), named("b", "Example.com"), named("c", "example.org")];
    let is_refused = |it: &Arc<Networking>| {
        zone::duplicate_owner(it, &Desired::of(&it.spec).unwrap(), &all).is_some()
    };
    assert_eq!(all.each_ref().map(is_refused), [false, true, false]);
}
