//! frontier-operator's chart, through the real helm and a real API server.

mod crds;
mod install;
mod values;

const OPERATOR: &str = "frontier-operator";
