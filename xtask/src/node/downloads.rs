//! The node's programs: pinned conda-forge builds, fetched only for `--node`.

use std::path::PathBuf;

use anyhow::Result;
use e2e::programs;

use crate::download::{Package, fill_with};

/// Kubernetes' version is the control plane's.
const PACKAGES: [Package; 3] = [
    Package {
        file: "kubernetes-node-1.34.3-h6950dcc_0.conda",
        sha256: "d1f62e267993e810823d9feecd9937b0295115d285a703e345630a9df4131c16",
        programs: &[("kubelet", &["--version"]), ("kube-proxy", &["--version"])],
    },
    Package {
        file: "kubernetes-server-1.34.3-h6950dcc_0.conda",
        sha256: "631a0431adb3dde7c9599b4dc0f8b8b2c53d2c7bb3b1dc558f66adef0024c907",
        programs: &[("kube-scheduler", &["--version"])],
    },
    Package {
        file: "coredns-1.8.4-ha8f183a_0.tar.bz2",
        sha256: "c08a38880c25d4e5ac2be81f308530d3be55a25b7ee6cbeea67552a449273c7e",
        programs: &[("coredns", &["-version"])],
    },
];

/// Returns the folder that has them.
pub fn ensure() -> Result<PathBuf> {
    let folder = programs::cache_folder()?;
    fill_with(&folder, &PACKAGES)?;
    Ok(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_node_has_the_control_planes_version() {
        for package in PACKAGES.iter().filter(|it| it.file.starts_with("kubernetes")) {
            let version = package.file.rsplit('-').nth(1).unwrap();
            assert!(programs::PINNED_SET.contains(version), "{}", package.file);
        }
    }
}
