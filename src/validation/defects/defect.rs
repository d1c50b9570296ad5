//! What validation reports.

use crate::model::ApiRemoval;
use crate::source::{Span, TextEdit};
use crate::yaml::edit::{self, TreeEdit};
use crate::yaml::syntax::Value;

/// The kind of mistake, which decides the rule that reports it.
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
    /// Whether it is refused or dropped depends on the definition that the cluster has.
    UnreadField,
    /// Whether it is refused depends on the cluster's version.
    RemovedApi(ApiRemoval),
}

impl DefectKind {
    /// Whether kubectl or the API server refuses the object.
    pub fn is_refused(self) -> bool {
        !matches!(
            self,
            DefectKind::DuplicateKey
                | DefectKind::AffinityAnnotation
                | DefectKind::UnreadField
                | DefectKind::RemovedApi(_)
        )
    }
}

/// One mistake in a manifest.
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
    /// It changes nothing, and is only untidy.
    pub is_harmless: bool,
}

/// Edits to the text that correct a defect.
#[derive(Clone, Debug)]
pub struct Repair {
    pub title: String,
    pub edits: Vec<TextEdit>,
    /// The mistake has only one meaning, so the repair is no guess.
    pub is_safe: bool,
}

/// Whether a repair is the only thing that a mistake can mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    Certain,
    Guess,
}

impl Certainty {
    pub fn certain_if(has_one_meaning: bool) -> Certainty {
        if has_one_meaning { Certainty::Certain } else { Certainty::Guess }
    }
}

impl Repair {
    /// `None` if the changes cannot be made to the text.
    pub fn plan(
        root: Value<'_>,
        title: impl Into<String>,
        certainty: Certainty,
        changes: &[TreeEdit],
    ) -> Option<Repair> {
        Some(Repair {
            title: title.into(),
            edits: edit::plan(root, changes)?,
            is_safe: certainty == Certainty::Certain,
        })
    }
}

impl Defect {
    pub fn new(
        kind: DefectKind,
        span: Span,
        label: impl Into<String>,
        message: impl Into<String>,
    ) -> Defect {
        let label = label.into();
        let message = message.into();
        Defect {
            kind,
            span,
            label,
            message,
            help: String::new(),
            related: Vec::new(),
            repair: None,
            is_harmless: false,
        }
    }

    pub fn invalid(span: Span, label: impl Into<String>, message: impl Into<String>) -> Defect {
        Defect::new(DefectKind::InvalidValue, span, label, message)
    }

    pub fn help(self, help: impl Into<String>) -> Defect {
        Defect { help: help.into(), ..self }
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Defect {
        self.related.push((span, label.into()));
        self
    }

    pub fn repair(self, repair: Option<Repair>) -> Defect {
        Defect { repair, ..self }
    }
}
