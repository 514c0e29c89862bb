//! Runs passes while we lead.

use std::collections::HashMap;
use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use parking_lot::Mutex;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use tracing::{Instrument, debug, error_span, info};

use super::history::History;
use super::leadership::Fence;
use super::metrics::Metrics;
use super::queue::Queue;
use super::watches::Synced;
use crate::Problem;
use crate::cli::Timers;
use crate::cluster::object::Key;
use crate::operator::Assembly;
use crate::pass::{Context, Gauges, PassEnd};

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
        if let Some(pause) = history.pause(&self.timers, Instant::now()) {
            sleep(pause.min(self.timers.pass_timeout / 2)).await;
        }
        let started = self.metrics.pass_started(key.kind);
        let pass = controller.pass(&self.context, &key, history.turn(self.queue.has_line()));
        let (end, busy) = with_busy_time(AssertUnwindSafe(pass).catch_unwind()).await;
        let end = end.unwrap_or_else(|_| PassEnd {
            problems: vec![Problem::transient("the operator hit a bug")],
            gauges: Some(Gauges::default()),
            panicked: true,
            halted: true,
            ..Default::default()
        });
        self.metrics.pass_ended(&key, started, &end);
        debug!(elapsed = ?started.elapsed(), "pass ended");

        history.charge(&end, busy, Instant::now());
        let after = history.next_delay(&end, &self.timers);
        if after.is_some() || end.gauges.is_some() {
            self.histories.lock().insert(key.clone(), history);
        }
        self.queue.finish(key, after);
    }
}

/// Also gives the time for which `work` had the thread, which leaves out its waits.
async fn with_busy_time<T>(work: impl Future<Output = T>) -> (T, Duration) {
    let (mut work, mut busy) = (pin!(work), Duration::ZERO);
    let output = poll_fn(|context| {
        let started = Instant::now();
        let polled = work.as_mut().poll(context);
        busy += started.elapsed();
        polled
    });
    (output.await, busy)
}
