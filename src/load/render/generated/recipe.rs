//! How to generate one release again, from edited files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::application_set::expansion::ApplicationSet;
use super::files::GeneratorFiles;
use super::generation::Generation;
use super::helmfile::expansion::Helmfile;
use crate::load::render::failure::RenderFailure;
use crate::load::render::file_part::FilePart;
use crate::load::render::texts::Texts;
use crate::source::FileId;
use crate::yaml::edit;

#[derive(Debug)]
pub enum Generator {
    ApplicationSet(ApplicationSet),
    Helmfile(Helmfile),
}

impl Generator {
    pub fn run(&self, files: &GeneratorFiles<'_>) -> Generation {
        match self {
            Generator::ApplicationSet(set) => set.expand(files),
            Generator::Helmfile(helmfile) => helmfile.expand(files),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Generated {
    pub generator: Arc<Generator>,
    pub opened: Arc<[(PathBuf, FileId)]>,
    /// Among the generator's releases.
    pub position: usize,
    /// The one of a helmfile's several that it is for.
    pub environment: Option<String>,
    /// As it comes out without edits.
    pub text: Arc<str>,
    pub parts: Vec<FilePart>,
    /// The files that went into it and are not YAML until they are filled in.
    pub templates: Vec<FileId>,
}

impl Generated {
    pub fn helmfile(&self) -> Option<&Path> {
        match &*self.generator {
            Generator::Helmfile(helmfile) => Some(&helmfile.path),
            Generator::ApplicationSet(_) => None,
        }
    }

    pub fn render(&self, texts: Texts<'_>) -> Result<Arc<str>, RenderFailure> {
        if texts.edits.is_empty() {
            return Ok(self.text.clone());
        }
        let generation = self.generator.run(&GeneratorFiles::new(texts, &self.opened));
        match generation.releases.get(self.position) {
            Some(release) => Ok(text_of_object(&release.object)),
            None => Err(RenderFailure::refused("the release is no longer generated".into())),
        }
    }
}

pub fn text_of_object(object: &serde_json::Value) -> Arc<str> {
    format!("{}\n", edit::to_yaml(object)).into()
}
