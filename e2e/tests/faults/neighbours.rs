//! What other teams create or send costs an operator neither its work nor its memory.

use e2e::neighbours::{idle_connections, large_copy};
use tokio::io::AsyncReadExt;

use super::*;

#[tokio::test]
async fn large_copies_with_its_label_are_listed_in_small_pages_and_idle_clients_give_way()
-> Result<()> {
    for_each_operator(async |site| {
        let (goal, operator) = (site.goal().await?, site.scenario.operator());
        site.begin("large copies").await?;
        let kind = if operator == "toolchain-operator" { "ConfigMap" } else { "Secret" };
        let names = Vec::from_iter((0..6).map(|number| format!("copy-{number}")));
        for name in &names {
            site.objects.ignore(&site.home.create(large_copy(operator, kind, name)).await?);
        }
        let audit = site.direct.identity().audit().since_now();
        site.start(&[]).await?;
        for name in &names {
            site.home.delete(kind, name).await?;
        }
        let is_small = |uri: &String| uri.split(['?', '&']).any(|it| it == "limit=2");
        let uris = async || Ok(Vec::from_iter(audit.reads()?.into_iter().map(|it| it.uri)));
        // It has no children to list.
        if operator != "networking-operator" {
            until("a page of two", uris, |all| all.iter().any(is_small)).await?;
        }

        site.case = "idle connections".into();
        let mut idle = idle_connections(site.operator()?.health_address()?, 150).await?;
        ensure!(site.operator()?.probe("/healthz").await?.status == 200);
        ensure!(idle[0].read(&mut [0]).await? == 0, "the oldest is closed");
        site.go_to(&goal).await
    })
    .await
}
