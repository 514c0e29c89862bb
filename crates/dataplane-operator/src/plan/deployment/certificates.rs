//! A certificate for each host and certificate key, through cert-manager or from the user.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::jiff::SignedDuration;
use kube::ResourceExt;
use kube::core::ObjectMeta;
use operator_runtime::{DIGEST_ANNOTATION, Step, Wanted, value_of};

use super::bundles::{Files, Series, object_name};
use super::schedule::Schedule;
use super::{Member, Run};
use crate::api::foreign::{
    Certificate, CertificateRequest, Issuer, IssuerRef, SecretTemplate, Subject, ready_condition,
};
use crate::api::{ByNetwork, CertificateSpec, NodeSet, Service};
use crate::plan::hosts::{self, Host, is_ip};
use crate::plan::{SharedInputs, addresses};

const DEFAULT_ISSUER_LABEL: &str = "osp-rootca-issuer-internal";
const DEFAULT_DURATION: &str = "43800h";
const DEFAULT_USAGES: [&str; 3] = ["key encipherment", "digital signature", "server auth"];
pub const HOST_LABEL: &str = "hostname";

pub enum Fault {
    /// cert-manager, or our own next write, will mend it.
    Pending(String),
    /// The whole message of `InputReady`.
    Input(String),
}

impl Fault {
    pub fn tls_message(cause: &str) -> String {
        // Upstream's spelling, which scripts may match.
        format!("TLSInput error occured in TLS sources {cause}")
    }
}

impl From<String> for Fault {
    fn from(cause: String) -> Self {
        Self::Input(Self::tls_message(&cause))
    }
}

/// One certificate key of one service.
pub struct Request<'a> {
    pub service: &'a Service,
    pub key: &'a str,
    pub spec: &'a CertificateSpec,
    pub series: Series,
}

/// The service whose `tlsCerts` a service uses.
pub fn owner<'a>(service: &'a Service, shared: &'a SharedInputs) -> &'a Service {
    let follow = |service: &'a Service, name: &str| match service.spec.tls_certs.is_empty() {
        true => shared.services.get(name).map_or(service, |other| &**other),
        false => service,
    };
    let source = if service.spec.ca_certs.is_empty() {
        follow(service, &service.spec.certs_from)
    } else {
        service
    };
    follow(source, source.service_type())
}

pub fn requests<'a>(
    node_set: &NodeSet,
    services: &[String],
    shared: &'a SharedInputs,
) -> Vec<Request<'a>> {
    let has_any = node_set.spec.tls_enabled && !node_set.spec.nodes.is_empty();
    let services = services.iter().filter(|_| has_any).filter_map(|name| shared.services.get(name));
    let mut known = BTreeSet::new();
    let owners =
        services.map(|service| owner(service, shared)).filter(|owner| known.insert(owner.name()));
    let of_owner = |service: &'a Service| {
        service.spec.tls_certs.iter().map(move |(key, spec)| Request {
            service,
            key,
            spec,
            series: Series::new(node_set, service, key),
        })
    };
    owners.flat_map(of_owner).collect()
}

/// The names that belong to one host's certificate.
pub struct HostCertificate {
    /// As in the inventory.
    pub host: String,
    pub certificate: String,
    pub secret: String,
}

/// What cert-manager would issue for these services, one for each host and key.
pub fn host_certificates(
    node_set: &NodeSet,
    services: &[String],
    shared: &SharedInputs,
) -> Vec<HostCertificate> {
    let requests = requests(node_set, services, shared);
    let hosts = if requests.is_empty() { Vec::new() } else { hosts::of(node_set) };
    let all = requests.iter().flat_map(|request| {
        hosts.iter().map(|host| HostCertificate {
            host: host.inventory_name().into(),
            certificate: request.certificate_name(host),
            secret: request.secret_name(host),
        })
    });
    all.collect()
}

/// The steps, on the NodeSet's behalf, and what is still missing.
pub(super) fn plan(
    run: &Run,
    member: &Member,
    node_set: &NodeSet,
    schedule: &Schedule,
) -> (Vec<Step>, Option<Fault>) {
    let shared = run.shared();
    let missing = schedule.services.iter().find_map(|name| shared.service(name).err());
    if let Some(why) = missing.filter(|_| node_set.spec.tls_enabled) {
        return (Vec::new(), Some(Fault::Input(format!("Service error occurred {why}"))));
    }
    let hosts = hosts::of(node_set);
    let live = member
        .certificates
        .iter()
        .map(|certificate| (certificate.name(), &**certificate))
        .collect();
    let mut issuing = Issuing { run, node_set, hosts: &hosts, live, steps: Vec::new() };
    issuing.drop_removed_hosts();
    // Every request is made before any is waited for.
    let faults: Vec<_> = requests(node_set, &schedule.services, shared)
        .iter()
        .filter_map(|request| issuing.fulfil(request).err())
        .collect();
    (issuing.steps, faults.into_iter().min_by_key(|fault| matches!(fault, Fault::Pending(_))))
}

