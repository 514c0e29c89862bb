//! The stand-in for Cloudflare's API by itself, to try networking-operator without an account.

use std::{thread, time::Duration};

use anyhow::{Context, Result};
use clap::Parser;
use e2e::cloudflare::{Cloudflare, Plan, TOKEN};

/// Serves a stand-in for Cloudflare's API on 127.0.0.1 until Ctrl-C, and prints each call.
///
/// The zones start empty and live in memory. No client trusts the certificates.
#[derive(Parser)]
struct Cli {
    /// A zone to serve; may be repeated
    #[arg(long = "zone", value_name = "DOMAIN", default_value = "example.com")]
    zones: Vec<String>,
    /// The zones' plan, which sets their quotas
    #[arg(long, value_enum, default_value_t = Plan::Free)]
    plan: Plan,
    /// The API token to accept. Make one up: never give a real one
    #[arg(long, default_value = TOKEN)]
    token: String,
    /// The port to serve on; 0 takes a free one
    #[arg(long, default_value_t = 0)]
    port: u16,
}

fn main() -> Result<()> {
    let Cli { zones, plan, token, port } = Cli::parse();
    let cloudflare = Cloudflare::start_at(port, &token)
        .with_context(|| format!("serving on port {port}: choose another with --port"))?;
    let url = cloudflare.url();
    println!("Run the operator with --cloudflare-url {url}");
    for name in zones {
        let zone = cloudflare.add_zone(&name, plan);
        println!("The records of {name} are at {url}/zones/{}/dns_records", zone.id());
    }
    loop {
        thread::sleep(Duration::from_millis(200));
        cloudflare.take_calls().iter().for_each(|call| println!("{call:?}"));
    }
}
