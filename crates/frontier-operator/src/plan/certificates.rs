//! Whether frontier could load a key pair and a CA. No error quotes the material.

use k8s_openapi::jiff::Timestamp;
use ring::rand::SystemRandom;
use ring::signature::{
    ECDSA_P256_SHA256_ASN1_SIGNING, ECDSA_P384_SHA384_ASN1_SIGNING, EcdsaKeyPair,
    EcdsaSigningAlgorithm, Ed25519KeyPair, KeyPair,
};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use x509_parser::oid_registry::{OID_EC_P256, OID_NIST_EC_P384, OID_NIST_EC_P521, OID_SIG_ED25519};
use x509_parser::prelude::{FromDer, SubjectPublicKeyInfo, X509Certificate};
use x509_parser::public_key::PublicKey;

/// The expiry of the first certificate, if `key` is its key.
pub fn check_pair(chain: &[u8], key: &[u8]) -> Result<Timestamp, &'static str> {
    const NO_CERTIFICATE: &str = "tls.crt is not a PEM certificate";
    let leaf = CertificateDer::from_pem_slice(chain).map_err(|_| NO_CERTIFICATE)?;
    let (_, leaf) = X509Certificate::from_der(&leaf).map_err(|_| NO_CERTIFICATE)?;
    let key = PrivateKeyDer::from_pem_slice(key)
        .map_err(|_| "tls.key is not an unencrypted PEM private key")?;
    if !belong_together(leaf.public_key(), key.secret_der())? {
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

fn belong_together(public: &SubjectPublicKeyInfo, key: &[u8]) -> Result<bool, &'static str> {
    let point = &*public.subject_public_key.data;
    // Most key files hold their public half, which spares arithmetic that ring lacks for P-521.
    let is_embedded =
        |half: &[u8]| !half.is_empty() && key.windows(half.len()).any(|it| it == half);
    let curve = public.algorithm.parameters.as_ref().and_then(|curve| curve.as_oid().ok());
    Ok(match (public.parsed(), curve) {
        (Ok(PublicKey::RSA(rsa)), _) => is_embedded(rsa.modulus),
        (_, Some(curve)) if curve == OID_EC_P256 => {
            yields_point(&ECDSA_P256_SHA256_ASN1_SIGNING, key, point)
        }
        (_, Some(curve)) if curve == OID_NIST_EC_P384 => {
            yields_point(&ECDSA_P384_SHA384_ASN1_SIGNING, key, point)
        }
        (_, Some(curve)) if curve == OID_NIST_EC_P521 => is_embedded(point),
        _ if public.algorithm.algorithm == OID_SIG_ED25519 => {
            Ed25519KeyPair::from_pkcs8_maybe_unchecked(key)
                .is_ok_and(|pair| pair.public_key().as_ref() == point)
        }
        _ => return Err("the key of tls.crt is none of RSA, P-256, P-384, P-521 and Ed25519"),
    })
}

/// Works from the secret number alone, since Java leaves the public half out of a key file.
fn yields_point(curve: &'static EcdsaSigningAlgorithm, key: &[u8], point: &[u8]) -> bool {
    // SEC1's structure, which PKCS#8 wraps, opens with version 1 and then the number's octets.
    const OPENING: [u8; 4] = [0x02, 0x01, 0x01, 0x04];
    let length = point.len() / 2;
    let candidates = key.windows(OPENING.len() + 1 + length);
    let mut numbers = candidates.filter_map(|part| part.strip_prefix(&OPENING)?.get(1..));
    numbers.next().is_some_and(|number| {
        EcdsaKeyPair::from_private_key_and_public_key(curve, number, point, &SystemRandom::new())
            .is_ok()
    })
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
    fn a_key_file_may_lack_its_public_half() {
        let [(certificate, key), (_, other)] =
            [(); 2].map(|()| pair(&PKCS_ECDSA_P256_SHA256, 2040));
        let certificate = CertificateDer::from_pem_slice(certificate.as_bytes()).unwrap();
        let (_, certificate) = X509Certificate::from_der(&certificate).unwrap();
        let check_without_point = |key: &str| {
            let key = PrivateKeyDer::from_pem_slice(key.as_bytes()).unwrap();
            let (rest, _point) = key.secret_der().split_last_chunk::<65>().unwrap();
            belong_together(certificate.public_key(), rest)
        };
        assert_eq!(check_without_point(&key), Ok(true));
        assert_eq!(check_without_point(&other), Ok(false));
    }

    #[test]
    fn a_curve_that_frontier_cannot_load_is_refused() {
        let (certificate, key) = pair(&PKCS_ECDSA_P256_SHA256, 2040);
        let certificate = CertificateDer::from_pem_slice(certificate.as_bytes()).unwrap();
        let (_, certificate) = X509Certificate::from_der(&certificate).unwrap();
        let key = PrivateKeyDer::from_pem_slice(key.as_bytes()).unwrap();
        let mut public = certificate.public_key().clone();
        let secp256k1 = [0x06, 0x05, 0x2b, 0x81, 0x04, 0x00, 0x0a];
        public.algorithm.parameters = Some(FromDer::from_der(&secp256k1).unwrap().1);
        assert!(belong_together(&public, key.secret_der()).unwrap_err().contains("none of RSA"));
    }

    #[test]
    fn a_bundle_lasts_as_long_as_its_last_certificate() {
        let [early, late] = [2030, 9999].map(|year| pair(&PKCS_ED25519, year).0);
        let expiry = check_authority(format!("{late}a comment\n{early}").as_bytes()).unwrap();
        assert!(expiry.to_string().starts_with("9999-"));
        assert!(check_authority(b"not PEM").is_err());
    }
}
