//! Certificates and their bundles.

use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use operator_runtime::{DIGEST_ANNOTATION, json};
use serde_json::json;

use super::world::{World, assert_has, names, told};
use crate::api::NodeSet;
use crate::api::foreign::{Certificate, Issuer};

/// `two` needs a certificate for each of three hosts, and a bundle holds two hosts' files.
fn needing() -> World {
    let mut world = World::new();
    world.service("two", json!({"tlsCerts": {"default": {"contents": ["dnsnames", "ips"]}}}));
    world.node_set("web", json!({"nodes": names("web", 3), "secretMaxSize": 100}));
    world.edit::<NodeSet>(
        "web",
        json!({"nodes": {"web-1": {"ansible": {"ansibleHost": "192.0.2.1"}}}}),
    );
    world.deploy("run", json!({}), &[]);
    world
}

fn add_issuer(world: &mut World, name: &str) {
    world.has_cert_manager = true;
    let metadata = json!({"labels": {"osp-rootca-issuer-internal": ""}, "annotations": {"cert-renewbefore": "90m"}});
    world.put::<Issuer>(name, json!({"metadata": metadata}));
}

fn issue(world: &mut World, serial: &str) {
    for certificate in world.all::<Certificate>() {
        world.secret(
            &certificate.spec.secret_name,
            &[("ca.crt", "c"), ("tls.crt", serial), ("tls.key", "k")],
        );
    }
}

fn issued() -> World {
    let mut world = needing();
    add_issuer(&mut world, "root");
    world.settle();
    issue(&mut world, "1");
    world.finish();
    world
}

/// Each bundle as its two labels and its number of files.
fn bundles(world: &World) -> Vec<String> {
    let all = world.all::<Secret>().into_iter().filter(|it| it.name_any().contains("-certs-"));
    let said = |it: &Secret| {
        let (labels, files) = (it.labels(), it.data.iter().flatten().count());
        format!("{} of {}: {files}", labels["secretNumber"], labels["numberOfSecrets"])
    };
    all.map(|it| said(&it)).collect()
}

fn input(world: &World) -> String {
    told(&world.status("run").conditions, "InputReady")
}

#[test]
fn all_are_asked_for_at_once_and_no_job_starts_without_them() {
    let mut world = needing();
    add_issuer(&mut world, "root");
    world.settle();
    assert_eq!(
        world.names_of::<Certificate>(),
        ["two-default-web-1", "two-default-web-2", "two-default-web-3"]
    );
    assert!(world.created.is_empty());
    let labels = json!({"hostname": "web-1", "osdp-service": "two", "osdp-service-cert-key": "default", "osdpns": "web", "backup.openstack.org/restore": "false"});
    let expected = json!({
        "secretName": "cert-two-default-web-1", "secretTemplate": {"labels": labels},
        "issuerRef": {"name": "root", "kind": "Issuer", "group": "cert-manager.io"},
        "commonName": "web-1", "subject": {"organizations": ["root"]},
        "dnsNames": ["web-1"], "ipAddresses": ["192.0.2.1"],
        "usages": ["key encipherment", "digital signature", "server auth"],
        "duration": "43800h0m0s", "renewBefore": "1h30m0s",
    });
    assert_eq!(json::of(&world.all::<Certificate>()[0].spec), expected);
}

#[test]
fn bundles_keep_a_hosts_files_together_and_shrink_with_the_node_set() {
    let mut world = issued();
    assert_eq!(bundles(&world), ["0 of 2: 6", "1 of 2: 3"]);
    let last = world.get::<Secret>("web-two-default-certs-1").unwrap().data.unwrap();
    assert_eq!(Vec::from_iter(last.keys()), ["web-3-ca.crt", "web-3-tls.crt", "web-3-tls.key"]);

    world.edit::<NodeSet>("web", json!({"nodes": {"web-1": null}}));
    world.deploy("again", json!({}), &[]);
    world.finish();
    assert_eq!(bundles(&world), ["0 of 1: 6"]);
    assert_eq!(world.names_of::<Certificate>().len(), 2);
    assert!(world.get::<Secret>("cert-two-default-web-1").is_none());
}

#[test]
fn a_renewal_is_drift_and_reaches_the_bundles_with_the_next_deployment() {
    let mut world = issued();
    let file = |world: &World| {
        world.get::<Secret>("web-two-default-certs-1").unwrap().data.unwrap()["web-3-tls.crt"]
            .0
            .clone()
    };
    assert_has(&world.readiness("web"), "True");
    issue(&mut world, "2");
    world.finish();
    assert_has(&world.set_status("web").drift[0], "certificates changed");
    assert_eq!((file(&world), world.created.len()), (b"1".into(), 3));
    world.deploy("again", json!({}), &[]);
    world.finish();
    assert_eq!(file(&world), b"2");
    assert_has(&world.readiness("web"), "True");
}

#[test]
fn deleting_a_certificate_does_not_hide_its_renewal() {
    let mut world = issued();
    world.secret("cert-two-default-web-2", &[("ca.crt", "c"), ("tls.crt", "2"), ("tls.key", "k")]);
    world.delete::<Certificate>("two-default-web-2");
    world.finish();
    assert!(!world.is_ready("web"));
    assert_has(&world.set_status("web").drift[0], "certificates changed");
}

#[test]
fn a_lost_certificate_is_told_until_a_deployment_brings_it_back() {
    for is_secret_lost in [false, true] {
        let mut world = issued();
        world.delete::<Certificate>("two-default-web-2");
        if is_secret_lost {
            world.delete::<Secret>("cert-two-default-web-2");
        }
        world.finish();
        let drift = world.set_status("web").drift;
        assert_eq!((drift.len(), world.is_ready("web"), world.created.len()), (1, true, 3));
        assert_has(&drift[0], "Certificates are missing");
        assert_has(&drift[0], ": two-default-web-2;");

        world.deploy("again", json!({}), &[]);
        world.settle();
        issue(&mut world, "1");
        world.finish();
        assert!(world.is_deployed("again") && world.set_status("web").drift.is_empty());
    }
}

