//! What differs between Kubernetes releases, by name, so that no other code compares versions.

use super::spanned::Spanned;
use super::version::Version;
use super::well_known::{REGION, ZONE};

/// The oldest and the newest minor release that the engine follows.
const FOLLOWED: (u32, u32) = (31, 36);
/// The releases that the engine was recorded against, newest last.
const RECORDED: [(u32, u32); 4] = [(31, 4), (32, 3), (33, 4), (34, 3)];

/// A behaviour that some release brought in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// The scheduler's message counts the nodes that node affinity ruled out by name.
    NarrowedNodesInMessage,
    /// A VolumeAttachment uses up an attach slot even when no pod mounts its volume.
    VolumeAttachmentsCount,
    /// Scoring counts a running pod's sidecars beside its containers, not as init containers.
    SidecarsCountInScores,
    BalancedAllocationSkipsRequestlessPods,
    /// A pod that is being resized holds the larger of its old and its new requests.
    ResizingInPlace,
    /// The scheduler's message no longer speaks of a "volume node affinity conflict".
    VolumeAffinityReworded,
    ReadWriteOncePodReworded,
    PodLevelResources,
    DeviceClaims,
    SidecarPortsCount,
    /// The incoming pod's namespace selector is also tried on no labels, so a purely negative one
    /// takes all.
    NamespaceSelectorTriesNoLabels,
    /// The API server merges a spread constraint's `matchLabelKeys` into its selector.
    SpreadLabelKeysMergedOnCreate,
    /// The scheduler's message no longer says which taint.
    TaintUnnamedInMessage,
    /// An earlier entry of `firstAvailable` scores better.
    AlternativeDevicesScored,
    /// A request for a count of devices passes over pools that are incomplete or invalid.
    UnusablePoolsSkipped,
    /// The allocator no longer slips back to the first entry of `firstAvailable` after one device
    /// of a later `All`.
    AllDevicesKeepTheirAlternative,
    BalancedAllocationScoresTheChange,
    ImageVolumesScored,
    DevicesAsExtendedResources,
    /// A pool's slices count towards its being complete, whichever nodes they reach.
    PoolsSpanNodes,
    /// Binding copies the node's zone and region labels to the pod.
    PodTopologyLabels,
    /// Devices draw on the counters of their pool.
    PartitionableDevices,
    /// Claims take shares of a device's capacities, and may want distinct attributes.
    ConsumableCapacity,
    /// Pools with binding conditions are tried last, and `bindsToNode` ties a claim to its node.
    DeviceBindingConditions,
    NodeDeclaredFeatures,
    /// As `ResizingInPlace`, for pod-level requests.
    PodLevelResize,
    /// A suspended Job's resources may change, and its placement even after a first start.
    MutableSuspendedJobs,
}

impl Feature {
    /// The minor and patch release that first has it.
    fn since(self) -> (u32, u32) {
        match self {
            Feature::NarrowedNodesInMessage | Feature::VolumeAttachmentsCount => (32, 0),
            Feature::SidecarsCountInScores => (32, 0),
            Feature::BalancedAllocationSkipsRequestlessPods => (33, 0),
            Feature::ResizingInPlace | Feature::VolumeAffinityReworded => (33, 0),
            Feature::ReadWriteOncePodReworded | Feature::SidecarPortsCount => (34, 0),
            Feature::PodLevelResources | Feature::DeviceClaims => (34, 0),
            Feature::NamespaceSelectorTriesNoLabels | Feature::SpreadLabelKeysMergedOnCreate => {
                (34, 0)
            }
            Feature::TaintUnnamedInMessage => (34, 3),
            Feature::AlternativeDevicesScored | Feature::UnusablePoolsSkipped => (35, 0),
            Feature::BalancedAllocationScoresTheChange | Feature::ImageVolumesScored => (36, 0),
            Feature::AllDevicesKeepTheirAlternative | Feature::DevicesAsExtendedResources => {
                (36, 0)
            }
            Feature::PoolsSpanNodes | Feature::PodTopologyLabels => (35, 0),
            Feature::PartitionableDevices | Feature::ConsumableCapacity => (36, 0),
            Feature::DeviceBindingConditions | Feature::NodeDeclaredFeatures => (36, 0),
            Feature::PodLevelResize | Feature::MutableSuspendedJobs => (36, 0),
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
    /// A kubelet may lag behind the control plane but never lead it, so the newest is the best
    /// guess.
    pub fn new(
        asked: Option<Version>,
        kubelets: impl Iterator<Item = Spanned<Version>>,
    ) -> Features {
        let version = match asked {
            Some(asked) => Some(Spanned::unwritten(asked)),
            None => kubelets.max_by_key(|version| version.item),
        };
        Features { version }
    }

    pub fn has(self, feature: Feature) -> bool {
        self.release() >= feature.since()
    }

    /// The keys of the labels that a pod gets from its node.
    pub fn labels_from_node(self) -> &'static [&'static str] {
        if self.has(Feature::PodTopologyLabels) { &[ZONE, REGION] } else { &[] }
    }

    /// The cluster's own minor release, which may lie outside those that are followed.
    pub fn minor(self) -> Option<u32> {
        self.version.map(|version| version.minor)
    }

    /// Before 1.19, a budget held Pending pods too. That is older than any modelled release.
    pub fn budgets_hold_pending_pods(self) -> bool {
        self.minor().is_some_and(|minor| minor < 19)
    }

    /// Before 1.26, nothing acted on the taint `out-of-service` by default.
    pub fn has_out_of_service_taint(self) -> bool {
        self.minor().is_none_or(|minor| minor >= 26)
    }

    /// Before 1.26, the API server dropped a spread constraint's two policies by default.
    pub fn has_node_inclusion_policies(self) -> bool {
        self.minor().is_none_or(|minor| minor >= 26)
    }

    /// The minor release that is answered as instead, when the cluster's is not followed.
    pub fn stand_in(self) -> Option<u32> {
        let (nearest, _) = self.release();
        if self.minor()? == nearest { None } else { Some(nearest) }
    }

    /// The cluster's own release in three parts, as helm's `--kube-version` takes it.
    pub fn full_version(self) -> String {
        let patch = self.version.and_then(|version| version.patch).unwrap_or(0);
        format!("1.{}.{patch}", self.minor().unwrap_or(self.release().0))
    }

    /// The minor and patch release that is answered as. Without a patch, it is the one that was
    /// recorded.
    fn release(self) -> (u32, u32) {
        let Some(version) = self.version else { return RECORDED[RECORDED.len() - 1] };
        let minor = version.minor.clamp(FOLLOWED.0, FOLLOWED.1);
        if minor == version.minor
            && let Some(patch) = version.patch
        {
            return (minor, patch);
        }
        let recorded = RECORDED.iter().find(|&&(recorded, _)| recorded == minor);
        (minor, recorded.map_or(0, |&(_, patch)| patch))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_release_answers_and_helm_is_told_the_real_one() {
        let rows = [
            (None, (34, 3), None, "1.34.0"),
            (Some("1.33"), (33, 4), None, "1.33.0"),
            (Some("v1.34.1-eks-1"), (34, 1), None, "1.34.1"),
            (Some("1.28.9"), (31, 4), Some(31), "1.28.9"),
            (Some("1.40"), (36, 0), Some(36), "1.40.0"),
        ];
        for (asked, release, stand_in, full) in rows {
            let features =
                Features::new(asked.map(|text| text.parse().unwrap()), std::iter::empty());
            assert_eq!(
                (features.release(), features.stand_in(), &*features.full_version()),
                (release, stand_in, full)
            );
        }
    }
}
