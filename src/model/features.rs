//! What differs between Kubernetes releases, by name, so that no other code compares versions.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    minor: u32,
    patch: u32,
}

/// The release that the engine was recorded against.
const RECORDED: Version = Version { minor: 34, patch: 3 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// The scheduler's message counts the nodes that node affinity ruled out by name.
    NarrowedNodesInMessage,
    /// A VolumeAttachment uses up an attach slot even when no pod mounts its volume.
    VolumeAttachmentsCount,
    BalancedAllocationSkipsRequestlessPods,
    /// The incoming pod's namespace selector is also tried on no labels, so a purely negative one takes all.
    NamespaceSelectorTriesNoLabels,
    /// The API server merges a spread constraint's `matchLabelKeys` into its selector.
    SpreadLabelKeysMergedOnCreate,
    /// The scheduler's message no longer says which taint.
    TaintUnnamedInMessage,
}

impl Feature {
    fn since(self) -> Version {
        let (minor, patch) = match self {
            Feature::NarrowedNodesInMessage | Feature::VolumeAttachmentsCount => (32, 0),
            Feature::BalancedAllocationSkipsRequestlessPods => (33, 0),
            Feature::NamespaceSelectorTriesNoLabels | Feature::SpreadLabelKeysMergedOnCreate => (34, 0),
            Feature::TaintUnnamedInMessage => (34, 3),
        };
        Version { minor, patch }
    }
}

/// The features of one release.
#[derive(Clone, Copy, Debug)]
pub struct Features(Version);

impl Features {
    pub fn has(self, feature: Feature) -> bool {
        self.0 >= feature.since()
    }
}

impl Default for Features {
    fn default() -> Features {
        Features(RECORDED)
    }
}
