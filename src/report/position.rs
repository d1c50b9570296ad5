//! A place in the input, as editors understand it.

use crate::source::{Sources, Span};

/// `file:line:column`.
pub fn position(sources: &Sources, span: Span) -> String {
    let location = sources.locate(span);
    format!("{}:{}:{}", sources.name(span.file), location.line, location.column)
}
