//! Turns YAML or JSON into one spanned tree, an object at a time, the way kubectl reads it.

mod apostrophes;
mod builder;
#[cfg(any(test, fuzzing))]
pub mod differential;
mod fault;
mod json;
mod libyaml;
mod parser;
mod scalar;
mod scanner;
#[cfg(test)]
mod tests;
mod tree;
mod wording;
mod words;
mod wrapped;
mod yaml;

pub use fault::{Cause, Fault, ParseError};
pub use parser::{Dialect, Parser, Piece, Separator, parse_text, separator};
pub use tree::{Duplicate, Entry, Kind, Style, Tree, Value};

/// How deeply maps and lists may nest.
pub const MAX_DEPTH: usize = 256;
/// How many values one object may hold once its aliases are expanded.
pub const MAX_VALUES: usize = 1_000_000;
/// How long the text of one object may be. The API server refuses a request of more than 3 MiB.
pub const MAX_OBJECT_BYTES: usize = 16 << 20;
/// What text copied from a web page is often indented with. YAML takes it for a letter.
pub const NON_BREAKING_SPACE: char = '\u{a0}';
