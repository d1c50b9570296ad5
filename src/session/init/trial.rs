//! Tries a draft, and cuts it down until it is no worse than no configuration.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::coverage::{Coverage, local_path};
use super::draft::{Draft, Entry, EntryKind};
use super::text;
use crate::model::Name;
use crate::rules::{Category, Finding, Severity};
use crate::session::api::Session;
use crate::session::checked::Checked;
use crate::session::config::FILE_NAMES;
use crate::session::error::SessionError;
use crate::session::options::{ConfigChoice, SessionOptions};
use crate::system::{Overlay, System};

const MOST_ROUNDS: usize = 4;

/// A finding's rule, and the kind and name of its object.
type ErrorKey = (&'static str, Option<(Name, Name)>);

pub(super) struct Trial<'a> {
    system: &'a Arc<dyn System>,
    options: &'a SessionOptions,
    /// What a check with no configuration reaches, and the errors that it finds.
    pub whole: Coverage,
    errors: FxHashSet<ErrorKey>,
}

fn key_of(finding: &Finding) -> ErrorKey {
    (finding.rule.id, finding.subject.map(|id| (id.kind, id.name)))
}

fn errors_in(checked: &Checked) -> impl Iterator<Item = &Finding> {
    checked.findings.iter().filter(|finding| finding.severity == Severity::Error)
}

impl<'a> Trial<'a> {
    pub fn new(
        system: &'a Arc<dyn System>,
        options: &'a SessionOptions,
        unconfigured: &[Checked],
    ) -> Trial<'a> {
        let errors = unconfigured.iter().flat_map(errors_in).map(key_of).collect();
        Trial { system, options, whole: Coverage::of(unconfigured), errors }
    }

    fn check(&self, draft: &Draft) -> Result<Vec<Checked>, SessionError> {
        let path = PathBuf::from(FILE_NAMES[0]);
        let mut files = Overlay::new(self.system.clone());
        files.set_text(&path, text::write(draft, &self.whole));
        let options = SessionOptions { config: ConfigChoice::File(path), ..self.options.clone() };
        Session::open(files.frozen(), options)?.judge()
    }

    /// What is left of the draft. `None` if no environment is.
    pub fn settle(&self, mut draft: Draft) -> Option<Draft> {
        for _ in 0..MOST_ROUNDS {
            if draft.entries.is_empty() {
                return None;
            }
            let checked = self.check(&draft).ok()?;
            let before = draft.entries.len();
            for environment in &checked {
                self.drop_failing(&mut draft, environment);
            }
            if draft.entries.len() == before {
                return self.complete(draft, checked);
            }
        }
        None
    }

    /// Only the cluster, unless even that does harm.
    pub fn without_environments(&self, proposed: &Draft) -> Draft {
        let draft = Draft { cluster_files: proposed.cluster_files.clone(), ..Draft::default() };
        if draft.shared_cluster().is_none() {
            return draft;
        }
        match self.check(&draft) {
            Ok(checked) if self.new_errors(&checked[0]).count() == 0 => draft,
            _ => Draft::default(),
        }
    }

    /// Adds an environment for what the others leave out.
    fn complete(&self, mut draft: Draft, mut checked: Vec<Checked>) -> Option<Draft> {
        if !self.whole.files.is_subset(&Coverage::of(&checked).files) {
            draft.has_remainder = true;
            drop(checked);
            checked = self.check(&draft).ok()?;
        }
        let lost = self.whole.workloads.difference(&Coverage::of(&checked).workloads).count();
        let (certain, guessed): (Vec<_>, Vec<_>) = checked
            .iter()
            .flat_map(|checked| self.new_errors(checked).map(move |finding| (checked, finding)))
            .partition(|(checked, finding)| self.is_surely_deployed(&draft, checked, finding));
        tracing::debug!(lost, errors = guessed.len(), "tried the environments");
        // What does not build has no workloads, and its error says so.
        let loses_none = lost == 0 || !certain.is_empty();
        if loses_none && guessed.is_empty() { Some(draft) } else { None }
    }

    /// A configuration says that something is deployed just so, which here is only a guess. What
    /// the Nodes refuse is news all the same.
    fn new_errors<'b>(&self, checked: &'b Checked) -> impl Iterator<Item = &'b Finding> {
        let has_nodes = !checked.project.admission.inventory.nodes.is_empty();
        errors_in(checked).filter(move |finding| {
            let is_about_nodes = has_nodes && finding.category == Category::Pending;
            !is_about_nodes && !self.errors.contains(&key_of(finding))
        })
    }

    /// Flux applies the folder that it was bootstrapped into, so an error there rests on no guess.
    fn is_surely_deployed(&self, draft: &Draft, checked: &Checked, finding: &Finding) -> bool {
        let files = source_files(checked, finding);
        draft.entries.iter().any(|entry| {
            let folder = Path::new(&entry.path);
            Some(&entry.environment) == checked.environment.as_ref()
                && files.iter().any(|file| file.starts_with(folder))
                && self.whole.is_bootstrapped(folder)
        })
    }

    fn drop_failing(&self, draft: &mut Draft, checked: &Checked) {
        let is_here = |entry: &Entry| Some(&entry.environment) == checked.environment.as_ref();
        let here: Vec<Entry> =
            draft.entries.iter().filter(|entry| is_here(entry)).cloned().collect();
        for finding in self.new_errors(checked) {
            if self.is_surely_deployed(draft, checked, finding) {
                continue;
            }
            let files = source_files(checked, finding);
            let holds =
                |entry: &&Entry| files.iter().any(|file| file.starts_with(Path::new(&entry.path)));
            match here.iter().find(holds) {
                // Its other values files would else be left to no environment.
                Some(Entry { path, kind: EntryKind::Chart { .. }, .. }) => {
                    draft.entries.retain(|entry| entry.path != *path);
                }
                Some(failing) => draft.entries.retain(|entry| entry != failing),
                None => draft.entries.retain(|entry| !is_here(entry)),
            }
        }
    }
}

/// The files that the finding's object was written in or rendered from, and so on upwards.
fn source_files(checked: &Checked, finding: &Finding) -> Vec<PathBuf> {
    let project = &checked.project;
    let mut files = Vec::new();
    let mut next = Some(finding.place()).filter(|place| place.is_written());
    while let Some(place) = next {
        let rendering = project.rendering(place.file);
        files.push(place.file);
        files.extend(rendering.iter().flat_map(|rendering| rendering.recipe.files()));
        next = rendering.map(|rendering| rendering.origin.place).filter(|place| place.is_written());
    }
    files.into_iter().filter_map(|file| local_path(&project.sources, file)).collect()
}
