use proptest::prelude::*;
use serde_json::{Value, json};

use super::seeded;
use crate::plan::service::template::Template;

fn process(template: Value, supplied: &[(&str, &str)]) -> Result<Value, String> {
    let mut whole = json!({"kind": "Template"});
    operator_runtime::json::merge(&mut whole, &template);
    Ok(Template::parse("t.yaml", whole.to_string().as_bytes())?.process(supplied)?.remove(0))
}

fn filled(field: Value, x: &str) -> Value {
    let parameters = json!([{"name": "X", "value": "declared"}, {"name": "Y", "value": "y"}]);
    let template = json!({"parameters": parameters, "objects": [{"metadata": {}, "field": field}]});
    process(template, &[("X", x), ("UNDECLARED", "u")]).unwrap()["field"].take()
}

#[test]
fn references_follow_openshifts_rules() {
    for (text, x, expected) in [
        ("${X}-${X}${Y}", "1", json!("1-1y")),
        ("${X}", "3", json!("3")),
        ("${X}", "", json!("")),
        ("${{X}}", "3", json!(3)),
        ("${{X}}", r#"["a"]"#, json!(["a"])),
        ("${{X}}", "[a]", json!("[a]")),
        ("${{X}}", "yes", json!("yes")),
        ("n=${{X}}", "3", json!("n=${{X}}")),
        ("${UNDECLARED} $X $(X) ${} ${X", "3", json!("${UNDECLARED} $X $(X) ${} ${X")),
        ("$${X}", "3", json!("$3")),
        ("${${X}}", "Y", json!("${Y}")),
        ("${X}", "${Y}", json!("${Y}")),
        ("${{X}}", r#"["${Y}"]"#, json!(["${Y}"])),
        ("${X}", "a\nb: \"c\"", json!("a\nb: \"c\"")),
    ] {
        assert_eq!(filled(json!(text), x), expected, "{text} with {x}");
    }
    assert_eq!(filled(json!({"${X}": ["${Y}"]}), "k"), json!({"k": ["y"]}));
}

#[test]
fn a_parameter_without_a_value_is_empty_unless_required_or_generated() {
    let with = |parameter: Value, supplied: &[_]| {
        let template =
            json!({"parameters": [parameter], "objects": [{"metadata": {"name": "a${P}"}}]});
        process(template, supplied).map(|object| object["metadata"]["name"].clone())
    };
    let generated = json!({"name": "P", "generate": "expression", "from": "[a-z]{8}"});
    assert_eq!(with(json!({"name": "P"}), &[]), Ok(json!("a")));
    assert!(
        with(json!({"name": "P", "required": true}), &[]).unwrap_err().contains("P is required")
    );
    assert!(with(generated.clone(), &[]).unwrap_err().contains("parameter P: a generated value"));
    assert_eq!(with(generated, &[("P", "")]), Ok(json!("a")));
}

#[test]
fn labels_go_on_metadata_alone_and_a_literal_namespace_is_erased() {
    let object = |namespace| {
        let meta = json!({"namespace": namespace, "labels": {"app": "old", "own": "kept"}});
        let route = json!({"apiVersion": "v1", "kind": "Route", "metadata": meta, "spec": {"selector": {"app": "old"}}});
        let template = json!({"parameters": [{"name": "X", "value": "x"}], "labels": {"app": "${X}"}, "objects": [route]});
        process(template, &[]).unwrap()
    };
    let expected = json!({
        "apiVersion": "route.openshift.io/v1",
        "kind": "Route",
        "metadata": {"labels": {"app": "x", "own": "kept"}},
        "spec": {"selector": {"app": "old"}},
    });
    assert_eq!(object("literal"), expected);
    assert_eq!(object("${X}-ns")["metadata"]["namespace"], "x-ns");
}

#[test]
fn a_template_that_would_explode_is_refused() {
    let parameters = json!([{"name": "X", "value": "x".repeat(100_000)}]);
    let objects = json!([{"metadata": {}, "data": "${X}".repeat(100_000)}]);
    let error = process(json!({"parameters": parameters, "objects": objects}), &[]).unwrap_err();
    assert!(error.contains("more than 4 MiB"), "{error}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_value_arrives_as_it_is_whatever_it_holds(before in "[a-zé{}]{0,4}", x in "[${}XYé\"\n]{0,12}") {
        prop_assert_eq!(filled(json!(format!("{before}${{X}}")), &x), json!(format!("{before}{x}")));
    }
}
