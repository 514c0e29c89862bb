//! Where a check is, and the faults that any field can have.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::Serialize;

use super::Verdict;
use crate::collections::items;
use crate::compat::{Slot, text};
use crate::names::NameRule;
use crate::{Error, ErrorKind};

/// The path from an object to one of its fields. It is spelled out only when there is a fault.
#[derive(Clone, Copy)]
pub(super) enum Field<'a> {
    Object { kind: &'a str, name: &'a str },
    Member(&'a Field<'a>, &'a str),
    Index(&'a Field<'a>, usize),
    Key(&'a Field<'a>, &'a str),
}

impl Field<'_> {
    pub(super) fn field<'b>(&'b self, name: &'b str) -> Field<'b> {
        Field::Member(self, name)
    }

    pub(super) fn index(&self, index: usize) -> Field<'_> {
        Field::Index(self, index)
    }

    pub(super) fn key<'b>(&'b self, key: &'b str) -> Field<'b> {
        Field::Key(self, key)
    }

    /// Runs `check` on the member `name`, if it is set.
    pub(super) fn if_set<'v, T>(
        self,
        name: &str,
        value: &'v Option<T>,
        check: impl FnOnce(&'v T, Field) -> Verdict,
    ) -> Verdict {
        value.as_ref().map_or(Ok(()), |value| check(value, self.field(name)))
    }

    /// Runs `check` on every item of the member `name`.
    pub(super) fn each<'v, T>(
        self,
        name: &str,
        list: &'v Option<Vec<T>>,
        check: impl FnMut(&'v T, Field) -> Verdict,
    ) -> Verdict {
        self.field(name).each_item(items(list), check)
    }

    /// Runs `check` on every item of the list that this field is.
    pub(super) fn each_item<'v, T>(
        self,
        list: &'v [T],
        mut check: impl FnMut(&'v T, Field) -> Verdict,
    ) -> Verdict {
        list.iter().enumerate().try_for_each(|(index, item)| check(item, self.index(index)))
    }

    pub(super) fn fault(
        self,
        kind: ErrorKind,
        problem: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Error {
        let (object, field) = self.spelled_out();
        Error { kind, object, field, problem: problem.into(), remedy: remedy.into() }
    }

    pub(super) fn missing(self, remedy: impl Into<String>) -> Error {
        self.fault(ErrorKind::Missing, "is missing", remedy)
    }

    pub(super) fn invalid(self, value: &str, what: &str, remedy: impl Into<String>) -> Error {
        self.fault(ErrorKind::InvalidValue, format!("{} is not {what}", quoted(value)), remedy)
    }

    pub(super) fn require(self, present: bool, remedy: &str) -> Verdict {
        if present { Ok(()) } else { Err(self.missing(remedy)) }
    }

    pub(super) fn conflict_if(self, conflicts: bool, problem: &str, remedy: &str) -> Verdict {
        if conflicts { Err(self.fault(ErrorKind::Conflict, problem, remedy)) } else { Ok(()) }
    }

    pub(super) fn name(self, rule: NameRule, name: &str) -> Verdict {
        rule.check(name)
            .map_err(|invalid| self.fault(ErrorKind::InvalidName, invalid.problem(), rule.remedy()))
    }

    pub(super) fn optional_name(self, rule: NameRule, name: &impl Slot<String>) -> Verdict {
        match text(name) {
            "" => Ok(()),
            name => self.name(rule, name),
        }
    }

    pub(super) fn keyword(self, word: &str, allowed: &[&str]) -> Verdict {
        if allowed.contains(&word) {
            return Ok(());
        }
        Err(self.invalid(word, "allowed here", format!("use one of {}", allowed.join(", "))))
    }

    /// For a keyword that takes its default when it is absent or empty.
    pub(super) fn optional_keyword(self, word: &impl Slot<String>, allowed: &[&str]) -> Verdict {
        match text(word) {
            "" => Ok(()),
            word => self.keyword(word, allowed),
        }
    }

    /// For a keyword that may be absent, but not empty.
    pub(super) fn keyword_if_set(self, word: &Option<String>, allowed: &[&str]) -> Verdict {
        word.as_ref().map_or(Ok(()), |word| self.keyword(word, allowed))
    }

    pub(super) fn within<N: PartialOrd + Display>(
        self,
        number: impl Into<Option<N>>,
        range: RangeInclusive<N>,
    ) -> Verdict {
        match number.into() {
            Some(number) if !range.contains(&number) => {
                Err(self.out_of_range(number, format!("use {} to {}", range.start(), range.end())))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn at_least<N: PartialOrd + Display>(
        self,
        number: impl Into<Option<N>>,
        least: N,
    ) -> Verdict {
        match number.into() {
            Some(number) if number < least => {
                Err(self.out_of_range(number, format!("use {least} or more")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn out_of_range(self, number: impl Display, remedy: impl Into<String>) -> Error {
        self.fault(ErrorKind::OutOfRange, format!("{number} is out of range"), remedy)
    }

    pub(super) fn unique<'v>(self, name: &'v str, seen: &mut BTreeSet<&'v str>) -> Verdict {
        if seen.insert(name) {
            return Ok(());
        }
        let problem = format!("{} is used twice", quoted(name));
        Err(self.fault(ErrorKind::Duplicate, problem, "change or remove one of them"))
    }

    pub(super) fn size(self, bytes: usize, most: usize) -> Verdict {
        if bytes <= most {
            return Ok(());
        }
        let remedy = format!("keep it to {most} bytes");
        Err(self.fault(ErrorKind::TooLarge, format!("holds {bytes} bytes"), remedy))
    }

    /// Requires that exactly one alternative is `chosen`.
    pub(super) fn one_choice(self, chosen: usize, what: &str) -> Verdict {
        let kind = match chosen {
            0 => ErrorKind::Missing,
            1 => return Ok(()),
            _ => ErrorKind::Conflict,
        };
        Err(self.fault(kind, format!("has {chosen} {what}"), "give exactly one"))
    }

    /// The object, and the path within it.
    fn spelled_out(self) -> (String, String) {
        let (parent, step) = match self {
            Self::Object { kind, name: "" } => return (kind.to_owned(), String::new()),
            Self::Object { kind, name } => {
                return (format!("{kind} {}", quoted(name)), String::new());
            }
            Self::Member(parent @ Self::Object { .. }, name) => (parent, name.to_owned()),
            Self::Member(parent, name) => (parent, format!(".{name}")),
            Self::Index(parent, index) => (parent, format!("[{index}]")),
            Self::Key(parent, key) => (parent, format!("[{}]", quoted(key))),
        };
        let (object, path) = parent.spelled_out();
        (object, path + &step)
    }
}

/// How many members of a struct are set, including those that only some Kubernetes versions have.
pub(super) fn members_set(value: &impl Serialize) -> usize {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::Object(members)) => members.len(),
        _ => 0,
    }
}

/// `text` in quotes, cut short so that a message fits in an Event or a condition.
pub(crate) fn quoted(text: &str) -> String {
    const MOST_SHOWN: usize = 100;
    match text.split_at(text.floor_char_boundary(MOST_SHOWN)) {
        (whole, "") => format!("{whole:?}"),
        (start, _) => format!("{start:?}… ({} bytes)", text.len()),
    }
}
