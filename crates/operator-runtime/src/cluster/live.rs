//! A real API server.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use async_trait::async_trait;
use futures::{AsyncBufRead, TryStreamExt};
use http::header::{ACCEPT_ENCODING, CONTENT_TYPE, HeaderValue, USER_AGENT};
use http::{Method, Request};
use http_body_util::BodyExt;
use kube::api::ListParams;
use kube::core::{ListMeta, Request as Collection};
use kube::{Client, Config};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::connection::Connection;
use super::fence::Fence;
use super::object::{Object, report_unreadable};
use super::reply::Pauses;
use super::requests::Requests;
use super::server::{Extent, Selector, Server, Write};
use super::{client, reply};
use crate::model::identity::{Fallback, Identity};
use crate::model::key::Key;
use crate::model::limits::{REPLY_LIMIT, SMALL_REPLY_LIMIT};
use crate::{ApiError, Kind, json};

/// The most objects that a page is asked to hold.
const PAGE_SIZE: u32 = 100;

#[derive(Clone)]
pub(crate) struct LiveServer {
    client: Client,
    field_manager: &'static str,
    fallback: Option<Fallback>,
    fence: Arc<Fence>,
    requests: Requests,
    pauses: Arc<Pauses>,
    /// The most that is read of one reply or watch event.
    pub reply_limit: usize,
}

#[derive(Deserialize)]
pub(crate) struct Page<'a> {
    #[serde(default)]
    pub metadata: ListMeta,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

impl<'a> Page<'a> {
    pub fn new(text: &'a str) -> Result<Self, ApiError> {
        serde_json::from_str(text).map_err(|_| ApiError::malformed_reply())
    }

    fn items(&self) -> impl Iterator<Item = &'a str> {
        self.items.iter().flatten().map(|item| item.get())
    }

    fn next_token(&self) -> Option<String> {
        self.metadata.continue_.clone().filter(|token| !token.is_empty())
    }
}

impl LiveServer {
    /// A server that can be read. It takes no write until it is [`fenced_by`](Self::fenced_by) one
    /// that is open.
    pub async fn connect(connection: &Connection, identity: &Identity) -> anyhow::Result<Self> {
        Self::new(connection.cluster.config().await?, identity)
    }

    pub fn new(mut config: Config, identity: &Identity) -> anyhow::Result<Self> {
        let agent = format!("{}/{}", identity.name, identity.version);
        config.headers.push((USER_AGENT, HeaderValue::try_from(agent)?));
        let host = config.cluster_url.authority().map(ToString::to_string).unwrap_or_default();
        Ok(Self {
            client: client::new(config).context("could not set up the API client")?,
            field_manager: identity.field_manager,
            fallback: identity.fallback,
            fence: Arc::default(),
            requests: Requests::new(host),
            pauses: Arc::default(),
            reply_limit: REPLY_LIMIT,
        })
    }

    pub fn fenced_by(&self, fence: Arc<Fence>) -> Self {
        Self { fence, ..self.clone() }
    }

    pub fn with_small_replies(&self) -> Self {
        Self { reply_limit: SMALL_REPLY_LIMIT, ..self.clone() }
    }

    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    pub fn requests(&self) -> &Requests {
        &self.requests
    }

    pub async fn send(&self, request: Request<Vec<u8>>) -> Result<String, ApiError> {
        self.with_fallback(request, |request| self.send_once(request)).await
    }

    /// The server checks rights first, so it refuses even a list of a kind that it doesn't have.
    /// Anyone may ask for an API group, which tells the two apart.
    pub async fn send_list(
        &self,
        kind: Kind,
        request: Request<Vec<u8>>,
    ) -> Result<String, ApiError> {
        match self.send(request).await {
            Err(refusal) if refusal.code == ApiError::FORBIDDEN && kind.group().contains('.') => {
                let group = format!("/apis/{}", kind.group());
                let found = self.send_json(Method::GET, group, JSON, Vec::new()).await;
                Err(found.err().filter(|it| it.code == ApiError::NOT_FOUND).unwrap_or(refusal))
            }
            reply => reply,
        }
    }

