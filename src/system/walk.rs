//! Visits a folder and all below it: by name, and each folder before its contents.

use std::io;
use std::path::{Path, PathBuf};

use super::interface::{FileIdentity, FileKind, System};

/// What to do with the links below the root. The root itself is always followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Follow,
    Keep,
}

pub struct WalkEntry {
    pub path: PathBuf,
    /// The root has 0.
    pub depth: usize,
    /// That of its target, if it is a link that was followed.
    pub kind: FileKind,
    pub is_link: bool,
}

impl WalkEntry {
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

#[derive(Debug, thiserror::Error)]
pub enum WalkError {
    #[error("{path}: {source}")]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("{link}: file system loop found to {ancestor}")]
    Loop { link: PathBuf, ancestor: PathBuf },
}

pub struct Walk<'a> {
    system: &'a dyn System,
    links: Links,
    /// The next is the last. Links among them have yet to be followed.
    waiting: Vec<WalkEntry>,
    /// The folder that was just returned, and its depth. It is listed next, unless it is skipped.
    to_enter: Option<(PathBuf, usize)>,
    /// The folders above the current entry, by depth.
    ancestors: Vec<PathBuf>,
}

impl<'a> Walk<'a> {
    pub fn new(system: &'a dyn System, root: &Path, links: Links) -> Walk<'a> {
        let is_link = system.is_link(root);
        let root = WalkEntry { path: root.into(), depth: 0, kind: FileKind::Other, is_link };
        Walk { system, links, waiting: vec![root], to_enter: None, ancestors: Vec::new() }
    }

    /// Leaves out the contents of the entry that was just returned, if it has any.
    pub fn skip_contents(&mut self) {
        self.to_enter = None;
    }

    fn enter(&mut self, folder: PathBuf, depth: usize) -> Result<(), WalkError> {
        let mut entries = match self.system.read_folder(&folder) {
            Ok(entries) => entries,
            Err(source) => return Err(WalkError::Unreadable { path: folder, source }),
        };
        entries.sort_by(|left, right| right.name.cmp(&left.name));
        self.waiting.extend(entries.into_iter().map(|entry| WalkEntry {
            path: folder.join(entry.name),
            depth: depth + 1,
            kind: entry.kind,
            is_link: entry.kind == FileKind::Link,
        }));
        self.ancestors.push(folder);
        Ok(())
    }

    fn visit(&mut self, mut entry: WalkEntry) -> Result<WalkEntry, WalkError> {
        self.ancestors.truncate(entry.depth);
        if entry.depth == 0 || (entry.is_link && self.links == Links::Follow) {
            let target = match self.system.metadata(&entry.path) {
                Ok(target) => target,
                Err(source) => return Err(WalkError::Unreadable { path: entry.path, source }),
            };
            if let Some(ancestor) = self.ancestor_with(&target.identity) {
                return Err(WalkError::Loop { link: entry.path, ancestor: ancestor.clone() });
            }
            entry.kind = target.kind;
        }
        if entry.kind == FileKind::Folder {
            self.to_enter = Some((entry.path.clone(), entry.depth));
        }
        Ok(entry)
    }

    fn ancestor_with(&self, identity: &FileIdentity) -> Option<&PathBuf> {
        self.ancestors.iter().rfind(|ancestor| {
            self.system.metadata(ancestor).is_ok_and(|metadata| metadata.identity == *identity)
        })
    }
}

impl Iterator for Walk<'_> {
    type Item = Result<WalkEntry, WalkError>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some((folder, depth)) = self.to_enter.take()
            && let Err(error) = self.enter(folder, depth)
        {
            return Some(Err(error));
        }
        let entry = self.waiting.pop()?;
        Some(self.visit(entry))
    }
}
