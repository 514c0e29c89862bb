//! Everything that would stop a later service, found before the first Job. It stops nothing.

use std::collections::BTreeMap;

use operator_runtime::first_of;

use super::lane::{Lane, Verdict};
use super::schedule::Schedule;
use super::{Run, certificates, job, mounts};
use crate::api::{NOTHING_TO_RUN, NodeSet};
use crate::plan::some_of;

const MOST: usize = 50;

pub(super) fn findings(run: &Run, lanes: &[Lane]) -> Vec<String> {
    // Each finding once, with the NodeSets that it concerns, in the order of the run.
    let (mut order, mut concerned) = (Vec::new(), BTreeMap::<String, Vec<&str>>::new());
    for ((member, schedule), lane) in run.members().zip(lanes) {
        let mut found = schedule.warnings.clone();
        match &member.node_set {
            _ if lane.verdict == Verdict::Done => {}
            None => found.push("it does not exist".into()),
            Some(node_set) => found.extend(of_lane(run, node_set, schedule, lane)),
        }
        for finding in found {
            let node_sets = concerned.entry(finding.clone()).or_insert_with(|| {
                order.push(finding);
                Vec::new()
            });
            if node_sets.last() != Some(&member.name.as_str()) {
                node_sets.push(&member.name);
            }
        }
    }
    let told =
        order.iter().map(|finding| format!("NodeSet {}: {finding}", some_of(&concerned[finding])));
    first_of(told, MOST)
}

fn of_lane(run: &Run, node_set: &NodeSet, schedule: &Schedule, lane: &Lane) -> Vec<String> {
    let shared = run.shared();
    let mut found =
        Vec::from_iter(schedule.collision().into_iter().chain(job::networks(run, node_set).err()));
    let requests = certificates::requests(node_set, &schedule.services, shared);
    found.extend(requests.iter().filter_map(|it| it.issuer(run, node_set).err()));
    for name in schedule.services.iter().filter(|name| !lane.has_passed(name)) {
        let Ok(service) = shared.service(name).map_err(|why| found.push(why)) else { continue };
        let spec = &service.spec;
        let resolved = spec.data_sources.iter().map(|source| shared.sources.resolve(source));
        let mut faults: Vec<_> = resolved.filter_map(Result::err).collect();
        // Leaving out what is missing lets the rest be checked for clashes.
        let mut present = service.clone();
        present.spec.data_sources.retain(|source| shared.sources.resolve(source).is_ok());
        faults.extend(mounts::of(run, node_set, schedule, &present, &[node_set]).err());
        if [&spec.playbook, &spec.playbook_contents, &spec.role].iter().all(|text| text.is_empty())
        {
            faults.push(NOTHING_TO_RUN.into());
        }
        found.extend(faults.iter().map(|fault| format!("service {name}: {fault}")));
    }
    found
}
