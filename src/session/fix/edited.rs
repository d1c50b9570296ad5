//! The files that a run has edited so far.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::session::error::SessionError;
use crate::source::{Encoding, FileId, Sources, TextEdit, read_text};
use crate::system::{Overlay, System};
use crate::yaml::edit;

#[derive(Clone)]
pub struct EditedFile {
    pub path: PathBuf,
    pub encoding: Encoding,
    /// As it is on disk.
    pub before: String,
    pub after: String,
}

#[derive(Clone)]
pub struct Edited {
    /// What the next pass reads.
    pub files: Overlay,
    pub by_name: BTreeMap<String, EditedFile>,
    names_by_real_path: BTreeMap<PathBuf, String>,
}

impl Edited {
    pub fn new(files: &Overlay, sources: &Sources) -> Edited {
        let mut files = files.clone();
        sources.keep_pipes(&mut files);
        Edited { files, by_name: BTreeMap::new(), names_by_real_path: BTreeMap::new() }
    }

    /// False for a file that holds bytes which its text does not, and which saving it would lose.
    pub fn can_edit(&self, file: FileId, sources: &Sources) -> Result<bool, SessionError> {
        let name = sources.name(file);
        if self.by_name.contains_key(&self.known_name(file, sources)) {
            return Ok(true);
        }
        let path = sources.path(file).ok_or_else(|| SessionError::EditOfPipe(name.into()))?;
        let system: &dyn System = &self.files;
        let text = sources.whole_text(file);
        if system.read(path).is_ok_and(|bytes| bytes == sources.encoding(file).encode(&text)) {
            return Ok(true);
        }
        if read_text(system, path).is_ok_and(|now| now == text) {
            Ok(false)
        } else {
            Err(SessionError::ConcurrentEdit(name.into()))
        }
    }

    /// The name under which the file was first edited, which may be another link to it.
    fn known_name(&self, file: FileId, sources: &Sources) -> String {
        let earlier = self.names_by_real_path.get(real_path(file, sources));
        earlier.map_or(sources.name(file), String::as_str).to_owned()
    }

    pub fn apply(&mut self, edits: impl Iterator<Item = TextEdit>, sources: &Sources) {
        for (file, edits) in edits.into_group_map_by(|edit| edit.span.file) {
            let name = sources.name(file);
            let before = sources.whole_text(file);
            let after = edit::apply(&before, &edits);
            self.files.set_text(name.as_ref(), after.clone());
            let path = sources.path(file).map(PathBuf::from).unwrap_or_default();
            let encoding = sources.encoding(file);
            // A file that was edited before keeps its text from the disk.
            let unedited = EditedFile { path, encoding, before, after: String::new() };
            let real_path = real_path(file, sources).to_owned();
            let known_name = self.names_by_real_path.entry(real_path).or_insert(name.into());
            let edited = self.by_name.entry(known_name.clone()).or_insert(unedited);
            edited.after = after;
        }
    }
}

/// A pipe has only its name.
fn real_path(file: FileId, sources: &Sources) -> &Path {
    sources.real_path(file).unwrap_or(Path::new(sources.name(file)))
}
