//! A template gives an error, or objects that each have metadata.

#![no_main]

use toolchain_operator::fuzzing::Template;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(template) = Template::parse("input", bytes) else { return };
    let supplied = [("NAMESPACE", "host"), ("IMAGE", "${NAMESPACE}\"é"), ("REPLICAS", "3")];
    for object in template.process(&supplied).unwrap_or_default() {
        assert!(object["metadata"].is_object(), "{object}");
    }
});
