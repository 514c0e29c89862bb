//! The operators' charts, installed by the real helm.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::{apps::v1::Deployment, core::v1::PodSpec};
use serde_json::Value;
use tokio::sync::Mutex;

use crate::{
    ControlPlane, Identity, Namespace, OperatorCommand, cargo, manifest, process, programs,
};

/// An operator's chart.
#[derive(Clone, Debug)]
pub struct Chart {
    operator: String,
    path: PathBuf,
}

/// An installed chart. Its Deployment never runs here: [`Release::operator`] takes the pod's place.
#[derive(Clone)]
pub struct Release {
    operator: String,
    namespace: Namespace,
}

impl Chart {
    /// The flags with which Helm 4 installs over objects that someone else made.
    pub const TAKE_OVER: &[&str] = &["--take-ownership", "--force-conflicts"];

    /// The chart of this operator in the source tree.
    pub fn of(operator: &str) -> Self {
        Self::at(operator, cargo::workspace().join("charts").join(operator))
    }

    /// The same chart from another folder.
    pub fn at(operator: &str, path: PathBuf) -> Self {
        Self { operator: operator.to_owned(), path }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs a command of helm that needs no server, such as `template NAME`, with these values.
    pub async fn offline(&self, args: &[&str], values: Value) -> Result<String> {
        let mut helm = Command::new(programs::find("helm")?);
        helm.env_clear().args(args).arg(&self.path);
        helm.args((!values.is_null()).then_some("--values=-"));
        process::run(helm, &values.to_string()).await
    }

    /// The folder of its generated CRDs.
    pub fn crd_folder(&self) -> PathBuf {
        self.path.join("files/crds")
    }

    /// Installs its CRDs outside any release, once for each plane.
    pub async fn ensure_crds(&self, plane: &ControlPlane) -> Result<()> {
        static DONE: Mutex<BTreeSet<(PathBuf, PathBuf)>> = Mutex::const_new(BTreeSet::new());
        let key = (plane.folder().to_owned(), self.path.clone());
        let mut done = DONE.lock().await;
        if !done.contains(&key) {
            for file in self.crd_files()? {
                plane.apply(&fs::read_to_string(file)?).await?;
            }
            done.insert(key);
        }
        Ok(())
    }

    /// Its generated CRDs, each in a file that is named after it.
    pub fn crd_files(&self) -> Result<Vec<PathBuf>> {
        let files = manifest::files_under(&self.crd_folder())?;
        ensure!(!files.is_empty(), "{} has no CRD: run `cargo xtask gen-crds`", self.operator);
        Ok(files)
    }

    /// Installs or upgrades a release that is named after the operator.
    pub async fn install(&self, namespace: &Namespace, values: &Value) -> Result<Release> {
        self.install_with(namespace, values, &[]).await
    }

    /// As [`install`](Self::install), with more flags for helm.
    pub async fn install_with(
        &self,
        namespace: &Namespace,
        values: &Value,
        flags: &[&str],
    ) -> Result<Release> {
        let plane = namespace.plane();
        let crds = if values["crds"]["enabled"] == false { Vec::new() } else { self.crd_files()? };
        let mut helm = plane.tool("helm", &["upgrade", "--install", &self.operator])?;
        helm.arg(&self.path).args(["--namespace", namespace.name(), "--values=-"]).args(flags);
        process::run(helm, &values.to_string()).await?;
        for file in crds {
            plane
                .wait_until_served(&file.file_stem().unwrap_or_default().to_string_lossy())
                .await?;
        }
        Ok(Release { operator: self.operator.clone(), namespace: namespace.clone() })
    }
}

impl Release {
    /// The pod that the release would run.
    pub async fn pod(&self) -> Result<PodSpec> {
        let deployment = self.namespace.api::<Deployment>().get(&self.operator).await?;
        deployment.spec.and_then(|spec| spec.template.spec).context("the Deployment has no pod")
    }

    /// The pod's ServiceAccount.
    pub async fn identity(&self) -> Result<Identity> {
        let account = self.pod().await?.service_account_name.context("no ServiceAccount")?;
        self.namespace.plane().service_account(self.namespace.name(), &account).await
    }

    /// The operator's binary, freshly built, with the pod's ServiceAccount, flags and variables.
    pub async fn operator(&self) -> Result<OperatorCommand> {
        self.command(cargo::binary(&self.operator).await?).await
    }

    /// Any binary, with the pod's ServiceAccount, flags and variables.
    pub async fn command(&self, binary: PathBuf) -> Result<OperatorCommand> {
        let pod = self.pod().await?;
        let container = pod.containers.first().context("the pod has no container")?;
        Ok(OperatorCommand::new(binary, self.identity().await?).standing_in_for(container))
    }

    /// Runs `helm uninstall`.
    pub async fn uninstall(self) -> Result<()> {
        let args = ["uninstall", &self.operator, "--namespace", self.namespace.name()];
        self.namespace.plane().helm(&args).await.map(drop)
    }
}
