//! A spec that has been checked, with its defaults filled in.

use std::borrow::Cow;

use k8s_openapi::api::core::v1::{EnvVar, NodeAffinity, SecretKeySelector};
use kube::core::ObjectMeta;
use kube_builders::{PullPolicy, ServiceType, TrafficPolicy};
use operator_runtime::Problem;
use serde_json::{Map, Value};

use super::names::{Names, Role};
use super::validate::{Faults, given};
use super::version::Version;
use crate::api::{self, FrontierCluster, FrontierClusterSpec, PodOverrides, ServiceOptions};

pub const SERVICEBOUND: &str = "spec.frontier.servicebound";
pub const EDGEBOUND: &str = "spec.frontier.edgebound";
pub const CONTROL_PLANE: &str = "spec.frontlas.controlplane";
pub const PAIR_FIELD: &str = "spec.frontier.edgebound.tls.certificateKeySecretRef";
pub const AUTHORITY_FIELD: &str = "spec.frontier.edgebound.tls.caCertificateSecretRef";
pub const PASSWORD_FIELD: &str = "spec.frontlas.redis.passwordSecret";

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Gateways")]
pub struct DefaultImages {
    /// The frontier image of resources that name none. Changing it rolls their pods
    #[arg(long, env, default_value = api::DEFAULT_FRONTIER_IMAGE, value_name = "IMAGE")]
    pub frontier_image: String,
    /// The frontlas image of resources that name none. Changing it rolls their pods
    #[arg(long, env, default_value = api::DEFAULT_FRONTLAS_IMAGE, value_name = "IMAGE")]
    pub frontlas_image: String,
}

pub struct Gateway<'a> {
    pub meta: &'a ObjectMeta,
    pub spec: &'a FrontierClusterSpec,
    pub names: Names<'a>,
    pub frontier: Component<'a>,
    pub frontlas: Component<'a>,
    pub servicebound: Endpoint,
    pub edgebound: Endpoint,
    /// Its second port is the one that frontier dials.
    pub control_plane: Endpoint,
    pub tls: Option<Tls<'a>>,
    pub password: Password<'a>,
}

pub struct Component<'a> {
    pub role: Role,
    /// Of its Deployment, and the value of its `app` label.
    pub name: String,
    pub replicas: Option<i32>,
    pub image: &'a str,
    /// What upstream would run: it knows nothing of our default.
    pub upstream_image: &'a str,
    pub version: Option<Version>,
    pub declared_version: Option<&'a str>,
    pub pull_policy: PullPolicy,
    pub node_affinity: Option<&'a NodeAffinity>,
    pub pod: Cow<'a, PodOverrides>,
    pub env: &'a [EnvVar],
    pub config: Option<&'a Map<String, Value>>,
    pub wants_budget: bool,
}

/// One of the three Services.
pub struct Endpoint {
    pub field: &'static str,
    pub name: String,
    pub role: Role,
    pub service_type: ServiceType,
    pub traffic_policy: Option<TrafficPolicy>,
    pub ports: Vec<Port>,
    pub options: ServiceOptions,
}

pub struct Port {
    pub name: String,
    pub number: i32,
    pub node_port: Option<i32>,
    pub node_port_field: String,
}

/// The names of the user's Secrets.
pub struct Tls<'a> {
    pub pair: &'a str,
    /// With mTLS.
    pub authority: Option<&'a str>,
}

pub enum Password<'a> {
    None,
    Inline(&'a str),
    Secret(&'a SecretKeySelector),
}

impl Component<'_> {
    pub fn is_observable(&self) -> bool {
        self.version.is_some_and(|version| version >= Version::OBSERVABLE)
    }
}

impl Endpoint {
    pub fn port(&self) -> i32 {
        self.ports.first().map_or(0, |port| port.number)
    }
}

