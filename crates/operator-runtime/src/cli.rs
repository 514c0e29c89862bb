//! The commands and flags that every operator has.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use k8s_openapi::jiff::SignedDuration;
use tracing::level_filters::LevelFilter;

use crate::operator::Identity;

#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Cli<Settings: Args> {
    #[command(subcommand)]
    command: Option<Command<Settings>>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    flags: Box<RunFlags>,
}

#[derive(Subcommand)]
pub(crate) enum Command<Settings: Args> {
    /// Run the operator (the default)
    Run {
        #[command(flatten)]
        settings: Settings,
        #[command(flatten)]
        flags: Box<RunFlags>,
    },
    /// Print the CustomResourceDefinitions
    Crds,
    /// Print the objects and status that manifests lead to, without a cluster
    Render {
        #[command(flatten)]
        flags: RenderFlags,
        #[command(flatten)]
        settings: Settings,
    },
    /// Show what the operator would change in a cluster and what would restart, without a write
    ///
    /// Exits with 0 if nothing would change, 1 if something would, and 2 on an error.
    Diff {
        #[command(flatten)]
        flags: DiffFlags,
        #[command(flatten)]
        settings: Settings,
    },
    /// Remove the operator's finalizers from all its objects, after it has been uninstalled
    ReleaseFinalizers(Connection),
    #[command(skip)]
    Own(clap::ArgMatches),
}

#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterFlags {
    /// The kubeconfig to use [default: ~/.kube/config, else the pod's ServiceAccount]
    #[arg(long, env, value_name = "FILE")]
    kubeconfig: Option<std::ffi::OsString>,
    /// The kubeconfig's context to use
    #[arg(long, env = "KUBE_CONTEXT", value_name = "NAME")]
    pub(crate) context: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub(crate) struct Connection {
    #[command(flatten)]
    pub cluster: ClusterFlags,
    /// The namespaces to work in, separated by commas [default: all]
    #[arg(long, short = 'n', env, value_name = "NAMES", value_delimiter = ',', value_parser = namespace)]
    watch_namespaces: Vec<String>,
}

impl ClusterFlags {
    /// The files to merge. As with kubectl, some of a list may be absent.
    pub(crate) fn kubeconfig_files(&self) -> Vec<PathBuf> {
        let given = self.kubeconfig.iter().flat_map(std::env::split_paths);
        let mut files: Vec<_> = given.filter(|file| !file.as_os_str().is_empty()).collect();
        if files.iter().any(|file| file.exists()) {
            files.retain(|file| file.exists());
        }
        files
    }
}

impl Connection {
    /// One entry for each namespace, or a single `None` for all.
    pub fn scopes(&self) -> Vec<Option<String>> {
        let named = self.watch_namespaces.iter().filter(|name| !name.is_empty());
        let named: std::collections::BTreeSet<_> = named.cloned().map(Some).collect();
        if named.is_empty() { vec![None] } else { named.into_iter().collect() }
    }
}

#[derive(Args)]
pub(crate) struct RenderFlags {
    /// Files or folders of YAML or JSON; `-` is standard input
    #[arg(long, short, env, required = true, num_args = 1.., value_name = "FILE")]
    pub filename: Vec<PathBuf>,
    /// Read the folders within folders too
    #[arg(long, short = 'R', env)]
    pub recursive: bool,
    /// The namespace of manifests that name none
    #[arg(long, short, env, default_value = "default", value_parser = namespace)]
    pub namespace: String,
}

#[derive(Args)]
pub(crate) struct DiffFlags {
    #[command(flatten)]
    pub connection: Connection,
    /// How long the whole comparison may take
    #[arg(long, env, default_value = "10m", value_parser = positive_duration)]
    pub diff_timeout: Duration,
}

#[derive(Args)]
pub(crate) struct RunFlags {
    /// How many objects to reconcile at once
    #[arg(long, env, default_value = "16", value_name = "COUNT", help_heading = None)]
    pub workers: std::num::NonZeroUsize,
    #[command(flatten)]
    pub connection: Connection,
    #[command(flatten)]
    pub election: Election,
    #[command(flatten)]
    pub telemetry: Telemetry,
    #[command(flatten)]
    pub timers: Timers,
}

