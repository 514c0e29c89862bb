//! One list-and-watch loop that recovers by itself.
//!
//! kube's `watcher` always lists everything first, which would read every Secret of the cluster.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::AsyncBufReadExt;
use kube::api::{ListParams, WatchParams};
use kube::core::{Request, Status};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};
use tracing::{debug, info, warn};

use super::kind::Kind;
use super::live::{LiveServer, PAGE_SIZE, Page, unsendable};
use super::server::ApiError;
use crate::cli::Timers;
use crate::process::backoff::Backoff;

/// How long after its timeout a watch that hasn't ended counts as dead.
const GRACE: Duration = Duration::from_secs(5);

/// What a watch tells its consumer. Objects are the server's JSON.
pub(crate) enum Change<'a> {
    ListStarted,
    Listed(&'a str),
    /// The list is whole, as of this version. Whatever it lacked is gone.
    ListEnded(&'a str),
    Changed(&'a str),
    Deleted(&'a str),
    /// The API of an optional kind is absent or forbidden, or that of a fallible one fails.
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
    pub is_optional: bool,
    pub is_fallible: bool,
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
            is_optional: false,
            is_fallible: false,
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
        let kind = self.source.kind.name;
        let (mut version, mut failures, mut reported) = (None, 0, None);
        // Counted apart from failures, or a refusal just after an outage would stand for minutes.
        let mut looks = 0;
        loop {
            let (started, was_listing) = (Instant::now(), version.is_none());
            let result = match &mut version {
                Some(version) => self.follow(version).await,
                None => self.list().await.map(|listed| {
                    (version, reported) = (Some(listed), None);
                }),
            };
            // Only a watch that lasted proves health: lists may work while watches fail.
            if started.elapsed() > self.timers.watch_timeout / 2 {
                (failures, looks) = (0, 0);
            }
            let Err(error) = result else { continue };
            let is_absent = error.code == ApiError::NOT_FOUND;
            if is_absent || error.code == ApiError::GONE || is_ahead_of_server(&error) {
                version = None;
            }
            let is_withheld =
                self.source.is_optional && (is_absent || error.code == ApiError::FORBIDDEN);
            let is_failing = self.source.is_fallible && was_listing && error.code != ApiError::GONE;
            if (is_withheld || is_failing) && reported.replace(error.code) != Some(error.code) {
                info!(kind, cause = %error, "going on without an optional API");
                let _ = (self.consumer)(Change::Unavailable(&error));
            }
            let pause = if is_withheld {
                version = None;
                // The server takes a moment to serve a new CRD, so look a few times at first.
                looks += 1;
                // No CRD announces a mended Role, and status waits for a fallible API.
                let is_awaited = self.source.is_fallible && !is_absent;
                if looks <= 6 || is_awaited {
                    backoff.delay(looks - 1)
                } else {
                    self.timers.discovery_interval
                }
            } else {
                looks = 0;
                match error.code {
                    ApiError::GONE | Some(200) => debug!(kind, cause = %error, "watch interrupted"),
                    ApiError::NOT_FOUND => warn!(kind, "the API is absent; install its CRD"),
                    _ => warn!(kind, cause = %error, "watch failed; retrying"),
                }
                backoff.delay(failures)
            };
            failures += 1;
            tokio::select! {
                () = sleep(pause) => {}
                () = self.source.crd_changed.notified() => (failures, looks) = (0, 0),
            }
        }
    }

    fn collection(&self) -> (Request, Option<String>, Option<String>) {
        let source = &self.source;
        let field_selector = source.name.as_ref().map(|name| format!("metadata.name={name}"));
        let path = source.kind.path(source.namespace.as_deref());
        (Request::new(path), source.label_selector.clone(), field_selector)
    }

    pub(super) async fn list(&mut self) -> Result<String, ApiError> {
        let (collection, label_selector, field_selector) = self.collection();
        let mut params = ListParams { field_selector, ..Default::default() };
        (self.consumer)(Change::ListStarted)?;
        loop {
            let request = if self.source.changes_only {
                collection.list_metadata(&params.clone().limit(1))
            } else {
                params.label_selector.clone_from(&label_selector);
                collection.list(&params.clone().limit(PAGE_SIZE))
            };
            let reply = self.server.send(request.map_err(unsendable)?);
            let text =
                timeout(self.timers.watch_timeout + GRACE, reply).await.map_err(silent)??;
            let page = Page::new(&text)?;
            if !self.source.changes_only {
                page.items().try_for_each(|item| (self.consumer)(Change::Listed(item)))?;
                params.continue_token = page.next_token();
            }
            if params.continue_token.is_none() {
                let version = page.metadata.resource_version.unwrap_or_default();
                (self.consumer)(Change::ListEnded(&version))?;
                return Ok(version);
            }
        }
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
                let mut line = String::new();
                if lines.read_line(&mut line).await.map_err(cut)? == 0 {
                    return Ok::<_, ApiError>(());
                }
                *version = self.deliver(&line)?;
            }
        };
        timeout(lifetime + GRACE, events).await.map_err(silent)??;
        if started.elapsed() < lifetime / 2 {
            return Err(ApiError { code: Some(200), message: "the server ended it early".into() });
        }
        Ok(())
    }

    fn deliver(&mut self, line: &str) -> Result<String, ApiError> {
        let malformed = |_| ApiError::malformed_reply();
        let event: WatchEvent = serde_json::from_str(line).map_err(malformed)?;
        let object = event.object.get();
        match event.r#type {
            "ERROR" => {
                return Err(serde_json::from_str::<Status>(object).map_err(malformed)?.into());
            }
            "BOOKMARK" => {}
            "DELETED" => (self.consumer)(Change::Deleted(object))?,
            _ => (self.consumer)(Change::Changed(object))?,
        }
        Ok(serde_json::from_str::<Versioned>(object).map_err(malformed)?.metadata.resource_version)
    }
}

fn silent(_: tokio::time::error::Elapsed) -> ApiError {
    ApiError::without_reply("the API server has gone silent")
}

/// After a restore of etcd, our version may be one that the server has yet to reach.
fn is_ahead_of_server(error: &ApiError) -> bool {
    error.message.contains("Too large resource version")
}
