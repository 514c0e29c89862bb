//! Pure decisions: a document and listings in; changes and status out.

pub mod certificate;
pub mod credentials;
mod desired;
pub mod dns;
mod entry;
mod findings;
pub mod firewall;
mod mark;
mod report;
#[cfg(test)]
mod tests;
pub mod zone;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::jiff::Timestamp;
use operator_runtime::Problem;

use self::certificate::{CertificateChange, CertificatePlan};
pub use self::desired::{Desired, WantedCertificate};
use self::dns::NameChanges;
pub use self::findings::{Findings, Job, Note, Trouble, bounded, reason};
use self::findings::{JobFindings, Survey};
use self::firewall::RuleChange;
pub use self::mark::Owner;
use self::mark::Whose;
pub use self::report::report;
use crate::api::Adoption;
use crate::cloudflare::{Certificate, Record, Ruleset};

/// What one job knows.
#[derive(Clone, Debug)]
pub struct Seen<T> {
    pub listing: Result<Arc<T>, Trouble>,
    /// Why the job may not write now.
    pub restraint: Option<Trouble>,
    /// The names that someone else keeps changing back.
    pub contested: BTreeSet<String>,
}

impl<T> Seen<T> {
    pub fn new(listing: Result<T, Trouble>) -> Self {
        Self { listing: listing.map(Arc::new), restraint: None, contested: BTreeSet::new() }
    }
}

/// Everything that a decision rests on, beside the document.
#[derive(Clone)]
pub struct LiveZone {
    pub now: Timestamp,
    pub id: Option<String>,
    pub owner: Owner,
    pub records: Seen<Vec<Record>>,
    pub rules: Seen<Ruleset>,
    /// Whether Cloudflare answered the listing of rules with a 403, and we know of none of ours.
    pub may_do_without_rules: bool,
    pub certificates: Seen<Vec<Certificate>>,
    pub secret: Option<Secret>,
    pub revoke_after: Duration,
    pub is_dry_run: bool,
    /// Why nothing at all may be written.
    pub hold: Option<Trouble>,
}

/// The writes to make now, and what to say.
pub struct Decision {
    pub records: Vec<NameChanges>,
    pub rules: Vec<RuleChange>,
    pub certificate: Option<CertificateChange>,
    pub findings: Findings,
}

impl Decision {
    pub fn writes(&self, job: Job) -> bool {
        match job {
            Job::Dns => !self.records.is_empty(),
            Job::Firewall => !self.rules.is_empty(),
            Job::Certificate => self.certificate.is_some(),
        }
    }
}

pub fn decide(desired: &Desired, zone: &LiveZone) -> Decision {
    let idle = |reason, message| JobFindings {
        verdict: Ok((reason, message)),
        survey: Some(Survey::default()),
    };
    let (records, dns) =
        zone.settle(&zone.records, "The records are as listed", |records, left| {
            dns::plan(desired, &zone.owner, records, left)
        });
    let (rules, firewall) = if zone.may_do_without_rules && desired.rules.is_empty() {
        let message = "No rules are listed, and the credential may not read any";
        (Vec::new(), idle(reason::NOT_NEEDED, message))
    } else {
        zone.settle(&zone.rules, "The rules are as listed", |ruleset, left| {
            firewall::plan(desired, &zone.owner, &ruleset.rules, left)
        })
    };
    let (mut status, mut recheck_at) = (None, None);
    let (certificate, origin) = match &desired.certificate {
        None => (None, idle(reason::DISABLED, "No certificate is asked for")),
        Some(wanted) => {
            zone.settle(&zone.certificates, "The Secret holds a valid certificate", |all, left| {
                let plan: CertificatePlan =
                    certificate::plan(wanted, zone, zone.secret.as_ref(), all, left);
                (status, recheck_at) = (plan.status, plan.recheck_at);
                (plan.change, plan.survey)
            })
        }
    };
    let mut jobs = [dns, firewall, origin];
    if let Some(hold) = &zone.hold {
        jobs.iter_mut().for_each(|job| job.verdict = Err(hold.clone()));
    }
    let findings = Findings {
        jobs,
        zone_id: zone.id.clone(),
        owner_id: Some(zone.owner.0.clone()),
        certificate: status,
        warnings: desired.warnings.clone(),
        recheck_at,
    };
    Decision { records, rules, certificate, findings }
}

impl LiveZone {
    /// Plans one job, and lets its changes through only if they may be made now.
    fn settle<T, Changes: Default>(
        &self,
        seen: &Seen<T>,
        when_in_sync: &'static str,
        plan: impl FnOnce(&T, &BTreeSet<String>) -> (Changes, Survey),
    ) -> (Changes, JobFindings) {
        let (changes, survey) = match &seen.listing {
            Ok(listing) => plan(listing, &seen.contested),
            Err(trouble) => return (Changes::default(), JobFindings::blocked(trouble.clone())),
        };
        let may_write = !self.is_dry_run && self.hold.is_none() && seen.restraint.is_none();
        let restraint = seen.restraint.as_ref();
        let verdict = match shortfall(&survey, self.is_dry_run, restraint) {
            Some(trouble) => Err(trouble),
            None => Ok((reason::IN_SYNC, when_in_sync)),
        };
        let changes = if may_write { changes } else { Changes::default() };
        (changes, JobFindings { verdict, survey: Some(survey) })
    }
}

fn shortfall(survey: &Survey, is_dry_run: bool, restraint: Option<&Trouble>) -> Option<Trouble> {
    let some = |lines: &[String]| bounded(lines.iter().cloned(), 3).join(", ");
    let (reason, message) = match survey.due.len() {
        0 if !survey.conflicts.is_empty() => (reason::CONFLICT, some(&survey.conflicts)),
        0 if !survey.contested.is_empty() => {
            let remedy = "stop the other writer, such as orbos in another cluster";
            let names = some(&survey.contested);
            (
                reason::CONTESTED,
                format!("left alone for now, as our changes don't last: {names}; {remedy}"),
            )
        }
        0 => return None,
        due if is_dry_run => {
            (reason::DRY_RUN, format!("changes in status.plan: {due}; remove dryRun to make them"))
        }
        _ if restraint.is_some() => return restraint.cloned(),
        due => (reason::CHANGES_PENDING, format!("changes to make: {due}")),
    };
    Some(Trouble::new(reason, Problem::waiting(message)))
}

/// Why a live object may not be touched, if taking it calls for the adoption `needed`.
fn refusal(whose: Whose, adoption: Adoption, needed: Adoption) -> Option<String> {
    match whose {
        Whose::Ours => None,
        Whose::Unmarked if adoption == needed || adoption == Adoption::Overwrite => None,
        Whose::Unmarked => {
            Some(format!("is in the way and not ours; remove it, or set adoption: {needed:?}"))
        }
        Whose::Another(id) => {
            Some(format!("belongs to the owner {id:?}; list it in one resource only"))
        }
    }
}
