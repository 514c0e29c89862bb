use k8s_openapi::api::core::v1::{ExecAction, GRPCAction, HTTPGetAction, Probe, TCPSocketAction};

use crate::PortRef;
use crate::collections::strings;
use crate::methods::part_builder;

/// Builds a liveness, readiness or startup probe. What is not set is left to the API server.
///
/// ```
/// use kube_builders::ProbeBuilder;
///
/// let probe = ProbeBuilder::http("/healthz", 8081).period_seconds(5).failure_threshold(2).build();
/// assert_eq!(probe.http_get.unwrap().path.as_deref(), Some("/healthz"));
/// assert_eq!(probe.timeout_seconds, None);
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct ProbeBuilder(Probe);

impl ProbeBuilder {
    /// Passes if the port accepts a connection.
    pub fn tcp(port: impl Into<PortRef>) -> Self {
        let socket = TCPSocketAction { port: port.into().0, ..Default::default() };
        Self(Probe { tcp_socket: Some(socket), ..Default::default() })
    }

    /// Passes if a GET answers with a status from 200 to 399.
    pub fn http(path: impl Into<String>, port: impl Into<PortRef>) -> Self {
        Self::get(None, path.into(), port.into())
    }

    /// Like [`http`](Self::http), over TLS. The kubelet doesn't verify the certificate.
    pub fn https(path: impl Into<String>, port: impl Into<PortRef>) -> Self {
        Self::get(Some("HTTPS".to_owned()), path.into(), port.into())
    }

    /// Passes if the gRPC health service reports that it is serving.
    pub fn grpc(port: impl Into<i32>) -> Self {
        let call = GRPCAction { port: port.into(), ..Default::default() };
        Self(Probe { grpc: Some(call), ..Default::default() })
    }

    /// Passes if the command exits with 0.
    pub fn exec(command: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(Probe { exec: Some(ExecAction { command: strings(command) }), ..Default::default() })
    }

    /// Sets the wait before the first attempt.
    pub fn initial_delay_seconds(self, seconds: impl Into<Option<i32>>) -> Self {
        self.edit(|probe| probe.initial_delay_seconds = seconds.into())
    }

    /// Sets the time between attempts.
    pub fn period_seconds(self, seconds: impl Into<Option<i32>>) -> Self {
        self.edit(|probe| probe.period_seconds = seconds.into())
    }

    /// Sets how long one attempt may take.
    pub fn timeout_seconds(self, seconds: impl Into<Option<i32>>) -> Self {
        self.edit(|probe| probe.timeout_seconds = seconds.into())
    }

    /// Sets how many attempts in a row must fail.
    pub fn failure_threshold(self, attempts: impl Into<Option<i32>>) -> Self {
        self.edit(|probe| probe.failure_threshold = attempts.into())
    }

    /// Sets how many attempts in a row must pass. Only a readiness probe may ask for more than one.
    pub fn success_threshold(self, attempts: impl Into<Option<i32>>) -> Self {
        self.edit(|probe| probe.success_threshold = attempts.into())
    }

    fn get(scheme: Option<String>, path: String, port: PortRef) -> Self {
        let get = HTTPGetAction { scheme, path: Some(path), port: port.0, ..Default::default() };
        Self(Probe { http_get: Some(get), ..Default::default() })
    }
}

part_builder!(ProbeBuilder, Probe);
