//! Turns paths and pipes into text, and offsets into lines.

mod span;

pub use span::{FileId, Span, TextEdit};
