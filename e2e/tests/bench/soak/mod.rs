//! `cargo xtask bench --soak`: all five on one plane under steady edits, first among good
//! neighbours and then among bad ones.

mod cluster;
mod neighbours;

use tokio::time::sleep;

use self::{
    cluster::{Cluster, Installed},
    neighbours::Neighbours,
};
use super::{figures::percentile, *};

/// An edit, and where its effect shows.
pub struct Edit {
    namespace: Namespace,
    kind: &'static str,
    name: String,
    spec: Value,
    /// Objects whose spec will hold the new value. With none, status must observe the edit.
    reaches: Option<Api<DynamicObject>>,
}

/// The time that each edit took, and the resident bytes after it.
type Samples = (Vec<Duration>, Vec<u64>);

async fn edit_steadily(cluster: &Cluster, it: &Installed, length: Duration) -> Result<Samples> {
    let (start, mut samples) = (Instant::now(), Samples::default());
    while start.elapsed() < length {
        let value = format!("1.2.5-{}", fastrand::u32(..));
        let Edit { namespace, kind, name, spec, reaches } = cluster.edit(it.operator, &value);
        let act = async || namespace.patch(kind, &name, json!({"spec": spec})).await;
        let is_done = |seen: &Value| {
            seen["spec"].to_string().contains(&value) && (reaches.is_some() || is_observed(seen))
        };
        let watched = reaches.clone().unwrap_or(namespace.objects(kind));
        samples.0.push(time_until(&watched, TIMEOUT, act, is_done).await?.0);
        samples.1.push(it.process.resident_bytes()?);
        sleep(it.pause).await;
    }
    Ok(samples)
}

/// Prints one operator's figures, and gives the targets that it has missed.
fn judge(
    it: &Installed,
    (mut alone, _): Samples,
    (mut beside, memory): Samples,
) -> Result<Vec<String>> {
    section(it.operator.name);
    let slowdown = percentile(&mut beside, 99)?.div_duration_f64(percentile(&mut alone, 99)?);
    figure("an edit, among good neighbours", percentiles(alone)?);
    figure("an edit, among bad ones", percentiles(beside)?);
    figure("the second p99, over the first", slowdown);
    let most_in = |quarter: usize| {
        let part = memory.iter().skip(memory.len() * quarter / 4).take(memory.len().div_ceil(4));
        part.max().copied().unwrap_or_default()
    };
    let (third, last, peak) = (most_in(2), most_in(3), it.process.peak_resident_bytes()?);
    figure("most memory in the third quarter", megabytes(third));
    figure("most memory in the last quarter", megabytes(last));
    figure("peak memory", megabytes(peak));
    figure("the chart's limit", megabytes(it.memory_limit));
    let targets = [
        (slowdown <= 2.0, "edits take over twice as long"),
        (last <= third + third / 20, "its memory grows"),
        (peak < it.memory_limit, "it passes its memory limit"),
    ];
    let missed = targets.iter().filter(|(is_met, _)| !is_met);
    Ok(missed.map(|(_, miss)| format!("{}: {miss}", it.operator.name)).collect())
}

#[tokio::test]
#[ignore = "run by `cargo xtask bench --soak`"]
async fn all_five() -> Result<()> {
    let settings: launch::Soak = launch::settings()?;
    let (mut cluster, length) =
        (Cluster::start(&settings).await?, Duration::from_mins(settings.minutes.into()));
    let edit_all = |length| {
        let cluster = &cluster;
        future::try_join_all(
            cluster.operators.iter().map(move |it| edit_steadily(cluster, it, length)),
        )
    };
    println!("Editing for {:?} among good neighbours", length / 4);
    let alone = edit_all(length / 4).await?;

    let neighbours = Neighbours::move_in(&cluster).await?;
    println!("Editing for {length:?} among bad ones");
    let (beside, ()) = tokio::try_join!(edit_all(length), neighbours.carry_on(length))?;
    neighbours.check().await?;

    let mut missed = Vec::new();
    for (it, (alone, beside)) in cluster.operators.iter_mut().zip(alone.into_iter().zip(beside)) {
        it.process.ensure_running()?;
        missed.extend(judge(it, alone, beside)?);
    }
    ensure!(missed.is_empty(), "{missed:#?}");
    Ok(())
}
