//! dataplane-operator's measurements.

use e2e::dataplane::{self, Foreign};
use k8s_openapi::api::{batch::v1::Job, core::v1::ConfigMap};
use kube::core::ObjectMeta;

use super::*;
use crate::conformance::dataplane::{
    installed::{Installed, Setup, inventory_when_set_up},
    is_set_up, standalone,
};

const HOSTS_EACH: usize = 20;
const HANDOVERS: usize = 15;
const ROUNDS: usize = 5;
const NODE_SETS: usize = 50;
const SERVICES: usize = 16;
const LIMIT: Duration = Duration::from_secs(900);

pub async fn run(bench: &Bench) -> Result<()> {
    let Bench { operator, binary, .. } = bench;
    let start = async |foreign, values| {
        Installed::start(
            operator,
            Setup { foreign, values, binary: Some(binary), ..Setup::default() },
        )
        .await
    };
    let ([few, many], mut cpu) = (bench.sizes(100), [Duration::ZERO; 2]);
    ensure!(few >= 10, "a tenth of {few} hosts can't fail; give a --count of 10 or more");
    section(format!("One NodeSet of {many} hosts, standalone"));
    large_node_set(start(&[], standalone()).await?, many).await?;
    for (hosts, cpu) in [few, many].into_iter().zip(&mut cpu) {
        section(format!("One NodeSet of {hosts} hosts, with IPAM and four networks"));
        *cpu = large_node_set(start(Foreign::NETWORK, json!({})).await?, hosts).await?;
    }
    growth(cpu);
    for size in ["1,10%", "20"] {
        for (hosts, cpu) in bench.sizes(200).into_iter().zip(&mut cpu) {
            section(format!("Two services on {hosts} hosts, in batches of {size}; a tenth fail"));
            *cpu = batches(start(&[], standalone()).await?, hosts, size).await?;
        }
        growth(cpu);
    }
    for (count, cpu) in [NODE_SETS / 10, NODE_SETS].into_iter().zip(&mut cpu) {
        section(format!(
            "One Deployment of {SERVICES} services over {count} NodeSets; Jobs take no time"
        ));
        *cpu = wide_deployment(operator, start(&[], standalone()).await?, count).await?;
    }
    growth(cpu);
    section(format!("The same with {NODE_SETS} Jobs running, which end one at a time"));
    handovers(start(&[], standalone()).await?).await?;
    section(format!("The same with {NODE_SETS} Jobs that end together"));
    together(start(&[], standalone()).await?).await?;
    section("From a missing input appearing to the first Job");
    resumption::measure(&start(Foreign::CERT_MANAGER, standalone()).await?).await
}

async fn large_node_set(site: Installed, hosts: usize) -> Result<Duration> {
    let namespace = manifests::namespace(&site.plane, "large").await?;
    let mut node_set = [manifests::node_set("fleet", 0..hosts, &[])];
    if site.foreign.contains(&Foreign::IpSet) {
        namespace.apply(dataplane::NETWORK).await?;
        let networks = ["ctlplane", "internalapi", "storage", "tenant"];
        node_set[0]["spec"]["nodeTemplate"]["networks"] =
            json!(networks.map(|name| json!({"name": name, "subnetName": "subnet1"})));
    }
    let node_sets = namespace.objects(NODE_SET);
    until_creates_are_prompt(&node_sets, &manifests::node_set("trial", 0..1, &[])).await?;
    let cost = Cost::from_now(&site)?;
    let create = async || manifests::put(&namespace, &node_set).await;
    let (time, ()) = time_until(&node_sets, LIMIT, create, is_set_up).await?;

    figure("seconds until SetupReady", format!("{:.2}", time.as_secs_f64()));
    figure("inventory", kilobytes(&inventory_when_set_up(&namespace, "fleet").await?));
    figure("the NodeSet as JSON", kilobytes(&json!(node_sets.get("fleet").await?).to_string()));
    cost.print(&site).await
}

