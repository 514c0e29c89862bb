//! A temporary folder that is removed even when no destructor runs.

use std::{
    fs::{self, Permissions},
    os::unix::{fs::PermissionsExt, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicUsize, Ordering},
};

use anyhow::{Context, Result};

/// Waits for its input to close, which the kernel sees to however this process ends. The second
/// try is for a dying server that wrote one more file.
const SWEEP: &str = r#"read -r _; rm -rf -- "$1" || rm -rf -- "$1""#;

pub(crate) struct Scratch {
    path: PathBuf,
    sweeper: Child,
}

impl Scratch {
    pub(crate) fn new() -> Result<Self> {
        let private = Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("quintet-").permissions(private).tempdir()?;
        let sweeper = Command::new("sh")
            .args(["-c", SWEEP, "sweep"])
            .arg(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Out of Ctrl-C's reach.
            .process_group(0)
            .spawn()
            .context("starting sh")?;
        Ok(Self { path: folder.keep(), sweeper })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn write(&self, name: &str, content: &str) -> Result<PathBuf> {
        let path = self.path.join(name);
        fs::write(&path, content).with_context(|| format!("writing {}", path.display()))?;
        Ok(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes the sweeper's input.
        let _nothing_left_to_try = self.sweeper.wait();
    }
}

/// `stem` with a number that this process has not handed out before.
pub(crate) fn numbered(stem: &str) -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    format!("{stem}-{}", NEXT.fetch_add(1, Ordering::Relaxed))
}
