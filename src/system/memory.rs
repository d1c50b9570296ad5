//! A system whose files are in memory. It has no links, variables, standard input or programs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Cursor, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use itertools::Itertools;

use super::hindrance::Hindrance;
use super::interface::{
    ByteStream, FileKind, FileStamp, FolderContents, FolderEntry, Metadata, OpenFile,
    PrivateFolder, ScratchFolder, Spool, System,
};
use super::job::{Downloader, ExternalProgram, Job, JobError, KubectlOutput};

const NO_PROGRAMS: &str = "no programs can be run here";

/// By absolute path. A folder exists if it holds a file.
type FileMap = BTreeMap<PathBuf, Arc<[u8]>>;

pub struct MemorySystem {
    working_folder: PathBuf,
    files: Mutex<FileMap>,
}

impl MemorySystem {
    /// `working_folder` is absolute.
    pub fn new(working_folder: impl Into<PathBuf>) -> MemorySystem {
        MemorySystem { working_folder: working_folder.into(), files: Mutex::default() }
    }

    pub fn with_file(self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> MemorySystem {
        self.files().insert(self.key(path.as_ref()), content.as_ref().into());
        self
    }

    fn files(&self) -> MutexGuard<'_, FileMap> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn key(&self, path: &Path) -> PathBuf {
        <dyn System>::absolute(self, path)
    }
}

impl System for MemorySystem {
    fn working_folder(&self) -> &Path {
        &self.working_folder
    }

    fn variable(&self, _name: &str) -> Option<OsString> {
        None
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let path = self.key(path);
        let files = self.files();
        if let Some(content) = files.get(&path) {
            return Ok(Metadata::in_memory(FileKind::File, content.len(), path));
        }
        // Paths sort by their parts, so a folder's files follow it directly.
        let next_file = files.range(path.clone()..).next();
        let holds_files = next_file.is_some_and(|(file, _)| file.starts_with(&path));
        if path.has_root() && (holds_files || self.working_folder.starts_with(&path)) {
            return Ok(Metadata::in_memory(FileKind::Folder, 0, path));
        }
        Err(ErrorKind::NotFound.into())
    }

    fn is_link(&self, _path: &Path) -> bool {
        false
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.metadata(path)?;
        Ok(self.key(path))
    }

    fn read_folder(&self, path: &Path) -> io::Result<Vec<FolderEntry>> {
        if !self.metadata(path)?.is_folder() {
            return Err(ErrorKind::NotADirectory.into());
        }
        let folder = self.key(path);
        let entry_towards = |file: &PathBuf| {
            let mut parts = file.strip_prefix(&folder).ok()?.iter();
            let name = parts.next()?.to_owned();
            let kind = if parts.next().is_some() { FileKind::Folder } else { FileKind::File };
            Some(FolderEntry { name, kind })
        };
        let files = self.files();
        let entries = files.keys().filter_map(entry_towards);
        Ok(entries.dedup_by(|left, right| left.name == right.name).collect())
    }

    fn open(&self, path: &Path) -> io::Result<OpenFile> {
        let content = self.files().get(&self.key(path)).cloned().ok_or(ErrorKind::NotFound)?;
        Ok(OpenFile::of_bytes(content))
    }

    fn stamp(&self, path: &Path) -> Option<FileStamp> {
        self.files().get(&self.key(path)).cloned().map(FileStamp::InMemory)
    }

    fn is_stdin_redirected(&self) -> bool {
        false
    }

    fn peek_stdin(&self, _count: usize) -> io::Result<Vec<u8>> {
        Ok(Vec::new())
    }

    fn open_stdin(&self) -> io::Result<OpenFile> {
        Ok(OpenFile::Stream(Box::new(io::empty())))
    }

    fn create_file(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        self.files().insert(self.key(path), content.into());
        Ok(())
    }

    fn replace_file(&self, path: &Path, expected: &[u8], content: &[u8]) -> io::Result<()> {
        let mut files = self.files();
        let stored = files.get_mut(&self.key(path)).ok_or(ErrorKind::NotFound)?;
        if **stored != *expected {
            return Err(io::Error::other("it was changed after it was read"));
        }
        *stored = content.into();
        Ok(())
    }

    fn create_folder(&self, path: &Path, contents: &FolderContents) -> io::Result<()> {
        let mut files = self.files();
        for (name, content) in contents {
            if let Some(content) = content {
                files.entry(self.key(&path.join(name))).or_insert(content.clone());
            }
        }
        Ok(())
    }

    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        let folder = self.key(path);
        self.files().retain(|file, _| !file.starts_with(&folder));
        Ok(())
    }

    /// Only what programs print needs one.
    fn private_folder(&self, _path: &Path) -> io::Result<Box<dyn PrivateFolder>> {
        Err(ErrorKind::Unsupported.into())
    }

    fn download(&self, _: Downloader, _: &[&str]) -> Result<String, JobError> {
        Err(JobError::Interrupted(Hindrance::without_advice(NO_PROGRAMS)))
    }

    fn temporary_folder(&self) -> PathBuf {
        self.working_folder.clone()
    }

    fn spool(&self) -> io::Result<Box<dyn Spool>> {
        Ok(Box::new(Cursor::new(Vec::new())))
    }

    /// Only what git exports needs one.
    fn scratch_folder(&self) -> io::Result<Box<dyn ScratchFolder>> {
        Err(ErrorKind::Unsupported.into())
    }

    fn run(&self, _job: &Job) -> Result<String, JobError> {
        Err(JobError::Interrupted(Hindrance::without_advice(NO_PROGRAMS)))
    }

    fn version(&self, _program: ExternalProgram) -> Option<String> {
        None
    }

    fn kubectl(&self, _arguments: &[&str]) -> io::Result<KubectlOutput> {
        Err(io::Error::new(ErrorKind::Unsupported, NO_PROGRAMS))
    }

    fn git(&self, _folder: &Path, _arguments: &[&str]) -> io::Result<Result<String, String>> {
        Err(io::Error::new(ErrorKind::Unsupported, NO_PROGRAMS))
    }

    fn git_stream(&self, _: &Path, _: &[&str], _: String) -> io::Result<ByteStream> {
        Err(io::Error::new(ErrorKind::Unsupported, NO_PROGRAMS))
    }
}
