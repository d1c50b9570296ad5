//! Looks at the working folder, and writes its configuration.

use std::path::Path;
use std::sync::Arc;

use super::draft::Draft;
use super::next_steps::{NextStep, next_steps};
use super::trial::Trial;
use super::{cluster_files, layout, text};
use crate::session::api::Session;
use crate::session::check::FixSearch;
use crate::session::checked::Checked;
use crate::session::config::FILE_NAMES;
use crate::session::error::SessionError;
use crate::session::options::{ConfigChoice, SessionOptions};
use crate::system::System;

pub struct Setup {
    pub file: &'static str,
    /// What `schedlint` now finds, in each environment.
    pub checked: Vec<Checked>,
    /// The layout suggests these, and with them less would be checked, or checked falsely.
    pub left_out: Vec<String>,
    pub next_steps: Vec<NextStep>,
}

pub fn init(system: &Arc<dyn System>, options: SessionOptions) -> Result<Setup, SessionError> {
    let is_taken = |name: &&str| system.exists(Path::new(name)) || system.is_link(Path::new(name));
    if let Some(name) = FILE_NAMES.into_iter().find(is_taken) {
        return Err(SessionError::ConfigExists(name));
    }
    let options = SessionOptions { config: ConfigChoice::None, ignores_stdin: true, ..options };
    let unconfigured = Session::open(system.clone(), options.clone())?.judge()?;
    let trial = Trial::new(system, &options, &unconfigured);
    let proposed = Draft {
        entries: layout::entries(&unconfigured[0].project, &trial.whole),
        cluster_files: cluster_files::found_in(&unconfigured[0]),
        has_remainder: false,
    };

    drop(unconfigured);

    let draft =
        trial.settle(proposed.clone()).unwrap_or_else(|| trial.without_environments(&proposed));
    let file = FILE_NAMES[0];
    let content = text::write(&draft, &trial.whole);
    system.create_file(Path::new(file), content.as_bytes()).map_err(|cause| {
        SessionError::Unwritable { name: file.into(), cause, written: Vec::new() }
    })?;

    // The trials do not lead findings to their sources, where several may turn out to be one.
    let options = SessionOptions { config: ConfigChoice::File(file.into()), ..options };
    let checked = Session::open(system.clone(), options)?.check_with(FixSearch::Skipped)?.checked;

    let kept = draft.environments();
    let left_out = proposed.environments().into_iter().filter(|name| !kept.contains(name));
    Ok(Setup {
        file,
        left_out: left_out.map(String::from).collect(),
        next_steps: next_steps(&checked, &**system),
        checked,
    })
}
