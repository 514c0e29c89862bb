//! Upkeep of a list of standard conditions.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;

use crate::{Event, PAUSED_ANNOTATION};

pub fn pause_message() -> String {
    format!("Paused: nothing is changed until the annotation {PAUSED_ANNOTATION} is removed")
}

/// Edits conditions by type. Types that it isn't told about are kept.
pub struct Conditions<'a> {
    pub list: &'a mut Vec<Condition>,
    pub generation: Option<i64>,
    pub now: Timestamp,
}

impl Conditions<'_> {
    /// Sets a condition, and says whether its status or reason is new.
    ///
    /// The transition time moves only with the status.
    pub fn set(&mut self, type_: &str, holds: bool, reason: &str, message: &str) -> bool {
        let mut new = Condition {
            type_: type_.into(),
            status: if holds { "True" } else { "False" }.into(),
            reason: reason.into(),
            message: message.into(),
            observed_generation: self.generation,
            last_transition_time: Time(self.now),
        };
        let Some(old) = self.list.iter_mut().find(|old| old.type_ == type_) else {
            self.list.push(new);
            return true;
        };
        if old.status == new.status {
            new.last_transition_time = old.last_transition_time.clone();
        }
        let is_new = old.status != new.status || old.reason != new.reason;
        *old = new;
        is_new
    }

    /// Keeps the condition `Paused`, and gives the Event for a pause that has just begun.
    pub fn set_paused(&mut self, is_paused: bool) -> Option<Event> {
        if !is_paused {
            self.remove("Paused");
            return None;
        }
        let is_new = self.set("Paused", true, "PausedByAnnotation", &pause_message());
        is_new.then(|| Event::normal("Paused", pause_message()))
    }

    pub fn remove(&mut self, type_: &str) {
        self.list.retain(|condition| condition.type_ != type_);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_transition_time_moves_only_with_the_status() {
        let mut list = Vec::new();
        let mut set_at = |second, holds, reason| {
            let now = Timestamp::from_second(second).unwrap();
            let is_new = Conditions { list: &mut list, generation: Some(1), now }
                .set("Ready", holds, reason, "");
            (is_new, list[0].last_transition_time.0.as_second())
        };
        assert_eq!(set_at(1, false, "A"), (true, 1));
        assert_eq!(set_at(2, false, "A"), (false, 1));
        assert_eq!(set_at(3, false, "B"), (true, 1));
        assert_eq!(set_at(4, true, "B"), (true, 4));
    }
}
