//! Reading YAML as kubectl does.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

/// Every document of a YAML stream.
pub fn parse<T: DeserializeOwned>(yaml: &str) -> Result<Vec<T>> {
    let options = serde_saphyr::options! { legacy_octal_numbers: true };
    Ok(serde_saphyr::from_str_multiple_with_options(yaml, options)?)
}

/// Every document of a YAML file.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let documents = || parse(&fs::read_to_string(path)?);
    documents().with_context(|| format!("reading {}", path.display()))
}

/// The YAML files in a folder and below it, sorted. A missing folder has none.
pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if folder.is_dir() {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() {
                files.extend(files_under(&path)?);
            } else if path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml") {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}