/// The two components have these fields alike, but in two types.
macro_rules! component {
    ($role:expr, $spec:expr, $image:expr, $upstream_image:expr, $names:expr, $faults:expr) => {{
        let (role, spec) = ($role, $spec);
        let image = given(&spec.image).or(Some($image.as_str()).filter(|image| !image.is_empty()));
        let image = image.unwrap_or($upstream_image);
        let pod = spec.pod.as_ref().map(Cow::Borrowed).unwrap_or_default();
        let pull_policy = $faults
            .keyword(format_args!("spec.{role}.pod.imagePullPolicy"), &pod.image_pull_policy);
        Component {
            role,
            name: $names.workload(role),
            replicas: $faults.replicas(role, spec.replicas),
            image,
            upstream_image: given(&spec.image).unwrap_or($upstream_image),
            version: $faults
                .version(role, &spec.image_version)
                .or_else(|| Version::of_image(image)),
            declared_version: given(&spec.image_version),
            pull_policy: pull_policy.unwrap_or(PullPolicy::IfNotPresent),
            node_affinity: spec.node_affinity.as_ref(),
            pod,
            env: spec.env.as_deref().unwrap_or_default(),
            config: spec.config.as_ref().filter(|config| !config.is_empty()),
            wants_budget: spec.disruption_budget.unwrap_or(true),
        }
    }};
}

impl<'a> Gateway<'a> {
    /// Fails with every fault of the spec at once.
    pub fn new(cluster: &'a FrontierCluster, images: &'a DefaultImages) -> Result<Self, Problem> {
        let (meta, spec) = (&cluster.metadata, &cluster.spec);
        let names = Names(meta.name.as_deref().unwrap_or_default());
        let mut faults = Faults::default();
        let DefaultImages { frontier_image, frontlas_image } = images;
        let gateway = Self {
            meta,
            spec,
            names,
            frontier: component!(
                Role::Frontier,
                &spec.frontier,
                frontier_image,
                api::DEFAULT_FRONTIER_IMAGE,
                names,
                faults
            ),
            frontlas: component!(
                Role::Frontlas,
                &spec.frontlas,
                frontlas_image,
                api::DEFAULT_FRONTLAS_IMAGE,
                names,
                faults
            ),
            servicebound: servicebound(spec, names, &mut faults),
            edgebound: edgebound(spec, names, &mut faults),
            control_plane: control_plane(spec, names, &mut faults),
            tls: tls(spec, &mut faults),
            password: password(&spec.frontlas.redis, &mut faults),
        };
        faults.check_whole(&gateway);
        faults.into_result().map(|()| gateway)
    }

    pub fn components(&self) -> [&Component<'a>; 2] {
        [&self.frontier, &self.frontlas]
    }

    pub fn endpoints(&self) -> [&Endpoint; 3] {
        [&self.servicebound, &self.edgebound, &self.control_plane]
    }

    pub fn frontier_plane_port(&self) -> i32 {
        self.control_plane.ports.last().map_or(0, |port| port.number)
    }

    pub fn frontlas_address(&self) -> String {
        format!("{}:{}", self.control_plane.name, self.frontier_plane_port())
    }

    pub fn monitoring(&self) -> Option<&'a api::Monitoring> {
        self.spec.service_monitor.as_ref().filter(|monitoring| monitoring.enabled == Some(true))
    }

    /// The user's Secrets that the pods depend on.
    pub fn source_secrets(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let password = match self.password {
            Password::Secret(selector) => Some(selector.name.as_str()),
            Password::None | Password::Inline(_) => None,
        };
        let tls = self.tls.as_ref();
        [tls.map(|tls| tls.pair), tls.and_then(|tls| tls.authority), password].into_iter().flatten()
    }
}

fn servicebound(spec: &FrontierClusterSpec, names: Names, faults: &mut Faults) -> Endpoint {
    let spec = spec.frontier.servicebound.clone().unwrap_or_default();
    let name =
        faults.service_name(SERVICEBOUND, "service", &spec.service, names, "servicebound-svc");
    let mut endpoint =
        endpoint(SERVICEBOUND, name, Role::Frontier, &spec.service_type, spec.options, faults);
    endpoint.add_port(
        names.with("servicebound"),
        spec.port,
        api::DEFAULT_SERVICEBOUND_PORT,
        faults,
    );
    endpoint
}

