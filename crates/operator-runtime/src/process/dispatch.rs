//! Runs passes while we lead, and decides when each object comes up again.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use k8s_openapi::jiff::Timestamp;
use parking_lot::Mutex;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use tracing::{Instrument, debug, error_span, info, warn};

use super::backoff::Backoff;
use super::leadership::Fence;
use super::metrics::Metrics;
use super::queue::Queue;
use super::watches::Synced;
use crate::cli::Timers;
use crate::cluster::object::Key;
use crate::operator::Assembly;
use crate::pass::{Context, Gauges, PassEnd, Turn};
use crate::{Problem, Remedy};

/// So many writing passes in a row, with no edit of the object, mean that we are in a fight.
const CONTENTION_STREAK: u32 = 50;
/// A quiet time of this length ends a streak.
const CONTENTION_GAP: Duration = Duration::from_secs(5);

/// However long the line, an object's status waits for no more turns than this.
const DEFERRAL_LIMIT: u8 = 2;

pub(super) struct Dispatcher {
    worker: Arc<Worker>,
    running: JoinSet<()>,
}

struct Worker {
    operator: Assembly,
    context: Arc<Context>,
    queue: Arc<Queue>,
    metrics: Arc<Metrics>,
    timers: Timers,
    histories: Mutex<HashMap<Key, History>>,
}

/// What earlier passes over an object mean for the next one.
#[derive(Default)]
struct History {
    problems: Vec<Problem>,
    failures: u32,
    streak: u32,
    deferrals: u8,
    last_write: Option<(i64, Instant)>,
}

impl Dispatcher {
    pub fn new(
        operator: Assembly,
        context: Arc<Context>,
        queue: Arc<Queue>,
        metrics: Arc<Metrics>,
        timers: Timers,
    ) -> Self {
        let worker =
            Worker { operator, context, queue, metrics, timers, histories: Mutex::default() };
        Self { worker: Arc::new(worker), running: JoinSet::new() }
    }

    /// Never returns.
    pub async fn run(&mut self, synced: Synced, fence: &Fence, workers: usize) {
        synced.wait().await;
        info!("caches are filled");
        loop {
            tokio::select! {
                biased;
                () = fence.opened() => {}
                () = self.worker.stand_by() => {}
            }
            self.worker.context.cache.wake_all();
            while fence.is_open() {
                tokio::select! {
                    () = fence.closed() => {}
                    Some(_) = self.running.join_next() => {}
                    key = self.worker.queue.next(), if self.running.len() < workers => {
                        let span = error_span!("pass", object = %key);
                        self.running.spawn(self.worker.clone().pass(key).instrument(span));
                    }
                }
            }
            // The fence refuses their writes, so they end soon.
            while self.running.join_next().await.is_some() {}
            self.worker.metrics.forget_all_objects();
        }
    }

    /// Lets the passes under way finish, for as long as the shutdown timeout allows.
    pub async fn drain(mut self) {
        let finished = async { while self.running.join_next().await.is_some() {} };
        let _ = timeout(self.worker.timers.shutdown_timeout, finished).await;
        self.running.shutdown().await;
    }
}

impl Worker {
    /// Drops each wake, and what is kept for its object: a new term begins with all of them.
    async fn stand_by(&self) {
        loop {
            let key = self.queue.next().await;
            self.histories.lock().remove(&key);
            if let Some(controller) = self.operator.controller_of(key.kind) {
                controller.drop_state(&self.context, &key);
            }
            self.queue.finish(key, None);
        }
    }

    async fn pass(self: Arc<Self>, key: Key) {
        let Some(controller) = self.operator.controller_of(key.kind) else { return };
        let mut history = self.histories.lock().remove(&key).unwrap_or_default();
        if history.is_contended() {
            sleep(self.timers.contention_delay.min(self.timers.pass_timeout / 2)).await;
        }
        let started = self.metrics.pass_started(key.kind);
        let pass = controller.pass(&self.context, &key, history.turn(self.queue.has_line()));
        let end = AssertUnwindSafe(pass).catch_unwind().await.unwrap_or_else(|_| PassEnd {
            problems: vec![Problem::transient("the operator hit a bug")],
            gauges: Some(Gauges::default()),
            panicked: true,
            halted: true,
            ..Default::default()
        });
        self.metrics.pass_ended(&key, started, &end);
        debug!(elapsed = ?started.elapsed(), "pass ended");

        let after = history.next_delay(&end, &self.timers);
        if after.is_some() || end.gauges.is_some() {
            self.histories.lock().insert(key.clone(), history);
        }
        self.queue.finish(key, after);
    }
}

impl History {
    fn turn(&self, do_others_wait: bool) -> Turn {
        let may_defer_status = do_others_wait && self.deferrals < DEFERRAL_LIMIT;
        Turn { is_retry: !self.problems.is_empty(), may_defer_status }
    }

