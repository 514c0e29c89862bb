//! The Origin CA: a fresh authority that signs RSA and ECDSA requests.

use std::{mem, time::Duration};

use anyhow::Result;
use k8s_openapi::jiff::Timestamp;
use rcgen::{
    BasicConstraints, CertificateParams, CertificateSigningRequestParams, DnType,
    ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, PKCS_ECDSA_P256_SHA256, PKCS_ECDSA_P384_SHA384,
    SerialNumber, date_time_ymd,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    reply::{Outcome, Refusal, now, parse},
    zones::Zone,
};

const VALIDITIES: [u32; 7] = [7, 30, 90, 365, 730, 1095, 5475];
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) struct OriginCa {
    issuer: Issuer<'static, KeyPair>,
    issued: Vec<Certificate>,
    pub next_age: Duration,
}

/// A certificate that the Origin CA issued.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Certificate {
    /// Its serial number, in decimal.
    pub id: String,
    /// As PEM.
    pub certificate: String,
    /// The names that it is for.
    pub hostnames: Vec<String>,
    /// `origin-rsa` or `origin-ecc`.
    pub request_type: String,
    /// In days.
    pub requested_validity: u32,
    /// When it was revoked, if it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revoked_at: Option<String>,
    csr: String,
    expires_on: String,
    #[serde(skip)]
    zone_ids: Vec<String>,
}

#[derive(Deserialize)]
struct Order {
    csr: String,
    hostnames: Vec<String>,
    request_type: String,
    requested_validity: Option<u32>,
}

impl OriginCa {
    pub fn new() -> Result<Self> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "Stand-in Origin CA");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let issuer = Issuer::new(params, KeyPair::generate()?);
        Ok(Self { issuer, issued: Vec::new(), next_age: Duration::ZERO })
    }

    pub fn of_zone(&self, id: &str) -> impl Iterator<Item = &Certificate> {
        self.issued.iter().filter(move |it| it.zone_ids.iter().any(|zone| zone == id))
    }

    pub fn get(&mut self, id: &str) -> Outcome<&mut Certificate> {
        let found = self.issued.iter_mut().find(|certificate| certificate.id == id);
        found.ok_or_else(|| Refusal::new(404, 1101, "the certificate does not exist"))
    }

    pub fn revoke(&mut self, id: &str) -> Outcome<String> {
        match &mut self.get(id)?.revoked_at {
            Some(_) => Err(Refusal::bad_request(1014, "the certificate is revoked already")),
            revoked_at => Ok(revoked_at.insert(now()).clone()),
        }
    }

    pub fn issue(&mut self, body: &Value, zones: &[Zone]) -> Outcome<Certificate> {
        let Order { csr, hostnames, request_type, requested_validity } = parse(body)?;
        let requested_validity = requested_validity.unwrap_or(5475);
        if !VALIDITIES.contains(&requested_validity) {
            let message = format!("requested_validity must be one of {VALIDITIES:?}");
            return Err(Refusal::bad_request(1006, message));
        }
        let covers = |zone: &Zone, host: &String| {
            *host == zone.name || host.ends_with(&format!(".{}", zone.name))
        };
        let is_ours = |host| zones.iter().any(|zone| covers(zone, host));
        if hostnames.is_empty() || !hostnames.iter().all(is_ours) {
            return Err(Refusal::bad_request(1010, "a hostname is in no zone of this account"));
        }
        let covering = zones.iter().filter(|zone| hostnames.iter().any(|it| covers(zone, it)));
        let zone_ids = covering.map(|zone| zone.id.clone()).collect();

        let unusable = |error| Refusal::bad_request(1002, format!("the CSR is unusable: {error}"));
        let mut request = CertificateSigningRequestParams::from_pem(&csr).map_err(unusable)?;
        let curves = [&PKCS_ECDSA_P256_SHA256, &PKCS_ECDSA_P384_SHA384];
        let is_ecdsa = curves.contains(&request.public_key.algorithm());
        if request_type != if is_ecdsa { "origin-ecc" } else { "origin-rsa" } {
            return Err(Refusal::bad_request(1003, "request_type does not suit the CSR's key"));
        }

        // Only the key is taken from the request.
        request.params = CertificateParams::new(hostnames.clone()).map_err(unusable)?;
        let params = &mut request.params;
        let serial = fastrand::u64(1..u64::MAX >> 1);
        let start = Timestamp::now() - mem::take(&mut self.next_age);
        let end = start + DAY * requested_validity;
        let date = |time: Timestamp| {
            date_time_ymd(1970, 1, 1) + Duration::from_secs(time.as_second().unsigned_abs())
        };
        params.distinguished_name.push(DnType::CommonName, "Stand-in Origin Certificate");
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.serial_number = Some(SerialNumber::from(serial));
        (params.not_before, params.not_after) = (date(start), date(end));
        let issued = Certificate {
            id: serial.to_string(),
            certificate: request.signed_by(&self.issuer).map_err(unusable)?.pem(),
            hostnames,
            request_type,
            requested_validity,
            revoked_at: None,
            csr,
            expires_on: format!("{end:.0}"),
            zone_ids,
        };
        self.issued.push(issued.clone());
        // The API spells this time in two ways.
        Ok(Certificate { expires_on: end.strftime("%F %T +0000 UTC").to_string(), ..issued })
    }
}
