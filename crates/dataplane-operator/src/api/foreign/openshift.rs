foreign_kind!(DigestMirrorSet, "config.openshift.io", "v1", "ImageDigestMirrorSet", "imagedigestmirrorsets", { spec: MirrorSetSpec });
foreign_kind!(ContentSourcePolicy, "operator.openshift.io", "v1alpha1", "ImageContentSourcePolicy", "imagecontentsourcepolicies", { spec: MirrorSetSpec });
foreign_kind!(ImagePolicy, "config.openshift.io", "v1", "ClusterImagePolicy", "clusterimagepolicies", { spec: ImagePolicySpec });
foreign_kind!(MachineConfig, "machineconfiguration.openshift.io", "v1", "MachineConfig", "machineconfigs", { spec: MachineConfigSpec });

api_types!(
    pub struct MirrorSetSpec {
        #[serde(alias = "repositoryDigestMirrors")]
        pub image_digest_mirrors: Vec<Mirrored>,
    }

    pub struct Mirrored {
        pub source: String,
        pub mirrors: Vec<String>,
    }

    pub struct ImagePolicySpec {
        pub scopes: Vec<String>,
        #[serde(default)]
        pub policy: SignaturePolicy,
    }

    pub struct SignaturePolicy {
        #[serde(default)]
        pub root_of_trust: RootOfTrust,
        #[serde(default)]
        pub signed_identity: SignedIdentity,
    }

    pub struct RootOfTrust {
        pub policy_type: String,
        #[serde(default)]
        pub public_key: PublicKey,
    }

    pub struct PublicKey {
        pub key_data: String,
    }

    pub struct SignedIdentity {
        pub remap_identity: Option<RemapIdentity>,
    }

    pub struct RemapIdentity {
        pub signed_prefix: String,
    }

    pub struct MachineConfigSpec {
        #[serde(default)]
        pub config: Ignition,
    }

    pub struct Ignition {
        #[serde(default)]
        pub storage: IgnitionStorage,
    }

    pub struct IgnitionStorage {
        pub files: Vec<IgnitionFile>,
    }

    pub struct IgnitionFile {
        #[serde(default)]
        pub contents: IgnitionContents,
    }

    pub struct IgnitionContents {
        pub source: String,
    }
);
