//! What to watch and observe.

mod deployments;
mod node_sets;

use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use operator_runtime::{Operator, Problem, Reader, Watch};

use self::deployments::Deployments;
use self::node_sets::NodeSets;
use crate::api::Service;
use crate::api::foreign::{
    ContentSourcePolicy, DigestMirrorSet, DnsMasq, ImagePolicy, IpSet, MachineConfig, NetConfig,
    Version,
};
use crate::plan::{INVENTORY_KEY, Mirrors, REGISTRIES_CONFIG, SourceName, Sources, Surroundings};
use crate::settings::Settings;

const READS_AT_ONCE: usize = 8;

pub fn operator() -> Operator<Settings> {
    let about = "Runs ordered Ansible services over SSH hosts, as Jobs";
    Operator::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"), about)
        .predecessors(&["manager"])
        .renders_secret_key(INVENTORY_KEY)
        .crd::<Service>()
        .reconciler(|settings: &Settings| NodeSets(settings.config()))
        .reconciler(|settings| Deployments(settings.config()))
}

/// What [`surroundings`] and [`read_sources`] read.
fn common_watches() -> Vec<Watch> {
    vec![
        Watch::all::<Service>(),
        Watch::referenced::<Secret>(),
        Watch::referenced::<ConfigMap>(),
        Watch::all::<NetConfig>().optional(),
        Watch::all::<DnsMasq>().optional(),
        Watch::all::<Version>().optional(),
        Watch::cluster_wide::<DigestMirrorSet>(None).optional(),
        Watch::cluster_wide::<ContentSourcePolicy>(None).optional(),
        Watch::cluster_wide::<ImagePolicy>(None).optional(),
        Watch::cluster_wide::<MachineConfig>(Some(REGISTRIES_CONFIG)).optional(),
    ]
}

fn surroundings(reader: &Reader) -> Surroundings {
    let services =
        reader.all::<Service>().into_iter().map(|service| (service.name().into(), service));
    Surroundings {
        now: reader.now(),
        mode: reader.mode(),
        services: services.collect(),
        sources: Sources::default(),
        has_network_api: reader.serves::<NetConfig>() && reader.serves::<IpSet>(),
        net_configs: reader.all(),
        dns_servers: reader.all(),
        versions: reader.all(),
        mirrors: Mirrors {
            digest_sets: reader.cluster_wide(),
            source_policies: reader.cluster_wide(),
            image_policies: reader.cluster_wide(),
            has_machine_config_api: reader.serves::<MachineConfig>(),
            registries: reader.cluster_wide().pop(),
        },
    }
}

/// Several at a time: a large NodeSet has thousands of certificates.
async fn read_sources(reader: &Reader<'_>, names: Vec<SourceName>) -> Result<Sources, Problem> {
    let read = async |name| {
        Ok::<_, Problem>(match name {
            SourceName::ConfigMap(name) => (reader.referenced_shared(&name).await?, None, name),
            SourceName::Secret(name) => (None, reader.referenced_shared(&name).await?, name),
        })
    };
    let reads: Vec<_> = names.into_iter().map(read).collect();
    let found: Vec<_> = stream::iter(reads).buffer_unordered(READS_AT_ONCE).try_collect().await?;
    let mut sources = Sources::default();
    for (config_map, secret, name) in found {
        sources.config_maps.extend(config_map.map(|it| (name.clone(), it)));
        sources.secrets.extend(secret.map(|it| (name, it)));
    }
    Ok(sources)
}
