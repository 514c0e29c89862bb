//! What to watch and observe, and how decisions become steps.

mod effects;
mod failure;
mod groups;
mod memory;
mod observe;
mod secret;
mod settings;

use std::collections::HashMap;
use std::sync::Arc;

use k8s_openapi::api::core::v1::Secret;
use kube::core::ObjectMeta;
use operator_runtime::conditions::Conditions;
use operator_runtime::{
    Event, Group, Mode, Operator, Outcome, Plan, Problem, Reader, Reconciler, Remedy, Report,
    Subject, Watch, async_trait,
};
use parking_lot::Mutex;

use self::groups::{Sight, zone_groups};
use self::memory::SharedMemory;
use self::observe::Observer;
use self::settings::ZoneFlags;
use crate::api::{DeletionPolicy, FINALIZER, Networking, NetworkingStatus};
use crate::cloudflare::Client;
use crate::plan::{self, Desired, Trouble, reason};
use crate::self_manage::{self, SelfManager, Verdict};
use crate::{commands, gitops};

#[derive(clap::Args)]
pub struct Settings {
    #[command(flatten)]
    zone: ZoneFlags,
    #[command(flatten)]
    own: self_manage::Flags,
    #[command(flatten)]
    gitops: gitops::Flags,
}

pub fn operator() -> Operator<Settings> {
    let about = "Keeps a Cloudflare zone's DNS records, firewall rules and origin certificate";
    Operator::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"), about)
        // A first pass over a large zone makes many calls, one after the other.
        .flag_default("pass_timeout", "5m")
        .flag_default("metrics_bind_address", ":2112")
        .flag_default("health_probe_bind_address", ":2112")
        .reconciler(Zones::new)
        .commands(commands::Command::run)
        .feed(|settings| settings.gitops.feed())
        .ready_with(|settings, namespace| {
            SelfManager::new(&settings.own, &settings.gitops).grants(namespace)
        })
}

struct Zones {
    flags: Arc<ZoneFlags>,
    client: Arc<Client>,
    manager: SelfManager,
    gitops: gitops::Flags,
    /// By namespace and name.
    memories: Mutex<HashMap<(String, String), SharedMemory>>,
}

struct Observed {
    mode: Mode,
    zone: Sight,
    own: self_manage::Observed,
}

struct Findings {
    zone: plan::Findings,
    own: Option<Verdict>,
    /// The command that only shows the zone's changes, if there are any.
    previewed_by: Option<Mode>,
}

impl Zones {
    fn new(settings: &Settings) -> Self {
        let flags = Arc::new(settings.zone.clone());
        let (url, timeout) = (flags.cloudflare_url.clone(), flags.cloudflare_timeout);
        let client = Arc::new(Client::new(url, timeout, flags.rate_limit_pause));
        let manager = SelfManager::new(&settings.own, &settings.gitops);
        Self { flags, client, manager, gitops: settings.gitops.clone(), memories: Mutex::default() }
    }

    fn memory(&self, meta: &ObjectMeta) -> SharedMemory {
        let [namespace, name] =
            [&meta.namespace, &meta.name].map(|it| it.clone().unwrap_or_default());
        self.memories.lock().entry((namespace, name)).or_default().clone()
    }

    async fn sight(
        &self,
        networking: &Networking,
        reader: &Reader<'_>,
        hold: Option<Trouble>,
    ) -> Result<Sight, Trouble> {
        let is_terminating = networking.metadata.deletion_timestamp.is_some();
        if is_terminating && !self.needs_finalizer(networking) {
            return Ok(Sight::Released);
        }
        let desired = match Desired::of(&networking.spec) {
            Ok(desired) => desired,
            Err(trouble) => return Ok(Sight::Invalid(trouble)),
        };
        let desired = Box::new(if is_terminating { desired.emptied() } else { desired });
        if desired.owner_id.is_some() && networking.spec.networking.spec.dry_run != Some(true) {
            match plan::zone::duplicate_owner(networking, &desired, &reader.all_specs()) {
                Some(_) if is_terminating => return Ok(Sight::Released),
                Some(trouble) => return Err(trouble),
                None => {}
            }
        }
        let (client, flags, memory) =
            (&self.client, &self.flags, self.memory(&networking.metadata));
        let master_key = self.gitops.master_key();
        let observer = Observer {
            networking,
            desired: &desired,
            reader,
            client,
            flags,
            memory,
            master_key,
            hold,
        };
        let (zone, access) = observer.observe().await?;
        Ok(Sight::Seen { desired, zone: Box::new(zone), access: access.map(Box::new) })
    }
}

