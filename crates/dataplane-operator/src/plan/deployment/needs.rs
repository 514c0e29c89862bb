//! What to read, once a Deployment's members and services are known.

use std::collections::BTreeSet;

use super::bundles::Series;
use super::{Observed, certificates, schedule, scope};
use crate::api::Deployment;
use crate::plan::SourceName;

#[derive(Default)]
pub struct Needs {
    pub sources: BTreeSet<SourceName>,
    /// Each is read until a Secret is missing.
    pub bundles: Vec<Series>,
    pub attachments: BTreeSet<String>,
}

pub fn needs(deployment: &Deployment, seen: &Observed) -> Needs {
    let seen = &*scope::pinned(deployment, seen);
    let (mut needs, shared) = (Needs::default(), &seen.shared);
    let env = Some(&deployment.spec.env_config_map).filter(|name| !name.is_empty());
    needs.sources.extend(env.cloned().map(SourceName::ConfigMap));
    for (member, schedule) in seen.members.iter().zip(schedule::all(deployment, seen)) {
        let Some(node_set) = &member.node_set else { continue };
        let services =
            deployment.services_for(node_set).iter().filter_map(|name| shared.services.get(name));
        let data = services.clone().flat_map(|service| &service.spec.data_sources);
        needs
            .sources
            .extend(data.filter_map(SourceName::of).chain(SourceName::of_variables(node_set)));
        needs.sources.extend(
            services.clone().flat_map(|it| it.credentials()).cloned().map(SourceName::Secret),
        );
        let owners = services.clone().map(|service| certificates::owner(service, shared));
        let bundles =
            services.map(|service| &**service).chain(owners).map(|service| &service.spec.ca_certs);
        let issued = member.certificates.iter().map(|certificate| &certificate.spec.secret_name);
        needs.sources.extend(
            bundles.chain(issued).filter(|name| !name.is_empty()).cloned().map(SourceName::Secret),
        );
        needs.bundles.extend(
            certificates::requests(node_set, &schedule.services, shared)
                .into_iter()
                .map(|it| it.series),
        );
        needs.attachments.extend(node_set.spec.network_attachments.iter().cloned());
    }
    needs
}
