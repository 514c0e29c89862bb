//! etcd, kube-apiserver and kube-controller-manager as child processes on loopback.

use std::{
    collections::BTreeMap,
    env,
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::ServiceAccount;
use kube::{
    Api, Client,
    api::{DynamicObject, Patch, PatchParams},
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::{
    AnyKind, Audit, Authority, audit, eventually, identity, objects,
    process::{self, Process},
    programs,
    scratch::Scratch,
    shared::Memo,
};

/// The controllers that turn Deployments into Pods and delete what has lost its owner.
pub const WORKLOAD_CONTROLLERS: &[&str] =
    &["deployment", "replicaset", "garbagecollector", "namespace", "serviceaccount"];

/// Go programs then trade memory for processor time, which is what limits the tests.
const LAZY_COLLECTOR: (&str, &str) = ("GOGC", "300");

const API_SERVER_FLAGS: &[&str] = &[
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    // Endpoints refuse a loopback address.
    "--endpoint-reconciler-type=none",
    "--tls-cert-file=server.crt",
    "--tls-private-key-file=server.key",
    "--client-ca-file=ca.crt",
    "--authorization-mode=RBAC",
    "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
    "--service-cluster-ip-range=10.96.0.0/16",
    "--service-account-issuer=https://kubernetes.default.svc",
    "--service-account-key-file=tokens.pub",
    "--service-account-signing-key-file=tokens.key",
    "--audit-policy-file=audit.yaml",
    "--audit-log-path=audit.log",
    "--audit-log-maxsize=4000",
];

const CONTROLLER_MANAGER_FLAGS: &[&str] = &[
    "--kubeconfig=kubeconfig",
    "--secure-port=0",
    "--leader-elect=false",
    "--root-ca-file=ca.crt",
    "--service-account-private-key-file=tokens.key",
    "--kube-api-qps=200",
    "--kube-api-burst=400",
];

/// A running control plane with RBAC and an audit log, and no nodes. It stops with its last clone.
#[derive(Clone)]
pub struct ControlPlane(Arc<Parts>);

/// In the order in which they must be dropped.
struct Parts {
    servers: Mutex<Servers>,
    etcd_url: String,
    port: u16,
    done: Memo<()>,
    /// How long the audit log was when each namespace was made.
    audit_marks: std::sync::Mutex<BTreeMap<String, u64>>,
    scratch: Scratch,
}

#[derive(Default)]
struct Servers {
    controller_manager: Option<Process>,
    api_server: Option<Process>,
    etcd: Option<Process>,
}

impl ControlPlane {
    /// Starts a private plane. `controllers` are as kube-controller-manager names them; with none,
    /// that program doesn't run.
    pub async fn start(controllers: &[&str]) -> Result<Self> {
        // The proxies of tests that run side by side hold more than the usual 1,024 files.
        let maximum = getrlimit(Resource::Nofile).maximum;
        setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum })?;
        let mut retries = 0..3;
        loop {
            match Self::start_once(controllers).await {
                // Someone took a port between our check and the server's start.
                Err(error)
                    if format!("{error:#}").contains("address already in use")
                        && retries.next().is_some() => {}
                outcome => return outcome,
            }
        }
    }

    async fn start_once(controllers: &[&str]) -> Result<Self> {
        let plane = Self(Arc::new(Parts {
            servers: Mutex::default(),
            etcd_url: loopback_url("http", free_port()?),
            port: free_port()?,
            done: Memo::new(),
            audit_marks: Default::default(),
            scratch: Scratch::new()?,
        }));
        plane.write_configuration()?;
        plane.start_etcd().await?;
        plane.start_api_server().await?;
        if !controllers.is_empty() {
            plane.start_controller_manager(controllers).await?;
        }
        Ok(plane)
    }

    fn write_configuration(&self) -> Result<()> {
        let authority = Authority::new("local control plane")?;
        let server = authority.server(&["127.0.0.1", "localhost"])?;
        let admin = authority.client("admin", "system:masters")?;
        let tokens = rcgen::KeyPair::generate()?;
        self.write_file("ca.crt", &authority.certificate())?;
        self.write_file("server.crt", &server.certificate)?;
        self.write_file("server.key", &server.key)?;
        self.write_file("tokens.key", &tokens.serialize_pem())?;
        self.write_file("tokens.pub", &tokens.public_key_pem())?;
        self.write_file("audit.yaml", audit::POLICY)?;
        let folder =
            env::var_os(audit::KEPT_LOGS_VARIABLE).map_or(self.folder().into(), PathBuf::from);
        let (_, log) = tempfile::NamedTempFile::new_in(folder)?.keep()?;
        std::os::unix::fs::symlink(std::path::absolute(log)?, self.folder().join("audit.log"))?;
        let user = json!({
            "client-certificate": self.write_file("admin.crt", &admin.certificate)?,
            "client-key": self.write_file("admin.key", &admin.key)?,
        });
        let kubeconfig = identity::kubeconfig(&self.url(), self.folder(), "default", user);
        self.write_file("kubeconfig", &kubeconfig).map(drop)
    }

    async fn start_etcd(&self) -> Result<()> {
        let flags = [
            format!("--listen-client-urls={}", self.0.etcd_url),
            format!("--advertise-client-urls={}", self.0.etcd_url),
            format!("--listen-peer-urls={}", loopback_url("http", free_port()?)),
        ];
        let etcd = self.spawn("etcd", &["--data-dir=etcd", "--unsafe-no-fsync"], &flags)?;
        self.0.servers.lock().await.etcd = Some(etcd);
        Ok(())
    }

    /// The processor time that the API server has used.
    pub async fn cpu_time(&self) -> Result<Duration> {
        self.0.servers.lock().await.api_server.as_ref().context("it is stopped")?.cpu_time()
    }

    /// Kills the API server. etcd keeps the data.
    pub async fn stop_api_server(&self) {
        self.0.servers.lock().await.api_server = None;
    }

    /// Starts a stopped API server on its old port, and waits until it is ready.
    pub async fn start_api_server(&self) -> Result<()> {
        let flags = [
            format!("--etcd-servers={}", self.0.etcd_url),
            format!("--secure-port={}", self.0.port),
        ];
        let api_server = self.spawn("kube-apiserver", API_SERVER_FLAGS, &flags)?;
        self.0.servers.lock().await.api_server = Some(api_server);
        let client = self.client().await?;
        self.while_running("the API server to be ready", async || {
            client.request_text(http::Request::get("/readyz").body(Vec::new())?).await?;
            Ok(())
        })
        .await
    }

    /// Kills the API server and starts it again, which breaks every watch.
    pub async fn restart_api_server(&self) -> Result<()> {
        self.stop_api_server().await;
        self.start_api_server().await
    }

    /// Stops both servers, runs a command beside etcd's folder `etcd`, and starts them again.
    pub async fn with_etcd_stopped(&self, command: &[&str]) -> Result<()> {
        self.stop_api_server().await;
        if let Some(mut etcd) = self.0.servers.lock().await.etcd.take() {
            etcd.signal(process::Signal::TERM)?;
            etcd.wait().await?;
        }
        let mut work = Command::new(command[0]);
        work.args(&command[1..]).current_dir(self.folder());
        process::run(work, "").await?;
        self.start_etcd().await?;
        self.start_api_server().await
    }

    async fn start_controller_manager(&self, controllers: &[&str]) -> Result<()> {
        // Its first act, the default ServiceAccount, shows that the controllers have started.
        let flags = [format!("--controllers=serviceaccount,{}", controllers.join(","))];
        let manager = self.spawn("kube-controller-manager", CONTROLLER_MANAGER_FLAGS, &flags)?;
        self.0.servers.lock().await.controller_manager = Some(manager);
        let accounts = Api::<ServiceAccount>::namespaced(self.client().await?, "default");
        self.while_running("the controller manager to start", async || {
            Ok(accounts.get("default").await.map(drop)?)
        })
        .await
    }

    fn spawn(&self, program: &str, fixed: &[&str], chosen: &[String]) -> Result<Process> {
        let mut command = Command::new(programs::find(program)?);
        command
            .current_dir(self.folder())
            .env_clear()
            .envs([LAZY_COLLECTOR])
            .args(fixed)
            .args(chosen);
        Process::spawn_logged(command, &self.folder().join(format!("{program}.log")))
    }

    /// Waits for `attempt`, but fails at once if a server ends.
    async fn while_running(&self, what: &str, attempt: impl AsyncFn() -> Result<()>) -> Result<()> {
        eventually(what, async || {
            let Servers { controller_manager, api_server, etcd } =
                &mut *self.0.servers.lock().await;
            let mut servers = [etcd, api_server, controller_manager].into_iter().flatten();
            match servers.try_for_each(Process::ensure_running) {
                Ok(()) => attempt().await.map(Ok),
                ended => Ok(ended),
            }
        })
        .await?
    }

    /// The API server's address.
    pub fn url(&self) -> String {
        loopback_url("https", self.0.port)
    }

    /// The plane's temporary folder, which holds its keys and logs.
    pub fn folder(&self) -> &Path {
        self.0.scratch.path()
    }

    /// Writes a file that lasts as long as the plane, and returns its path.
    pub fn write_file(&self, name: &str, content: &str) -> Result<PathBuf> {
        self.0.scratch.write(name, content)
    }

    /// The path of the admin's kubeconfig.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder().join("kubeconfig")
    }

    /// An admin's client. It is bound to the calling runtime, so each test needs its own.
    pub async fn client(&self) -> Result<Client> {
        identity::connect(&self.kubeconfig()).await
    }

    /// The requests of all ServiceAccounts.
    pub fn audit(&self) -> Audit {
        Audit::new(self.folder().join("audit.log"))
    }

    pub(crate) fn mark_audit_log(&self, namespace: &str) {
        if let Ok(mut marks) = self.0.audit_marks.lock() {
            marks.entry(namespace.to_owned()).or_insert_with(|| self.audit().length());
        }
    }

    /// The log from the making of a namespace on. A shared plane's is slow to read from its start.
    pub(crate) fn audit_since_making(&self, namespace: &str) -> Audit {
        let mark = self.0.audit_marks.lock().ok().and_then(|marks| marks.get(namespace).copied());
        self.audit().after_bytes(mark.unwrap_or_default())
    }

    /// Runs `work`, unless work of this name has been done on this plane.
    pub async fn once(&self, name: &str, work: impl Future<Output = Result<()>>) -> Result<()> {
        self.0.done.get(name, work).await
    }

    /// Applies CRDs without starting kubectl, and waits until they are served.
    pub async fn apply_crds(&self, crds: &[Value]) -> Result<()> {
        let kind = ("apiextensions.k8s.io/v1", "CustomResourceDefinition").resource();
        let api = Api::<DynamicObject>::all_with(self.client().await?, &kind);
        for crd in crds {
            let params = PatchParams::apply("kubectl").force().validation_strict();
            api.patch(objects::name(crd), &params, &Patch::Apply(crd)).await?;
        }
        for crd in crds {
            self.wait_until_served(objects::name(crd)).await?;
        }
        Ok(())
    }

    /// Runs kubectl as the admin and returns its output. An error has all that it said.
    pub async fn kubectl(&self, args: &[&str]) -> Result<String> {
        process::run(self.tool("kubectl", args)?, "").await
    }

    /// Runs helm as the admin and returns its output. An error has all that it said.
    pub async fn helm(&self, args: &[&str]) -> Result<String> {
        process::run(self.tool("helm", args)?, "").await
    }

    /// Applies YAML or JSON text on the server's side, and waits until its CRDs are served.
    pub async fn apply(&self, manifests: &str) -> Result<()> {
        self.apply_in("default", manifests).await
    }

    pub(crate) async fn apply_in(&self, namespace: &str, manifests: &str) -> Result<()> {
        // Unlike `--namespace`, a context's default leaves room for objects that name another.
        let mut config = kube::config::Kubeconfig::read_from(self.kubeconfig())?;
        for context in config.contexts.iter_mut().filter_map(|named| named.context.as_mut()) {
            context.namespace = Some(namespace.to_owned());
        }
        let kubeconfig = tempfile::NamedTempFile::new_in(self.folder())?;
        serde_json::to_writer(&kubeconfig, &config)?;
        let args = ["apply", "--server-side", "--force-conflicts", "--output=name", "--filename=-"];
        let mut kubectl = self.tool("kubectl", &args)?;
        kubectl.env("KUBECONFIG", kubeconfig.path());
        let applied = process::run(kubectl, manifests).await?;
        let prefix = "customresourcedefinition.apiextensions.k8s.io/";
        for crd in applied.lines().filter_map(|line| line.strip_prefix(prefix)) {
            self.wait_until_served(crd).await?;
        }
        Ok(())
    }

    /// Waits until discovery lists the resource of the CRD named `PLURAL.GROUP`.
    pub async fn wait_until_served(&self, crd: &str) -> Result<()> {
        let (plural, group) = crd.split_once('.').context("a CRD's name is PLURAL.GROUP")?;
        let client = self.client().await?;
        eventually(&format!("{crd} to be served"), async || {
            let group = kube::discovery::group(&client, group).await?;
            let mut served = group.versions().flat_map(|it| group.versioned_resources(it));
            served.find(|(resource, _)| resource.plural == plural).map(drop).context("not listed")
        })
        .await
    }

    /// kubectl or helm, set up for this plane and kept away from the user's own settings.
    pub fn tool(&self, program: &str, args: &[&str]) -> Result<Command> {
        let mut command = Command::new(programs::find(program)?);
        command.env_clear().env("HOME", self.folder()).env("KUBECONFIG", self.kubeconfig());
        command.envs([LAZY_COLLECTOR]).args(args);
        Ok(command)
    }
}

fn loopback_url(scheme: &str, port: u16) -> String {
    format!("{scheme}://{}:{port}", Ipv4Addr::LOCALHOST)
}

/// Below the kernel's own range, so that no outgoing connection takes the port during a restart.
pub fn free_port() -> Result<u16> {
    std::iter::repeat_with(|| fastrand::u16(15_000..30_000))
        .take(100)
        .find(|&port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok())
        .context("found no free port on loopback")
}
