//! `cargo xtask lint`: the workflows, and the policy for dependencies.

use std::process::Command;

use anyhow::{Result, ensure};
use e2e::{cargo, manifest, process::Process};

use crate::tools;

pub async fn run(advisories: bool) -> Result<()> {
    let mut actionlint = Command::new(tools::find(&tools::ACTIONLINT)?);
    actionlint.args(manifest::files_under(&cargo::workspace().join(".github/workflows"))?);
    pass(actionlint, "actionlint found faults in .github/workflows").await?;
    println!("workflows ok");

    let mut deny = Command::new(tools::find(&tools::CARGO_DENY)?);
    deny.args(["--locked", "check", "bans", "licenses", "sources"]);
    deny.args(advisories.then_some("advisories"));
    pass(deny, "cargo-deny failed; its policy is deny.toml").await
}

async fn pass(mut command: Command, complaint: &str) -> Result<()> {
    command.current_dir(cargo::workspace());
    ensure!(Process::spawn(command)?.wait().await?.success(), "{complaint}");
    Ok(())
}