#[async_trait]
impl Reconciler for Zones {
    type Object = Networking;
    type Status = NetworkingStatus;
    type Observed = Observed;
    type Findings = Findings;

    const FINALIZERS: &'static [&'static str] = &[FINALIZER];

    fn watches() -> Vec<Watch> {
        vec![Watch::referenced::<Secret>()]
    }

    fn needs_finalizer(&self, networking: &Networking) -> bool {
        let zone = &networking.spec.networking.spec;
        zone.deletion_policy == Some(DeletionPolicy::Delete) && zone.dry_run != Some(true)
    }

    fn farewell(&self, networking: &Networking) -> Vec<Event> {
        self.memory(&networking.metadata).lock().take_events()
    }

    fn forget(&self, namespace: &str, name: &str) {
        self.memories.lock().remove(&(namespace.into(), name.into()));
    }

    async fn observe(
        &self,
        networking: &Networking,
        reader: &Reader<'_>,
    ) -> Result<Observed, Problem> {
        let own = self.manager.observe(networking, reader).await;
        let hold = own.hold().map(|hold| Trouble::new(hold.reason, hold.problem));
        let zone = self.sight(networking, reader, hold).await.unwrap_or_else(Sight::Blocked);
        Ok(Observed { mode: reader.mode(), zone, own })
    }

    fn plan(&self, networking: &Networking, seen: &Observed) -> Plan<Findings> {
        let (mut groups, zone) = zone_groups(networking, &seen.zone);
        let has_steps = groups.iter().any(|group| !group.steps.is_empty());
        if seen.mode == Mode::Render {
            let shown = |text: &String| Group::blocked("warning", Problem::waiting(text));
            groups.extend(zone.warnings.iter().map(shown));
        }
        let is_terminating = networking.metadata.deletion_timestamp.is_some();
        let mut own = None;
        if !is_terminating && !matches!(seen.zone, Sight::Invalid(_)) {
            let (group, verdict) = self_manage::plan(networking, &seen.own);
            groups.push(group);
            own = Some(verdict);
        }
        let previewed_by = Some(seen.mode).filter(|mode| has_steps && *mode != Mode::Run);
        Plan { groups, findings: Findings { zone, own, previewed_by } }
    }

    fn report(
        &self,
        subject: Subject<NetworkingStatus>,
        outcome: Outcome<Findings>,
    ) -> Report<NetworkingStatus> {
        let is_paused = matches!(outcome, Outcome::Paused(_));
        let (Findings { zone, own, previewed_by }, failures) = match outcome {
            Outcome::Carried { findings, failures } => (findings, failures),
            Outcome::Paused(findings) => (Findings { own: None, ..findings }, Vec::new()),
            Outcome::Halted(problem) => {
                let zone = plan::Findings::blocked(&halted(problem));
                (Findings { zone, own: None, previewed_by: None }, Vec::new())
            }
        };
        let (memory, now) = (self.memory(&subject.meta), subject.now);
        let mut report = plan::report(subject, &zone, is_paused);
        if let Some(verdict) = own {
            let (list, generation) =
                (&mut report.status.conditions, report.status.observed_generation);
            let (status, events) =
                verdict.report(&failures, &mut Conditions { list, generation, now });
            report.status.operator = Some(status);
            report.events.extend(events);
        }
        let mut memory = memory.lock();
        let next_look = memory.end_pass(&zone, &self.flags);
        report.recheck_at = report.recheck_at.into_iter().chain(next_look).min();
        report.notices = memory.take_events();
        // The changes are shown themselves, and the status would only call them pending.
        match previewed_by {
            Some(Mode::Render) => {
                let owner_id = report.status.owner_id;
                report.status = NetworkingStatus { owner_id, ..Default::default() };
            }
            Some(_) => report.is_untouched = true,
            None => {}
        }
        report
    }
}

fn halted(problem: Problem) -> Trouble {
    let is_unreadable = problem.remedy == Remedy::Edit;
    Trouble::new(
        if is_unreadable { reason::INVALID_SPEC } else { reason::RECONCILE_FAILED },
        problem,
    )
}
