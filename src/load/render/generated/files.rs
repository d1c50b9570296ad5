//! The files that a generator reads. Which they are shows only as it runs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use serde_json::Value as Json;

use crate::load::render::texts::Texts;
use crate::load::render::yaml_file::YamlFile;
use crate::source::repository::leaves_repository;
use crate::source::{FileId, read_text};
use crate::system::System;

pub struct GeneratorFiles<'a> {
    pub texts: Texts<'a>,
    pub reader: Arc<Reader>,
}

/// It owns what it needs, so that a template's functions can read through it too.
pub struct Reader {
    pub system: Arc<dyn System>,
    edited: Vec<(PathBuf, String)>,
    paths_read: Mutex<Vec<(PathBuf, Reading)>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// The file is a part of the generator.
    Own,
    /// A template takes text from it, and it may well be deployed in its own right.
    Quoted,
}

impl<'a> GeneratorFiles<'a> {
    /// `opened` are those that an earlier run read, which edits may apply to.
    pub fn new(texts: Texts<'a>, opened: &[(PathBuf, FileId)]) -> GeneratorFiles<'a> {
        let is_edited = |file: FileId| texts.edits.iter().any(|edit| edit.span.file == file);
        let edited = opened.iter().filter(|(_, file)| is_edited(*file));
        let reader = Reader {
            system: texts.sources.system().clone(),
            edited: edited.map(|(path, file)| (path.clone(), texts.text(*file))).collect(),
            paths_read: Mutex::default(),
        };
        GeneratorFiles { texts, reader: Arc::new(reader) }
    }

    pub fn read(&self, path: &Path) -> Result<String, String> {
        self.reader.read(path, Reading::Own)
    }

    pub fn name(&self, path: &Path) -> String {
        self.texts.system().display_path(path)
    }
}

impl Reader {
    pub fn read(&self, path: &Path, reading: Reading) -> Result<String, String> {
        let text = match self.edited.iter().find(|(edited, _)| edited == path) {
            Some((_, text)) => text.clone(),
            None => read_guarded(&*self.system, path)?,
        };
        let mut paths = self.paths_read.lock().unwrap_or_else(PoisonError::into_inner);
        paths.push((path.to_owned(), reading));
        Ok(text)
    }

    pub fn paths_read(&self, wanted: Reading) -> Vec<PathBuf> {
        let paths = self.paths_read.lock().unwrap_or_else(PoisonError::into_inner);
        let paths = paths.iter().filter(|(_, reading)| *reading == wanted);
        paths.map(|(path, _)| path).unique().cloned().collect()
    }
}

/// Git's own folder holds the token that CI checked out with.
fn read_guarded(system: &dyn System, path: &Path) -> Result<String, String> {
    let name = system.display_path(path);
    if path.iter().any(|part| part == ".git") || leaves_repository(system, path) {
        return Err(format!("{name} is not among the repository's files"));
    }
    if !system.is_file(path) {
        return Err(format!("{name} is no file"));
    }
    read_text(system, path).map_err(|cause| format!("cannot read {name}: {cause}"))
}

/// The first document. `None` if the text is not YAML.
pub fn parse_yaml(text: &str) -> Option<Json> {
    Some(YamlFile::parse(FileId(0), text).ok()?.first_document().to_json())
}

/// None for anything but a list.
pub fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// As a template prints a scalar. Empty for null.
pub fn text_of(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// With each string replaced, keys too.
pub fn map_strings(
    value: &Json,
    replace: &mut impl FnMut(&str) -> Result<String, String>,
) -> Result<Json, String> {
    match value {
        Json::String(text) => replace(text).map(Json::String),
        Json::Array(list) => list.iter().map(|item| map_strings(item, replace)).collect(),
        Json::Object(map) => map
            .iter()
            .map(|(key, value)| Ok((replace(key)?, map_strings(value, replace)?)))
            .collect(),
        other => Ok(other.clone()),
    }
}
