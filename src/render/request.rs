//! What the flags and the configuration say about rendering.

use std::path::PathBuf;

use super::program::Runner;

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub programs: Programs,
    pub charts: Vec<ConfiguredChart>,
    pub chart_folders: Vec<String>,
    /// The packed charts that are named as input.
    pub archives: Vec<String>,
    /// For the charts that are named as input.
    pub values: Vec<String>,
    /// The paths that were typed or configured, rather than met in a folder.
    pub named: Vec<String>,
    pub overlays: Overlays,
    pub namespace: String,
    pub kube_version: String,
    /// The folder of the configuration file.
    pub root: Option<PathBuf>,
    pub runner: Runner,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Programs {
    #[default]
    Run,
    /// `--no-render`.
    Forbidden,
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
