//! Everything that decides a run's result, whether it came from flags or from the configuration.

use std::path::PathBuf;

use crate::project;
use crate::rules::{Finding, Severity};
use crate::suppression::Policy;

pub struct Settings {
    pub project: project::Settings,
    pub policy: Policy,
    pub baseline: BaselineUse,
    pub min_severity: Severity,
    /// `None` never fails.
    pub fail_on: Option<Severity>,
}

#[derive(Clone, Debug)]
pub enum BaselineUse {
    None,
    Read(PathBuf),
    /// Record today's findings, which are then all known.
    Write(PathBuf),
}

impl Settings {
    pub fn fails_at(&self, severity: Severity) -> bool {
        self.fail_on.is_some_and(|level| severity >= level)
    }

    pub fn fails_on(&self, findings: &[Finding]) -> bool {
        findings.iter().any(|finding| self.fails_at(finding.severity))
    }
}