fn edgebound(spec: &FrontierClusterSpec, names: Names, faults: &mut Faults) -> Endpoint {
    let spec = spec.frontier.edgebound.clone().unwrap_or_default();
    let name =
        faults.service_name(EDGEBOUND, "serviceName", &spec.service_name, names, "edgebound-svc");
    let service_type =
        Some(given(&spec.service_type).unwrap_or(ServiceType::NodePort.as_str()).into());
    let mut endpoint =
        endpoint(EDGEBOUND, name, Role::Frontier, &service_type, spec.options, faults);
    endpoint.add_port(names.with("edgebound"), spec.port, api::DEFAULT_EDGEBOUND_PORT, faults);
    endpoint
}

fn control_plane(spec: &FrontierClusterSpec, names: Names, faults: &mut Faults) -> Endpoint {
    let spec = spec.frontlas.controlplane.clone().unwrap_or_default();
    let name = faults.service_name(CONTROL_PLANE, "service", &spec.service, names, "frontlas-svc");
    let mut endpoint =
        endpoint(CONTROL_PLANE, name, Role::Frontlas, &spec.service_type, spec.options, faults);
    endpoint.add_port(
        names.with("controlplane"),
        spec.port,
        api::DEFAULT_CONTROL_PLANE_PORT,
        faults,
    );
    let number =
        faults.port(format_args!("{CONTROL_PLANE}.frontierPlanePort"), spec.frontier_plane_port);
    let node_port_field = format!("{CONTROL_PLANE}.frontierPlaneNodePort");
    endpoint.ports.push(Port {
        name: names.with("frontierplane"),
        number: number.unwrap_or(api::DEFAULT_FRONTIER_PLANE_PORT),
        node_port: faults.port(&node_port_field, spec.frontier_plane_node_port),
        node_port_field,
    });
    endpoint
}

fn endpoint(
    field: &'static str,
    name: String,
    role: Role,
    service_type: &Option<String>,
    options: ServiceOptions,
    faults: &mut Faults,
) -> Endpoint {
    Endpoint {
        field,
        name,
        role,
        service_type: faults.service_type(field, service_type),
        traffic_policy: faults.keyword(
            format_args!("{field}.externalTrafficPolicy"),
            &options.external_traffic_policy,
        ),
        ports: Vec::new(),
        options,
    }
}

impl Endpoint {
    fn add_port(&mut self, name: String, number: Option<i64>, default: i32, faults: &mut Faults) {
        let number = faults.port(format_args!("{}.port", self.field), number).unwrap_or(default);
        let node_port_field = format!("{}.nodePort", self.field);
        let node_port = faults.port(&node_port_field, self.options.node_port);
        self.ports.push(Port { name, number, node_port, node_port_field });
    }
}

fn tls<'a>(spec: &'a FrontierClusterSpec, faults: &mut Faults) -> Option<Tls<'a>> {
    let tls = spec.frontier.edgebound.as_ref()?.tls.as_ref().filter(|tls| tls.enabled)?;
    let mut secret = |field, reference: &'a Option<api::SecretName>, holding| {
        let name = reference.as_ref().and_then(|reference| given(&reference.name));
        faults.secret_name(field, name.unwrap_or_default(), holding)
    };
    Some(Tls {
        pair: secret(PAIR_FIELD, &tls.certificate_key_secret_ref, "tls.crt and tls.key"),
        authority: tls.mtls.then(|| {
            secret(AUTHORITY_FIELD, &tls.ca_certificate_secret_ref, "ca.crt, or turn mtls off")
        }),
    })
}

fn password<'a>(redis: &'a api::Redis, faults: &mut Faults) -> Password<'a> {
    let Some(selector) = &redis.password_secret else {
        return given(&redis.password).map_or(Password::None, Password::Inline);
    };
    faults.secret_name(PASSWORD_FIELD, &selector.name, "the password");
    faults.secret_key(PASSWORD_FIELD, &selector.key);
    Password::Secret(selector)
}
