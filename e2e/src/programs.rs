//! Where the control plane's programs are found.

use std::{env, path::PathBuf, process::Command, sync::OnceLock};

use anyhow::{Context, Result, bail};

/// The variable that names a folder to use in place of xtask's cache.
pub const ASSETS_VARIABLE: &str = "KUBEBUILDER_ASSETS";

/// Names the set of builds that xtask pins, so that a new set gets a new folder.
pub const PINNED_SET: &str = "kubernetes-1.34.3-etcd-3.4.16-helm-4.2.0";

/// The folder that `KUBEBUILDER_ASSETS` names, if it is set.
pub fn assets_folder() -> Option<PathBuf> {
    folder_from(ASSETS_VARIABLE)
}

/// The user's folder for all programs' caches.
pub fn caches() -> Result<PathBuf> {
    folder_from("XDG_CACHE_HOME")
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("there is no cache folder: set XDG_CACHE_HOME or HOME")
}

/// The folder that xtask downloads into.
pub fn cache_folder() -> Result<PathBuf> {
    Ok(caches()?.join("quintet").join(format!("{PINNED_SET}-{}", env::consts::ARCH)))
}

/// The path of `etcd`, `kube-apiserver`, `kube-controller-manager`, `kubectl` or `helm`.
pub fn find(name: &str) -> Result<PathBuf> {
    let assets = assets_folder();
    let path = assets.clone().map_or_else(cache_folder, Ok)?.join(name);
    if path.is_file() {
        return Ok(std::path::absolute(path)?);
    }
    let path = path.display();
    if assets.is_some() {
        bail!(
            "{path} is missing. {ASSETS_VARIABLE} must name a folder with etcd, kube-apiserver, \
             kubectl, kube-controller-manager and helm; a plain envtest folder lacks the last \
             two. Add them, or unset {ASSETS_VARIABLE} and run `cargo xtask test`, which \
             downloads all five"
        );
    }
    bail!("{path} is missing. Run `cargo xtask test`, which downloads it")
}

/// The 34 of Kubernetes 1.34.
pub fn kubernetes_minor() -> Result<u32> {
    static MINOR: OnceLock<u32> = OnceLock::new();
    if let Some(minor) = MINOR.get() {
        return Ok(*minor);
    }
    let said = Command::new(find("kube-apiserver")?).arg("--version").output()?.stdout;
    let said = String::from_utf8_lossy(&said);
    let minor = said.split('.').nth(1).and_then(|minor| minor.parse().ok());
    let minor = minor.with_context(|| format!("kube-apiserver gives {said:?} as its version"))?;
    Ok(*MINOR.get_or_init(|| minor))
}

fn folder_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}
