use k8s_openapi::api::apps::v1::{
    Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment,
};
use k8s_openapi::api::batch::v1::{Job, JobSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::field::Field;
use super::{Verdict, metadata, pod, selector, values};
use crate::collections::lookup;
use crate::compat::{Slot, text};
use crate::names::{MAX_LABEL_LENGTH, NameRule};
use crate::{Error, ErrorKind};

const DEFAULT_PROGRESS_DEADLINE_SECONDS: i32 = 600;

/// Checks a Deployment and the pods that it would make. The [module](crate::check) has an example.
pub fn deployment(deployment: &Deployment) -> Result<(), Error> {
    let root = metadata::object(deployment, NameRule::DnsSubdomain)?;
    let at = root.field("spec");
    let spec: &DeploymentSpec =
        deployment.spec.value().ok_or_else(|| at.missing("add a selector and a pod"))?;
    selector::selects(&spec.selector, &spec.template, at.field("selector"))?;
    pod::template(&spec.template, at.field("template"))?;
    at.if_set("template.spec", &spec.template.spec, |pod, at| {
        at.field("restartPolicy").optional_keyword(&pod.restart_policy, &["Always"])?;
        at.field("activeDeadlineSeconds").conflict_if(
            pod.active_deadline_seconds.is_some(),
            "is set on pods that should keep running",
            "leave it out or use a Job",
        )
    })?;
    at.field("replicas").at_least(spec.replicas, 0)?;
    at.field("revisionHistoryLimit").at_least(spec.revision_history_limit, 0)?;
    at.field("minReadySeconds").at_least(spec.min_ready_seconds, 0)?;
    let deadline = spec.progress_deadline_seconds.unwrap_or(DEFAULT_PROGRESS_DEADLINE_SECONDS);
    at.field("progressDeadlineSeconds").conflict_if(
        deadline <= spec.min_ready_seconds.unwrap_or(0),
        "doesn't exceed minReadySeconds",
        "raise it (the default is 600)",
    )?;
    at.if_set("strategy", &spec.strategy, strategy)
}

fn strategy(strategy: &DeploymentStrategy, at: Field) -> Verdict {
    at.field("type").optional_keyword(&strategy.type_, &["RollingUpdate", "Recreate"])?;
    at.if_set("rollingUpdate", &strategy.rolling_update, |limits, at| {
        let recreates = text(&strategy.type_) == "Recreate";
        at.conflict_if(recreates, "is of no use to Recreate", "leave it out")?;
        rolling_update(limits, at)
    })
}

fn rolling_update(limits: &RollingUpdateDeployment, at: Field) -> Verdict {
    let is_zero = |name, limit: &Option<_>, most_percent| match limit {
        Some(limit) => values::pods(limit, most_percent, at.field(name)).map(|pods| pods == 0),
        None => Ok(false),
    };
    let no_surge = is_zero("maxSurge", &limits.max_surge, u64::MAX)?;
    let no_shortfall = is_zero("maxUnavailable", &limits.max_unavailable, 100)?;
    at.conflict_if(
        no_surge && no_shortfall,
        "lets no pod be replaced",
        "raise maxSurge or maxUnavailable above 0",
    )
}

/// Checks a Job and the pods that it would make.
///
/// ```
/// use k8s_openapi::api::batch::v1::Job;
///
/// let mut job = Job::default();
/// job.metadata.name = Some("a".repeat(64));
/// assert_eq!(kube_builders::check::job(&job).unwrap_err().field, "metadata.name");
/// ```
pub fn job(job: &Job) -> Result<(), Error> {
    let root = metadata::object(job, NameRule::DnsSubdomain)?;
    let spec: Option<&JobSpec> = job.spec.value();
    let manual_selector = spec.is_some_and(|spec| spec.manual_selector == Some(true));
    if !manual_selector && text(&job.metadata.name).len() > MAX_LABEL_LENGTH {
        let problem = "is too long for the label that the pods get";
        let remedy = "use at most 63 characters";
        return Err(root.field("metadata.name").fault(ErrorKind::InvalidName, problem, remedy));
    }
    let at = root.field("spec");
    let spec = spec.ok_or_else(|| at.missing("add a pod"))?;
    pod::template(&spec.template, at.field("template"))?;
    at.if_set("template.spec", &spec.template.spec, |pod, at| {
        at.field("restartPolicy").keyword(text(&pod.restart_policy), &["Never", "OnFailure"])
    })?;
    if manual_selector {
        let chosen = spec.selector.clone().unwrap_or_default();
        selector::selects(&chosen, &spec.template, at.field("selector"))?;
    } else {
        at.if_set("template.metadata", &spec.template.metadata, |pod, at| {
            generated_labels(&job.metadata, pod, at.field("labels"))
        })?;
    }
    job_limits(spec, at)
}

/// The server puts the Job's name and UID on its pods, and refuses other values under those keys.
fn generated_labels(job: &ObjectMeta, pod: &ObjectMeta, at: Field) -> Verdict {
    [
        ("job-name", &job.name),
        ("batch.kubernetes.io/job-name", &job.name),
        ("controller-uid", &job.uid),
        ("batch.kubernetes.io/controller-uid", &job.uid),
    ]
    .into_iter()
    .try_for_each(|(key, generated)| {
        let differs = lookup(&pod.labels, key).is_some_and(|own| Some(own) != generated.as_ref());
        at.key(key).conflict_if(differs, "is set by the API server", "leave it out")
    })
}

fn job_limits(spec: &JobSpec, at: Field) -> Verdict {
    at.field("backoffLimit").at_least(spec.backoff_limit, 0)?;
    at.field("completions").at_least(spec.completions, 0)?;
    at.field("parallelism").at_least(spec.parallelism, 0)?;
    at.field("activeDeadlineSeconds").at_least(spec.active_deadline_seconds, 0)?;
    at.field("ttlSecondsAfterFinished").at_least(spec.ttl_seconds_after_finished, 0)?;
    at.field("completionMode").keyword_if_set(&spec.completion_mode, &["NonIndexed", "Indexed"])
}
