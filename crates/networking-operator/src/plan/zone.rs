//! Guards against working on the wrong zone, or on one zone twice.

use std::sync::Arc;

use kube::ResourceExt;
use operator_runtime::{Problem, given};

use super::desired::ROOT;
use super::entry::{host, is_within};
use super::{Desired, Trouble, reason};
use crate::api::Networking;
use crate::cloudflare::{Record, Zone};

pub fn only_id(domain: &str, found: &[Zone]) -> Result<String, Trouble> {
    let (reason, text) = match Vec::from_iter(found.iter().filter(|it| host(&it.name) == domain))[..]
    {
        [zone] => return Ok(zone.id.clone()),
        [] => (
            reason::ZONE_NOT_FOUND,
            format!("the credential sees no zone {domain}; check the name and the token's zones"),
        ),
        _ => (reason::ZONE_AMBIGUOUS, format!("several accounts have a zone {domain}; set zoneId")),
    };
    Err(Trouble::new(reason, Problem::transient(format!("{ROOT}.domain: {text}"))))
}

/// With the id of another zone, our records there would look unwanted.
pub fn of_domain(domain: &str, records: Vec<Record>) -> Result<Vec<Record>, Trouble> {
    let Some(stray) = records.iter().find(|it| !is_within(&host(&it.name), domain)) else {
        return Ok(records);
    };
    let text = format!("is not that of {domain}, since its zone holds {}", stray.name);
    let message = format!("{ROOT}.zoneId {text}; correct it, or leave it out");
    Err(Trouble::new(reason::ZONE_MISMATCH, Problem::invalid(message)))
}

/// Two resources with one mark in one zone would delete each other's records. The older one wins.
pub fn duplicate_owner(
    networking: &Networking,
    desired: &Desired,
    all: &[Arc<Networking>],
) -> Option<Trouble> {
    let id = desired.owner_id.as_deref()?;
    let age = |it: &Networking| (it.creation_timestamp(), it.name_any());
    let is_elder = |other: &&Arc<Networking>| {
        let zone = &other.spec.networking.spec;
        given(&zone.owner_id) == Some(id)
            && given(&zone.domain).is_some_and(|domain| host(domain) == desired.domain)
            && zone.dry_run != Some(true)
            && age(other) < age(networking)
    };
    let elder = all.iter().find(is_elder)?.name_any();
    let message = format!("{ROOT}.ownerId is also that of Networking {elder}; choose another");
    Some(Trouble::new(reason::DUPLICATE_OWNER, Problem::waiting(message)))
}
