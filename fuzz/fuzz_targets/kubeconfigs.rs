//! A kubeconfig that passes runs no program and reads no file, and a refusal quotes no credential.

#![no_main]

use toolchain_operator::fuzzing::check_kubeconfig;

/// Every credential in the seeds holds this.
const CREDENTIAL: &str = "hunter2";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match check_kubeconfig(bytes) {
    Err(refusal) => assert!(!refusal.contains(CREDENTIAL), "{refusal}"),
    Ok(access) => {
        for user in access.kubeconfig.auth_infos.iter().flat_map(|named| &named.auth_info) {
            assert!(user.exec.is_none() && user.auth_provider.is_none());
            assert_eq!([&user.token_file, &user.client_certificate, &user.client_key], [&None; 3]);
        }
        for cluster in access.kubeconfig.clusters.iter().flat_map(|named| &named.cluster) {
            assert_eq!(cluster.certificate_authority, None);
            assert_eq!(cluster.server.as_ref(), Some(&access.target.server));
        }
        let server = access.target.server.to_ascii_lowercase();
        assert!(server.starts_with("https://") && !server.contains('@'), "{server}");
    }
});
