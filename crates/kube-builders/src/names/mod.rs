//! The rules for names, and ways to derive a name that keeps to them.
//!
//! Derived names are stable across releases: a different one would restart pods or repeat a Job.

mod derive;
mod rule;

pub use derive::{hashed_volume_name, job_name, volume_name};
pub use rule::{InvalidName, NameRule};

/// The longest DNS label, which is also the longest label value.
pub const MAX_LABEL_LENGTH: usize = 63;
