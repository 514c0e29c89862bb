//! Images made of this machine's files, since the node can pull none.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tar::{Builder, EntryType, Header};

/// Parts of Python that nothing here runs.
const LEFT_OUT: [&str; 5] = ["ansible_test", "ensurepip", "lib2to3", "pip", "setuptools"];

pub struct LayerBuilder {
    tar: Builder<Vec<u8>>,
    /// Programs and libraries whose own libraries must come along.
    linked: Vec<PathBuf>,
}

pub struct Layer {
    tar: Vec<u8>,
    sha256: String,
}

impl LayerBuilder {
    pub fn new() -> Self {
        let mut tar = Builder::new(Vec::new());
        tar.follow_symlinks(false);
        Self { tar, linked: Vec::new() }
    }

    pub fn file(&mut self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
        append(&mut self.tar, path.as_ref().strip_prefix("/")?, content.as_ref())
    }

    /// Anyone may write in it.
    pub fn folder(&mut self, path: &str) -> Result<()> {
        let mut header = header(EntryType::Directory, 0o1777, 0);
        Ok(self.tar.append_data(&mut header, path.trim_start_matches('/'), &[][..])?)
    }

    pub fn link(&mut self, path: &str, target: &str) -> Result<()> {
        let mut header = header(EntryType::Symlink, 0o777, 0);
        Ok(self.tar.append_link(&mut header, path.trim_start_matches('/'), target)?)
    }

    /// A program of this machine, at the same path.
    pub fn program(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.linked.push(path.as_ref().to_owned());
        self.copy(path.as_ref())
    }

    /// A folder of this machine, at the same path. Times are kept, so Python trusts its bytecode.
    pub fn tree(&mut self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        for entry in
            fs::read_dir(folder).with_context(|| format!("reading {}", folder.display()))?
        {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            let ending = path.extension().unwrap_or_default();
            if ending == "a" || LEFT_OUT.iter().any(|name| entry.file_name() == *name) {
                continue;
            }
            if kind.is_dir() {
                self.tree(&path)?;
                continue;
            }
            if kind.is_file() && ending == "so" {
                self.linked.push(path.clone());
            }
            self.tar.append_path_with_name(&path, path.strip_prefix("/")?)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Layer> {
        if !self.linked.is_empty() {
            // It fails on a static program, which needs nothing.
            let listing =
                Command::new("ldd").args(&self.linked).env_remove("LD_LIBRARY_PATH").output()?;
            let listing = String::from_utf8(listing.stdout)?;
            let words = listing
                .lines()
                .filter(|line| line.starts_with('\t'))
                .flat_map(str::split_whitespace);
            for library in words.filter(|word| word.starts_with('/')).collect::<BTreeSet<_>>() {
                self.copy(Path::new(library))?;
            }
        }
        let tar = self.tar.into_inner()?;
        Ok(Layer { sha256: hex::encode(Sha256::digest(&tar)), tar })
    }

    fn copy(&mut self, path: &Path) -> Result<()> {
        self.file(path, fs::read(path).with_context(|| format!("reading {}", path.display()))?)
    }
}

/// Writes an archive as `docker save` does, uncompressed since it never leaves this machine.
pub fn write_image(folder: &Path, name: &str, layers: &[&Layer], config: Value) -> Result<PathBuf> {
    let path = folder.join(name.replace(['/', ':'], "-") + ".tar");
    let mut archive = Builder::new(File::create(&path)?);
    let digests: Vec<_> = layers.iter().map(|layer| format!("sha256:{}", layer.sha256)).collect();
    let files: Vec<_> = layers.iter().map(|layer| format!("{}.tar", layer.sha256)).collect();
    let rootfs = json!({"type": "layers", "diff_ids": digests});
    let image = json!({"architecture": "amd64", "os": "linux", "config": config, "rootfs": rootfs});
    let manifest = json!([{"Config": "config.json", "RepoTags": [name], "Layers": files}]);
    append(&mut archive, Path::new("config.json"), image.to_string().as_bytes())?;
    append(&mut archive, Path::new("manifest.json"), manifest.to_string().as_bytes())?;
    for (file, layer) in files.iter().zip(layers) {
        append(&mut archive, Path::new(file), &layer.tar)?;
    }
    archive.finish()?;
    Ok(path)
}

fn append(tar: &mut Builder<impl Write>, path: &Path, content: &[u8]) -> Result<()> {
    Ok(tar.append_data(&mut header(EntryType::Regular, 0o755, content.len()), path, content)?)
}

fn header(kind: EntryType, mode: u32, size: usize) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size as u64);
    header.set_uid(0);
    header.set_gid(0);
    header
}
