//! `render` and `diff`.

use std::process::Command;

use anyhow::Result;
use e2e::{
    cargo,
    cloudflare::{Cloudflare, TOKEN},
    process::{self, Output},
};
use serde_json::{Value, json};

use crate::{
    site::{OPERATOR, Site},
    specs::*,
};

async fn render(cloudflare: &Cloudflare, zone: Value) -> Result<Output> {
    let mut command = Command::new(cargo::binary(OPERATOR).await?);
    command.env_clear().args(["render", "-f", "-", "--cloudflare-url", &cloudflare.url()]);
    let manifest = networking("networking", merged(json!({"domain": DOMAIN}), &zone));
    process::output(command, &manifest.to_string()).await
}

#[tokio::test]
async fn render_needs_no_credentials_and_calls_nobody() -> Result<()> {
    let cloudflare = Cloudflare::start()?;
    let output = render(&cloudflare, one_of_each()).await?;
    assert!(output.status.success(), "{output:?}");
    let documents = json!(e2e::manifest::parse::<Value>(&output.stdout)?);
    for words in ["www.example.com", "192.0.2.1", &json!(host_is("admin")).to_string()] {
        assert_says(&documents, words);
    }

    let filters = json!({"filters": [{"sourcegroups": ["ofice"]}]});
    let output = render(&cloudflare, json!({"rules": [merged(blocking("a"), &filters)]})).await?;
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert!(output.stderr.contains("rules[0].filters[0].sourcegroups"), "{output:?}");
    assert_eq!(cloudflare.calls(), []);
    Ok(())
}

#[tokio::test]
async fn diff_shows_what_would_change_and_writes_nothing() -> Result<()> {
    let mut site = Site::new().await?;
    site.converge(one_of_each()).await?;
    site.operator.terminate().await?;
    site.cloudflare.take_calls();
    let audit = site.operator.audit().since_now();
    let (url, namespace) = (site.cloudflare.url(), site.namespace.name());
    let args = ["diff", "--cloudflare-url", &url, "--watch-namespaces", namespace];
    let same = site.command.output(&args).await?;
    assert_eq!(same.status.code(), Some(0), "{same:?}");

    let moved = wanted("www", "A", "192.0.2.2");
    site.change(json!({"additionalSubdomains": [moved], "rules": [blocking("staging")]})).await?;
    let Output { status, stdout, stderr } = site.command.output(&args).await?;
    assert_eq!(status.code(), Some(1), "{stdout}{stderr}");
    for (sign, words) in
        [('-', "192.0.2.1"), ('+', "192.0.2.2"), ('-', "admin.example"), ('+', "staging.example")]
    {
        let is_shown = stdout.lines().any(|line| line.starts_with(sign) && line.contains(words));
        assert!(is_shown, "no {sign} for {words} in\n{stdout}");
    }
    assert!(!(stdout + &stderr).contains(TOKEN));
    assert_eq!(site.cloudflare.writes(), []);
    assert_eq!(audit.writes()?, []);
    Ok(())
}
