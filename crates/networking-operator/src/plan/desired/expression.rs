//! A rule's expression. The text is upstream's to the byte, because adoption compares it.
//!
//! Nothing is ever left out: a dropped clause would widen the rule.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{ROOT, Remarks};
use crate::api::{Filter, ZoneSpec};
use crate::plan::entry::host;

pub(super) struct Scope<'a> {
    pub zone: &'a ZoneSpec,
    pub domain: &'a str,
    pub remarks: &'a mut Remarks,
}

/// A filter's own list or a group, with the field that holds it.
type List<'a> = (String, &'a [String]);

impl<'a> Scope<'a> {
    pub fn expression(mut self, rule: &str, filters: &'a [Filter]) -> String {
        if filters.is_empty() {
            self.remarks.error(&format!("{rule}.filters"), "is empty; say whom the rule is for");
        }
        let texts = filters.iter().enumerate().map(|(index, filter)| {
            format!("({})", self.clauses(&format!("{rule}.filters[{index}]"), filter).join(" and "))
        });
        Vec::from_iter(texts).join(" or ")
    }

    fn clauses(&mut self, field: &str, filter: &'a Filter) -> Vec<String> {
        self.remarks.unknown(field, &filter.unknown);
        let errors_before = self.remarks.errors.len();
        let mut lists = |own: (&str, &'a [String]), groups| self.lists(field, own, groups);
        let fragments = lists(
            ("containstargets", &filter.containstargets),
            ("containstargetsgroups", &filter.containstargetsgroups),
        );
        let targets = lists(("targets", &filter.targets), ("targetgroups", &filter.targetgroups));
        let sources = lists(("sources", &filter.sources), ("sourcegroups", &filter.sourcegroups));

        let mut clauses = Vec::new();
        for list in &fragments {
            let texts = self.each(list, fragment);
            clauses.extend(texts.iter().map(|text| format!("http.host contains {text}")));
        }
        let counts = [
            ("containstargets", clauses.len()),
            ("targets", targets.len()),
            ("sources", sources.len()),
        ];
        for list in &targets {
            clauses.push(format!("http.host in {{{}}}", self.each(list, target).join(" ")));
            if list.1.iter().any(|it| it.is_empty() || it.contains('*')) {
                let text = "has an empty entry or a `*`, which matches no host; for every \
                            subdomain use containstargets: [\"\"]";
                self.remarks.warn(&list.0, text);
            }
        }
        for list in &sources {
            let texts = self.each(list, |text, _| source(text));
            clauses.push(format!("ip.src in {{{}}}", texts.join(" ")));
        }
        clauses.extend(filter.wants_ssl().map(|on| if on { "ssl" } else { "not ssl" }.into()));

        for (kind, _) in counts.iter().filter(|(_, count)| *count > 1) {
            let text = format!("needs all its {kind} and their groups to match at once");
            self.remarks.warn(field, text + "; for any one of them, give each its own filter");
        }
        if clauses.is_empty() && self.remarks.errors.len() == errors_before {
            self.remarks.error(field, "has no condition; give it targets, sources or ssl");
        }
        clauses
    }

    fn lists(
        &mut self,
        filter: &str,
        (own_key, own): (&str, &'a [String]),
        (groups_key, groups): (&str, &[String]),
    ) -> Vec<List<'a>> {
        let mut lists =
            Vec::from_iter((!own.is_empty()).then(|| (format!("{filter}.{own_key}"), own)));
        for name in groups {
            let all = self.zone.groups.iter().enumerate();
            let found = all.filter(|(_, group)| group.name.as_ref() == Some(name));
            let fault = match Vec::from_iter(found)[..] {
                [] => "is not in groups; check the spelling",
                [(_, group)] if group.list.is_empty() => "is empty; fill it, or remove the filter",
                [(index, group)] => {
                    lists.push((format!("{ROOT}.groups[{index}].list"), &group.list));
                    continue;
                }
                _ => "is defined more than once; merge them",
            };
            let text = format!("names the group {name:?}, which {fault}");
            self.remarks.error(&format!("{filter}.{groups_key}"), text);
        }
        lists
    }

    fn each(
        &mut self,
        (field, list): &List,
        write: fn(&str, &str) -> Result<String, String>,
    ) -> Vec<String> {
        let written = list.iter().enumerate().map(|(index, text)| {
            write(text, self.domain).unwrap_or_else(|fault| {
                self.remarks.error(&format!("{field}[{index}]"), format!("is {text:?}, {fault}"));
                String::new()
            })
        });
        written.collect()
    }
}

fn fragment(text: &str, domain: &str) -> Result<String, String> {
    if text == "@" {
        return Err("which every subdomain contains too; for the domain alone use targets".into());
    }
    target(text, domain)
}

fn target(text: &str, domain: &str) -> Result<String, String> {
    let name = if text.is_ascii() { text.into() } else { host(text) };
    if !name.chars().all(|c| c.is_ascii_graphic() && c != '"' && c != '\\') {
        return Err("but a host has no quotes, backslashes or spaces".into());
    }
    Ok(if name == "@" { format!("\"{domain}\"") } else { format!("\"{name}.{domain}\"") })
}

fn source(text: &str) -> Result<String, String> {
    let address = |text: &str| text.parse::<IpAddr>().ok();
    let is_sound = if let Some((first, last)) = text.split_once("..") {
        let ends = address(first).zip(address(last));
        ends.is_some_and(|(first, last)| first.is_ipv4() == last.is_ipv4() && first <= last)
    } else if let Some((start, bits)) = text.split_once('/') {
        let length = bits.parse().ok().filter(|length: &u8| length.to_string() == bits);
        let network = address(start).zip(length).and_then(|(at, bits)| IpNet::new(at, bits).ok());
        if let Some(network) = network.filter(|it| it.trunc() != *it) {
            let (whole, one) = (network.trunc(), network.addr());
            return Err(format!("which has host bits set; write {whole} or {one}"));
        }
        network.is_some()
    } else {
        address(text).is_some()
    };
    let forms = "but must be like 192.0.2.1, 192.0.2.0/24 or 192.0.2.3..192.0.2.7";
    is_sound.then(|| text.into()).ok_or(forms.into())
}
