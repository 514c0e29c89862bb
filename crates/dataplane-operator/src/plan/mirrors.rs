//! OpenShift's image mirrors and signature policies, as variables for the hosts' podman.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use crate::api::foreign::{ContentSourcePolicy, DigestMirrorSet, ImagePolicy, MachineConfig};

/// The MachineConfig in which OpenShift renders `registries.conf`.
pub const REGISTRIES_CONFIG: &str = "99-master-generated-registries";

#[derive(Clone, Default)]
pub struct Mirrors {
    pub digest_sets: Vec<Arc<DigestMirrorSet>>,
    pub source_policies: Vec<Arc<ContentSourcePolicy>>,
    pub image_policies: Vec<Arc<ImagePolicy>>,
    pub has_machine_config_api: bool,
    pub registries: Option<Arc<MachineConfig>>,
}

impl Mirrors {
    pub(super) fn variables(&self) -> Result<Map<String, Value>, String> {
        let mut variables = Map::new();
        if self.digest_sets.is_empty() && self.source_policies.is_empty() {
            return Ok(variables);
        }
        if self.has_machine_config_api {
            variables.insert("edpm_podman_disconnected_ocp".into(), true.into());
            variables.insert("edpm_podman_registries_conf".into(), self.registries_conf()?.into());
        }
        let (mut mappings, mut key) = (Vec::new(), None);
        for (mirror, source) in self.sources_by_mirror() {
            let Some(policy) = self.policy_of(mirror)? else { continue };
            let own_key = &policy.spec.policy.root_of_trust.public_key.key_data;
            if key.replace(own_key).is_some_and(|other| other != own_key) {
                return Err(format!(
                    "ClusterImagePolicy {} has another key than those of other mirrors; hosts take only one",
                    policy.name()
                ));
            }
            let mut mapping = json!({"mirror": mirror, "source": source});
            if let Some(remap) = &policy.spec.policy.signed_identity.remap_identity {
                mapping["signedprefix"] = json!(remap.signed_prefix);
            }
            mappings.push(mapping);
        }
        if let Some(key) = key {
            variables.insert("edpm_container_signature_verification".into(), true.into());
            variables.insert("edpm_container_signature_cosign_key_data".into(), json!(key));
            variables.insert("edpm_container_signature_registry_mappings".into(), mappings.into());
        }
        Ok(variables)
    }

    fn registries_conf(&self) -> Result<String, String> {
        let config = self.registries.as_ref();
        let config = config.ok_or(format!(
            "image mirrors are set up, but MachineConfig {REGISTRIES_CONFIG} has yet to appear"
        ))?;
        let url =
            config.spec.config.storage.files.first().map(|file| file.contents.source.as_str());
        url.and_then(decode_data_url).ok_or(format!(
            "the first file of MachineConfig {REGISTRIES_CONFIG} is not a data URL of text"
        ))
    }

    fn sources_by_mirror(&self) -> BTreeMap<&str, &str> {
        let of_sets = self.digest_sets.iter().map(|set| &set.spec);
        let specs = of_sets.chain(self.source_policies.iter().map(|policy| &policy.spec));
        let mut sources = BTreeMap::new();
        for entry in specs.flat_map(|spec| &spec.image_digest_mirrors) {
            for mirror in &entry.mirrors {
                sources
                    .entry(mirror.trim_end_matches('/'))
                    .or_insert(entry.source.trim_end_matches('/'));
            }
        }
        sources
    }

    fn policy_of(&self, mirror: &str) -> Result<Option<&ImagePolicy>, String> {
        let mut policies = self.image_policies.iter().filter(|policy| {
            let root = &policy.spec.policy.root_of_trust;
            // The policy named `openshift` is about the cluster's own release images.
            policy.name() != "openshift"
                && root.policy_type == "PublicKey"
                && !root.public_key.key_data.is_empty()
                && policy.spec.scopes.iter().any(|scope| covers(scope, mirror))
        });
        match (policies.next(), policies.next()) {
            (Some(one), Some(other)) => Err(format!(
                "ClusterImagePolicies {} and {} both cover the mirror {mirror}; keep one",
                one.name(),
                other.name()
            )),
            (policy, _) => Ok(policy.map(Arc::as_ref)),
        }
    }
}

fn covers(scope: &str, mirror: &str) -> bool {
    match scope.strip_prefix('*') {
        Some(domain) => mirror.split(['/', ':']).next().is_some_and(|host| host.ends_with(domain)),
        None => mirror
            .strip_prefix(scope.trim_end_matches('/'))
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
    }
}

fn decode_data_url(url: &str) -> Option<String> {
    let (header, data) = url.strip_prefix("data:")?.split_once(',')?;
    let bytes: Vec<u8> = percent_encoding::percent_decode_str(data).collect();
    String::from_utf8(if header.ends_with(";base64") {
        BASE64_STANDARD.decode(bytes).ok()?
    } else {
        bytes
    })
    .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_covers_by_name_path_or_wildcard() {
        let mirror = "mirror.example.com:5000/team/images";
        for scope in
            [mirror, "mirror.example.com:5000", "mirror.example.com:5000/team", "*.example.com"]
        {
            assert!(covers(scope, mirror), "{scope}");
        }
        for scope in ["mirror.example.com:5000/te", "*.mirror.example.com", "example.com"] {
            assert!(!covers(scope, mirror), "{scope}");
        }
    }
}
