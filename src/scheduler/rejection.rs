//! Why a node refuses a pod, as data.

use super::claims::ClaimProblem;
use crate::model::{Name, Taint};

/// Holds nothing peculiar to one node, so nodes that fail alike have equal rejections.
/// Indexes point into the pod's own lists: `spec.spread`, `spec.pod_terms`, `claims` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rejection {
    Cordoned,
    OtherNodeNamed,
    OperatingSystem,
    Taint(Taint),
    Selector {
        entry: usize,
        has_key: bool,
    },
    /// A failing requirement of the required term that comes closest to matching.
    Affinity {
        term: usize,
        requirement: usize,
        has_key: bool,
    },
    /// Required node affinity has no term that could match anything.
    NoUsableTerm,
    Port {
        port: usize,
    },
    TooManyPods,
    Resource {
        name: Name,
        exceeds_node: bool,
    },
    DiskInUse {
        volume: usize,
    },
    ClaimInUse {
        claim: usize,
    },
    AttachLimit {
        driver: Name,
    },
    /// The claim is unusable on every node.
    Claim {
        claim: usize,
        problem: ClaimProblem,
    },
    VolumeAffinity {
        claim: usize,
    },
    SelectedOtherNode {
        claim: usize,
    },
    NoVolume {
        claim: usize,
    },
    OutsideClassTopology {
        claim: usize,
    },
    NoStorage {
        claim: usize,
    },
    VolumeZone {
        claim: usize,
        key: Name,
    },
    SpreadKeyMissing {
        constraint: usize,
    },
    Skew {
        constraint: usize,
    },
    AffinityKeyMissing {
        term: usize,
    },
    AffinityUnmet {
        term: usize,
    },
    AntiAffinity {
        term: usize,
    },
    /// A running pod's anti-affinity forbids this one.
    Repelled {
        key: Name,
    },
}

impl Rejection {
    /// kube-scheduler's name for the plugin that says so.
    pub fn plugin(self) -> &'static str {
        use Rejection::*;
        match self {
            Cordoned => "NodeUnschedulable",
            OtherNodeNamed | OperatingSystem => "NodeName",
            Taint(_) => "TaintToleration",
            Selector { .. } | Affinity { .. } | NoUsableTerm => "NodeAffinity",
            Port { .. } => "NodePorts",
            TooManyPods | Resource { .. } => "NodeResourcesFit",
            DiskInUse { .. } | ClaimInUse { .. } | Claim { problem: ClaimProblem::Missing, .. } => "VolumeRestrictions",
            AttachLimit { .. } => "NodeVolumeLimits",
            VolumeZone { .. } | Claim { problem: ClaimProblem::MissingVolume, .. } => "VolumeZone",
            Claim { .. }
            | VolumeAffinity { .. }
            | SelectedOtherNode { .. }
            | NoVolume { .. }
            | OutsideClassTopology { .. }
            | NoStorage { .. } => "VolumeBinding",
            SpreadKeyMissing { .. } | Skew { .. } => "PodTopologySpread",
            AffinityKeyMissing { .. } | AffinityUnmet { .. } | AntiAffinity { .. } | Repelled { .. } => {
                "InterPodAffinity"
            }
        }
    }

    /// A word or two, for tallies and grids.
    pub fn kind(self) -> &'static str {
        use Rejection::*;
        match self {
            Cordoned => "cordon",
            OtherNodeNamed | OperatingSystem => "nodeName",
            Taint(_) => "taint",
            Selector { .. } | Affinity { .. } | NoUsableTerm => "labels",
            Port { .. } => "host port",
            TooManyPods => "pod slots",
            Resource { name, .. } => name.as_str(),
            SpreadKeyMissing { .. } | Skew { .. } => "spread",
            AffinityKeyMissing { .. } | AffinityUnmet { .. } => "pod affinity",
            AntiAffinity { .. } | Repelled { .. } => "anti-affinity",
            _ => "volume",
        }
    }

    /// Whether evicting pods from the node could lift it.
    pub fn is_resolvable(self) -> bool {
        use Rejection::*;
        match self {
            Resource { exceeds_node, .. } => !exceeds_node,
            Port { .. } | TooManyPods | DiskInUse { .. } | ClaimInUse { .. } | AttachLimit { .. } => true,
            Skew { .. } | AntiAffinity { .. } | Repelled { .. } => true,
            _ => false,
        }
    }

    /// Whether it follows from where other pods went, rather than from the pod and the node alone.
    pub fn depends_on_other_pods(self) -> bool {
        use Rejection::*;
        self.is_resolvable() || matches!(self, AffinityUnmet { .. } | VolumeAffinity { .. } | NoVolume { .. })
    }

    /// Of a node's rejections, those that the scheduler reports: it stops at the first plugin that fails.
    pub fn reported(all: &[Rejection]) -> &[Rejection] {
        let Some(first) = all.first() else { return all };
        let gives_several = matches!(first.plugin(), "NodeResourcesFit" | "VolumeBinding");
        let count =
            if gives_several { all.iter().take_while(|next| next.plugin() == first.plugin()).count() } else { 1 };
        &all[..count]
    }
}
