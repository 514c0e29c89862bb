//! The schema of `spec.host.registrationService`.

use schemars::JsonSchema;

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
pub(super) struct RegistrationService {
    /// Whether the account verifier is skipped, only logged, or obeyed.
    account_verifier_mode: Option<Enforcement>,
    /// The account verifier's address.
    #[schemars(rename = "accountVerifierURL")]
    account_verifier_url: Option<String>,
    /// Keys for usage analytics.
    analytics: Option<Analytics>,
    /// How users log in.
    auth: Option<Login>,
    /// Integrations that the web interface hides.
    #[schemars(extend("x-kubernetes-list-type" = "set"))]
    disabled_integrations: Option<Vec<String>>,
    /// The kind of installation, such as `prod` or `dev`.
    environment: Option<String>,
    /// How much the service logs.
    log_level: Option<String>,
    /// Has no effect on where the service runs, which is this resource's namespace.
    namespace: Option<String>,
    /// The service's public address.
    #[schemars(rename = "registrationServiceURL")]
    registration_service_url: Option<String>,
    /// How many pods run the service. 3 if unset; 0 stops it.
    replicas: Option<i32>,
    /// The percentage of users who get the newer web interface.
    #[schemars(range(min = 0, max = 100))]
    ui_canary_deployment_weight: Option<i64>,
    /// Checks that a person is signing up.
    verification: Option<Verification>,
    /// Where the web interface sends marketing events.
    #[schemars(rename = "workatoWebHookURL")]
    workato_webhook_url: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "lowercase")]
enum Enforcement {
    Disabled,
    Log,
    Enabled,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Analytics {
    /// The same for Dev Spaces.
    dev_spaces: Option<DevSpacesAnalytics>,
    /// The key for sending events to Segment.
    segment_write_key: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct DevSpacesAnalytics {
    /// The key for sending events to Segment.
    segment_write_key: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Login {
    /// The media type of `authClientConfigRaw`.
    auth_client_config_content_type: Option<String>,
    /// The configuration that the browser's login library gets.
    auth_client_config_raw: Option<String>,
    /// Where browsers load that library from.
    #[schemars(rename = "authClientLibraryURL")]
    auth_client_library_url: Option<String>,
    /// Where the keys that sign tokens are published.
    #[schemars(rename = "authClientPublicKeysURL")]
    auth_client_public_keys_url: Option<String>,
    /// The single sign-on server's address.
    #[schemars(rename = "ssoBaseURL")]
    sso_base_url: Option<String>,
    /// The realm on that server.
    sso_realm: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Verification {
    /// How many tries a user has at one code.
    attempts_allowed: Option<i64>,
    /// The AWS region that sends text messages.
    aws_region: Option<String>,
    /// Their class at AWS: `Transactional` or `Promotional`.
    #[schemars(rename = "awsSMSType")]
    aws_sms_type: Option<String>,
    /// The sender that they show when AWS sends them.
    #[schemars(rename = "awsSenderID")]
    aws_sender_id: Option<String>,
    /// Scoring by reCAPTCHA.
    captcha: Option<Captcha>,
    /// For how many minutes a code is good.
    code_expires_in_min: Option<i64>,
    /// How many codes a user may ask for in a day.
    daily_limit: Option<i64>,
    /// Asks new users to confirm a phone number.
    enabled: Option<bool>,
    /// Mail domains whose users are not asked, separated by commas.
    excluded_email_domains: Option<String>,
    /// The text around the code.
    message_template: Option<String>,
    /// Who sends the messages: `twilio` or `aws`.
    notification_sender: Option<String>,
    /// Two-letter codes of countries whose numbers are not looked up.
    #[schemars(extend("x-kubernetes-list-type" = "set"))]
    phone_lookup_excluded_countries: Option<Vec<String>>,
    /// Whether Twilio's rating of a number is skipped, only logged, or obeyed.
    #[schemars(extend("default" = "disabled"))]
    phone_lookup_mode: Option<Enforcement>,
    /// Where the providers' credentials are: a Secret and its keys, never the values.
    secret: Option<VerificationSecret>,
    /// The senders that Twilio's messages show, by country.
    #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
    twilio_sender_configs: Option<Vec<TwilioSender>>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct Captcha {
    /// Lets a returning user in without approval, despite a score below `requiredScore`.
    allow_low_score_reactivation: Option<bool>,
    /// Scores each sign-up.
    enabled: Option<bool>,
    /// The Google Cloud project that does the scoring.
    #[schemars(rename = "projectID")]
    project_id: Option<String>,
    /// The score below which a sign-up is not approved automatically.
    required_score: Option<String>,
    /// The score from which a user is taken for a person.
    score_threshold: Option<String>,
    /// This site's reCAPTCHA key.
    site_key: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct VerificationSecret {
    /// The key that holds the AWS access key's ID.
    #[schemars(rename = "awsAccessKeyID")]
    aws_access_key_id: Option<String>,
    /// The key that holds the AWS access key's secret.
    aws_secret_access_key: Option<String>,
    /// The key that holds the Google Cloud service account's file.
    recaptcha_service_account_file: Option<String>,
    /// The Secret's name.
    #[schemars(rename = "ref")]
    name: Option<String>,
    /// The key that holds the Twilio account's ID.
    #[schemars(rename = "twilioAccountSID")]
    twilio_account_sid: Option<String>,
    /// The key that holds the Twilio token.
    twilio_auth_token: Option<String>,
    /// The key that holds the number that Twilio sends from.
    twilio_from_number: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
struct TwilioSender {
    /// The calling codes of the countries that see it.
    #[schemars(extend("x-kubernetes-list-type" = "set"))]
    country_codes: Option<Vec<String>>,
    /// The name that is shown in place of a number.
    #[schemars(rename = "senderID")]
    sender_id: String,
}
