//! What validation reports, and the helpers that word it.

use itertools::Itertools;

use crate::source::{Span, TextEdit};

/// Characters of a user's value that a message quotes.
const LONGEST_QUOTE: usize = 70;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefectKind {
    MisplacedField,
    UnknownField,
    WrongType,
    InvalidValue,
    NodeAntiAffinity,
    RequiredDuringExecution,
    DuplicateKey,
    AffinityAnnotation,
}

impl DefectKind {
    /// Whether kubectl or the API server refuses the object.
    pub fn is_refused(self) -> bool {
        !matches!(self, DefectKind::DuplicateKey | DefectKind::AffinityAnnotation)
    }
}

#[derive(Clone, Debug)]
pub struct Defect {
    pub kind: DefectKind,
    pub span: Span,
    /// A few words to print under the span.
    pub label: String,
    /// One line that stands alone, without the object's name.
    pub message: String,
    /// The corrected form, which may hold lines of YAML.
    pub help: String,
    pub related: Vec<(Span, String)>,
    pub repair: Option<Repair>,
}

#[derive(Clone, Debug)]
pub struct Repair {
    pub title: String,
    pub edits: Vec<TextEdit>,
    /// The mistake has only one meaning, so the repair is no guess.
    pub is_safe: bool,
}

impl Defect {
    pub(super) fn new(kind: DefectKind, span: Span, label: impl Into<String>, message: impl Into<String>) -> Defect {
        let (label, message) = (label.into(), message.into());
        Defect { kind, span, label, message, help: String::new(), related: Vec::new(), repair: None }
    }

    pub(super) fn invalid(span: Span, label: impl Into<String>, message: impl Into<String>) -> Defect {
        Defect::new(DefectKind::InvalidValue, span, label, message)
    }

    pub(super) fn help(self, help: impl Into<String>) -> Defect {
        Defect { help: help.into(), ..self }
    }

    pub(super) fn related(mut self, span: Span, label: impl Into<String>) -> Defect {
        self.related.push((span, label.into()));
        self
    }

    pub(super) fn repair(self, repair: Option<Repair>) -> Defect {
        Defect { repair, ..self }
    }
}

/// A user's text in backticks, on one line and of bounded length.
pub fn code(text: &str) -> String {
    if text.is_empty() {
        return "`\"\"`".to_owned();
    }
    let visible = |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() };
    let ellipsis = if text.chars().nth(LONGEST_QUOTE).is_some() { "..." } else { "" };
    format!("`{}{ellipsis}`", text.chars().take(LONGEST_QUOTE).map(visible).join(""))
}

/// "`a`, `b` or `c`", with `conjunction` before the last.
pub fn listed<T: AsRef<str>>(words: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let words: Vec<String> = words.into_iter().map(|word| code(word.as_ref())).collect();
    match words.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} {conjunction} {last}", others.join(", ")),
        _ => words.concat(),
    }
}

/// A sentence, and under it some indented YAML.
pub fn with_yaml(sentence: &str, yaml: &serde_json::Value) -> String {
    format!("{sentence}:\n{}", crate::edit::to_yaml(yaml).lines().map(|line| format!("  {line}")).join("\n"))
}
