//! What to watch and observe.

use k8s_openapi::api::{
    apps::v1::Deployment,
    core::v1::{ConfigMap, Secret},
};
use operator_runtime::{
    Operator, Outcome, Plan, Problem, Reader, Reconciler, Report, Subject, Watch, async_trait,
};

use crate::{
    api::{Fault, Sample, SampleStatus, Widget},
    plan::{self, Findings, Observed},
    report,
};

#[derive(clap::Args, Clone)]
pub struct Settings {
    /// The image of every Sample's pods
    #[arg(long, env, default_value = "sample:1")]
    image: String,
}

pub fn operator() -> Operator<Settings> {
    Operator::new("sample-operator", env!("CARGO_PKG_VERSION"), "Exercises the operator runtime")
        .predecessors(&["predecessor"])
        .reconciler(|settings: &Settings| Samples(settings.clone()))
}

struct Samples(Settings);

#[async_trait]
impl Reconciler for Samples {
    type Object = Sample;
    type Status = SampleStatus;
    type Observed = Observed;
    type Findings = Findings;

    const FINALIZERS: &'static [&'static str] = &["quintet-operators.dev/sample"];

    fn watches() -> Vec<Watch> {
        vec![
            Watch::children::<ConfigMap>(),
            Watch::children::<Secret>(),
            Watch::children::<Deployment>(),
            Watch::children::<Widget>().optional(),
            Watch::referenced::<Secret>(),
        ]
    }

    async fn observe(&self, sample: &Sample, reader: &Reader<'_>) -> Result<Observed, Problem> {
        if let Some(fault) = sample.spec.fault {
            return Err(commit(fault).await);
        }
        let source = match &sample.spec.secret {
            Some(name) => reader.referenced(name).await?,
            None => None,
        };
        Ok(Observed {
            config_maps: reader.children()?,
            secrets: reader.children()?,
            deployments: reader.children()?,
            widgets: reader.children()?,
            serves_widgets: reader.serves::<Widget>(),
            source,
        })
    }

    fn plan(&self, sample: &Sample, seen: &Observed) -> Plan<Findings> {
        plan::plan(sample, &self.0.image, seen)
    }

    fn report(
        &self,
        subject: Subject<SampleStatus>,
        outcome: Outcome<Findings>,
    ) -> Report<SampleStatus> {
        report::report(subject, outcome)
    }
}

async fn commit(fault: Fault) -> Problem {
    const MESSAGE: &str = "spec.fault: it is set; remove it";
    match fault {
        Fault::Invalid => Problem::invalid(MESSAGE),
        Fault::Waiting => Problem::waiting(MESSAGE),
        Fault::Transient => Problem::transient(MESSAGE),
        Fault::Panic => panic!("{MESSAGE}"),
        Fault::Hang => std::future::pending().await,
        Fault::BlockThread => loop {
            std::thread::park();
        },
    }
}
