//! Why a piece of text could not be read, and whether its line is safe to show.

use std::ops::Range;

use super::{MAX_DEPTH, MAX_OBJECT_BYTES, MAX_VALUES, Piece};
use crate::source::Span;

/// Keys under which Secrets and containers keep values that must not be shown.
const SENSITIVE_KEYS: [&str; 5] = ["data", "stringData", "env", "value", "last-applied-configuration"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    /// False when the line might hold a Secret's data or an env value.
    pub quotable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Malformed,
    /// The text stops in the middle of a value.
    CutOff,
    /// The text may be well formed, but is too large or too deep to read.
    PastLimit,
}

/// Boxed, because the readers return a `Result` from every step.
#[derive(Debug)]
pub struct ParseError {
    pub fault: Box<Fault>,
    pub cause: Cause,
}

impl ParseError {
    pub fn too_long(span: Span) -> ParseError {
        ParseError::past_limit(span, format!("an object is larger than {} MiB", MAX_OBJECT_BYTES >> 20))
    }

    pub fn past_limit(span: Span, message: String) -> ParseError {
        ParseError { fault: Box::new(Fault { span, message, help: None, quotable: false }), cause: Cause::PastLimit }
    }

    pub fn with_help(mut self, help: &str) -> ParseError {
        self.fault.help = Some(help.to_owned());
        self
    }
}

impl Piece<'_> {
    #[cold]
    pub fn malformed(&self, at: Range<usize>, message: impl Into<String>) -> ParseError {
        let quotable = is_quotable(self.text, at.start);
        let fault = Fault { span: self.span(at), message: message.into(), help: None, quotable };
        ParseError { fault: Box::new(fault), cause: Cause::Malformed }
    }

    #[cold]
    pub(super) fn past_limit(&self, at: usize, message: String) -> ParseError {
        ParseError::past_limit(self.span(self.character_at(at)), message)
    }

    #[cold]
    pub(super) fn too_deep(&self, at: usize) -> ParseError {
        self.past_limit(at, format!("maps and lists nest more than {MAX_DEPTH} levels deep"))
    }

    #[cold]
    pub(super) fn too_many_values(&self, at: usize) -> ParseError {
        self.past_limit(at, format!("an object holds more than {MAX_VALUES} values"))
    }

    /// The character to point at for a fault at `at`: the last visible one when the text has ended.
    pub(super) fn character_at(&self, at: usize) -> Range<usize> {
        let visible = self.text.trim_end();
        let last = visible.char_indices().rev().find(|(start, _)| *start <= at);
        last.map_or(0..0, |(start, c)| if c == '\n' || c == '\r' { start..start } else { start..start + c.len_utf8() })
    }
}

/// The text is broken, so this goes by the look of the line at `at` and of the lines that it is indented under.
fn is_quotable(text: &str, at: usize) -> bool {
    if text.lines().any(|line| has_key(line, "kind") && line.contains("Secret")) {
        return false;
    }
    let line_end = text[at..].find('\n').map_or(text.len(), |length| at + length);
    let mut lines = text[..line_end].lines().rev().filter(|line| !line.trim().is_empty()).enumerate();
    let mut level = usize::MAX;
    !lines.any(|(distance, line)| {
        let indent = line.len() - line.trim_start_matches([' ', '\t', '-']).len();
        let is_related = indent < level;
        // The faulty line's own indentation may be the mistake, so the line above it counts as related too.
        if distance > 0 {
            level = level.min(indent);
        }
        is_related && SENSITIVE_KEYS.iter().any(|key| has_key(line, key))
    })
}

fn has_key(line: &str, key: &str) -> bool {
    line.match_indices(key).any(|(start, _)| {
        let (before, after) = (&line[..start], &line[start + key.len()..]);
        !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
    })
}
