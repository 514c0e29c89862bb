//! The secrets that pods consume: edge TLS for frontier, and the Redis password for frontlas.

use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::jiff::Timestamp;
use kube_builders::SecretBuilder;
use operator_runtime::{Group, Problem, Step, Wanted, value_of};

use super::certificates::{check_authority, check_pair};
use super::gateway::{AUTHORITY_FIELD, Gateway, PAIR_FIELD, PASSWORD_FIELD, Password};
use super::takeover::Origin;
use super::{Observed, named};
use crate::api::Warning;

pub const PASSWORD_KEY: &str = "password";

/// What one component consumes, and the copies that carry it.
pub struct Input {
    /// The values whose change must roll the pods.
    pub values: Vec<Vec<u8>>,
    /// The names of our copies.
    pub copies: Vec<String>,
    /// Whether there is something for pods to run with, if only a last good copy.
    pub is_usable: bool,
    /// Whether it is usable, and the copies hold it already.
    pub is_in_place: bool,
    steps: Vec<Step>,
    problems: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Expiries {
    pub certificate: Option<Timestamp>,
    pub authority: Option<Timestamp>,
}

pub struct TlsInput {
    pub input: Input,
    pub expiries: Expiries,
}

impl Input {
    fn new() -> Self {
        let (values, copies, steps, problems) = Default::default();
        Self { values, copies, is_usable: true, is_in_place: true, steps, problems }
    }

    pub fn into_group(self, name: &'static str) -> Group {
        let problem =
            (!self.problems.is_empty()).then(|| Problem::waiting(self.problems.join(". ")));
        Group::new(name, self.steps).with_problem(problem)
    }

    fn lack(&mut self, problem: String) {
        self.problems.push(problem);
        (self.is_usable, self.is_in_place) = (false, false);
    }

    fn copy(&mut self, secret: SecretBuilder, seen: &Observed) -> Result<(), Problem> {
        let wanted = Wanted::new(&secret.build()?);
        let live = named(&seen.secrets, wanted.name());
        self.is_in_place &= live.is_some_and(|live| wanted.was_applied_to(&live.metadata));
        self.copies.push(wanted.name().into());
        self.steps.push(Step::apply(wanted));
        Ok(())
    }
}

/// The values of `keys` in a Secret, or what is missing.
fn read(secrets: &[Secret], name: &str, keys: &[&str]) -> Result<Vec<Vec<u8>>, String> {
    let secret = named(secrets, name).ok_or_else(|| {
        format!("Secret {name} does not exist; create it with {}", keys.join(" and "))
    })?;
    let value = |key: &&str| {
        value_of(secret, key)
            .map(Vec::from)
            .ok_or_else(|| format!("Secret {name} has no key {key}; add it"))
    };
    keys.iter().map(value).collect()
}

/// One of the two things that TLS needs.
struct Part<'a> {
    field: &'static str,
    source: &'a str,
    copy: String,
    secret_type: &'static str,
    keys: &'static [&'static str],
}

/// Values that frontier could load.
#[derive(PartialEq)]
struct Material {
    values: Vec<Vec<u8>>,
    expiry: Timestamp,
}

impl Part<'_> {
    fn checked(&self, secrets: &[Secret], name: &str) -> Result<Material, String> {
        let values = read(secrets, name, self.keys)?;
        let expiry = match values.as_slice() {
            [chain, key] => check_pair(chain, key),
            bundle => check_authority(&bundle.concat()),
        };
        let expiry = expiry.map_err(|fault| format!("in Secret {name}, {fault}; replace it"))?;
        Ok(Material { values, expiry })
    }

    /// The source if it is sound, else the last good copy with what is wrong with the source.
    fn choose(&self, seen: &Observed) -> (Option<Material>, Option<String>) {
        let source = self.checked(&seen.sources, self.source);
        let copy = || self.checked(&seen.secrets, &self.copy).ok();
        match source {
            Err(fault) => (copy(), Some(fault)),
            Ok(source) if source.expiry > seen.now => (Some(source), None),
            Ok(expired) => match copy().filter(|copy| copy.expiry > seen.now) {
                None => (Some(expired), None),
                valid => {
                    let (name, expiry) = (self.source, expired.expiry);
                    (
                        valid,
                        Some(format!(
                            "the certificate in Secret {name} expired at {expiry}; renew it"
                        )),
                    )
                }
            },
        }
    }

    fn secret(&self, values: &[Vec<u8>]) -> SecretBuilder {
        let entries = self.keys.iter().copied().zip(values.iter().cloned());
        SecretBuilder::new(&self.copy).secret_type(self.secret_type).entries(entries)
    }
}

