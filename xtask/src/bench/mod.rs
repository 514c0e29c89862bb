//! `cargo xtask bench`: figures of time, requests and memory, and the tools to take them.

pub mod cold;
mod crowd;
mod figures;
mod timing;

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};
use clap::Args;
use e2e::{OperatorCommand, Release, cargo};
use serde_json::json;

pub use self::{
    figures::{figure, growth, megabytes, percentiles, section},
    timing::{time_until, until_creates_are_prompt},
};
use crate::operators::Operator;

/// The operators whose workloads a Go controller can do as well.
const WITH_PEERS: [&str; 3] = ["frontier", "toolchain", "servicedescriptor"];

#[derive(Args)]
pub struct Options {
    /// The smaller size of each workload, which also runs at ten times that [default: its own]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    count: Option<u16>,
    /// For how many seconds to count the requests at rest
    #[arg(long, default_value_t = 60, value_name = "SECONDS")]
    rest: u64,
    /// Measure this program, or those in this folder, in place of a fresh release build
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Then have this controller-runtime program do the same work, and print the ratios
    #[arg(long, value_name = "OPERATOR=COMMAND", value_parser = peer)]
    peer: Vec<(String, Vec<String>)>,
}

fn peer(text: &str) -> Result<(String, Vec<String>)> {
    let (name, command) = text.split_once('=').context("expected OPERATOR=COMMAND")?;
    let name = name.trim_end_matches("-operator");
    ensure!(WITH_PEERS.contains(&name), "only these can have a peer: {}", WITH_PEERS.join(", "));
    let words = shlex::split(command).filter(|words| !words.is_empty());
    Ok((name.into(), words.context("the command is empty, or its quotes don't match")?))
}

/// One program's turn at an operator's workloads.
pub struct Bench {
    pub operator: &'static Operator,
    /// Ours, even on a peer's turn.
    pub binary: PathBuf,
    pub rest: Duration,
    count: Option<usize>,
    peer: Option<Vec<String>>,
}

impl Bench {
    pub fn is_ours(&self) -> bool {
        self.peer.is_none()
    }

    pub fn sizes(&self, default: usize) -> [usize; 2] {
        [1, 10].map(|factor| self.count.unwrap_or(default) * factor)
    }

    /// The program as the release would run it. A peer may do anything, as its needs are unknown.
    pub async fn command(&self, release: &Release) -> Result<OperatorCommand> {
        let Some([program, args @ ..]) = self.peer.as_deref() else {
            let command = release.command(self.binary.clone()).await?;
            return Ok(command.with_own_timers().args(["--leader-elect"]).quiet());
        };
        let command = release.command(std::path::absolute(program)?).await?;
        let group = "rbac.authorization.k8s.io";
        let binding = json!({
            "apiVersion": format!("{group}/v1"),
            "kind": "ClusterRoleBinding",
            "metadata": {"name": "peer"},
            "roleRef": {"apiGroup": group, "kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"apiGroup": group, "kind": "User", "name": command.identity().user()}],
        });
        command.identity().plane().apply(&binding.to_string()).await?;
        Ok(command.of_a_peer()?.args(args).quiet())
    }
}

pub async fn run(operators: &[&'static Operator], options: &Options) -> Result<()> {
    let is_one_program = options.binary.as_ref().is_some_and(|path| !path.is_dir());
    ensure!(
        !is_one_program || operators.len() == 1,
        "name the operator that --binary is, or give a folder"
    );
    for &operator in operators {
        let name = operator.name;
        let binary = match &options.binary {
            Some(folder) if folder.is_dir() => std::path::absolute(folder.join(name))?,
            Some(binary) => std::path::absolute(binary)?,
            None => cargo::build(name, &["--release", "--package", name, "--bin", name]).await?,
        };
        let (rest, count) = (Duration::from_secs(options.rest), options.count.map(usize::from));
        let mut bench = Bench { operator, binary, rest, count, peer: None };
        let peers = options.peer.iter().filter(|(name, _)| name == operator.upstream);
        for peer in [None].into_iter().chain(peers.map(|(_, command)| Some(command.clone()))) {
            let title = peer.as_ref().map_or(name.into(), |words| words.join(" "));
            println!("\n== {title}, on {} cores", std::thread::available_parallelism()?);
            figures::begin(peer.is_some());
            bench.peer = peer;
            (operator.bench)(&bench).await?;
            // A peer may only watch Secrets once a resource names one, and would seem lean.
            if bench.is_ours() {
                crowd::measure(&bench).await?;
            }
        }
    }
    Ok(())
}
