//! A quantity parses without overflow, and its value reads back the same.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| schedlint::fuzzing::quantity(text));
