//! Which spec a member gets, and how specs compare.

use operator_runtime::{is_switched_on, json};
use serde_json::Value;

use crate::api::{MemberSpec, SpecSource, ToolchainConfig};

/// Has a member's own entry laid over the default, rather than replace it.
pub const MERGE_ANNOTATION: &str = "quintet-operators.dev/merge-members";

pub fn of_member(config: &ToolchainConfig, member: &str) -> (MemberSpec, SpecSource) {
    let members = config.spec.members.as_ref();
    let default = || members.and_then(|it| it.default.clone()).unwrap_or_default();
    match members.and_then(|it| it.specific_per_member_cluster.get(member)) {
        None => (default(), SpecSource::Default),
        Some(own) if is_switched_on(&config.metadata, MERGE_ANNOTATION) => {
            let mut merged = Value::Object(default());
            json::merge(&mut merged, &Value::Object(own.clone()));
            (serde_json::from_value(merged).unwrap_or_default(), SpecSource::Merged)
        }
        Some(own) => (own.clone(), SpecSource::Specific),
    }
}

/// An empty section equals an absent one. `false`, `0` and `""` don't.
pub fn are_same(one: &MemberSpec, other: &MemberSpec) -> bool {
    one == other || (unmet(one, other).is_empty() && unmet(other, one).is_empty())
}

/// The paths of the values in `sent` that `stored` lacks or has otherwise.
pub fn unmet(sent: &MemberSpec, stored: &MemberSpec) -> Vec<String> {
    fn walk(path: &str, sent: &MemberSpec, stored: Option<&MemberSpec>, found: &mut Vec<String>) {
        for (key, sent) in sent {
            match (sent, stored.and_then(|stored| stored.get(key))) {
                (Value::Object(section), stored) => {
                    walk(
                        &format!("{path}.{key}"),
                        section,
                        stored.and_then(Value::as_object),
                        found,
                    );
                }
                (sent, stored) if sent == stored.unwrap_or(&Value::Null) => {}
                _ => found.push(format!("{path}.{key}")),
            }
        }
    }
    let mut found = Vec::new();
    walk("spec", sent, Some(stored), &mut found);
    found
}
