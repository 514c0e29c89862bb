//! Any bytes give objects or an error, and what `render` prints of an object reads back the same.

#![no_main]

use operator_runtime::{json, parse_documents};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for object in parse_documents("input", bytes).unwrap_or_default() {
        assert!(object.is_object());
        let printed = json::to_yaml(&object);
        match parse_documents("output", printed.as_bytes()) {
            Ok(again) => assert_eq!(again, [object], "{printed}"),
            // JSON may nest deeper than YAML.
            Err(error) => {
                assert!(format!("{error:#}").contains("is nested"), "{error:#}\n{printed}")
            }
        }
    }
});
