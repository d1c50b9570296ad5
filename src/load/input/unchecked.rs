//! What may create pods, and could be neither judged nor called invalid.

use std::fmt;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::skip::SkipReason;
use crate::source::{Sources, Span};
use crate::system::Hindrance;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unchecked {
    /// The start of the file, where it is about a whole file.
    pub span: Span,
    /// `Kind/namespace/name`, where that much can be told.
    pub subject: Option<UncheckedId>,
    pub reason: UncheckedReason,
    /// All the text that it stands for.
    pub extent: Vec<Span>,
}

impl Unchecked {
    /// Differs if any of that text does.
    pub fn digest(&self, sources: &Sources) -> u64 {
        let texts: Vec<String> = self.extent.iter().map(|&span| sources.text(span)).collect();
        FxBuildHasher.hash_one(texts)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UncheckedId {
    pub kind: String,
    /// Empty when it is not written.
    pub namespace: String,
    pub name: String,
    /// It came from a cluster, so a dump of the pods shows what it made.
    pub is_dumped: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum UncheckedReason {
    Skipped(SkipReason),
    /// With the system's own words.
    Unreadable(String),
    /// A chart, a kustomization or a release.
    NotRendered {
        hindrance: Hindrance,
        /// The names of the dependencies, resources and values that it lacks.
        missing: Vec<String>,
    },
    UnknownKind,
    /// A custom resource that we know has nothing at this path.
    NoTemplateAt(String),
    /// A custom resource that we know does this, which is not modelled.
    Unfollowed(&'static str),
    MissingSeparator,
    AfterDocumentEnd,
    /// Rendered output that still holds `{{`.
    Placeholder,
    /// These two are findings of their own in `check`, and are listed here by the other commands.
    Invalid,
    Malformed,
}

impl UncheckedReason {
    pub(super) fn not_rendered(hindrance: Hindrance) -> UncheckedReason {
        UncheckedReason::NotRendered { hindrance, missing: Vec::new() }
    }

    /// The reason as others may share it, and the names of what is missing in this case.
    pub fn split_off_missing(&self) -> (UncheckedReason, &[String]) {
        match self {
            UncheckedReason::NotRendered { hindrance, missing } => {
                (UncheckedReason::not_rendered(hindrance.clone()), missing)
            }
            other => (other.clone(), &[]),
        }
    }

    pub fn advice(&self) -> &str {
        match self {
            UncheckedReason::NotRendered { hindrance, .. } => {
                hindrance.advice.as_deref().unwrap_or("mend that, or exclude it")
            }
            UncheckedReason::Skipped(SkipReason::HelmTemplate) => {
                "name its chart's folder, or list the chart under `charts`"
            }
            UncheckedReason::Skipped(SkipReason::OtherTemplate) => {
                "render it and pipe the result in; if it is no template, quote the braces"
            }
            UncheckedReason::Skipped(SkipReason::KustomizePatch) => {
                "if it is a workload, give it its selector, labels and image; if it is a patch, \
                 check what it builds"
            }
            UncheckedReason::Skipped(SkipReason::Encrypted) => {
                "decrypt it and pipe the result in, or exclude it"
            }
            UncheckedReason::Skipped(SkipReason::AmongPaste) => "put the YAML in a file of its own",
            UncheckedReason::Skipped(SkipReason::LfsPointer) => "run git lfs pull, or exclude it",
            UncheckedReason::Skipped(SkipReason::Undecodable) => {
                "if it is a manifest, save it as UTF-8; if not, exclude it"
            }
            UncheckedReason::Skipped(_) => {
                "give it an apiVersion and a kind at its top level, or exclude it"
            }
            UncheckedReason::Unreadable(_) => "mend that, or exclude it",
            UncheckedReason::UnknownKind => {
                "describe the kind under custom-resources in .schedlint.yaml"
            }
            UncheckedReason::NoTemplateAt(_) => {
                "correct the resource, or its path under custom-resources"
            }
            UncheckedReason::Unfollowed(_) => "check a dump of its pods instead, or exclude it",
            UncheckedReason::MissingSeparator | UncheckedReason::AfterDocumentEnd => {
                "put a line with --- between the objects"
            }
            UncheckedReason::Placeholder => "fill in the value; the API server refuses it as it is",
            UncheckedReason::Invalid | UncheckedReason::Malformed => {
                "`schedlint check` says what is wrong"
            }
        }
    }
}

impl fmt::Display for UncheckedReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            UncheckedReason::Skipped(SkipReason::KustomizePatch) => {
                formatter.write_str("incomplete workload, or a patch that no kustomization lists")
            }
            UncheckedReason::Skipped(SkipReason::NotKubernetes) => {
                formatter.write_str("holds a pod template, but is not a Kubernetes object")
            }
            UncheckedReason::Skipped(reason) => reason.fmt(formatter),
            UncheckedReason::Unreadable(cause) => write!(formatter, "cannot be read: {cause}"),
            UncheckedReason::NotRendered { hindrance, missing } => {
                formatter.write_str(&hindrance.why)?;
                if !missing.is_empty() {
                    write!(formatter, " (it lacks {})", missing.join(", "))?;
                }
                Ok(())
            }
            UncheckedReason::UnknownKind => formatter.write_str("unknown kind that describes pods"),
            UncheckedReason::NoTemplateAt(path) => {
                write!(formatter, "has no pod template at {path}")
            }
            UncheckedReason::Unfollowed(why) => formatter.write_str(why),
            UncheckedReason::MissingSeparator => {
                formatter.write_str("runs into the next object, with no --- between them")
            }
            UncheckedReason::AfterDocumentEnd => {
                formatter.write_str("follows a line with ..., after which kubectl reads nothing")
            }
            UncheckedReason::Placeholder => formatter
                .write_str("rendered, but still holds {{ in a name, label or scheduling field"),
            UncheckedReason::Invalid => formatter.write_str("invalid manifest"),
            UncheckedReason::Malformed => formatter.write_str("not valid YAML or JSON"),
        }
    }
}

impl fmt::Display for UncheckedId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}/{}", self.kind, self.namespace, self.name)
    }
}
