//! One list-and-watch loop that recovers by itself.
//!
//! kube's `watcher` always lists everything first, which would read every Secret of the cluster.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::{AsyncBufReadExt, AsyncReadExt};
use kube::api::{ListParams, WatchParams};
use kube::core::{Request, Status};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};
use tracing::{debug, info, warn};

use super::apis::Need;
use super::live::{LiveServer, Page, silent, unsendable};
use super::object::{ordinal, report_unreadable};
use super::server::Extent;
use crate::model::timers::Timers;
use crate::{ApiError, Backoff, Kind};

/// How long after its timeout a watch that hasn't ended counts as dead.
const GRACE: Duration = Duration::from_secs(5);

/// How long lists must keep failing before passes are told, so that a blip changes no status.
const PATIENCE: Duration = Duration::from_secs(5);

/// What a watch tells its consumer. Objects are the server's JSON.
pub(crate) enum Change<'a> {
    ListStarted,
    Listed(&'a str),
    /// The list is whole, as of this version. Whatever it lacked is gone.
    ListEnded(&'a str),
    Changed(&'a str),
    Deleted(&'a str),
    /// The cluster has no such API, and so no such objects.
    Absent,
    /// The API is forbidden or keeps failing. What was known of its objects may be out of date.
    Unavailable(&'a ApiError),
}

pub(crate) type Consumer = Box<dyn FnMut(Change<'_>) -> Result<(), ApiError> + Send + Sync>;

/// What to watch.
pub(crate) struct Source {
    pub kind: Kind,
    pub namespace: Option<String>,
    pub label_selector: Option<String>,
    pub name: Option<String>,
    /// Take a version from a list of one, and watch only metadata from there.
    pub changes_only: bool,
    pub need: Need,
    /// Cuts short the wait for an absent API.
    pub crd_changed: Arc<Notify>,
}

impl Source {
    pub fn new(kind: Kind, namespace: Option<String>) -> Self {
        Self {
            kind,
            namespace,
            label_selector: None,
            name: None,
            changes_only: false,
            need: Need::Required,
            crd_changed: Arc::default(),
        }
    }
}

pub(crate) struct Watcher {
    pub server: LiveServer,
    pub source: Source,
    pub consumer: Consumer,
    pub timers: Timers,
}

#[derive(Deserialize)]
struct WatchEvent<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

#[derive(Deserialize)]
struct Versioned {
    metadata: Version,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    resource_version: String,
}

impl Watcher {
    /// Never returns.
    pub async fn run(mut self) {
        let backoff =
            Backoff { first: self.timers.backoff_min, longest: self.timers.watch_backoff_max };
        let (mut version, mut is_resuming) = (None::<String>, false);
        let (mut failures, mut failing_since, mut has_answer) = (0, None, false);
        let mut last_code = None;
        loop {
            let (started, was_listing) = (Instant::now(), version.is_none());
            let result = match &mut version {
                Some(version) if is_resuming => self.check(version).await,
                Some(version) => self.follow(version).await,
                None => self.list().await.map(|listed| version = Some(listed)),
            };
            // Only a watch that lasted proves health: lists may work while watches fail.
            if started.elapsed() > self.timers.watch_timeout / 2 {
                (failures, last_code) = (0, None);
            }
            is_resuming = result.is_err();
            let Err(error) = result else {
                (failing_since, has_answer) = (None, true);
                continue;
            };
            let is_new = last_code.replace(error.code) != Some(error.code);
            let is_refusal = matches!(error.code, ApiError::NOT_FOUND | ApiError::FORBIDDEN);
            // Or a refusal just after an outage would stand for minutes.
            if is_refusal && is_new {
                failures = 0;
            }
            if is_refusal
                || matches!(error.code, ApiError::GONE | ApiError::TOO_LARGE)
                || is_ahead_of_server(&error)
            {
                version = None;
            }
            // While the whole server is away, no pass could use the news.
            let has_lasted = was_listing
                && failing_since.get_or_insert(started).elapsed() >= PATIENCE
                && (error.code.is_some() || !has_answer);
            if error.code == ApiError::NOT_FOUND {
                has_answer |= (self.consumer)(Change::Absent).is_ok();
            } else if (is_refusal && was_listing) || has_lasted {
                has_answer |= (self.consumer)(Change::Unavailable(&error)).is_ok();
            }
            let can_wait = self.log(&error, is_new);
            // The server takes a moment to serve a new CRD, so look a few times at first.
            let pause = match can_wait && failures >= 6 {
                true => self.timers.discovery_interval,
                false => backoff.delay(failures).max(error.retry_after.unwrap_or_default()),
            };
            failures += 1;
            tokio::select! {
                () = sleep(pause) => {}
                () = self.source.crd_changed.notified() => failures = 0,
            }
        }
    }

    /// Says whether the operator does well enough without this watch.
    fn log(&self, error: &ApiError, is_new: bool) -> bool {
        let (kind, namespace) = (self.source.kind.name, self.source.namespace.as_deref());
        match (error.code, self.source.need) {
            (ApiError::NOT_FOUND, Need::Optional | Need::Advisory)
            | (ApiError::FORBIDDEN, Need::Advisory) => {
                if is_new {
                    info!(kind, namespace, cause = %error, "going on without an optional API");
                }
                return true;
            }
            (ApiError::GONE | Some(200), _) => debug!(kind, cause = %error, "watch interrupted"),
            (ApiError::NOT_FOUND, _) => warn!(kind, "the API is absent; install its CRD"),
            _ => warn!(kind, namespace, cause = %error, "watch failed; retrying"),
        }
        false
    }

    /// After a restore of etcd our version may be ahead of the server's, and a watch from there
    /// gets no error and no event.
    async fn check(&self, version: &str) -> Result<(), ApiError> {
        if ordinal(&self.servers_version().await?) < ordinal(version) {
            warn!(
                kind = self.source.kind.name,
                "the API server has gone back in time; listing again"
            );
            return Err(ApiError::new(ApiError::GONE, "our version is ahead of the server's"));
        }
        Ok(())
    }

    async fn servers_version(&self) -> Result<String, ApiError> {
        let (collection, _, field_selector) = self.collection();
        let params = ListParams { field_selector, ..Default::default() }.limit(1);
        let reply = self
            .server
            .send_list(self.source.kind, collection.list_metadata(&params).map_err(unsendable)?);
        let text = timeout(self.timers.watch_timeout + GRACE, reply).await.map_err(silent)??;
        Ok(Page::new(&text)?.metadata.resource_version.unwrap_or_default())
    }

    /// One object that can't be read must not cost us all the others.
    fn tell<'a>(&mut self, change: fn(&'a str) -> Change<'a>, object: &'a str) {
        if (self.consumer)(change(object)).is_err() {
            report_unreadable(self.source.kind, object);
        }
    }

    fn collection(&self) -> (Request, Option<String>, Option<String>) {
        let source = &self.source;
        let field_selector = source.name.as_ref().map(|name| format!("metadata.name={name}"));
        let path = source.kind.path(source.namespace.as_deref());
        (Request::new(path), source.label_selector.clone(), field_selector)
    }

    pub(super) async fn list(&mut self) -> Result<String, ApiError> {
        (self.consumer)(Change::ListStarted)?;
        let version = if self.source.changes_only {
            self.servers_version().await?
        } else {
            let (_, label_selector, field_selector) = self.collection();
            let params = ListParams { label_selector, field_selector, ..Default::default() };
            let (server, kind, namespace) =
                (self.server.clone(), self.source.kind, self.source.namespace.clone());
            let patience = self.timers.watch_timeout + GRACE;
            let tell = |item: &str| self.tell(Change::Listed, item);
            server
                .page_through(kind, namespace.as_deref(), Extent::Whole, params, patience, tell)
                .await?
        };
        (self.consumer)(Change::ListEnded(&version))?;
        Ok(version)
    }

    /// Follows one watch request to its end, moving `version` along.
    pub(super) async fn follow(&mut self, version: &mut String) -> Result<(), ApiError> {
        let (collection, label_selector, field_selector) = self.collection();
        let seconds = self.timers.watch_timeout.as_secs().clamp(1, 290);
        let params = WatchParams { label_selector, field_selector, ..Default::default() }
            .timeout(u32::try_from(seconds).unwrap_or(u32::MAX));
        let request = match self.source.changes_only {
            true => collection.watch_metadata(&params, version),
            false => collection.watch(&params, version),
        };
        let (started, lifetime) = (Instant::now(), Duration::from_secs(seconds));
        let events = async {
            let mut lines = pin!(self.server.stream(request.map_err(unsendable)?).await?);
            let cut = |error| ApiError::without_reply(format!("the connection broke: {error}"));
            loop {
                // Not reused, or one large object would cost its size for as long as we run.
                let (mut line, limit) = (Vec::new(), self.server.reply_limit);
                match (&mut lines)
                    .take(limit as u64)
                    .read_until(b'\n', &mut line)
                    .await
                    .map_err(cut)?
                {
                    0 => return Ok(()),
                    length if length == limit => {
                        return Err(ApiError::too_large("a watch event", limit));
                    }
                    _ => *version = self.deliver(&line)?,
                }
            }
        };
        timeout(lifetime + GRACE, events).await.map_err(silent)??;
        if !(lifetime.mul_f64(0.9)..lifetime + GRACE).contains(&started.elapsed()) {
            return Err(ApiError::new(Some(200), "the server did not end it on time"));
        }
        Ok(())
    }

    fn deliver(&mut self, line: &[u8]) -> Result<String, ApiError> {
        let malformed = |_| ApiError::malformed_reply();
        let event: WatchEvent = serde_json::from_slice(line).map_err(malformed)?;
        let object = event.object.get();
        match event.r#type {
            "ERROR" => {
                return Err(serde_json::from_str::<Status>(object).map_err(malformed)?.into());
            }
            "BOOKMARK" => {}
            "DELETED" => self.tell(Change::Deleted, object),
            _ => self.tell(Change::Changed, object),
        }
        Ok(serde_json::from_str::<Versioned>(object).map_err(malformed)?.metadata.resource_version)
    }
}

/// After a restore of etcd, our version may be one that the server has yet to reach.
fn is_ahead_of_server(error: &ApiError) -> bool {
    error.message.contains("Too large resource version")
}
