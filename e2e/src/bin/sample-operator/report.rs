//! A Sample's status: one Ready condition, whose reason says how the pass ended.

use k8s_openapi::jiff::Timestamp;
use operator_runtime::{Event, Outcome, Remedy, Report, Subject, conditions::Conditions};

use crate::{api::SampleStatus, plan::Findings};

pub fn report(subject: Subject<SampleStatus>, outcome: Outcome<Findings>) -> Report<SampleStatus> {
    let is_paused = matches!(outcome, Outcome::Paused(_));
    let (findings, problem) = match outcome {
        Outcome::Carried { findings, failures } => {
            (Some(findings), failures.into_iter().next().map(|failure| failure.problem))
        }
        Outcome::Paused(findings) => (Some(findings), None),
        Outcome::Halted(problem) => (None, Some(problem)),
    };
    let reason = match problem.as_ref().map(|problem| problem.remedy) {
        Some(Remedy::Edit) => "Invalid",
        Some(Remedy::Wait) => "Waiting",
        Some(Remedy::Retry) => "Transient",
        None if is_paused => "Paused",
        None => "Done",
    };
    let message = problem.map(|problem| problem.message).unwrap_or_default();

    let generation = subject.meta.generation;
    let mut report = Report::new(subject.status.unwrap_or_default(), reason == "Done");
    report.status.observed_generation = generation;
    let mut conditions =
        Conditions { list: &mut report.status.conditions, generation, now: subject.now };
    if conditions.set("Ready", report.ready, reason, &message) {
        report.events.push(Event { is_warning: !report.ready, reason: reason.into(), message });
    }
    if let Some(findings) = findings {
        report.status.ready_replicas = findings.ready_replicas;
        report.status.serves_widgets = Some(findings.serves_widgets);
        let expiry = findings.expires.and_then(|second| Timestamp::from_second(second).ok());
        report.certificates.extend(expiry.map(|at| ("pretended".into(), at)));
    }
    report
}