#[derive(Args)]
#[command(next_help_heading = "Leader election")]
pub(crate) struct Election {
    /// Write only while holding the Lease, so that several replicas can run
    #[arg(long, env, action = ArgAction::Set, value_parser = BoolishValueParser::new(), value_name = "BOOL",
        default_value = "false", default_missing_value = "true", num_args = 0..=1, require_equals = true)]
    pub leader_elect: bool,
    /// The name of the Lease
    #[arg(long, env, required = false, value_name = "NAME")]
    pub leader_election_id: String,
    /// The namespace of the Lease [default: the pod's or the context's]
    #[arg(long, env, value_name = "NAME", value_parser = namespace)]
    pub leader_election_namespace: Option<String>,
    /// How long a standby waits after the last renewal that it saw
    #[arg(long, env, default_value = "15s", value_name = "TIME", value_parser = positive_duration)]
    pub leader_elect_lease_duration: Duration,
    /// How long a leader that can't renew goes on writing
    #[arg(long, env, default_value = "10s", value_name = "TIME", value_parser = positive_duration)]
    pub leader_elect_renew_deadline: Duration,
    /// The time between renewals
    #[arg(long, env, default_value = "3s", value_name = "TIME", value_parser = positive_duration)]
    pub leader_elect_retry_period: Duration,
}

