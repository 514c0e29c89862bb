//! Our operators against upstream's own files and outside tools: `cargo xtask conformance`.
//!
//! The tests whose names start with `upstream_` need a corpus.

mod charts;
mod crds;
pub mod dataplane;
mod fragment;
pub mod frontier;
pub mod networking;
mod recording;
pub mod servicedescriptor;
pub mod toolchain;

use std::cell::RefCell;

use e2e::{
    launch, manifest,
    objects::{self, Differences, entries},
    operators::Operator,
    schema,
};

use crate::prelude::*;

/// Lets one test go on through its files, so that it names every one that fails.
#[derive(Default)]
pub struct Report {
    corpus: PathBuf,
    failures: RefCell<Vec<String>>,
}

impl Report {
    async fn of(cases: impl AsyncFnOnce(&Self) -> Result<()>) -> Result<()> {
        let corpus = launch::settings::<launch::Conformance>()?.corpus.unwrap_or_default();
        let report = Self { corpus, ..Self::default() };
        let end = cases(&report).await;
        // The causes come last, where the output of other tests can't bury them.
        let mut failures = report.failures.into_inner();
        failures.extend(end.err().map(|error| format!("{error:#}")));
        ensure!(failures.is_empty(), "{}", failures.join("\n"));
        Ok(())
    }

    /// Gives `cases` the operator's folder in the corpus.
    async fn of_corpus(
        operator: &Operator,
        cases: impl AsyncFnOnce(&Path, &Self) -> Result<()>,
    ) -> Result<()> {
        Self::of(async |report| {
            let folder = report.corpus.join(operator.upstream);
            ensure!(
                !manifest::files_under(&folder)?.is_empty(),
                "{} has no YAML file. It should hold crds/, samples/ or recorded/",
                folder.display()
            );
            cases(&folder, report).await
        })
        .await
    }

    pub fn case(&self, file: &Path, claim: &str, outcome: Result<()>) {
        let file = file.strip_prefix(&self.corpus).unwrap_or(file).display();
        let Err(error) = outcome else { return println!("pass  {file}: {claim}") };
        let cause = format!("\n{error:#}").replace('\n', "\n        ");
        println!("FAIL  {file}: {claim}");
        self.failures.borrow_mut().push(format!("{file}: {claim}{cause}"));
    }
}

/// `without_stated_limits` takes out of our CRD the limits that it is documented to add.
async fn compare_crds(operator: &Operator, without_stated_limits: fn(&mut Value)) -> Result<()> {
    let mut ours = shipped_crds(operator).await?;
    ours.iter_mut().for_each(without_stated_limits);
    Report::of_corpus(operator, async |corpus, report| {
        for (file, theirs) in upstream_crds(corpus, &ours)? {
            let claim = format!("our {} accepts and keeps as much", objects::name(&theirs));
            report.case(&file, &claim, crds::compare(&theirs, &ours));
        }
        Ok(())
    })
    .await
}

/// The operator's CRDs, provided that its chart installs the same.
async fn shipped_crds(operator: &Operator) -> Result<Vec<Value>> {
    let (printed, shipped) = (operator.printed_crds().await?, Chart::of(operator.name).crds()?);
    let is_current = printed.iter().all(|crd| shipped.contains(crd));
    ensure!(is_current, "{}'s chart has old CRDs. Run `cargo xtask gen-crds`", operator.name);
    Ok(printed)
}

/// The CRDs in a corpus that are of our API groups, with their files. It may hold others' too,
/// and files named `standin-*`, which are not upstream's.
pub fn upstream_crds(folder: &Path, ours: &[Value]) -> Result<Vec<(PathBuf, Value)>> {
    let mut found = Vec::new();
    let mut files = manifest::files_under(&folder.join("crds"))?;
    files.retain(|file| {
        !file.file_name().unwrap_or_default().to_string_lossy().starts_with("standin-")
    });
    for file in files {
        for crd in manifest::read::<Value>(&file)? {
            if ours.iter().any(|our| our["spec"]["group"] == crd["spec"]["group"]) {
                found.push((file.clone(), crd));
            }
        }
    }
    Ok(found)
}
