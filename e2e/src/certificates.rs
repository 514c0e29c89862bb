//! Certificates made at run time, so that no key is ever committed.

use std::time::Duration;

use anyhow::Result;
use k8s_openapi::{ByteString, api::core::v1::Secret, jiff::Timestamp};
use kube::api::ObjectMeta;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DistinguishedName, DnType,
    ExtendedKeyUsagePurpose, IsCa, KeyPair, KeyUsagePurpose, date_time_ymd,
};

const YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// A certificate authority with a fresh key.
pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
}

/// A certificate with its key, and the authority that signed it, each as PEM.
#[derive(Clone, Debug)]
pub struct Pair {
    /// What a Secret holds as `tls.crt`.
    pub certificate: String,
    /// What a Secret holds as `tls.key`.
    pub key: String,
    /// What a Secret holds as `ca.crt`.
    pub authority: String,
}

impl Authority {
    /// An authority that is valid for ten years.
    pub fn new(name: &str) -> Result<Self> {
        Self::expiring(name, Timestamp::now() + 10 * YEAR)
    }

    /// An authority that expires at the given second, which may be past.
    pub fn expiring(name: &str, expiry: Timestamp) -> Result<Self> {
        let mut params = params(name, &[], expiry)?;
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
        Ok(Self { issuer: CertifiedIssuer::self_signed(params, KeyPair::generate()?)? })
    }

    /// The authority's own certificate, as PEM.
    pub fn certificate(&self) -> String {
        self.issuer.pem()
    }

    /// A server's pair for these DNS names or IP addresses, valid for a year.
    pub fn server(&self, hosts: &[&str]) -> Result<Pair> {
        self.server_expiring(hosts, Timestamp::now() + YEAR)
    }

    /// A server's pair that expires at the given second, which may be past.
    pub fn server_expiring(&self, hosts: &[&str], expiry: Timestamp) -> Result<Pair> {
        self.issue(params("server", hosts, expiry)?, ExtendedKeyUsagePurpose::ServerAuth)
    }

    /// A client's pair, valid for a year. Kubernetes reads `organization` as the user's group.
    pub fn client(&self, name: &str, organization: &str) -> Result<Pair> {
        let mut params = params(name, &[], Timestamp::now() + YEAR)?;
        params.distinguished_name.push(DnType::OrganizationName, organization);
        self.issue(params, ExtendedKeyUsagePurpose::ClientAuth)
    }

    fn issue(&self, mut params: CertificateParams, usage: ExtendedKeyUsagePurpose) -> Result<Pair> {
        params.extended_key_usages = vec![usage];
        let key = KeyPair::generate()?;
        let certificate = params.signed_by(&key, &self.issuer)?.pem();
        Ok(Pair { certificate, key: key.serialize_pem(), authority: self.certificate() })
    }
}

impl Pair {
    /// A `kubernetes.io/tls` Secret with `tls.crt`, `tls.key` and `ca.crt`, as cert-manager makes.
    pub fn secret(&self, name: &str) -> Secret {
        let data =
            [("tls.crt", &self.certificate), ("tls.key", &self.key), ("ca.crt", &self.authority)]
                .map(|(key, pem)| (key.to_owned(), ByteString(pem.clone().into_bytes())));
        Secret {
            metadata: ObjectMeta { name: Some(name.to_owned()), ..ObjectMeta::default() },
            type_: Some("kubernetes.io/tls".to_owned()),
            data: Some(data.into()),
            ..Secret::default()
        }
    }
}

fn params(name: &str, hosts: &[&str], expiry: Timestamp) -> Result<CertificateParams> {
    let hosts: Vec<String> = hosts.iter().map(ToString::to_string).collect();
    let mut params = CertificateParams::new(hosts)?;
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, name);
    let since_epoch = Duration::from_secs(expiry.as_second().try_into()?);
    params.not_after = date_time_ymd(1970, 1, 1) + since_epoch;
    Ok(params)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_certificate_has_its_issuer_and_the_chosen_expiry() {
        let expiry: Timestamp = "2020-02-03T04:05:06Z".parse().unwrap();
        let pair = Authority::new("test").unwrap().server_expiring(&["edge"], expiry).unwrap();
        let (_, pem) = x509_parser::pem::parse_x509_pem(pair.certificate.as_bytes()).unwrap();
        let certificate = pem.parse_x509().unwrap();
        assert_eq!(certificate.issuer().to_string(), "CN=test");
        assert_eq!(certificate.validity().not_after.timestamp(), expiry.as_second());
    }
}
