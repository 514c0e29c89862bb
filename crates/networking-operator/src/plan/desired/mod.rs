//! Checks a whole document, and turns it into what the zone should hold.

mod expression;
mod records;
mod rules;

use kube_builders::names::NameRule;
use operator_runtime::{Problem, given};

pub use self::rules::WantedRule;
use super::entry::{Entry, host};
use super::findings::{Trouble, bounded};
use super::{credentials, reason};
use crate::api::{Adoption, KeyType, NetworkingSpec, Unknown, ZONE_KIND, ZoneDocument};

const VALIDITIES: [i64; 7] = [7, 30, 90, 365, 730, 1095, 5475];
/// Where the zone's fields are, in the document.
pub(super) const ROOT: &str = "networking.spec";

#[derive(Clone, Debug)]
pub struct Desired {
    pub domain: String,
    pub zone_id: Option<String>,
    pub owner_id: Option<String>,
    pub adoption: Adoption,
    pub records: Vec<Entry>,
    /// In the order in which they must run.
    pub rules: Vec<WantedRule>,
    pub certificate: Option<WantedCertificate>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WantedCertificate {
    pub domain: String,
    pub namespace: String,
    pub secret_name: String,
    pub key_type: KeyType,
    pub validity_days: i64,
    pub format_version: String,
}

/// What is found on the way through a document.
#[derive(Default)]
struct Remarks {
    errors: Vec<String>,
    warnings: Vec<String>,
}

impl Remarks {
    fn error(&mut self, field: &str, text: impl AsRef<str>) {
        self.errors.push(format!("{field} {}", text.as_ref()));
    }

    fn warn(&mut self, field: &str, text: impl AsRef<str>) {
        self.warnings.push(format!("{field} {}", text.as_ref()));
    }

    fn unknown(&mut self, field: &str, unknown: &Unknown) {
        for key in unknown.keys() {
            self.warn(field, format!("has the unknown key {key:?}, which is ignored"));
        }
    }
}

impl Desired {
    pub fn of(document: &NetworkingSpec) -> Result<Self, Trouble> {
        let (zone, mut remarks) = (&document.networking.spec, Remarks::default());
        if let Some(kind) = given(&document.networking.kind).filter(|kind| *kind != ZONE_KIND) {
            remarks.error("networking.kind", format!("is {kind:?}, and must be {ZONE_KIND}"));
        }
        let domain = host(given(&zone.domain).unwrap_or_default());
        if !domain.contains('.') || !is_host_name(&domain) {
            let text = format!("is {domain:?}; give the name of the zone, such as example.com");
            remarks.error(&format!("{ROOT}.domain"), text);
            // Every name below would be reported too.
            return Err(invalid(remarks.errors));
        }
        check_ids(&document.networking, &mut remarks);
        remarks.errors.extend(credentials::sources(&zone.credentials).err());
        let records = records::wanted(zone, &domain, &mut remarks);
        let rules = rules::wanted(zone, &domain, &mut remarks);
        let certificate = certificate(&document.networking, &domain, &mut remarks);
        if !remarks.errors.is_empty() {
            return Err(invalid(remarks.errors));
        }
        warn_of_ignored_keys(document, &mut remarks);
        Ok(Self {
            domain,
            zone_id: given(&zone.zone_id).map(String::from),
            owner_id: given(&zone.owner_id).map(String::from),
            adoption: zone.adoption.unwrap_or_default(),
            records,
            rules,
            certificate,
            warnings: remarks.warnings,
        })
    }

    /// What is wanted once the resource is being deleted.
    #[must_use]
    pub fn emptied(self) -> Self {
        Self { records: Vec::new(), rules: Vec::new(), certificate: None, ..self }
    }
}

fn invalid(errors: Vec<String>) -> Trouble {
    Trouble::new(reason::INVALID_SPEC, Problem::invalid(bounded(errors, 10).join(". ")))
}

/// For a name that has been through [`host`].
fn is_host_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let is_label = |label: &str| (1..=63).contains(&label.len()) && label.chars().all(is_allowed);
    name.len() <= 253 && name.split('.').all(is_label)
}

fn check_ids(ZoneDocument { spec, .. }: &ZoneDocument, remarks: &mut Remarks) {
    let is_id = |id: &str, limit| {
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        id.len() <= limit && id.chars().all(is_allowed)
    };
    if let Some(id) = given(&spec.owner_id).filter(|id| !is_id(id, 32)) {
        let text = format!("is {id:?}; use at most 32 lower-case letters, digits and `-`");
        remarks.error(&format!("{ROOT}.ownerId"), text);
    }
    if given(&spec.zone_id).is_some_and(|id| !is_id(id, 64)) {
        let text = "is no zone id; copy it from the zone's overview page, or leave it out";
        remarks.error(&format!("{ROOT}.zoneId"), text);
    }
}

fn certificate(
    document: &ZoneDocument,
    domain: &str,
    remarks: &mut Remarks,
) -> Option<WantedCertificate> {
    let given = Some(&document.spec.origin_certificate).filter(|it| it.is_enabled())?;
    let wanted = WantedCertificate {
        domain: domain.into(),
        namespace: given.namespace().into(),
        secret_name: given.secret_name().into(),
        key_type: given.key_type.unwrap_or_default(),
        validity_days: given.validity_days.filter(|days| *days != 0).unwrap_or(365),
        format_version: document.format_version().into(),
    };
    let field = |name: &str| format!("{ROOT}.originCertificate.{name}");
    for (field, value, rule, what) in [
        (field("namespace"), &wanted.namespace, NameRule::DnsLabel, "a namespace's name"),
        (field("secretName"), &wanted.secret_name, NameRule::DnsSubdomain, "a Secret's name"),
        (
            "networking.version".into(),
            &wanted.format_version,
            NameRule::LabelValue,
            "a label's value",
        ),
    ] {
        if !rule.allows(value) {
            remarks.error(&field, format!("is {value:?}, which can't be {what}"));
        }
    }
    if !VALIDITIES.contains(&wanted.validity_days) {
        let text = format!("is {}, and must be one of {VALIDITIES:?}", wanted.validity_days);
        remarks.error(&field("validityDays"), text);
    }
    Some(wanted)
}

fn warn_of_ignored_keys(document: &NetworkingSpec, remarks: &mut Remarks) {
    let zone = &document.networking.spec;
    remarks.unknown("the document", &document.unknown);
    remarks.unknown("spec", &document.spec.unknown);
    remarks.unknown("networking", &document.networking.unknown);
    remarks.unknown(ROOT, &zone.unknown);
    remarks.unknown(&format!("{ROOT}.credentials"), &zone.credentials.unknown);
    remarks.unknown(&format!("{ROOT}.originCertificate"), &zone.origin_certificate.unknown);
    for (index, group) in zone.groups.iter().enumerate() {
        remarks.unknown(&format!("{ROOT}.groups[{index}]"), &group.unknown);
    }
}
