//! The Secrets into which hosts' certificates are packed for mounting.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Secret;
use kube_builders::SecretBuilder;
use kube_builders::names::{NameRule, hashed_volume_name};

use crate::api::{NodeSet, Service};
use crate::plan::Sources;

/// What a Secret can hold.
const SIZE_LIMIT: usize = 1 << 20;

/// One host's files, by their names in a bundle.
pub type Files = BTreeMap<String, Vec<u8>>;

/// The numbered bundles of one certificate key of one service on one NodeSet.
#[derive(Clone, Debug)]
pub struct Series(String);

/// The name itself if it is valid, else one made from its hash.
pub fn object_name(name: String) -> String {
    if NameRule::DnsSubdomain.allows(&name) { name } else { hashed_volume_name("cert-", &name) }
}

impl Series {
    pub fn new(node_set: &NodeSet, service: &Service, key: &str) -> Self {
        Self(format!("{}-{}-{key}-certs", node_set.name(), service.name()))
    }

    pub(super) fn plain_name(&self, index: usize) -> String {
        format!("{}-{index}", self.0)
    }

    pub fn name(&self, index: usize) -> String {
        object_name(self.plain_name(index))
    }

    /// Those that exist. They are counted, since their label `numberOfSecrets` can be wrong.
    pub(super) fn stored<'a>(&self, sources: &'a Sources) -> Vec<&'a Secret> {
        (0..)
            .map_while(|index| sources.secrets.get(&self.name(index)).map(|secret| &**secret))
            .collect()
    }

    /// Packs hosts in order, and keeps each one's files together.
    pub(super) fn pack(&self, hosts: Vec<Files>, most_bytes: i64) -> Result<Vec<Secret>, String> {
        let most = usize::try_from(most_bytes)
            .ok()
            .filter(|most| *most > 0)
            .map_or(SIZE_LIMIT, |most| most.min(SIZE_LIMIT));
        let (mut bundles, mut filled): (Vec<Files>, _) = (Vec::new(), 0);
        for files in hosts {
            let size: usize = files.iter().map(|(name, content)| name.len() + content.len()).sum();
            match bundles.last_mut().filter(|_| filled + size <= most) {
                Some(last) => {
                    last.extend(files);
                    filled += size;
                }
                None => {
                    bundles.push(files);
                    filled = size;
                }
            }
        }
        let count = bundles.len();
        let secrets = bundles.into_iter().enumerate().map(|(index, files)| {
            let labels =
                [("numberOfSecrets", count.to_string()), ("secretNumber", index.to_string())];
            let secret = SecretBuilder::new(self.name(index))
                .labels(labels)
                .secret_type("Opaque")
                .entries(files);
            secret.build().map_err(|error| error.to_string())
        });
        secrets.collect()
    }
}
