//! An operator's way to what its caches don't hold.

use std::sync::Arc;
use std::time::Duration;

use crate::KubeObject;
use crate::cli::Timers;
use crate::cluster::Wake;
use crate::cluster::kind::Kind;
use crate::cluster::live::LiveServer;
use crate::cluster::object::Key;
use crate::cluster::remote::Remote;
use crate::cluster::server::{ApiError, Server};
use crate::operator::Identity;
use crate::process::leadership::Fence;

/// May be kept beyond a pass, as by a task that follows something outside the cluster.
#[derive(Clone)]
pub struct Outside {
    pub(crate) identity: Identity,
    pub(crate) fence: Arc<Fence>,
    pub(crate) wake: Wake,
    pub(crate) server: Arc<dyn Server>,
    /// Only `run` has them.
    pub(crate) live: Option<(LiveServer, Timers)>,
}

impl Outside {
    /// Asks for a pass over one of the operator's own objects.
    pub fn wake<K: KubeObject>(&self, namespace: &str, name: &str) {
        (self.wake)(&Key::new(Kind::of::<K>(), namespace, name));
    }

    pub fn is_leading(&self) -> bool {
        self.fence.is_open()
    }

    /// The operator's own cluster, which `render` and `diff` simulate.
    pub fn home(&self) -> Remote {
        let (live, timers) = self.live.clone().unzip();
        Remote { server: self.server.clone(), live, timers, patience: None }
    }

    /// Another cluster. A request to it fails once it has taken longer than `patience`.
    pub fn connect(&self, config: kube::Config, patience: Duration) -> Result<Remote, ApiError> {
        // The cause is dropped, since it may quote the credentials.
        let unusable = |_| ApiError::without_reply("its certificates, key or proxy can't be used");
        let live = LiveServer::new(config, &self.identity).map_err(unusable)?;
        let live = live.fenced_by(self.fence.clone());
        let timers = self.live.as_ref().map(|(_, timers)| *timers);
        Ok(Remote {
            server: Arc::new(live.clone()),
            live: Some(live),
            timers,
            patience: Some(patience),
        })
    }
}
