//! Runs a generator, and makes a task of each release that it gives.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::Renderer;
use crate::load::input::has_directives;
use crate::load::render::file_part::FilePart;
use crate::load::render::generated::application_set::clusters::{self, Clusters};
use crate::load::render::generated::application_set::expansion::ApplicationSet;
use crate::load::render::generated::files::{GeneratorFiles, Reading, text_of};
use crate::load::render::generated::generation::{GeneratedRelease, Generation};
use crate::load::render::generated::recipe::{Generated, Generator, text_of_object};
use crate::load::render::releases::documents::ReleaseDocument;
use crate::load::render::rendering::{Guess, Purpose, RenderRecipe};
use crate::load::render::task::{RenderTask, TaskOrigin};
use crate::source::FileId;
use crate::yaml::edit::PathStep;

/// A generator's first run, with the files that it read.
pub(super) struct GeneratorRun {
    generator: Arc<Generator>,
    pub opened: Vec<(PathBuf, FileId)>,
    with_quoted: Arc<[(PathBuf, FileId)]>,
    pub generation: Generation,
    pub parts: Vec<FilePart>,
    with_actions: Vec<FileId>,
}

impl GeneratorRun {
    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        self.opened.iter().find(|(opened, _)| opened == path).map(|(_, file)| *file)
    }

    pub fn task(&self, position: usize, mut origin: TaskOrigin) -> RenderTask {
        let GeneratedRelease { object, is_supposed, may_fail, templates, .. } =
            &self.generation.releases[position];
        if *is_supposed {
            origin.guess = Some(Guess::UnseenParameters);
        }
        origin.is_requested &= !may_fail;
        let recipe = RenderRecipe::Generated(Generated {
            generator: self.generator.clone(),
            opened: self.with_quoted.clone(),
            position,
            environment: self.generation.releases[position].environment.clone(),
            text: text_of_object(object),
            parts: self.parts.clone(),
            templates: templates
                .iter()
                .filter_map(|path| self.file_at(path))
                .filter(|file| self.with_actions.contains(file))
                .collect(),
        });
        let label =
            format!("{} {}", text_of(&object["kind"]), text_of(&object["metadata"]["name"]));
        RenderTask { purpose: Purpose::PassedOn, ..RenderTask::new(Ok(recipe), label, origin) }
    }
}

impl Renderer<'_> {
    pub(super) fn run_generator(&mut self, generator: Generator) -> GeneratorRun {
        let files = GeneratorFiles::new(self.builder.opener.texts(), &[]);
        let generation = generator.run(&files);
        let reader = files.reader;
        let mut open = |path: PathBuf| Some((path.clone(), self.builder.opener.open(&path).ok()?));
        let opened =
            reader.paths_read(Reading::Own).into_iter().filter_map(&mut open).collect_vec();
        let quoted = reader.paths_read(Reading::Quoted).into_iter().filter_map(open);
        let with_quoted: Arc<[_]> = opened.iter().cloned().chain(quoted).unique().collect();

        // By their documents, since a file of parameters may be a manifest too.
        let mut parts = Vec::new();
        let mut with_actions = Vec::new();
        for &(_, file) in with_quoted.iter() {
            if has_directives(&self.builder.opener.texts().text(file)) {
                with_actions.push(file);
                continue;
            }
            let parsed = self.builder.opener.texts().parse(file);
            let count = parsed.map_or(0, |parsed| parsed.document_count());
            parts.extend((0..count).map(|at| FilePart { file, path: vec![PathStep::Index(at)] }));
        }
        GeneratorRun {
            generator: Arc::new(generator),
            opened,
            with_quoted,
            generation,
            parts,
            with_actions,
        }
    }

    pub(super) fn application_set_tasks(
        &mut self,
        set: &ReleaseDocument,
        origin: &TaskOrigin,
    ) -> Vec<RenderTask> {
        let spec = set.part.below(&["spec"]);
        let generator = Generator::ApplicationSet(ApplicationSet {
            spec: spec.clone(),
            namespace: origin.subject.as_ref().and_then(|id| id.namespace.clone()),
            home: self.home(set.part.file),
            root: self.builder.request.root.clone(),
            clusters: self.clusters_for(set),
        });
        let mut run = self.run_generator(generator);
        run.parts.push(spec);
        for reason in &run.generation.gaps {
            self.add_gap(origin, reason.clone());
        }
        (0..run.generation.releases.len()).map(|at| run.task(at, origin.clone())).collect()
    }

    fn clusters_for(&mut self, set: &ReleaseDocument) -> Clusters {
        let texts = self.builder.opener.texts();
        let secrets = self.documents.all(("", "Secret"), set.part.file, texts);
        let declared = secrets.iter().filter_map(|secret| clusters::declared_by(secret.root()));
        let spec = set.spec().to_json().to_string();
        Clusters {
            declared: declared.unique_by(|cluster| cluster["name"].clone()).collect(),
            environment: self.builder.request.environment.clone(),
            are_labels_read: spec.contains("metadata.") || spec.contains(".metadata"),
        }
    }
}
