//! The JSON reader agrees with serde_json.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| schedlint::fuzzing::json(text));
