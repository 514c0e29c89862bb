//! What other teams create or send costs an operator neither its work nor its memory.

use e2e::neighbours::{idle_connections, large_copy};
use tokio::io::AsyncReadExt;

use super::*;
use crate::faults::run::{each, sites};

#[tokio::test]
async fn large_copies_with_its_label_are_listed_in_small_pages_and_idle_clients_give_way()
-> Result<()> {
    // Lists of large objects make the server turn others away with a 429.
    let plane = ControlPlane::start(&[]).await?;
    each(&mut sites(&plane).await?, async |site| {
        let (goal, operator) = (site.goal().await?, site.scenario.operator());
        site.begin("large copies").await?;
        let kind = if operator == "toolchain-operator" { "ConfigMap" } else { "Secret" };
        let names = Vec::from_iter((0..6).map(|number| format!("copy-{number}")));
        for name in &names {
            site.objects.ignore(&site.home.create(large_copy(operator, kind, name)).await?);
        }
        let audit = site.direct.identity().audit().verb("list").since_now();
        site.start(&[]).await?;
        // networking-operator has no children to list.
        if operator != "networking-operator" {
            // An operator is ready while an optional kind's list is still being refused.
            let is_small = |it: &e2e::Request| {
                it.code == 200 && it.uri.split(['?', '&']).any(|it| it == "limit=2")
            };
            until("a page of two", async || audit.requests(), |all| all.iter().any(is_small))
                .await?;
        }
        for name in &names {
            site.home.delete(kind, name).await?;
        }

        site.case = "idle connections".into();
        let mut idle = idle_connections(site.operator()?.health_address()?, 150).await?;
        ensure!(site.operator()?.probe("/healthz").await?.status == 200);
        ensure!(idle[0].read(&mut [0]).await? == 0, "the oldest is closed");
        site.go_to(&goal).await
    })
    .await
}
