//! What an operand can do, as told by its version.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u64; 3]);

impl Version {
    /// The first with `/metrics`, `/readyz` and `FRONTLAS_FRONTIERPLANE_PORT`.
    pub const OBSERVABLE: Self = Self([1, 2, 5]);

    /// Reads `1.2.5`, `v1.3` or `1.2.5-arm64`.
    pub fn parse(text: &str) -> Option<Self> {
        let numbers = text.strip_prefix('v').unwrap_or(text).split(['-', '+', '_']).next()?;
        let numbers: Option<Vec<u64>> = numbers.split('.').map(|part| part.parse().ok()).collect();
        match numbers?[..] {
            [major, minor] => Some(Self([major, minor, 0])),
            [major, minor, patch] => Some(Self([major, minor, patch])),
            _ => None,
        }
    }

    pub fn of_image(image: &str) -> Option<Self> {
        let name = image.split('@').next()?.rsplit('/').next()?;
        Self::parse(name.split_once(':')?.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_tag_that_is_a_version_counts() {
        let is_observable = |image| Version::of_image(image).map(|v| v >= Version::OBSERVABLE);
        for image in ["f:1.2.5", "f:v1.10.0", "host:5000/f:1.3", "f:1.2.5-arm64@sha256:00"] {
            assert_eq!(is_observable(image), Some(true), "{image}");
        }
        for image in ["f:1.1.0", "f:1.2.4-9", "f:1.2"] {
            assert_eq!(is_observable(image), Some(false), "{image}");
        }
        for image in ["f", "f:latest", "10.0.0.1:5000/f", "f@sha256:1.3", "f:20260101", "f:"] {
            assert_eq!(is_observable(image), None, "{image}");
        }
    }
}
