//! dataplane-operator's measurements.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    time::{Duration, Instant},
};

use anyhow::Result;
use e2e::{
    Audit,
    dataplane::{self, Foreign},
};
use serde_json::{Value, json};

use super::{
    API_VERSION, DEPLOYMENT, NODE_SET, is_set_up, manifests, resumption,
    site::{Setup, Site, inventory_when_set_up},
    standalone,
};
use crate::{
    bench::{Options, figure, median_and_max, megabytes, time_until},
    objects::{self, text},
    operators::Operator,
    stage::Placed,
};

const HOSTS: usize = 1000;
const NODE_SETS: usize = 50;
const SERVICES: usize = 16;
const LIMIT: Duration = Duration::from_secs(900);

pub async fn bench(operator: &Operator, binary: &Path, _options: &Options) -> Result<()> {
    let start = async |foreign, values| {
        Site::start(operator, Setup { foreign, values, binary: Some(binary), corpus: None }).await
    };
    println!("One NodeSet of {HOSTS} hosts, standalone");
    large_node_set(start(&[], standalone()).await?).await?;
    println!("One NodeSet of {HOSTS} hosts, with IPAM and four networks");
    large_node_set(start(Foreign::NETWORK, json!({})).await?).await?;
    println!("One Deployment of {SERVICES} services over {NODE_SETS} NodeSets; Jobs take no time");
    wide_deployment(operator, start(&[], standalone()).await?).await?;
    println!("From a missing input appearing to the first Job");
    resumption::measure(&start(Foreign::CERT_MANAGER, standalone()).await?).await
}

async fn large_node_set(site: Site) -> Result<()> {
    let namespace = manifests::namespace(&site.plane, "large").await?;
    let mut node_set = [manifests::node_set("fleet", 0..HOSTS, &[])];
    if site.foreign.contains(&Foreign::IpSet) {
        namespace.apply(dataplane::NETWORK).await?;
        let networks = ["ctlplane", "internalapi", "storage", "tenant"];
        node_set[0]["spec"]["nodeTemplate"]["networks"] =
            json!(networks.map(|name| json!({"name": name, "subnetName": "subnet1"})));
    }
    let node_sets = namespace.dynamic(API_VERSION, NODE_SET)?;
    let cost = Cost::from_now(&site)?;
    let create = async || manifests::put(&namespace, &node_set).await;
    let (time, ()) = time_until(&node_sets, LIMIT, create, is_set_up).await?;

    figure("seconds until SetupReady", format!("{:.2}", time.as_secs_f64()));
    figure("inventory", kilobytes(&inventory_when_set_up(&namespace, "fleet").await?));
    figure("the NodeSet as JSON", kilobytes(&json!(node_sets.get("fleet").await?).to_string()));
    cost.print(&site).await
}

async fn wide_deployment(operator: &Operator, site: Site) -> Result<()> {
    let namespace = manifests::namespace(&site.plane, "wide").await?;
    let names = |stem, count| (0..count).map(|it| format!("{stem}-{it}")).collect::<Vec<_>>();
    let (services, node_sets) = (names("step", SERVICES), names("rack", NODE_SETS));
    let size = HOSTS / NODE_SETS;
    let mut inputs: Vec<_> = services.iter().map(|name| manifests::service(name)).collect();
    for (index, name) in node_sets.iter().enumerate() {
        inputs.push(manifests::node_set(name, index * size..(index + 1) * size, &services));
    }
    manifests::put(&namespace, &inputs).await?;
    for name in &node_sets {
        inventory_when_set_up(&namespace, name).await?;
    }
    site.process.audit().wait_until_quiet().await?;

    let (jobs, mut handovers) = (namespace.dynamic("batch/v1", "Job")?, Handovers::default());
    let deployment = [manifests::deployment("all", &node_sets)];
    let (cost, start) = (Cost::from_now(&site)?, Instant::now());
    let create = async || manifests::put(&namespace, &deployment).await;
    time_until(&jobs, LIMIT, create, |job| handovers.see(job) == SERVICES * NODE_SETS).await?;
    let [manifest] = deployment;
    Placed { namespace: namespace.clone(), manifest }.converge(operator, |_| {}).await?;

    figure("seconds until Ready", format!("{:.1}", start.elapsed().as_secs_f64()));
    figure("from a Job's success to the next Job", median_and_max(handovers.times)?);
    let deployment = namespace.dynamic(API_VERSION, DEPLOYMENT)?.get("all").await?;
    figure("the Deployment's status as JSON", kilobytes(&deployment.data["status"].to_string()));
    cost.print(&site).await
}

/// The gaps between each NodeSet's Jobs, as a watch sees them.
#[derive(Default)]
struct Handovers {
    created: BTreeSet<String>,
    succeeded: BTreeSet<String>,
    idle_since: BTreeMap<String, Instant>,
    times: Vec<Duration>,
}

impl Handovers {
    /// Returns how many Jobs have succeeded.
    fn see(&mut self, job: &Value) -> usize {
        let name = objects::name(job);
        let node_set = text(&job["metadata"]["labels"]["openstackdataplanenodeset"]);
        if self.created.insert(name.to_owned()) {
            self.times.extend(self.idle_since.remove(node_set).map(|since| since.elapsed()));
        }
        if job["status"]["succeeded"] == 1 && self.succeeded.insert(name.to_owned()) {
            self.idle_since.insert(node_set.to_owned(), Instant::now());
        }
        self.succeeded.len()
    }
}

/// What the operator spends from one moment on.
struct Cost {
    audit: Audit,
    earlier_cpu: Duration,
}

impl Cost {
    fn from_now(site: &Site) -> Result<Self> {
        Ok(Self { audit: site.process.audit().since_now(), earlier_cpu: site.process.cpu_time()? })
    }

    async fn print(self, site: &Site) -> Result<()> {
        self.audit.wait_until_quiet().await?;
        let cpu = site.process.cpu_time()? - self.earlier_cpu;
        figure("writes", self.audit.writes()?.len());
        figure("reads", self.audit.reads()?.len());
        figure("CPU seconds", format!("{:.2}", cpu.as_secs_f64()));
        figure("peak memory", megabytes(site.process.peak_resident_bytes()?));
        Ok(())
    }
}

fn kilobytes(text: &str) -> String {
    format!("{:.0} kB", text.len() as f64 / 1e3)
}
