//! Which object gets a pass next. No object gets two at once, and none waits in line twice.
//!
//! kube's `Controller` has one store for one watch, and no backoff for each object.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use super::metrics::Metrics;
use crate::cluster::object::Key;

pub(crate) struct Queue {
    state: Mutex<State>,
    changed: Notify,
    metrics: Arc<Metrics>,
}

#[derive(Default)]
struct State {
    line: VecDeque<Key>,
    places: HashMap<Key, Place>,
    timers: BTreeSet<(Instant, Key)>,
}

#[derive(Clone, Copy)]
enum Place {
    InLine,
    Running { since: Instant, was_woken: bool },
    Timed(Instant),
}

impl Queue {
    pub fn new(metrics: Arc<Metrics>) -> Self {
        Self { state: Mutex::default(), changed: Notify::new(), metrics }
    }

    pub fn wake(&self, key: &Key) {
        let state = &mut *self.state.lock();
        match state.places.get_mut(key) {
            Some(Place::InLine) => return,
            Some(Place::Running { was_woken, .. }) => return *was_woken = true,
            Some(Place::Timed(due)) => _ = state.timers.remove(&(*due, key.clone())),
            None => {}
        }
        self.line_up(state, key.clone());
    }

    fn line_up(&self, state: &mut State, key: Key) {
        self.metrics.queued(key.kind);
        state.places.insert(key.clone(), Place::InLine);
        state.line.push_back(key);
        self.changed.notify_one();
    }

    /// Waits for the next object, which counts as running until [`finish`](Self::finish).
    pub async fn next(&self) -> Key {
        loop {
            let next_due = {
                let (state, now) = (&mut *self.state.lock(), Instant::now());
                while state.timers.first().is_some_and(|(due, _)| *due <= now)
                    && let Some((_, key)) = state.timers.pop_first()
                {
                    self.line_up(state, key);
                }
                if let Some(key) = state.line.pop_front() {
                    self.metrics.dequeued(key.kind);
                    state
                        .places
                        .insert(key.clone(), Place::Running { since: now, was_woken: false });
                    return key;
                }
                state.timers.first().map(|(due, _)| *due)
            };
            match next_due {
                None => self.changed.notified().await,
                Some(due) => tokio::select! {
                    () = self.changed.notified() => {}
                    () = sleep_until(due) => {}
                },
            }
        }
    }

    /// Ends a pass. The next comes at once if the object was woken meanwhile, else `after` a time.
    pub fn finish(&self, key: Key, after: Option<Duration>) {
        let state = &mut *self.state.lock();
        if let Some(Place::Running { was_woken: true, .. }) = state.places.remove(&key) {
            self.line_up(state, key);
        } else if let Some(after) = after {
            let due = Instant::now() + after;
            state.places.insert(key.clone(), Place::Timed(due));
            state.timers.insert((due, key));
            self.changed.notify_one();
        }
    }

    pub fn has_line(&self) -> bool {
        !self.state.lock().line.is_empty()
    }

    /// An object whose pass has run for longer than `limit`.
    pub fn stalled(&self, limit: Duration) -> Option<Key> {
        let is_stalled = |place: &Place| matches!(place, Place::Running { since, .. } if since.elapsed() > limit);
        let state = self.state.lock();
        state.places.iter().find(|(_, place)| is_stalled(place)).map(|(key, _)| key.clone())
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use k8s_openapi::api::core::v1::ConfigMap;

    use super::*;
    use crate::cluster::kind::Kind;
    use crate::process::metrics::Requests;

    fn key(name: &str) -> Key {
        Key::new(Kind::of::<ConfigMap>(), "ns", name)
    }

    fn queue() -> Queue {
        Queue::new(Arc::new(Metrics::new(&[], Vec::new(), 1, &Requests::new(String::new()))))
    }

    #[tokio::test]
    async fn wakes_merge_and_never_start_a_second_pass_beside_the_first() {
        let queue = queue();
        ["a", "b", "a"].map(key).iter().for_each(|key| queue.wake(key));
        assert_eq!(queue.next().await, key("a"));
        queue.wake(&key("a"));
        assert_eq!(queue.next().await, key("b"));
        assert_eq!(queue.next().now_or_never(), None);
        queue.finish(key("a"), None);
        assert_eq!(queue.next().now_or_never(), Some(key("a")));
    }

    #[tokio::test]
    async fn a_timer_brings_an_object_back_and_a_wake_overtakes_it() {
        let queue = queue();
        queue.finish(key("later"), Some(Duration::from_hours(1)));
        queue.finish(key("soon"), Some(Duration::from_millis(1)));
        assert_eq!(queue.next().await, key("soon"));
        queue.wake(&key("later"));
        assert_eq!(queue.next().now_or_never(), Some(key("later")));
        assert!(queue.state.lock().timers.is_empty());
    }
}