async fn batches(mut site: Installed, hosts: usize, size: &str) -> Result<Duration> {
    site.stand_ins.clear();
    let namespace = manifests::namespace(&site.plane, "batches").await?;
    let services = ["one", "two"].map(String::from);
    manifests::put(&namespace, &services.each_ref().map(|it| manifests::service(it))).await?;
    manifests::put(&namespace, &[manifests::node_set("fleet", 0..hosts, &services)]).await?;
    inventory_when_set_up(&namespace, "fleet").await?;
    site.process.wait_until_idle().await?;
    let mut run = manifests::deployment("all", &["fleet".into()]);
    run["metadata"]["annotations"] = json!({
        "quintet-operators.dev/batch-size": size,
        "quintet-operators.dev/max-failed-hosts": "10%",
    });
    let failing = BTreeSet::from_iter((5..hosts).step_by(10).map(|it| format!("host-{it}")));
    let cost = Cost::from_now(&site)?;
    manifests::put(&namespace, &[run]).await?;
    let names = Vec::from_iter(failing.iter().map(String::as_str));
    for (service, mut left) in [("one", hosts), ("two", hosts - failing.len())] {
        for batch in 1.. {
            let job = format!("{service}-all-fleet-b{batch}");
            let job = dataplane::finish_job(&namespace, &job, &names).await?;
            left -= job.annotations()["quintet-operators.dev/hosts"].split(',').count();
            if left == 0 {
                break;
            }
        }
    }
    let ended =
        namespace.wait_for(DEPLOYMENT, "all", |it| it["status"]["retryHosts"].is_object()).await?;
    let groups = objects::items(&ended["status"]["results"]).iter();
    let failed = groups
        .filter(|it| it["services"]["one"] == "Failed")
        .flat_map(|it| objects::items(&it["hosts"]));
    ensure!(
        BTreeSet::from_iter(failed.map(|it| text(it).to_owned())) == failing,
        "other hosts are named"
    );
    figure("failed hosts that status names", failing.len());
    cost.print(&site).await
}

/// A namespace with NodeSets that are set up, and a Deployment over them that is yet to be created.
async fn racks(site: &Installed, count: usize) -> Result<(Namespace, [Value; 1])> {
    let namespace = manifests::namespace(&site.plane, "wide").await?;
    let names = |stem, count| (0..count).map(|it| format!("{stem}-{it}")).collect::<Vec<_>>();
    let (services, node_sets) = (names("step", SERVICES), names("rack", count));
    let size = HOSTS_EACH;
    let mut inputs: Vec<_> = services.iter().map(|name| manifests::service(name)).collect();
    for (index, name) in node_sets.iter().enumerate() {
        inputs.push(manifests::node_set(name, index * size..(index + 1) * size, &services));
    }
    manifests::put(&namespace, &inputs).await?;
    for name in &node_sets {
        inventory_when_set_up(&namespace, name).await?;
    }
    site.process.wait_until_idle().await?;
    Ok((namespace, [manifests::deployment("all", &node_sets)]))
}

async fn handovers(mut site: Installed) -> Result<()> {
    site.stand_ins.clear();
    let (namespace, deployment) = racks(&site, NODE_SETS).await?;
    let (jobs, mut known) = (namespace.objects("Job"), BTreeSet::new());
    let create = async || manifests::put(&namespace, &deployment).await;
    let are_all_running =
        |job: &Value| known.insert(objects::name(job).to_owned()) && known.len() == NODE_SETS;
    time_until(&jobs, LIMIT, create, are_all_running).await?;

    let (mut gaps, mut plain) = (Vec::new(), Vec::new());
    for name in known.clone().iter().take(HANDOVERS) {
        // A watch has used up the connection, and the write must not pay for a new one.
        jobs.get(name).await?;
        site.process.wait_until_idle().await?;
        let mut map = ConfigMap::default();
        map.metadata.name = Some(name.clone());
        let start = Instant::now();
        namespace.api().create(&PostParams::default(), &map).await?;
        plain.push(start.elapsed());

        let end = async || {
            dataplane::finish_job(&namespace, &map.name_any(), &[]).await.map(|_| Instant::now())
        };
        let is_new = |job: &Value| known.insert(objects::name(job).to_owned());
        gaps.push(time_until(&jobs, TIMEOUT, end, is_new).await?.1.elapsed());
    }
    figure("from a Job's success to the next Job", percentiles(gaps)?);
    figure("a plain write, of an empty ConfigMap", percentiles(plain)?);
    Ok(())
}

