//! What differs between Kubernetes releases, by name, so that no other code compares versions.

use super::spanned::Spanned;
use super::version::Version;

/// The oldest and the newest minor release that the engine follows.
const FOLLOWED: (u32, u32) = (31, 36);
/// The releases that the engine was recorded against, newest last.
const RECORDED: [(u32, u32); 4] = [(31, 4), (32, 0), (33, 4), (34, 3)];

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
    fn since(self) -> (u32, u32) {
        match self {
            Feature::NarrowedNodesInMessage | Feature::VolumeAttachmentsCount => (32, 0),
            Feature::BalancedAllocationSkipsRequestlessPods => (33, 0),
            Feature::NamespaceSelectorTriesNoLabels | Feature::SpreadLabelKeysMergedOnCreate => (34, 0),
            Feature::TaintUnnamedInMessage => (34, 3),
        }
    }
}

/// The features of one release.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// The cluster's release, placed at the node that gave it. `None` when nothing says.
    pub version: Option<Spanned<Version>>,
}

impl Features {
    /// A kubelet may lag behind the control plane but never lead it, so the newest is the best guess.
    pub fn new(asked: Option<Version>, kubelets: impl Iterator<Item = Spanned<Version>>) -> Features {
        Features { version: asked.map(Spanned::unwritten).or_else(|| kubelets.max_by_key(|version| version.item)) }
    }

    pub fn has(self, feature: Feature) -> bool {
        self.release() >= feature.since()
    }

    /// The minor and patch release that is answered as. Without a patch, it is the one that was recorded.
    fn release(self) -> (u32, u32) {
        let Some(version) = self.version else { return RECORDED[RECORDED.len() - 1] };
        let minor = version.minor.clamp(FOLLOWED.0, FOLLOWED.1);
        let recorded = RECORDED.iter().find(|recorded| recorded.0 == minor).map_or(0, |recorded| recorded.1);
        (minor, version.patch.filter(|_| minor == version.minor).unwrap_or(recorded))
    }
}
