use std::collections::BTreeMap;

use super::Readiness;

foreign_kind!(Issuer, "cert-manager.io", "v1", "Issuer", "issuers", {});
foreign_kind!(Certificate, "cert-manager.io", "v1", "Certificate", "certificates", { spec: CertificateRequest, status: CertificateStatus });

api_types!(
    pub struct CertificateRequest {
        pub secret_name: String,
        pub secret_template: Option<SecretTemplate>,
        pub issuer_ref: Option<IssuerRef>,
        pub common_name: String,
        pub subject: Option<Subject>,
        pub dns_names: Vec<String>,
        pub ip_addresses: Vec<String>,
        pub usages: Vec<String>,
        pub duration: String,
        pub renew_before: String,
    }

    pub struct SecretTemplate {
        pub labels: BTreeMap<String, String>,
    }

    pub struct IssuerRef {
        pub name: String,
        pub kind: String,
        pub group: String,
    }

    pub struct Subject {
        pub organizations: Vec<String>,
    }

    pub struct CertificateStatus {
        pub conditions: Vec<Readiness>,
    }
);
