//! The cluster as the runtime sees it: a server, and the caches that its watches keep.

pub(crate) mod apis;
pub(crate) mod cache;
pub(crate) mod client;
pub(crate) mod clients;
pub(crate) mod connection;
pub(crate) mod fence;
pub(crate) mod index;
pub(crate) mod leases;
pub(crate) mod live;
pub(crate) mod object;
pub(crate) mod packed;
pub(crate) mod parts;
pub(crate) mod references;
pub(crate) mod referrers;
pub(crate) mod remote;
pub(crate) mod reply;
pub(crate) mod requests;
pub(crate) mod server;
pub(crate) mod summary;
pub(crate) mod wake;
pub(crate) mod watch;
pub(crate) mod watcher;
