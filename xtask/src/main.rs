//! The project's own commands: `cargo xtask --help`.

mod bench;
mod conformance;
mod dataplane;
mod demo;
mod download;
mod frontier;
mod gen_crds;
mod kuttl;
mod objects;
mod operators;
mod reference;
mod schema;
mod secrets;
mod stage;
mod test;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, bail};
use clap::{Parser, Subcommand};
use tokio::signal::unix::{SignalKind, signal};

use crate::operators::Selection;

/// Builds, tests and shows the operators on a local control plane.
#[derive(Parser)]
#[command(bin_name = "cargo xtask", after_help = download::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the examples on a local control plane, with simulated pods
    Demo {
        #[command(flatten)]
        operators: Selection,
        /// Leave everything running until Ctrl-C, and print the KUBECONFIG
        #[arg(long)]
        keep: bool,
    },
    /// Run all tests
    Test {
        /// Passed on to `cargo test`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Write each operator's CRDs into its chart, and its field reference into docs/
    GenCrds {
        /// Write nothing, and fail if a file is out of date
        #[arg(long)]
        check: bool,
    },
    /// Hold the operators against upstream's CRDs, samples and recordings, and against outside tools
    Conformance {
        #[command(flatten)]
        operators: Selection,
        /// A folder with one for each upstream, such as frontier/{crds,samples,recorded}. Without
        /// it, only the cases that need none run
        #[arg(long, value_name = "DIR")]
        corpus: Option<PathBuf>,
    },
    /// Measure release builds on a local control plane
    Bench {
        #[command(flatten)]
        operators: Selection,
        #[command(flatten)]
        options: bench::Options,
    },
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    e2e::install_tls_provider();
    let outcome = if kuttl::oc::is_called() {
        kuttl::oc::run().await
    } else {
        run(Cli::parse().command).await
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn run(command: Command) -> Result<()> {
    if !matches!(command, Command::GenCrds { .. }) {
        download::ensure_programs()?;
    }
    match command {
        Command::Demo { operators, keep } => demo::run(&operators.get(), keep).await,
        Command::Test { .. } => test::run().await,
        Command::GenCrds { check } => gen_crds::run(check).await,
        Command::Conformance { operators, corpus } => {
            unless_interrupted(conformance::run(&operators.get(), corpus.as_deref())).await
        }
        Command::Bench { operators, options } => {
            unless_interrupted(bench::run(&operators.get(), &options)).await
        }
    }
}

/// Drops `work` on Ctrl-C, so that its processes and files are gone before this one ends.
async fn unless_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        biased;
        signalled = interruption() => signalled.and_then(|()| bail!("interrupted")),
        outcome = work => outcome,
    }
}

async fn interruption() -> Result<()> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}
