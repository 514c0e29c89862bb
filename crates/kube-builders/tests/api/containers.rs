use kube_builders::{ProbeBuilder, Protocol, PullPolicy, SecurityContextBuilder, env};
use serde_json::json;

use crate::app;

#[test]
fn variables_keep_their_order_and_a_repeated_name_its_place() {
    let (container, _) = app()
        .env("Z", "first")
        .env("EMPTY", "")
        .env_from_field("NODE", "spec.nodeName")
        .env_from_config_map("MODE", "settings", "mode")
        .env_literal("LITERAL", "$(Z)")
        .env_from_secret("Z", "redis", "password")
        .build()
        .unwrap();
    assert_eq!(
        json!(container.env),
        json!([
            {"name": "Z", "valueFrom": {"secretKeyRef": {"name": "redis", "key": "password"}}},
            {"name": "EMPTY", "value": ""},
            {"name": "NODE", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}},
            {"name": "MODE", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "mode"}}},
            {"name": "LITERAL", "value": "$$(Z)"},
        ]),
    );
}

/// The documented expansion, in a container where every variable is defined as `!`.
fn expand(text: &str) -> String {
    if let Some(rest) = text.strip_prefix("$$") {
        format!("${}", expand(rest))
    } else if let Some((_, rest)) = text.strip_prefix("$(").and_then(|rest| rest.split_once(')')) {
        format!("!{}", expand(rest))
    } else {
        text.split_at_checked(1)
            .map_or_else(String::new, |(first, rest)| format!("{first}{}", expand(rest)))
    }
}

#[test]
fn expansion_undoes_escaping_for_every_short_text() {
    let mut texts = vec![String::new()];
    for _ in 0..7 {
        texts = texts
            .iter()
            .flat_map(|text| "$()a".chars().map(move |c| format!("{text}{c}")))
            .collect();
        for text in &texts {
            let escaped = env::escape(text);
            assert_eq!(expand(&escaped), *text);
            assert_eq!(escaped != *text, text.contains("$$") || text.contains("$("), "{text}");
        }
    }
}

#[test]
fn every_setting_reaches_the_container() {
    let (container, _) = app()
        .pull_policy(PullPolicy::Never)
        .command(["old"])
        .command(["run"])
        .arg("a")
        .args(["b"])
        .working_dir("/work")
        .port("dns-tcp", 53)
        .port("dns-tcp", 53)
        .protocol_port("dns", 53, Protocol::Udp)
        .envs_from_secret("a")
        .envs_from_config_map("b")
        .request("cpu", "0.5")
        .limit("cpu", "500m")
        .liveness_probe(
            ProbeBuilder::tcp(53).initial_delay_seconds(1).period_seconds(2).timeout_seconds(3),
        )
        .readiness_probe(
            ProbeBuilder::https("/", "dns-tcp").failure_threshold(4).success_threshold(5),
        )
        .startup_probe(ProbeBuilder::grpc(53))
        .pre_stop_exec(["drain"])
        .security_context(SecurityContextBuilder::restricted())
        .build()
        .unwrap();
    assert_eq!(
        json!(container),
        json!({
            "name": "app", "image": "app:1", "imagePullPolicy": "Never",
            "command": ["run"], "args": ["a", "b"], "workingDir": "/work",
            "ports": [
                {"name": "dns-tcp", "containerPort": 53, "protocol": "TCP"},
                {"name": "dns", "containerPort": 53, "protocol": "UDP"},
            ],
            "envFrom": [{"secretRef": {"name": "a"}}, {"configMapRef": {"name": "b"}}],
            "resources": {"requests": {"cpu": "0.5"}, "limits": {"cpu": "500m"}},
            "livenessProbe": {
                "tcpSocket": {"port": 53},
                "initialDelaySeconds": 1, "periodSeconds": 2, "timeoutSeconds": 3,
            },
            "readinessProbe": {
                "httpGet": {"scheme": "HTTPS", "path": "/", "port": "dns-tcp"},
                "failureThreshold": 4, "successThreshold": 5,
            },
            "startupProbe": {"grpc": {"port": 53}},
            "lifecycle": {"preStop": {"exec": {"command": ["drain"]}}},
            "securityContext": {
                "runAsNonRoot": true, "allowPrivilegeEscalation": false,
                "capabilities": {"drop": ["ALL"]},
            },
        }),
    );
}

#[test]
fn nothing_given_leaves_no_trace() {
    let (container, _) = app()
        .liveness_probe(ProbeBuilder::tcp(80))
        .liveness_probe(None)
        .resources(None)
        .envs([])
        .args(Vec::<String>::new())
        .when(false, |app| app.arg("never"))
        .with(None::<&str>, |app, path| app.working_dir(path))
        .build()
        .unwrap();
    assert_eq!(json!(container), json!({"name": "app", "image": "app:1"}));
}