impl Request<'_> {
    fn certificate_name(&self, host: &Host) -> String {
        object_name(format!("{}-{}-{}", self.service.name(), self.key, host.name))
    }

    fn secret_name(&self, host: &Host) -> String {
        object_name(format!("cert-{}", self.certificate_name(host)))
    }

    /// The issuer to use, or none if the user supplies the bundles.
    pub(super) fn issuer<'r>(
        &self,
        run: &'r Run,
        node_set: &NodeSet,
    ) -> Result<Option<&'r Issuer>, String> {
        let first = self.series.stored(&run.shared().sources).into_iter().next();
        let is_ours = |secret: &Secret| {
            secret
                .owner_references()
                .iter()
                .any(|owner| Some(&owner.uid) == node_set.metadata.uid.as_ref())
        };
        let (service, bundle) = (self.service.name(), self.series.name(0));
        match first {
            Some(first) if !is_ours(first) || !run.seen.has_certificate_api => return Ok(None),
            None if !run.seen.has_certificate_api => {
                return Err(format!(
                    "Secret {bundle:?} not found; without cert-manager, create it with the hosts' certificates for service {service}"
                ));
            }
            _ => {}
        }
        let label =
            if self.spec.issuer.is_empty() { DEFAULT_ISSUER_LABEL } else { &self.spec.issuer };
        let mut issuers = run
            .seen
            .issuers
            .iter()
            .filter(|issuer| issuer.labels().get(label).is_some_and(String::is_empty));
        match (issuers.next(), issuers.next()) {
            (Some(issuer), None) => Ok(Some(issuer)),
            (None, _) => Err(format!(
                "no Issuer has the label {label}=\"\", which service {service} asks for; label one"
            )),
            (Some(one), Some(other)) => Err(format!(
                "Issuers {} and {} both have the label {label}; keep it on one",
                one.name(),
                other.name()
            )),
        }
    }
}

struct Issuing<'a> {
    run: &'a Run<'a>,
    node_set: &'a NodeSet,
    hosts: &'a [Host<'a>],
    live: BTreeMap<&'a str, &'a Certificate>,
    steps: Vec<Step>,
}

