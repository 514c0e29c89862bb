//! Which certificates the hosts have had, and which they lack.

use std::collections::BTreeSet;
use std::iter::successors;

use operator_runtime::MANAGED_BY_LABEL;

use super::Observed;
use super::entry::Entry;
use crate::api::{HostOutcome, NodeSet, NodeSetStatus, option};
use crate::plan::deployment::{HOST_LABEL, HostCertificate, host_certificates};
use crate::plan::results::Table;
use crate::plan::{SharedInputs, SourceName, hosts, some_of};

/// The Secrets that [`drift`] may compare.
pub(super) fn secrets(node_set: &NodeSet, seen: &Observed) -> impl Iterator<Item = SourceName> {
    let listed = host_certificates(node_set, &node_set.spec.services, &seen.shared);
    let live = seen.certificates.iter().map(|it| it.spec.secret_name.clone());
    listed.into_iter().map(|it| it.secret).chain(live).map(SourceName::Secret)
}

/// Takes over the hashes of the certificates that a run has brought to its hosts.
pub(super) fn take(
    node_set: &NodeSet,
    shared: &SharedInputs,
    (entry, table): (&Entry, &Table),
    all: &[&Entry],
    status: &mut NodeSetStatus,
) {
    let services = entry.deployment.services_for(node_set);
    let mounts =
        |name: &String| shared.services.get(name).is_some_and(|it| it.spec.add_cert_mounts);
    let has_installer = services.iter().chain(&node_set.spec.services).any(mounts);
    let installers = Vec::from_iter(table.iter().filter(|it| mounts(it.0) || !has_installer));
    if entry.deployment.has_tags() || installers.is_empty() {
        return;
    }
    let is_at_the_end = entry.is_completed() || services.iter().all(|it| table.contains_key(it));
    let resumed = |it: &&Entry| {
        let name = it.deployment.annotation(option::RESUME_FROM)?;
        all.iter().copied().find(|it| it.deployment.name() == name)
    };
    let chain = Vec::from_iter(successors(resumed(&entry), resumed).take(all.len()));
    for HostCertificate { host, secret, .. } in host_certificates(node_set, services, shared) {
        let source = SourceName::Secret(secret.clone());
        let Some(hash) = entry.hash_of(&source) else { continue };
        // What a retry skips was done with the certificate of that time.
        let is_unchanged =
            !chain.is_empty() && chain.iter().all(|it| it.hash_of(&source) == Some(hash));
        let has_had = |service: &String| match table[service].get(&host).map(|it| it.outcome) {
            Some(HostOutcome::FinishedEarlier) => is_unchanged,
            outcome => outcome == Some(HostOutcome::Finished),
        };
        // A renewed one counts only after all the services, since any may have to load it.
        let counts = match status.secret_hashes.contains_key(&secret) {
            true => {
                is_at_the_end && table.keys().all(has_had) && hash == shared.sources.hash(&source)
            }
            false => installers.iter().all(|(service, _)| has_had(service)),
        };
        status.secret_hashes.extend(counts.then(|| (secret, hash.into())));
    }
}

/// Lines for `status.drift`, and whether the hosts have the certificates that their services need.
pub(super) fn drift(
    node_set: &NodeSet,
    seen: &Observed,
    status: &NodeSetStatus,
) -> (Vec<String>, bool) {
    let sources = &seen.shared.sources;
    let changed = |secret: &String| {
        let source = SourceName::Secret(secret.clone());
        (*status.secret_hashes.get(secret)? != sources.hash(&source)).then_some(source)
    };
    let mut listed = host_certificates(node_set, &node_set.spec.services, &seen.shared);
    listed.retain(|it| status.secret_hashes.contains_key(&it.secret));
    let filled = BTreeSet::from_iter(seen.certificates.iter().map(|it| &it.spec.secret_name));
    let lost = Vec::from_iter(listed.iter().filter(|it| !filled.contains(&it.secret)));
    // One that is gone with its Certificate, as after a restore, has nothing newer for the hosts.
    let kept = listed.iter().map(|it| &it.secret);
    let kept = kept.filter(|it| filled.contains(it) || sources.secrets.contains_key(*it));
    let kept = BTreeSet::from_iter(kept);
    let renewed = Vec::from_iter(kept.iter().copied().filter_map(changed));

    let present = BTreeSet::from_iter(hosts::of(node_set).into_iter().map(|host| host.name));
    let unlisted = seen.certificates.iter().filter(|it| {
        let host = it.metadata.labels.as_ref().and_then(|labels| labels.get(HOST_LABEL));
        host.is_none_or(|host| present.contains(host)) && !kept.contains(&it.spec.secret_name)
    });
    let unlisted = Vec::from_iter(unlisted.filter_map(|it| changed(&it.spec.secret_name)));

    let lines = [
        (!renewed.is_empty()).then(|| format!("certificates changed: {}", some_of(&renewed))),
        (!unlisted.is_empty()).then(|| {
            format!(
                "certificates that no service in spec.services uses changed: {} (this doesn't affect Ready)",
                some_of(&unlisted)
            )
        }),
        (!lost.is_empty()).then(|| {
            format!(
                "Certificates are missing, or lack the label {MANAGED_BY_LABEL}: {}; a Deployment that runs their service brings them back (this doesn't affect Ready)",
                some_of(lost.iter().map(|it| &it.certificate))
            )
        }),
    ];
    (lines.into_iter().flatten().collect(), renewed.is_empty())
}
