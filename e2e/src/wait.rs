//! Waiting for a condition, and saying what was seen when it never comes.

use std::{fmt::Debug, time::Duration};

use anyhow::{Result, anyhow, bail, ensure};
use kube::{Api, Resource};
use serde::{Serialize, de::DeserializeOwned};
use tokio::time::{Instant, sleep, timeout_at};

/// How long a wait lasts: generous, since only a failing test ever uses it up.
pub const TIMEOUT: Duration = Duration::from_secs(90);

/// Repeats `attempt` until it succeeds. On a timeout, the error names `what` and the last failure.
///
/// ```
/// # async fn test(log: impl Fn() -> String) -> anyhow::Result<()> {
/// e2e::eventually("a greeting", async || {
///     let log = log();
///     anyhow::ensure!(log.contains("hello"), "the log is {log:?}");
///     Ok(())
/// })
/// .await
/// # }
/// ```
pub async fn eventually<T>(what: &str, attempt: impl AsyncFnMut() -> Result<T>) -> Result<T> {
    eventually_within(TIMEOUT, what, attempt).await
}

/// [`eventually`], with another time limit.
pub async fn eventually_within<T>(
    limit: Duration,
    what: &str,
    mut attempt: impl AsyncFnMut() -> Result<T>,
) -> Result<T> {
    let deadline = Instant::now() + limit;
    let mut pause = Duration::from_millis(10);
    let mut last = anyhow!("no answer");
    while Instant::now() < deadline {
        match timeout_at(deadline, attempt()).await {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => last = error,
            Err(_elapsed) => break,
        }
        sleep(pause).await;
        pause = (pause * 2).min(Duration::from_millis(200));
    }
    bail!("waited {limit:?} for {what}; last seen: {last:#}")
}

/// Repeats `read` until `accept` holds for its value, and returns that value.
pub async fn until<T: Debug>(
    what: &str,
    mut read: impl AsyncFnMut() -> Result<T>,
    accept: impl Fn(&T) -> bool,
) -> Result<T> {
    eventually(what, async || {
        let value = read().await?;
        ensure!(accept(&value), "{value:?}");
        Ok(value)
    })
    .await
}

/// Waits until the object exists and `accept` holds for it. `what` reads as "to be ready".
pub async fn wait_for<K>(
    api: &Api<K>,
    name: &str,
    what: &str,
    accept: impl Fn(&K) -> bool,
) -> Result<K>
where
    K: Resource + Clone + Debug + DeserializeOwned + Serialize,
{
    eventually(&format!("{}/{name} {what}", api.resource_url()), async || {
        let object = api.get(name).await?;
        ensure!(accept(&object), "{}", readable(&object)?);
        Ok(object)
    })
    .await
}

/// Waits until no object has that name.
pub async fn wait_until_gone<K>(api: &Api<K>, name: &str) -> Result<()>
where
    K: Resource + Clone + Debug + DeserializeOwned + Serialize,
{
    eventually(&format!("{}/{name} to go", api.resource_url()), async || {
        api.get_opt(name).await?.map_or(Ok(()), |object| bail!("{}", readable(&object)?))
    })
    .await
}

fn readable(object: &impl Serialize) -> Result<String> {
    let mut object = serde_json::to_value(object)?;
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.remove("managedFields");
    }
    Ok(object.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_timeout_names_the_wish_and_the_last_value() {
        let never = async || -> Result<()> { bail!("phase Pending") };
        let error = eventually_within(Duration::from_millis(500), "Running", never).await;
        let message = error.unwrap_err().to_string();
        assert_eq!(message, "waited 500ms for Running; last seen: phase Pending");
    }
}
