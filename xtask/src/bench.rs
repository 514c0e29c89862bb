//! `cargo xtask bench`: figures of time, requests and memory, and the tools to take them.

use std::{
    fmt::Display,
    path::PathBuf,
    pin::pin,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use e2e::cargo;
use futures::TryStreamExt;
use kube::{
    Api,
    api::{DynamicObject, ListParams, WatchEvent, WatchParams},
};
use serde_json::{Value, json};

use crate::operators::Operator;

#[derive(Args)]
pub struct Options {
    /// How many resources to converge from cold
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    pub count: u32,
    /// For how many seconds to count the writes at rest
    #[arg(long, default_value_t = 60, value_name = "SECONDS")]
    pub rest: u64,
    /// Measure this program, in place of a fresh release build
    #[arg(long, value_name = "PATH", requires = "operator")]
    binary: Option<PathBuf>,
}

pub async fn run(operators: &[&'static Operator], options: &Options) -> Result<()> {
    for operator in operators {
        let name = operator.name;
        let binary = match &options.binary {
            Some(binary) => std::path::absolute(binary)?,
            None => cargo::build(name, &["--release", "--package", name, "--bin", name]).await?,
        };
        println!("{name}, on {} cores", std::thread::available_parallelism()?);
        (operator.bench)(operator, &binary, options).await?;
    }
    Ok(())
}

pub fn figure(label: &str, value: impl Display) {
    println!("  {label:44} {value}");
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

pub fn median_and_max(mut times: Vec<Duration>) -> Result<String> {
    times.sort();
    let max = times.last().context("nothing was timed")?;
    Ok(format!("median {:.0?}, max {max:.0?}, of {}", times[times.len() / 2], times.len()))
}

/// The time from the start of `act` until a watch has seen an object for which `is_done` holds.
pub async fn time_until<T>(
    api: &Api<DynamicObject>,
    limit: Duration,
    act: impl AsyncFnOnce() -> Result<T>,
    mut is_done: impl FnMut(&Value) -> bool,
) -> Result<(Duration, T)> {
    let list = api.list_metadata(&ListParams::default().limit(1)).await?;
    let mut version = list.metadata.resource_version.unwrap_or_default();
    let start = Instant::now();
    let acted = act().await?;
    // The server ends a watch after some minutes.
    loop {
        ensure!(start.elapsed() < limit, "waited {limit:?} on {}", api.resource_url());
        let params = WatchParams::default().timeout(30);
        let mut events = pin!(api.watch(&params, &version).await?);
        while let Some(event) = events.try_next().await? {
            match event {
                WatchEvent::Added(object) | WatchEvent::Modified(object) => {
                    if is_done(&json!(object)) {
                        return Ok((start.elapsed(), acted));
                    }
                    version = object.metadata.resource_version.unwrap_or(version);
                }
                WatchEvent::Error(status) => bail!("watching {}: {status}", api.resource_url()),
                WatchEvent::Bookmark(_) | WatchEvent::Deleted(_) => {}
            }
        }
    }
}
