//! Python packages, installed once into a virtual environment in xtask's cache.

use std::{
    fs::{self, File},
    path::PathBuf,
    process::Command,
};

use anyhow::{Context, Result};
use e2e::{process, programs};

pub struct Environment(PathBuf);

impl Environment {
    /// `packages` are as pip takes them. A change of that list installs again.
    pub async fn with(name: &str, packages: &[&str]) -> Result<Self> {
        let folder = programs::cache_folder()?.with_file_name(name);
        fs::create_dir_all(&folder)?;
        // An environment can't be moved into place, so a lock and a mark guard it.
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        let (mark, wanted) = (folder.join("installed"), packages.join(" "));
        if fs::read_to_string(&mark).ok().as_ref() != Some(&wanted) {
            let mut python = Command::new("python3");
            python.args(["-m", "venv"]).arg(&folder);
            let needs = "python3, 3.11 or later, with venv (Debian: python3-venv)";
            process::run(python, "").await.context(format!("{name} needs {needs}"))?;
            let mut pip = Command::new(folder.join("bin/pip"));
            pip.args(["install", "--quiet", "--no-compile"]).args(packages);
            process::run(pip, "")
                .await
                .context(format!("installing {name}, which needs {needs}"))?;
            fs::write(mark, wanted)?;
        }
        Ok(Self(folder))
    }

    /// A path within it, such as `bin/python`.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.join(relative)
    }
}
