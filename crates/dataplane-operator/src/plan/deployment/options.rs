//! The annotations that change what a run does. A slip is refused: it could make a check real.

use std::str::FromStr;

use kube::ResourceExt;
use operator_runtime::{PAUSED_ANNOTATION, PREFIX, Problem};

use crate::api::Deployment;
use crate::api::option::{
    BATCH_SIZE, CHECK, CONTINUE, EXCLUSIVE, FAILED_HOSTS_ONLY, MAX_FAILED_HOSTS, RESUME_FROM,
};
use crate::plan::limit;

const KNOWN: [&str; 8] = [
    CHECK,
    EXCLUSIVE,
    BATCH_SIZE,
    MAX_FAILED_HOSTS,
    RESUME_FROM,
    FAILED_HOSTS_ONLY,
    CONTINUE,
    PAUSED_ANNOTATION,
];

#[derive(Debug, Default)]
pub struct Options {
    pub is_check: bool,
    pub batch_size: Option<Share>,
    pub failure_budget: Option<Share>,
    pub resume_from: Option<String>,
    pub is_for_failed_hosts: bool,
}

/// A number of hosts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Share {
    Count(usize),
    Percent(usize),
}

impl Share {
    /// Rounded down.
    pub fn of(self, hosts: usize) -> usize {
        match self {
            Self::Count(count) => count,
            Self::Percent(percent) => hosts * percent / 100,
        }
    }
}

impl FromStr for Share {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        match text.strip_suffix('%') {
            Some(percent) => {
                percent.parse().ok().filter(|percent| *percent <= 100).map(Self::Percent).ok_or(())
            }
            None => text.parse().map(Self::Count).map_err(drop),
        }
    }
}

fn refuse(key: &str, what: &str) -> Problem {
    Problem::invalid(format!(
        "annotation {key}: {what}; create the Deployment anew with that mended"
    ))
}

/// Apart from [`Options::of`]: one can be added in mid-run, and Jobs are still judged by the rest.
pub fn unknown(deployment: &Deployment) -> Option<Problem> {
    let mut keys = deployment.annotations().keys();
    let key = keys.find(|key| key.starts_with(PREFIX) && !KNOWN.contains(&key.as_str()))?;
    let known = KNOWN.map(|key| key.trim_start_matches(PREFIX)).join(", ");
    Some(refuse(key, &format!("it is none of {known}")))
}

impl Options {
    pub fn of(deployment: &Deployment) -> Result<Self, Problem> {
        let switch = |key| match deployment.annotation(key) {
            None | Some("false") => Ok(false),
            Some("true") => Ok(true),
            Some(_) => Err(refuse(key, "expected \"true\" or \"false\"")),
        };
        let share = |key| {
            let parsed = deployment.annotation(key).map(str::parse::<Share>).transpose();
            parsed
                .map_err(|()| refuse(key, "expected a number of hosts, or a share such as \"25%\""))
        };
        switch(EXCLUSIVE)?;
        let options = Self {
            is_check: switch(CHECK)?,
            batch_size: share(BATCH_SIZE)?,
            failure_budget: share(MAX_FAILED_HOSTS)?,
            resume_from: deployment.annotation(RESUME_FROM).map(String::from),
            is_for_failed_hosts: switch(FAILED_HOSTS_ONLY)?,
        };
        match options.batch_size {
            Some(Share::Count(0) | Share::Percent(0)) => {
                return Err(refuse(BATCH_SIZE, "it must be more than 0"));
            }
            Some(_) if limit::select(&deployment.spec.ansible_limit, "", Vec::new()).is_none() => {
                return Err(refuse(
                    BATCH_SIZE,
                    "it needs a spec.ansibleLimit of only names, `*`, `?`, `!` and `&`",
                ));
            }
            None if options.failure_budget.is_some() => {
                return Err(refuse(MAX_FAILED_HOSTS, &format!("it needs {BATCH_SIZE}")));
            }
            _ => {}
        }
        if options.is_for_failed_hosts && options.resume_from.is_none() {
            return Err(refuse(FAILED_HOSTS_ONLY, &format!("it needs {RESUME_FROM}")));
        }
        Ok(options)
    }
}
