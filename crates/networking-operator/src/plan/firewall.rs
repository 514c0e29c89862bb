//! The changes that bring a zone's custom rules to the wanted ones. Others' rules never move.

use std::collections::BTreeSet;

use super::desired::Desired;
use super::dns::take;
use super::findings::{Job, Note, Survey, Verb, count};
use super::mark::{Owner, Whose};
use crate::api::{Adoption, Counts};
use crate::cloudflare::{Position, Rule, RuleBody};

#[derive(Clone, Debug)]
pub struct RuleChange {
    pub name: String,
    pub verb: Verb,
    pub edit: RuleEdit,
}

#[derive(Clone, Debug)]
pub enum RuleEdit {
    /// With no place, it goes at the end.
    Create {
        rule: RuleBody,
        place: Option<Place>,
    },
    /// With no place, it stays where it is.
    Update {
        was: Rule,
        rule: RuleBody,
        place: Option<Place>,
    },
    Delete {
        was: Rule,
    },
}

#[derive(Clone, Debug)]
pub enum Place {
    At(Position),
    /// After the rule that was created last, whose id can't be known yet.
    AfterNewest,
}

struct Live<'a> {
    index: usize,
    rule: &'a Rule,
    name: &'a str,
    whose: Whose<'a>,
}

/// A wanted rule, and the live one that is to be it.
struct Pair<'a> {
    name: &'a str,
    body: RuleBody,
    live: Option<Live<'a>>,
}

/// The changes must be made in order: deletions come last.
pub fn plan(
    desired: &Desired,
    owner: &Owner,
    rules: &[Rule],
    contested: &BTreeSet<String>,
) -> (Vec<RuleChange>, Survey) {
    let (mut pairs, mut spare, mut survey) = pair_up(desired, owner, rules);
    let all = changes(&pairs, &spare);
    let unsettled = all.iter().filter(|it| !matches!(it.edit, RuleEdit::Delete { .. })).count();
    let is_foreign =
        |rule: &&Rule| owner.of_description(rule.body.description.as_deref()).1 != Whose::Ours;
    survey.counts = Some(Counts {
        wanted: count(desired.rules.len()),
        in_sync: count(pairs.len() - unsettled),
        foreign: count(rules.iter().filter(is_foreign).count()),
    });
    survey.contested =
        all.into_iter().map(|it| it.name).filter(|it| contested.contains(it)).collect();

    pairs.retain(|pair| !survey.contested.iter().any(|name| name == pair.name));
    spare.retain(|live| !contested.contains(live.name));
    let due = changes(&pairs, &spare);
    survey.due = due.iter().map(RuleChange::note).collect();
    (due, survey)
}

/// Also gives those of our rules that are no longer wanted, and the conflicts.
fn pair_up<'a>(
    desired: &'a Desired,
    owner: &Owner,
    rules: &'a [Rule],
) -> (Vec<Pair<'a>>, Vec<Live<'a>>, Survey) {
    let live = rules.iter().enumerate().map(|(index, rule)| {
        let (name, whose) = owner.of_description(rule.body.description.as_deref());
        Live { index, rule, name, whose }
    });
    let (mut spare, mut foreign): (Vec<_>, Vec<_>) = live.partition(|it| it.whose == Whose::Ours);
    let (mut pairs, mut survey) = (Vec::new(), Survey::default());
    for wanted in &desired.rules {
        let (name, body) = (wanted.name(), wanted.body(owner));
        let is_twin = |it: &Live| it.name == name && it.rule.body.expression == wanted.expression;
        let closest = |among: &mut Vec<Live<'a>>| {
            take(among, is_twin).or_else(|| take(among, |it| it.name == name))
        };
        let live = closest(&mut spare).or_else(|| closest(&mut foreign));
        let refusal = live.as_ref().and_then(|live| {
            let needed = if is_twin(live) { Adoption::Identical } else { Adoption::Overwrite };
            super::refusal(live.whose, desired.adoption, needed)
        });
        match refusal {
            Some(refusal) => survey.conflicts.push(format!("rule {name:?} {refusal}")),
            None => pairs.push(Pair { name, body, live }),
        }
    }
    // A renamed rule keeps its id and its place, and needs no room in the quota.
    for pair in pairs.iter_mut().filter(|pair| pair.live.is_none()) {
        pair.live = take(&mut spare, |it| it.rule.body.expression == pair.body.expression);
    }
    (pairs, spare, survey)
}

