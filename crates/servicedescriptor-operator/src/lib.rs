//! Checks and guards `ServiceDescriptor`s, the records of external services.
//!
//! This library is internal to the workspace and has no stable API.

pub mod api;
mod controller;
mod plan;

pub use controller::operator;
