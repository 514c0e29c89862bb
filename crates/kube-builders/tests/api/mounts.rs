use kube_builders::names::hashed_volume_name;
use kube_builders::{ContainerBuilder, Mount, PodBuilder};
use serde_json::{Value, json};

use crate::{app, from_json, pod};

fn spec(pod: PodBuilder) -> Value {
    json!(pod.build().expect("the pod is valid").spec)
}

/// The volume that a container's mount refers to.
fn mounted(spec: &Value, container: usize, mount: usize) -> &Value {
    let name = &spec["containers"][container]["volumeMounts"][mount]["name"];
    let mut volumes = spec["volumes"].as_array().into_iter().flatten();
    volumes.find(|volume| volume["name"] == *name).expect("the mount has a volume")
}

#[test]
fn every_setting_reaches_the_volume_or_the_mount() {
    let key =
        Mount::secret("ssh").named("key").item("private", "id").default_mode(0o600).optional();
    let spec = spec(pod(app().mounts([
        key.at("/id").sub_path("id").read_only(),
        Mount::config_map("conf").item("a", "b").default_mode(0o444).optional().at("/conf"),
        Mount::projected("all")
            .secret("a")
            .config_map("b")
            .service_account_token("t", "vault")
            .default_mode(1)
            .at("/all"),
        Mount::empty_dir("tmp").in_memory().size_limit("1Mi").at("/tmp"),
        Mount::persistent_volume_claim("data").at("/data"),
        Mount::host_path("logs", "/var/log").at("/logs"),
    ])));
    assert_eq!(
        spec["containers"][0]["volumeMounts"][0],
        json!({"name": "key", "mountPath": "/id", "subPath": "id", "readOnly": true}),
    );
    let sources = json!([
        {"secret": {"name": "a"}},
        {"configMap": {"name": "b"}},
        {"serviceAccountToken": {"path": "t", "audience": "vault"}},
    ]);
    assert_eq!(
        spec["volumes"],
        json!([
            {"name": "key", "secret": {
                "secretName": "ssh", "defaultMode": 384, "optional": true,
                "items": [{"key": "private", "path": "id"}],
            }},
            {"name": "conf", "configMap": {
                "name": "conf", "defaultMode": 292, "optional": true,
                "items": [{"key": "a", "path": "b"}],
            }},
            {"name": "all", "projected": {"defaultMode": 1, "sources": sources}},
            {"name": "tmp", "emptyDir": {"medium": "Memory", "sizeLimit": "1Mi"}},
            {"name": "data", "persistentVolumeClaim": {"claimName": "data"}},
            {"name": "logs", "hostPath": {"path": "/var/log"}},
        ]),
    );
}

#[test]
fn a_repeated_mount_is_listed_once() {
    let tls = Mount::secret("tls").at("/tls");
    assert_eq!(spec(pod(app().mounts([tls.clone(), tls.clone()]))), spec(pod(app().mount(tls))));
}

#[test]
fn one_source_with_different_settings_gets_a_volume_for_each() {
    let keys = ["a", "b", "c", "d"];
    let mounts = keys.map(|key| Mount::secret("x").item(key, key).at(format!("/{key}")));
    let spec = spec(pod(app().mounts(mounts.clone()).mounts(mounts)));
    assert_eq!(spec["volumes"].as_array().unwrap().len(), keys.len());
    for (index, key) in keys.iter().enumerate() {
        assert_eq!(mounted(&spec, 0, index)["secret"]["items"][0]["key"], *key);
    }
}

#[test]
fn containers_share_equal_volumes_and_keep_others_apart() {
    let (secret, map) = (Mount::secret("x").at("/secret"), Mount::config_map("x").at("/map"));
    let second = ContainerBuilder::new("second", "app:1").mounts([map, secret.clone()]);
    let third = ContainerBuilder::new("third", "app:1").mount(secret.clone());
    let spec = spec(pod(app().mount(secret)).container(second).container(third));
    assert_eq!(mounted(&spec, 1, 0)["name"], hashed_volume_name("cm", "x"));
    assert_eq!(mounted(&spec, 1, 0)["configMap"]["name"], "x");
    assert_eq!(mounted(&spec, 1, 1)["secret"]["secretName"], "x");
    assert_eq!(mounted(&spec, 2, 0), mounted(&spec, 0, 0));
}

#[test]
fn a_users_own_volume_keeps_its_name_and_its_mount() {
    let container = app()
        .volume_mounts([from_json(json!({"name": "x", "mountPath": "/users"}))])
        .mount(Mount::secret("x").at("/ours"));
    let volume = json!({"name": "x", "emptyDir": {}});
    let spec = spec(PodBuilder::new().volumes([from_json(volume.clone())]).container(container));
    assert_eq!(*mounted(&spec, 0, 0), volume);
    assert_eq!(mounted(&spec, 0, 1)["name"], hashed_volume_name("sec", "x"));
}
