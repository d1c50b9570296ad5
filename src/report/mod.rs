//! Turns findings into output, one format per file.

mod ci;
mod doubts;
pub mod github;
pub mod human;
pub mod json;
pub mod junit;
mod page;
pub mod rule_docs;
pub mod sarif;
pub mod short;
mod summary;
mod verdict;

pub use page::{Page, printable};
pub use summary::Summary;
pub use verdict::Answer;

use crate::input::{Skipped, Unchecked};
use crate::rules::Finding;
use crate::simulation::Simulation;
use crate::source::{Sources, Span};

/// What `check` has to say.
pub struct CheckReport<'a> {
    pub sources: &'a Sources,
    pub simulation: &'a Simulation,
    /// Those at or above the chosen severity, in reading order.
    pub findings: &'a [Finding],
    pub skipped: &'a [Skipped],
    pub unchecked: &'a [Unchecked],
    pub summary: Summary,
    pub detail: human::Detail,
}

/// `file:line:column`.
pub fn position(sources: &Sources, span: Span) -> String {
    let location = sources.locate(span);
    format!("{}:{}:{}", sources.name(span.file), location.line, location.column)
}
