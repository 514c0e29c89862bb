//! Keys, signing requests and certificates.

use k8s_openapi::jiff::Timestamp;
use openssl::asn1::{Asn1Time, Asn1TimeRef};
use openssl::ec::{EcGroup, EcKey};
use openssl::error::ErrorStack;
use openssl::hash::MessageDigest;
use openssl::nid::Nid;
use openssl::pkey::{PKey, Private};
use openssl::rsa::Rsa;
use openssl::x509::{X509, X509NameBuilder, X509ReqBuilder};

use crate::api::KeyType;
use crate::cloudflare::Certificate;

/// The longest common name that X.509 allows.
const COMMON_NAME_LIMIT: usize = 64;

/// The first certificate of a PEM file.
#[derive(PartialEq)]
pub struct Leaf {
    certificate: X509,
    pub not_after: Timestamp,
    /// When a third of its life remains.
    pub renew_at: Timestamp,
}

impl Leaf {
    pub fn parse(pem: &[u8]) -> Option<Self> {
        let certificate = X509::from_pem(pem).ok()?;
        let (start, end) = (seconds(certificate.not_before())?, seconds(certificate.not_after())?);
        let at = |second| Timestamp::from_second(second).ok();
        Some(Self { certificate, not_after: at(end)?, renew_at: at(end - (end - start) / 3)? })
    }

    pub fn of(listed: &Certificate) -> Option<Self> {
        Self::parse(listed.certificate.as_ref()?.as_bytes())
    }

    pub fn has_key_in(&self, pem: &[u8]) -> bool {
        // Without a passphrase, OpenSSL would ask the terminal for one.
        let key = PKey::private_key_from_pem_passphrase(pem, b"");
        key.is_ok_and(|key| self.certificate.public_key().is_ok_and(|own| own.public_eq(&key)))
    }

    pub fn covers(&self, hostnames: &[String]) -> bool {
        let names = self.certificate.subject_alt_names();
        let names = Vec::from_iter(names.iter().flatten().filter_map(|name| name.dnsname()));
        hostnames.iter().all(|wanted| names.iter().any(|name| name.eq_ignore_ascii_case(wanted)))
    }
}

fn seconds(time: &Asn1TimeRef) -> Option<i64> {
    let since = Asn1Time::from_unix(0).ok()?.diff(time).ok()?;
    Some(i64::from(since.days) * 86400 + i64::from(since.secs))
}

/// A new private key and the request to sign it, both in PEM.
#[derive(Clone)]
pub struct KeyRequest {
    pub key: Vec<u8>,
    pub csr: String,
}

impl KeyRequest {
    pub fn generate(key_type: KeyType, domain: &str) -> Result<Self, ErrorStack> {
        let (pem, key): (_, PKey<Private>) = match key_type {
            KeyType::Rsa => {
                let key = Rsa::generate(2048)?;
                (key.private_key_to_pem()?, key.try_into()?)
            }
            KeyType::Ecdsa => {
                let key = EcKey::generate(&*EcGroup::from_curve_name(Nid::X9_62_PRIME256V1)?)?;
                (key.private_key_to_pem()?, key.try_into()?)
            }
        };
        // The names that count are sent beside the request.
        let common_name = &domain[..domain.floor_char_boundary(COMMON_NAME_LIMIT)];
        let mut subject = X509NameBuilder::new()?;
        subject.append_entry_by_nid(Nid::COMMONNAME, common_name)?;
        let mut request = X509ReqBuilder::new()?;
        request.set_subject_name(&subject.build())?;
        request.set_pubkey(&key)?;
        request.sign(&key, MessageDigest::sha256())?;
        Ok(Self { key: pem, csr: String::from_utf8_lossy(&request.build().to_pem()?).into() })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::thread;

    use super::*;

    /// An OpenSSL that was built without its locks crashes here.
    #[test]
    fn keys_can_be_made_on_several_threads() {
        let generate = || KeyRequest::generate(KeyType::Ecdsa, "example.com").unwrap().key;
        let threads = [(); 8].map(|()| thread::spawn(move || [(); 50].map(|()| generate())));
        let keys = threads.into_iter().flat_map(|it| it.join().unwrap());
        assert_eq!(BTreeSet::from_iter(keys).len(), 8 * 50);
    }
}
