//! Programs that only some commands need: pinned like the control plane's, and fetched on first use.

use std::path::PathBuf;

use anyhow::{Context, Result};
use e2e::programs;

use crate::download::{self, Package};

pub const HELM_3: Package = Package {
    file: "kubernetes-helm-3.19.0-h519d9b9_0.conda",
    sha256: "fe3c66055645592d83f85603ad03392cb1df5fa205786f6b3dd5e8548009a899",
    programs: &[("helm", &["version"])],
};

pub const ACTIONLINT: Package = Package {
    file: "actionlint-1.7.12-h8bc977c_0.conda",
    sha256: "1fff5ee0d83045ef90104ca83f52b4c44feb4ab2036fc7903fe9733f50721209",
    programs: &[("actionlint", &["-version"])],
};

pub const CARGO_DENY: Package = Package {
    file: "cargo-deny-0.19.0-hb17b654_0.conda",
    sha256: "2fde7b941f0dbffabd1bbf73bd28bc7f68b122b3aa096fb8da26feca76000ce8",
    programs: &[("cargo-deny", &["--version"])],
};

/// The package's program. Each has a folder of its own, as two may share a name.
pub fn find(package: &Package) -> Result<PathBuf> {
    let stem = package.file.trim_end_matches(".conda");
    let folder = programs::cache_folder()?.with_file_name(stem);
    let (name, _) = package.programs.first().context("a package with no program")?;
    download::fill_with(&folder, std::slice::from_ref(package))?;
    Ok(folder.join(name))
}