impl Issuing<'_> {
    fn drop_removed_hosts(&mut self) {
        let present: BTreeSet<_> = self.hosts.iter().map(|host| &host.name).collect();
        for certificate in self
            .live
            .values()
            .filter(|it| it.labels().get(HOST_LABEL).is_some_and(|host| !present.contains(host)))
        {
            // In this order, or cert-manager would make the Secret again.
            self.steps.push(Step::delete(*certificate));
            let secret = self.run.shared().sources.secrets.get(&certificate.spec.secret_name);
            self.steps.extend(secret.map(|secret| Step::delete_referenced(&**secret)));
        }
    }

    fn fulfil(&mut self, request: &Request) -> Result<(), Fault> {
        let Some(issuer) = request.issuer(self.run, self.node_set)? else { return Ok(()) };
        let (mut issued, mut pending) = (Vec::new(), None);
        for host in self.hosts {
            let (wanted, file_stem) = self.certificate(request, issuer, host)?;
            match self.files(&wanted, &file_stem) {
                Ok(files) => issued.push(files),
                Err(why) => _ = pending.get_or_insert(why),
            }
        }
        let subject = format!("the certificates of service {}", request.service.name());
        if let Some(why) = pending {
            return Err(Fault::Pending(subject + &why));
        }

        let bundles = request.series.pack(issued, self.node_set.spec.secret_max_size)?;
        let stored = request.series.stored(&self.run.shared().sources);
        let is_in_place = stored.len() == bundles.len()
            && stored.iter().zip(&bundles).all(|(old, new)| old.data == new.data);
        // The last goes first, since they are found by counting.
        let surplus = stored.iter().skip(bundles.len()).rev();
        self.steps.extend(surplus.map(|it| Step::delete_referenced(*it)));
        self.steps.extend(bundles.iter().map(|bundle| Step::apply(Wanted::new(bundle))));
        if is_in_place { Ok(()) } else { Err(Fault::Pending(subject)) }
    }

    /// Asks for a certificate, and gives its files once it is issued. Else, what cert-manager says.
    fn files(&mut self, certificate: &Certificate, stem: &str) -> Result<Files, String> {
        let (wanted, live) = (Wanted::new(certificate), self.live.get(certificate.name()));
        // Any change to upstream's, even of order, would have it issued again.
        let is_upstreams = live.is_some_and(|live| {
            !live.annotations().contains_key(DIGEST_ANNOTATION)
                && asks_the_same(&live.spec, &certificate.spec)
        });
        let is_asked =
            is_upstreams || live.is_some_and(|live| wanted.was_applied_to(&live.metadata));
        self.steps.extend((!is_upstreams).then(|| Step::apply(wanted)));

        let shared = self.run.shared();
        let secret = shared.sources.secrets.get(&certificate.spec.secret_name);
        let content = |key: &str| match secret.and_then(|secret| value_of(secret, key)) {
            // Not every issuer gives its CA.
            content if key == "ca.crt" => Some(content.unwrap_or_default().to_vec()),
            content => content.filter(|it| !it.is_empty()).map(Vec::from),
        };
        let file = |key| Some((format!("{stem}-{key}"), content(key)?));
        let ready = live.and_then(|live| Some((live, ready_condition(&live.status.conditions)?)));
        match ready {
            Some((live, ready)) if ready.status != "True" => {
                Err(format!(" (Certificate {}: {})", live.name(), ready.message))
            }
            Some((live, ready))
                if ready
                    .observed_generation
                    .is_some_and(|seen| Some(seen) < live.metadata.generation) =>
            {
                Err(String::new())
            }
            _ => ["ca.crt", "tls.crt", "tls.key"]
                .into_iter()
                .map(file)
                .collect::<Option<_>>()
                .filter(|_| is_asked)
                .ok_or_else(String::new),
        }
    }

    /// The Certificate, and the host's `ctlplane` name, which its files start with.
    fn certificate(
        &self,
        request: &Request,
        issuer: &Issuer,
        host: &Host,
    ) -> Result<(Certificate, String), String> {
        let (spec, status) = (request.spec, self.node_set.status.as_ref());
        let (names, addresses) = (status.map(|it| &it.all_hostnames), status.map(|it| &it.all_ips));
        let own_names = names.and_then(|all| all.get(&host.name)).into_iter().flatten();
        let ctlplane = own_names
            .filter(|(network, _)| addresses::is_ctlplane(network, self.run.shared()))
            .map(|(_, name)| name)
            .next();
        let ctlplane = ctlplane.ok_or_else(|| {
            format!("host {} has no name on the ctlplane network; add that network", host.name)
        })?;
        let entries = |content: &str, all: Option<&ByNetwork>| -> BTreeSet<String> {
            let own = all
                .and_then(|all| all.get(&host.name))
                .filter(|_| spec.contents.iter().any(|it| it == content));
            let is_covered = |network: &str| {
                spec.networks.is_empty()
                    || spec.networks.iter().any(|it| it.eq_ignore_ascii_case(network))
            };
            own.into_iter()
                .flatten()
                .filter(|(network, _)| is_covered(network))
                .map(|(_, value)| value.clone())
                .collect()
        };
        let period = |annotation: &str, default: Option<&str>| {
            let Some(text) = issuer.annotations().get(annotation).map(String::as_str).or(default)
            else {
                return Ok(String::new());
            };
            go_duration(text).ok_or_else(|| {
                format!(
                    "annotation {annotation} of Issuer {} is not a time such as 8760h",
                    issuer.name()
                )
            })
        };

        let labels = [
            (HOST_LABEL, host.name.as_str()),
            ("osdp-service", request.service.name()),
            ("osdp-service-cert-key", request.key),
            ("osdpns", self.node_set.name()),
        ];
        let labels: BTreeMap<String, String> =
            labels.map(|(key, value)| (key.into(), value.into())).into();
        let secret_labels = labels
            .clone()
            .into_iter()
            .chain([("backup.openstack.org/restore".into(), "false".into())]);
        let spec = CertificateRequest {
            secret_name: request.secret_name(host),
            secret_template: Some(SecretTemplate { labels: secret_labels.collect() }),
            issuer_ref: Some(IssuerRef {
                name: issuer.name().into(),
                kind: "Issuer".into(),
                group: "cert-manager.io".into(),
            }),
            common_name: ctlplane.split('.').next().unwrap_or_default().into(),
            subject: Some(Subject { organizations: vec![issuer.name().into()] }),
            dns_names: entries("dnsnames", names).into_iter().collect(),
            ip_addresses: entries("ips", addresses)
                .into_iter()
                .filter(|address| is_ip(address))
                .collect(),
            usages: if spec.key_usages.is_empty() {
                DEFAULT_USAGES.map(String::from).into()
            } else {
                spec.key_usages.clone()
            },
            duration: period("cert-duration", Some(DEFAULT_DURATION))?,
            renew_before: period("cert-renewbefore", None)?,
        };
        let metadata = ObjectMeta {
            name: Some(request.certificate_name(host)),
            labels: Some(labels),
            ..Default::default()
        };
        Ok((Certificate { metadata, spec, ..Default::default() }, ctlplane.clone()))
    }
}

fn asks_the_same(one: &CertificateRequest, other: &CertificateRequest) -> bool {
    let essence = |request: &CertificateRequest| {
        let mut request = CertificateRequest { secret_template: None, ..request.clone() };
        [&mut request.dns_names, &mut request.ip_addresses, &mut request.usages]
            .into_iter()
            .for_each(|list| list.sort());
        request.duration = go_duration(&request.duration).unwrap_or_default();
        request.renew_before = go_duration(&request.renew_before).unwrap_or_default();
        request
    };
    essence(one) == essence(other)
}

/// A time as Go prints it, which is how upstream's Certificates have it.
fn go_duration(text: &str) -> Option<String> {
    let seconds =
        Some(text.parse::<SignedDuration>().ok()?.as_secs()).filter(|seconds| *seconds > 0)?;
    Some(match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, 0, seconds) => format!("{seconds}s"),
        (0, minutes, seconds) => format!("{minutes}m{seconds}s"),
        (hours, minutes, seconds) => format!("{hours}h{minutes}m{seconds}s"),
    })
}
