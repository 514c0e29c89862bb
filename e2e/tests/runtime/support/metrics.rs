//! What an operator's metrics say.

use anyhow::Result;
use e2e::{Operator, until};
use serde_json::json;

use super::Site;

/// The sum of the series of `name` whose labels hold `label`, if there is one.
pub async fn metric(operator: &Operator, name: &str, label: &str) -> Result<Option<f64>> {
    let text = operator.metrics().await?;
    let series = text.lines().filter_map(|line| line.strip_prefix(name)?.rsplit_once(' '));
    let chosen = series.filter(|(labels, _)| {
        (labels.is_empty() || labels.starts_with('{')) && labels.contains(label)
    });
    Ok(chosen.filter_map(|(_, value)| value.parse::<f64>().ok()).reduce(|a, b| a + b))
}

pub async fn wait_for_metric(
    operator: &Operator,
    name: &str,
    label: &str,
    accept: impl Fn(Option<f64>) -> bool,
) -> Result<()> {
    let read = async || metric(operator, name, label).await;
    until(&format!("{name} {label}"), read, |value| accept(*value)).await.map(drop)
}

/// Brings a pass over a Sample without changing what it asks for, and waits for a pass to end.
pub async fn pass_again(site: &Site, operator: &Operator, sample: &str) -> Result<()> {
    const PASSES: &str = "controller_runtime_reconcile_total";
    let is_zero = |value| value == Some(0.0);
    wait_for_metric(operator, "controller_runtime_active_workers", "", is_zero).await?;
    let before = metric(operator, PASSES, "").await?;
    let nudge = json!({"metadata": {"annotations": {"nudge": fastrand::u64(..).to_string()}}});
    site.edit("Sample", sample, nudge).await?;
    wait_for_metric(operator, PASSES, "", |now| now > before).await
}
