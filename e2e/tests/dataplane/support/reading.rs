//! Reading conditions, Jobs and Secrets.

use std::collections::BTreeMap;

use anyhow::Result;
pub use e2e::condition;
use k8s_openapi::ByteString;
use serde_json::Value;

pub const NONE: [&str; 0] = [];

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn keys(map: &Value) -> Vec<&str> {
    map.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect()
}

/// The item whose `field` is `wanted`, or null.
pub fn item<'a>(list: &'a Value, field: &str, wanted: &str) -> &'a Value {
    items(list).iter().find(|item| item[field] == wanted).unwrap_or(&Value::Null)
}

/// One of a Deployment's conditions for one NodeSet.
pub fn step<'a>(deployment: &'a Value, node_set: &str, kind: &str) -> &'a Value {
    item(&deployment["status"]["nodeSetConditions"][node_set], "type", kind)
}

/// As `False/Error/Warning`: a condition's status, reason and any severity.
pub fn state(condition: &Value) -> String {
    let parts = ["status", "reason", "severity"].map(|part| text(&condition[part]));
    parts.join("/").trim_end_matches('/').to_owned()
}

pub fn says(condition: &Value, words: &str) -> bool {
    text(&condition["message"]).contains(words)
}

/// Whether a finalizer keeps the object from going.
pub fn is_held(object: &Value) -> bool {
    !items(&object["metadata"]["finalizers"]).is_empty()
}

pub fn pod(job: &Value) -> &Value {
    &job["spec"]["template"]["spec"]
}

pub fn container(job: &Value) -> &Value {
    &pod(job)["containers"][0]
}

/// A variable of the runner, without the blank lines around it.
pub fn variable<'a>(job: &'a Value, name: &str) -> &'a str {
    text(&item(&container(job)["env"], "name", name)["value"]).trim()
}

/// A Secret's values.
pub fn decoded(secret: &Value) -> Result<BTreeMap<String, String>> {
    let data: BTreeMap<String, ByteString> = serde_json::from_value(secret["data"].clone())?;
    data.into_iter().map(|(key, bytes)| Ok((key, String::from_utf8(bytes.0)?))).collect()
}
