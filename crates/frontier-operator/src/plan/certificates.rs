//! Whether frontier could load a key pair and a CA. No error quotes the material.

use k8s_openapi::jiff::Timestamp;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use x509_parser::prelude::{FromDer, X509Certificate};
use x509_parser::public_key::PublicKey;

/// The expiry of the first certificate, if `key` is its key.
pub fn check_pair(chain: &[u8], key: &[u8]) -> Result<Timestamp, &'static str> {
    const NO_CERTIFICATE: &str = "tls.crt is not a PEM certificate";
    let leaf = CertificateDer::from_pem_slice(chain).map_err(|_| NO_CERTIFICATE)?;
    let (_, leaf) = X509Certificate::from_der(&leaf).map_err(|_| NO_CERTIFICATE)?;
    let key = PrivateKeyDer::from_pem_slice(key)
        .map_err(|_| "tls.key is not an unencrypted PEM private key")?;
    if !belong_together(&leaf, &key) {
        return Err("tls.key is not the key of the first certificate in tls.crt");
    }
    Ok(expiry(&leaf))
}

/// The latest expiry in a bundle. Like frontier, it passes over entries that it can't read.
pub fn check_authority(bundle: &[u8]) -> Result<Timestamp, &'static str> {
    let entries = CertificateDer::pem_slice_iter(bundle).filter_map(Result::ok);
    let expiries =
        entries.filter_map(|der| X509Certificate::from_der(&der).ok().map(|(_, ca)| expiry(&ca)));
    expiries.max().ok_or("ca.crt holds no PEM certificate")
}

fn expiry(certificate: &X509Certificate) -> Timestamp {
    // The API takes no later second, and "never expires" is written as a later one.
    let latest = Timestamp::MAX.as_second();
    Timestamp::from_second(certificate.validity().not_after.timestamp().min(latest))
        .unwrap_or_default()
}

fn belong_together(certificate: &X509Certificate, key: &PrivateKeyDer) -> bool {
    let public = certificate.public_key();
    // RSA and EC key files hold their public half, whatever the size or the curve.
    let half = match public.parsed() {
        Ok(PublicKey::RSA(rsa)) => rsa.modulus,
        _ => &public.subject_public_key.data,
    };
    let is_embedded =
        !half.is_empty() && key.secret_der().windows(half.len()).any(|part| part == half);
    is_embedded || derived_public_key(key).is_some_and(|derived| derived == public.raw)
}

/// For Ed25519, whose files hold only the secret.
#[expect(deprecated, reason = "ring is the workspace's one TLS provider")]
fn derived_public_key(key: &PrivateKeyDer) -> Option<Vec<u8>> {
    let signer =
        rustls::crypto::ring::default_provider().key_provider.load_private_key(key.clone_key());
    Some(signer.ok()?.public_key()?.to_vec())
}

#[cfg(test)]
mod tests {
    use rcgen::{
        CertificateParams, KeyPair, PKCS_ECDSA_P256_SHA256, PKCS_ECDSA_P384_SHA384, PKCS_ED25519,
    };

    use super::*;

    fn pair(algorithm: &'static rcgen::SignatureAlgorithm, year: i32) -> (String, String) {
        let key = KeyPair::generate_for(algorithm).unwrap();
        let mut params = CertificateParams::default();
        params.not_after = rcgen::date_time_ymd(year, 12, 31);
        (params.self_signed(&key).unwrap().pem(), key.serialize_pem())
    }

    #[test]
    fn only_the_matching_key_passes() {
        for algorithm in [&PKCS_ECDSA_P256_SHA256, &PKCS_ECDSA_P384_SHA384, &PKCS_ED25519] {
            let ((certificate, key), (other, other_key)) =
                (pair(algorithm, 2040), pair(algorithm, 2040));
            let check = |chain: &str, key: &str| check_pair(chain.as_bytes(), key.as_bytes());
            let chain = format!("{certificate}{other}");
            assert_eq!(check(&chain, &key).unwrap().to_string(), "2040-12-31T00:00:00Z");
            assert!(check(&chain.replace('\n', "\r\n"), &key).is_ok());
            assert!(check(&chain, &other_key).unwrap_err().contains("not the key"));
            assert!(check(&key, &key).unwrap_err().starts_with("tls.crt"));
            assert!(check(&chain, &chain).unwrap_err().starts_with("tls.key"));
        }
    }

    #[test]
    fn a_bundle_lasts_as_long_as_its_last_certificate() {
        let [early, late] = [2030, 9999].map(|year| pair(&PKCS_ED25519, year).0);
        let expiry = check_authority(format!("{late}a comment\n{early}").as_bytes()).unwrap();
        assert!(expiry.to_string().starts_with("9999-"));
        assert!(check_authority(b"not PEM").is_err());
    }
}
