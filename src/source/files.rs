//! Where a run gets its files: the disk, with any edits that have not been written yet laid over it.

use std::collections::BTreeMap;
use std::io::{self, Cursor};
use std::path::Path;

use super::intake::Intake;
use super::sources::Sources;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Files {
    /// By the name that reports use.
    replacements: BTreeMap<String, String>,
}

impl Files {
    /// From now on, the file or pipe of this name reads as `text`.
    pub fn replace(&mut self, name: &str, text: String) {
        self.replacements.insert(name.to_owned(), text);
    }

    /// A pipe can be read only once, so a later run gets its text from memory.
    pub fn keep_pipes(&mut self, sources: &Sources) {
        for file in sources.files().filter(|&file| sources.is_pipe(file)) {
            self.replace(sources.name(file), sources.whole_text(file));
        }
    }

    pub fn replacement(&self, name: &str) -> Option<&str> {
        self.replacements.get(name).map(String::as_str)
    }

    /// Standard input has no `path`.
    pub fn open(&self, name: &str, path: Option<&Path>) -> io::Result<Intake> {
        match (self.replacement(name), path) {
            (Some(text), _) => Intake::from_reader(name, path, Box::new(Cursor::new(text.to_owned()))),
            (None, Some(path)) => Intake::open(name, path),
            (None, None) => Intake::stdin(name),
        }
    }
}
