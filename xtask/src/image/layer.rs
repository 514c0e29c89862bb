//! The files of an operator's image.

use std::fs;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use e2e::cargo;

use super::oci::Files;

/// A member's kubeconfig may name no authority. networking-operator has its roots built in, and
/// the others call only their own cluster.
const NEEDS_ROOTS: &str = "toolchain-operator";

/// An uncompressed tar.
pub fn of(operator: &str, program: &[u8], time: u32) -> Result<Vec<u8>> {
    let mut files = Files::new(time);
    files.add(operator, 0o755, program)?;
    files.add("LICENSE", 0o644, &fs::read(cargo::workspace().join("LICENSE"))?)?;
    if operator == NEEDS_ROOTS {
        files.add("etc/ssl/certs/ca-certificates.crt", 0o644, roots().as_bytes())?;
    }
    files.finish()
}

/// Mozilla's, as Cargo.lock pins them.
fn roots() -> String {
    let mut pem = String::new();
    for root in webpki_root_certs::TLS_SERVER_ROOT_CERTS {
        pem += "-----BEGIN CERTIFICATE-----\n";
        for line in root.chunks(48) {
            BASE64_STANDARD.encode_string(line, &mut pem);
            pem.push('\n');
        }
        pem += "-----END CERTIFICATE-----\n";
    }
    pem
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(operator: &str) -> Vec<String> {
        let layer = of(operator, b"program", 0).unwrap();
        let mut tar = tar::Archive::new(layer.as_slice());
        let entries = tar.entries().unwrap().map(Result::unwrap);
        entries
            .map(|it| format!("{:o} {}", it.header().mode().unwrap(), it.path().unwrap().display()))
            .collect()
    }

    #[test]
    fn anyone_may_read_the_files_and_only_one_image_has_roots() {
        assert_eq!(listing("frontier-operator"), ["755 frontier-operator", "644 LICENSE"]);
        assert_eq!(
            listing(NEEDS_ROOTS)[2..],
            [
                "755 etc",
                "755 etc/ssl",
                "755 etc/ssl/certs",
                "644 etc/ssl/certs/ca-certificates.crt"
            ]
        );
    }
}
