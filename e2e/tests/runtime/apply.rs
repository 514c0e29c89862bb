//! Children get our fields and keep everyone else's, with no write at rest.

use e2e::proxy::Proxy;

use super::*;
use crate::runtime::support::Samples;

/// Text that JSON and YAML parsers treat differently.
pub fn awkward_text() -> Value {
    json!({
        "control": ('\0'..='\u{a0}').collect::<String>(),
        "breaks": "a\u{85}b \u{2028} c\u{2029}\r\n\td\n\n",
        "marks": "\u{feff}\u{fffe}\u{ffff}\u{fffd}",
        "scripts": "é 漢字 🦀 <&> \\u0041 \\/ \"'",
        "spaces": "  a  \n  ",
        "empty": "",
        "yes": "0644",
    })
}

#[tokio::test]
async fn each_child_takes_one_write_and_none_follows_even_after_a_restart() -> Result<()> {
    let site = Samples::new().await?;
    site.put("Secret", "source", json!({"data": {"password": "eA==", "empty": ""}})).await?;
    let mut operator = site.start().await?;
    let spec = json!({"secret": "source", "cpu": "0.5", "env": {"E": ""}, "text": {"k": ""}});
    site.converge("a", spec).await?;
    let expected = [
        "create configmaps a-ledger",
        "create events",
        "patch configmaps a-text",
        "patch deployments a",
        "patch samples a",
        "patch samples/status a",
        "patch secrets a-copy",
    ];
    assert_eq!(writes(&site, &operator.audit()).await?, expected);
    assert_eq!(
        container(&site.get("Deployment", "a").await?)["resources"]["limits"]["cpu"],
        "500m"
    );

    let audit = operator.audit().since_now();
    pass_again(&site, &operator, "a").await?;
    assert_eq!(writes(&site, &audit).await?, NO_WRITES);
    assert_eq!(audit.resource("deployments").reads()?, []);
    assert_eq!(operator.writes_after_restart(1).await?, []);
    Ok(())
}

#[tokio::test]
async fn going_from_one_spec_to_another_ends_where_creating_it_does() -> Result<()> {
    let site = Samples::new().await?;
    let _operator = site.start().await?;
    site.secret("source", "x").await?;
    let small = json!({"env": {"B": "2"}, "text": {"b": "2"}});
    let env = json!({"A": "1", "B": "1"});
    site.converge("a", json!({"secret": "source", "cpu": "1", "env": env, "text": {"a": "1"}}))
        .await?;
    site.converge("a", small.clone()).await?;
    site.converge("b", small).await?;

    let (a, b) = (site.get("Deployment", "a").await?, site.get("Deployment", "b").await?);
    assert_eq!(a["spec"]["template"]["spec"], b["spec"]["template"]["spec"]);
    assert!(a["spec"]["template"]["metadata"]["annotations"].is_null());
    assert_eq!(site.get("ConfigMap", "a-text").await?["data"], json!({"b": "2"}));
    assert!(site.find("Secret", "a-copy").await?.is_null());
    let ledger = site.get("ConfigMap", "a-ledger").await?;
    assert_eq!(ledger["data"], json!({"first": "1", "latest": "2"}));
    Ok(())
}

#[tokio::test]
async fn other_peoples_fields_stay_and_cause_no_write() -> Result<()> {
    let site = Samples::new().await?;
    let operator = site.start().await?;
    site.converge("a", json!({"env": {"OURS": "1"}})).await?;
    let audit = operator.audit().since_now().resource("deployments");
    site.kubectl(&["set", "env", "deployment/a", "THEIRS=1"]).await?;
    let stamp = json!({"metadata": {"annotations": {"restartedAt": "now"}}});
    site.patch("Deployment", "a", json!({"spec": {"replicas": 5, "template": stamp}})).await?;
    pass_again(&site, &operator, "a").await?;
    assert_eq!(writes(&site, &audit).await?, NO_WRITES);

    site.converge("a", json!({"env": {"OURS": "2"}})).await?;
    let deployment = site.get("Deployment", "a").await?;
    let env = json!([{"name": "OURS", "value": "2"}, {"name": "THEIRS", "value": "1"}]);
    assert_eq!(container(&deployment)["env"], env);
    assert_eq!(deployment["spec"]["replicas"], 5);
    assert_eq!(deployment["spec"]["template"]["metadata"]["annotations"]["restartedAt"], "now");
    Ok(())
}

