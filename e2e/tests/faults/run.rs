//! Running one check for each operator, side by side on one control plane.

use std::env;

use futures::future::join_all;

use super::*;

/// Whether to try every case, and not a seeded few.
pub fn is_thorough() -> bool {
    env::var_os("QUINTET_ALL_FAULTS").is_some()
}

/// All the cases, or `count` of them.
pub fn sample<T>(dice: &mut Rng, count: usize, cases: impl IntoIterator<Item = T>) -> Vec<T> {
    let cases = cases.into_iter();
    if is_thorough() { cases.collect() } else { dice.choose_multiple(cases, count) }
}

pub async fn for_each_operator(check: impl AsyncFn(&mut Trial) -> Result<()>) -> Result<()> {
    each(&mut sites(&Shared::Plain.plane().await?).await?, check).await
}

/// Goes on with the other sites when one fails, and prints its operator's log at once.
pub async fn each(
    sites: &mut [Trial],
    check: impl AsyncFn(&mut Trial) -> Result<()>,
) -> Result<()> {
    let seed = seed()?;
    let outcomes = join_all(sites.iter_mut().map(async |site| {
        let error = match check(site).await {
            Ok(()) => site.check_for_leaks().await.err()?,
            Err(error) => error,
        };
        let failure =
            format!("{}, seed {seed}, {}: {error:#}", site.scenario.operator(), site.case);
        eprintln!("{failure}\n{}\n", site.end_of_log());
        Some(failure)
    }));
    let failures = Vec::from_iter(outcomes.await.into_iter().flatten());
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn seed() -> Result<u64> {
    env::var("QUINTET_SEED").map_or(Ok(1), |it| it.parse().context("QUINTET_SEED is no number"))
}

pub async fn sites(plane: &ControlPlane) -> Result<Vec<Trial>> {
    let seed = seed()?;
    let wanted = env::var("QUINTET_OPERATOR").unwrap_or_default();
    let mut chosen = scenarios::all();
    chosen.retain(|scenario| scenario.operator().starts_with(&wanted));
    ensure!(!chosen.is_empty(), "QUINTET_OPERATOR is {wanted:?}, which names no operator");
    // Each test draws specs of its own.
    let test = std::thread::current().name().unwrap_or_default().replacen("faults::", "", 1);
    let seed = test.bytes().fold(seed, |seed, byte| seed.rotate_left(7) ^ u64::from(byte));
    let sites = chosen
        .into_iter()
        .map(async |scenario| Trial::new(plane, scenario, Rng::with_seed(seed)).await);
    join_all(sites).await.into_iter().collect()
}
