//! Turns typed rejections into reasons that name both sides, and groups the nodes that fail alike.

mod absent_resource;
mod agents;
mod claims;
mod device_survey;
mod devices;
mod labels;
mod neighbours;
mod node_labels;
mod platforms;
pub mod pools;
mod profiles;
mod refusal;
mod resources;
pub mod spelling;
mod taints;
pub mod text;
mod volumes;

use std::cell::OnceCell;

pub use absent_resource::meant_resource;
pub use claims::{absent_driver, claim_testimony, is_made_with_pod, meant_claim};
pub use node_labels::NodeLabels;
pub use platforms::applicant;
pub use refusal::{MoreNodes, Refusal, Row, group_title};
pub use taints::near_toleration;

use crate::admission::Pod;
use crate::model::Node;
use crate::scheduler::devices::Demand;
use crate::scheduler::plugins::pod_topology_spread::HardConstraint;
use crate::scheduler::{Cluster, NodeId, Rejection};
use crate::source::Span;

/// A place in the input, and a few words about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub span: Span,
    pub text: String,
}

impl Mark {
    pub fn new(span: Span, text: impl Into<String>) -> Mark {
        Mark { span, text: text.into() }
    }
}

/// One rejection, in words.
#[derive(Clone, Debug)]
pub struct Reason {
    pub rejection: Rejection,
    pub text: String,
    /// The pod's side, then each step to the cluster's side.
    pub marks: Vec<Mark>,
    /// The cluster's side, to cite after the text.
    pub evidence: Option<Span>,
    pub advice: String,
    /// For a resource, the most that any of the nodes could give.
    pub room: Option<i64>,
    /// How much would have to change; the nodes with the lowest sum are the nearest miss.
    pub distance: u32,
}

impl Reason {
    pub fn is_slip(&self) -> bool {
        self.distance == distance::SLIP
    }
}

/// Typical distances, from a slip of the pen to a different machine.
mod distance {
    pub const SLIP: u32 = 1;
    pub const PASSING: u32 = 2;
    pub const CROWDED: u32 = 3;
    pub const INTENDED: u32 = 4;
    pub const UNRELATED: u32 = 5;
    pub const HARDWARE: u32 = 7;
}

/// A reason under construction.
struct Draft {
    text: String,
    marks: Vec<Mark>,
    evidence: Option<Span>,
    advice: String,
    room: Option<i64>,
    distance: u32,
}

impl Draft {
    fn new(text: impl Into<String>, distance: u32) -> Draft {
        Draft { text: text.into(), marks: Vec::new(), evidence: None, advice: String::new(), room: None, distance }
    }

    fn mark(mut self, span: Span, text: impl Into<String>) -> Draft {
        self.marks.extend(span.is_written().then(|| Mark::new(span, text)));
        self
    }

    /// Marks the cluster's side. The first such place is cited.
    fn evidence(mut self, span: Span, text: impl Into<String>) -> Draft {
        self.evidence = self.evidence.or(span.is_written().then_some(span));
        self.mark(span, text)
    }

    fn advise(self, advice: impl Into<String>) -> Draft {
        Draft { advice: advice.into(), ..self }
    }
}

/// Puts one pod's rejections into words, against the cluster as it was when the pod was judged.
pub struct Wording<'a> {
    pod: &'a Pod,
    cluster: &'a Cluster,
    spreads: Vec<OnceCell<HardConstraint>>,
    demand: OnceCell<Demand>,
}

impl<'a> Wording<'a> {
    pub fn new(pod: &'a Pod, cluster: &'a Cluster) -> Wording<'a> {
        Wording {
            pod,
            cluster,
            spreads: pod.spec.spread.iter().map(|_| OnceCell::new()).collect(),
            demand: OnceCell::new(),
        }
    }

    /// `nodes` all have this rejection, and are not empty.
    pub fn reason(&self, rejection: Rejection, nodes: &[NodeId]) -> Reason {
        use Rejection::*;
        let draft = match rejection {
            Cordoned => self.cordon(nodes),
            Taint(taint) => self.taint(&taint, nodes),
            OtherNodeNamed => self.other_node_named(),
            OperatingSystem => self.operating_system(nodes),
            NotOffered => Draft::new("its pool makes no such node", distance::INTENDED),
            Selector { entry, .. } => self.selector(entry, nodes),
            Affinity { term, requirement, .. } => self.affinity(term, requirement, nodes),
            NoUsableTerm => self.no_usable_term(),
            Port { port } => self.port(port, nodes),
            TooManyPods => self.too_many_pods(nodes),
            Resource { name, exceeds_node } => self.resource(name, exceeds_node, nodes),
            DiskInUse { volume } => self.disk_in_use(volume, nodes),
            ClaimInUse { claim } => self.claim_in_use(claim),
            AttachLimit { driver } => self.attach_limit(driver, nodes),
            Claim { claim, problem } => self.unusable_claim(claim, problem),
            VolumeAffinity { claim } => self.volume_affinity(claim, nodes),
            VolumeZone { claim, key } => self.volume_zone(claim, key, nodes),
            SelectedOtherNode { claim } => self.selected_other_node(claim),
            NoVolume { claim } => self.no_volume(claim),
            OutsideClassTopology { claim } => self.outside_class_topology(claim, nodes),
            NoStorage { claim } => self.no_storage(claim),
            SpreadKeyMissing { constraint } => {
                self.whose_spread(self.spread_key_missing(constraint, nodes), constraint)
            }
            Skew { constraint } => self.whose_spread(self.skew(constraint, nodes), constraint),
            AffinityKeyMissing { term } => self.affinity_key_missing(term, nodes),
            AffinityUnmet { term } => self.affinity_unmet(term),
            AntiAffinity { term } => self.anti_affinity(term, nodes),
            Repelled { key } => self.repelled(key, nodes),
            Devices(problem) => self.devices(problem, nodes),
            AddedAffinity { failed, .. } => self.added_affinity(failed, nodes),
            Unprepared(plugin) => self.unprepared(plugin),
            NoProfile => self.no_profile(),
        };
        let Draft { text, marks, evidence, advice, room, distance } = draft;
        Reason { rejection, text, marks, evidence, advice, room, distance }
    }

    fn first(&self, nodes: &[NodeId]) -> &'a Node {
        self.cluster.node(nodes[0])
    }
}
