//! The root of a schema, which in this API keeps unknown fields. kube's derive can't say that.

macro_rules! open_root {
    ($kind:ident, $spec:ty, $status:ty, $description:literal) => {
        impl schemars::JsonSchema for $kind {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($kind).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({
                    "type": "object",
                    "description": $description,
                    "properties": {
                        "spec": generator.subschema_for::<$spec>(),
                        "status": generator.subschema_for::<$status>(),
                    },
                    "x-kubernetes-preserve-unknown-fields": true,
                })
            }
        }
    };
}

pub(super) use open_root;
