//! The image of `runner/Dockerfile`, assembled from this machine's Python and OpenSSH.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
use e2e::{cargo, process};
use serde_json::json;

use super::{
    images::PYTHON,
    layer::{Layer, LayerBuilder, write_image},
};
use crate::python::Environment;

const IMAGE: &str = concat!("dataplane-runner:", env!("CARGO_PKG_VERSION"));

pub async fn assemble(folder: &Path, shell: &Layer, python: &Layer) -> Result<PathBuf> {
    let requirements = source().join("requirements.txt");
    let packages =
        Environment::for_image("dataplane-runner", PYTHON, &requirements).await?.into_folder();
    let mut own = LayerBuilder::new();
    // Its scripts name their interpreter's path, so it can't move to /opt.
    own.tree(&packages)?;
    for program in ["ssh", "scp", "sftp"] {
        own.program(Path::new("/usr/bin").join(program))?;
    }
    own.file("/etc/ssh/ssh_config", fs::read(source().join("ssh_config"))?)?;
    own.file("/opt/entrypoint.py", fs::read(source().join("entrypoint.py"))?)?;
    for folder in ["/runner", "/runner/env", "/runner/project"] {
        own.folder(folder)?;
    }
    let path = format!("PATH={}/bin:/usr/bin:/bin", packages.display());
    let config = json!({"Entrypoint": ["python3", "/opt/entrypoint.py"], "Env": [path]});
    write_image(folder, IMAGE, &[shell, python, &own.finish()?], config)
}

/// The entry point's linter, type checker and unit tests.
pub async fn check_source() -> Result<()> {
    let tools = Environment::with("runner-checks", &["mypy==2.5.0", "ruff==0.17.8"]).await?;
    let cache = format!("--cache-dir={}", tools.path("mypy-cache").display());
    for (program, args) in [
        ("ruff", &["check", "--no-cache"][..]),
        ("ruff", &["format", "--check", "--no-cache"]),
        ("mypy", &[&cache, "."]),
        ("python", &["-B", "-m", "unittest"]),
    ] {
        let mut check = Command::new(tools.path("bin").join(program));
        check.args(args).current_dir(source());
        process::run(check, "").await?;
    }
    Ok(())
}

fn source() -> PathBuf {
    cargo::workspace().join("runner")
}
