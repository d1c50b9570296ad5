//! What comes of asking a program for a source.

use std::io;

use itertools::Itertools;

use crate::load::remote::{LOCK_NAME, Obstacle, without_credentials};
use crate::system::{FolderContents, JobError};

const MOST_WORDS_QUOTED: usize = 60;

pub(super) struct Download {
    /// A chart's version, or a commit.
    pub resolved: String,
    pub contents: FolderContents,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum FetchFailure {
    #[error(transparent)]
    Obstacle(Obstacle),
    /// In the program's words.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    NotDone(String),
    #[error("{0} is no longer what {LOCK_NAME} pins; if that is expected, add --update")]
    Changed(String),
}

impl FetchFailure {
    /// Such a source is named, and does not fail the run.
    pub fn is_our_limit(&self) -> bool {
        matches!(self, FetchFailure::Obstacle(obstacle) if obstacle.is_our_limit())
    }
}

impl From<JobError> for FetchFailure {
    fn from(error: JobError) -> FetchFailure {
        match error {
            JobError::Interrupted(reason) => FetchFailure::NotDone(reason.to_string()),
            JobError::Refused(said) => {
                let said = without_credentials(&said);
                let error = said.split_once("Error: ").map_or(said.as_str(), |(_, error)| error);
                FetchFailure::Refused(error.split_whitespace().take(MOST_WORDS_QUOTED).join(" "))
            }
        }
    }
}

impl From<io::Error> for FetchFailure {
    fn from(cause: io::Error) -> FetchFailure {
        FetchFailure::NotDone(cause.to_string())
    }
}
