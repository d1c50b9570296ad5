//! Which plugins a scheduler runs, in what order and with what weights.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::model::{Name, PodSpec};

/// Each is spelt as kube-scheduler spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Plugin {
    NodeUnschedulable,
    NodeName,
    TaintToleration,
    NodeAffinity,
    NodePorts,
    NodeResourcesFit,
    VolumeRestrictions,
    NodeVolumeLimits,
    VolumeBinding,
    VolumeZone,
    PodTopologySpread,
    InterPodAffinity,
    NodeResourcesBalancedAllocation,
    ImageLocality,
}

impl fmt::Display for Plugin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

#[derive(Clone, Debug)]
pub struct Profile {
    /// In order: the scheduler reports only the first that fails.
    pub filters: Vec<Plugin>,
    /// Each with its weight.
    pub scorers: Vec<(Plugin, i64)>,
}

impl Default for Profile {
    /// Mirrors `getDefaultPlugins`.
    fn default() -> Profile {
        use Plugin::*;
        Profile {
            filters: vec![
                NodeUnschedulable,
                NodeName,
                TaintToleration,
                NodeAffinity,
                NodePorts,
                NodeResourcesFit,
                VolumeRestrictions,
                NodeVolumeLimits,
                VolumeBinding,
                VolumeZone,
                PodTopologySpread,
                InterPodAffinity,
            ],
            scorers: vec![
                (TaintToleration, 3),
                (NodeAffinity, 2),
                (PodTopologySpread, 2),
                (InterPodAffinity, 2),
                (NodeResourcesFit, 1),
                (NodeResourcesBalancedAllocation, 1),
                (ImageLocality, 1),
            ],
        }
    }
}

/// A cluster's profiles, by scheduler name.
#[derive(Clone, Debug, Default)]
pub struct Profiles {
    /// That of `default-scheduler`, which also stands in for a scheduler that we do not know.
    pub default: Profile,
    pub named: FxHashMap<Name, Profile>,
}

impl Profiles {
    pub fn of(&self, spec: &PodSpec) -> &Profile {
        spec.other_scheduler.and_then(|name| self.named.get(&name.item)).unwrap_or(&self.default)
    }
}
