use serde_json::{Value, json};

use crate::plan::members::kubeconfig::{Access, Target, check};

fn checked(edit: impl FnOnce(&mut Value)) -> Result<Access, String> {
    let mut file = json!({
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "k", "user": "u", "namespace": "member"}}],
        "clusters": [{"name": "k", "cluster": {"server": "https://member.invalid:6443"}}],
        "users": [
            {"name": "u", "user": {"token": "hunter2"}},
            {"name": "unused", "user": {"exec": {"command": "hunter2"}}},
        ],
    });
    edit(&mut file);
    check(file.to_string().as_bytes())
}

#[test]
fn programs_and_files_are_refused_by_the_name_of_their_field() {
    let of_user = ["exec", "auth-provider", "tokenFile", "client-certificate", "client-key"];
    for (part, field) in
        of_user.map(|it| ("user", it)).into_iter().chain([("cluster", "certificate-authority")])
    {
        let error = checked(|file| file[format!("{part}s")][0][part][field] = json!("hunter2"))
            .err()
            .unwrap();
        assert!(
            error.starts_with(&format!("`{field}` is refused")) && !error.contains("hunter2"),
            "{error}"
        );
    }
}

#[test]
fn only_the_harmless_fields_of_the_current_context_reach_the_client() {
    let access =
        checked(|file| file["users"][0]["user"]["Exec"] = json!({"command": "x"})).unwrap();
    let users = serde_json::to_value(&access.kubeconfig.auth_infos).unwrap();
    assert_eq!(users, json!([{"name": "member", "user": {"token": "hunter2"}}]));
    assert_eq!((&*access.target.namespace, access.warnings.len()), ("member", 0));
}

#[test]
fn what_is_missing_or_malformed_is_named_and_never_quoted() {
    for (pointer, value, expected) in [
        ("/current-context", json!("hunter2"), "`current-context`"),
        ("/contexts/0/context/cluster", json!("hunter2"), "`cluster`"),
        ("/contexts/0/context/user", json!("hunter2"), "`user`"),
        ("/contexts/0/context/namespace", json!("hunter2/../x"), "`namespace`"),
        ("/clusters/0/cluster/server", json!("http://hunter2"), "not an https URL"),
        ("/clusters/0/cluster/server", json!(null), "not an https URL"),
        (
            "/clusters/0/cluster/server",
            json!("https://me:hunter2@member.invalid"),
            "may hold credentials",
        ),
        ("/users/0/user/token", json!(["hunter2"]), "token"),
    ] {
        let error = checked(|file| *file.pointer_mut(pointer).unwrap() = value).err().unwrap();
        assert!(error.contains(expected) && !error.contains("hunter2"), "{pointer}: {error}");
    }
    for text in ["", "hunter2", "token: [hunter2", "\u{0}"] {
        assert_eq!(check(text.as_bytes()).err().unwrap(), "it is not a kubeconfig in YAML or JSON");
    }
}

#[test]
fn no_namespace_and_no_verification_are_warnings() {
    let access = checked(|file| {
        file["contexts"][0]["context"]["namespace"] = json!("");
        file["clusters"][0]["cluster"]["insecure-skip-tls-verify"] = json!(true);
    });
    let Access { target, warnings, .. } = access.unwrap();
    assert_eq!(target.namespace, "default");
    assert_eq!(
        Vec::from_iter(warnings.iter().map(|it| it.0)),
        ["NoContextNamespace", "InsecureKubeconfig"]
    );
}

#[test]
fn targets_are_compared_without_regard_to_spelling() {
    let target = |server: &str, namespace: &str| Target {
        server: server.into(),
        namespace: namespace.into(),
    };
    assert!(target("https://A.invalid:443/", "x").is_same_as(&target("https://a.invalid", "x")));
    assert!(!target("https://a.invalid:6443", "x").is_same_as(&target("https://a.invalid", "x")));
    assert!(!target("https://a.invalid", "x").is_same_as(&target("https://a.invalid", "y")));
}
