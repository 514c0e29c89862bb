//! Working with OpenStack's other operators: IPAM and DNS, baremetal, versions, the control plane.

use super::*;
use crate::dataplane::support::{Kind::*, *};

/// `web-1` at a fixed address, and `web-2` at one that IPAM chooses.
pub fn networked(name: &str) -> Manifest {
    let nodes = json!({
        format!("{name}-1"): {"ansible": {"ansibleHost": "10.10.0.11"}},
        format!("{name}-2"): {"ansible": null},
    });
    let networks = [network("ctlplane"), network("storage")];
    node_set(name).spec(json!({"nodeTemplate": {"networks": networks}, "nodes": nodes}))
}

async fn site(stem: &str) -> Result<Fleet> {
    Fleet::on(&planes::openstack().await?, stem, json!({})).await
}

#[tokio::test]
async fn reservations_reach_dns_the_inventory_and_the_pod() -> Result<()> {
    let site = site("ipam").await?;
    let mut operator = site.start().await?;
    site.put_all([networked("web"), deployment("run", &["web"])]).await?;
    site.tells(NodeSet, "web", "NodeSetIPReservationReady", "no NetConfig CR exists yet").await?;

    site.apply(dataplane::NETWORK).await?;
    site.appears(Foreign::IpSet, "web-2").await?;
    site.reaches(NodeSet, "web", "NodeSetIPReservationReady", "False/Requested/Info").await?;
    assert_eq!(site.runs().await?, NONE);

    let _ipam = dataplane::ipam(site.scope());
    let job = site.begin("run", "first-run-web").await?;
    assert_eq!(pod(&job)["dnsPolicy"], "None");
    let resolver = json!({"nameservers": ["10.96.0.53"], "searches": ["ctlplane.example.com"]});
    assert_eq!(pod(&job)["dnsConfig"], resolver);
    let hosts = &site.inventory("web").await?["hosts"];
    assert_eq!(hosts["web-1"]["ctlplane_ip"], "10.10.0.11");
    assert_eq!(hosts["web-2"]["ctlplane_ip"], "10.10.16.1");
    assert_eq!(hosts["web-2"]["storage_vlan_id"], 21);
    assert_eq!(hosts["web-2"]["canonical_hostname"], "web-2.ctlplane.example.com");
    let records = site.get(Foreign::DnsData, "web").await?;
    let record = item(&records["spec"]["hosts"], "ip", "10.10.0.11");
    assert_eq!(record["hostnames"], json!(["web-1.ctlplane.example.com"]));
    site.check_readoption(Foreign::DnsData, "web").await?;
    site.check_readoption(Foreign::IpSet, "web-2").await?;

    site.succeed(&["first-run-web", "second-run-web"]).await?;
    site.ready("web").await?;
    site.put(networked("web").spec(json!({"nodes": {"web-2": null}}))).await?;
    let web = site.set_up("web").await?;
    assert_eq!(keys(&web["status"]["allIPs"]), ["web-1"]);
    assert_eq!(site.names(Foreign::IpSet).await?, ["web-1"]);
    assert_eq!(items(&site.get(Foreign::DnsData, "web").await?["spec"]["hosts"]).len(), 2);
    assert_eq!(site.runs().await?.len(), 2);
    assert_eq!(operator.writes_after_restart(2).await?, []);
    Ok(())
}

#[tokio::test]
async fn machines_are_provisioned_before_the_run_and_a_new_one_is_drift() -> Result<()> {
    let site = site("metal").await?;
    let _stand_ins = [dataplane::ipam(site.scope()), dataplane::jobs(site.scope())];
    site.apply(dataplane::NETWORK).await?;
    let _operator = site.start().await?;
    let template = json!({"ctlplaneInterface": "eth0", "cloudUserName": "metal"});
    let spec = json!({"preProvisioned": false, "baremetalSetTemplate": template});
    site.put_all([networked("web").spec(spec), deployment("run", &["web"])]).await?;

    site.reaches(NodeSet, "web", "InputReady", "False/Error/Error").await?;
    site.put(ssh_secret("ssh").with(json!({"stringData": {"authorized_keys": "public"}}))).await?;
    let set = site.appears(Foreign::BaremetalSet, "web").await?;
    assert_eq!(set["spec"]["deploymentSSHSecret"], "ssh");
    assert_eq!(set["spec"]["baremetalHosts"]["web-1"]["ctlPlaneIP"], "10.10.16.1/16");
    assert_eq!(set["spec"]["baremetalHosts"]["web-1"]["ctlplaneGateway"], "10.10.0.1");
    site.reaches(NodeSet, "web", "NodeSetBaremetalProvisionReady", "False/Requested/Info").await?;
    assert_eq!(site.runs().await?, NONE);

    let _baremetal = dataplane::baremetal(site.scope());
    let run = site.deployed("run").await?;
    let deployed = &run["status"]["bmhRefHashes"]["web"];
    assert!(deployed.is_string(), "{run}");
    assert_eq!(site.ready("web").await?["status"]["deployedBmhHash"], *deployed);
    assert_eq!(site.inventory("web").await?["vars"]["ansible_user"], "metal");
    site.check_readoption(Foreign::BaremetalSet, "web").await?;

    let replaced = json!({"baremetalHosts": {"web-1": {"bmhRef": "spare"}}});
    site.patch_status(Foreign::BaremetalSet, "web", replaced).await?;
    site.tells(NodeSet, "web", "Ready", "waiting for OpenStackDataPlaneDeployment").await?;
    assert_eq!(site.runs().await?.len(), 2);
    Ok(())
}

