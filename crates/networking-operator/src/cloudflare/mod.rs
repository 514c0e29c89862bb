//! A thin client for the dozen calls that the operator makes. It repeats none of them.

mod calls;
mod client;
mod error;
mod types;

pub use client::{Client, Credential, Session};
pub use error::Error;
pub use types::*;

pub const DEFAULT_URL: &str = "https://api.cloudflare.com/client/v4";
/// The most changes that one batch may hold on every plan.
pub const BATCH_LIMIT: usize = 200;
