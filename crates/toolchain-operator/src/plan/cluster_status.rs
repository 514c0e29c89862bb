//! The status of a ToolchainCluster.

use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use operator_runtime::{ApiError, Event, Report, shortened};

use super::conditions::{self, Verdict};
use super::members::kubeconfig::Target;
use crate::api::ToolchainClusterStatus;

const READY: &str = "Ready";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Health {
    Ready,
    NotReady,
    Unreachable(String),
}

impl Health {
    pub fn of(reply: Result<String, ApiError>) -> Self {
        match reply {
            Ok(body) if body.eq_ignore_ascii_case("ok") => Self::Ready,
            Ok(_) => Self::NotReady,
            Err(error) => Self::Unreachable(shortened(error.message.trim().into(), 1000)),
        }
    }
}

pub fn report(
    mut status: ToolchainClusterStatus,
    health: &Health,
    target: Option<&Target>,
    heartbeat: Duration,
    now: Timestamp,
) -> Report<ToolchainClusterStatus> {
    let verdict = match health {
        Health::Ready => Verdict {
            message: Some("/healthz responded with ok".into()),
            ..Verdict::yes("ClusterReady")
        },
        Health::NotReady => Verdict::no("ClusterNotReady", "/healthz responded without ok"),
        Health::Unreachable(cause) => Verdict::no("ClusterNotReachable", cause),
    };
    let was_false = status.conditions.iter().any(|it| it.type_ == READY && it.status == "False");
    let is_new = conditions::set(&mut status.conditions, READY, &verdict, now);
    status.api_endpoint = target.map(|it| it.server.clone());
    status.operator_namespace = target.map(|it| it.namespace.clone());
    let mut next_beat = None;
    for ready in status.conditions.iter_mut().filter(|it| it.type_ == READY) {
        let beat_after = |at: Timestamp| at.checked_add(heartbeat).ok();
        let due = ready.last_updated_time.as_ref().and_then(|Time(at)| beat_after(*at));
        next_beat = due.filter(|due| !is_new && now < *due);
        if next_beat.is_none() {
            (ready.last_updated_time, next_beat) = (Some(Time(now)), beat_after(now));
        }
    }
    let message = verdict.message.unwrap_or_default();
    let event = match verdict.holds {
        false => is_new.then(|| Event::warning(verdict.reason, message)),
        true => was_false.then(|| Event::normal(verdict.reason, message)),
    };
    // Status counts whole seconds, so an earlier pass would find nothing due.
    let recheck_at = next_beat.and_then(|at| Timestamp::from_second(at.as_second() + 1).ok());
    Report { events: Vec::from_iter(event), recheck_at, ..Report::new(status, verdict.holds) }
}
