//! One run of helm, kustomize, git or kubectl, as data.

use std::path::PathBuf;
use std::sync::Arc;

use super::hindrance::Hindrance;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExternalProgram {
    Helm,
    Kustomize,
}

impl ExternalProgram {
    pub fn name(self) -> &'static str {
        match self {
            ExternalProgram::Helm => "helm",
            ExternalProgram::Kustomize => "kustomize",
        }
    }
}

#[derive(Clone, Debug)]
pub enum Argument {
    Text(String),
    /// A path within the private copy of the job's files.
    Staged(PathBuf),
    /// Text and then such a path, as one argument.
    Joined(String, PathBuf),
}

/// All that decides a program's output.
#[derive(Clone, Debug)]
pub struct Job {
    pub program: ExternalProgram,
    pub arguments: Vec<Argument>,
    pub files: Vec<(PathBuf, Arc<[u8]>)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Downloader {
    Helm,
    Git,
}

#[derive(Clone, Debug)]
pub enum JobError {
    /// What the program said, which may quote secrets. Paths start from the copy.
    Refused(String),
    /// It did not start, or was cut short. In our own words.
    Interrupted(Hindrance),
}

/// kubectl may print some of what was asked for, and still fail.
pub struct KubectlOutput {
    pub printed: String,
    /// Its error text, if it failed.
    pub failure: Option<String>,
}
