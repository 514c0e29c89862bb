//! `release-finalizers`: lets objects be deleted once their operator is gone.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, bail};
use serde_json::json;

use crate::cluster::connection::Connection;
use crate::cluster::fence::Fence;
use crate::cluster::live::LiveServer;
use crate::cluster::object::{Envelope, Object};
use crate::cluster::server::{Selector, Server, Write};
use crate::model::identity::Identity;
use crate::pass::assembly::Crd;
use crate::{ApiError, Kind};

const ATTEMPTS: usize = 5;

/// A kind, and a finalizer of ours that it may carry.
pub(crate) type Held = (Kind, &'static str);

pub(crate) async fn release_finalizers(
    identity: &Identity,
    held: &[Held],
    crds: &[Crd],
    connection: &Connection,
) -> anyhow::Result<ExitCode> {
    let server = LiveServer::connect(connection, identity).await?;
    let server = server.fenced_by(Arc::new(Fence::always_open()));
    let mut code = ExitCode::SUCCESS;
    for &(kind, finalizer) in held {
        let is_child = crds.iter().all(|(own, _)| *own != kind);
        let selector = if is_child { Selector::children_of(identity) } else { Selector::All };
        for namespace in connection.scopes() {
            let objects = match server.list(kind, namespace.as_deref(), selector).await {
                Err(error) if error.code == ApiError::NOT_FOUND => continue,
                listed => listed.with_context(|| format!("could not list {}", kind.plural))?,
            };
            for object in objects.into_iter().filter(|object| Envelope::of(object).holds(finalizer))
            {
                let key = object.key.clone();
                match release(&server, object, finalizer).await {
                    Ok(()) => println!("released {key}"),
                    Err(error) => {
                        eprintln!("error: could not release {key}: {error:#}");
                        code = ExitCode::FAILURE;
                    }
                }
            }
        }
    }
    Ok(code)
}

async fn release(server: &LiveServer, mut object: Object, finalizer: &str) -> anyhow::Result<()> {
    for _ in 0..ATTEMPTS {
        let mut kept = Envelope::of(&object).metadata.finalizers.unwrap_or_default();
        kept.retain(|held| held != finalizer);
        let patch = json!({"metadata": {"resourceVersion": object.version, "finalizers": kept}});
        match server.write(&object.key, Write::Merge, &patch).await {
            Err(error) if error.is_stale() => match server.read(&object.key).await? {
                Some(latest) => object = latest,
                None => return Ok(()),
            },
            result => return Ok(result.map(drop)?),
        }
    }
    bail!("it keeps changing; stop the operator first")
}
