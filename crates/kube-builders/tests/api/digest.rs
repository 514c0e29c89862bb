use std::collections::BTreeMap;

use kube_builders::Digest;
use serde::Serialize;

#[test]
fn the_encoding_never_changes() {
    // printf '\0\0\0\0\0\0\0\2ab\0\0\0\0\0\0\0\1c' | sha256sum
    let wanted = "601d5476e2ccfe2c87a2bba7a322659734a05749d5b5aa781f513e4912db0d5f";
    assert_eq!(Digest::new().add("ab").add(b"c").finish(), wanted);
}

#[test]
fn an_empty_part_counts() {
    assert_ne!(Digest::new().add("a").add("").finish(), Digest::new().add("a").finish());
}

#[test]
fn a_value_is_its_json_with_sorted_keys() {
    #[derive(Serialize)]
    struct Unsorted {
        b: u8,
        a: [u8; 2],
    }
    let wanted = Digest::new().add(r#"{"a":[3,2],"b":1}"#).finish();
    assert_eq!(Digest::of(&Unsorted { b: 1, a: [3, 2] }).unwrap(), wanted);
}

#[test]
fn a_value_without_a_json_form_is_an_error() {
    assert!(Digest::of(&BTreeMap::from([((1, 2), 3)])).is_err());
}