#[tokio::test]
async fn a_child_that_is_edited_or_deleted_comes_back() -> Result<()> {
    let site = Samples::new().await?;
    let _operator = site.start().await?;
    site.converge("a", json!({"env": {"A": "1"}, "cpu": "1", "text": {"k": "v"}})).await?;
    let wanted = container(&site.get("Deployment", "a").await?).clone();
    let from_field =
        json!({"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}});
    for (field, value) in [
        ("image", json!("other")),
        ("env", json!([])),
        // The server refuses to apply our `value` beside this.
        ("env", json!([from_field])),
        ("resources", json!({"limits": {"cpu": "2"}})),
    ] {
        let mut edited = wanted.clone();
        edited[field] = value;
        let pod = json!({"spec": {"containers": [edited]}});
        site.patch("Deployment", "a", json!({"spec": {"template": pod}})).await?;
        site.wait_for("Deployment", "a", |it| *container(it) == wanted).await?;
    }
    site.delete("ConfigMap", "a-text").await?;
    site.wait_for("ConfigMap", "a-text", |it| it["data"]["k"] == "v").await?;

    site.patch("ConfigMap", "a-ledger", json!({"data": {"first": "edited", "latest": "0"}}))
        .await?;
    let ledger = site.wait_for("ConfigMap", "a-ledger", |it| it["data"]["latest"] == "1").await?;
    assert_eq!(ledger["data"]["first"], "edited", "what is created once is not restored");
    Ok(())
}

#[tokio::test]
async fn a_field_still_goes_after_it_was_repaired() -> Result<()> {
    let site = Samples::new().await?;
    let _operator = site.start().await?;
    site.converge("a", json!({"env": {"A": "1"}})).await?;
    let mut edited = container(&site.get("Deployment", "a").await?).clone();
    edited["env"] =
        json!([{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]);
    let pod = json!({"spec": {"containers": [edited]}});
    site.patch("Deployment", "a", json!({"spec": {"template": pod}})).await?;
    site.wait_for("Deployment", "a", |it| container(it)["env"][0]["value"] == "1").await?;

    site.converge("a", json!({"env": {"B": "1"}})).await?;
    let env = json!([{"name": "B", "value": "1"}]);
    assert_eq!(container(&site.get("Deployment", "a").await?)["env"], env);
    Ok(())
}

#[tokio::test]
async fn pruning_spares_a_later_object_of_the_same_name() -> Result<()> {
    let site = Samples::new().await?;
    let proxy = Proxy::before(&site.command("operator").await?).await?;
    let operator = proxy.command.start().await?;
    site.converge("a", json!({"text": {"k": "v"}})).await?;
    // So the operator plans from the ConfigMap that it made.
    proxy.hold(["configmaps"]);
    site.delete("ConfigMap", "a-text").await?;
    let theirs = site.put("ConfigMap", "a-text", json!({"data": {"whose": "theirs"}})).await?;

    site.converge("a", json!({})).await?;
    let deletes = async || operator.audit().verb("delete").requests();
    assert_eq!(e2e::until("the delete", deletes, |all| !all.is_empty()).await?[0].code, 409);
    assert_eq!(site.get("ConfigMap", "a-text").await?, theirs);
    Ok(())
}

#[tokio::test]
async fn a_child_that_is_being_deleted_is_made_again_once_it_is_gone() -> Result<()> {
    let site = Samples::new().await?;
    let _operator = site.start().await?;
    site.converge("a", json!({"text": {"k": "v"}})).await?;
    let hold = |finalizers| json!({"metadata": {"finalizers": finalizers}});
    let old = site.patch("ConfigMap", "a-text", hold(json!(["example.com/hold"]))).await?;
    site.delete("ConfigMap", "a-text").await?;
    assert!(message(&site.ends("a", "Waiting").await?).contains("a-text is being deleted"));
    site.patch("ConfigMap", "a-text", hold(Value::Null)).await?;
    site.wait_for("ConfigMap", "a-text", |it| it["metadata"]["uid"] != old["metadata"]["uid"])
        .await?;
    site.ends("a", "Done").await.map(drop)
}

#[tokio::test]
async fn any_text_stays_whole() -> Result<()> {
    let site = Samples::new().await?;
    let mut operator = site.start().await?;
    site.create_as("test", e2e::object("Sample", "a", json!({"spec": {"text": awkward_text()}})))
        .await?;
    site.ends("a", "Done").await?;
    assert_eq!(site.get("ConfigMap", "a-text").await?["data"], awkward_text());
    assert_eq!(operator.writes_after_restart(1).await?, []);
    Ok(())
}
