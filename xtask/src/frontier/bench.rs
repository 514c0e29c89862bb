//! frontier-operator's measurements.

use std::{collections::BTreeSet, path::Path, time::Duration};

use anyhow::Result;
use e2e::{ControlPlane, OperatorCommand, StandIn, TIMEOUT};
use kube::{
    Api,
    api::{ApiResource, DeleteParams, Patch, PatchParams, PostParams},
    core::GroupVersion,
};
use serde_json::{Value, json};

use super::{API_VERSION, KIND, plain_gateway};
use crate::{
    bench::{Options, figure, median_and_max, megabytes, time_until},
    objects::{self, text},
    operators::Operator,
    stage::{self, Placed},
};

const REPAIRS: usize = 20;
const GATEWAYS_PER_NAMESPACE: usize = 20;

pub async fn bench(operator: &Operator, binary: &Path, options: &Options) -> Result<()> {
    one_gateway(operator, binary, Duration::from_secs(options.rest)).await?;
    many_gateways(operator, binary, options.count.try_into()?).await
}

/// A fresh plane, and the operator as its chart runs it.
async fn set_up(
    operator: &Operator,
    binary: &Path,
) -> Result<(ControlPlane, StandIn, OperatorCommand)> {
    let plane = ControlPlane::start(&[]).await?;
    let rollouts = StandIn::ready_deployments(Api::all(plane.client().await?));
    let command = stage::install(operator, &plane).await?.command(binary.to_owned()).await?;
    Ok((plane, rollouts, command.with_own_timers().args(["--leader-elect"]).quiet()))
}

async fn one_gateway(operator: &Operator, binary: &Path, rest: Duration) -> Result<()> {
    println!("One gateway with mTLS");
    let (plane, _rollouts, command) = set_up(operator, binary).await?;
    let mut gateway =
        Placed { namespace: plane.namespace("one").await?, manifest: plain_gateway("edge") };
    gateway.manifest["spec"]["frontier"]["edgebound"]["tls"] = json!({
        "enabled": true,
        "mtls": true,
        "certificateKeySecretRef": {"name": "edge-tls"},
        "caCertificateSecretRef": {"name": "edge-tls"},
    });
    stage::apply(operator, &gateway.namespace, &gateway.manifest.to_string()).await?;
    let mut process = command.start().await?;
    gateway.converge(operator, |_| {}).await?;
    process.audit().wait_until_quiet().await?;

    let at_rest = process.audit().since_now();
    tokio::time::sleep(rest).await;
    figure("resident memory", megabytes(process.resident_bytes()?));
    figure(&format!("writes in {rest:?} at rest"), at_rest.writes()?.len());
    figure("writes after a restart", process.writes_after_restart(1).await?.len());

    let namespace = &gateway.namespace;
    let services = namespace.dynamic("v1", "Service")?;
    let deployments = namespace.dynamic("apps/v1", "Deployment")?;
    let (service, deployment) = ("edge-edgebound-svc", "edge-frontier");
    let image_of = |it: &Value| it["spec"]["template"]["spec"]["containers"][0]["image"].clone();
    let image = image_of(&json!(deployments.get(deployment).await?));
    let containers = json!([{"name": "frontier", "image": "edited-by-hand"}]);
    let edit =
        Patch::Strategic(json!({"spec": {"template": {"spec": {"containers": containers}}}}));

    let (mut recreated, mut reverted) = (Vec::new(), Vec::new());
    for _ in 0..REPAIRS {
        let delete = async || Ok(services.delete(service, &DeleteParams::default()).await?);
        let is_back = |seen: &Value| objects::name(seen) == service;
        recreated.push(time_until(&services, TIMEOUT, delete, is_back).await?.0);

        let change =
            async || Ok(deployments.patch(deployment, &PatchParams::default(), &edit).await?);
        let mut was_edited = false;
        let is_undone = |seen: &Value| {
            let is_ours = objects::name(seen) == deployment;
            was_edited |= is_ours && image_of(seen) != image;
            is_ours && was_edited && image_of(seen) == image
        };
        reverted.push(time_until(&deployments, TIMEOUT, change, is_undone).await?.0);
        gateway.converge(operator, |_| {}).await?;
    }
    figure("a deleted Service comes back", median_and_max(recreated)?);
    figure("an edited Deployment is put right", median_and_max(reverted)?);
    Ok(())
}

async fn many_gateways(operator: &Operator, binary: &Path, count: usize) -> Result<()> {
    println!("{count} gateways from cold");
    let (plane, _rollouts, command) = set_up(operator, binary).await?;
    let names: Vec<_> = (0..count).map(|index| format!("edge-{index}")).collect();
    for names in names.chunks(GATEWAYS_PER_NAMESPACE) {
        let gateways = plane.namespace("many").await?.dynamic(API_VERSION, KIND)?;
        for name in names {
            let gateway = serde_json::from_value(plain_gateway(name))?;
            gateways.create(&PostParams::default(), &gateway).await?;
        }
    }

    let kind = API_VERSION.parse::<GroupVersion>()?.with_kind(KIND);
    let gateways = Api::all_with(plane.client().await?, &ApiResource::from_gvk(&kind));
    let mut running = BTreeSet::new();
    let are_all_running = |seen: &Value| {
        if (operator.progress)(seen).is_done {
            running.insert(text(&seen["metadata"]["uid"]).to_owned());
        }
        running.len() == count
    };
    let limit = TIMEOUT + Duration::from_secs(count.try_into()?);
    let (time, mut process) =
        time_until(&gateways, limit, async || command.spawn(), are_all_running).await?;
    let audit = process.audit();
    audit.wait_until_quiet().await?;

    let each = |requests: usize| format!("{:.2}", requests as f64 / count as f64);
    figure("seconds until all are Running", format!("{:.1}", time.as_secs_f64()));
    figure("writes for each", each(audit.writes()?.len()));
    figure("reads for each", each(audit.reads()?.len()));
    figure("CPU seconds", format!("{:.2}", process.cpu_time()?.as_secs_f64()));
    figure("peak memory", megabytes(process.peak_resident_bytes()?));
    figure("writes after a restart", process.writes_after_restart(count).await?.len());
    Ok(())
}
