//! NetworkPolicies, and certificates from cert-manager.

use e2e::dataplane::{Foreign, ISSUER, Scope, certificates, install_foreign_crds};

use super::*;
use crate::frontier::site::*;

#[tokio::test]
async fn policies_come_and_go_and_restart_no_pod() -> Result<()> {
    let mut site = Gateway::running(json!({"frontier": {"image": "frontier:1.2.5"}})).await?;
    let template = site.template(FRONTIER).await?;
    let (frontier, frontlas) =
        (("NetworkPolicy", "edge-frontier"), ("NetworkPolicy", "edge-frontlas"));
    let tcp = |port: u16| json!([{"port": port, "protocol": "TCP"}]);
    site.change(json!({"networkPolicy": {"enabled": true}})).await?;
    let spec = site.wait(frontier, "to exist", |_| true).await?["spec"].take();
    let rules = json!([
        {"ports": tcp(30012)},
        {"from": [{"podSelector": {}}], "ports": tcp(30011)},
        {"from": [{"namespaceSelector": {}}], "ports": tcp(9091)},
    ]);
    assert_eq!((&spec["ingress"], &spec["policyTypes"]), (&rules, &json!(["Ingress"])));
    assert_eq!(spec["podSelector"]["matchLabels"]["app"], template["metadata"]["labels"]["app"]);

    let redis = json!([{"ipBlock": {"cidr": "192.0.2.0/24"}}]);
    site.change(json!({"networkPolicy": {"backendsFrom": [], "egressTo": redis}})).await?;
    let spec = site
        .wait(frontlas, "to limit egress", |it| it["spec"]["egress"][1]["to"] == redis)
        .await?["spec"]
        .take();
    let gateway = json!([{"podSelector": {"matchLabels": {"app": "edge-frontier"}}}]);
    assert_eq!(spec["ingress"], json!([{"from": gateway, "ports": tcp(40012)}]));
    assert_eq!(site.get(frontier).await?["spec"]["egress"][1]["ports"], tcp(40012));
    site.namespace.check_readoption(frontier.0, frontier.1).await?;
    site.assert_at_rest().await?;

    let refusal = site.edit(json!({"networkPolicy": {"enabled": null}})).await.err();
    assert!(format!("{refusal:?}").contains("enabled: Required value"), "{refusal:?}");
    site.edit(json!({"networkPolicy": {"backendsFrom": [{}]}})).await?;
    site.phase_saying("Failed", "backendsFrom[0]").await?;
    site.change(json!({"networkPolicy": null})).await?;
    site.gone(frontier).await?;
    site.gone(frontlas).await?;
    assert_eq!(site.template(FRONTIER).await?, template);
    Ok(())
}

#[tokio::test]
async fn an_issuer_is_all_that_mutual_tls_needs() -> Result<()> {
    let plane = ControlPlane::start(&[]).await?;
    let mut site = Gateway::on(&plane).await?;
    site.complete_rollouts();
    site.start().await?;
    let issued = ("Certificate", "edge-edgebound-issued");
    site.create(edge(
        json!({"tls": {"enabled": true, "mtls": true, "issuerRef": {"name": "internal"}}}),
    ))
    .await?;
    site.phase_saying("Failed", "install cert-manager").await?;

    site.put_json(&e2e::secret(issued.1, json!({"mine": "precious"}))).await?;
    install_foreign_crds(&plane, Foreign::CERT_MANAGER).await?;
    site.phase_saying("Failed", "would overwrite").await?;
    site.delete(("Secret", issued.1)).await?;
    site.phase_saying("Failed", "has yet to issue").await?;
    let _cert_manager = certificates(Scope::all(plane.client().await?));
    site.apply(ISSUER).await?;
    site.status("to serve mTLS", |it| {
        e2e::status_condition(it, "EdgeTLS")["reason"] == "ServingMutualTLS"
    })
    .await?;
    site.assert_at_rest().await?;
    site.namespace.check_readoption(issued.0, issued.1).await?;

    let before = site.template(FRONTIER).await?;
    site.change(edge(json!({"tls": {"hosts": ["Edge.example.com.", "192.0.2.7"]}}))).await?;
    site.wait(FRONTIER, "to roll", |it| it["spec"]["template"] != before).await?;
    let spec = site.get(issued).await?["spec"].take();
    assert_eq!(
        [&spec["dnsNames"], &spec["ipAddresses"]],
        [&json!(["edge.example.com"]), &json!(["192.0.2.7"])]
    );
    site.change(edge(json!({"tls": null}))).await?;
    site.gone(issued).await
}
