//! What the flags and the configuration say about rendering.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::program::Runner;
use crate::load::remote::Remotes;
use crate::system::System;

#[derive(Clone, Debug, Default)]
pub struct RenderRequest {
    pub programs: Programs,
    pub charts: Vec<ConfiguredChart>,
    pub chart_folders: Vec<String>,
    /// The packed charts that are named as input.
    pub archives: Vec<String>,
    /// For the charts that are named as input.
    pub values: Vec<String>,
    /// The paths that were typed or configured, rather than met in a folder.
    pub named: Vec<String>,
    /// The overlays, charts and releases that were added to the input because they use a named
    /// file.
    pub reached: Vec<String>,
    /// The paths come from the configuration, which says that all in them is deployed.
    pub has_configured_paths: bool,
    /// The real paths of the files that are left to other environments.
    pub read_by_others: FxHashSet<PathBuf>,
    pub overlays: Overlays,
    /// The configured environment that is being checked.
    pub environment: Option<String>,
    pub namespace: String,
    pub kube_version: String,
    /// It was given, or the nodes show it. Otherwise it is only a default.
    pub is_kube_version_known: bool,
    /// The folder of the configuration file.
    pub root: Option<PathBuf>,
    /// Whether long work may draw a bar on standard error.
    pub shows_progress: bool,
    pub runner: Runner,
    pub remotes: Remotes,
}

impl RenderRequest {
    /// Whether a path or a glob names just this file or folder, which is given by its real path.
    pub(super) fn names(&self, system: &dyn System, path: &Path) -> bool {
        self.named
            .iter()
            .any(|name| system.real_path(Path::new(name)) == path || is_matched(system, name, path))
    }

    /// Whether the user asked for this very file, rather than for a folder in which it was met.
    pub fn requests(&self, system: &dyn System, path: &Path) -> bool {
        let path = system.real_path(path);
        self.has_configured_paths || self.names(system, &path) || self.has_reached(system, &path)
    }

    pub(super) fn has_reached(&self, system: &dyn System, path: &Path) -> bool {
        self.reached.iter().any(|name| system.real_path(Path::new(name)) == path)
    }
}

fn is_matched(system: &dyn System, pattern: &str, path: &Path) -> bool {
    let options =
        glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    // `**` only says where to look, as a folder does.
    if !pattern.contains(['*', '?', '[']) || pattern.contains("**") {
        return false;
    }
    let from_here = system.display_path(Path::new(pattern));
    glob::Pattern::new(&from_here)
        .is_ok_and(|pattern| pattern.matches_with(&system.display_path(path), options))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Programs {
    #[default]
    Run,
    /// `--no-render`.
    Forbidden,
    /// Only the files that go into each source are wanted.
    OnlyListInputs,
}

/// What it means that two overlays of one base are both named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overlays {
    #[default]
    Alternatives,
    /// An environment lists what goes to its cluster.
    Together,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfiguredChart {
    pub path: String,
    pub release: Option<String>,
    pub namespace: Option<String>,
    pub values: Vec<String>,
}
