//! The ServiceDescriptor, and the kinds that refer to one.

mod descriptor;
mod referrers;
mod status;

pub use descriptor::{Auth, KeyRef, ServiceDescriptor, ServiceDescriptorSpec, Source, Variable};
pub use referrers::{Cluster, Component};
pub use status::{BindingRef, Phase, ServiceDescriptorStatus, Usage};
