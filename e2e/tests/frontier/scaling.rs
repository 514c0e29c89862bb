//! Living with autoscalers, kubectl and other writers.

use e2e::proxy::{Fault, Proxy, Traffic, Which};

use super::*;
use crate::frontier::site::*;

async fn ready_count(site: &Gateway, count: i32) -> Result<()> {
    site.status("to count the pods", |it| {
        it["phase"] == "Running" && it["frontierReadyReplicas"] == count
    })
    .await
    .map(drop)
}

#[tokio::test]
async fn an_autoscalers_count_survives_a_rollout() -> Result<()> {
    let mut site = Gateway::running(json!({})).await?;
    ready_count(&site, 1).await?;
    for (count, image) in [(5, "next:1"), (3, "next:2")] {
        site.kubectl(&["scale", "deployment", FRONTIER.1, &format!("--replicas={count}")]).await?;
        ready_count(&site, count).await?;
        let status = site.change(json!({"frontier": {"image": image}})).await?;
        assert_eq!(status["frontierReadyReplicas"], count);
    }
    site.assert_at_rest().await
}

#[tokio::test]
async fn a_count_that_is_set_between_a_plan_and_its_write_survives() -> Result<()> {
    let mut site = Gateway::running(json!({})).await?;
    site.stop();
    let spec = json!({"frontier": {"image": "next:1"}, "networkPolicy": {"enabled": true}});
    site.patch(CLUSTER, json!({"spec": spec})).await?;
    let proxy = Proxy::before(&site.command).await?;
    // One plan writes the policies, and then the Deployment.
    proxy.inject(Fault::LateReply, Traffic::Writes, Which::Nth(1));
    let _operator = proxy.command.start().await?;
    site.wait(("NetworkPolicy", FRONTIER.1), "to exist", |_| true).await?;
    site.kubectl(&["scale", "deployment", FRONTIER.1, "--replicas=7"]).await?;
    proxy.mend().await;

    let rolled = site.wait(FRONTIER, "to roll", |it| container(it)["image"] == "next:1").await?;
    assert_eq!(rolled["spec"]["replicas"], 7);
    Ok(())
}

#[tokio::test]
async fn removing_the_count_keeps_the_pods_and_zero_is_honoured() -> Result<()> {
    let site = Gateway::running(json!({"frontier": {"replicas": 4}})).await?;
    assert_eq!(
        site.change(json!({"frontier": {"replicas": null}})).await?["frontierReadyReplicas"],
        4
    );
    assert_eq!(
        site.change(json!({"frontier": {"image": "next:1"}})).await?["frontierReadyReplicas"],
        4
    );
    site.change(json!({"frontier": {"replicas": 0}})).await?;
    assert_eq!(site.get(FRONTIER).await?["spec"]["replicas"], 0);
    Ok(())
}

#[tokio::test]
async fn the_resource_itself_can_be_scaled() -> Result<()> {
    let site = Gateway::running(json!({})).await?;
    let template = site.template(FRONTIER).await?;
    // An autoscaler reads the scale first, and so can't do without `replicas`. kubectl only writes.
    let refusal = site.objects(CLUSTER.0).get_scale(CLUSTER.1).await.unwrap_err().to_string();
    assert!(refusal.contains(".spec.frontier.replicas"), "{refusal}");
    site.kubectl(&["scale", "frontiercluster", CLUSTER.1, "--replicas=3"]).await?;
    ready_count(&site, 3).await?;
    let scale = site.objects(CLUSTER.0).get_scale(CLUSTER.1).await?;
    assert_eq!(json!(scale.status), json!({"replicas": 3, "selector": "app=edge-frontier"}));
    assert_eq!(site.template(FRONTIER).await?, template);
    let table = site.kubectl(&["get", "fc", "--no-headers"]).await?;
    assert_eq!(table.split_whitespace().take(4).collect::<Vec<_>>(), ["edge", "Running", "3", "1"]);
    Ok(())
}

#[tokio::test]
async fn a_restart_and_the_annotations_of_others_survive() -> Result<()> {
    let mut site = Gateway::running(edge(json!({"annotations": {"ours": "1"}}))).await?;
    site.kubectl(&["rollout", "restart", "deployment", FRONTIER.1]).await?;
    let restarted = site.template(FRONTIER).await?["metadata"].take();
    assert!(restarted["annotations"]["kubectl.kubernetes.io/restartedAt"].is_string());
    for id in [FRONTIER, EDGE_SERVICE] {
        site.patch(id, json!({"metadata": {"annotations": {"theirs": "1"}}})).await?;
    }
    site.change(json!({"frontier": {"image": "next:1", "edgebound": {"annotations": null}}}))
        .await?;
    site.assert_at_rest().await?;
    assert_eq!(site.template(FRONTIER).await?["metadata"], restarted);
    for id in [FRONTIER, EDGE_SERVICE] {
        let annotations = site.get(id).await?["metadata"]["annotations"].take();
        assert!(annotations["theirs"] == "1" && annotations["ours"].is_null(), "{annotations}");
    }
    Ok(())
}