pub async fn put_version(site: &Fleet, name: &str, version: &str) -> Result<()> {
    let spec = json!({"targetVersion": version});
    site.put(Manifest::new(Foreign::OpenStackVersion, name).spec(spec)).await?;
    let images = json!({
        "ansibleeeImage": format!("runner:{version}"),
        "ovnControllerImage": format!("ovn:{version}"),
    });
    site.patch_status(Foreign::OpenStackVersion, name, json!({"containerImages": images}))
        .await
        .map(drop)
}

#[tokio::test]
async fn the_version_chooses_images_and_an_update_records_it() -> Result<()> {
    let site = site("version").await?;
    let _jobs = dataplane::jobs(site.scope());
    put_version(&site, "openstack", "1").await?;
    let fields = json!({"containerImageFields": ["OvnControllerImage", "UnknownImage"]});
    let own = json!({"openStackAnsibleEERunnerImage": "own:1"});
    site.put_all([service("first").spec(fields).spec(own), service("update")]).await?;
    let _operator = site.start().await?;

    site.put_all([node_set("web"), deployment("run", &["web"])]).await?;
    let run = site.deployed("run").await?;
    assert_eq!(run["status"]["containerImages"], json!({"OvnControllerImage": "ovn:1"}));
    assert_eq!(container(&site.get(Job, "first-run-web").await?)["image"], "own:1");
    assert_eq!(container(&site.get(Job, "second-run-web").await?)["image"], "runner:1");
    let web = site.ready("web").await?;
    assert_eq!(web["status"]["containerImages"], run["status"]["containerImages"]);
    assert!(web["status"]["deployedVersion"].is_null(), "{web}");

    put_version(&site, "openstack", "2").await?;
    site.put(deployment("minor", &["web"]).spec(json!({"servicesOverride": ["update"]}))).await?;
    site.wait(NodeSet, "web", "to be at 2", |web| web["status"]["deployedVersion"] == "2").await?;
    assert_eq!(site.inventory("web").await?["vars"]["edpm_ovn_controller_agent_image"], "ovn:2");
    site.assert_inventory_preceded("web", "update-minor-web")?;

    put_version(&site, "another", "3").await?;
    site.reaches(NodeSet, "web", "SetupReady", "False/Error/Error").await?;
    assert_eq!(site.runs().await?.len(), 3);
    Ok(())
}

#[tokio::test]
async fn tls_must_agree_with_the_control_plane() -> Result<()> {
    let site = site("control").await?;
    let _jobs = dataplane::jobs(site.scope());
    let control_plane = |enabled: bool| {
        Manifest::new(Foreign::OpenStackControlPlane, "openstack")
            .spec(json!({"tls": {"podLevel": {"enabled": enabled}}}))
    };
    site.put_all([control_plane(false), node_set("web"), deployment("run", &["web"])]).await?;
    let _operator = site.start().await?;
    site.reaches(Deployment, "run", "SetupReady", "False/Error/Error").await?;
    assert_eq!(site.runs().await?, NONE);

    site.put(control_plane(true)).await?;
    assert!(condition(&site.deployed("run").await?, "SetupReady").is_null());
    Ok(())
}

#[tokio::test]
async fn the_default_services_come_with_a_node_set_and_are_put_back() -> Result<()> {
    let values = json!({"defaultServices": true});
    let site = Fleet::on(&planes::openstack().await?, "defaults", values).await?;
    let mut operator = site.start().await?;
    site.put_all([node_set("db"), node_set("web")]).await?;
    site.set_up("db").await?;
    site.set_up("web").await?;
    assert_eq!(site.names(Service).await?.len(), 2 + 36);

    let shipped = site.get(Service, "bootstrap").await?["spec"].take();
    let edit = json!({"spec": {"playbook": "other", "role": "extra"}});
    site.patch(Service, "bootstrap", edit).await?;
    site.wait(Service, "bootstrap", "to be reset", |seen| seen["spec"] == shipped).await?;
    site.delete(Service, "nova").await?;
    assert!(site.appears(Service, "nova").await?["metadata"]["ownerReferences"].is_null());
    assert_eq!(site.runs().await?, NONE);
    assert_eq!(operator.writes_after_restart(2).await?, []);
    Ok(())
}
