//! `release-finalizers`: lets objects be deleted once their operator is gone.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, bail};
use serde_json::json;

use super::leadership::Fence;
use crate::MANAGED_BY_LABEL;
use crate::cli::Connection;
use crate::cluster::kind::{Kind, Role};
use crate::cluster::live::LiveServer;
use crate::cluster::object::Object;
use crate::cluster::server::{ApiError, Server, Write};
use crate::operator::{Identity, Registration};
use crate::pass::Envelope;

const ATTEMPTS: usize = 5;

pub(crate) async fn release_finalizers(
    identity: &Identity,
    registrations: &[Registration],
    connection: &Connection,
) -> anyhow::Result<ExitCode> {
    let server = LiveServer::connect(connection, identity).await?;
    let server = server.fenced_by(Arc::new(Fence::always_open()));
    let mut code = ExitCode::SUCCESS;
    for (kind, finalizer, label) in registrations.iter().flat_map(|r| held_kinds(r, identity)) {
        for namespace in connection.scopes() {
            let objects = match server.list(kind, namespace.as_deref(), label).await {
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

type Label = Option<(&'static str, &'static str)>;

/// Each kind that may carry a finalizer of ours, with that finalizer and the label to list by.
fn held_kinds(
    registration: &Registration,
    identity: &Identity,
) -> Vec<(Kind, &'static str, Label)> {
    let held = registration.watches.iter().flat_map(|watch| {
        let (finalizers, label) = match watch.role {
            Role::Reconciled => (registration.finalizers, None),
            Role::Children => {
                (registration.child_finalizer.as_slice(), Some((MANAGED_BY_LABEL, identity.name)))
            }
            _ => (&[][..], None),
        };
        finalizers.iter().map(move |finalizer| (watch.kind, *finalizer, label))
    });
    held.collect()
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
