//! The public API, without a cluster. The workspace's end-to-end tests compare it with a real server.

mod containers;
mod digest;
mod faults;
mod mounts;
mod names;
mod objects;
mod quantity;
mod rollout;

use kube_builders::{ContainerBuilder, PodBuilder};

fn app() -> ContainerBuilder {
    ContainerBuilder::new("app", "app:1")
}

fn pod(container: ContainerBuilder) -> PodBuilder {
    PodBuilder::new().container(container)
}

fn from_json<T: serde::de::DeserializeOwned>(json: serde_json::Value) -> T {
    serde_json::from_value(json).expect("the test's JSON has the right shape")
}
