//! The description of an operator, and its `main`.

use std::process::ExitCode;
use std::sync::Arc;

use futures::future::LocalBoxFuture;
use kube::CustomResourceExt;
use serde_json::Value;

use crate::cli::{self, Command, Dialect};
use crate::cluster::kind::{Kind, Role};
use crate::pass::Controller;
use crate::process::Additions;
use crate::process::fed::Feeder;
use crate::{Feed, Grant, KubeObject, Reconciler, Watch, offline, process, schema};

/// The names under which an operator acts.
#[derive(Clone, Copy)]
pub(crate) struct Identity {
    pub name: &'static str,
    pub version: &'static str,
    pub about: &'static str,
    pub field_manager: &'static str,
    pub predecessors: &'static [&'static str],
    pub event_source: &'static str,
    pub fallback: Option<Fallback>,
}

/// Two versions of one API group.
#[derive(Clone, Copy)]
pub(crate) struct Fallback {
    pub newer: &'static str,
    pub older: &'static str,
}

/// What is known of a reconciler before the flags are parsed.
#[derive(Clone)]
pub(crate) struct Registration {
    pub kind: Kind,
    pub finalizers: &'static [&'static str],
    pub child_finalizer: Option<&'static str>,
    pub gauges: &'static [(&'static str, &'static str)],
    pub watches: Vec<Watch>,
}

pub(crate) type Crd = (Kind, fn() -> Value);

/// An operator with its reconcilers made.
pub(crate) struct Assembly {
    pub identity: Identity,
    /// Every kind that the operator ships, reconciled or not.
    pub crds: Vec<Crd>,
    pub controllers: Vec<(Registration, Arc<dyn Controller>)>,
}

impl Assembly {
    pub fn kinds(&self) -> Vec<Kind> {
        self.controllers.iter().map(|(registration, _)| registration.kind).collect()
    }

    pub fn whole_kinds(&self) -> Vec<Kind> {
        let is_whole = |watch: &Watch| matches!(watch.role, Role::Reconciled | Role::Shared { .. });
        self.watches().into_iter().filter(is_whole).map(|watch| watch.kind).collect()
    }

    pub fn controller_of(&self, kind: Kind) -> Option<&Arc<dyn Controller>> {
        let found = self.controllers.iter().find(|(registration, _)| registration.kind == kind);
        found.map(|(_, controller)| controller)
    }

    /// Every watch once, however many reconcilers ask for it.
    pub fn watches(&self) -> Vec<Watch> {
        let mut watches = Vec::new();
        for watch in self.controllers.iter().flat_map(|(registration, _)| &registration.watches) {
            if !watches.contains(watch) {
                watches.push(*watch);
            }
        }
        watches
    }
}

type Factory<Settings> = Box<dyn Fn(&Settings) -> (Arc<dyn Controller>, Vec<Watch>)>;
type MakeFeeder<Settings> = Box<dyn Fn(&Settings) -> Option<Feeder>>;
type OwnCommands = Box<dyn FnOnce(clap::ArgMatches) -> LocalBoxFuture<'static, anyhow::Result<()>>>;

/// An operator. `Settings` are its own flags, which `run`, `render` and `diff` all take.
pub struct Operator<Settings> {
    identity: Identity,
    dialect: Dialect,
    crds: Vec<Crd>,
    revealed: Option<&'static str>,
    reconcilers: Vec<(Registration, Factory<Settings>)>,
    own_commands: Option<OwnCommands>,
    feeder: MakeFeeder<Settings>,
    grants: fn(&Settings, &str) -> Vec<Grant>,
}

