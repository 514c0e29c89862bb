//! Objects as plain JSON.

use serde_json::{Value, json};

/// A resource's condition of this type, or null.
pub fn condition<'a>(resource: &'a Value, kind: &str) -> &'a Value {
    status_condition(&resource["status"], kind)
}

/// As [`condition`], of a status.
pub fn status_condition<'a>(status: &'a Value, kind: &str) -> &'a Value {
    let mut conditions = status["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| condition["type"] == kind).unwrap_or(&Value::Null)
}

/// `base` with `changes` laid over it. Unlike in a merge patch, a null stays.
pub fn merged(mut base: Value, changes: &Value) -> Value {
    let Some(changes) = changes.as_object() else { return changes.clone() };
    for (key, change) in changes {
        base[key] = merged(base[key].take(), change);
    }
    if base.is_null() { json!({}) } else { base }
}
