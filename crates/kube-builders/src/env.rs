//! Environment variables as plain values, for lists that are put together before the container.
//!
//! ```
//! use kube_builders::{ContainerBuilder, env};
//!
//! let mut variables = vec![env::value("PORT", "80"), env::from_field("NODE", "spec.nodeName")];
//! variables.sort_by(|left, right| left.name.cmp(&right.name));
//!
//! let (container, _) = ContainerBuilder::new("app", "app:1").envs(variables).build()?;
//! assert_eq!(container.env.unwrap()[0].name, "NODE");
//! # Ok::<(), kube_builders::Error>(())
//! ```

use k8s_openapi::api::core::v1::{
    ConfigMapKeySelector, EnvVar, EnvVarSource, ObjectFieldSelector, SecretKeySelector,
};

/// A variable in whose value the kubelet expands `$(EARLIER)` and turns `$$` into `$`.
#[must_use]
pub fn value(name: impl Into<String>, value: impl Into<String>) -> EnvVar {
    EnvVar { name: name.into(), value: Some(value.into()), ..Default::default() }
}

/// A variable whose value reaches the process as it is. See [`escape`].
#[must_use]
pub fn literal(name: impl Into<String>, text: impl AsRef<str>) -> EnvVar {
    value(name, escape(text.as_ref()))
}

/// A variable that holds a field of the pod, such as `spec.nodeName`.
#[must_use]
pub fn from_field(name: impl Into<String>, path: impl Into<String>) -> EnvVar {
    let field = ObjectFieldSelector { field_path: path.into(), ..Default::default() };
    from_source(name, EnvVarSource { field_ref: Some(field), ..Default::default() })
}

/// A variable that holds one key of a Secret.
#[must_use]
pub fn from_secret(
    name: impl Into<String>,
    secret: impl Into<String>,
    key: impl Into<String>,
) -> EnvVar {
    let key = SecretKeySelector { name: secret.into(), key: key.into(), ..Default::default() };
    from_source(name, EnvVarSource { secret_key_ref: Some(key), ..Default::default() })
}

/// A variable that holds one key of a ConfigMap.
#[must_use]
pub fn from_config_map(
    name: impl Into<String>,
    config_map: impl Into<String>,
    key: impl Into<String>,
) -> EnvVar {
    let key =
        ConfigMapKeySelector { name: config_map.into(), key: key.into(), ..Default::default() };
    from_source(name, EnvVarSource { config_map_key_ref: Some(key), ..Default::default() })
}

/// Protects `text` from the kubelet's expansion of variables, commands and arguments.
///
/// Only a `$` before `(` or another `$` is doubled, so most text is unchanged.
///
/// ```
/// use kube_builders::env::escape;
///
/// assert_eq!(escape("$(HOME)"), "$$(HOME)");
/// assert_eq!(escape("pa$$word"), "pa$$$word");
/// assert_eq!(escape("$5 or ${PRICE}$"), "$5 or ${PRICE}$");
/// ```
#[must_use]
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if matches!(character, '$' | '(') && escaped.ends_with('$') {
            escaped.push('$');
        }
        escaped.push(character);
    }
    escaped
}

fn from_source(name: impl Into<String>, source: EnvVarSource) -> EnvVar {
    EnvVar { name: name.into(), value_from: Some(source), ..Default::default() }
}
