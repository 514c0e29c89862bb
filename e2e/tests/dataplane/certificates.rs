//! Each host's certificate, from cert-manager or from the user, up to the Job's mount.

use super::*;
use crate::dataplane::support::{Kind::*, *};

const VOLUME: &str = "web-first-default-certs-0";

fn mounted_bundles(job: &Value) -> Vec<&str> {
    let sources = &item(&pod(job)["volumes"], "name", VOLUME)["projected"]["sources"];
    items(sources).iter().map(|source| text(&source["secret"]["name"])).collect()
}

/// Deploys `web` with this many hosts, and returns the bundles that its first Job mounts.
async fn deploy(site: &Fleet, run: &str, hosts: usize) -> Result<Vec<Value>> {
    // Room for one host's key and certificates, and not for two.
    let spec = json!({"secretMaxSize": 4500, "nodes": null});
    let web = node_set("web").spec(spec).spec(json!({"nodes": nodes("web", hosts)}));
    site.put_all([web, deployment(run, &["web"])]).await?;
    site.deployed(run).await?;
    site.ready("web").await?;
    let mut bundles = Vec::new();
    for name in mounted_bundles(&site.get(Job, &format!("first-{run}-web")).await?) {
        bundles.push(site.get(Secret, name).await?);
    }
    Ok(bundles)
}

async fn names_with(site: &Fleet, kind: impl AnyKind, prefix: &str) -> Result<Vec<String>> {
    Ok(site.names(kind).await?.into_iter().filter(|name| name.starts_with(prefix)).collect())
}

#[tokio::test]
async fn bundles_follow_the_hosts_out_and_in() -> Result<()> {
    let site = Fleet::on(&planes::openstack().await?, "scale", json!({})).await?;
    let _stand_ins = [dataplane::jobs(site.scope()), dataplane::certificates(site.scope())];
    site.apply(dataplane::ISSUER).await?;
    site.put(tls_service("first")).await?;
    let _operator = site.start().await?;

    let mut first_host = None;
    for (run, hosts) in [("start", 2), ("out", 3), ("in", 1)] {
        let bundles = deploy(&site, run, hosts).await?;
        assert_eq!(bundles.len(), hosts, "{run}");
        for (index, bundle) in bundles.iter().enumerate() {
            let host = format!("web-{}", index + 1);
            let issued = site.get(Secret, &format!("cert-first-default-{host}")).await?;
            let wanted = ["ca.crt", "tls.crt", "tls.key"]
                .map(|key| (format!("{host}-{key}"), issued["data"][key].clone()));
            assert_eq!(bundle["data"], Value::from_iter(wanted), "{run}");
            assert_eq!(bundle["metadata"]["labels"]["numberOfSecrets"], hosts.to_string());
        }
        assert_eq!(*first_host.get_or_insert(bundles[0]["data"].clone()), bundles[0]["data"]);
        assert_eq!(names_with(&site, Secret, "web-first-default-certs-").await?.len(), hosts);
        assert_eq!(names_with(&site, Secret, "cert-first-").await?.len(), hosts);
        assert_eq!(names_with(&site, Foreign::Certificate, "first-").await?.len(), hosts);
    }
    assert_eq!(site.runs().await?.len(), 6);
    Ok(())
}

#[tokio::test]
async fn a_renewed_certificate_is_drift_until_the_next_run_carries_it() -> Result<()> {
    let site = Fleet::on(&planes::openstack().await?, "renewal", json!({})).await?;
    let _stand_ins = [dataplane::jobs(site.scope()), dataplane::certificates(site.scope())];
    site.apply(dataplane::ISSUER).await?;
    site.put(tls_service("first")).await?;
    let _operator = site.start().await?;
    let before = deploy(&site, "start", 1).await?;

    site.delete(Secret, "cert-first-default-web-1").await?;
    let renewed = site.appears(Secret, "cert-first-default-web-1").await?;
    site.tells(NodeSet, "web", "Ready", "waiting for OpenStackDataPlaneDeployment").await?;
    assert_eq!(site.runs().await?.len(), 2);
    assert_eq!(site.get(Secret, VOLUME).await?, before[0]);

    let after = deploy(&site, "again", 1).await?;
    assert_eq!(after[0]["data"]["web-1-tls.crt"], renewed["data"]["tls.crt"]);
    Ok(())
}

#[tokio::test]
async fn a_run_takes_back_a_certificate_that_has_lost_our_label() -> Result<()> {
    let site = Fleet::on(&planes::openstack().await?, "unlabelled", json!({})).await?;
    let _stand_ins = [dataplane::jobs(site.scope()), dataplane::certificates(site.scope())];
    site.apply(dataplane::ISSUER).await?;
    site.put(tls_service("first")).await?;
    let mut operator = site.start().await?;
    let bundles = deploy(&site, "start", 1).await?;

    operator.terminate().await?;
    let (name, label) = ("first-default-web-1", "quintet-operators.dev/managed-by");
    let loss = json!({"metadata": {"labels": {label: null}}});
    let before = site.patch(Foreign::Certificate, name, loss).await?["metadata"].take();
    operator.restart().await?;
    let is_told = |it: &Value| it["status"]["drift"].to_string().contains("lack the label");
    site.wait(NodeSet, "web", "to tell of the loss", is_told).await?;
    assert_eq!(deploy(&site, "again", 1).await?[0]["data"], bundles[0]["data"]);
    let now = site.get(Foreign::Certificate, name).await?["metadata"].take();
    assert_eq!(now["labels"][label], OPERATOR);
    assert_eq!((&now["uid"], &now["generation"]), (&before["uid"], &before["generation"]));
    Ok(())
}

#[tokio::test]
async fn without_cert_manager_the_users_bundles_are_mounted_and_left_alone() -> Result<()> {
    let site = Fleet::standalone("bundles").await?;
    let _operator = site.start().await?;
    site.put_all([tls_service("first"), node_set("web"), deployment("run", &["web"])]).await?;
    let run = site.tells(Deployment, "run", "InputReady", VOLUME).await?;
    assert!(says(condition(&run, "InputReady"), "TLSInput error"), "{run}");

    // The first one comes last, since it sets the run going.
    let names = [VOLUME, "web-first-default-certs-1"];
    let second = site.put(secret(names[1], json!({"web-2-tls.crt": "two"}))).await?;
    let first = site.put(secret(names[0], json!({"web-1-tls.crt": "one"}))).await?;
    assert_eq!(mounted_bundles(&site.begin("run", "first-run-web").await?), names);
    site.succeed(&["first-run-web", "second-run-web"]).await?;
    site.ready("web").await?;
    assert_eq!(site.runs().await?.len(), 2);
    assert_eq!(site.get(Secret, names[0]).await?, first);
    assert_eq!(site.get(Secret, names[1]).await?, second);
    Ok(())
}
