//! Everything that decides a run's result, whether it came from flags or from the configuration.

use std::path::PathBuf;
use std::sync::Arc;

use crate::load::project::{self, FilesRead, LoadError, Project};
use crate::load::remote::Remotes;
use crate::rules::{Finding, Severity};
use crate::session::suppression::Policy;
use crate::source::Revision;
use crate::system::System;

/// Those of one environment.
#[derive(Clone)]
pub struct Settings {
    /// `None` for the configuration's top level.
    pub environment: Option<String>,
    pub project: project::ProjectSettings,
    /// Where to note the files that it reads, for an environment that takes the remainder.
    pub files_read: Option<Arc<FilesRead>>,
    pub policy: Policy,
    pub baseline: BaselineUse,
    pub min_severity: Severity,
    /// `None` never fails.
    pub fail_on: Option<Severity>,
}

/// All that one environment deploys, whatever was named as input. An edit to a shared file may
/// reach it.
#[derive(Clone)]
pub struct EnvironmentScope {
    pub environment: Option<String>,
    /// Others were chosen with `--env`.
    pub is_left_out: bool,
    pub settings: project::ProjectSettings,
}

/// What one command covers.
#[derive(Clone)]
pub struct Run {
    pub environments: Vec<Settings>,
    pub scopes: Vec<EnvironmentScope>,
    pub base: Option<Base>,
    /// Every environment shares them.
    pub remotes: Remotes,
}

/// The git revision to compare with.
#[derive(Clone)]
pub struct Base {
    pub revision: Arc<Revision>,
    /// As the configuration had them then. Their paths are those of the working tree.
    pub environments: Vec<Settings>,
    /// As its own lock pins them.
    pub remotes: Remotes,
}

#[derive(Clone, Debug)]
pub enum BaselineUse {
    None,
    Read(PathBuf),
    /// Record today's findings, which are then all known.
    Write(PathBuf),
}

impl Settings {
    pub(super) fn load(&self, system: &Arc<dyn System>) -> Result<Vec<Project>, LoadError> {
        let projects = Project::load(&self.project, system)?;
        if let Some(files_read) = &self.files_read {
            files_read.note(&projects[0].sources);
        }
        Ok(projects)
    }

    pub fn fails_at(&self, severity: Severity) -> bool {
        self.fail_on.is_some_and(|level| severity >= level)
    }

    pub fn fails_on(&self, findings: &[Finding]) -> bool {
        findings.iter().any(|finding| self.fails_at(finding.severity))
    }
}