    /// Shows each object of a list, and gives the list's version.
    ///
    /// Anyone may create large objects, so a page that is too large is asked for again with fewer.
    pub async fn page_through(
        &self,
        kind: Kind,
        namespace: Option<&str>,
        extent: Extent,
        mut params: ListParams,
        patience: Duration,
        mut each: impl FnMut(&str),
    ) -> Result<String, ApiError> {
        let (collection, small) =
            (Collection::new(kind.path(namespace)), self.with_small_replies());
        let mut size = PAGE_SIZE;
        loop {
            params.limit = Some(size);
            let server = if size == 1 { self } else { &small };
            let request = match extent {
                Extent::Whole => collection.list(&params),
                Extent::Metadata => collection.list_metadata(&params),
            };
            let reply = server.send_list(kind, request.map_err(unsendable)?);
            let text = match timeout(patience, reply).await.map_err(silent)? {
                Err(error) if error.code == ApiError::TOO_LARGE && size > 1 => {
                    size = size.div_ceil(8);
                    continue;
                }
                reply => reply?,
            };
            let page = Page::new(&text)?;
            page.items().for_each(&mut each);
            params.continue_token = page.next_token();
            if params.continue_token.is_none() {
                return Ok(page.metadata.resource_version.unwrap_or_default());
            }
            if text.len() < SMALL_REPLY_LIMIT / 4 {
                size = PAGE_SIZE.min(size * 2);
            }
        }
    }

    pub async fn stream(
        &self,
        request: Request<Vec<u8>>,
    ) -> Result<impl AsyncBufRead + use<>, ApiError> {
        self.with_fallback(request, |request| self.stream_once(request)).await
    }

    /// Nothing is remembered: once the newer version is served, a write through the older could
    /// erase fields.
    async fn with_fallback<T, Reply: Future<Output = Result<T, ApiError>>>(
        &self,
        request: Request<Vec<u8>>,
        send: impl Fn(Request<Vec<u8>>) -> Reply,
    ) -> Result<T, ApiError> {
        let older = self.fallback.and_then(|Fallback { newer, older }| {
            let rest = request.uri().path_and_query()?.as_str().strip_prefix("/apis/")?;
            let uri = format!("/apis/{older}/{}", rest.strip_prefix(newer)?.strip_prefix('/')?);
            let mut copy = request.clone();
            *copy.uri_mut() = uri.parse().ok()?;
            Some(copy)
        });
        match (send(request).await, older) {
            (Err(error), Some(older)) if error.code == ApiError::NOT_FOUND => send(older).await,
            (reply, _) => reply,
        }
    }

    async fn send_once(&self, request: Request<Vec<u8>>) -> Result<String, ApiError> {
        let method = request.method().clone();
        // A write that is still waiting for a connection must not outlast the Lease either.
        let reply = tokio::select! {
            biased;
            () = self.fence.closed(), if method != Method::GET => {
                return Err(ApiError::without_reply("this process is not the leader"));
            }
            reply = async { reply::text(self.pauses.send(&self.client, request).await?, self.reply_limit).await } => reply,
        };
        self.requests.count(&method, reply.as_ref().err());
        reply
    }

    async fn stream_once(
        &self,
        mut request: Request<Vec<u8>>,
    ) -> Result<impl AsyncBufRead + use<>, ApiError> {
        request.headers_mut().insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        let reply = self.pauses.send(&self.client, request).await;
        self.requests.count(&Method::GET, reply.as_ref().err());
        Ok(reply?.into_data_stream().map_err(std::io::Error::other).into_async_read())
    }

    /// Callers take a 409 to mean that the object has changed, and wait for the watch to bring it.
    /// After one from a webhook or a proxy they would wait for good, so that becomes a plain failure.
    async fn checked(
        &self,
        error: ApiError,
        key: &Key,
        is_as_seen: impl Fn(&Object) -> bool,
    ) -> ApiError {
        if error.code == ApiError::CONFLICT
            && self.read(key).await.is_ok_and(|live| live.as_ref().is_some_and(is_as_seen))
        {
            return ApiError::without_reply(error.message);
        }
        error
    }

    async fn send_json(
        &self,
        method: Method,
        url: String,
        content_type: &str,
        body: Vec<u8>,
    ) -> Result<String, ApiError> {
        let request = Request::builder().method(method).uri(url).header(CONTENT_TYPE, content_type);
        self.send(request.body(body).map_err(unsendable)?).await
    }
}

pub(crate) fn silent(_: tokio::time::error::Elapsed) -> ApiError {
    ApiError::without_reply("the API server has gone silent")
}

pub(crate) fn unsendable(error: impl std::fmt::Display) -> ApiError {
    ApiError::without_reply(format!("the request is malformed: {error}"))
}

fn url_of(key: &Key) -> String {
    // RBAC names may hold nearly any character.
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');
    format!("{}/{}", key.kind.path(Some(&key.namespace)), utf8_percent_encode(&key.name, ESCAPED))
}

const JSON: &str = "application/json";

#[async_trait]
impl Server for LiveServer {
    async fn get(&self, key: &Key) -> Result<Option<String>, ApiError> {
        match self.send_json(Method::GET, url_of(key), JSON, Vec::new()).await {
            Err(error) if error.code == ApiError::NOT_FOUND => Ok(None),
            reply => reply.map(Some),
        }
    }