fn tls_parts<'a>(gateway: &Gateway<'a>, is_seed: bool) -> [Option<Part<'a>>; 2] {
    let Some(tls) = &gateway.tls else { return [None, None] };
    let copies = if is_seed { gateway.names.seed_copies() } else { gateway.names.copies() };
    let pair = Part {
        field: PAIR_FIELD,
        source: tls.pair,
        copy: copies.pair,
        secret_type: "kubernetes.io/tls",
        keys: &["tls.crt", "tls.key"],
    };
    let authority = tls.authority.map(|source| Part {
        field: AUTHORITY_FIELD,
        source,
        copy: copies.authority,
        secret_type: "Opaque",
        keys: &["ca.crt"],
    });
    [Some(pair), authority]
}

/// The TLS values as the user's Secrets hold them now, unchecked.
pub fn tls_sources(gateway: &Gateway, seen: &Observed) -> Option<Vec<Vec<u8>>> {
    let parts = tls_parts(gateway, false).into_iter().flatten();
    let values: Option<Vec<_>> =
        parts.map(|part| read(&seen.sources, part.source, part.keys).ok()).collect();
    Some(values?.concat())
}

pub fn tls(
    gateway: &Gateway,
    origin: &Origin,
    seen: &Observed,
    warnings: &mut Vec<Warning>,
) -> Result<TlsInput, Problem> {
    let (mut input, mut expiries) = (Input::new(), Expiries::default());
    let parts = tls_parts(gateway, matches!(origin, Origin::Held { is_seed: true, .. }));
    for (part, expiry) in
        parts.into_iter().zip([&mut expiries.certificate, &mut expiries.authority])
    {
        let Some(part) = part else { continue };
        let field = part.field;
        if matches!(origin, Origin::Held { .. }) {
            // Upstream's pods mount the copies and never read them, so any content will do.
            match read(&seen.sources, part.source, part.keys) {
                Ok(values) => input.copy(part.secret(&values), seen)?,
                Err(fault) => input.lack(format!("{field}: {fault}")),
            }
            if input.is_usable
                && let Err(fault) = part.checked(&seen.sources, part.source)
            {
                warnings.push(Warning::new(
                    "CertificateUnusable",
                    format!("{field}: TLS can't be turned on yet: {fault}"),
                ));
            }
            continue;
        }
        let material = match part.choose(seen) {
            (Some(material), None) => material,
            // A broken source must not be what moves pods off upstream's template.
            (Some(material), Some(fault)) if *origin != Origin::Moving => {
                input
                    .problems
                    .push(format!("{field}: {fault} (until then, the last good copy is used)"));
                material
            }
            (_, fault) => {
                input.lack(format!("{field}: {}", fault.unwrap_or_default()));
                continue;
            }
        };
        if material.expiry <= seen.now {
            let message = format!(
                "{field}: the certificate expired at {}; renew Secret {}",
                material.expiry, part.source
            );
            warnings.push(Warning::new("CertificateExpired", message));
        }
        *expiry = Some(material.expiry);
        input.copy(part.secret(&material.values), seen)?;
        input.values.extend(material.values);
    }
    Ok(TlsInput { input, expiries })
}

/// The password as it is now: no value if there is none, or what is missing.
pub fn password_source(gateway: &Gateway, seen: &Observed) -> Result<Vec<Vec<u8>>, String> {
    match gateway.password {
        Password::None => Ok(Vec::new()),
        Password::Inline(text) => Ok(vec![text.into()]),
        Password::Secret(selector) => match read(&seen.sources, &selector.name, &[&selector.key]) {
            Err(_) if selector.optional == Some(true) => Ok(Vec::new()),
            result => result,
        },
    }
}

pub fn password(gateway: &Gateway, origin: &Origin, seen: &Observed) -> Result<Input, Problem> {
    let mut input = Input::new();
    match password_source(gateway, seen) {
        Ok(values) => input.values = values,
        Err(fault) => input.lack(format!("{PASSWORD_FIELD}: {fault}")),
    }
    if let Password::Inline(text) = gateway.password
        && !matches!(origin, Origin::Held { .. })
    {
        let secret = SecretBuilder::new(gateway.names.password()).secret_type("Opaque");
        input.copy(secret.entry(PASSWORD_KEY, text), seen)?;
    }
    Ok(input)
}
