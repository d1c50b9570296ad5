//! Why something could not be rendered.

use std::path::Path;

use crate::source::Span;
use crate::source::repository::absent_submodule;
use crate::system::{Hindrance, System};
use crate::yaml::syntax::SyntaxError;

#[derive(Clone, Debug)]
pub enum RenderFailure {
    /// It needs what is never done here, such as fetching.
    Unavailable(Hindrance),
    /// The program is missing, or was cut short.
    NotRun(Hindrance),
    /// The program refuses it, or would, wherever it is deployed.
    Refused { place: Option<Span>, message: String },
    /// The chart does not support the version of Kubernetes that helm was told.
    KubeVersion(String),
    /// The chart asks for a value, through `required` or `fail`.
    NeedsValues { span: Span, message: String },
    /// A chart's template is at fault. One that does not parse is so with any values.
    Template { span: Span, message: String, is_unparsed: bool },
    /// A values file or a kustomization's file is not YAML.
    Syntax(SyntaxError),
}

impl RenderFailure {
    pub fn refused(message: String) -> RenderFailure {
        RenderFailure::Refused { place: None, message }
    }

    pub fn unreadable(system: &dyn System, path: &Path, cause: &std::io::Error) -> RenderFailure {
        if let Some(reason) = lack_of_submodule(system, path) {
            return RenderFailure::Unavailable(reason);
        }
        RenderFailure::refused(format!("cannot read {}: {cause}", system.display_path(path)))
    }
}

pub fn lack_of_submodule(system: &dyn System, path: &Path) -> Option<Hindrance> {
    let name = system.display_path(&absent_submodule(system, path)?);
    Some(Hindrance::new(
        format!("it needs the submodule {name}, which is not checked out"),
        "run `git submodule update --init`",
    ))
}

impl From<SyntaxError> for RenderFailure {
    fn from(fault: SyntaxError) -> RenderFailure {
        RenderFailure::Syntax(fault)
    }
}
