//! PodDisruptionBudgets.

use anyhow::Result;
use serde_json::json;

use crate::site::*;

const KIND: &str = "PodDisruptionBudget";

#[tokio::test]
async fn a_component_has_a_budget_from_two_pods_up() -> Result<()> {
    let site = Site::running(json!({"frontlas": {"replicas": 2}})).await?;
    assert_eq!(site.child_names(KIND).await?, [FRONTLAS.1]);
    site.patch(FRONTIER, json!({"spec": {"replicas": 3}})).await?;
    let budget = site.wait((KIND, FRONTIER.1), "to follow an autoscaler", |_| true).await?;
    assert_eq!(budget["spec"]["maxUnavailable"], 1);
    assert_eq!(budget["spec"]["selector"], site.get(FRONTIER).await?["spec"]["selector"]);
    site.change(json!({"frontier": {"disruptionBudget": false}, "frontlas": {"replicas": 1}}))
        .await?;
    assert_eq!(site.child_names(KIND).await?, NONE);
    Ok(())
}

#[tokio::test]
async fn pods_that_have_a_budget_get_no_second_one() -> Result<()> {
    let mut site = Site::new().await?;
    let selector = json!({"matchLabels": {"app": FRONTIER.1}});
    site.post((KIND, "theirs"), json!({"spec": {"minAvailable": 1, "selector": selector}})).await?;
    site.create(json!({"frontier": {"replicas": 2}, "frontlas": {"replicas": 2}})).await?;
    site.phase("Running").await?;
    site.event("Warning DisruptionBudgetExists: PodDisruptionBudget theirs").await?;
    assert_eq!(site.child_names(KIND).await?, [FRONTLAS.1]);
    site.assert_at_rest().await
}

#[tokio::test]
async fn an_orphaned_budget_is_taken_back() -> Result<()> {
    let mut site = Site::running(json!({"frontier": {"replicas": 2}})).await?;
    site.wait((KIND, FRONTIER.1), "to exist", |_| true).await?;
    let children = site.children().await?;
    site.stop();
    site.tamper((KIND, FRONTIER.1), "/metadata/ownerReferences", json!(null)).await?;
    site.start().await?;
    site.children_become(&children, "the loss of its owner").await?;
    site.assert_at_rest().await
}

#[tokio::test]
async fn a_budget_is_made_once_the_other_one_has_gone() -> Result<()> {
    let mut site = Site::idle().await?;
    site.command = site.command.args(["--recheck-interval=200ms"]);
    site.start().await?;
    let selector = json!({"matchLabels": {"app": FRONTIER.1}});
    site.post((KIND, "theirs"), json!({"spec": {"minAvailable": 1, "selector": selector}})).await?;
    site.create(json!({"frontier": {"replicas": 2}})).await?;
    site.phase("Running").await?;
    site.audit().wait_until_quiet().await?;
    site.delete((KIND, "theirs")).await?;
    site.wait((KIND, FRONTIER.1), "to be made", |_| true).await?;
    site.status("to drop its warning", |it| it["warnings"].is_null()).await.map(drop)
}
