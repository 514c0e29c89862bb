//! Keeps a Cloudflare zone's DNS records, firewall rules and origin certificate.
//!
//! This library is internal to the workspace and has no stable API.

pub mod api;
mod cipher;
mod cloudflare;
mod commands;
mod controller;
mod gitops;
mod install;
mod plan;
mod self_manage;
mod x509;

pub use controller::operator;

/// The reader of specs, for the targets in `fuzz/`.
#[doc(hidden)]
pub mod fuzzing {
    pub use crate::plan::Desired;
}
