//! The parts of status that OpenStack's operators have in common.

use k8s_openapi::{apimachinery::pkg::apis::meta::v1::Time, jiff::Timestamp};
use kube::api::DynamicObject;
use serde_json::{Value, json};

use super::mirror::{Key, Mirror, key};

/// A true condition.
pub(super) fn met(kind: &str, message: &str) -> Value {
    json!({
        "type": kind,
        "status": "True",
        "reason": "Ready",
        "message": message,
        "lastTransitionTime": Time(Timestamp::now()),
    })
}

pub(super) fn ready() -> Value {
    met("Ready", "Setup complete")
}

/// `status` for each object whose current spec has not been reported on.
pub(super) fn for_unreported(
    objects: &Mirror<DynamicObject>,
    status: fn(&Value) -> Value,
) -> Vec<(Key, Value)> {
    let mut statuses = Vec::new();
    for object in objects.all() {
        let generation = json!(object.metadata.generation);
        if object.data["status"]["observedGeneration"] != generation {
            let mut status = status(&object.data);
            status["observedGeneration"] = generation;
            statuses.push((key(object), status));
        }
    }
    statuses
}
