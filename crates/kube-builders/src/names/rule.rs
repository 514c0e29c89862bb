use super::MAX_LABEL_LENGTH;

const MAX_SUBDOMAIN_LENGTH: usize = 253;
const MAX_PORT_NAME_LENGTH: usize = 15;

/// One of the API server's rules for names.
///
/// ```
/// use kube_builders::names::NameRule;
///
/// assert!(NameRule::DnsSubdomain.allows("1.example"));
/// assert!(!NameRule::DnsLabel.allows("1.example"));
/// assert!(NameRule::DnsLabel.allows("1st") && !NameRule::Rfc1035Label.allows("1st"));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NameRule {
    /// An RFC 1123 label: namespaces, containers, volumes and the ports of a Service.
    DnsLabel,
    /// A DNS label that starts with a letter: Services.
    Rfc1035Label,
    /// Labels joined by dots: most objects.
    DnsSubdomain,
    /// The key of a label, such as `app.kubernetes.io/name`.
    LabelKey,
    /// The value of a label, which may be empty.
    LabelValue,
    /// The key of an annotation: a label key whose prefix may have capitals.
    AnnotationKey,
    /// The name of a container's port.
    PortName,
    /// A key of a Secret or a ConfigMap.
    DataKey,
    /// The name of an environment variable.
    EnvName,
    /// Anything that fits in one segment of a URL's path: roles and their bindings.
    PathSegment,
}

/// A name that breaks a [`NameRule`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}; {}", self.problem(), rule.remedy())]
#[non_exhaustive]
pub struct InvalidName {
    /// The name.
    pub name: String,
    /// The rule that it breaks.
    pub rule: NameRule,
}

impl InvalidName {
    pub(crate) fn problem(&self) -> String {
        // `NAME=value` is a likely mistake, and the value may be a password.
        let shown = match self.name.split_once('=') {
            Some((name, _)) => &format!("{name}=…"),
            None => &self.name,
        };
        format!("{} is not {}", crate::check::quoted(shown), self.rule.noun())
    }
}

impl NameRule {
    /// Whether `name` keeps to this rule.
    #[must_use]
    pub fn allows(self, name: &str) -> bool {
        match self {
            Self::DnsLabel => name.len() <= MAX_LABEL_LENGTH && is_lower_case_word(name),
            Self::Rfc1035Label => {
                Self::DnsLabel.allows(name) && name.starts_with(|c: char| c.is_ascii_lowercase())
            }
            Self::DnsSubdomain => {
                name.len() <= MAX_SUBDOMAIN_LENGTH && name.split('.').all(is_lower_case_word)
            }
            Self::LabelKey => match name.split_once('/') {
                Some((prefix, name)) => Self::DnsSubdomain.allows(prefix) && is_label_word(name),
                None => is_label_word(name),
            },
            Self::LabelValue => name.is_empty() || is_label_word(name),
            Self::AnnotationKey => Self::LabelKey.allows(&name.to_ascii_lowercase()),
            Self::PortName => {
                name.len() <= MAX_PORT_NAME_LENGTH
                    && is_lower_case_word(name)
                    && name.contains(|c: char| c.is_ascii_lowercase())
                    && !name.contains("--")
            }
            Self::DataKey => {
                (1..=MAX_SUBDOMAIN_LENGTH).contains(&name.len())
                    && name.chars().all(is_key_character)
                    && name != "."
                    && !name.starts_with("..")
            }
            Self::EnvName => {
                !name.is_empty() && name.chars().all(|c| matches!(c, ' '..='~') && c != '=')
            }
            Self::PathSegment => !matches!(name, "" | "." | "..") && !name.contains(['/', '%']),
        }
    }

    /// Like [`allows`](Self::allows), with an error that spells the rule out.
    ///
    /// ```
    /// use kube_builders::names::NameRule;
    ///
    /// let error = NameRule::DnsLabel.check("Web").unwrap_err();
    /// assert!(error.to_string().starts_with(r#""Web" is not a DNS label; use 1 to 63"#));
    /// ```
    pub fn check(self, name: &str) -> Result<(), InvalidName> {
        if self.allows(name) { Ok(()) } else { Err(InvalidName { name: name.into(), rule: self }) }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::DnsLabel => "a DNS label",
            Self::Rfc1035Label => "an RFC 1035 label",
            Self::DnsSubdomain => "a DNS subdomain",
            Self::LabelKey => "a label key",
            Self::LabelValue => "a label value",
            Self::AnnotationKey => "an annotation key",
            Self::PortName => "a port name",
            Self::DataKey => "a data key",
            Self::EnvName => "a variable name",
            Self::PathSegment => "a path segment",
        }
    }

    pub(crate) fn remedy(self) -> &'static str {
        match self {
            Self::DnsLabel => "use 1 to 63 of a-z, 0-9 and '-', with no '-' at either end",
            Self::Rfc1035Label => {
                "use 1 to 63 of a-z, 0-9 and '-', with a letter first and no '-' last"
            }
            Self::DnsSubdomain => {
                "use 1 to 253 of a-z, 0-9, '-' and '.', with a letter or digit at both ends and \
                 on both sides of each '.'"
            }
            Self::LabelKey | Self::AnnotationKey => {
                "use 1 to 63 letters, digits, '-', '_' and '.', with a letter or digit at both \
                 ends, optionally after a DNS subdomain and '/'"
            }
            Self::LabelValue => {
                "use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at both \
                 ends"
            }
            Self::PortName => {
                "use 1 to 15 of a-z, 0-9 and '-', with at least one letter, and no '-' at either \
                 end or beside another"
            }
            Self::DataKey => {
                "use 1 to 253 letters, digits, '-', '_' and '.', other than '.' or anything that \
                 starts with '..'"
            }
            Self::EnvName => "use one or more printable ASCII characters other than '='",
            Self::PathSegment => "use a name without '/' or '%', other than '.' and '..'",
        }
    }
}

fn is_lower_case_word(text: &str) -> bool {
    has_alphanumeric_ends(text) && text.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'))
}

fn is_label_word(text: &str) -> bool {
    text.len() <= MAX_LABEL_LENGTH
        && has_alphanumeric_ends(text)
        && text.chars().all(is_key_character)
}

fn has_alphanumeric_ends(text: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(is_alphanumeric) && text.ends_with(is_alphanumeric)
}

fn is_key_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.')
}
