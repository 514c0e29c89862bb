//! toolchain-operator's measurements. The members are namespaces on one more API server.

use e2e::toolchain::{API_VERSION, Member, start_member_plane, toolchain_config};

use super::*;
use crate::conformance::toolchain::{IMAGE, OPERATOR};

/// Few, since a program that polls takes seconds for each.
const ROUNDS: usize = 10;

struct Fleet {
    host: Namespace,
    members: Vec<Member>,
    /// The MemberOperatorConfigs of all members.
    configs: Api<DynamicObject>,
}

pub async fn run(bench: &Bench) -> Result<()> {
    let [small, large] = bench.sizes(10);
    growth([measure(bench, small).await?, measure(bench, large).await?]);
    Ok(())
}

/// Gives the CPU time of the start and the changes.
async fn measure(bench: &Bench, size: usize) -> Result<Duration> {
    section(format!("{size} members"));
    let (plane, member_plane) =
        tokio::try_join!(ControlPlane::start(&[]), start_member_plane(&[]))?;
    let values = json!({"registrationService": {"image": IMAGE}});
    let release = stage::install_with(&OPERATOR, &plane, values).await?;
    let command = bench.command(&release).await?;
    // Upstream's controller serves no member without it.
    plane.apply_crds(&[e2e::open_crd("Route")]).await?;
    let fleet = Fleet::new(&plane, &member_plane, size).await?;
    let _rollouts = StandIn::ready_deployments(fleet.host.api());
    let trial = e2e::object("MemberOperatorConfig", "trial", json!({}));
    until_creates_are_prompt(&fleet.members[0].api(), &trial).await?;

    let config = Placed { namespace: fleet.host.clone(), manifest: fleet.configure("cold").await? };
    let (time, mut process) = fleet.time_until_all("cold", async || command.spawn()).await?;
    figure("from a cold start to all members", time);
    // A peer's status doesn't say which generation it is about.
    let settle =
        async || if bench.is_ours() { config.converge(&OPERATOR, |_| {}).await } else { Ok(()) };
    settle().await?;

    let (mut changes, mut repairs) = (Vec::new(), Vec::new());
    for (round, member) in fleet.members.iter().cycle().take(ROUNDS).enumerate() {
        let environment = format!("round-{round}");
        let change = async || fleet.configure(&environment).await;
        changes.push(fleet.time_until_all(&environment, change).await?.0);
        settle().await?;

        let edit = async || member.edit(json!({"spec": {"environment": "edited"}})).await;
        let is_undone = |seen: &Value| seen["spec"]["environment"] == environment;
        repairs.push(time_until(&member.api(), TIMEOUT, edit, is_undone).await?.0);
    }
    figure("a change reaches all members", percentiles(changes)?);
    figure("an edit on a member is undone", percentiles(repairs)?);

    if bench.is_ours() {
        process.wait_until_idle().await?;
    }
    let audits = [process.audit().since_now(), member_plane.audit().since_now()];
    let (cpu, rest) = (process.cpu_time()?, bench.rest);
    figure(&format!("CPU time for the start and {ROUNDS} rounds"), cpu);
    tokio::time::sleep(rest).await;
    let total =
        |count: fn(&Audit) -> Result<usize>| audits.iter().map(count).sum::<Result<usize>>();
    figure(&format!("writes in {rest:?} at rest"), total(|it| Ok(it.writes()?.len()))?);
    figure("reads in that time", total(|it| Ok(it.reads()?.len()))?);
    figure(
        "watches begun in that time",
        total(|it| Ok(it.clone().verb("watch").requests()?.len()))?,
    );
    figure("health probes in that time", total(probes)?);
    figure("all requests in that time", total(|it| Ok(it.requests()?.len()))?);
    figure("CPU in that time", process.cpu_time()? - cpu);
    figure("peak memory", megabytes(process.peak_resident_bytes()?));
    if bench.is_ours() {
        let on_members = member_plane.audit().since_now();
        figure(
            "writes after a restart",
            process.writes_after_restart(size + 1).await?.len() + on_members.writes()?.len(),
        );
    }
    Ok(cpu)
}

fn probes(audit: &Audit) -> Result<usize> {
    Ok(audit.requests()?.iter().filter(|it| it.uri.starts_with("/healthz")).count())
}

impl Fleet {
    async fn new(plane: &ControlPlane, member_plane: &ControlPlane, size: usize) -> Result<Self> {
        let host = stage::release_namespace(&OPERATOR, plane).await?;
        let mut members = Vec::new();
        for _ in 0..size {
            let member = Member::new(member_plane.namespace("member").await?).await?;
            member.join(&host, member.namespace.name()).await?;
            members.push(member);
        }
        let kind = API_VERSION.parse::<GroupVersion>()?.with_kind("MemberOperatorConfig");
        let configs = Api::all_with(member_plane.client().await?, &ApiResource::from_gvk(&kind));
        Ok(Self { host, members, configs })
    }

    async fn configure(&self, environment: &str) -> Result<Value> {
        let spec = json!({"members": {"default": {"environment": environment}}});
        self.host.put_json(&toolchain_config(spec)).await
    }

    async fn time_until_all<T>(
        &self,
        environment: &str,
        act: impl AsyncFnOnce() -> Result<T>,
    ) -> Result<(Duration, T)> {
        let mut reached = BTreeSet::new();
        let have_all = |seen: &Value| {
            if seen["spec"]["environment"] == environment {
                reached.insert(text(&seen["metadata"]["namespace"]).to_owned());
            }
            reached.len() == self.members.len()
        };
        time_until(&self.configs, TIMEOUT, act, have_all).await
    }
}
