use kube_builders::names::{NameRule, hashed_volume_name, job_name, volume_name};

#[test]
fn a_volume_name_of_63_bytes_is_kept() {
    for name in ["a".repeat(61) + "-9", "s".repeat(44) + "-combined-ca-bundle"] {
        assert_eq!(volume_name("cm", &name), name);
    }
}

#[test]
fn other_volume_names_are_hashed() {
    let certificates = "openstack-edpm-compute-cell1-telemetry-power-monitoring-default-certs-0";
    for (prefix, name, hash) in [
        ("cm", "a".repeat(61) + "-10", "fec6735e6cfc6c3bbce2286e107c0557cad9f0ddbb744c359089880f"),
        ("cm", "a".repeat(62) + "-0", "859eaac51f3f87d9f617aab43efad06f3bfbecc27071929a095b6dfb"),
        ("sec", "a".repeat(62) + "-0", "859eaac51f3f87d9f617aab43efad06f3bfbecc27071929a095b6dfb"),
        (
            "cacert",
            "s".repeat(45) + "-combined-ca-bundle",
            "73a49ab83797ecc843bf131ba0c34c8733cf4208314cafd2043fd566",
        ),
        ("cert", certificates.into(), "060511d234a7ebb087c51f03d4b610d7f7a531c67c145d21c26ea771"),
        (
            "cm",
            "kube-root-ca.crt-0".into(),
            "8ca88b510c1c35b99f612414d521fa20884080b473823c54415e2092",
        ),
    ] {
        assert_eq!(volume_name(prefix, &name), format!("{prefix}{hash}"));
    }
    assert_eq!(volume_name("cert", "myKey"), hashed_volume_name("cert", "myKey"));
}

#[test]
fn a_long_prefix_still_gives_a_dns_label() {
    assert!(NameRule::DnsLabel.allows(&hashed_volume_name("certificates", "a")));
}

#[test]
fn long_job_names_are_cut_and_hashed() {
    for (name, wanted) in [
        (
            "configure-network-edpm-deployment-pre-ceph-openstack-edpm-cell1",
            "configure-network-edpm-deployment-pre-ceph-openstack-edpm-cell1",
        ),
        (
            "configure-network-edpm-deployment-pre-ceph-openstack-edpm-cell12",
            "configure-network-edpm-deployment-pre-ceph-openstack-e-11620255",
        ),
        (
            "telemetry-power-monitoring-edpm-deployment-post-ceph1-openstack-edpm",
            "telemetry-power-monitoring-edpm-deployment-post-ceph1-30d9c7ee",
        ),
    ] {
        assert_eq!(job_name(name), wanted);
    }
}

#[test]
fn a_job_name_is_never_cut_inside_a_character() {
    assert!(
        job_name(&format!("a{}", "é".repeat(40))).starts_with(&format!("a{}-", "é".repeat(26)))
    );
}

#[test]
fn each_rule_draws_its_own_line() {
    for (rule, good, bad) in [
        (NameRule::DnsLabel, ["1a", "a--b"], ["", "a.b", "a-", "A"]),
        (NameRule::Rfc1035Label, ["a", "a-1"], ["", "1a", "a-", "é"]),
        (NameRule::DnsSubdomain, ["1.a", "a-b.c"], ["", "a..b", "a-.b", "a."]),
        (NameRule::LabelKey, ["A_b", "a.io/B"], ["", "A.io/b", "a/b/c", "/a"]),
        (NameRule::LabelValue, ["", "A.b_c"], ["_a", "a/b", "a b", "a-"]),
        (NameRule::AnnotationKey, ["A.io/b", "a"], ["", "a/", "a_b/c", "a b"]),
        (NameRule::PortName, ["8a", "a-b"], ["", "80", "a--b", "sixteen-letters-"]),
        (NameRule::DataKey, [".a", "a..b"], ["", ".", "..a", "a/b"]),
        (NameRule::EnvName, ["1 a.b", "~"], ["", "a=b", "é", "a\n"]),
        (NameRule::PathSegment, ["system:A b", "..."], ["", "..", "a/b", "a%"]),
    ] {
        assert_eq!(good.map(|name| rule.allows(name)), [true; 2], "{rule:?}");
        assert_eq!(bad.map(|name| rule.allows(name)), [false; 4], "{rule:?}");
    }
}
