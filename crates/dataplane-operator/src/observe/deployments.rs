//! What a pass over a Deployment reads.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube_builders::names::NameRule;
use operator_runtime::{ApiError, Kind, Mode, Problem, Reader, Watch, json};

use super::shared::{READS_AT_ONCE, common_watches, deployments_of, read_sources, shared_inputs};
use crate::api::foreign::{Attachment, Certificate, ControlPlane, Issuer, JobView};
use crate::api::option::RESUME_FROM;
use crate::api::{Deployment, NodeSet};
use crate::plan::deployment::{
    self, APP_LABEL, DEPLOYMENT_LABEL, JOB_LABEL, Member, Needs, Observed, PodResult,
    UPSTREAM_LEASE,
};
use crate::plan::{Config, placeholders};

/// Few enough that all their pods, retries included, stay well below the limit for one list.
const JOBS_IN_A_LIST: usize = 25;

pub fn watches(config: &Config) -> Vec<Watch> {
    let own = [
        Watch::children::<Job>(),
        Watch::listed::<Issuer>().optional(),
        Watch::listed::<ControlPlane>().optional(),
        Watch::referenced::<Attachment>().optional(),
    ];
    let lease = Watch::leases(UPSTREAM_LEASE).optional();
    common_watches()
        .into_iter()
        .chain(own)
        .chain(config.yields_to_upstream.then_some(lease))
        .collect()
}

pub async fn observe(run: &Deployment, reader: &Reader<'_>) -> Result<Observed, Problem> {
    let children = || {
        let all: Vec<Arc<JobView>> = reader.children_of(run)?;
        Ok::<(Vec<_>, Vec<_>), Problem>(all.into_iter().partition(|job| job.is_lookup()))
    };
    let (_, jobs) = children()?;
    if run.status.as_ref().is_some_and(deployment::is_finished) {
        return Ok(Observed { jobs, ..Default::default() });
    }
    // Jobs often end together. Those whose ends arrive during this read join this round, or their
    // successors would wait for a status write and for every NodeSet's pass.
    let first_ended = deployment::jobs_lacking_a_result(run, &jobs);
    let mut known = read_pod_results(run, reader, first_ended).await?;
    let (mut lookups, mut jobs) = children()?;
    let (has_foreign_status, is_preview) =
        (reader.has_foreign_status(), reader.mode() != Mode::Run);
    if deployment::may_miss_jobs(run, &jobs, has_foreign_status)
        && NameRule::LabelValue.allows(run.name())
    {
        reader.look_for_children::<Job>(DEPLOYMENT_LABEL, run.name()).await?;
        // One that the watch brought meanwhile has our label, and would be taken for lost.
        (lookups, jobs) = children()?;
    }
    let mut listed = BTreeSet::new();
    let members = run
        .spec
        .node_sets
        .iter()
        .filter(|name| listed.insert(*name))
        .map(|name| member(name, reader));
    let members = members.collect::<Result<_, _>>()?;
    let mut seen = Observed {
        shared: shared_inputs(reader).await?,
        members,
        has_control_plane_api: reader.serves(Kind::of::<ControlPlane>())?,
        control_planes: reader.listed().await?,
        has_certificate_api: reader.serves(Kind::of::<Issuer>())?
            && reader.serves(Kind::of::<Certificate>())?,
        issuers: reader.listed().await?,
        upstream_leases: reader.leases()?,
        has_foreign_status,
        home: Some(reader.clients().home()),
        jobs,
        lookups,
        ..Default::default()
    };
    observe_others(run, reader, &mut seen)?;
    let mut unread = deployment::jobs_lacking_a_result(run, &seen.jobs);
    unread.extend(seen.unread_lookups(run));
    let mut results = BTreeMap::from_iter(unread.iter().filter_map(|job| known.remove_entry(*job)));
    unread.retain(|job| !results.contains_key(*job));
    results.extend(read_pod_results(run, reader, unread).await?);
    seen.pod_results = results;
    let stopping = deployment::jobs_to_stop(run, &seen);
    let stopping = Vec::from_iter(stopping.iter().map(String::as_str));
    seen.job_pods = read_pods_of(&stopping, reader, |pods| pods).await?;
    if !is_preview && deployment::is_next(run, &seen) {
        seen.open_pods = read_open_pods(run, reader).await?;
    }

    let Needs { sources, bundles, attachments } = deployment::needs(run, &seen);
    seen.shared.sources = read_sources(reader, sources.into_iter().collect()).await?;
    for series in &bundles {
        for name in (0..).map(|index| series.name(index)) {
            let Some(bundle) = reader.referenced(&name).await? else { break };
            seen.shared.sources.secrets.insert(name, bundle);
        }
    }
    for name in attachments {
        seen.attachments.extend(reader.referenced(&name).await?.map(|found| (name, found)));
    }
    if is_preview {
        placeholders::answer_deployment(&mut seen);
    }
    if reader.mode() == Mode::Render {
        placeholders::supply_deployment(&bundles, &mut seen);
    }
    Ok(seen)
}

