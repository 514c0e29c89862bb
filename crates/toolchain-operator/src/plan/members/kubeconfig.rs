//! Which kubeconfigs may be used.
//!
//! Whoever writes one must not get to run a program in our pod or to read its files. So the client
//! is built from a new kubeconfig, made of only the fields that are known to be harmless.

use kube::config::Kubeconfig;
use kube_builders::names::NameRule;
use operator_runtime::{json, parse_documents};
use serde_json::{Value, json};

const PROGRAM: &str = "would run a program in the operator's pod; use `token`, or `client-certificate-data` with `client-key-data`";
const FILE: &str = "would read a file in the operator's pod; put the content in the kubeconfig, as `kubectl config view --minify --flatten` does for certificates";
const REFUSED_OF_USER: [(&str, &str); 5] = [
    ("exec", PROGRAM),
    ("auth-provider", PROGRAM),
    ("tokenFile", FILE),
    ("client-certificate", FILE),
    ("client-key", FILE),
];
const REFUSED_OF_CLUSTER: [(&str, &str); 1] = [("certificate-authority", FILE)];
const KEPT_OF_USER: [&str; 9] = [
    "token",
    "username",
    "password",
    "client-certificate-data",
    "client-key-data",
    "as",
    "as-uid",
    "as-groups",
    "as-user-extra",
];
const KEPT_OF_CLUSTER: [&str; 5] = [
    "server",
    "certificate-authority-data",
    "tls-server-name",
    "proxy-url",
    "insecure-skip-tls-verify",
];

/// Where a member's MemberOperatorConfig is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub server: String,
    pub namespace: String,
}

impl Target {
    pub fn is_same_as(&self, other: &Self) -> bool {
        fn bare(server: &str) -> &str {
            server.trim_end_matches('/').trim_end_matches(":443")
        }
        self.namespace == other.namespace
            && bare(&self.server).eq_ignore_ascii_case(bare(&other.server))
    }
}

pub struct Access {
    pub kubeconfig: Kubeconfig,
    pub target: Target,
    /// Each with the reason of its Event.
    pub warnings: Vec<(&'static str, &'static str)>,
}

/// An error names the field, and quotes nothing.
pub fn check(bytes: &[u8]) -> Result<Access, String> {
    let documents = parse_documents("", bytes).unwrap_or_default();
    let file = documents.first().ok_or("it is not a kubeconfig in YAML or JSON")?;
    let context = entry(file, "context", &file["current-context"])
        .ok_or("`current-context` names no context; set it")?;
    let cluster = entry(file, "cluster", &context["cluster"])
        .ok_or("the current context's `cluster` names no cluster; correct it")?;
    let user = match &context["user"] {
        name if is_unset(name) => &Value::Null,
        name => entry(file, "user", name)
            .ok_or("the current context's `user` names no user; correct it")?,
    };
    for (part, refused) in [(user, &REFUSED_OF_USER[..]), (cluster, &REFUSED_OF_CLUSTER)] {
        if let Some((field, why)) = refused.iter().find(|(field, _)| !is_unset(&part[field])) {
            return Err(format!("`{field}` is refused, as it {why}"));
        }
    }
    let server = server(cluster)?;

    let mut warnings = Vec::new();
    let namespace = match &context["namespace"] {
        name if is_unset(name) => {
            warnings.push(("NoContextNamespace", "the kubeconfig's current context has no `namespace`, so the MemberOperatorConfig goes into `default`; set the member operator's"));
            "default".into()
        }
        Value::String(name) => name.clone(),
        other => other.to_string(),
    };
    if !NameRule::DnsLabel.allows(&namespace) {
        return Err(
            "the current context's `namespace` is not a namespace's name; correct it".into()
        );
    }
    if cluster["insecure-skip-tls-verify"] == true {
        warnings.push(("InsecureKubeconfig", "the kubeconfig sets `insecure-skip-tls-verify`, so an impostor could collect its credentials; set `certificate-authority-data` in its place"));
    }
    let harmless = json!({
        "current-context": "member",
        "contexts": [{"name": "member", "context": {"cluster": "member", "user": "member"}}],
        "clusters": [{"name": "member", "cluster": only(cluster, &KEPT_OF_CLUSTER)}],
        "users": [{"name": "member", "user": only(user, &KEPT_OF_USER)}],
    });
    let kubeconfig = json::parse(&harmless.to_string())?;
    Ok(Access { kubeconfig, target: Target { server, namespace }, warnings })
}

/// The `context`, `cluster` or `user` of this name.
fn entry<'a>(file: &'a Value, what: &str, name: &Value) -> Option<&'a Value> {
    let mut entries = file[format!("{what}s")].as_array()?.iter();
    entries.find(|entry| !is_unset(name) && entry["name"] == *name).map(|entry| &entry[what])
}

fn is_unset(value: &Value) -> bool {
    value.is_null() || value == ""
}

fn only(part: &Value, fields: &[&str]) -> Value {
    let set = fields.iter().filter(|field| !is_unset(&part[field]));
    set.map(|field| (*field, part[field].clone())).collect()
}

fn server(cluster: &Value) -> Result<String, &'static str> {
    let server = cluster["server"].as_str().unwrap_or_default();
    let uri = server.parse::<http::Uri>().ok().filter(|uri| uri.scheme_str() == Some("https"));
    let uri = uri.filter(|uri| uri.host().is_some_and(|host| !host.is_empty()));
    uri.ok_or("`server` is refused, as it is not an https URL; correct it")?;
    // The URL is shown in status.
    match server.contains(['@', '?', '#']) {
        true => Err(
            "`server` is refused, as it may hold credentials; give only the host, port and path",
        ),
        false => Ok(server.into()),
    }
}
