use k8s_openapi::Metadata;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};

/// A reference that makes `owner` the controller of an object, and blocks the owner's foreground
/// deletion until the object is gone.
///
/// `owner` must come from the cluster: without its UID, `build()` refuses the reference. For a
/// custom resource, kube's `controller_owner_ref` gives a value of the same type.
///
/// ```
/// use kube_builders::{ConfigMapBuilder, SecretBuilder, controller_reference};
///
/// let mut parent = ConfigMapBuilder::new("settings").build()?;
/// parent.metadata.uid = Some("3f6c1f0e".into()); // set by the API server
///
/// let child = SecretBuilder::new("token").owned_by(controller_reference(&parent)).build()?;
/// assert_eq!(child.metadata.owner_references.unwrap()[0].kind, "ConfigMap");
/// # Ok::<(), kube_builders::Error>(())
/// ```
#[must_use]
pub fn controller_reference<K: Metadata<Ty = ObjectMeta>>(owner: &K) -> OwnerReference {
    let metadata = owner.metadata();
    OwnerReference {
        api_version: K::API_VERSION.to_owned(),
        kind: K::KIND.to_owned(),
        name: metadata.name.clone().unwrap_or_default(),
        uid: metadata.uid.clone().unwrap_or_default(),
        controller: Some(true),
        block_owner_deletion: Some(true),
    }
}