fn renew(world: &mut World, host: &str) {
    let files = [("ca.crt", "c"), ("tls.crt", "2"), ("tls.key", "k")];
    world.secret(&format!("cert-two-default-{host}"), &files);
    world.finish();
}

/// Not yet run, and with `one` as the service that installs the certificates.
fn with_installer(changes: serde_json::Value) -> World {
    let mut world = needing();
    world.service("one", json!({"addCertMounts": true}));
    world.deploy("run", changes, &[]);
    add_issuer(&mut world, "root");
    world.settle();
    issue(&mut world, "1");
    world
}

#[test]
fn a_renewal_for_a_removed_host_or_service_keeps_the_node_set_ready() {
    let removals = [(json!({"nodes": {"web-3": null}}), 0), (json!({"services": ["one"]}), 1)];
    for (removal, lines) in removals {
        let mut world = issued();
        world.edit::<NodeSet>("web", removal);
        world.finish();
        let before = world.set_status("web").drift.len();
        renew(&mut world, "web-3");
        let drift = world.set_status("web").drift;
        assert_eq!((world.is_ready("web"), drift.len()), (true, before + lines), "{drift:?}");
    }
}

#[test]
fn limited_runs_add_up_for_certificates() {
    let mut world = with_installer(json!({"ansibleLimit": "web-1"}));
    world.finish();
    world.deploy("others", json!({"ansibleLimit": "web-2,web-3"}), &[]);
    world.finish();
    assert!(world.is_ready("web"));

    ["web-1", "web-2"].iter().for_each(|host| renew(&mut world, host));
    assert!(!world.is_ready("web"));
    world.deploy("first", json!({"ansibleLimit": "web-1"}), &[]);
    world.finish();
    assert_eq!(
        world.set_status("web").drift,
        ["certificates changed: Secret cert-two-default-web-2"]
    );
    world.deploy("second", json!({"ansibleLimit": "web-2"}), &[]);
    world.finish();
    assert!(world.is_ready("web") && world.set_status("web").drift.is_empty());
}

#[test]
fn a_run_that_mounts_no_certificate_delivers_no_renewal() {
    let mut world = with_installer(json!({}));
    world.finish();
    renew(&mut world, "web-2");
    for (run, services, is_ready) in [("bare", "two", false), ("both", "one two", true)] {
        let services = Vec::from_iter(services.split(' '));
        world.deploy(run, json!({"servicesOverride": services}), &[]);
        world.finish();
        assert_eq!((world.is_deployed(run), world.is_ready("web")), (true, is_ready));
    }
}

#[test]
fn a_retry_that_skips_the_installer_delivers_no_renewal() {
    for is_renewed in [false, true] {
        let mut world = with_installer(json!({}));
        world.run_until("three-run-web");
        world.fail("three-run-web", &["web-1"]);
        world.finish();
        if is_renewed {
            renew(&mut world, "web-2");
        }
        world.deploy("retry", json!({}), &[("resume-from", "run")]);
        world.finish();
        assert_eq!((world.is_deployed("retry"), world.is_ready("web")), (true, !is_renewed));
    }
}

#[test]
fn a_retry_finishes_the_delivery_of_a_renewal() {
    let mut world = with_installer(json!({}));
    world.finish();
    renew(&mut world, "web-2");
    world.deploy("again", json!({}), &[]);
    world.run_until("two-again-web");
    world.fail("two-again-web", &["web-1"]);
    world.finish();
    assert_has(&world.set_status("web").drift[0], "certificates changed");
    world.deploy("retry", json!({}), &[("resume-from", "again")]);
    world.finish();
    assert!(world.is_ready("web") && world.set_status("web").drift.is_empty());
}

#[test]
fn there_must_be_one_issuer() {
    let mut world = needing();
    world.has_cert_manager = true;
    world.settle();
    assert_has(
        &input(&world),
        "False/Error/Error: TLSInput error occured in TLS sources no Issuer has the label",
    );
    ["a", "b"].iter().for_each(|name| add_issuer(&mut world, name));
    world.settle();
    assert_has(&input(&world), "Issuers a and b both have the label");
}

#[test]
fn without_cert_manager_the_user_supplies_the_bundles() {
    let mut world = needing();
    world.settle();
    assert_has(&input(&world), r#"Secret "web-two-default-certs-0" not found"#);
    world.secret("web-two-default-certs-0", &[("own", "file")]);
    let supplied = world.get::<Secret>("web-two-default-certs-0");
    add_issuer(&mut world, "root");
    world.finish();
    assert!(world.is_deployed("run") && world.names_of::<Certificate>().is_empty());
    assert_eq!(world.get("web-two-default-certs-0"), supplied);
    assert!(world.set_status("web").drift.is_empty());
}

#[test]
fn upstreams_certificate_is_left_alone_if_it_asks_the_same() {
    let mut world = issued();
    let usages = ["server auth", "key encipherment", "digital signature"];
    let theirs =
        json!({"metadata": {"annotations": {DIGEST_ANNOTATION: null}}, "spec": {"usages": usages}});
    world.put::<Certificate>("two-default-web-1", theirs);
    world.deploy("again", json!({}), &[]);
    world.finish();
    assert!(world.is_deployed("again"));
    assert_eq!(world.all::<Certificate>()[0].spec.usages, usages);
}
