//! What three operators' examples need on the node, and what they must lead to.

use anyhow::{Context, Result, ensure};
use e2e::{Namespace, toolchain::Member};
use k8s_openapi::api::core::v1::Service;
use serde_json::json;

use super::{
    cluster::{ADDRESS, API_NAME, Node, command},
    images,
    release::{Setting, enforce, rolled_out},
};

pub async fn frontier(node: &Node) -> Result<Setting<'_>> {
    let place = node.plane.namespace_named("gateways").await?;
    enforce(&place, "restricted").await?;
    let services = place.api::<Service>();
    let check = async move |services: kube::Api<Service>| {
        let service = json!(services.get("minimal-edgebound-svc").await?);
        let port = service["spec"]["ports"][0]["nodePort"].as_u64().context("no node port")?;
        let url = format!("http://{ADDRESS}:{port}/cluster/v1/health");
        let fetch =
            async || e2e::process::run(command("busybox", &["wget", "-qO-", &url]), "").await;
        node.wait("the edge port to answer", fetch).await.map(drop)
    };
    let check = Box::new(move || Box::pin(check(services.clone())) as _);
    Ok(Setting { values: json!({}), place, example: "minimal.yaml", check })
}

pub async fn servicedescriptor(node: &Node) -> Result<Setting<'_>> {
    let place = node.plane.namespace_named("shop").await?;
    let check = async move |shop: Namespace| {
        rolled_out(node, &shop, "orders").await?;
        for (key, wanted) in [("host", "orders.db.example.com"), ("password", "change-me")] {
            let path = format!("/bindings/orders-db/{key}");
            let found = shop.kubectl(&["exec", "deployment/orders", "--", "cat", &path]).await?;
            ensure!(found == wanted, "the workload's {path} holds {found:?}");
        }
        Ok(())
    };
    let shop = place.clone();
    let check = Box::new(move || Box::pin(check(shop.clone())) as _);
    Ok(Setting {
        values: json!({"bindings": {"enabled": true}}),
        place,
        example: "binding.yaml",
        check,
    })
}

/// The members are two namespaces of the same cluster, which the operator finds through its DNS.
pub async fn toolchain<'a>(node: &'a Node, host: &Namespace) -> Result<Setting<'a>> {
    let mut members = Vec::new();
    for (name, buffers) in [("east", 3), ("west", 0)] {
        let mut member = Member::new(node.plane.namespace_named(name).await?).await?;
        member.cluster()["server"] = json!(format!("https://{API_NAME}"));
        member.store_kubeconfig(host, &format!("{name}-kubeconfig")).await?;
        members.push((member, buffers));
    }
    let check = async move |host: Namespace, members: Vec<(Member, u8)>| {
        rolled_out(node, &host, "registration-service").await?;
        for (member, buffers) in members {
            let autoscaler = json!({"bufferMemory": "2Gi", "bufferReplicas": buffers});
            member.wait_for_spec(&json!({"environment": "prod", "autoscaler": autoscaler})).await?;
        }
        Ok(())
    };
    let service = json!({"image": images::REGISTRATION_SERVICE, "restrictedSecurityContext": true});
    let (place, host) = (host.clone(), host.clone());
    let check = Box::new(move || Box::pin(check(host.clone(), members.clone())) as _);
    Ok(Setting {
        values: json!({"registrationService": service}),
        place,
        example: "two-members.yaml",
        check,
    })
}
