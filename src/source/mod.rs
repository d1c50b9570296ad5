//! Turns paths and pipes into text, and offsets into lines.

mod compression;
mod encoding;
mod files;
mod intake;
mod lines;
pub mod paths;
mod revision;
mod sources;
mod span;
mod store;

pub use compression::{MOST_EXPANDED_BYTES, past_limit};
pub use encoding::{Encoding, to_text};
pub use files::Files;
pub use intake::{Intake, read_text};
pub use revision::{Revision, RevisionError};
#[cfg(test)]
pub use sources::Location;
pub use sources::{Source, Sources};
pub use span::{FileId, Span, TextEdit};
