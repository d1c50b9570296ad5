//! What one command of a session leaves for the next.

use super::options::SessionOptions;
use crate::load::project::KeptClusters;
use crate::load::remote::Cache;
use crate::load::render::Runner;
use crate::system::System;

#[derive(Clone)]
pub struct Kept {
    pub runner: Runner,
    pub clusters: Option<KeptClusters>,
}

impl Kept {
    pub fn new(system: &dyn System, options: &SessionOptions) -> Kept {
        Kept { runner: Runner::new(cache_of(system, options)), clusters: None }
    }

    /// For a session that checks again and again. Renders of unsaved text stay out of the cache.
    pub fn in_memory(system: &dyn System, options: &SessionOptions) -> Kept {
        let runner = Runner::only_reading(cache_of(system, options));
        Kept { runner, clusters: Some(KeptClusters::default()) }
    }

    /// For the next command, which gets the same.
    pub fn pass_on(&mut self) -> Kept {
        self.runner = self.runner.successor();
        self.clone()
    }

    pub fn forget_clusters(&mut self) {
        if let Some(clusters) = &mut self.clusters {
            *clusters = KeptClusters::default();
        }
    }
}

fn cache_of(system: &dyn System, options: &SessionOptions) -> Option<Cache> {
    if options.ignores_cache { None } else { Cache::of(system) }
}
