//! Passing one request on, or failing it.

use std::{future::pending, io, sync::Arc};

use anyhow::{Result, bail, ensure};
use axum::{
    Json,
    body::{Body, Bytes, to_bytes},
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use futures::{StreamExt, stream};
use http::{Method, StatusCode, header};
use kube::Client;
use serde_json::{Value, json};

use super::rules::{Breakage, Fault, RETRY_AFTER, Rules, Traffic, is_watch};

pub(super) struct Relay {
    /// Has no credentials: each request brings its own.
    pub client: Client,
    pub rules: Arc<Rules>,
    pub is_kubernetes: bool,
}

pub(super) async fn answer(State(relay): State<Arc<Relay>>, request: Request) -> Response {
    // A body that fails makes the server drop the connection.
    let cut = |_| Response::new(Body::from_stream(stream::iter([broken()])));
    relay.answer(request).await.unwrap_or_else(cut)
}

fn broken() -> io::Result<Bytes> {
    Err(io::ErrorKind::ConnectionReset.into())
}

impl Relay {
    async fn answer(&self, request: Request) -> Result<Response> {
        if request.uri().path().split('/').any(|step| step == "leases") {
            return self.forward(request).await;
        }
        let traffic =
            if request.method() == Method::GET { Traffic::Reads } else { Traffic::Writes };
        let mut mended = self.rules.mended.subscribe();
        let fault = self.rules.admit(traffic, request.uri(), self.is_kubernetes);
        let reply = match (fault, traffic) {
            (Some(Fault::Status(code)), _) => return refusal(code),
            (Some(Fault::Cut), _) => bail!("the line is cut"),
            (Some(Fault::Stall), _) => pending().await,
            (_, Traffic::Writes) => self.write(request).await?,
            _ if is_watch(request.uri()) => self.watch(request).await?,
            _ => self.forward(request).await?,
        };
        ensure!(fault != Some(Fault::LostReply), "the reply is lost");
        if fault == Some(Fault::LateReply) {
            mended.changed().await?;
        }
        Ok(reply)
    }

    async fn write(&self, request: Request) -> Result<Response> {
        let mut guard = self.rules.fuse.lock().await;
        let Some(fuse) = guard.as_mut() else {
            drop(guard);
            return self.forward(request).await;
        };
        ensure!(fuse.writes_left > 0, "the line is cut");
        let counts = request.uri().path().contains(fuse.counted_path);
        let reply = self.forward(request).await?;
        fuse.writes_left -= usize::from(counts && reply.status().is_success());
        ensure!(fuse.writes_left > 0, "the reply is lost");
        Ok(reply)
    }

    async fn watch(&self, request: Request) -> Result<Response> {
        let plural = request.uri().path().rsplit('/').next().unwrap_or_default().to_owned();
        let (held, mut breakage) = (self.rules.held.subscribe(), self.rules.breakage.subscribe());
        let mut how = breakage.clone();
        let broke = async move {
            if breakage.changed().await.is_err() {
                pending::<()>().await;
            }
        };
        let ending = stream::once(async move {
            let has_broken = how.has_changed().unwrap_or_default();
            let how = how.borrow_and_update().filter(|_| has_broken);
            match how? {
                Breakage::Cut => Some(broken()),
                Breakage::Stall => pending().await,
                Breakage::Expired => {
                    let event = json!({"type": "ERROR", "object": status(410)});
                    Some(Ok(format!("{event}\n").into()))
                }
            }
        });
        let in_due_course = move |event: Result<Bytes, axum::Error>| {
            let (mut held, plural) = (held.clone(), plural.clone());
            async move {
                let _ = held.wait_for(|held| !held.covers(&plural)).await;
                event.map_err(io::Error::other)
            }
        };
        Ok(self.forward(request).await?.map(|events| {
            let events = events.into_data_stream().then(in_due_course).take_until(broke);
            Body::from_stream(events.chain(ending.flat_map(stream::iter)))
        }))
    }

    async fn forward(&self, request: Request) -> Result<Response> {
        let (mut head, body) = request.into_parts();
        head.headers.remove(header::HOST);
        let request = Request::from_parts(head, to_bytes(body, usize::MAX).await?.into());
        Ok(self.client.send(request).await?.map(Body::new))
    }
}

fn status(code: u16) -> Value {
    json!({"kind": "Status", "status": "Failure", "code": code, "message": "an injected fault"})
}

fn refusal(code: u16) -> Result<Response> {
    Ok(match StatusCode::from_u16(code)? {
        // As the API server's flow control sends it: plain text, and the time only in a header.
        code @ StatusCode::TOO_MANY_REQUESTS => {
            let pause = [(header::RETRY_AFTER, RETRY_AFTER.as_secs().to_string())];
            (code, pause, "an injected fault").into_response()
        }
        other => (other, Json(status(code))).into_response(),
    })
}
