//! The wanted records.

use std::collections::HashMap;
use std::net::{Ipv4Addr, Ipv6Addr};

use operator_runtime::given;

use super::{ROOT, Remarks, is_host_name};
use crate::api::{Subdomain, ZoneSpec};
use crate::cloudflare::Record;
use crate::plan::entry::{AUTOMATIC_TTL, Entry, host, is_within};

const TYPES: [&str; 7] = ["A", "AAAA", "CNAME", "MX", "TXT", "NS", "PTR"];

pub(super) fn wanted(zone: &ZoneSpec, domain: &str, remarks: &mut Remarks) -> Vec<Entry> {
    let mut by_name: HashMap<String, Vec<(usize, Entry)>> = HashMap::new();
    let mut all = Vec::new();
    for (index, listed) in zone.additional_subdomains.iter().enumerate() {
        let field = format!("{ROOT}.additionalSubdomains[{index}]");
        remarks.unknown(&field, &listed.unknown);
        let entry = match entry(listed, domain) {
            Ok(entry) => entry,
            Err((key, text)) => {
                remarks.error(&format!("{field}.{key}"), text);
                continue;
            }
        };
        if is_within(&entry.name, &format!("{domain}.{domain}")) {
            let text = format!("gives the name {}; leave the domain out", entry.name);
            remarks.warn(&format!("{field}.subdomain"), text);
        }
        let siblings = by_name.entry(entry.name.clone()).or_default();
        let excludes = |other: &Entry| {
            entry.rivals(other) && (entry.type_ == "CNAME" || other.type_ == "CNAME")
        };
        match siblings.iter().find(|(_, it)| it.has_content_of(&entry) || excludes(it)) {
            Some((_, twin)) if *twin == entry => {}
            Some((at, other)) => remarks.error(
                &field,
                format!("({entry}) can't stand beside entry {at} ({other}); remove one of them"),
            ),
            None => {
                siblings.push((index, entry.clone()));
                all.push(entry);
            }
        }
    }
    all
}

/// An error has the key at fault, and what to say of it.
fn entry(listed: &Subdomain, domain: &str) -> Result<Entry, (&'static str, String)> {
    let subdomain = given(&listed.subdomain).unwrap_or_default();
    let name = match host(subdomain) {
        apex if apex == "@" || apex == domain => domain.into(),
        other => format!("{other}.{domain}"),
    };
    if !is_host_name(name.strip_prefix("*.").unwrap_or(&name)) {
        let text = format!("is {subdomain:?}; give a name such as www or *, or @ for the domain");
        return Err(("subdomain", text));
    }
    let type_ = given(&listed.type_).unwrap_or_default().to_uppercase();
    if !TYPES.contains(&type_.as_str()) {
        return Err(("type", format!("is {type_:?}, and must be one of {}", TYPES.join(", "))));
    }
    let content = match given(&listed.ip).unwrap_or_default() {
        "@" if type_ != "TXT" => domain,
        other => other,
    };
    let (proxied, ttl, priority) = (listed.proxied, listed.ttl, listed.priority);
    let content = Some(content.into());
    let entry =
        Entry::of(&Record { name, type_, content, proxied, ttl, priority, ..Default::default() });
    check(&entry).map(|()| entry)
}

fn check(entry: &Entry) -> Result<(), (&'static str, String)> {
    let Entry { type_, content, ttl, .. } = entry;
    let (is_fit, needed) = match type_.as_str() {
        "A" => (content.parse::<Ipv4Addr>().is_ok(), "an IPv4 address"),
        "AAAA" => (content.parse::<Ipv6Addr>().is_ok(), "an IPv6 address"),
        "TXT" => (!content.is_empty() && !content.contains(char::is_control), "one line of text"),
        // A domain that takes no mail says so with the root.
        "MX" if content == "." => (true, ""),
        _ => (is_host_name(content) && content.parse::<Ipv4Addr>().is_err(), "a host name"),
    };
    if !is_fit {
        return Err(("ip", format!("is {content:?}, but type {type_} needs {needed}")));
    }
    if entry.proxied && !entry.is_address() {
        return Err(("proxied", format!("is true, but type {type_} can't be proxied; remove it")));
    }
    if *ttl != AUTOMATIC_TTL && !(30..=86400).contains(ttl) {
        return Err(("ttl", format!("is {ttl}; give 0 for automatic, or 60 to 86400 seconds")));
    }
    if type_ == "MX" && entry.priority.is_none_or(|it| u16::try_from(it).is_err()) {
        return Err(("priority", "must be from 0 to 65535 for type MX".into()));
    }
    Ok(())
}
