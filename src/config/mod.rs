//! Finds and reads `.schedlint.yaml`.

mod custom;
mod fields;
mod pools;
mod read;

use std::path::{Path, PathBuf};

use crate::admission::OptionalPlugins;
use crate::model::{CustomKind, Injector, SizedPool, Version};
use crate::render::ConfiguredChart;
use crate::rules::Severity;
use crate::source::paths;
use crate::suppression::Policy;

pub use fields::Mistake;

pub const FILE_NAMES: [&str; 2] = [".schedlint.yaml", ".schedlint.yml"];

/// What the file says. Its paths have been rewritten to start from the working folder.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub paths: Vec<String>,
    pub excludes: Vec<glob::Pattern>,
    pub cluster: Vec<String>,
    pub charts: Vec<ConfiguredChart>,
    pub chart_folders: Vec<String>,
    /// Each with the keys that it inherits.
    pub environments: Vec<(String, Config)>,
    pub namespace: Option<String>,
    pub kube_version: Option<Version>,
    pub pools: Vec<SizedPool>,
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

impl Config {
    /// `path` is where `text` came from. Spans point into `FileId::CONFIG`.
    pub fn parse(path: &Path, text: &str) -> Result<Config, Mistake> {
        read::config(paths::absolute(path).parent().unwrap_or(Path::new("")), text)
    }
}

/// The nearest file in or above the working folder.
pub fn find() -> Option<PathBuf> {
    let start = std::env::current_dir().ok()?;
    let mut candidates = start.ancestors().flat_map(|folder| FILE_NAMES.map(|name| folder.join(name)));
    candidates.find(|path| path.is_file()).map(|path| paths::from_working_folder(&path).into())
}
