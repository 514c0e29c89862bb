//! toolchain-operator's measurements. The members are namespaces on one more API server.

use std::{collections::BTreeSet, path::Path, time::Duration};

use anyhow::Result;
use e2e::{
    Audit, ControlPlane, Namespace, StandIn, TIMEOUT,
    toolchain::{API_VERSION, Member, put, start_member_plane, toolchain_config},
};
use kube::{
    Api,
    api::{ApiResource, DynamicObject},
    core::GroupVersion,
};
use serde_json::{Value, json};

use super::{IMAGE, OPERATOR};
use crate::{
    bench::{Options, figure, median_and_max, megabytes, time_until},
    objects::text,
    stage::{self, Placed},
};

const FLEETS: [usize; 2] = [10, 100];
const ROUNDS: usize = 20;

struct Fleet {
    host: Namespace,
    members: Vec<Member>,
    /// The MemberOperatorConfigs of all members.
    configs: Api<DynamicObject>,
}

pub async fn bench(binary: &Path, options: &Options) -> Result<()> {
    for size in FLEETS {
        println!("{size} members");
        measure(binary, size, Duration::from_secs(options.rest)).await?;
    }
    Ok(())
}

async fn measure(binary: &Path, size: usize, rest: Duration) -> Result<()> {
    let (plane, member_plane) =
        tokio::try_join!(ControlPlane::start(&[]), start_member_plane(&[]))?;
    let values = json!({"registrationService": {"image": IMAGE}});
    let release = stage::install_with(&OPERATOR, &plane, values).await?;
    let command = release.command(binary.to_owned()).await?;
    let command = command.with_own_timers().args(["--leader-elect"]).quiet();
    let fleet = Fleet::new(&plane, &member_plane, size).await?;
    let _rollouts = StandIn::ready_deployments(fleet.host.api());

    let config = Placed { namespace: fleet.host.clone(), manifest: fleet.configure("cold").await? };
    let (time, mut process) = fleet.time_until_all("cold", async || command.spawn()).await?;
    figure("from a cold start to all members", format!("{time:.1?}"));
    config.converge(&OPERATOR, |_| {}).await?;

    let (mut changes, mut repairs) = (Vec::new(), Vec::new());
    for (round, member) in fleet.members.iter().cycle().take(ROUNDS).enumerate() {
        let environment = format!("round-{round}");
        let change = async || fleet.configure(&environment).await;
        changes.push(fleet.time_until_all(&environment, change).await?.0);
        config.converge(&OPERATOR, |_| {}).await?;

        let edit = async || member.edit(json!({"spec": {"environment": "edited"}})).await;
        let is_undone = |seen: &Value| seen["spec"]["environment"] == environment;
        repairs.push(time_until(&member.api()?, TIMEOUT, edit, is_undone).await?.0);
    }
    figure("a change reaches all members", median_and_max(changes)?);
    figure("an edit on a member is undone", median_and_max(repairs)?);

    process.audit().wait_until_quiet().await?;
    let (on_host, on_members) = (process.audit().since_now(), member_plane.audit().since_now());
    let cpu_before = process.cpu_time()?;
    tokio::time::sleep(rest).await;
    figure(&format!("in {rest:?} at rest, on the host"), tally(&on_host)?);
    figure(&format!("in {rest:?} at rest, on all members"), tally(&on_members)?);
    figure("CPU in that time", format!("{:?}", process.cpu_time()? - cpu_before));
    figure("peak memory", megabytes(process.peak_resident_bytes()?));
    let writes = process.writes_after_restart(size + 1).await?.len() + on_members.writes()?.len();
    figure("writes after a restart", writes);
    Ok(())
}

/// The Lease is left out.
fn tally(audit: &Audit) -> Result<String> {
    let requests = audit.requests()?;
    let watches = requests.iter().filter(|it| it.verb == "watch").count();
    let probes = requests.iter().filter(|it| it.uri.starts_with("/healthz")).count();
    let (writes, reads) = (audit.writes()?.len(), audit.reads()?.len());
    Ok(format!("{writes} writes, {reads} reads, {watches} watches, {probes} health checks"))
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
        put(&self.host, &toolchain_config(spec)).await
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