    fn is_contended(&self) -> bool {
        let is_recent = |(_, at): (i64, Instant)| at.elapsed() < CONTENTION_GAP;
        self.streak >= CONTENTION_STREAK && self.last_write.is_some_and(is_recent)
    }

    fn next_delay(&mut self, end: &PassEnd, timers: &Timers) -> Option<Duration> {
        for problem in end.problems.iter().filter(|problem| !self.problems.contains(problem)) {
            warn!("{problem}");
        }
        self.problems.clone_from(&end.problems);
        self.deferrals = if end.has_deferred_status { self.deferrals + 1 } else { 0 };
        if let Some(generation) = end.wrote_at {
            let goes_on =
                |(last, at): (i64, Instant)| last == generation && at.elapsed() < CONTENTION_GAP;
            self.streak = if self.last_write.is_some_and(goes_on) { self.streak + 1 } else { 1 };
            self.last_write = Some((generation, Instant::now()));
            if self.streak == CONTENTION_STREAK {
                warn!("another writer keeps changing its children; slowing down until that stops");
            }
        }

        let remedy = end.problems.iter().map(|problem| problem.remedy).max();
        let failures = std::mem::take(&mut self.failures);
        let retry = match remedy {
            Some(Remedy::Retry) => {
                self.failures = failures.saturating_add(1);
                Some(
                    Backoff { first: timers.backoff_min, longest: timers.backoff_max }
                        .delay(failures),
                )
            }
            Some(Remedy::Wait) => Some(timers.recheck_interval),
            Some(Remedy::Edit) | None => None,
        };
        let resync = (end.gauges.is_some() && !timers.resync_interval.is_zero())
            .then(|| timers.resync_interval.mul_f64(1.0 + fastrand::f64() / 10.0));
        let expiries = end.gauges.iter().flat_map(|gauges| &gauges.certificates);
        let expiries =
            expiries.filter_map(|(_, at)| Timestamp::now().duration_until(*at).try_into().ok());
        retry.into_iter().chain(resync).chain(expiries).chain(end.look_again).min()
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, FromArgMatches};

    use super::*;

    fn timers() -> Timers {
        let command = Timers::augment_args(clap::Command::new("test"));
        Timers::from_arg_matches(&command.get_matches_from(["test", "--resync-interval=0"]))
            .unwrap()
    }

    fn ended(problems: &[Problem]) -> PassEnd {
        let gauges = Some(Gauges::default());
        PassEnd { problems: problems.to_vec(), gauges, ..Default::default() }
    }

    #[test]
    fn each_kind_of_problem_has_its_own_delay() {
        let (timers, mut history) = (timers(), History::default());
        let mut delay = |problems: &[Problem]| history.next_delay(&ended(problems), &timers);
        assert_eq!(delay(&[Problem::invalid("")]), None);
        assert_eq!(delay(&[Problem::waiting("")]), Some(timers.recheck_interval));
        let mixed = [Problem::invalid(""), Problem::transient("")];
        assert!(delay(&mixed).unwrap() <= timers.backoff_min);
        assert!(delay(&mixed).unwrap() > timers.backoff_min);
        assert_eq!(delay(&[]), None);
        assert!(delay(&mixed).unwrap() <= timers.backoff_min, "success resets the backoff");
    }

    #[test]
    fn a_certificate_brings_a_pass_when_it_expires_and_not_after() {
        let delay = |seconds| {
            let at = Timestamp::from_second(Timestamp::now().as_second() + seconds).unwrap();
            let gauges =
                Some(Gauges { certificates: vec![("c".into(), at)], ..Default::default() });
            History::default().next_delay(&PassEnd { gauges, ..Default::default() }, &timers())
        };
        assert!((3000..=3600).contains(&delay(3600).unwrap().as_secs()));
        assert_eq!(delay(-1), None);
    }

    #[test]
    fn a_status_is_deferred_only_while_others_wait_and_not_for_good() {
        let (timers, mut history) = (timers(), History::default());
        assert!(!history.turn(false).may_defer_status);
        let turns = [(); 4].map(|()| {
            let has_deferred_status = history.turn(true).may_defer_status;
            history.next_delay(&PassEnd { has_deferred_status, ..ended(&[]) }, &timers);
            has_deferred_status
        });
        assert_eq!(turns, [true, true, false, true]);
    }

    #[test]
    fn endless_repairs_count_as_contention_and_edits_do_not() {
        let is_contended = |generation_at: fn(i64) -> i64| {
            let (timers, mut history) = (timers(), History::default());
            for pass in 0..i64::from(CONTENTION_STREAK) {
                let end = PassEnd { wrote_at: Some(generation_at(pass)), ..ended(&[]) };
                history.next_delay(&end, &timers);
            }
            history.is_contended()
        };
        assert!(is_contended(|_| 1));
        assert!(!is_contended(|pass| pass));
    }
}
