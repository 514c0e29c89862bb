//! The one status write of a pass, and the Events that go with a change.

use std::sync::Arc;

use k8s_openapi::api::core::v1 as core;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use tracing::warn;

use super::steps::{Writer, pinned};
use crate::cluster::kind::Kind;
use crate::cluster::server::Write;
use crate::problem::shortened;
use crate::{Event, Problem, json, schema};

/// The server refuses longer notes.
const EVENT_LIMIT: usize = 1024;

/// Says whether the status changed.
pub(super) async fn publish(
    writer: &Writer<'_>,
    old: &str,
    mut new: Value,
    events: Vec<Event>,
) -> Result<bool, Problem> {
    let (context, owner) = (writer.context, &writer.owner);
    // A field that the installed CRD drops would look like a change on every pass.
    if let Some(schema) = context.cache.status_schema(owner.key.kind) {
        schema::prune(&mut new, &schema, "status");
    }
    let old: Value = serde_json::from_str(old).unwrap_or_default();
    let Some(changes) = json::merge_patch(&old, &new) else { return Ok(false) };
    let pending = context.cache.begin_write(&owner.key);
    let body = pinned(json!({"status": changes}), owner);
    let reply = match context.server.write(&owner.key, Write::MergeStatus, &body).await {
        Ok(reply) => Arc::new(reply),
        // The watch is about to bring the newer object, and a pass with it.
        Err(error) if error.is_stale() => return Ok(false),
        Err(error) => return Err(error.into_problem(format_args!("write the status"))),
    };
    let has_changed = reply.version != owner.version;
    pending.finish(reply);
    if has_changed {
        for event in events {
            record(writer, event).await;
        }
    }
    Ok(has_changed)
}

/// kube's `Recorder` is not used: it drops a new message that repeats a recent reason.
pub(super) async fn record(writer: &Writer<'_>, event: Event) {
    let (owner, operator) = (&writer.owner, writer.context.identity.event_source);
    let stem: String = owner.key.name.chars().take(200).collect();
    let name =
        format!("{}.{:x}", stem.trim_end_matches(['.', '-']), Timestamp::now().as_nanosecond());
    let now = super::now().to_string();
    let body = json!({
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": {"name": name},
        "involvedObject": {
            "apiVersion": owner.api_version(),
            "kind": owner.key.kind.name,
            "namespace": owner.key.namespace,
            "name": owner.key.name,
            "uid": owner.uid,
        },
        "type": if event.is_warning { "Warning" } else { "Normal" },
        "reason": event.reason,
        "message": shortened(event.message, EVENT_LIMIT),
        "source": {"component": operator},
        "reportingComponent": operator,
        "firstTimestamp": now,
        "lastTimestamp": now,
        "count": 1,
    });
    let key = owner.key.beside(Kind::of::<core::Event>(), &name);
    if let Err(error) = writer.context.server.write(&key, Write::Create, &body).await
        // A namespace on its way out takes no new object.
        && !error.message.ends_with("because it is being terminated")
    {
        warn!(reason = event.reason, cause = %error, "could not record an event");
    }
}
