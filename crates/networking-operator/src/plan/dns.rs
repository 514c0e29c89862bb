//! The changes that bring a zone's records to the wanted ones, name by name.

use std::collections::{BTreeMap, BTreeSet};

use super::desired::Desired;
use super::entry::{Entry, host};
use super::findings::{Job, Note, Survey, Verb, count};
use super::mark::{Owner, Whose};
use crate::api::{Adoption, Counts};
use crate::cloudflare::{BATCH_LIMIT, Batch, Id, Record};

#[derive(Clone, Debug)]
pub enum RecordChange {
    Delete {
        id: String,
        was: Entry,
    },
    /// A comment is sent only to adopt the record.
    Update {
        id: String,
        was: Entry,
        entry: Entry,
        comment: Option<String>,
    },
    Create {
        entry: Entry,
        comment: String,
    },
}

/// Changes that must be made together, such as those from an A record to a CNAME.
#[derive(Clone, Debug)]
pub struct NameChanges {
    pub name: String,
    pub changes: Vec<RecordChange>,
}

struct Live<'a> {
    record: &'a Record,
    entry: Entry,
    whose: Whose<'a>,
}

pub fn plan(
    desired: &Desired,
    owner: &Owner,
    records: &[Record],
    contested: &BTreeSet<String>,
) -> (Vec<NameChanges>, Survey) {
    let mut names: BTreeMap<String, (Vec<&Entry>, Vec<Live>)> = BTreeMap::new();
    for entry in &desired.records {
        names.entry(entry.name.clone()).or_default().0.push(entry);
    }
    let mut counts = Counts { wanted: count(desired.records.len()), ..Default::default() };
    for record in records {
        let (name, whose) = (host(&record.name), owner.of_comment(record.comment.as_deref()));
        counts.foreign += i64::from(whose != Whose::Ours);
        if whose == Whose::Ours || names.contains_key(&name) {
            names.entry(name).or_default().1.push(Live { record, entry: Entry::of(record), whose });
        }
    }

    let (mut all, mut survey) = (Vec::new(), Survey::default());
    for (name, (wanted, live)) in names {
        let is_in_sync =
            |entry: &&&Entry| live.iter().any(|it| it.whose == Whose::Ours && it.entry == ***entry);
        counts.in_sync += count(wanted.iter().filter(is_in_sync).count());
        match changes_to_name(&wanted, live, owner, desired.adoption) {
            Err(conflict) => survey.conflicts.push(conflict),
            Ok(changes) if changes.is_empty() => {}
            Ok(_) if contested.contains(&name) => survey.contested.push(name),
            Ok(changes) => {
                survey.due.extend(changes.iter().map(RecordChange::note));
                let part =
                    |it: &[RecordChange]| NameChanges { name: name.clone(), changes: it.into() };
                all.extend(changes.chunks(BATCH_LIMIT).map(part));
            }
        }
    }
    // Deletions go first, since they make room in a zone that is at its quota.
    all.sort_by_key(|it| it.changes.iter().any(|it| matches!(it, RecordChange::Create { .. })));
    (all, Survey { counts: Some(counts), ..survey })
}

/// An error is a conflict, which leaves the whole name as it is.
fn changes_to_name(
    wanted: &[&Entry],
    live: Vec<Live>,
    owner: &Owner,
    adoption: Adoption,
) -> Result<Vec<RecordChange>, String> {
    let (mut spare, mut foreign): (Vec<_>, Vec<_>) =
        live.into_iter().partition(|it| it.whose == Whose::Ours);
    let (mut pairs, mut unmatched) = (Vec::new(), Vec::new());
    for &entry in wanted {
        let is_twin = |it: &Live| it.entry.has_content_of(entry);
        let ours = take(&mut spare, |it| it.entry == *entry).or_else(|| take(&mut spare, is_twin));
        if let Some(ours) = ours {
            pairs.push((ours, entry));
        } else if let Some(twin) = take(&mut foreign, is_twin) {
            pairs.push((claim(twin, adoption, Adoption::Identical)?, entry));
        } else {
            unmatched.push(entry);
        }
    }
    for other in foreign {
        let is_twin = wanted.iter().any(|entry| entry.has_content_of(&other.entry));
        if !is_twin && wanted.iter().any(|entry| entry.rivals(&other.entry)) {
            spare.push(claim(other, adoption, Adoption::Overwrite)?);
        }
    }
    let mut creates = Vec::new();
    for entry in unmatched {
        match take(&mut spare, |it| it.entry.type_ == entry.type_) {
            Some(live) => pairs.push((live, entry)),
            None => {
                creates.push(RecordChange::Create { entry: entry.clone(), comment: owner.mark() })
            }
        }
    }

    let delete = |it: Live| RecordChange::Delete { id: it.record.id.clone(), was: it.entry };
    let update = |(live, entry): (Live, &Entry)| {
        let adopts = live.whose != Whose::Ours;
        (adopts || live.entry != *entry).then(|| RecordChange::Update {
            id: live.record.id.clone(),
            was: live.entry,
            entry: entry.clone(),
            comment: adopts.then(|| owner.before_comment(live.record.comment.as_deref())),
        })
    };
    let updates = pairs.into_iter().filter_map(update);
    Ok(spare.into_iter().map(delete).chain(updates).chain(creates).collect())
}

/// The only way in which a record that isn't ours comes to be changed.
fn claim(live: Live<'_>, adoption: Adoption, needed: Adoption) -> Result<Live<'_>, String> {
    match super::refusal(live.whose, adoption, needed) {
        Some(refusal) => Err(format!("record {} {refusal}", live.entry)),
        None => Ok(live),
    }
}

pub(super) fn take<T>(from: &mut Vec<T>, is_it: impl Fn(&T) -> bool) -> Option<T> {
    from.iter().position(is_it).map(|at| from.remove(at))
}

impl RecordChange {
    pub fn note(&self) -> Note {
        let (verb, subject) = match self {
            Self::Create { entry, .. } => (Verb::Create, entry.to_string()),
            Self::Delete { was, .. } => (Verb::Delete, was.to_string()),
            Self::Update { was, entry, comment, .. } => (
                if comment.is_some() { Verb::Adopt } else { Verb::Update },
                if was == entry { entry.to_string() } else { format!("{entry}, from {was}") },
            ),
        };
        Note { job: Job::Dns, verb, subject }
    }
}

/// Runs of names that each fit in one batch.
pub fn batches(mut names: &[NameChanges]) -> Vec<&[NameChanges]> {
    let mut runs = Vec::new();
    while !names.is_empty() {
        let mut size = 0;
        let fits = |name: &&NameChanges| {
            size += name.changes.len();
            size <= BATCH_LIMIT
        };
        let (run, rest) = names.split_at(names.iter().take_while(fits).count().max(1));
        runs.push(run);
        names = rest;
    }
    runs
}

pub fn batch_of(names: &[NameChanges]) -> Batch {
    let mut batch = Batch::default();
    for change in names.iter().flat_map(|name| &name.changes).cloned() {
        match change {
            RecordChange::Delete { id, .. } => batch.deletes.push(Id { id }),
            RecordChange::Update { id, entry, comment, .. } => {
                batch.patches.push(entry.body(Some(id), comment));
            }
            RecordChange::Create { entry, comment } => {
                batch.posts.push(entry.body(None, Some(comment)));
            }
        }
    }
    batch
}
