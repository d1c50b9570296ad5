//! What came of checking one environment.

use std::path::Path;

use super::ownership::check_ownership;
use super::settings::Settings;
use super::simulated::Simulated;
use crate::load::project::{Project, ProjectVariant};
use crate::rules::{Finding, Fix};
use crate::simulation::{Outcome, Subject};
use crate::source::FileId;

pub struct Checked {
    pub environment: Option<String>,
    /// It holds what the other environments do not read.
    pub is_remainder: bool,
    pub project: Project,
    pub simulated: Simulated,
    /// The projects after the first, where overlays are alternatives.
    pub others: Vec<(Project, Simulated)>,
    /// Those at or above the chosen severity, in reading order.
    pub findings: Vec<Finding>,
    /// Those below it.
    pub hidden: Vec<Finding>,
    /// What comments, annotations and the configuration took out.
    pub suppressed: Vec<Finding>,
    pub baselined: Vec<Finding>,
    /// The baseline's entries that match nothing any more, in words.
    pub stale: Vec<String>,
    pub comparison: Option<Comparison>,
}

/// How an environment stands against the base revision.
#[derive(Default)]
pub struct Comparison {
    pub revision: String,
    /// Findings that the base has too, and that are no worse now.
    pub existing: Vec<Finding>,
    /// How many of the base's findings have gone.
    pub mended: usize,
    /// The deleted workloads whose running pods were taken away.
    pub pruned: Vec<String>,
    /// Why the base could not be analysed, so that everything counts as new.
    pub failure: Option<String>,
}

impl Comparison {
    /// As a terminal would count them.
    pub fn existing_count(&self) -> usize {
        self.existing.iter().filter(|finding| finding.part_of.is_none()).count()
    }
}

impl Checked {
    pub fn projects(&self) -> impl Iterator<Item = (&Project, &Simulated)> {
        let others = self.others.iter().map(|(project, simulated)| (project, simulated));
        [(&self.project, &self.simulated)].into_iter().chain(others)
    }

    /// The position among `projects` of the one that answers for the objects of this file.
    pub fn owner_of(&self, file: FileId) -> usize {
        self.projects().position(|(project, _)| project.own_files.contains(&file)).unwrap_or(0)
    }

    /// The sources that were read from this file, by whatever link.
    pub fn files_at(&self, path: &Path) -> Vec<FileId> {
        let sources = &self.project.sources;
        let real_path = sources.system().real_path(path);
        sources.files().filter(|&file| sources.real_path(file) == Some(&real_path)).collect()
    }

    /// Whether the fix takes no command, and only files that are ours to edit.
    pub fn can_be_made_by_editing(&self, fix: &Fix, settings: &Settings) -> bool {
        let Project { sources, render_output, .. } = &self.project;
        let is_owned =
            |file: FileId| check_ownership(file, sources, render_output, &settings.project).is_ok();
        fix.commands.is_empty()
            && !fix.edits.is_empty()
            && fix.edits.iter().all(|edit| is_owned(edit.span.file))
    }

    /// Whether the input holds no workload, and nothing else to speak of.
    pub fn found_nothing_to_check(&self) -> bool {
        self.findings.is_empty()
            && self.hidden.is_empty()
            && self.project.unchecked.is_empty()
            && self.comparison.as_ref().is_none_or(|comparison| comparison.existing.is_empty())
            && !self.cases().any(|(subject, _)| subject.is_reported())
    }

    /// Every subject that is reported on or could be affected, once, with what became of it.
    pub fn cases(&self) -> impl Iterator<Item = (&Subject, &Outcome)> {
        let placed = self
            .projects()
            .enumerate()
            .filter(|(_, (project, _))| project.variant != ProjectVariant::StandIns);
        placed.flat_map(|(position, (project, simulated))| {
            simulated.cases().filter(move |(subject, _)| {
                position == 0 || project.own_files.contains(&subject.meta().span.file)
            })
        })
    }
}
