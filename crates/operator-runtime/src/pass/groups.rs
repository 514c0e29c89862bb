//! One round of a plan's groups: in order, but for those that may run concurrently.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::join_all;
use futures::{StreamExt, stream};

use super::context::Context;
use super::others::is_as_expected;
use super::writer::{Done, Interruption, Writer};
use crate::cluster::object::Object;
use crate::cluster::server::{Extent, Selector};
use crate::model::key::Key;
use crate::model::plan::{Action, Expected};
use crate::{Failure, Group, Problem, Step};

/// As many as the API server takes from one client without delaying others.
const AT_ONCE: usize = 16;

/// From so many objects of a kind on, one list confirms them, if they are half of what it has.
const WORTH_A_LIST: usize = 8;

fn failure_of(group: &Group, problem: Problem) -> Failure {
    Failure { group: group.name, subject: group.subject.clone(), problem }
}

fn is_about(failure: &Failure, group: &Group) -> bool {
    failure.group == group.name && failure.subject == group.subject
}

/// The groups that have a problem, or that have `failed` in this pass.
pub(super) fn failures(groups: &[Group], failed: &[Failure]) -> Vec<Failure> {
    let failure = |group: &Group| {
        let own = || Some(failure_of(group, group.problem.clone()?));
        failed.iter().find(|it| is_about(it, group)).cloned().or_else(own)
    };
    groups.iter().filter_map(failure).collect()
}

impl Writer<'_> {
    /// Says whether the plan held to its end.
    pub(super) async fn run_round(&mut self, groups: &[Group], failed: &mut Vec<Failure>) -> bool {
        self.confirmed.clear();
        // A step that has failed in this pass would only fail again.
        let is_due = |group: &&Group| {
            !group.steps.is_empty() && !failed.iter().any(|it| is_about(it, group))
        };
        let due: Vec<_> = groups.iter().filter(is_due).collect();
        for batch in due
            .chunk_by(|one, next| one.is_concurrent && next.is_concurrent && one.name == next.name)
        {
            let results = match batch {
                [group] if !group.is_concurrent => vec![self.run(group).await],
                _ => self.run_concurrently(batch).await,
            };
            let mut has_held = true;
            for (group, result) in batch.iter().zip(results) {
                match result {
                    Ok(()) => {}
                    Err(Interruption::Replan) => has_held = false,
                    Err(Interruption::Failed(problem)) => failed.push(failure_of(group, problem)),
                }
            }
            if !has_held {
                return false;
            }
        }
        true
    }

    async fn run_concurrently(&mut self, groups: &[&Group]) -> Vec<Done> {
        self.confirm_ahead(groups).await;
        let mut runs = Vec::new();
        for group in groups {
            let mut deputy = self.deputy(self.owner.clone(), self.is_retry);
            deputy.confirmed.clone_from(&self.confirmed);
            runs.push(async move { (deputy.run(group).await, deputy.changes, deputy.has_written) });
        }
        let mut results = Vec::new();
        for (result, changes, has_written) in
            stream::iter(runs).buffered(AT_ONCE).collect::<Vec<_>>().await
        {
            self.changes += changes;
            self.has_written |= has_written;
            results.push(result);
        }
        results
    }

    /// Makes the reads that the groups begin with side by side, each once. The owner's is sent
    /// last. One that disappoints is left for its group to repeat and to act on.
    async fn confirm_ahead(&mut self, groups: &[&Group]) {
        let mut wanted = BTreeSet::new();
        for group in groups {
            wanted.extend(group.steps.iter().map_while(|Step(action)| match action {
                Action::Confirm { key, state } => Some((key, state)),
                _ => None,
            }));
        }
        let (own, mut others): (Vec<_>, Vec<_>) =
            wanted.into_iter().partition(|(key, _)| **key == self.owner.key);
        let kinds = others.chunk_by(|(one, _), (next, _)| one.kind == next.kind);
        let listed = join_all(kinds.map(|it| self.confirm_by_list(it))).await;
        let listed = BTreeMap::from_iter(listed.into_iter().flatten());
        others.retain(|(key, _)| !listed.contains_key(key));
        self.confirmed.extend(listed);
        let (server, mut reads) = (&self.context.server, Vec::new());
        for (key, state) in others.into_iter().chain(own) {
            reads.push(async move {
                let live = server.read_metadata(key).await.ok()?;
                is_as_expected(live.as_ref(), state).then(|| (key.clone(), state.clone()))
            });
        }
        let confirmed: Vec<_> = stream::iter(reads).buffer_unordered(AT_ONCE).collect().await;
        self.confirmed.extend(confirmed.into_iter().flatten());
    }

    /// Gives those of `wanted`, all of one kind, that a list shows to be as expected.
    async fn confirm_by_list(&self, wanted: &[(&Key, &Expected)]) -> Vec<(Key, Expected)> {
        let (Context { cache, server, identity, whole_kinds, .. }, owner) =
            (self.context, &self.owner.key);
        let mut confirmed = Vec::new();
        let cached = wanted.iter().filter(|(key, _)| cache.get(key).is_some()).count();
        let Some((Key { kind, .. }, _)) = wanted.first().filter(|_| cached >= WORTH_A_LIST) else {
            return confirmed;
        };
        if cached * 2 < cache.count(*kind, owner.namespace.clone()) {
            return confirmed;
        }
        let selector = match whole_kinds.contains(kind) {
            true => Selector::All,
            false => Selector::children_of(identity),
        };
        let mut check = |live: Object| {
            let at = wanted.binary_search_by_key(&&live.key, |(key, _)| key).ok();
            let state = at.map(|at| wanted[at].1).filter(|it| is_as_expected(Some(&live), it));
            confirmed.extend(state.map(|state| (live.key.clone(), state.clone())));
        };
        // What a failed list has left out is read by itself.
        let _ = server
            .visit(*kind, Some(&owner.namespace), selector, Extent::Metadata, &mut check)
            .await;
        confirmed
    }
}
