/// Why an object was refused: the first fault found in it.
///
/// It quotes names, keys and paths, but never the data of a Secret or a ConfigMap, nor the value
/// of an environment variable or an annotation, so it is safe in a log or a status condition.
///
/// ```
/// use kube_builders::{ErrorKind, ServiceBuilder};
///
/// let error = ServiceBuilder::new("web").port("http", 0).build().unwrap_err();
/// assert_eq!(error.kind, ErrorKind::OutOfRange);
/// assert_eq!(error.field, "spec.ports[0].port");
/// assert_eq!(
///     error.to_string(),
///     r#"Service "web": spec.ports[0].port: 0 is out of range; use 1 to 65535"#,
/// );
/// ```
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{object}: {field}: {problem}; {remedy}")]
#[non_exhaustive]
pub struct Error {
    /// The class of fault. Match on this, since the wording of the rest may improve.
    pub kind: ErrorKind,
    /// The object's kind and name, such as `Deployment "web"`.
    pub object: String,
    /// The path to the field as the API spells it, such as `spec.ports[0].port`.
    pub field: String,
    /// What is wrong with the field.
    pub problem: String,
    /// What to do about it.
    pub remedy: String,
}

/// The class of fault that an [`Error`] reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A name, key or label value breaks its [`NameRule`](crate::names::NameRule).
    InvalidName,
    /// A quantity, path, address or keyword is malformed.
    InvalidValue,
    /// A number is too small or too large.
    OutOfRange,
    /// Something required is absent or empty.
    Missing,
    /// Two containers, volumes, ports or keys share what must be unique.
    Duplicate,
    /// Two mounts of one container share a path.
    DuplicateMount,
    /// A mount names a volume that the pod lacks.
    DanglingMount,
    /// Two ports share a number and a protocol.
    PortClash,
    /// A selector doesn't match the labels of its pod template.
    SelectorMismatch,
    /// Fields that are each valid can't be used together.
    Conflict,
    /// Data or annotations exceed the size that the API server stores.
    TooLarge,
}