/// The reply for a path below the namespace's pods, which a preview doesn't read.
async fn read_pods(run: &Deployment, reader: &Reader<'_>, rest: &str) -> Result<String, Problem> {
    if reader.mode() != Mode::Run {
        return Ok(String::new());
    }
    let path = format!("/api/v1/namespaces/{}/pods{rest}", run.namespace());
    match reader.clients().home().text(&path).await {
        Err(error) if error.code == ApiError::NOT_FOUND => Ok(String::new()),
        reply => reply.map_err(|error| error.into_problem(format_args!("read pods"))),
    }
}

/// The runners' pods that have not ended. Their changes wake nothing.
async fn read_open_pods(run: &Deployment, reader: &Reader<'_>) -> Result<Vec<Pod>, Problem> {
    let ((label, value), open) = (APP_LABEL, "status.phase!%3DSucceeded,status.phase!%3DFailed");
    let query = format!("?labelSelector={label}%3D{value}&fieldSelector={open}");
    let list = json::parse::<k8s_openapi::List<Pod>>(&read_pods(run, reader, &query).await?);
    list.map(|list| list.items).map_err(|cause| Problem::transient(format!("pods: {cause}")))
}

/// What `keep` makes of each Job's pods. A Job that has no pod is there too.
async fn read_pods_of<T>(
    jobs: &[&str],
    reader: &Reader<'_>,
    keep: impl Fn(Vec<Pod>) -> T,
) -> Result<BTreeMap<String, T>, Problem> {
    let mut kept = BTreeMap::new();
    for jobs in jobs.chunks(JOBS_IN_A_LIST) {
        let mut pods = BTreeMap::from_iter(jobs.iter().map(|job| (job.to_string(), Vec::new())));
        for pod in reader.labelled::<Pod>(JOB_LABEL, jobs).await? {
            if let Some(siblings) = pod.labels().get(JOB_LABEL).and_then(|job| pods.get_mut(job)) {
                siblings.push(pod);
            }
        }
        kept.extend(pods.into_iter().map(|(job, pods)| (job, keep(pods))));
    }
    Ok(kept)
}

/// A Job is only looked at until its outcome is stored, so a read that fails must be repeated.
async fn read_pod_results(
    run: &Deployment,
    reader: &Reader<'_>,
    jobs: Vec<&str>,
) -> Result<BTreeMap<String, PodResult>, Problem> {
    let mut results = read_pods_of(&jobs, reader, |pods| PodResult::of(&pods)).await?;
    let mut reads = Vec::new();
    for result in results.values_mut() {
        if let PodResult::Ours(report) = result
            && report.keys_in_log > 0
        {
            let log = format!("/{}/log?tailLines={}", report.pod, report.keys_in_log);
            reads.push(async move {
                read_pods(run, reader, &log).await.map(|log| report.take_keys_from(&log))
            });
        }
    }
    stream::iter(reads).buffer_unordered(READS_AT_ONCE).try_collect::<()>().await?;
    Ok(results)
}

fn member(name: &str, reader: &Reader) -> Result<Member, Problem> {
    let Some(node_set) = reader.get::<NodeSet>(name)? else {
        return Ok(Member { name: name.into(), ..Default::default() });
    };
    Ok(Member {
        name: name.into(),
        inventory: reader.child_of(&*node_set, &node_set.inventory_name())?,
        host_keys: reader.child_of(&*node_set, &deployment::host_keys_name(name))?,
        ip_sets: reader.children_of(&*node_set)?,
        certificates: reader.children_of(&*node_set)?,
        node_set: Some(node_set),
    })
}

fn observe_others(run: &Deployment, reader: &Reader, seen: &mut Observed) -> Result<(), Problem> {
    let (is_started, mut others) = (seen.has_started(run), Vec::new());
    let mut earlier = run.annotation(RESUME_FROM).map(String::from);
    for node_set in seen.node_sets().filter(|_| !is_started || earlier.is_some()) {
        others.extend(deployments_of(node_set, reader)?);
    }
    let mut followed = BTreeSet::new();
    while let Some(name) = earlier.filter(|name| followed.insert(name.clone())) {
        let found = reader.get::<Deployment>(&name)?;
        earlier = found.as_ref().and_then(|it| it.annotation(RESUME_FROM)).map(String::from);
        others.extend(found);
    }
    others.retain(|other| other.name() != run.name());
    others.sort_by(|one, other| one.name().cmp(other.name()));
    others.dedup_by(|one, other| one.name() == other.name());
    seen.others = others;
    let may_run = |other: &Deployment| {
        !is_started && !other.status.as_ref().is_some_and(deployment::is_finished)
    };
    for other in seen.others.iter().filter(|other| may_run(other)) {
        if reader.children_of::<JobView, _>(&**other)?.iter().any(|job| !job.is_lookup()) {
            seen.others_with_jobs.insert(other.name().into());
        }
    }
    Ok(())
}
