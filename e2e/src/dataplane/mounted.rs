//! The files that a pod's container would find in its volumes.

use std::path::Path;

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::{ConfigMap, KeyToPath, PodSpec, Secret, Volume};
use kube::{Api, Client};

struct Source<'a> {
    is_secret: bool,
    name: &'a str,
    items: Option<&'a [KeyToPath]>,
}

/// The file at `path` in the pod's first container, from the live Secrets and ConfigMaps.
pub async fn read_mounted(
    client: &Client,
    namespace: &str,
    pod: &PodSpec,
    path: &str,
) -> Result<Vec<u8>> {
    let container = pod.containers.first().context("the pod has no container")?;
    let (mount, rest) = (container.volume_mounts.iter().flatten())
        .filter_map(|mount| Some((mount, Path::new(path).strip_prefix(&mount.mount_path).ok()?)))
        .max_by_key(|(mount, _)| mount.mount_path.len())
        .with_context(|| format!("no volume is mounted at {path}"))?;
    let file = Path::new(mount.sub_path.as_deref().unwrap_or_default()).join(rest);
    let volume = pod.volumes.iter().flatten().find(|volume| volume.name == mount.name);
    for source in sources(volume.context("a mount has no volume")?) {
        let key = match source.items {
            Some(items) => items.iter().find(|it| file == Path::new(&it.path)).map(|it| &*it.key),
            None => file.to_str(),
        };
        if let Some(key) = key
            && let Some(bytes) = source.read(client, namespace, key).await?
        {
            return Ok(bytes);
        }
    }
    bail!("{path}: no such file in the volume {}", mount.name)
}

fn sources(volume: &Volume) -> Vec<Source<'_>> {
    let mut sources = Vec::new();
    let mut add = |is_secret, name, items| sources.push(Source { is_secret, name, items });
    if let Some(secret) = &volume.secret {
        add(true, secret.secret_name.as_deref().unwrap_or_default(), secret.items.as_deref());
    }
    if let Some(map) = &volume.config_map {
        add(false, &map.name, map.items.as_deref());
    }
    for part in volume.projected.iter().flat_map(|it| it.sources.iter().flatten()) {
        if let Some(secret) = &part.secret {
            add(true, &secret.name, secret.items.as_deref());
        }
        if let Some(map) = &part.config_map {
            add(false, &map.name, map.items.as_deref());
        }
    }
    sources
}

impl Source<'_> {
    async fn read(&self, client: &Client, namespace: &str, key: &str) -> Result<Option<Vec<u8>>> {
        if self.is_secret {
            let secrets = Api::<Secret>::namespaced(client.clone(), namespace);
            let secret = secrets.get_opt(self.name).await?;
            return Ok(secret.and_then(|secret| Some(secret.data?.remove(key)?.0)));
        }
        let maps = Api::<ConfigMap>::namespaced(client.clone(), namespace);
        let map = maps.get_opt(self.name).await?.unwrap_or_default();
        let text = map.data.and_then(|mut data| data.remove(key)).map(String::into_bytes);
        Ok(text.or_else(|| Some(map.binary_data?.remove(key)?.0)))
    }
}
