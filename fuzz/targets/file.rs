//! Any file is cut into the same pieces at any read size, and its objects can be read again.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| schedlint::fuzzing::file(bytes));
