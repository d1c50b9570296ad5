//! The files that go into a rendering: opened once, and read as they stand or with edits applied in
//! memory.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::yaml_file::YamlFile;
use crate::load::remote::Remotes;
use crate::source::repository::refuse_if_leaves;
use crate::source::{FileId, Intake, Source, Sources, TextEdit};
use crate::system::System;
use crate::yaml::edit;
use crate::yaml::syntax::SyntaxError;

/// Adds files to the sources, so that findings can point into them.
pub struct Opener<'a> {
    pub sources: &'a mut Sources,
    pub system: &'a dyn System,
    /// Unless it is set, no remote source is found.
    pub remotes: Remotes,
    /// The manifests that were read before, by their real paths. One that was skipped may be only
    /// partly held.
    inputs: FxHashMap<PathBuf, FileId>,
    /// By real path, and as each was written.
    opened: FxHashMap<PathBuf, FileId>,
    /// The paths that are known to stay in their repository.
    vetted: FxHashSet<PathBuf>,
}

impl<'a> Opener<'a> {
    pub fn new(sources: &'a mut Sources, inputs: &[FileId], system: &'a dyn System) -> Opener<'a> {
        let with_real_path = |&file: &FileId| Some((sources.real_path(file)?.to_owned(), file));
        let inputs = inputs.par_iter().filter_map(with_real_path).collect();
        Opener {
            sources,
            system,
            remotes: Remotes::default(),
            inputs,
            opened: FxHashMap::default(),
            vetted: FxHashSet::default(),
        }
    }

    /// Each manifest that was read before, with its real path.
    pub fn inputs(&self) -> impl Iterator<Item = (&Path, FileId)> {
        self.inputs.iter().map(|(path, &file)| (path.as_path(), file))
    }

    pub fn input_at(&self, path: &Path) -> Option<FileId> {
        self.inputs.get(&self.real_path(path)).copied()
    }

    /// Most paths that releases lead to are an input's real path already.
    fn real_path(&self, path: &Path) -> PathBuf {
        if self.inputs.contains_key(path) { path.to_owned() } else { self.system.real_path(path) }
    }

    /// Overlays come to a base's files again and again, and following links is slow.
    pub fn refuse_if_leaves(&mut self, path: &Path) -> io::Result<()> {
        if !self.vetted.contains(path) {
            refuse_if_leaves(self.system, path)?;
            self.vetted.insert(path.to_owned());
        }
        Ok(())
    }

    pub fn open(&mut self, path: &Path) -> io::Result<FileId> {
        let system = self.system;
        self.refuse_if_leaves(path)?;
        if let Some(&file) = self.opened.get(path) {
            return Ok(file);
        }
        let real_path = self.real_path(path);
        if let Some(&file) = self.opened.get(&real_path) {
            return Ok(file);
        }
        let input = self.inputs.get(&real_path).copied();
        let name = input
            .map_or_else(|| self.display_path(path), |file| self.sources.name(file).to_owned());
        let mut intake = Intake::open(system, &name, path)?;
        let mut text = Vec::new();
        while intake.read_more(&mut text)? {
            text.clear();
        }
        let source = intake.finish();
        let file = match input {
            Some(file) if self.sources.len(file) == source.len() => file,
            _ => self.sources.add(source),
        };
        self.opened.extend([(real_path, file), (path.to_owned(), file)]);
        Ok(file)
    }

    pub fn display_path(&self, path: &Path) -> String {
        self.remotes.display_path(self.system, path)
    }

    /// For text that has no file of its own, and so cannot be edited.
    pub fn add(&mut self, name: &str, text: String) -> FileId {
        self.sources.add(Source::from_text(name, text))
    }

    pub fn texts(&self) -> Texts<'_> {
        Texts::of(self.sources)
    }
}

#[derive(Clone, Copy)]
pub struct Texts<'a> {
    pub sources: &'a Sources,
    pub edits: &'a [TextEdit],
}

impl<'a> Texts<'a> {
    pub fn of(sources: &'a Sources) -> Texts<'a> {
        Texts { sources, edits: &[] }
    }

    pub fn system(self) -> &'a dyn System {
        &**self.sources.system()
    }

    pub fn text(self, file: FileId) -> String {
        let file_edits: Vec<TextEdit> =
            self.edits.iter().filter(|edit| edit.span.file == file).cloned().collect();
        let text = self.sources.whole_text(file);
        if file_edits.is_empty() { text } else { edit::apply(&text, &file_edits) }
    }

    /// A file without edits is parsed once, however many releases use it.
    pub fn parse(self, file: FileId) -> Result<Arc<YamlFile>, SyntaxError> {
        let parse = |text: &str| YamlFile::parse(file, text).map(Arc::new);
        if self.edits.iter().any(|edit| edit.span.file == file) {
            return parse(&self.text(file));
        }
        self.sources.parsed(file, parse)
    }
}
