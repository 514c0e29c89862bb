//! A real Kubernetes control plane on loopback, and what it takes to drive an operator's real
//! binary against it. Internal: no stable API.
//!
//! ```no_run
//! use e2e::{ControlPlane, StandIn, wait_for};
//! use k8s_openapi::api::apps::v1::Deployment;
//!
//! # async fn test(manifest: &str) -> anyhow::Result<()> {
//! let namespace = ControlPlane::shared(&[]).await?.namespace("converges").await?;
//! let _rollouts = StandIn::ready_deployments(namespace.api());
//! let operator = namespace.operator("frontier-operator").await?.start().await?;
//!
//! namespace.apply(manifest).await?;
//! let deployments = namespace.api::<Deployment>();
//! wait_for(&deployments, "edge-frontier", "to be ready", |seen| seen.status.is_some()).await?;
//!
//! let at_rest = operator.audit().since_now();
//! // ... something that must change nothing ...
//! assert_eq!(at_rest.writes()?, []);
//! # Ok(())
//! # }
//! ```
//!
//! Every process and file made here goes away with the process that made it, even after SIGKILL.

mod audit;
pub mod cargo;
mod certificates;
mod chart;
pub mod cloudflare;
mod control_plane;
pub mod dataplane;
mod identity;
mod json;
pub mod manifest;
mod namespace;
mod operator;
pub mod process;
pub mod programs;
pub mod proxy;
mod scratch;
pub mod servicedescriptor;
mod stand_in;
pub mod toolchain;
mod wait;

pub use audit::{Audit, Request};
pub use certificates::{Authority, Pair};
pub use chart::{Chart, Release};
pub use control_plane::{ControlPlane, WORKLOAD_CONTROLLERS, free_port};
pub use identity::Identity;
pub use json::{condition, merged, status_condition};
pub use namespace::{Namespace, Namespaced};
pub use operator::{Operator, OperatorCommand, Reply, http_get};
pub use stand_in::{StandIn, set_deployment_status};
pub use wait::{TIMEOUT, eventually, eventually_within, until, wait_for, wait_until_gone};

/// Makes ring the process's TLS provider. Calling it again does no harm.
#[allow(deprecated, reason = "ring builds without cmake, and no peer here is post-quantum")]
pub fn install_tls_provider() {
    let _already_installed = rustls::crypto::ring::default_provider().install_default();
}
