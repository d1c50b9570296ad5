//! Turns findings into output, one format per file.

mod causes;
mod ci;
mod comparison;
mod doubts;
pub mod github;
pub mod gitlab;
pub mod human;
pub mod json;
pub mod junit;
mod new_nodes;
mod page;
pub mod rule_docs;
pub mod sarif;
pub mod short;
mod summary;
mod verdict;

pub use page::{Page, printable};
pub use summary::Summary;
pub use verdict::Answer;

use crate::driver::{Checked, Settings};
use crate::input::{Skipped, Unchecked};
use crate::rules::{Finding, Severity};
use crate::simulation::{Outcome, Subject};
use crate::source::{Sources, Span};

/// What `check` has to say of one environment.
pub struct CheckReport<'a> {
    pub sources: &'a Sources,
    pub environment: Option<&'a str>,
    /// The subjects that are reported on.
    pub cases: Vec<(&'a Subject, &'a Outcome)>,
    pub fail_on: Option<Severity>,
    /// Those at or above the chosen severity, in reading order.
    pub findings: &'a [Finding],
    pub skipped: &'a [Skipped],
    pub unchecked: &'a [Unchecked],
    pub new_nodes: Vec<new_nodes::NewNodes>,
    pub summary: Summary,
    pub detail: human::Detail,
}

impl<'a> CheckReport<'a> {
    pub fn new(checked: &'a Checked, settings: &Settings, detail: human::Detail) -> CheckReport<'a> {
        CheckReport {
            sources: &checked.project.sources,
            environment: checked.environment.as_deref(),
            cases: checked.cases().filter(|(subject, _)| subject.is_reported()).collect(),
            fail_on: settings.fail_on,
            findings: &checked.findings,
            skipped: &checked.project.skipped,
            unchecked: &checked.project.unchecked,
            new_nodes: new_nodes::all(&checked.simulation),
            summary: Summary::new(checked, settings.min_severity),
            detail,
        }
    }

    /// The text, after the environment's name if there is one.
    pub fn labelled(&self, text: &str) -> String {
        self.environment.map_or(text.into(), |name| format!("[{}] {text}", printable(name)))
    }
}

/// `file:line:column`.
pub fn position(sources: &Sources, span: Span) -> String {
    let location = sources.locate(span);
    format!("{}:{}:{}", sources.name(span.file), location.line, location.column)
}
