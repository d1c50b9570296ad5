//! What to read, and under which assumptions.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::kept::KeptClusters;
use crate::admission::OptionalPlugins;
use crate::load::input;
use crate::load::render;
use crate::model::{Injector, ObjectReader, SizedPool, Version};
use crate::source::Sources;

/// What decides how the input is read and judged.
#[derive(Clone, Debug)]
pub struct ProjectSettings {
    pub request: input::InputRequest,
    pub render: render::RenderRequest,
    pub reader: ObjectReader,
    pub is_complete: bool,
    /// `None` takes it from the nodes.
    pub kube_version: Option<Version>,
    pub plugins: OptionalPlugins,
    pub pools: Vec<SizedPool>,
    /// The known pools are all that the cluster has.
    pub has_all_pools: bool,
    pub injectors: Vec<Injector>,
    /// Hard rules that leave this many nodes or fewer are called narrow.
    pub narrow_threshold: usize,
    pub config: Option<ConfigText>,
    /// The cluster files come from the configuration rather than from `--cluster`.
    pub is_cluster_configured: bool,
    /// The inputs from which only dumped objects are taken.
    pub dumps_only: Vec<String>,
    /// Only where a cluster may be needed more than once.
    pub kept_clusters: Option<KeptClusters>,
    /// What these other environments read is left out of the input.
    pub remainder_of: Vec<Arc<FilesRead>>,
}

/// The files that one environment reads, which shows only as it renders.
#[derive(Debug)]
pub struct FilesRead {
    pub settings: ProjectSettings,
    pub(super) real_paths: OnceLock<FxHashSet<PathBuf>>,
}

impl FilesRead {
    pub fn new(settings: ProjectSettings) -> Arc<FilesRead> {
        Arc::new(FilesRead { settings, real_paths: OnceLock::new() })
    }

    /// `sources` were read with these settings, which saves reading them again.
    pub fn note(&self, sources: &Sources) -> &FxHashSet<PathBuf> {
        let paths = sources.files().filter_map(|file| sources.real_path(file));
        self.real_paths.get_or_init(|| paths.map(PathBuf::from).collect())
    }
}

/// The configuration file, which the spans of pools point into.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigText {
    pub name: String,
    pub text: String,
}
