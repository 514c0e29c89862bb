//! Setting a NodeSet up, stage by stage, and folding its Deployments into its status.

mod account;
mod baremetal;
mod certificates;
mod drift;
mod entry;
mod findings;
mod history;
mod network;
mod observed;
mod record;
mod report;
mod results;
mod setup;

use std::borrow::Cow;

use operator_runtime::{Group, Plan, Problem, Wanted, json};

pub use self::account::REGISTRY_VIEWER;
pub use self::drift::watched_sources;
pub use self::findings::Findings;
use self::history::History;
pub use self::network::OWNER_UID_LABEL;
pub use self::observed::Observed;
pub use self::report::{GAUGES, report};
use self::setup::{Setup, Stage};
use super::{Blocked, Config, catalog, hash, hosts, inventory, json_size};
use crate::api::NodeSet;

pub fn plan(node_set: &NodeSet, config: &Config, seen: &Observed) -> Plan<Findings> {
    let node_set = &*with_names(node_set, config);
    let mut status = node_set.status.clone().unwrap_or_default();
    // Upstream's hash can't be reproduced, and a new one would undo every earlier Deployment.
    if status.config_hash.is_empty() || status.observed_generation != node_set.metadata.generation {
        let mut spec = json::of(&node_set.spec);
        spec.sort_all_objects();
        status.config_hash = hash::of(&spec);
    }
    status.observed_generation = node_set.metadata.generation;

    let history = History::new(node_set, config, seen);
    let (stage, groups) = (Stage::Spec, Vec::new());
    let mut setup = Setup { node_set, config, seen, status, stage, groups, has_conflict: false };
    let blocked = setup.run(history.is_running()).err().map(|blocked| (setup.stage, blocked));
    let Setup { mut status, mut groups, has_conflict, .. } = setup;
    // Whatever stage set-up is at: admission reads the copied conditions, and must see a run end.
    let run = history.fold_into(&mut status);

    if let Some((stage, Blocked::Error(why) | Blocked::Waiting(why))) = &blocked {
        let is_invalid = *stage == Stage::Spec && !has_conflict;
        let problem = if is_invalid { Problem::invalid(why) } else { Problem::waiting(why) };
        groups.push(Group::blocked("halt", problem));
    }
    let findings = Findings {
        status,
        blocked,
        run,
        ssh_secret: node_set.spec.node_template.ssh_secret.clone(),
        is_pre_provisioned: node_set.is_pre_provisioned(),
        host_count: node_set.spec.nodes.len(),
        size: json_size(&node_set.spec) + json_size(&node_set.metadata),
    };
    Plan::new(groups, findings)
}

/// With the status from which hosts get their names.
fn with_names<'a>(node_set: &'a NodeSet, config: &Config) -> Cow<'a, NodeSet> {
    let (mut named, wanted) =
        (Cow::Borrowed(node_set), config.is_standalone.then(|| hosts::short_names(node_set)));
    if node_set.status.as_ref().and_then(|status| status.short_names.as_ref()) != wanted.as_ref() {
        named.to_mut().status.get_or_insert_default().short_names = wanted;
    }
    named
}

impl Setup<'_> {
    fn run(&mut self, is_deploying: bool) -> Result<(), Blocked> {
        let (node_set, shared) = (self.node_set, &self.seen.shared);
        let hosts = hosts::of(node_set);
        hosts::check(node_set, &hosts)?;
        hosts::check_not_taken(node_set, &hosts, &self.seen.node_sets)
            .inspect_err(|_| self.has_conflict = true)?;
        // A spec that has been deployed stays Ready, and only its next run is refused.
        if self.status.deployed_config_hash != self.status.config_hash {
            hosts::check_targets(node_set, &hosts)?;
        }
        self.stage = Stage::Services;
        self.take(catalog::steps(&self.config.default_services, shared));
        let ipam = self.addresses(&hosts)?;
        self.stage = Stage::SshKey;
        self.ssh_key()?;
        self.stage = Stage::Account;
        self.account()?;
        self.stage = Stage::Version;
        let version = shared.version()?;
        self.stage = Stage::Baremetal;
        self.baremetal(&hosts, ipam.as_ref(), version)?;

        self.stage = Stage::Inventory;
        let live = self.seen.inventory.as_deref();
        // A run sees one inventory from start to end, unless it has been deleted or edited.
        if !is_deploying || live.is_none_or(|live| !inventory::is_intact(node_set, live)) {
            let rendering =
                inventory::render(node_set, &hosts, ipam.as_ref(), self.config, shared)?;
            let secret = inventory::secret(node_set, &self.status.config_hash, &rendering, live)?;
            self.ensure(Wanted::new(&secret), live)?;
        } else if let Some((live, stored)) = live.zip(node_set.status.as_ref()) {
            self.take(inventory::note_spec(live, &stored.config_hash));
        }
        self.status.inventory_secret_name = node_set.inventory_name();
        Ok(())
    }
}
