//! The configuration, as read.

use std::path::PathBuf;

use crate::admission::OptionalPlugins;
use crate::load::render::ConfiguredChart;
use crate::model::{CustomKind, Injector, SizedPool, Version};
use crate::rules::Severity;
use crate::session::suppression::Policy;

/// What the file says. Its paths have been rewritten to start from the working folder.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub paths: Vec<String>,
    pub excludes: Vec<glob::Pattern>,
    /// An environment that leaves out all that the others read.
    pub is_remainder: bool,
    pub cluster: Vec<String>,
    pub charts: Vec<ConfiguredChart>,
    pub chart_folders: Vec<String>,
    /// Each with the keys that it inherits.
    pub environments: Vec<(String, Config)>,
    pub namespace: Option<String>,
    pub kube_version: Option<Version>,
    pub pools: Vec<SizedPool>,
    pub has_all_pools: bool,
    pub policy: Policy,
    pub narrow_threshold: Option<usize>,
    pub plugins: OptionalPlugins,
    pub custom_kinds: Vec<CustomKind>,
    pub injectors: Vec<Injector>,
    pub baseline: Option<PathBuf>,
    /// `Some(None)` is `never`.
    pub fail_on: Option<Option<Severity>>,
    pub min_severity: Option<Severity>,
}
