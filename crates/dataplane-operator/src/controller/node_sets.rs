use k8s_openapi::api::core::v1::{Secret, ServiceAccount};
use k8s_openapi::api::rbac::v1::{ClusterRole, RoleBinding};
use kube::ResourceExt;
use operator_runtime::{
    Kind, Outcome, Plan, Problem, Reader, Reconciler, Report, Subject, Watch, async_trait,
};

use super::{common_watches, read_sources, surroundings};
use crate::api::foreign::{BaremetalSet, Certificate, DnsData, IpSet, NetConfig};
use crate::api::{Deployment, NodeSet, NodeSetStatus};
use crate::plan::node_set::{self, Findings, OWNER_UID_LABEL, Observed, REGISTRY_VIEWER};
use crate::plan::{Config, SourceName};

pub struct NodeSets(pub Config);

#[async_trait]
impl Reconciler for NodeSets {
    type Object = NodeSet;
    type Status = NodeSetStatus;
    type Observed = Observed;
    type Findings = Findings;

    const GAUGES: &'static [(&'static str, &'static str)] = node_set::GAUGES;

    fn watches() -> Vec<Watch> {
        let own = [
            Watch::children::<Secret>(),
            Watch::children::<ServiceAccount>(),
            Watch::children::<RoleBinding>(),
            Watch::children::<IpSet>().optional(),
            Watch::children::<DnsData>().optional(),
            Watch::children::<BaremetalSet>().optional(),
            Watch::children::<Certificate>().optional(),
            Watch::cluster_wide::<ClusterRole>(Some(REGISTRY_VIEWER)).optional(),
        ];
        common_watches().into_iter().chain(own).collect()
    }

    async fn observe(&self, node_set: &NodeSet, reader: &Reader<'_>) -> Result<Observed, Problem> {
        // Were a refusal taken for absence, the hosts would lose their reserved addresses.
        if node_set.status.iter().any(|status| !status.dns_cluster_addresses.is_empty()) {
            reader.api(Kind::of::<NetConfig>()).and(reader.api(Kind::of::<IpSet>()))?;
        }
        let mut deployments = reader.all::<Deployment>();
        deployments.retain(|deployment| {
            deployment.spec.node_sets.iter().any(|name| name == node_set.name())
        });
        let mut seen = Observed {
            around: surroundings(reader),
            node_sets: reader.all_specs(),
            deployments,
            ip_sets: reader.children_of(node_set)?,
            dns_data: reader.children_of(node_set)?,
            baremetal_sets: reader.children_of(node_set)?,
            certificates: reader.children_of(node_set)?,
            accounts: reader.children_of(node_set)?,
            bindings: reader.children_of(node_set)?,
            inventory: reader.child_of(node_set, &node_set.inventory_name())?,
            has_baremetal_api: reader.serves::<BaremetalSet>(),
            has_registry_viewer: !reader.cluster_wide::<ClusterRole>().is_empty(),
        };
        if seen.inventory.is_none() && reader.has_foreign_status() {
            look_for_upstreams_children(node_set, reader).await?;
        }
        let ssh_key = SourceName::Secret(node_set.spec.node_template.ssh_secret.clone());
        let variables = node_set.variable_sources().filter_map(SourceName::of);
        let names = variables.chain([ssh_key]).chain(node_set::watched_sources(node_set, &seen));
        let names: std::collections::BTreeSet<_> = names.collect();
        seen.around.sources = read_sources(reader, names.into_iter().collect()).await?;
        Ok(seen)
    }

    fn plan(&self, node_set: &NodeSet, seen: &Observed) -> Plan<Findings> {
        node_set::plan(node_set, &self.0, seen)
    }

    fn report(
        &self,
        subject: Subject<NodeSetStatus>,
        outcome: Outcome<Findings>,
    ) -> Report<NodeSetStatus> {
        node_set::report(subject, outcome)
    }
}

/// The inventory comes last: once it is labelled, nobody looks again.
async fn look_for_upstreams_children(
    node_set: &NodeSet,
    reader: &Reader<'_>,
) -> Result<(), Problem> {
    let name = node_set.name();
    if reader.serves::<IpSet>() {
        reader
            .look_for_children::<IpSet>(OWNER_UID_LABEL, &node_set.uid().unwrap_or_default())
            .await?;
    }
    if reader.serves::<Certificate>() {
        reader.look_for_children::<Certificate>("osdpns", name).await?;
    }
    if reader.serves::<DnsData>() {
        reader.look_for_child::<DnsData>(name).await?;
    }
    if reader.serves::<BaremetalSet>() {
        reader.look_for_child::<BaremetalSet>(name).await?;
    }
    reader.look_for_child::<ServiceAccount>(name).await?;
    reader.look_for_child::<RoleBinding>(name).await?;
    reader.look_for_child::<Secret>(&node_set.inventory_name()).await.map(drop)
}
