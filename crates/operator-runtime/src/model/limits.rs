//! How large and how deep an input may be. docs/operating.md states these limits.

use std::io::{self, Read};

use anyhow::ensure;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Error, Options};

/// A reply or a watch event. JSON can take six times the 1.5 MiB that etcd allows an object.
pub(crate) const REPLY_LIMIT: usize = 16 << 20;
/// The same from another cluster, of which there may be hundreds, and a page of several objects.
pub(crate) const SMALL_REPLY_LIMIT: usize = 4 << 20;
/// A list of other people's objects that one pass asks for.
pub(crate) const LIST_LIMIT: usize = 32 << 20;
/// The objects that one resource names. A run with the most certificates allowed has fewer.
pub(crate) const REFERENCE_LIMIT: usize = 128 << 20;

const FILE_LIMIT: usize = 64 << 20;
const DEPTH_LIMIT: usize = 64;
/// serde_json's own, which can't be set.
const JSON_DEPTH_LIMIT: usize = 127;
/// What aliases may repeat in one document. A scalar is one event, and a map or a list two.
const ALIAS_EVENT_LIMIT: usize = 250_000;
const ALIAS_TEXT_LIMIT: usize = 4 << 20;
const ANCHOR_LIMIT: usize = 50_000;

/// Stops just past the limit, as the input may have no end.
pub(crate) fn read_limited(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(FILE_LIMIT as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

pub(super) fn check_size(file: &str, bytes: &[u8]) -> anyhow::Result<()> {
    ensure!(
        bytes.len() <= FILE_LIMIT,
        "{file}: it is larger than {} MiB; split it",
        FILE_LIMIT >> 20
    );
    Ok(())
}

/// Limits only depth and what aliases add. The library's defaults also refuse a long List, and an
/// anchor that a hundred hosts share.
pub(super) fn applied_to(mut options: Options, text: &str) -> Options {
    options.alias_limits.max_total_replayed_events = ALIAS_EVENT_LIMIT;
    options.budget = serde_saphyr::budget! {
        max_depth: DEPTH_LIMIT,
        max_total_scalar_bytes: 2 * text.len() + ALIAS_TEXT_LIMIT,
        max_anchors: ANCHOR_LIMIT,
        max_events: usize::MAX,
        max_nodes: usize::MAX,
        max_aliases: usize::MAX,
        max_merge_keys: usize::MAX,
        enforce_alias_anchor_ratio: false,
    };
    options
}

/// What to tell the user, if the error is that of a limit.
pub(super) fn explain(error: &Error) -> Option<String> {
    let too_deep = || {
        Some(format!(
            "it is nested more than {DEPTH_LIMIT} levels deep ({JSON_DEPTH_LIMIT} in JSON); flatten it"
        ))
    };
    match error {
        Error::AliasError { error, .. } => explain(error),
        Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => too_deep(),
        // The scanner reads ahead, and may meet a limit of its own first.
        Error::ExternalMessage { msg, .. } if msg == "recursion limit exceeded" => too_deep(),
        Error::Budget { breach: BudgetBreach::Documents { .. }, .. } => None,
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => Some(format!(
            "its anchors and aliases repeat too much, which is over {ALIAS_EVENT_LIMIT} values, {} MiB of text or {ANCHOR_LIMIT} anchors; use fewer, or split it",
            ALIAS_TEXT_LIMIT >> 20
        )),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_documents;

    fn refusal(text: &str) -> String {
        format!("{:#}", parse_documents("f", text.as_bytes()).unwrap_err())
    }

    #[test]
    fn input_without_an_end_is_refused() {
        let error = parse_documents("f", &read_limited(io::repeat(b'#')).unwrap()).unwrap_err();
        assert_eq!(error.to_string(), "f: it is larger than 64 MiB; split it");
    }

    #[test]
    fn deep_nesting_is_refused_in_every_form() {
        let flow = |depth| format!("a: {}{}", "[".repeat(depth), "]".repeat(depth));
        assert!(parse_documents("f", flow(DEPTH_LIMIT - 1).as_bytes()).is_ok());
        let (block, json) = ("- ".repeat(100_000), "{\"a\":".repeat(100_000));
        for text in [flow(DEPTH_LIMIT), flow(100_000), block, json] {
            assert!(refusal(&text).contains("nested more than 64 levels"), "{}", refusal(&text));
        }
    }

    #[test]
    fn aliases_may_not_multiply_values_or_text() {
        let level = |n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
        let values = "a0: &a0 x\n".to_owned() + &(1..12).map(level).collect::<String>();
        let text = format!("a: &a {}\nb: [{}]", "x".repeat(1 << 16), "*a, ".repeat(100));
        for bomb in [values, text] {
            assert!(refusal(&bomb).contains("aliases repeat too much"), "{}", refusal(&bomb));
        }
    }

    #[test]
    fn a_thousand_hosts_may_share_one_anchor() {
        let hosts: String = (0..1000).map(|n| format!("h{n}: {{<<: *all}}\n")).collect();
        let read = parse_documents("f", format!("all: &all {{user: me}}\n{hosts}").as_bytes());
        assert_eq!(read.unwrap()[0]["h999"]["user"], "me");
    }
}
