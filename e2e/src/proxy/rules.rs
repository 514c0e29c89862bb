//! The faults, and which request meets which.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use tokio::sync::watch;

/// What an injected 429 asks for.
pub const RETRY_AFTER: Duration = Duration::from_secs(1);

/// What can befall one request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It gets this reply, and never reaches the server.
    Status(u16),
    /// Its connection is cut before it reaches the server.
    Cut,
    /// It takes effect, and then its connection is cut.
    LostReply,
    /// It takes effect, and its reply waits until the proxy is mended.
    LateReply,
    /// Its connection stays open, and nothing ever comes of it.
    Stall,
}

/// What can befall an open watch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breakage {
    /// Its connection is cut.
    Cut,
    /// It ends with a 410, as after a compaction.
    Expired,
    /// Its connection stays open, and carries nothing more.
    Stall,
}

/// A sort of request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traffic {
    /// Gets, lists, and the opening of watches.
    Reads,
    /// All others.
    Writes,
}

/// Which requests of a sort meet a fault. They are counted from its injection, from 1.
#[derive(Clone, Copy, Debug)]
pub enum Which {
    /// That one alone.
    Nth(usize),
    /// That one, and all after it.
    From(usize),
    /// The first, third and fifth to each URL.
    EveryOther,
}

/// A request that reached the proxy.
#[derive(Clone, Debug)]
pub struct Passage {
    /// When it arrived.
    pub at: Instant,
    /// Its sort.
    pub traffic: Traffic,
    /// Its path, without the query.
    pub path: String,
    /// What befell it.
    pub fault: Option<Fault>,
}

#[derive(Default)]
pub(super) struct Rules {
    pub held: watch::Sender<Held>,
    pub breakage: watch::Sender<Option<Breakage>>,
    pub mended: watch::Sender<()>,
    /// Locked for the length of a counted write, so that writes are counted in the order they land.
    pub fuse: tokio::sync::Mutex<Option<Fuse>>,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
pub(super) enum Held {
    #[default]
    Nothing,
    Those(Vec<String>),
    All,
}

pub(super) struct Fuse {
    pub counted_path: &'static str,
    pub writes_left: usize,
}

#[derive(Default)]
struct Ledger {
    injection: Option<Injection>,
    passages: Vec<Passage>,
}

struct Injection {
    fault: Fault,
    traffic: Traffic,
    which: Which,
    counts: HashMap<String, usize>,
}

impl Held {
    pub fn covers(&self, plural: &str) -> bool {
        match self {
            Self::Nothing => false,
            Self::Those(plurals) => plurals.iter().any(|held| held == plural),
            Self::All => true,
        }
    }
}

impl Rules {
    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn inject(&self, fault: Fault, traffic: Traffic, which: Which) {
        self.ledger().injection = Some(Injection { fault, traffic, which, counts: HashMap::new() });
    }

    pub async fn mend(&self) {
        self.ledger().injection = None;
        *self.fuse.lock().await = None;
        self.mended.send_replace(());
    }

    pub fn passages(&self) -> Vec<Passage> {
        self.ledger().passages.clone()
    }

    /// Records a request, and says what is to befall it.
    pub fn admit(&self, traffic: Traffic, uri: &http::Uri, is_kubernetes: bool) -> Option<Fault> {
        let mut ledger = self.ledger();
        let injection = ledger.injection.as_mut().filter(|it| {
            it.traffic == traffic
                && (is_kubernetes || !matches!(it.fault, Fault::Status(409 | 410)))
        });
        let fault = injection.and_then(|it| it.strikes(uri).then_some(it.fault));
        let path = uri.path().to_owned();
        ledger.passages.push(Passage { at: Instant::now(), traffic, path, fault });
        fault
    }
}

impl Injection {
    fn strikes(&mut self, uri: &http::Uri) -> bool {
        let counter = match self.which {
            // A watch's query changes with each version.
            Which::EveryOther if is_watch(uri) => format!("watch {}", uri.path()),
            Which::EveryOther => uri.to_string(),
            Which::Nth(_) | Which::From(_) => String::new(),
        };
        let count = self.counts.entry(counter).or_default();
        *count += 1;
        match self.which {
            Which::Nth(nth) => *count == nth,
            Which::From(first) => *count >= first,
            Which::EveryOther => [1, 3, 5].contains(count),
        }
    }
}

pub(super) fn is_watch(uri: &http::Uri) -> bool {
    uri.query().is_some_and(|query| query.contains("watch=true"))
}
