//! The `Networking` API. Comments on fields become `kubectl explain` and the field reference.
//!
//! The schema has no enums, bounds or defaults on upstream's fields, so that it takes every object
//! that upstream's does. The operator checks them and reports in status.

mod networking;
mod status;
mod unset;
mod zone;

pub use networking::*;
pub use status::*;
pub use unset::Unknown;
pub use zone::*;

/// The only value of `networking.kind`.
pub const ZONE_KIND: &str = "networking.caos.ch/LegacyCloudflare";
/// Holds a resource with `deletionPolicy: Delete` until its records and rules are gone.
pub const FINALIZER: &str = "quintet-operators.dev/cloudflare-zone";

#[cfg(test)]
mod tests {
    use kube::CustomResourceExt;
    use serde_json::{Value, json};

    use super::*;

    fn read(document: Value) -> NetworkingSpec {
        serde_json::from_value(document).unwrap()
    }

    #[test]
    fn null_and_empty_collections_mean_unset() {
        for empty in [json!(null), json!([]), json!({})] {
            let zone =
                json!({"rules": empty, "credentials": {"user": empty, "existinguser": empty}});
            let document = json!({"spec": {"tolerations": empty, "nodeSelector": empty},
                "networking": {"spec": zone}});
            assert_eq!(read(document), NetworkingSpec::default());
        }
    }

    #[test]
    fn both_spellings_of_toleration_seconds_are_read() {
        let tolerations = json!([{"tolerationSeconds": 1}, {"tolerationseconds": 2}, {"key": "k"}]);
        let read = read(json!({"spec": {"tolerations": tolerations}})).spec.pod_tolerations();
        let seconds: Vec<_> = read.iter().map(|it| it.toleration_seconds).collect();
        assert_eq!(seconds, [Some(1), Some(2), None]);
    }

    #[test]
    fn unknown_fields_survive_a_round_trip_and_the_schema() {
        let document =
            json!({"networking": {"spec": {"rules": [{"filters": [{"x": [1]}]}], "y": 2}}});
        assert_eq!(serde_json::to_value(read(document.clone())).unwrap(), document);
        let crd = serde_json::to_value(Networking::crd()).unwrap();
        let root = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"];
        let zone = &root["spec"]["properties"]["networking"]["properties"]["spec"];
        assert_eq!(zone["x-kubernetes-preserve-unknown-fields"], true);
        assert!(!root["spec"].to_string().contains("\"default\":"));
    }

    #[test]
    fn ssl_is_a_boolean_with_or_without_quotes() {
        let ssl = |value| Filter { ssl: Some(value), ..Default::default() }.wants_ssl();
        let read = [json!("true"), json!(true), json!("false"), json!(false), json!("")].map(ssl);
        assert_eq!(read, [Some(true), Some(true), Some(false), Some(false), None]);
    }
}
