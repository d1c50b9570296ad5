//! What a rule is: its identity, its docs and its check.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::analysis::{Analysis, Case};
use super::finding::Finding;
use crate::validation::DefectKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    /// kubectl or the API server refuses it.
    Invalid,
    /// Pods will not run, or a rollout will not finish.
    Pending,
    /// Accepted, but does not do what it appears to.
    Ineffective,
    /// Works today, and breaks easily.
    Fragile,
    /// May create pods, and could not be judged.
    Unchecked,
}

pub struct Rule {
    pub id: &'static str,
    pub category: Category,
    pub severity: Severity,
    /// One line: what it finds.
    pub summary: &'static str,
    /// Markdown: why that matters, when the rule stays quiet, and what to do.
    pub details: &'static str,
    /// A test runs both against `EXAMPLE_CLUSTER`: the rule must fire on `bad` and not on `good`.
    pub bad: Example,
    pub good: Example,
    pub(super) check: Check,
}

#[derive(Clone, Copy)]
pub(super) enum Check {
    /// Reports what validation found.
    Defect(DefectKind),
    /// Reads what the simulation made of a subject.
    Outcome(fn(&Case<'_>) -> Option<Finding>),
    /// Reads a pod spec. Not run on invalid manifests, nor on pods that are running happily.
    Template(fn(&Case<'_>) -> Vec<Finding>),
    /// Reads the input as a whole.
    Input(fn(&Analysis<'_>) -> Vec<Finding>),
    /// Raised by a later stage.
    Elsewhere,
}

pub const EXAMPLE_CLUSTER: &str = include_str!("example_cluster.yaml");

#[derive(Clone, Copy)]
pub enum Example {
    /// Fields of the pod spec of a Deployment with this many replicas, whose pods are labelled `app: web`.
    PodSpec(usize, &'static str),
    Manifest(&'static str),
    /// The files of a repository, by name.
    Files(&'static [(&'static str, &'static str)]),
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Category {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.id)
    }
}
