//! `cargo xtask conformance`: our operators against upstream's own files.

mod charts;
mod crds;
pub mod fragment;
pub mod recording;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use e2e::manifest;
use serde_json::Value;

use crate::{gen_crds, objects, operators::Operator};

/// Prints each case as it ends, and keeps the score.
#[derive(Default)]
pub struct Report {
    corpus: PathBuf,
    passed: usize,
    failed: usize,
}

impl Report {
    pub fn case(&mut self, file: &Path, claim: &str, outcome: Result<()>) {
        let file = file.strip_prefix(&self.corpus).unwrap_or(file).display();
        match outcome {
            Ok(()) => {
                self.passed += 1;
                println!("pass  {file}: {claim}");
            }
            Err(error) => {
                self.failed += 1;
                println!("FAIL  {file}: {claim}");
                format!("{error:#}").lines().for_each(|line| println!("        {line}"));
            }
        }
    }
}

pub async fn run(
    operators: &[&'static Operator],
    corpus: Option<&Path>,
    only_charts: bool,
) -> Result<()> {
    let mut report =
        Report { corpus: corpus.map(Path::to_owned).unwrap_or_default(), ..Report::default() };
    for operator in if only_charts { &[] } else { operators } {
        (operator.conformance_without_corpus)(operator, &mut report).await?;
        let Some(corpus) = corpus else { continue };
        let folder = corpus.join(operator.upstream);
        ensure!(
            !manifest::files_under(&folder)?.is_empty(),
            "{} has no YAML file. It should hold crds/, samples/ or recorded/",
            folder.display()
        );
        let ours = gen_crds::shipped_crds(operator).await?;
        for (file, theirs) in upstream_crds(&folder, &ours)? {
            let claim = format!("our {} accepts and keeps as much", objects::name(&theirs));
            let mut ours = ours.clone();
            ours.iter_mut().for_each(operator.without_stated_limits);
            report.case(&file, &claim, crds::compare(&theirs, &ours));
        }
        (operator.conformance)(operator, &folder, &mut report).await?;
    }
    charts::run(operators, corpus, &mut report).await?;
    println!("\n{} passed, {} failed", report.passed, report.failed);
    ensure!(report.failed == 0, "some cases failed");
    ensure!(report.passed > 0, "no case ran: give a --corpus that has some");
    Ok(())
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
