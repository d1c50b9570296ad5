//! One file per kube-scheduler plugin, under its own name, and the registry that orders them.

pub mod balanced_allocation;
pub mod image_locality;
pub mod inter_pod_affinity;
pub mod node_affinity;
pub mod node_ports;
pub mod node_resources_fit;
pub mod node_unschedulable;
pub mod node_volume_limits;
pub mod pod_topology_spread;
pub mod taint_toleration;
pub mod volume_binding;
pub mod volume_restrictions;
pub mod volume_zone;

use std::sync::Arc;

use super::claims::{ClaimState, claim_state};
use super::cluster::{Cluster, NodeId, Resident};
use super::rejection::Rejection;
use crate::admission::{Doubt, Pod};

pub const MAX_SCORE: i64 = 100;

/// The filters that have something to check for this pod, in the scheduler's order.
pub(super) fn filters(setup: &mut Setup<'_>) -> Vec<Box<dyn Filter>> {
    let claims: Vec<ClaimState> =
        setup.pod.claims.iter().map(|used| claim_state(setup.pod, used, setup.cluster)).collect();
    let filters = [
        boxed(node_unschedulable::NodeUnschedulable::prepare(setup)),
        boxed(taint_toleration::TaintToleration::prepare(setup)),
        boxed(node_affinity::NodeAffinity::prepare(setup)),
        boxed(node_ports::NodePorts::prepare(setup)),
        boxed(Some(node_resources_fit::NodeResourcesFit::prepare(setup))),
        boxed(volume_restrictions::VolumeRestrictions::prepare(setup)),
        boxed(node_volume_limits::NodeVolumeLimits::prepare(setup)),
        boxed(volume_binding::VolumeBinding::prepare(setup, &claims)),
        boxed(volume_zone::VolumeZone::prepare(&claims)),
        boxed(pod_topology_spread::PodTopologySpread::prepare(setup)),
        boxed(inter_pod_affinity::InterPodAffinity::prepare(setup)),
    ];
    filters.into_iter().flatten().collect()
}

pub(super) fn scorers(pod: &Arc<Pod>, cluster: &Cluster) -> Vec<Box<dyn Scorer>> {
    vec![
        Box::new(taint_toleration::PreferNoSchedule::prepare(pod, cluster)),
        Box::new(node_affinity::PreferredNodes::prepare(pod, cluster)),
        Box::new(pod_topology_spread::SoftSpread::prepare(pod, cluster)),
        Box::new(inter_pod_affinity::PreferredPods::prepare(pod, cluster)),
        Box::new(node_resources_fit::LeastAllocated::prepare(pod, cluster)),
        Box::new(balanced_allocation::BalancedAllocation::prepare(pod, cluster)),
        Box::new(image_locality::ImageLocality::prepare(pod, cluster)),
    ]
}

pub(super) fn boxed(filter: Option<impl Filter + 'static>) -> Option<Box<dyn Filter>> {
    filter.map(|filter| Box::new(filter) as Box<dyn Filter>)
}

/// What a filter prepares itself from.
pub struct Setup<'a> {
    pub pod: &'a Arc<Pod>,
    pub cluster: &'a Cluster,
    /// Assume that whatever the input does not show is in the pod's favour, and record the doubt.
    pub is_lenient: bool,
    pub doubts: Vec<Doubt>,
}

/// A pod arrives on a node (`sign` 1) or leaves it (-1).
pub struct Change<'a> {
    pub pod: &'a Pod,
    pub node: NodeId,
    pub sign: i64,
    /// Tried out for preemption or a nomination, where the scheduler counts pods a little differently.
    pub is_supposed: bool,
}

impl<'a> Change<'a> {
    pub fn real(resident: &'a Resident, sign: i64) -> Change<'a> {
        Change { pod: &resident.pod, node: resident.node, sign, is_supposed: false }
    }

    pub fn supposed(resident: &'a Resident, sign: i64) -> Change<'a> {
        Change { is_supposed: true, ..Change::real(resident, sign) }
    }
}

pub trait Filter {
    /// Appends every reason for which the node refuses the pod.
    fn reject(&self, cluster: &Cluster, node: NodeId, found: &mut Vec<Rejection>);

    /// A filter that says yes keeps its own counts, and updates them in `observe`.
    fn depends_on_pods(&self) -> bool {
        false
    }

    fn observe(&mut self, _cluster: &Cluster, _change: &Change<'_>) {}

    /// Keeps the nodes that pass: one dynamic call for all nodes instead of one each.
    fn retain(&self, cluster: &Cluster, nodes: &mut Vec<NodeId>) {
        let mut found = Vec::new();
        nodes.retain(|&node| {
            found.clear();
            self.reject(cluster, node, &mut found);
            found.is_empty()
        });
    }
}

pub trait Scorer {
    fn name(&self) -> &'static str;

    fn weight(&self) -> i64;

    /// Writes the raw score of each of `nodes`.
    fn score(&self, nodes: &[NodeId], scores: &mut [i64]);

    /// Brings raw scores into the range 0 to 100.
    fn normalize(&self, _scores: &mut [i64]) {}

    /// False when every node is sure to get the same score, so that placement can skip the work.
    fn can_tell_nodes_apart(&self) -> bool;

    fn observe(&mut self, _cluster: &Cluster, _change: &Change<'_>) {}
}

/// Scores that are worked out ahead, one per node.
fn look_up(table: &[i64], nodes: &[NodeId], scores: &mut [i64]) {
    scores.iter_mut().zip(nodes).for_each(|(score, &node)| *score = table[node]);
}

fn scale_to_highest(scores: &mut [i64]) {
    if let Some(highest) = scores.iter().copied().max().filter(|&highest| highest > 0) {
        scores.iter_mut().for_each(|score| *score = MAX_SCORE * *score / highest);
    }
}
