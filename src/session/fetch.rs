//! Loads the input as `check` would, fetches what it lacked, and goes on while that brings more.

use std::path::{Path, PathBuf};

use super::base::at_revision;
use super::error::SessionError;
use super::settings::Run;
use crate::load::fetch::{FetchProgress, FetchResult, Fetcher};
use crate::load::project::{LoadError, Project};
use crate::load::remote::{Cache, Lock};
use crate::system::{Overlay, System};

/// Sources that name further sources could go on for ever.
const MOST_ROUNDS: usize = 32;

/// What to do with the ranges and branches that the lock has pinned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pins {
    Keep,
    Update,
}

pub struct Fetched {
    pub result: FetchResult,
    /// The lock, if it was changed.
    pub written: Option<String>,
    /// Why the input could not be loaded whole, and so may name more sources.
    pub error: Option<SessionError>,
}

pub(super) struct FetchRequest<'a> {
    pub run: &'a Run,
    pub lock: PathBuf,
    /// Every pin that is still of use is made afresh, so the others can go.
    pub replaces_lock: bool,
    pub on_progress: &'a (dyn Fn(FetchProgress<'_>) + Sync),
}

pub(super) fn fetch(request: &FetchRequest<'_>, files: &Overlay) -> Result<Fetched, SessionError> {
    let run = request.run;
    let system: &dyn System = files;
    let mut fetcher = Fetcher::new(system, Cache::of(system).ok_or(SessionError::NoCache)?)?;
    let of_base = run.base.as_ref().map(|base| &base.remotes);
    let all_remotes = [Some(&run.remotes), of_base].into_iter().flatten();
    // Choosing the environments looks at more than the input.
    all_remotes.clone().for_each(|remotes| drop(remotes.take_asked()));

    let mut files = files.clone();
    let mut error = Some(SessionError::EndlessSources(MOST_ROUNDS));
    for _ in 0..MOST_ROUNDS {
        let load_error = load_all(run, &mut files);
        let mut has_gained = false;
        for remotes in all_remotes.clone() {
            has_gained |= fetcher.fetch_missing(remotes, request.on_progress);
        }
        if !has_gained {
            error = load_error.map(SessionError::from);
            break;
        }
    }

    let result = fetcher.result;
    let is_whole = request.replaces_lock && error.is_none() && result.failures() == 0;
    let written = write_lock(system, &request.lock, &result.pins, is_whole)?;
    Ok(Fetched { result, written, error })
}

/// Returns the first error, which may be only for want of a source.
fn load_all(run: &Run, files: &mut Overlay) -> Option<LoadError> {
    let mut first_error = None;
    for settings in &run.environments {
        let projects = match settings.load(&files.frozen()) {
            Ok(projects) => projects,
            Err(error) => {
                first_error.get_or_insert(error);
                continue;
            }
        };
        projects[0].sources.keep_pipes(files);
        let Some(base) = &run.base else { continue };
        for earlier in base.environments.iter() {
            if earlier.environment == settings.environment {
                let earlier = at_revision(earlier, &base.revision, &projects[0]);
                // `check` tells of a revision that does not load, and goes on without it.
                _ = Project::load(&earlier.project, &files.frozen());
            }
        }
    }
    first_error
}

fn write_lock(
    system: &dyn System,
    path: &Path,
    pins: &Lock,
    is_whole: bool,
) -> Result<Option<String>, SessionError> {
    // It is read again, since another run may have added to it meanwhile.
    let stored = Lock::read(system, path)?;
    let lock = if is_whole { pins.clone() } else { stored.clone().overridden_by(pins) };
    if lock == stored {
        return Ok(None);
    }
    lock.write(system, path)?;
    Ok(Some(system.display_path(path)))
}
