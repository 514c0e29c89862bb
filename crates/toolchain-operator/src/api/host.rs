//! The schema of `spec.host`, which other programs on the host read.

#![allow(dead_code, reason = "these types only describe a schema")]

mod registration_service;

use schemars::JsonSchema;

use self::registration_service::RegistrationService;

/// Settings for the programs on the host. This operator reads `registrationService.replicas` alone.
#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
pub struct HostSettings {
    /// Which sign-ups need no administrator.
    automatic_approval: Option<AutomaticApproval>,
    /// When users are deactivated, and how long their sign-ups are kept.
    deactivation: Option<Deactivation>,
    /// The kind of installation, such as `prod` or `dev`.
    environment: Option<String>,
    /// Mail to users and administrators.
    notifications: Option<Notifications>,
    /// Spaces that every user may view.
    public_viewer_config: Option<PublicViewer>,
    /// The service through which users sign up.
    registration_service: Option<RegistrationService>,
    /// Which requests for spaces are served.
    space_config: Option<Spaces>,
    /// The tiers and features that users and spaces get.
    tiers: Option<Tiers>,
    /// The ToolchainStatus resource.
    toolchain_status: Option<StatusRefresh>,
    /// User names and records.
    users: Option<Users>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct AutomaticApproval {
    /// Limits it to these mail domains, separated by commas.
    domains: Option<String>,
    /// Approves sign-ups as they come.
    enabled: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Deactivation {
    /// Days between the warning and the deactivation.
    deactivating_notification_days: Option<i64>,
    /// Mail domains whose users stay active, as `@example.com,@example.org`.
    deactivation_domains_excluded: Option<String>,
    /// Days until a deactivated sign-up is deleted.
    user_signup_deactivated_retention_days: Option<i64>,
    /// Days until a sign-up that was never verified is deleted.
    user_signup_unverified_retention_days: Option<i64>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Notifications {
    /// Where mail for administrators goes.
    admin_email: Option<String>,
    /// How long a sent notification is kept, such as `24h`.
    duration_before_notification_deletion: Option<String>,
    /// Who delivers the mail.
    notification_delivery_service: Option<String>,
    /// Where Mailgun's settings are: a Secret and its keys, never the values.
    secret: Option<MailSecret>,
    /// Which set of mail templates is used.
    template_set_name: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct MailSecret {
    /// The key that holds the API key.
    #[schemars(rename = "mailgunAPIKey")]
    mailgun_api_key: Option<String>,
    /// The key that holds the sending domain.
    mailgun_domain: Option<String>,
    /// The key that holds the address for replies.
    mailgun_reply_to_email: Option<String>,
    /// The key that holds the sender's address.
    mailgun_sender_email: Option<String>,
    /// The Secret's name.
    #[schemars(rename = "ref")]
    name: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct PublicViewer {
    /// Lets a space be shared with all users.
    #[schemars(extend("default" = false))]
    enabled: bool,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Spaces {
    /// Serves SpaceBindingRequests.
    space_binding_request_enabled: Option<bool>,
    /// Serves SpaceRequests.
    space_request_enabled: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Tiers {
    /// The tier of a new space.
    default_space_tier: Option<String>,
    /// The tier of a new user.
    default_user_tier: Option<String>,
    /// Features that only a share of spaces get.
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    feature_toggles: Option<Vec<FeatureToggle>>,
    /// How many template updates may run at once.
    template_update_request_max_pool_size: Option<i64>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct FeatureToggle {
    /// The feature, as tier templates name it.
    name: String,
    /// The percentage of spaces that get it.
    #[schemars(range(min = 0, max = 100), extend("default" = 100))]
    weight: Option<i64>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct StatusRefresh {
    /// The time between refreshes, such as `5s`.
    toolchain_status_refresh_time: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Users {
    /// What no user name may start with, separated by commas.
    forbidden_username_prefixes: Option<String>,
    /// What no user name may end with, separated by commas.
    forbidden_username_suffixes: Option<String>,
    /// How often an update of a MasterUserRecord may fail before it is given up.
    master_user_record_update_failure_threshold: Option<i64>,
}
