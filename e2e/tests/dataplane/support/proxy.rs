//! A loopback proxy between an operator and the API server, which can delay events and cut writes.

use std::{net::Ipv4Addr, sync::Arc};

use anyhow::Result;
use axum::{
    body::{Body, to_bytes},
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use e2e::OperatorCommand;
use futures::StreamExt;
use http::{Method, StatusCode, header::HOST};
use kube::{Client, config::Kubeconfig};
use tokio::{
    net::TcpListener,
    sync::{Mutex, watch},
    task::JoinHandle,
};

use super::{Kind, Site};

pub struct Proxy {
    /// Runs the site's operator through the proxy.
    pub command: OperatorCommand,
    rules: Arc<Rules>,
    server: JoinHandle<std::io::Result<()>>,
}

struct Rules {
    /// Has the operator's own rights.
    client: Client,
    held: watch::Sender<Vec<String>>,
    /// Locked for the length of a write, so that writes are counted in the order they land.
    fuse: Mutex<Option<Fuse>>,
}

struct Fuse {
    counted_path: &'static str,
    writes_left: usize,
}

impl Proxy {
    pub async fn before(site: &Site) -> Result<Self> {
        let identity = site.command.identity();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let mut config = Kubeconfig::read_from(identity.kubeconfig())?;
        for cluster in config.clusters.iter_mut().filter_map(|named| named.cluster.as_mut()) {
            cluster.server = Some(format!("http://{address}"));
        }
        let file = format!("kubeconfig-proxy-{}", address.port());
        let file = site.namespace.plane().write_file(&file, &serde_json::to_string(&config)?)?;

        let (held, fuse) = Default::default();
        let rules = Arc::new(Rules { client: identity.client().await?, held, fuse });
        let router = axum::Router::new().fallback(relay).with_state(rules.clone());
        Ok(Self {
            command: site.command.clone().env("KUBECONFIG", &file.to_string_lossy()),
            rules,
            server: tokio::spawn(axum::serve(listener, router).into_future()),
        })
    }

    /// Keeps back the watch events of these kinds. Reads and writes still pass.
    pub fn hold(&self, kinds: &[Kind]) {
        self.rules.held.send_replace(kinds.iter().map(|kind| kind.resource().plural).collect());
    }

    /// Delivers all that was kept back.
    pub fn release(&self) {
        self.hold(&[]);
    }

    /// Lets `writes` more writes land whose path holds `counted_path`. The reply to the last is
    /// lost and no write follows it, as if the operator had died just then.
    pub async fn cut_after(&self, writes: usize, counted_path: &'static str) {
        *self.rules.fuse.lock().await = Some(Fuse { counted_path, writes_left: writes });
    }

    pub async fn has_cut(&self) -> bool {
        self.rules.fuse.lock().await.as_ref().is_some_and(|fuse| fuse.writes_left == 0)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn relay(State(rules): State<Arc<Rules>>, request: Request) -> Response {
    let reply = match *request.method() {
        Method::GET => rules.read(request).await,
        _ => rules.write(request).await,
    };
    reply.unwrap_or_else(|error| (StatusCode::BAD_GATEWAY, error.to_string()).into_response())
}

impl Rules {
    async fn read(&self, request: Request) -> Result<Response> {
        let is_watch = request.uri().query().is_some_and(|query| query.contains("watch=true"));
        let plural = request.uri().path().rsplit('/').next().unwrap_or_default().to_owned();
        let reply = self.forward(request).await?;
        if !is_watch {
            return Ok(reply);
        }
        let held = self.held.subscribe();
        Ok(reply.map(|events| {
            Body::from_stream(events.into_data_stream().then(move |event| {
                let (mut held, plural) = (held.clone(), plural.clone());
                async move {
                    let _ = held.wait_for(|held| !held.contains(&plural)).await;
                    event
                }
            }))
        }))
    }

    async fn write(&self, request: Request) -> Result<Response> {
        let mut fuse = self.fuse.lock().await;
        let Some(fuse) = fuse.as_mut() else { return self.forward(request).await };
        anyhow::ensure!(fuse.writes_left > 0, "the line is cut");
        let counts = request.uri().path().contains(fuse.counted_path);
        let reply = self.forward(request).await?;
        fuse.writes_left -= usize::from(counts && reply.status().is_success());
        anyhow::ensure!(fuse.writes_left > 0, "the reply is lost");
        Ok(reply)
    }

    async fn forward(&self, request: Request) -> Result<Response> {
        let (mut head, body) = request.into_parts();
        head.headers.remove(HOST);
        let request = Request::from_parts(head, to_bytes(body, usize::MAX).await?.into());
        Ok(self.client.send(request).await?.map(Body::new))
    }
}
