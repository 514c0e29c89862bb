//! servicedescriptor-operator's measurements.

use std::{
    collections::BTreeSet,
    path::Path,
    pin::pin,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use e2e::{
    ControlPlane, OperatorCommand, TIMEOUT,
    servicedescriptor::{
        GROUP, KIND, Tenant, cluster, descriptor, install_referrer_crds, passes_at_rest, secret,
        with_password,
    },
};
use futures::{StreamExt, TryStreamExt, future, stream};
use kube::{
    Api,
    api::{ApiResource, GroupVersionKind, WatchEvent, WatchParams},
};
use serde_json::{Value, json};

use crate::{
    bench::{Options, figure, median_and_max, megabytes, time_until},
    objects::text,
    operators::Operator,
    stage,
};

const ROUNDS: usize = 30;
const DESCRIPTORS_PER_NAMESPACE: usize = 20;
const CONNECTIONS: usize = 16;
const UNRELATED_SECRETS: usize = 2_000;
const UNRELATED_BYTES_EACH: usize = 100_000;

pub async fn run(operator: &Operator, binary: &Path, options: &Options) -> Result<()> {
    many_descriptors(operator, binary, options).await?;
    unrelated_secrets(operator, binary).await
}

/// A fresh plane, and the operator as its chart runs it.
async fn set_up(operator: &Operator, binary: &Path) -> Result<(ControlPlane, OperatorCommand)> {
    let plane = ControlPlane::start(&[]).await?;
    install_referrer_crds(&plane, &["v1", "v1alpha1"]).await?;
    let command = stage::install(operator, &plane).await?.command(binary.to_owned()).await?;
    Ok((plane, command.with_own_timers().args(["--leader-elect"]).quiet()))
}

fn login() -> Value {
    secret("login", json!({"pass": "made-up"}))
}

/// A namespace with one Secret, and descriptors `db-0` and up that take their password from it.
async fn populate(plane: &ControlPlane, descriptors: usize) -> Result<Tenant> {
    let tenant = Tenant::of(plane.namespace("team").await?);
    tenant.create(login()).await?;
    let manifests = (0..descriptors).map(|index| with_password(&format!("db-{index}"), "login"));
    future::try_join_all(manifests.map(|manifest| tenant.create(manifest))).await?;
    Ok(tenant)
}

async fn many_descriptors(operator: &Operator, binary: &Path, options: &Options) -> Result<()> {
    let count = usize::try_from(options.count)?;
    println!("{count} descriptors from cold");
    let (plane, command) = set_up(operator, binary).await?;
    let sharing = count.min(DESCRIPTORS_PER_NAMESPACE);
    let first = populate(&plane, sharing).await?;
    for done in (sharing..count).step_by(DESCRIPTORS_PER_NAMESPACE) {
        populate(&plane, DESCRIPTORS_PER_NAMESPACE.min(count - done)).await?;
    }

    let kind = ApiResource::from_gvk(&GroupVersionKind::gvk(GROUP, "v1", KIND));
    let descriptors = Api::all_with(plane.client().await?, &kind);
    let mut available = BTreeSet::new();
    let are_all_available = |seen: &Value| {
        if (operator.progress)(seen).is_done {
            available.insert(text(&seen["metadata"]["uid"]).to_owned());
        }
        available.len() == count
    };
    let limit = TIMEOUT + Duration::from_secs(options.count.into());
    let (time, mut process) =
        time_until(&descriptors, limit, async || command.spawn(), are_all_available).await?;
    let passes = passes_at_rest(&process).await?;

    let audit = process.audit();
    let each = |requests: usize| format!("{:.2}", requests as f64 / count as f64);
    figure("seconds until all are Available", format!("{:.1}", time.as_secs_f64()));
    figure("writes for each", each(audit.writes()?.len()));
    figure("reads for each", each(audit.reads()?.len()));
    figure("CPU seconds", format!("{:.2}", process.cpu_time()?.as_secs_f64()));
    figure("peak memory", megabytes(process.peak_resident_bytes()?));

    first.edit("Secret", "login", json!({"stringData": {"pass": "another"}})).await?;
    process.wait_for_passes(usize::try_from(passes)? + 1).await?;
    let woken = passes_at_rest(&process).await? - passes;
    figure(&format!("passes when a Secret that {sharing} use changes"), woken);

    let (at_rest, rest) = (audit.since_now(), Duration::from_secs(options.rest));
    tokio::time::sleep(rest).await;
    figure(&format!("writes in {rest:?} at rest"), at_rest.writes()?.len());
    figure("writes after a restart", process.writes_after_restart(count).await?.len());

    println!("One more descriptor among them");
    reactions(&populate(&plane, 1).await?).await
}

async fn reactions(tenant: &Tenant) -> Result<()> {
    let (descriptors, name) = (tenant.api(KIND)?, "db-0");
    tenant.reaches(name, "Available").await?;
    let time_to = async |phase: &str, act: future::LocalBoxFuture<'_, Result<()>>| {
        let has_phase = |seen: &Value| {
            seen["status"]["phase"] == phase
                && seen["status"]["observedGeneration"] == seen["metadata"]["generation"]
        };
        time_until(&descriptors, TIMEOUT, async || act.await, has_phase).await.map(|it| it.0)
    };
    let [mut edited, mut deleted, mut restored, mut keyless, mut released] =
        <[Vec<Duration>; 5]>::default();
    for round in 0..ROUNDS {
        let edit = json!({"spec": {"serviceVersion": format!("17.{round}")}});
        edited.push(time_to("Available", Box::pin(tenant.edit(KIND, name, edit))).await?);

        deleted.push(time_to("Unavailable", Box::pin(tenant.delete("Secret", "login"))).await?);
        let restore = async { tenant.create(login()).await.map(drop) };
        restored.push(time_to("Available", Box::pin(restore)).await?);

        let edit_login = |patch| Box::pin(tenant.edit("Secret", "login", patch));
        keyless.push(time_to("Unavailable", edit_login(json!({"data": {"pass": null}}))).await?);
        time_to("Available", edit_login(login())).await?;
    }
    for _ in 0..ROUNDS {
        released.push(time_to_release(tenant).await?);
    }
    figure("an edit shows in its status", median_and_max(edited)?);
    figure("Unavailable once its Secret is deleted", median_and_max(deleted)?);
    figure("Available once the Secret is back", median_and_max(restored)?);
    figure("Unavailable once its key is removed", median_and_max(keyless)?);
    figure("gone once its last referrer is deleted", median_and_max(released)?);
    Ok(())
}

