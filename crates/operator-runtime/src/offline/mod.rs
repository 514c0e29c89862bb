//! The commands that write nothing: `crds`, `render` and `diff`.

mod admission;
mod diff;
mod display;
mod manifests;
mod render;
mod simulated;
mod simulation;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{anyhow, ensure};

pub(crate) use diff::diff;
pub(crate) use render::render;

use crate::cluster::kind::Kind;
use crate::operator::Crd;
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

pub(crate) fn print_crds(crds: &[Crd]) -> anyhow::Result<ExitCode> {
    for (_, crd) in crds {
        display::print(&format!("---\n{}", json::to_yaml(&crd())))?;
    }
    Ok(ExitCode::SUCCESS)
}
