//! Why something could not be rendered.

use crate::source::Span;
use crate::syntax::Fault;

#[derive(Clone, Debug)]
pub enum Failure {
    /// Something is lacking or forbidden. The text says what, and what to do.
    Unavailable(String),
    /// A chart's template is at fault.
    Template { span: Span, message: String },
    /// A values file or a kustomization's file is not YAML.
    Syntax(Fault),
}

impl Failure {
    pub fn unreadable(path: &std::path::Path, cause: &std::io::Error) -> Failure {
        Failure::Unavailable(format!("cannot read {}: {cause}", crate::source::paths::from_working_folder(path)))
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        Failure::Syntax(fault)
    }
}