impl<Settings: clap::Args + 'static> Operator<Settings> {
    /// The name is also the default field manager, the default Lease, and the source of Events.
    pub fn new(name: &'static str, version: &'static str, about: &'static str) -> Self {
        let identity = Identity {
            name,
            version,
            about,
            field_manager: name,
            predecessors: &[],
            event_source: name,
            fallback: None,
        };
        let dialect = Dialect { defaults: vec![(cli::LEASE, name)], ..Default::default() };
        Self {
            identity,
            dialect,
            crds: Vec::new(),
            revealed: None,
            reconcilers: Vec::new(),
            own_commands: None,
            feeder: Box::new(|_| None),
            grants: |_, _| Vec::new(),
        }
    }

    #[must_use]
    pub fn field_manager(mut self, name: &'static str) -> Self {
        self.identity.field_manager = name;
        self
    }

    /// Field managers whose fields on our children become ours at the first apply.
    #[must_use]
    pub fn predecessors(mut self, managers: &'static [&'static str]) -> Self {
        self.identity.predecessors = managers;
        self
    }

    /// The default of `--leader-election-id`.
    #[must_use]
    pub fn lease(self, name: &'static str) -> Self {
        self.flag_default(cli::LEASE, name)
    }

    /// Changes the default of one of the runtime's flags, named as its field is.
    #[must_use]
    pub fn flag_default(mut self, flag: &'static str, value: &'static str) -> Self {
        self.dialect.defaults.push((flag, value));
        self
    }

    /// Demands exactly one namespace, from `WATCH_NAMESPACE` or the flag.
    #[must_use]
    pub fn in_one_namespace(mut self) -> Self {
        self.dialect.has_one_namespace = true;
        self
    }

    #[must_use]
    pub fn event_source(mut self, name: &'static str) -> Self {
        self.identity.event_source = name;
        self
    }

    /// Has the `older` API version stand in wherever a cluster doesn't serve the `newer`.
    ///
    /// The shipped CRDs then serve both, with one schema.
    #[must_use]
    pub fn falls_back(mut self, newer: &'static str, older: &'static str) -> Self {
        self.identity.fallback = Some(Fallback { newer, older });
        self
    }

    /// Ships the CRD of a kind that has no reconciler.
    #[must_use]
    pub fn crd<K: KubeObject + CustomResourceExt>(mut self) -> Self {
        self.crds.push((Kind::of::<K>(), schema::crd_of::<K>));
        self
    }

    /// Has `render` print this key of child Secrets as text. In that mode, the operator itself
    /// must mask what it takes from other Secrets.
    #[must_use]
    pub fn renders_secret_key(mut self, key: &'static str) -> Self {
        self.revealed = Some(key);
        self
    }

    #[must_use]
    pub fn reconciler<R: Reconciler>(mut self, make: impl Fn(&Settings) -> R + 'static) -> Self {
        let own = Watch::new::<R::Object>(Role::Reconciled);
        let registration = Registration {
            kind: own.kind,
            finalizers: R::FINALIZERS,
            watches: [own].into_iter().chain(R::watches()).collect(),
            child_finalizer: R::CHILD_FINALIZER,
            gauges: R::GAUGES,
        };
        let factory: Factory<Settings> = Box::new(move |settings| {
            let reconciler = make(settings);
            let watches = reconciler.more_watches();
            (Arc::new(reconciler), watches)
        });
        self.reconcilers.push((registration, factory));
        self.crd::<R::Object>()
    }

    /// Adds commands of the operator's own.
    #[must_use]
    pub fn commands<C: clap::Subcommand + 'static>(
        mut self,
        run: impl AsyncFnOnce(C) -> anyhow::Result<()> + 'static,
    ) -> Self {
        self.dialect.add_own_commands = Some(C::augment_subcommands);
        self.own_commands = Some(Box::new(|matches| {
            Box::pin(async move { run(C::from_arg_matches(&matches)?).await })
        }));
        self
    }

    /// Has `run` take one of the reconciled kinds from a feed, if the settings give one.
    #[must_use]
    pub fn feed<F: Feed>(mut self, make: fn(&Settings) -> Option<F>) -> Self {
        self.feeder = Box::new(move |settings| make(settings).map(Feeder::new));
        self
    }

    /// What a process must be allowed, given its namespace, before it is ready or may lead.
    #[must_use]
    pub fn ready_with(mut self, grants: fn(&Settings, &str) -> Vec<Grant>) -> Self {
        self.grants = grants;
        self
    }

    /// Parses the command line and does what it says.
    pub fn main(self) -> ExitCode {
        let registrations: Vec<_> = self.reconcilers.iter().map(|(r, _)| r.clone()).collect();
        let has_finalizers =
            registrations.iter().any(|r| !r.finalizers.is_empty() || r.child_finalizer.is_some());
        let command = cli::parse::<Settings>(&self.identity, &self.dialect, has_finalizers);
        // As for `kubectl diff`, 1 is taken: it says that there are differences.
        let failure = if matches!(command, Command::Diff { .. }) { 2 } else { 1 };
        let assemble = |settings: &Settings| Assembly {
            identity: self.identity,
            crds: self.crds.clone(),
            controllers: self
                .reconcilers
                .iter()
                .map(|(registration, make)| {
                    let (controller, more) = make(settings);
                    let watches = [&registration.watches[..], &more].concat();
                    (Registration { watches, ..registration.clone() }, controller)
                })
                .collect(),
        };
        let work = async {
            match command {
                Command::Run { flags, settings } => {
                    let grants = &|namespace: &str| (self.grants)(&settings, namespace);
                    let additions = Additions { feeder: (self.feeder)(&settings), grants };
                    process::run(assemble(&settings), *flags, additions).await
                }
                Command::Own(matches) => match self.own_commands {
                    Some(run) => run(matches).await.map(|()| ExitCode::SUCCESS),
                    None => Ok(ExitCode::FAILURE),
                },
                Command::Crds => offline::print_crds(&self.crds, self.identity.fallback),
                Command::Render { flags, settings } => {
                    offline::render(assemble(&settings), flags, self.revealed).await
                }
                Command::Diff { flags, settings } => {
                    offline::diff(assemble(&settings), flags).await
                }
                Command::ReleaseFinalizers(connection) => {
                    process::release_finalizers(&self.identity, &registrations, &connection).await
                }
            }
        };
        // One thread: the work is waiting on the API server, and each further thread costs memory.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        match runtime.map_err(anyhow::Error::from).and_then(|runtime| runtime.block_on(work)) {
            Ok(code) => code,
            Err(error) => {
                eprintln!("error: {error:#}");
                ExitCode::from(failure)
            }
        }
    }
}
