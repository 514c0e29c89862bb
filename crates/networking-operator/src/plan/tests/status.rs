use k8s_openapi::jiff::Timestamp;
use operator_runtime::{Problem, Report, Subject};
use serde_json::json;

use super::model::{Model, desired, listed};
use crate::api::NetworkingStatus;
use crate::plan::{Findings, LiveZone, Seen, Trouble, decide, reason, report};

fn after(status: Option<NetworkingStatus>, findings: &Findings) -> Report<NetworkingStatus> {
    let now = Timestamp::from_second(i64::from(status.is_some())).unwrap();
    report(Subject { meta: Default::default(), status, now }, findings, false)
}

fn reasons(status: &NetworkingStatus) -> Vec<&str> {
    status.conditions.iter().map(|condition| condition.reason.as_str()).collect()
}

#[test]
fn a_dry_run_lists_a_bounded_plan() {
    let records = Vec::from_iter((0..150).map(|n| listed(&format!("h{n}"), "A", "192.0.2.1")));
    let zone = LiveZone { is_dry_run: true, ..Model::default().seen() };
    let decision = decide(&desired(json!({"additionalSubdomains": records})), &zone);
    let status = after(None, &decision.findings).status;
    assert_eq!(reasons(&status), ["DryRun", "DryRun", "InSync", "Disabled"]);
    assert_eq!(status.plan[0], "create record A h0.example.com 192.0.2.1");
    assert_eq!(status.plan[100..], ["and 50 more"]);
}

#[test]
fn one_failed_job_leaves_the_others_ready_and_its_counts_as_they_were() {
    let (desired, mut zone) = (desired(json!({})), Model::default().seen());
    let good = after(None, &decide(&desired, &zone).findings);
    assert!(good.ready);
    zone.rules = Seen::new(Err(Trouble::new(reason::RATE_LIMITED, Problem::transient("429"))));
    let findings = decide(&desired, &zone).findings;
    let bad = after(Some(good.status.clone()), &findings);
    assert_eq!(reasons(&bad.status), ["RateLimited", "InSync", "RateLimited", "Disabled"]);
    assert_eq!((bad.status.rules, bad.events.len()), (good.status.rules, 1));

    let again = after(Some(bad.status.clone()), &findings);
    assert_eq!((again.status, again.events), (bad.status, vec![]));
}
