//! The binding Secret, in the form of servicebinding.io.

use std::net::IpAddr;

use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use kube_builders::names::NameRule;
use kube_builders::{Digest, SecretBuilder};
use operator_runtime::{Problem, Step, Wanted, is_switched_on};

use super::Observed;
use super::check::{Checked, Field, Origin, origins, port_number};
use crate::api::ServiceDescriptor;

pub const BINDING_ANNOTATION: &str = "quintet-operators.dev/binding";
/// Without it on each source, whoever may write a descriptor could read any Secret through us.
pub const BINDABLE_LABEL: &str = "quintet-operators.dev/bindable";
const PROVIDER: &str = "servicedescriptor";
const SUFFIX: &str = "-binding";
const NAME_LIMIT: usize = 253;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    NotAsked,
    Bound,
    Unbound { reason: &'static str, message: String },
}

pub fn name(descriptor: &str) -> String {
    if descriptor.len() + SUFFIX.len() <= NAME_LIMIT {
        return format!("{descriptor}{SUFFIX}");
    }
    let digest = Digest::new().add(descriptor).finish();
    let stem =
        descriptor[..descriptor.floor_char_boundary(NAME_LIMIT - 20)].trim_end_matches(['.', '-']);
    format!("{stem}-{}{SUFFIX}", &digest[..10])
}

pub fn plan(
    descriptor: &ServiceDescriptor,
    checked: &Checked,
    seen: &Observed,
) -> (Vec<Step>, State) {
    let unbound = |reason, message: &str| State::Unbound { reason, message: message.into() };
    let is_asked = is_switched_on(&descriptor.metadata, BINDING_ANNOTATION);
    let existing = seen.bindings.as_deref().unwrap_or_default();
    let removal = || Step::prune(existing, |_| false);
    if !is_asked {
        return (removal(), State::NotAsked);
    }
    if seen.bindings.is_none() {
        let message = "no binding is kept, as bindings are off, so ask the administrator to set the chart's value bindings.enabled";
        return (Vec::new(), unbound("BindingsDisabled", message));
    }
    if let Some(message) = refusal(descriptor, seen) {
        return (removal(), unbound("SourceNotOptedIn", &message));
    }
    // A source may be gone for a moment while it is rotated, and pods must still start.
    if !checked.problems.is_empty() || !checked.unreadable.is_empty() {
        return (
            Vec::new(),
            unbound(
                "SourceUnavailable",
                "the binding is not updated until every value can be read",
            ),
        );
    }
    let steps = match secret(descriptor, checked) {
        Err(problem) => return (Vec::new(), unbound("BindingFailed", &problem.message)),
        Ok(wanted) => match existing.iter().find(|it| it.metadata.name == wanted.metadata.name) {
            // A Secret's type can't be changed.
            Some(old) if old.type_ != wanted.type_ => vec![Step::delete(old)],
            _ => vec![Step::apply(Wanted::new(&wanted))],
        },
    };
    (steps, State::Bound)
}

/// Why a Secret that the descriptor names may not be copied.
fn refusal(descriptor: &ServiceDescriptor, seen: &Observed) -> Option<String> {
    origins(&descriptor.spec).filter(|(field, _)| key_of(*field).is_some()).find_map(|(field, origin)| {
        let Origin::Secret(reference) = origin else { return None };
        let secret = seen.sources.secrets.get(reference.object()?)?.as_ref().ok()?.as_ref()?;
        let (path, name) = (field.path(), secret.name_any());
        let is_token = secret.type_.as_deref() == Some("kubernetes.io/service-account-token")
            || secret.annotations().contains_key("kubernetes.io/service-account.name");
        if is_token {
            return Some(format!("{path}: there is no binding, as Secret {name} is a service account's token, which is never copied"));
        }
        let has_opted_in = secret.labels().get(BINDABLE_LABEL).is_some_and(|value| value == "true");
        (!has_opted_in).then(|| format!("{path}: there is no binding until Secret {name} has the label {BINDABLE_LABEL}=true"))
    })
}

fn key_of(field: Field) -> Option<&'static str> {
    match field {
        Field::Endpoint => Some("endpoint"),
        Field::Host => Some("host"),
        Field::Port => Some("port"),
        Field::Username => Some("username"),
        Field::Password => Some("password"),
        Field::PodFqdns => None,
    }
}

fn secret(descriptor: &ServiceDescriptor, checked: &Checked) -> Result<Secret, Problem> {
    let kind = canonical_kind(descriptor.spec.service_kind.as_deref().unwrap_or_default());
    let fits = |(field, value): &(&Field, &Vec<u8>)| match field {
        Field::Host => str::from_utf8(value).is_ok_and(is_one_host),
        Field::Port => port_number(value).is_some(),
        _ => true,
    };
    let entries = checked
        .values
        .iter()
        .filter(fits)
        .filter_map(|(field, value)| Some((key_of(*field)?, value.clone())));
    let uri = checked
        .values
        .get(&Field::Endpoint)
        .filter(|value| str::from_utf8(value).is_ok_and(is_uri));
    let builder = SecretBuilder::new(name(&descriptor.name_any()))
        .secret_type(format!("servicebinding.io/{kind}"))
        .entry("type", kind)
        .entry("provider", PROVIDER)
        .entries(entries)
        .entries(uri.map(|uri| ("uri", uri.clone())));
    Ok(builder.build()?)
}

fn canonical_kind(kind: &str) -> String {
    match &*kind.to_lowercase() {
        "pg" | "pgsql" | "postgres" => "postgresql",
        "zk" => "zookeeper",
        "es" => "elasticsearch",
        "mongo" => "mongodb",
        "ch" => "clickhouse",
        other => other,
    }
    .into()
}

fn is_one_host(text: &str) -> bool {
    let name = text.strip_suffix('.').unwrap_or(text).to_ascii_lowercase().replace('_', "x");
    text.parse::<IpAddr>().is_ok() || NameRule::DnsSubdomain.allows(&name)
}

/// One URI with an authority. A bare `host:port` would pass for one with the host as its scheme.
fn is_uri(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once("://") else { return false };
    let is_made_of = |text: &str, marks: &str| {
        text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && is_made_of(scheme, "+-.")
        && is_made_of(rest, "-._~:/?#[]@!$&'()*+,;=%")
        && !authority.is_empty()
        && !authority.rsplit('@').next().unwrap_or_default().contains(',')
}