fn changes(pairs: &[Pair], spare: &[Live]) -> Vec<RuleChange> {
    let placed = Vec::from_iter(pairs.iter().filter_map(|pair| pair.live.as_ref()));
    let unmoved = longest_in_order(&placed);
    let first = unmoved.first().copied().or(spare.first());
    let mut next = first.map(|first| Place::At(Position::Before(first.rule.id.clone())));
    let mut changes = Vec::new();
    for Pair { name, body, live } in pairs {
        let (name, rule) = (name.to_string(), body.clone());
        let Some(live) = live else {
            let place = next.replace(Place::AfterNewest);
            changes.push(RuleChange {
                name,
                verb: Verb::Create,
                edit: RuleEdit::Create { rule, place },
            });
            continue;
        };
        let place = next.replace(Place::At(Position::After(live.rule.id.clone())));
        let place = place.filter(|_| !unmoved.iter().any(|it| it.index == live.index));
        let verb = match live.whose {
            Whose::Ours if !is_same(&live.rule.body, body) => Verb::Update,
            Whose::Ours if place.is_some() => Verb::Move,
            Whose::Ours => continue,
            _ => Verb::Adopt,
        };
        let edit = RuleEdit::Update { was: live.rule.clone(), rule, place };
        changes.push(RuleChange { name, verb, edit });
    }
    changes.extend(spare.iter().map(|live| RuleChange {
        name: live.name.into(),
        verb: Verb::Delete,
        edit: RuleEdit::Delete { was: live.rule.clone() },
    }));
    changes
}

/// The most rules that already run in the wanted order. Only the others have to move.
fn longest_in_order<'a>(rules: &[&'a Live<'a>]) -> Vec<&'a Live<'a>> {
    // For each rule, the length of the longest run that ends with it, and the rule before.
    let mut runs: Vec<(usize, Option<usize>)> = Vec::new();
    for (at, rule) in rules.iter().enumerate() {
        let earlier = (0..at).filter(|other| rules[*other].index < rule.index);
        let best = earlier.max_by_key(|other| runs[*other].0);
        runs.push((best.map_or(1, |other| runs[other].0 + 1), best));
    }
    let last = (0..runs.len()).max_by_key(|at| runs[*at].0);
    let mut run = Vec::from_iter(std::iter::successors(last, |at| runs[*at].1).map(|at| rules[at]));
    run.reverse();
    run
}

fn is_same(live: &RuleBody, wanted: &RuleBody) -> bool {
    let comparable = |rule: &RuleBody| RuleBody {
        description: rule.description.as_deref().map(|text| text.trim().into()),
        action_parameters: rule.action_parameters.clone().filter(|it| !it.is_empty()),
        enabled: rule.enabled.or(Some(true)),
        ..rule.clone()
    };
    comparable(live) == comparable(wanted)
}

impl RuleChange {
    pub fn note(&self) -> Note {
        let rule = match &self.edit {
            RuleEdit::Create { rule, .. } | RuleEdit::Update { rule, .. } => rule,
            RuleEdit::Delete { was } => &was.body,
        };
        let subject = format!("{:?}: {} if {}", self.name, rule.action, rule.expression);
        Note { job: Job::Firewall, verb: self.verb, subject }
    }
}

impl Place {
    pub fn position(&self, newest: Option<&str>) -> Option<Position> {
        match self {
            Self::At(position) => Some(position.clone()),
            Self::AfterNewest => newest.map(|id| Position::After(id.into())),
        }
    }
}

/// The rules as they would be after the changes.
pub fn applied(changes: &[RuleChange], rules: &[Rule]) -> Vec<Rule> {
    let (mut rules, mut newest) = (rules.to_vec(), None::<String>);
    for change in changes {
        let index_of = |rules: &[Rule], id: &str| rules.iter().position(|rule| rule.id == id);
        let (id, body, place) = match &change.edit {
            RuleEdit::Delete { was } => {
                rules.retain(|rule| rule.id != was.id);
                continue;
            }
            RuleEdit::Update { was, rule, place } => (was.id.clone(), rule.clone(), place),
            RuleEdit::Create { rule, place } => {
                (format!("new {}", change.name), rule.clone(), place)
            }
        };
        let old_index = index_of(&rules, &id);
        rules.retain(|rule| rule.id != id);
        let index = match place.as_ref().and_then(|place| place.position(newest.as_deref())) {
            Some(Position::Before(other)) => index_of(&rules, &other),
            Some(Position::After(other)) => index_of(&rules, &other).map(|index| index + 1),
            None => old_index,
        };
        if old_index.is_none() {
            newest = Some(id.clone());
        }
        rules.insert(index.unwrap_or(rules.len()), Rule { id, body });
    }
    rules
}
