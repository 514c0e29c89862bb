//! Hides the differences between the Kubernetes versions that k8s-openapi offers.

/// A field that is a `T` in some versions and an `Option<T>` in others.
pub(crate) trait Slot<T> {
    fn value(&self) -> Option<&T>;
    fn value_mut(&mut self) -> &mut T;
}

impl<T> Slot<T> for T {
    fn value(&self) -> Option<&T> {
        Some(self)
    }

    fn value_mut(&mut self) -> &mut T {
        self
    }
}

impl<T: Default> Slot<T> for Option<T> {
    fn value(&self) -> Option<&T> {
        self.as_ref()
    }

    fn value_mut(&mut self) -> &mut T {
        self.get_or_insert_default()
    }
}

/// The text of a string field, empty if absent: the API server doesn't tell the two apart.
pub(crate) fn text(field: &impl Slot<String>) -> &str {
    field.value().map_or("", String::as_str)
}

k8s_openapi::k8s_if_le_1_34! {
    pub(crate) const TOLERATION_OPERATORS: &[&str] = &["Equal", "Exists"];
}
k8s_openapi::k8s_if_ge_1_35! {
    pub(crate) const TOLERATION_OPERATORS: &[&str] = &["Equal", "Exists", "Gt", "Lt"];
}
