use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use kube_builders::names::NameRule;
use serde_json::{Value, json};

use super::{descriptor, from_secret, world};
use crate::plan::binding::{BINDING_ANNOTATION, name};
use crate::plan::{Observed, plan};

/// The steps for a descriptor that asks for a binding, and the Secret that they would write.
pub fn bind(spec: Value, existing: Vec<Secret>) -> (Vec<String>, Option<Secret>) {
    let mut descriptor = descriptor(spec);
    descriptor.annotations_mut().insert(BINDING_ANNOTATION.into(), "true".into());
    let plan = plan(&descriptor, &Observed { bindings: Some(existing), ..world() });
    let steps = || plan.groups.iter().flat_map(|group| &group.steps);
    (steps().map(ToString::to_string).collect(), steps().find_map(|step| step.object()))
}

pub fn entries(secret: &Secret) -> Value {
    secret
        .data
        .iter()
        .flatten()
        .map(|(key, value)| (key, String::from_utf8_lossy(&value.0)))
        .collect()
}

#[test]
fn a_binding_has_the_canonical_kind_and_the_values() {
    let spec = json!({
        "endpoint": {"value": "postgresql://db.example.com/shop"},
        "host": {"value": "2001:db8::1"},
        "port": {"value": "5432"},
        "auth": {"username": {"value": "shop"}, "password": from_secret("open", "key")},
    });
    let secret = bind(spec, Vec::new()).1.unwrap();
    assert_eq!(
        (&*secret.name_any(), secret.type_.as_deref()),
        ("db-binding", Some("servicebinding.io/postgresql"))
    );
    let expected = json!({
        "type": "postgresql", "provider": "servicedescriptor", "host": "2001:db8::1", "port": "5432",
        "endpoint": "postgresql://db.example.com/shop", "uri": "postgresql://db.example.com/shop",
        "username": "shop", "password": "hunter2-open",
    });
    assert_eq!(entries(&secret), expected);
}

#[test]
fn what_does_not_fit_its_key_is_left_out() {
    for endpoint in ["db:5432", "http://a:1,http://b:1", "http://a b", "://a"] {
        let spec = json!({"endpoint": {"value": endpoint}, "host": {"value": "a,b"}, "port": {"value": "pg"}});
        let expected =
            json!({"type": "postgresql", "provider": "servicedescriptor", "endpoint": endpoint});
        assert_eq!(entries(&bind(spec, Vec::new()).1.unwrap()), expected);
    }
}

#[test]
fn a_binding_outlives_an_absent_source_and_not_a_forbidden_one() {
    let old = bind(json!({}), Vec::new()).1.unwrap();
    let steps = |spec| bind(spec, vec![old.clone()]).0;
    for source in ["gone", "denied"] {
        assert!(steps(json!({"host": from_secret(source, "key")})).is_empty());
    }
    for source in ["closed", "token"] {
        let spec = json!({"host": from_secret(source, "key"), "port": from_secret("gone", "key")});
        assert_eq!(steps(spec), ["delete Secret db-binding"]);
    }
    assert_eq!(steps(json!({"serviceKind": "postgres"})), ["apply Secret db-binding"]);
    assert_eq!(steps(json!({"serviceKind": "mysql"})), ["delete Secret db-binding"]);
}

#[test]
fn the_longest_names_get_valid_and_distinct_bindings() {
    let [one, other] = ["a", "b"].map(|end| name(&format!("{}{end}", "x.".repeat(126))));
    assert!(one != other && NameRule::DnsSubdomain.allows(&one));
}
