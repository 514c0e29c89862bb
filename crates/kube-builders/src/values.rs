//! The two meanings of the API's `IntOrString`.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

/// A port of a container, by number or by name.
///
/// ```
/// use kube_builders::ProbeBuilder;
///
/// let by_number = ProbeBuilder::tcp(8080);
/// let by_name = ProbeBuilder::tcp("http");
/// assert_ne!(by_number.build(), by_name.build());
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct PortRef(pub(crate) IntOrString);

impl From<i32> for PortRef {
    fn from(number: i32) -> Self {
        Self(IntOrString::Int(number))
    }
}

impl From<u16> for PortRef {
    fn from(number: u16) -> Self {
        i32::from(number).into()
    }
}

impl From<&str> for PortRef {
    fn from(name: &str) -> Self {
        name.to_owned().into()
    }
}

impl From<String> for PortRef {
    fn from(name: String) -> Self {
        Self(IntOrString::String(name))
    }
}

impl From<IntOrString> for PortRef {
    fn from(port: IntOrString) -> Self {
        Self(port)
    }
}

/// A number of pods, or a share of them. A plain number converts into a count.
///
/// ```
/// use kube_builders::{PodDisruptionBudgetBuilder, Pods};
///
/// let budget = PodDisruptionBudgetBuilder::new("web").selector([("app", "web")]);
/// budget.clone().min_available(2).build()?;
/// budget.clone().min_available(Pods::percent(50)).build()?;
/// assert!(budget.min_available(Pods::percent(150)).build().is_err());
/// # Ok::<(), kube_builders::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Pods(pub(crate) IntOrString);

impl Pods {
    /// A share of the wanted pods.
    #[must_use]
    pub fn percent(percent: u32) -> Self {
        Self(IntOrString::String(format!("{percent}%")))
    }
}

impl From<i32> for Pods {
    fn from(count: i32) -> Self {
        Self(IntOrString::Int(count))
    }
}

impl From<IntOrString> for Pods {
    fn from(pods: IntOrString) -> Self {
        Self(pods)
    }
}
