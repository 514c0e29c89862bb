//! The real Ansible, installed once into a virtual environment in xtask's cache.

use std::{
    fs::{self, File},
    path::PathBuf,
    process::Command,
};

use anyhow::{Context, Result};
use e2e::{process, programs};
use serde_json::Value;

pub const VERSION: &str = "2.19.15";

pub struct Ansible {
    environment: PathBuf,
}

impl Ansible {
    pub async fn install() -> Result<Self> {
        let name = format!("ansible-core-{VERSION}");
        let environment = programs::cache_folder()?.with_file_name(name);
        fs::create_dir_all(&environment)?;
        // An environment can't be moved into place, so a lock and a mark guard it.
        let lock = File::create(environment.join("lock"))?;
        lock.lock()?;
        let mark = environment.join("installed");
        if !mark.exists() {
            let mut python = Command::new("python3");
            python.args(["-m", "venv"]).arg(&environment);
            let needs = "Ansible needs python3, 3.11 or later, with venv (Debian: python3-venv)";
            process::run(python, "").await.context(needs)?;
            let mut pip = Command::new(environment.join("bin/pip"));
            pip.args(["install", "--quiet", &format!("ansible-core=={VERSION}")]);
            process::run(pip, "").await.context("installing Ansible, which needs Python 3.11")?;
            File::create(mark)?;
        }
        Ok(Self { environment })
    }

    /// Each host's variables, its group's among them. Reading an inventory reaches no host.
    pub async fn host_variables(&self, inventory: &str) -> Result<Value> {
        let home = tempfile::tempdir()?;
        fs::write(home.path().join("hosts"), inventory)?;
        let mut command = Command::new(self.environment.join("bin/ansible-inventory"));
        command.args(["--inventory=hosts", "--list"]).current_dir(home.path()).env_clear();
        command.env("HOME", home.path()).env("LC_ALL", "C.UTF-8");
        // By default, an unreadable inventory is a warning and an empty list.
        command.env("ANSIBLE_INVENTORY_ENABLED", "yaml");
        command.env("ANSIBLE_INVENTORY_UNPARSED_FAILED", "true");
        let mut listed: Value = serde_json::from_str(&process::run(command, "").await?)?;
        Ok(listed["_meta"]["hostvars"].take())
    }
}
