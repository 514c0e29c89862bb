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
use crate::operator::Registration;

pub(crate) fn print_crds(registrations: &[Registration]) -> anyhow::Result<ExitCode> {
    for registration in registrations {
        display::print(&format!("---\n{}", json::to_yaml(&(registration.crd)())))?;
    }
    Ok(ExitCode::SUCCESS)
}
