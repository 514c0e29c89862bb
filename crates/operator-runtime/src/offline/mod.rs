//! The commands that write nothing: `crds`, `render` and `diff`.

mod admission;
mod diff;
mod display;
mod limits;
mod manifests;
mod render;
mod simulated;
mod simulation;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{anyhow, ensure};

pub(crate) use diff::diff;
pub use display::print;
pub(crate) use render::render;

use crate::cluster::kind::Kind;
use crate::operator::{Crd, Fallback};
use crate::{KubeObject, json};

/// The objects of one kind in a file or folder of manifests. Any other is an error.
pub fn read_manifests<K: KubeObject>(path: &Path) -> anyhow::Result<Vec<K>> {
    let kind = Kind::of::<K>().name;
    let typed = manifests::read(&[path.into()], false)?.into_iter().map(|manifest| {
        let origin = manifest.origin;
        ensure!(manifest.object["kind"] == kind, "{origin}: kind: expected {kind}");
        json::parse(&manifest.object.to_string()).map_err(|cause| anyhow!("{origin}: {cause}"))
    });
    typed.collect()
}

/// The objects in YAML or JSON, read as kubectl would. An error names `origin`.
pub fn parse_documents(origin: &str, bytes: &[u8]) -> anyhow::Result<Vec<serde_json::Value>> {
    Ok(manifests::parse(origin, bytes)?.into_iter().map(|manifest| manifest.object).collect())
}

pub(crate) fn print_crds(crds: &[Crd], fallback: Option<Fallback>) -> anyhow::Result<ExitCode> {
    for (kind, crd) in crds {
        let mut crd = crd();
        if let Some(Fallback { older, .. }) = fallback.filter(|it| it.newer == kind.api_version)
            && let Some(versions) = crd["spec"]["versions"].as_array_mut()
        {
            let mut version = versions.first().cloned().unwrap_or_default();
            version["name"] = older.rsplit('/').next().into();
            version["storage"] = false.into();
            versions.push(version);
        }
        print(&format!("---\n{}", json::to_yaml(&crd)))?;
    }
    Ok(ExitCode::SUCCESS)
}
