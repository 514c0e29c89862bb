use kube_builders::{
    AffinityBuilder, ConfigMapBuilder, DeploymentBuilder, JobBuilder, Peers,
    PodDisruptionBudgetBuilder, PodSecurityContextBuilder, Pods, RestartPolicy, RoleBindingBuilder,
    SecretBuilder, ServiceBuilder, ServicePortBuilder, ServiceType, controller_reference,
};
use serde_json::json;

use crate::{app, from_json, pod};

#[test]
fn a_deployment_holds_what_was_set_and_nothing_else() {
    let owner: k8s_openapi::api::batch::v1::Job =
        from_json(json!({"metadata": {"name": "o", "uid": "1"}}));
    let pod = pod(app())
        .security_context(
            PodSecurityContextBuilder::restricted().run_as_user(1).run_as_group(2).fs_group(3),
        )
        .termination_grace_period_seconds(0)
        .affinity(AffinityBuilder::new().prefer_apart_from(100, Peers::on_host("app", ["web"])));
    let deployment = DeploymentBuilder::new("web")
        .owned_by(controller_reference(&owner))
        .owned_by(controller_reference(&owner))
        .selector([("app", "web")])
        .replicas(None)
        .rolling_update(Pods::percent(25), 1)
        .pod(pod)
        .build()
        .unwrap();
    let peers = json!({
        "topologyKey": "kubernetes.io/hostname",
        "labelSelector": {"matchExpressions": [{"key": "app", "operator": "In", "values": ["web"]}]},
    });
    let pod_spec = json!({
        "containers": [{"name": "app", "image": "app:1"}],
        "terminationGracePeriodSeconds": 0,
        "securityContext": {
            "runAsNonRoot": true, "runAsUser": 1, "runAsGroup": 2, "fsGroup": 3,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "affinity": {"podAntiAffinity": {
            "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "podAffinityTerm": peers}],
        }},
    });
    assert_eq!(
        json!(deployment),
        json!({
            "apiVersion": "apps/v1", "kind": "Deployment",
            "metadata": {"name": "web", "ownerReferences": [{
                "apiVersion": "batch/v1", "kind": "Job", "name": "o", "uid": "1",
                "controller": true, "blockOwnerDeletion": true,
            }]},
            "spec": {
                "selector": {"matchLabels": {"app": "web"}},
                "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": 1}},
                "template": {"metadata": {"labels": {"app": "web"}}, "spec": pod_spec},
            },
        }),
    );
}

#[test]
fn selector_labels_win_in_either_order() {
    let pod = pod(app()).labels([("app", "users"), ("team", "a")]);
    let web = DeploymentBuilder::new("web");
    let selector_first = web.clone().selector([("app", "web")]).pod(pod.clone()).build().unwrap();
    assert_eq!(web.pod(pod).selector([("app", "web")]).build().unwrap(), selector_first);
    let labels = &json!(selector_first)["spec"]["template"]["metadata"]["labels"];
    assert_eq!(*labels, json!({"app": "web", "team": "a"}));
}

#[test]
fn a_required_node_label_narrows_every_alternative() {
    let required = "requiredDuringSchedulingIgnoredDuringExecution";
    let zone = |zone| json!({"key": "zone", "operator": "In", "values": [zone]});
    let terms = json!([{"matchExpressions": [zone("a")]}, {"matchExpressions": [zone("b")]}]);
    let affinity = AffinityBuilder::new()
        .node_affinity(Some(from_json(json!({required: {"nodeSelectorTerms": terms}}))))
        .require_node_label("disk", ["ssd"]);
    let disk = json!({"key": "disk", "operator": "In", "values": ["ssd"]});
    assert_eq!(
        json!(affinity.build())["nodeAffinity"][required]["nodeSelectorTerms"],
        json!([{"matchExpressions": [zone("a"), disk]}, {"matchExpressions": [zone("b"), disk]}]),
    );
}

#[test]
fn a_job_keeps_a_chosen_restart_policy() {
    let job = JobBuilder::new("once").pod(pod(app()).restart_policy(RestartPolicy::OnFailure));
    assert_eq!(
        json!(job.build().unwrap())["spec"]["template"]["spec"]["restartPolicy"],
        "OnFailure"
    );
}

#[test]
fn a_service_port_leads_to_the_same_number_unless_told_otherwise() {
    let service = ServiceBuilder::new("web")
        .service_type(ServiceType::NodePort)
        .publish_not_ready_addresses()
        .port("a", 80)
        .ports([ServicePortBuilder::new("b", 81).target_port("admin").node_port(30081)]);
    assert_eq!(
        json!(service.build().unwrap().spec),
        json!({"type": "NodePort", "publishNotReadyAddresses": true, "ports": [
            {"name": "a", "protocol": "TCP", "port": 80, "targetPort": 80},
            {"name": "b", "protocol": "TCP", "port": 81, "targetPort": "admin", "nodePort": 30081},
        ]}),
    );
}

#[test]
fn a_later_entry_wins_wherever_the_earlier_one_was() {
    let map = ConfigMapBuilder::new("map").entry("key", "text").binary_entry("key", [0xff]);
    let map = map.build().unwrap();
    assert_eq!(json!([map.data, map.binary_data]), json!([null, {"key": "/w=="}]));

    let secret = SecretBuilder::new("secret")
        .edit(|secret| secret.string_data = from_json(json!({"key": "old"})))
        .entry("key", "new");
    let secret = secret.build().unwrap();
    assert_eq!(json!([secret.string_data, secret.data]), json!([null, {"key": "bmV3"}]));
}

#[test]
fn a_budget_without_labels_covers_no_pod() {
    let budget = PodDisruptionBudgetBuilder::new("web").selector([("", ""); 0]).max_unavailable(1);
    assert_eq!(json!(budget.build().unwrap().spec), json!({"maxUnavailable": 1}));
}

#[test]
fn a_binding_spells_out_the_api_groups_that_the_server_would_add() {
    let group = "rbac.authorization.k8s.io";
    let binding = RoleBindingBuilder::for_cluster_role("readers", "view")
        .service_account("shop", "web")
        .user("ada");
    let binding = json!(binding.build().unwrap());
    assert_eq!(
        binding["roleRef"],
        json!({"apiGroup": group, "kind": "ClusterRole", "name": "view"})
    );
    assert_eq!(
        binding["subjects"],
        json!([
            {"kind": "ServiceAccount", "namespace": "shop", "name": "web"},
            {"kind": "User", "apiGroup": group, "name": "ada"},
        ]),
    );
}
