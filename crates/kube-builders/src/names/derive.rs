use sha2::{Digest as _, Sha224, Sha256};

use super::{MAX_LABEL_LENGTH, NameRule};

/// A volume name for `name`: itself if it is a DNS label, else its [`hashed_volume_name`].
///
/// ```
/// use kube_builders::names::volume_name;
///
/// assert_eq!(volume_name("cm", "settings-0"), "settings-0");
/// assert_eq!(
///     volume_name("cm", "kube-root-ca.crt-0"),
///     "cm8ca88b510c1c35b99f612414d521fa20884080b473823c54415e2092",
/// );
/// ```
#[must_use]
pub fn volume_name(prefix: &str, name: &str) -> String {
    if NameRule::DnsLabel.allows(name) { name.to_owned() } else { hashed_volume_name(prefix, name) }
}

/// `prefix`, then the 56 hex digits of the SHA-224 of `name`.
///
/// Only the first seven bytes of `prefix` are used, which is what fits in a DNS label.
///
/// ```
/// use kube_builders::names::hashed_volume_name;
///
/// let name = hashed_volume_name("sec", "tls");
/// assert!(name.starts_with("sec") && name.len() == 59);
/// ```
#[must_use]
pub fn hashed_volume_name(prefix: &str, name: &str) -> String {
    let hash = hex::encode(Sha224::digest(name));
    format!("{}{hash}", first_bytes(prefix, MAX_LABEL_LENGTH - hash.len()))
}

/// `name`, shortened if need be to the 63 bytes that a Job's name may have.
///
/// A longer name is cut to 54 bytes and loses any trailing `-` and `.`. Then come `-` and eight hex
/// digits of the SHA-256 of the whole name, so names that differ only at the end stay apart.
///
/// ```
/// use kube_builders::names::job_name;
///
/// assert_eq!(job_name("backup-monday"), "backup-monday");
/// assert_eq!(job_name(&"backup".repeat(20)).len(), 63);
/// ```
#[must_use]
pub fn job_name(name: &str) -> String {
    if name.len() <= MAX_LABEL_LENGTH {
        return name.to_owned();
    }
    let suffix = format!("-{}", hex::encode(&Sha256::digest(name)[..4]));
    let stem = first_bytes(name, MAX_LABEL_LENGTH - suffix.len());
    format!("{}{suffix}", stem.trim_end_matches(['-', '.']))
}

fn first_bytes(text: &str, most: usize) -> &str {
    &text[..text.floor_char_boundary(most)]
}
