//! The long-running process: watches, leadership, workers and telemetry.

pub(crate) mod backoff;
mod dispatch;
pub(crate) mod fed;
mod finalizers;
mod history;
mod http;
pub(crate) mod leadership;
mod logging;
pub(crate) mod metrics;
mod object_gauges;
mod queue;
pub(crate) mod rights;
mod watches;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context as _, bail};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tracing::info;

use self::dispatch::Dispatcher;
use self::fed::Feeder;
pub(crate) use self::finalizers::release_finalizers;
use self::http::Health;
use self::leadership::{Candidate, Fence};
use self::metrics::Metrics;
use self::queue::Queue;
use crate::cli::RunFlags;
use crate::cluster::Wake;
use crate::cluster::cache::Cache;
use crate::cluster::live::LiveServer;
use crate::cluster::server::Server;
use crate::operator::Assembly;
use crate::pass::Context;
use crate::{Grant, Mode, Outside};

/// What only `run` takes from an operator.
pub(crate) struct Additions<'a> {
    pub feeder: Option<Feeder>,
    pub grants: &'a dyn Fn(&str) -> Vec<Grant>,
}

pub(crate) async fn run(
    operator: Assembly,
    flags: RunFlags,
    additions: Additions<'_>,
) -> anyhow::Result<ExitCode> {
    let RunFlags { workers, connection, election, telemetry, timers } = flags;
    let identity = operator.identity;
    logging::init(&telemetry);
    let stop_requested = stop_signal()?;

    let server = LiveServer::connect(&connection, &identity).await?;
    let gauges = operator.controllers.iter().flat_map(|(registration, _)| registration.gauges);
    let gauges = gauges.copied().collect();
    let metrics =
        Arc::new(Metrics::new(&operator.kinds(), gauges, workers.get(), server.requests()));
    let queue = Arc::new(Queue::new(metrics.clone()));
    let wake: Wake = Arc::new({
        let queue = queue.clone();
        move |key| queue.wake(key)
    });
    let fence =
        Arc::new(if election.leader_elect { Fence::default() } else { Fence::always_open() });
    let cache = Arc::new(Cache::new(operator.kinds(), wake.clone()));
    let fenced = server.fenced_by(fence.clone());
    let live = Some((fenced.clone(), timers));
    let mut background = JoinSet::new();
    let home = connection.scopes().into_iter().flatten().next();
    let home = home.as_deref().unwrap_or(server.default_namespace());
    let fed_kind = additions.feeder.as_ref().map(|feeder| feeder.kind);
    let mut served: Arc<dyn Server> = Arc::new(fenced);
    if let Some(feeder) = additions.feeder {
        let consumer = cache.clone().consumer(feeder.kind, Some(home.into()));
        let (fed, feeding) = feeder.serve(served, home, consumer);
        served = fed;
        background.spawn(feeding);
    }
    let outside = Outside { identity, fence: fence.clone(), wake, server: served, live };
    let context = Arc::new(Context {
        identity,
        server: outside.server.clone(),
        outside,
        scopes: connection.scopes(),
        previews: Default::default(),
        references: cache.references.clone(),
        cache,
        mode: Mode::Run,
        whole_kinds: operator.whole_kinds(),
        deadline: timers.pass_timeout,
    });

    let (watchers, synced) = watches::all(&operator, fed_kind, &server, &context, timers);
    let grants = (additions.grants)(home);
    if !grants.is_empty() {
        background.spawn(synced.after(rights::confirm(grants, server.clone(), timers)));
    }
    let (resign, resigned) = oneshot::channel();
    let mut candidacy = JoinSet::new();
    if election.leader_elect {
        let candidate = Candidate::new(&server, election, fence.clone(), &metrics)?;
        background.spawn(candidate.watcher(timers).run());
        candidacy.spawn(candidate.run(synced.clone(), resigned));
    }
    for watcher in watchers {
        background.spawn(watcher.run());
    }
    let health =
        Health { synced: synced.clone(), queue: queue.clone(), pass_timeout: timers.pass_timeout };
    http::serve(&telemetry, health, metrics.clone())?;
    info!(version = identity.version, "{} started", identity.name);

    let mut dispatcher = Dispatcher::new(operator, context, queue, metrics, timers);
    tokio::select! {
        () = stop_requested => info!("stopping"),
        () = dispatcher.run(synced, &fence, workers.get()) => {}
        _ = background.join_next() => bail!("a watch hit a bug; restart the operator"),
        Some(_) = candidacy.join_next() => bail!("leader election hit a bug; restart the operator"),
    }
    dispatcher.drain().await;
    let _ = resign.send(());
    candidacy.join_next().await;
    Ok(ExitCode::SUCCESS)
}

/// Listens from the moment it is called, so that a signal during start-up isn't lost.
fn stop_signal() -> anyhow::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate()).context("could not listen for SIGTERM")?;
    let mut interrupt = signal(SignalKind::interrupt()).context("could not listen for SIGINT")?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
