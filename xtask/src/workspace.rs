//! What cargo knows of the workspace.

use std::path::PathBuf;

use anyhow::{Context, Result};
use e2e::{cargo, process};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Workspace {
    pub target_directory: PathBuf,
    packages: Vec<Package>,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub description: Option<String>,
    pub license: Option<String>,
}

impl Workspace {
    pub async fn read() -> Result<Self> {
        let mut cargo = cargo::command();
        cargo.args(["metadata", "--no-deps", "--format-version=1"]);
        Ok(serde_json::from_str(&process::run(cargo, "").await?)?)
    }

    pub fn package(&self, name: &str) -> Result<&Package> {
        let found = self.packages.iter().find(|package| package.name == name);
        found.with_context(|| format!("the workspace has no package {name}"))
    }
}