#[derive(Args)]
#[command(next_help_heading = "Telemetry")]
pub(crate) struct Telemetry {
    /// Where to serve /metrics; `0` turns it off
    #[arg(long, env, default_value = ":8080", value_name = "ADDRESS", value_parser = bind_address)]
    pub metrics_bind_address: BindAddress,
    /// Where to serve /healthz and /readyz; `0` turns them off
    #[arg(long, env, default_value = ":8081", value_name = "ADDRESS", value_parser = bind_address)]
    pub health_probe_bind_address: BindAddress,
    /// The form of the log, which goes to standard error
    #[arg(long, env, default_value = "text", value_name = "FORMAT")]
    pub log_format: LogFormat,
    /// error, warn, info, debug or trace
    #[arg(long, env, default_value = "info", value_name = "LEVEL")]
    pub log_level: LevelFilter,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

/// The addresses to try in turn. None means off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BindAddress(pub Vec<SocketAddr>);

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Timers")]
pub(crate) struct Timers {
    /// The time between passes over an object that nothing wakes; `0` turns them off
    #[arg(long, env, default_value = "10h", value_name = "TIME", value_parser = duration)]
    pub resync_interval: Duration,
    /// The time between passes over an object that waits for something
    #[arg(long, env, default_value = "1m", value_name = "TIME", value_parser = positive_duration)]
    pub recheck_interval: Duration,
    /// How long one pass may take
    #[arg(long, env, default_value = "1m", value_name = "TIME", value_parser = positive_duration)]
    pub pass_timeout: Duration,
    /// The first delay after a failure; each further failure doubles it
    #[arg(long, env, default_value = "200ms", value_name = "TIME", value_parser = positive_duration)]
    pub backoff_min: Duration,
    /// The longest delay after a failed pass
    #[arg(long, env, default_value = "5m", value_name = "TIME", value_parser = positive_duration)]
    pub backoff_max: Duration,
    /// The pause between passes over an object whose children another writer keeps changing
    #[arg(long, env, default_value = "1s", value_name = "TIME", value_parser = duration)]
    pub contention_delay: Duration,
    /// The life of one watch request (at most 290s), and so how soon a dead one is noticed
    #[arg(long, env, default_value = "50s", value_name = "TIME", value_parser = positive_duration)]
    pub watch_timeout: Duration,
    /// The longest delay after a failed watch
    #[arg(long, env, default_value = "15s", value_name = "TIME", value_parser = positive_duration)]
    pub watch_backoff_max: Duration,
    /// The time between looks for an optional API that no CRD announces
    #[arg(long, env, default_value = "5m", value_name = "TIME", value_parser = positive_duration)]
    pub discovery_interval: Duration,
    /// How long passes may run on after SIGTERM
    #[arg(long, env, default_value = "10s", value_name = "TIME", value_parser = duration)]
    pub shutdown_timeout: Duration,
}

pub(crate) const LEASE: &str = "leader_election_id";

/// Where one operator's command line departs from the others'.
#[derive(Default)]
pub(crate) struct Dialect {
    /// By flag. The last one counts.
    pub defaults: Vec<(&'static str, &'static str)>,
    pub has_one_namespace: bool,
    pub add_own_commands: Option<fn(clap::Command) -> clap::Command>,
}

impl Dialect {
    fn adapt(&self, command: clap::Command) -> clap::Command {
        command.mut_args(|arg| match self.defaults.iter().rfind(|(flag, _)| arg.get_id() == flag) {
            Some((_, value)) => arg.default_value(value),
            None if self.has_one_namespace && arg.get_id() == "watch_namespaces" => {
                arg.env("WATCH_NAMESPACE").value_name("NAME").help("The one namespace to work in")
            }
            None => arg,
        })
    }
}

pub(crate) fn parse<Settings: Args>(
    identity: &Identity,
    dialect: &Dialect,
    has_finalizers: bool,
) -> Command<Settings> {
    let add_own_commands = dialect.add_own_commands.unwrap_or(std::convert::identity);
    let mut command = dialect
        .adapt(add_own_commands(Cli::<Settings>::command()))
        .name(identity.name)
        .version(identity.version)
        .about(identity.about)
        .long_about(None)
        .mut_subcommands(|command| dialect.adapt(command))
        .mut_subcommand("release-finalizers", |release| release.hide(!has_finalizers));
    let matches = command.get_matches_mut();
    if matches.subcommand_name().is_some_and(|name| !Command::<Settings>::has_subcommand(name)) {
        return Command::Own(matches);
    }
    let cli = Cli::<Settings>::from_arg_matches(&matches);
    let Cli { command: chosen, flags, settings } =
        cli.unwrap_or_else(|e| e.format(&mut command).exit());
    let chosen = chosen.unwrap_or(Command::Run { flags, settings });
    let scopes = match &chosen {
        Command::Run { flags, .. } => flags.connection.scopes(),
        Command::Diff { flags, .. } => flags.connection.scopes(),
        _ => return chosen,
    };
    if dialect.has_one_namespace && !matches!(scopes[..], [Some(_)]) {
        let message = "name exactly one namespace, in WATCH_NAMESPACE or with -n";
        command.error(clap::error::ErrorKind::MissingRequiredArgument, message).exit();
    }
    chosen
}

/// Parses a flag such as `1h30m`.
pub fn duration(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_hours(365 * 24);
    let parsed = if text == "0" { Ok(SignedDuration::ZERO) } else { text.parse() };
    let parsed = parsed.ok().and_then(|signed| Duration::try_from(signed).ok());
    parsed
        .filter(|time| *time <= YEAR)
        .ok_or("give a time of up to a year, such as 500ms, 30s or 1h30m".into())
}

/// As [`duration`], and refuses zero.
pub fn positive_duration(text: &str) -> Result<Duration, String> {
    Some(duration(text)?).filter(|time| !time.is_zero()).ok_or("it must be more than zero".into())
}

fn namespace(text: &str) -> Result<String, String> {
    let name = text.trim();
    let is_valid = name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    is_valid
        .then(|| name.into())
        .ok_or("a namespace has only lower-case letters, digits and `-`".into())
}

fn bind_address(text: &str) -> Result<BindAddress, String> {
    let forms = match text {
        "0" | "" => Vec::new(),
        // As in Go, no host means every address, of IPv6 too where the machine has it.
        port if port.starts_with(':') => vec![format!("[::]{port}"), format!("0.0.0.0{port}")],
        whole => vec![whole.into()],
    };
    let resolved: Result<Vec<_>, _> = forms.iter().map(ToSocketAddrs::to_socket_addrs).collect();
    let resolved = resolved.map_err(|_| "give `:PORT`, `HOST:PORT`, or `0` for off")?;
    Ok(BindAddress(resolved.into_iter().flatten().collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Args)]
    struct NoSettings {}

    #[test]
    fn every_flag_has_an_environment_variable() {
        let cli = Cli::<NoSettings>::command();
        let all = [&cli].into_iter().chain(cli.get_subcommands()).flat_map(|c| c.get_arguments());
        let flags: Vec<_> = all.collect();
        assert!(flags.len() > 20);
        for flag in flags {
            assert!(flag.get_env().is_some(), "{flag} has none");
        }
    }

    #[test]
    fn times_are_read_as_go_writes_them() {
        assert_eq!(duration("1h30m"), Ok(Duration::from_mins(90)));
        assert_eq!(duration("250ms"), Ok(Duration::from_millis(250)));
        assert_eq!(duration("0"), Ok(Duration::ZERO));
        for bad in ["-1s", "10", "soon", "99999999h"] {
            assert!(duration(bad).is_err(), "{bad}");
        }
        assert!(positive_duration("0s").is_err());
    }

    #[test]
    fn addresses_are_read_as_controller_runtime_reads_them() {
        let of = |text| bind_address(text).map(|a| a.0.iter().map(ToString::to_string).collect());
        assert_eq!(of(":8080"), Ok(vec!["[::]:8080".into(), "0.0.0.0:8080".to_owned()]));
        assert_eq!(of("127.0.0.1:1"), Ok(vec!["127.0.0.1:1".into()]));
        assert_eq!(of("0"), Ok(vec![]));
        assert!(of("8080").is_err());
    }
}
