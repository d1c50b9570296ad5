//! Which files and workloads a check has reached.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::load::render::Guess;
use crate::model::Name;
use crate::session::checked::Checked;
use crate::source::{FileId, Sources};

#[derive(Default)]
pub(super) struct Coverage {
    /// Those that hold a workload or a release, or go into one that is rendered.
    pub files: BTreeSet<PathBuf>,
    /// By kind and name, since an environment may give them a namespace.
    pub workloads: BTreeSet<(Name, Name)>,
}

/// From the working folder. `None` for rendered text, and for a file elsewhere.
pub(super) fn local_path(sources: &Sources, file: FileId) -> Option<PathBuf> {
    let path = PathBuf::from(sources.system().display_path(sources.path(file)?));
    if path.is_absolute() || path.starts_with("..") { None } else { Some(path) }
}

impl Coverage {
    pub fn of(all: &[Checked]) -> Coverage {
        let mut coverage = Coverage::default();
        for checked in all {
            coverage.add(checked);
        }
        coverage
    }

    /// Whether Flux was bootstrapped into this folder, which shows that it is deployed.
    pub fn is_bootstrapped(&self, folder: &Path) -> bool {
        let own = folder.join("flux-system");
        self.files.iter().any(|file| file.starts_with(&own))
    }

    fn add(&mut self, checked: &Checked) {
        let project = &checked.project;
        let mut files: BTreeSet<FileId> = BTreeSet::new();
        for rendering in &project.render_output.renderings {
            files.extend(rendering.recipe.files());
            files.insert(rendering.origin.place.file);
        }
        for unchecked in &project.unchecked {
            files.extend(unchecked.extent.iter().chain([&unchecked.span]).map(|span| span.file));
        }
        files.extend(project.faults.iter().map(|fault| fault.span.file));

        for (subject, _) in checked.cases().filter(|(subject, _)| !subject.meta().is_live()) {
            let file = subject.meta().span.file;
            files.insert(file);
            // A chart's defaults give way to the values that it is configured with.
            let guess = project.rendering(file).and_then(|rendering| rendering.guess);
            if !matches!(guess, Some(Guess::ChartDefaults | Guess::ValuesBesideChart)) {
                self.workloads.insert((subject.id.kind, subject.id.name));
            }
        }
        let known = project.sources.files().filter(|file| files.contains(file));
        self.files.extend(known.filter_map(|file| local_path(&project.sources, file)));
    }
}
