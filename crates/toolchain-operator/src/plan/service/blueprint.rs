//! Which objects the settings and a ToolchainConfig call for.

use std::collections::BTreeSet;

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use kube_builders::{PodSecurityContextBuilder, SecurityContextBuilder};
use operator_runtime::{Kind, json};
use serde_json::{Value, json};

use super::objects::{self, Part};
use super::template::Template;
use super::{exposure, kinds};
use crate::settings::{Exposure, ServiceSettings};

pub const BUILT_IN: &str = include_str!("registration-service.yaml");
const DEFAULT_COMMAND: &str = r#"["registration-service"]"#;

pub struct Blueprint {
    /// One that can't be read is reported in status, so that members are still served.
    pub template: Result<Template, String>,
    pub settings: ServiceSettings,
    pub exposure: Exposure,
}

impl Blueprint {
    /// Every kind that may have to be made or removed.
    pub fn kinds(&self) -> BTreeSet<Kind> {
        let objects = self.objects("default", 1).unwrap_or_default();
        objects.iter().filter_map(|it| objects::kind_of(it).ok()).chain(kinds::standard()).collect()
    }

    pub fn parts(&self, namespace: &str, replicas: i32) -> Result<Vec<Part>, String> {
        let mut parts = objects::parts(self.objects(namespace, replicas)?, namespace)?;
        let mut budgets = Vec::new();
        for deployment in parts.iter_mut().filter(|part| part.kind == Kind::of::<Deployment>()) {
            if self.settings.restricted_security_context {
                restrict(&mut deployment.body);
            }
            budgets.extend(self.settings.disruption_budget.then(|| budget(deployment)));
        }
        budgets.retain(|budget| !parts.iter().any(|part| part.is(budget.kind, &budget.name)));
        Ok([parts, budgets].concat())
    }

    /// Leaves out those that the template makes itself.
    pub fn entrances(&self, parts: &[Part]) -> Vec<Part> {
        let mut entrances = exposure::parts(&self.exposure);
        entrances.retain(|it| !parts.iter().any(|part| part.is(it.kind, &it.name)));
        entrances
    }

    fn objects(&self, namespace: &str, replicas: i32) -> Result<Vec<Value>, String> {
        let template = self.template.as_ref().map_err(Clone::clone)?;
        let ServiceSettings { image, command, .. } = &self.settings;
        if image.trim().is_empty() && template.declares("IMAGE") {
            return Err("there is no image; set the chart's value registrationService.image, or REGISTRATION_SERVICE_IMAGE".into());
        }
        let command = if command.is_empty() { DEFAULT_COMMAND } else { command };
        if !serde_json::from_str::<Vec<String>>(command).is_ok_and(|words| !words.is_empty()) {
            return Err(format!(
                "the command is not a JSON array of at least one string, such as {DEFAULT_COMMAND}; correct the chart's value registrationService.command, or REGISTRATION_SERVICE_COMMAND"
            ));
        }
        template.process(&[
            ("NAMESPACE", namespace),
            ("IMAGE", image),
            ("REPLICAS", &replicas.to_string()),
            ("REGISTRATION_SERVICE_COMMAND", command),
        ])
    }
}

/// Fills in what the template leaves unsaid.
fn restrict(deployment: &mut Value) {
    let fill = |holder: &mut Value, mut context: Value| {
        if let Value::Object(holder) = holder {
            holder
                .get("securityContext")
                .into_iter()
                .for_each(|own| json::merge(&mut context, own));
            holder.insert("securityContext".into(), context);
        }
    };
    let Some(pod) = deployment.pointer_mut("/spec/template/spec") else { return };
    fill(pod, json::of(&PodSecurityContextBuilder::restricted().build()));
    for list in ["initContainers", "containers"] {
        for container in pod.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            fill(container, json::of(&SecurityContextBuilder::restricted().build()));
        }
    }
}

fn budget(deployment: &Part) -> Part {
    let spec = json!({
        "selector": deployment.body["spec"]["selector"],
        "maxUnavailable": 1,
        "unhealthyPodEvictionPolicy": "AlwaysAllow",
    });
    Part::new(
        Kind::of::<PodDisruptionBudget>(),
        json!({"metadata": {"name": deployment.name}, "spec": spec}),
    )
}
