//! A file of known findings, so that an existing repository fails only on new ones.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::edit::write_atomically;
use crate::rules::Finding;
use crate::source::{Sources, paths};

const VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("cannot read the baseline {0}: {1}; make it with --write-baseline {0}")]
    Unreadable(PathBuf, io::Error),
    #[error("{0} is not a schedlint baseline: {1}")]
    Malformed(PathBuf, serde_json::Error),
    #[error("{0} is a version {1} baseline, and this schedlint reads version {VERSION}")]
    OtherVersion(PathBuf, u32),
    #[error("{0} holds something other than a baseline, so it was left as it is; delete it or choose another name")]
    Occupied(PathBuf),
    #[error("cannot write the baseline {0}: {1}")]
    Unwritable(PathBuf, io::Error),
}

#[derive(Serialize, Deserialize)]
struct Document {
    version: u32,
    findings: Vec<Entry>,
}

/// One finding. Only the fingerprint and the file are compared; the rest is for whoever reviews the baseline.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    /// From the baseline's folder. A pipe has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    object: Option<String>,
    rule: String,
    fingerprint: String,
}

pub struct Baseline {
    path: PathBuf,
    entries: Vec<Entry>,
}

impl Baseline {
    pub fn of(path: &Path, findings: &[Finding], sources: &Sources) -> Baseline {
        let entries = findings.iter().map(|finding| entry(path, finding, sources)).sorted().collect();
        Baseline { path: path.into(), entries }
    }

    pub fn read(path: &Path) -> Result<Baseline, BaselineError> {
        let bytes = std::fs::read(path).map_err(|cause| BaselineError::Unreadable(path.into(), cause))?;
        match serde_json::from_slice(&bytes).map_err(|cause| BaselineError::Malformed(path.into(), cause))? {
            Document { version: VERSION, findings } => Ok(Baseline { path: path.into(), entries: findings }),
            Document { version, .. } => Err(BaselineError::OtherVersion(path.into(), version)),
        }
    }

    /// Replaces an older baseline, and nothing else.
    pub fn write(&self) -> Result<(), BaselineError> {
        let text = format!("{:#}\n", serde_json::json!({"version": VERSION, "findings": self.entries}));
        let written = match std::fs::read(&self.path) {
            Ok(old) if !old.is_empty() && serde_json::from_slice::<Document>(&old).is_err() => {
                return Err(BaselineError::Occupied(self.path.clone()));
            }
            Ok(old) => write_atomically(&self.path, &old, text.as_bytes()),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => create_atomically(&self.path, &text),
            Err(cause) => Err(cause),
        };
        written.map_err(|cause| BaselineError::Unwritable(self.path.clone(), cause))
    }

    /// Takes the known findings out and returns them. Each entry excuses one, so a second just like it is new.
    pub fn apply(&self, findings: &mut Vec<Finding>, sources: &Sources) -> Vec<Finding> {
        let mut unspent = self.entries.iter().into_group_map_by(|known| known.fingerprint.as_str());
        let mut take = |is_same_file: &dyn Fn(&Entry, &Entry) -> bool| {
            let is_known = |finding: &mut Finding| {
                let found = entry(&self.path, finding, sources);
                unspent.get_mut(found.fingerprint.as_str()).is_some_and(|alike| {
                    alike.iter().position(|known| is_same_file(known, &found)).map(|at| alike.remove(at)).is_some()
                })
            };
            findings.extract_if(.., is_known).collect_vec()
        };
        let mut known = take(&|known, found| known.file == found.file);
        // The file may have been renamed, or be piped in this time.
        let is_gone = |file: &String| !folder_of(&self.path).join(file).exists();
        known.extend(take(&|known, found| found.file.is_none() || known.file.as_ref().is_none_or(is_gone)));
        known
    }
}

fn entry(baseline: &Path, finding: &Finding, sources: &Sources) -> Entry {
    Entry {
        file: sources.path(finding.object.file).map(|file| paths::relative(&folder_of(baseline), file)),
        object: finding.subject.map(|id| id.to_string()),
        rule: finding.rule.id.into(),
        fingerprint: finding.fingerprint(sources),
    }
}

fn folder_of(file: &Path) -> PathBuf {
    paths::absolute(&file.join(".."))
}

fn create_atomically(path: &Path, text: &str) -> io::Result<()> {
    // Opened as any new file is, since a temporary file would be private to its owner.
    let create = |temporary: &Path| std::fs::File::create_new(temporary);
    let mut file = tempfile::Builder::new().prefix(".schedlint-").make_in(folder_of(path), create)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