async fn time_to_release(tenant: &Tenant) -> Result<Duration> {
    tenant.create(descriptor("held", json!({}))).await?;
    tenant.create(cluster("user", "held")).await?;
    tenant.reaches("held", "Available").await?;
    tenant.delete(KIND, "held").await?;
    let held = tenant.says("held", "user").await?;

    let version = text(&held["metadata"]["resourceVersion"]);
    let events = tenant.api(KIND)?.watch(&WatchParams::default().timeout(90), version).await?;
    let is_deletion = |event: &_| future::ready(matches!(event, WatchEvent::Deleted(_)));
    let start = Instant::now();
    tenant.delete("Cluster", "user").await?;
    pin!(events.try_filter(is_deletion)).try_next().await?.context("it was never released")?;
    Ok(start.elapsed())
}

async fn unrelated_secrets(operator: &Operator, binary: &Path) -> Result<()> {
    let total = megabytes((UNRELATED_SECRETS * UNRELATED_BYTES_EACH).try_into()?);
    println!("One descriptor beside {total} of unrelated Secrets, as `kubectl apply` makes them");
    let (plane, command) = set_up(operator, binary).await?;
    let tenant = populate(&plane, 1).await?;
    let mut process = command.start().await?;
    catch_up(&tenant).await?;
    let alone = process.peak_resident_bytes()?;
    figure("peak memory without them", megabytes(alone));

    let created = (0..UNRELATED_SECRETS).map(|index| tenant.create(applied_secret(index)));
    stream::iter(created).buffer_unordered(CONNECTIONS).try_for_each(|_| future::ok(())).await?;
    catch_up(&tenant).await?;
    let added = |peak: u64| megabytes(peak.saturating_sub(alone));
    figure("added while they are created", added(process.peak_resident_bytes()?));

    process.restart().await?;
    catch_up(&tenant).await?;
    figure("added after a restart beside them", added(process.peak_resident_bytes()?));
    Ok(())
}

/// A Secret whose annotation repeats its data.
fn applied_secret(index: usize) -> Value {
    let entries = json!({"blob": "x".repeat(UNRELATED_BYTES_EACH)});
    let mut manifest = secret(&format!("another-{index}"), entries);
    manifest["metadata"]["annotations"] =
        json!({"kubectl.kubernetes.io/last-applied-configuration": manifest.to_string()});
    manifest
}

/// Returns once the operator has seen every earlier change to a Secret: a watch keeps their order.
async fn catch_up(tenant: &Tenant) -> Result<()> {
    tenant.reaches("db-0", "Available").await?;
    tenant.delete("Secret", "login").await?;
    tenant.reaches("db-0", "Unavailable").await?;
    tenant.create(login()).await?;
    tenant.reaches("db-0", "Available").await.map(drop)
}
