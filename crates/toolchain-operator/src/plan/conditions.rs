//! Upkeep of this API's conditions, which differ from the standard ones in their fields.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;

use crate::api::Condition;

/// The state that a condition should have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub holds: bool,
    pub reason: &'static str,
    pub message: Option<String>,
}

impl Verdict {
    pub fn yes(reason: &'static str) -> Self {
        Self { holds: true, reason, message: None }
    }

    pub fn no(reason: &'static str, message: impl Into<String>) -> Self {
        Self { holds: false, reason, message: Some(message.into()) }
    }
}

/// Says whether anything changed. Other types are kept, and the time moves only with the status.
pub fn set(list: &mut Vec<Condition>, type_: &str, verdict: &Verdict, now: Timestamp) -> bool {
    let index = list.iter().position(|it| it.type_ == type_).unwrap_or_else(|| {
        list.push(Condition { type_: type_.into(), ..Default::default() });
        list.len() - 1
    });
    let (condition, status) = (&mut list[index], if verdict.holds { "True" } else { "False" });
    let old = condition.clone();
    if condition.status != status {
        (condition.status, condition.last_transition_time) = (status.into(), Some(Time(now)));
    }
    (condition.reason, condition.message) = (Some(verdict.reason.into()), verdict.message.clone());
    *condition != old
}