    async fn read_metadata(&self, key: &Key) -> Result<Option<Object>, ApiError> {
        let collection = Collection::new(key.kind.path(Some(&key.namespace)));
        let request = collection.get_metadata(&key.name, &Default::default());
        match self.send(request.map_err(unsendable)?).await {
            Err(error) if error.code == ApiError::NOT_FOUND => Ok(None),
            reply => Object::new(key.kind, &reply?).map(Some),
        }
    }

    async fn visit(
        &self,
        kind: Kind,
        namespace: Option<&str>,
        selector: Selector<'_>,
        extent: Extent,
        each: &mut (dyn FnMut(Object) + Send),
    ) -> Result<(), ApiError> {
        let params = selector.params();
        let show = |item: &str| match Object::new(kind, item) {
            Ok(object) => each(object),
            Err(_) => report_unreadable(kind, item),
        };
        // The caller has a deadline.
        self.page_through(kind, namespace, extent, params, Duration::MAX, show).await.map(drop)
    }

    async fn write(&self, key: &Key, how: Write, body: &Value) -> Result<Object, ApiError> {
        const MERGE: &str = "application/merge-patch+json";
        let (method, url, content_type) = match how {
            Write::Create => (Method::POST, key.kind.path(Some(&key.namespace)), JSON),
            Write::Update => (Method::PUT, url_of(key), JSON),
            Write::Apply | Write::TryApply => {
                (Method::PATCH, url_of(key), "application/apply-patch+yaml")
            }
            Write::Merge => (Method::PATCH, url_of(key), MERGE),
            Write::MergeStatus => (Method::PATCH, url_of(key) + "/status", MERGE),
        };
        // Unless told to ignore them, the server parses an apply again to warn of doubled keys.
        let options = match how {
            Write::Apply => "&force=true&fieldValidation=Ignore",
            Write::TryApply => "&force=true&fieldValidation=Ignore&dryRun=All",
            _ => "",
        };
        let url = format!("{url}?fieldManager={}{options}", self.field_manager);
        let text = match how {
            Write::Apply | Write::TryApply => as_yaml(json::text(body)),
            _ => json::text(body),
        };
        match self.send_json(method, url, content_type, text.into_bytes()).await {
            Err(error) if matches!(how, Write::Merge | Write::MergeStatus) => {
                let seen = &body["metadata"]["resourceVersion"];
                Err(self.checked(error, key, |live| *seen == *live.version).await)
            }
            reply => Object::new(key.kind, &reply?),
        }
    }

    async fn delete(&self, key: &Key, uid: &str) -> Result<(), ApiError> {
        let options = json!({"preconditions": {"uid": uid}, "propagationPolicy": "Background"});
        let body = options.to_string().into_bytes();
        match self.send_json(Method::DELETE, url_of(key), JSON, body).await {
            Err(error) => Err(self.checked(error, key, |live| *live.uid == *uid).await),
            Ok(_) => Ok(()),
        }
    }
}

/// JSON that means the same to the YAML parser that reads an apply.
///
/// That parser refuses some characters that JSON leaves bare, and takes others for line breaks.
fn as_yaml(text: String) -> String {
    let is_special = |c| {
        matches!(
            c,
            '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
    };
    if !text.contains(is_special) {
        return text;
    }
    let escape = |c| if is_special(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::ConfigMap;
    use tokio::net::TcpListener;
    use tokio::time::Instant;

    use super::*;
    use crate::cluster::connection::install_tls_provider;

    #[tokio::test]
    async fn a_write_that_is_held_up_ends_when_the_fence_closes() {
        install_tls_provider();
        let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("https://{}", silent.local_addr().unwrap());
        let mut config = Config::new(url.parse().unwrap());
        (config.root_cert, config.connect_timeout) = (Some(Vec::new()), None);
        let fence = Arc::new(Fence::default());
        fence.set(Some(Instant::now() + Duration::from_hours(1)));
        let server = LiveServer {
            client: Client::try_from(config).unwrap(),
            field_manager: "test",
            fallback: None,
            fence: fence.clone(),
            requests: Requests::new(String::new()),
            pauses: Arc::default(),
            reply_limit: REPLY_LIMIT,
        };
        let key = Key::new(Kind::of::<ConfigMap>(), "ns", "a");
        let write = timeout(Duration::from_mins(1), server.delete(&key, "uid"));
        let lose_the_lease = async {
            let connection = silent.accept().await;
            fence.set(None);
            connection
        };
        let (result, _kept_open) = tokio::join!(write, lose_the_lease);
        assert_eq!(result.unwrap().unwrap_err().message, "this process is not the leader");
    }
}
