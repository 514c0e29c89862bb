//! The commands that write nothing: `crds`, `render` and `diff`.

mod admission;
mod diff;
mod display;
mod manifests;
mod render;
mod simulated;
mod simulation;

use std::process::ExitCode;

pub(crate) use diff::diff;
pub(crate) use render::render;

use crate::json;
use crate::operator::Crd;

pub(crate) fn print_crds(crds: &[Crd]) -> anyhow::Result<ExitCode> {
    for (_, crd) in crds {
        display::print(&format!("---\n{}", json::to_yaml(&crd())))?;
    }
    Ok(ExitCode::SUCCESS)
}
