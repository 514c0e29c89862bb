//! The hashes and images that say what a Deployment has deployed.

use super::lane::{Lane, Verdict};
use super::schedule::Schedule;
use super::{Member, Run, certificates};
use crate::api::{DeploymentStatus, HostOutcome, Inputs, NodeSet};
use crate::plan::SourceName;
use crate::plan::conditions::{NODE_SET_DEPLOYMENT_READY, find, service_type};
use crate::plan::results::OTHERS;

pub(super) fn progress(run: &Run, lanes: &[Lane], status: &mut DeploymentStatus) {
    let is_real = !run.options.is_check;
    for ((member, schedule), lane) in run.members().zip(lanes) {
        if lane.has_stopped() || matches!(lane.verdict, Verdict::Incomplete(_)) {
            status.retry_hosts.insert(lane.name.clone(), unfinished(run, member));
        }
        let stored = run.old.conditions_of(&lane.name);
        let was_true = |r#type: &str| find(stored, r#type).is_some_and(|it| it.is_true());
        if !is_real || was_true(NODE_SET_DEPLOYMENT_READY) {
            continue;
        }
        let passed = schedule
            .services
            .iter()
            .filter(|name| lane.has_passed(name) && !was_true(&service_type(name)));
        passed.for_each(|service| record_images(run, service, status));

        let node_set = member.node_set.as_deref();
        let mut jobs = run.ledger.of_lane(&lane.name).flat_map(|(_, jobs)| jobs);
        let has_new_job = jobs.any(|job| !run.old.job_hashes.contains_key(job.name()));
        if let Some(node_set) = node_set.filter(|_| has_new_job) {
            run.shared().sources.record(
                certificate_secrets(run, node_set, schedule),
                status.inputs.get_or_insert_default(),
            );
        }
        if lane.verdict == Verdict::Done {
            let (inputs, now) =
                (status.inputs.as_ref(), node_set.and_then(|it| it.status.as_ref()));
            let config = inputs.and_then(|it| it.node_sets.get(&lane.name));
            let config = config.or(now.map(|it| &it.config_hash));
            let baremetal = inputs.and_then(|it| it.baremetal.get(&lane.name));
            let baremetal = baremetal.or(now.map(|it| &it.bmh_ref_hash));
            status.node_set_hashes.extend(config.map(|hash| (lane.name.clone(), hash.clone())));
            status.bmh_ref_hashes.extend(baremetal.map(|hash| (lane.name.clone(), hash.clone())));
        }
    }
    if lanes.iter().all(|lane| lane.verdict == Verdict::Done) {
        // True of a check too: upstream's operator would otherwise run it, for real.
        status.deployed = Some(true);
        let inputs = status.inputs.take().unwrap_or_default();
        if is_real {
            finish(run, inputs, status);
        }
        // The tasks that use them may not have run.
        if run.deployment.has_tags() {
            (status.config_map_hashes, status.secret_hashes) = Default::default();
        }
    }
}

/// The hosts that have not finished a service that was begun.
fn unfinished(run: &Run, member: &Member) -> Vec<String> {
    let mut hosts = member.node_set.as_deref().and_then(|it| run.selected(it)).unwrap_or_default();
    let rows = || run.table(&member.name).into_iter().flat_map(|table| table.values());
    hosts.extend(rows().flat_map(|row| row.keys()).filter(|host| *host != OTHERS).cloned());
    hosts.sort();
    hosts.dedup();
    hosts.retain(|host| rows().any(|row| row.get(host).is_none_or(|it| !it.outcome.is_through())));
    hosts
}

fn record_images(run: &Run, service: &str, status: &mut DeploymentStatus) {
    let Ok(Some(version)) = run.shared().version() else { return };
    let Ok(service) = run.shared().service(service) else { return };
    for field in &service.spec.container_image_fields {
        let mut key = field.clone();
        key.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
        status
            .container_images
            .extend(version.image(&key).map(|image| (field.clone(), image.into())));
    }
}

fn certificate_secrets(run: &Run, node_set: &NodeSet, schedule: &Schedule) -> Vec<SourceName> {
    let shared = run.shared();
    let names = certificates::host_certificates(node_set, &schedule.services, shared);
    let names = names.into_iter().map(|it| it.secret);
    names.filter(|name| shared.sources.secrets.contains_key(name)).map(SourceName::Secret).collect()
}

/// Publishes the hashes taken as Jobs were created, and takes those that no Job did.
fn finish(run: &Run, mut inputs: Inputs, status: &mut DeploymentStatus) {
    let shared = run.shared();
    for (node_set, schedule) in run.present() {
        for service in run
            .deployment
            .services_for(node_set)
            .iter()
            .filter_map(|name| shared.services.get(name))
        {
            let sources = service.spec.data_sources.iter().filter_map(SourceName::of);
            let mut cells = run.row(node_set.name(), service.name()).into_iter().flatten();
            let inherited = run.resumption.tables.get(node_set.name());
            let is_resumed = cells.any(|(_, cell)| cell.outcome == HostOutcome::FinishedEarlier)
                || inherited.is_some_and(|it| it.contains_key(service.name()));
            if !is_resumed {
                shared.sources.record(sources, &mut inputs);
                continue;
            }
            // What is on the hosts is what the earlier Deployment gave them.
            let earlier = &run.resumption.inputs;
            for source in sources {
                let map = if matches!(source, SourceName::Secret(_)) {
                    &mut inputs.secrets
                } else {
                    &mut inputs.config_maps
                };
                let hash = source.among(&earlier.config_maps, &earlier.secrets).unwrap_or_default();
                map.entry(source.name().into()).or_insert(hash.into());
            }
        }
        let variables = SourceName::of_variables(node_set).into_iter();
        shared
            .sources
            .record(variables.chain(certificate_secrets(run, node_set, schedule)), &mut inputs);
    }
    let present = |(_, hash): &(String, String)| !hash.is_empty();
    status.config_map_hashes = inputs.config_maps.into_iter().filter(present).collect();
    status.secret_hashes = inputs.secrets.into_iter().filter(present).collect();
    if let Ok(Some(version)) = shared.version() {
        status.deployed_version.clone_from(&version.spec.target_version);
    }
}
