//! The line scanner gives libyaml's tree and spans, or gives up.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| schedlint::fuzzing::yaml(text));
