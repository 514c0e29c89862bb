use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::{ConfigMap, Secret};

use super::field::Field;
use super::{Verdict, metadata};
use crate::collections::lookup;
use crate::compat::text;
use crate::names::NameRule;
use crate::{Error, ErrorKind};

const MAX_DATA_BYTES: usize = 1024 * 1024;

/// Checks a ConfigMap.
///
/// ```
/// let mut map = kube_builders::ConfigMapBuilder::new("settings").build()?;
/// map.data = Some([("conf/app.ini".into(), String::new())].into());
/// assert_eq!(kube_builders::check::config_map(&map).unwrap_err().field, "data");
/// # Ok::<(), kube_builders::Error>(())
/// ```
pub fn config_map(map: &ConfigMap) -> Result<(), Error> {
    let root = metadata::object(map, NameRule::DnsSubdomain)?;
    let texts = map.data.iter().flatten().map(|(key, text)| ("data", key, text.len()));
    let blobs = map.binary_data.iter().flatten().map(|(key, it)| ("binaryData", key, it.0.len()));
    let mut keys = BTreeSet::new();
    let mut bytes = 0;
    for (field, key, size) in texts.chain(blobs) {
        root.field(field).name(NameRule::DataKey, key)?;
        root.field(field).unique(key, &mut keys)?;
        bytes += size;
    }
    root.field("data").size(bytes, MAX_DATA_BYTES)
}

/// Checks a Secret, and that a built-in type has the keys that it needs.
///
/// ```
/// let mut secret = kube_builders::SecretBuilder::new("web").entry("tls.crt", "…").build()?;
/// secret.type_ = Some("kubernetes.io/tls".into());
/// assert_eq!(kube_builders::check::secret(&secret).unwrap_err().field, r#"data["tls.key"]"#);
/// # Ok::<(), kube_builders::Error>(())
/// ```
pub fn secret(secret: &Secret) -> Result<(), Error> {
    let root = metadata::object(secret, NameRule::DnsSubdomain)?;
    let blobs = secret.data.iter().flatten().map(|(key, blob)| ("data", key, &blob.0[..]));
    let texts = secret.string_data.iter().flatten().map(|(k, v)| ("stringData", k, v.as_bytes()));
    let mut merged = BTreeMap::new();
    for (field, key, value) in blobs.chain(texts) {
        root.field(field).name(NameRule::DataKey, key)?;
        merged.insert(key.as_str(), value);
    }
    root.field("data").size(merged.values().map(|value| value.len()).sum(), MAX_DATA_BYTES)?;
    fits_type(secret, &merged, root)
}

fn fits_type(secret: &Secret, data: &BTreeMap<&str, &[u8]>, root: Field) -> Verdict {
    const REMEDY: &str = "add it or change the Secret's type";
    let at = root.field("data");
    let require = |key| at.key(key).require(data.contains_key(key), REMEDY);
    let require_json = |key| {
        require(key)?;
        // The parser's own message is dropped, since it may quote the data.
        serde_json::from_slice::<Option<serde_json::Map<_, _>>>(data[key]).map(drop).map_err(|_| {
            at.key(key).fault(ErrorKind::InvalidValue, "is not a JSON object", "correct it")
        })
    };
    match text(&secret.type_) {
        "kubernetes.io/tls" => require("tls.crt").and_then(|()| require("tls.key")),
        "kubernetes.io/basic-auth" if !data.contains_key("username") => require("password"),
        "kubernetes.io/dockercfg" => require_json(".dockercfg"),
        "kubernetes.io/dockerconfigjson" => require_json(".dockerconfigjson"),
        "kubernetes.io/ssh-auth" => {
            let key = "ssh-privatekey";
            at.key(key).require(data.get(key).is_some_and(|value| !value.is_empty()), REMEDY)
        }
        "kubernetes.io/service-account-token" => {
            let key = "kubernetes.io/service-account.name";
            let named = lookup(&secret.metadata.annotations, key).is_some_and(|it| !it.is_empty());
            root.field("metadata.annotations").key(key).require(named, REMEDY)
        }
        _ => Ok(()),
    }
}
