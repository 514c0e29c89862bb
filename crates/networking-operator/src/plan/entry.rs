//! A record in the one form in which wanted and live ones compare equal.

use std::fmt;
use std::net::IpAddr;

use serde::Serialize;

use crate::cloudflare::{Record, RecordBody};

pub const AUTOMATIC_TTL: i64 = 1;
const TXT_STRING_LIMIT: usize = 255;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Entry {
    pub name: String,
    #[serde(rename = "type")]
    pub type_: String,
    pub content: String,
    pub proxied: bool,
    pub ttl: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<i64>,
}

impl Entry {
    pub fn of(record: &Record) -> Self {
        let (type_, content) = (record.type_.to_uppercase(), record.content.as_deref());
        let (content, proxied) = (content.unwrap_or_default(), record.proxied.unwrap_or(false));
        Self {
            name: host(&record.name),
            content: match type_.as_str() {
                "A" | "AAAA" => address(content),
                "TXT" => unquoted(content).unwrap_or_else(|| content.into()),
                "CNAME" | "MX" | "NS" | "PTR" => host(content),
                _ => content.into(),
            },
            proxied,
            ttl: record.ttl.filter(|ttl| !proxied && *ttl != 0).unwrap_or(AUTOMATIC_TTL),
            priority: record.priority.filter(|_| type_ == "MX"),
            type_,
        }
    }

    /// Whether it says where the name's traffic goes. Only such a record can be proxied.
    pub fn is_address(&self) -> bool {
        matches!(self.type_.as_str(), "A" | "AAAA" | "CNAME")
    }

    pub fn has_content_of(&self, other: &Self) -> bool {
        self.type_ == other.type_ && self.content == other.content
    }

    /// Whether the two, on one name, would share its traffic or exclude each other.
    pub fn rivals(&self, other: &Self) -> bool {
        let has_alias = self.type_ == "CNAME" || other.type_ == "CNAME";
        self.is_address() && other.is_address() && (has_alias || self.type_ == other.type_)
    }

    pub fn body(&self, id: Option<String>, comment: Option<String>) -> RecordBody {
        let Self { name, type_, content, proxied, ttl, priority } = self.clone();
        let content = if type_ == "TXT" { quoted(&content) } else { content };
        let proxied = self.is_address().then_some(proxied);
        RecordBody { id, name, type_, content, proxied, ttl, priority, comment }
    }
}

/// Reads as `MX example.com 10 mail.example.net (ttl 3600)`.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ", self.type_, self.name)?;
        if let Some(priority) = self.priority {
            write!(f, "{priority} ")?;
        }
        match self.type_.as_str() {
            "TXT" => write!(f, "{:?}", self.content)?,
            _ => f.write_str(&self.content)?,
        }
        match self.ttl {
            _ if self.proxied => f.write_str(" (proxied)"),
            AUTOMATIC_TTL => Ok(()),
            ttl => write!(f, " (ttl {ttl})"),
        }
    }
}

/// In lower case and punycode, without a final dot. The root stays `.`.
pub fn host(text: &str) -> String {
    let text = text.strip_suffix('.').filter(|rest| !rest.is_empty()).unwrap_or(text);
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    idna::domain_to_ascii(text).unwrap_or_else(|_| text.into())
}

pub fn is_within(name: &str, domain: &str) -> bool {
    name.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

fn address(text: &str) -> String {
    text.parse::<IpAddr>().map_or_else(|_| text.into(), |address| address.to_string())
}

/// The strings of a TXT record joined, if all of it is quoted strings.
fn unquoted(content: &str) -> Option<String> {
    let (mut rest, mut text) = (content.trim().as_bytes(), Vec::new());
    loop {
        rest = rest.strip_prefix(b"\"")?;
        loop {
            let (byte, length) = match rest {
                [b'"', ..] => break,
                [b'\\', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', ..] => {
                    (str::from_utf8(&rest[1..4]).ok()?.parse().ok()?, 4)
                }
                [b'\\', byte, ..] => (*byte, 2),
                [byte, ..] => (*byte, 1),
                [] => return None,
            };
            text.push(byte);
            rest = &rest[length..];
        }
        rest = rest[1..].trim_ascii_start();
        if rest.is_empty() {
            return String::from_utf8(text).ok();
        }
    }
}

fn quoted(mut text: &str) -> String {
    let mut strings = Vec::new();
    while !text.is_empty() {
        let (string, rest) = text.split_at(text.floor_char_boundary(TXT_STRING_LIMIT));
        strings.push(format!("\"{}\"", string.replace('\\', "\\\\").replace('"', "\\\"")));
        text = rest;
    }
    strings.join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn text_is_read_quoted_split_escaped_or_bare() {
        assert_eq!(unquoted(r#""a b" "c\"d\\" "\195\169""#).unwrap(), "a bc\"d\\é");
        for bare in ["v=spf1", "\"open", "\"a\" b", "", "\"\\999\""] {
            assert_eq!(unquoted(bare), None, "{bare}");
        }
        assert_eq!(quoted(&"x".repeat(256)), format!("\"{}\" \"x\"", "x".repeat(255)));
    }

    #[test]
    fn hosts_and_addresses_have_one_spelling() {
        assert_eq!(host("_DMARC.Bücher.example."), "_dmarc.xn--bcher-kva.example");
        assert_eq!(address("2001:DB8:0:0::01"), "2001:db8::1");
        assert!(is_within("a.example.com", "example.com"));
        assert!(!is_within("anexample.com", "example.com"));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn quoting_loses_nothing(text in r#"[a0-2é "\\]{1,600}"#) {
            prop_assert_eq!(unquoted(&quoted(&text)), Some(text));
        }
    }
}