/// The operator is frozen while the Jobs end, so that ending them is no part of its time.
async fn together(mut site: Installed) -> Result<()> {
    site.stand_ins.clear();
    let (namespace, deployment) = racks(&site, NODE_SETS).await?;
    let (jobs, mut known) = (namespace.objects("Job"), BTreeSet::new());
    let copies = site.plane.namespace("copies").await?.api::<Job>();
    let (mut running, mut times, mut plain) = (Vec::new(), Vec::new(), Vec::new());
    for round in 0..=ROUNDS {
        let start = async || match round {
            0 => manifests::put(&namespace, &deployment).await,
            _ => site.process.thaw(),
        };
        running.clear();
        let are_all_there = |job: &Value| {
            let name = objects::name(job).to_owned();
            running.extend(known.insert(name.clone()).then_some(name));
            running.len() == NODE_SETS
        };
        let (time, ()) = time_until(&jobs, LIMIT, start, are_all_there).await?;
        site.process.wait_until_idle().await?;
        site.process.freeze()?;
        let ends = running.iter().map(|name| dataplane::finish_job(&namespace, name, &[]));
        let (ended, start) = (future::try_join_all(ends).await?, Instant::now());
        let create = async |job| copies.create(&PostParams::default(), &copy_of(job)).await;
        stream::iter(ended).map(create).buffer_unordered(16).try_collect::<Vec<_>>().await?;
        if round > 0 {
            times.push(time);
            plain.push(start.elapsed());
        }
    }
    series("until all next Jobs exist", times.clone());
    series("plain creates of such Jobs", plain.clone());
    series(
        "the first, over the second",
        times.iter().zip(plain).map(|(a, b)| a.div_duration_f64(b)),
    );
    site.process.thaw()
}

/// Without what the server has derived from its UID.
fn copy_of(Job { metadata, spec, .. }: Job) -> Job {
    let mut spec = spec.unwrap_or_default();
    (spec.selector, spec.template.metadata) = (None, None);
    let ObjectMeta { name, annotations, .. } = metadata;
    let metadata = ObjectMeta { name, annotations, ..Default::default() };
    Job { metadata, spec: Some(spec), status: None }
}

async fn wide_deployment(operator: &Operator, site: Installed, count: usize) -> Result<Duration> {
    let (namespace, deployment) = racks(&site, count).await?;
    let (jobs, mut handovers) = (namespace.objects("Job"), Handovers::default());
    until_creates_are_prompt(&namespace.objects(DEPLOYMENT), &deployment[0]).await?;
    let (cost, start) = (Cost::from_now(&site)?, Instant::now());
    let create = async || manifests::put(&namespace, &deployment).await;
    time_until(&jobs, LIMIT, create, |job| handovers.see(job) == SERVICES * count).await?;
    let [manifest] = deployment;
    Placed { namespace: namespace.clone(), manifest }.converge(operator, |_| {}).await?;

    figure("seconds until Ready", format!("{:.1}", start.elapsed().as_secs_f64()));
    figure("from a Job's success to the next Job", percentiles(handovers.times)?);
    let deployment = namespace.objects(DEPLOYMENT).get("all").await?;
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
    fn from_now(site: &Installed) -> Result<Self> {
        Ok(Self { audit: site.process.audit().since_now(), earlier_cpu: site.process.cpu_time()? })
    }

    /// Gives the CPU time.
    async fn print(self, site: &Installed) -> Result<Duration> {
        site.process.wait_until_idle().await?;
        let cpu = site.process.cpu_time()? - self.earlier_cpu;
        figure("writes", self.audit.writes()?.len());
        figure("reads", self.audit.reads()?.len());
        figure("CPU time", cpu);
        figure("peak memory", megabytes(site.process.peak_resident_bytes()?));
        Ok(cpu)
    }
}

fn kilobytes(text: &str) -> String {
    format!("{:.0} kB", text.len() as f64 / 1e3)
}
