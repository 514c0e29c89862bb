//! Fluent, checked builders for Kubernetes objects.
#![deny(missing_docs)]

mod digest;
pub mod quantity;
pub mod rollout;

pub use digest::Digest;
