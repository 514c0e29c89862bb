//! Running this program again as root, inside `seal.sh`'s namespaces.

use std::{
    env, fs, io,
    os::unix::{fs::MetadataExt, process::CommandExt},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use e2e::{
    cargo,
    node::{ADDRESS, CNI_FOLDER, NAME, PATH},
    programs,
};

use super::Errand;
use crate::unless_interrupted;

/// Debian's packages, each with a file that it brings.
const PACKAGES: [(&str, &str); 11] = [
    ("busybox-static", "busybox"),
    ("conntrack", "conntrack"),
    ("containerd", "containerd"),
    ("containernetworking-plugins", CNI_FOLDER),
    ("iproute2", "ip"),
    ("iptables", "iptables"),
    ("openssh-client", "ssh"),
    ("openssh-server", "sshd"),
    ("python3-venv", "python3"),
    ("runc", "runc"),
    ("util-linux", "unshare"),
];

/// Fails before anything is built if the node couldn't start.
pub fn check_machine() -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the node needs Linux");
    let may_sudo = || {
        let sudo = Command::new("sudo").args(["--non-interactive", "true"]).output();
        sudo.is_ok_and(|it| it.status.success())
    };
    ensure!(
        is_root()? || may_sudo(),
        "the node needs root, to make its namespaces and run a kubelet. Run this as root, or as a \
         user whom sudo asks for no password"
    );
    let lacking = PACKAGES.iter().filter(|(_, file)| system_file(file).is_none());
    let lacking: Vec<_> = lacking.map(|(package, _)| *package).collect();
    ensure!(
        lacking.is_empty(),
        "the node needs more packages: apt-get install {}",
        lacking.join(" ")
    );
    ensure!(
        !Path::new("/sys/fs/cgroup/cgroup.controllers").exists()
            || Path::new("/run/systemd/system").exists(),
        "with cgroup v2, the node needs systemd to give it a cgroup. Run it outside a container"
    );
    Ok(())
}

/// One of the distribution's programs, whatever the user's own PATH holds.
pub fn system_file(name: &str) -> Option<std::path::PathBuf> {
    env::split_paths(PATH).map(|folder| folder.join(name)).find(|path| path.exists())
}

/// Returns only once the node's processes, mounts and cgroups are gone.
pub async fn run(errand: &Errand) -> Result<()> {
    let mut command = Command::new(if is_root()? { "env" } else { "sudo" });
    if !is_root()? {
        command.args(["--non-interactive", "env"]);
    }
    let kubectl = programs::find("kubectl")?;
    let assets = kubectl.parent().context("a program outside any folder")?;
    // Nothing can be installed inside, and root's own cache may be another.
    let caches = programs::caches()?;
    command
        .args(["-i", &format!("PATH={PATH}"), &format!("QUINTET_NODE_NAME={NAME}")])
        .arg(format!("QUINTET_NODE_ADDRESS={ADDRESS}"))
        .arg(format!("{}={}", programs::ASSETS_VARIABLE, assets.display()))
        .arg(format!("XDG_CACHE_HOME={}", caches.display()))
        .arg(cargo::workspace().join("xtask/src/node/seal.sh"))
        .arg("start")
        .arg(env::current_exe()?)
        .args(["sealed-node", &serde_json::to_string(errand)?]);
    // A user can't signal root's processes. So the node ends when its input closes, which the
    // kernel sees to however this process ends, and it is kept out of Ctrl-C's reach to tidy up.
    let mut sealed = command.stdin(Stdio::piped()).process_group(0).spawn()?;
    let ended = unless_interrupted(async {
        while sealed.try_wait()?.is_none() {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(())
    })
    .await;
    let status = sealed.wait()?;
    if !errand.is_kept() {
        ended?;
    }
    ensure!(status.success(), "the run on the node failed");
    Ok(())
}

/// For the inner process: ends it when the outer one closes its input.
pub fn hold_lifeline() -> Result<()> {
    ensure!(env::var_os("QUINTET_NODE_PID").is_some(), "use `cargo xtask test --node`");
    thread::spawn(|| {
        let _closed = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(0);
    });
    Ok(())
}

/// The words that run a command inside from another terminal.
pub fn way_in() -> Result<String> {
    let pid = env::var("QUINTET_NODE_PID")?;
    Ok(format!("sudo nsenter --target {pid} --net --mount --pid=/proc/{pid}/ns/pid_for_children"))
}

fn is_root() -> Result<bool> {
    Ok(fs::metadata("/proc/self")?.uid() == 0)
}
