//! No text in a zone's spec gets out of its place in a rule's expression.

#![no_main]

use std::net::IpAddr;

use networking_operator::{api::NetworkingSpec, fuzzing::Desired};

const WORDS: [&str; 9] = ["", "and", "contains", "http.host", "in", "ip.src", "not", "or", "ssl"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(zone) = serde_json::from_slice(bytes) else { return };
    let mut document = NetworkingSpec::default();
    document.networking.spec = zone;
    let Ok(desired) = Desired::of(&document) else { return };
    for rule in &desired.rules {
        let text = &rule.expression;
        assert!(text.is_ascii() && !text.contains('\\') && !text.contains("()"), "{text}");
        assert!(text.starts_with('(') && text.matches('"').count() % 2 == 0, "{text}");
        for host in text.split('"').skip(1).step_by(2) {
            assert!(host.ends_with(&desired.domain), "{text}");
        }
        let unquoted = text.split('"').step_by(2);
        for word in unquoted.flat_map(|part| part.split([' ', '(', ')', '{', '}'])) {
            assert!(WORDS.contains(&word) || is_source(word), "{word:?} in {text}");
        }
    }
});

fn is_source(word: &str) -> bool {
    let is_address = |text: &str| text.parse::<IpAddr>().is_ok();
    match word.split_once('/') {
        Some((start, bits)) => is_address(start) && bits.parse::<u8>().is_ok(),
        None => word.split("..").all(is_address),
    }
}
