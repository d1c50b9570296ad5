//! What a plugin implements, and what it is told.

use std::sync::Arc;

use super::cluster::{BoundPod, Cluster};
use super::ids::NodeId;
use super::node_memo::Question;
use super::rejection::Rejection;
use crate::admission::{Doubt, Pod};

pub const MAX_SCORE: i64 = 100;

/// What a filter prepares itself from.
pub struct Setup<'a> {
    pub pod: &'a Arc<Pod>,
    pub cluster: &'a Cluster,
    /// Assume that whatever the input does not show is in the pod's favour, and record the doubt.
    pub is_lenient: bool,
    pub doubts: Vec<Doubt>,
}

/// A pod arrives on a node (`sign` 1) or leaves it (-1).
pub struct PodEvent<'a> {
    pub pod: &'a Pod,
    pub node: NodeId,
    pub sign: i64,
    /// Tried out for preemption or a nomination, where the scheduler counts pods a little
    /// differently.
    pub is_supposed: bool,
}

impl<'a> PodEvent<'a> {
    pub fn real(bound_pod: &'a BoundPod, sign: i64) -> PodEvent<'a> {
        PodEvent { pod: &bound_pod.pod, node: bound_pod.node, sign, is_supposed: false }
    }

    pub fn supposed(bound_pod: &'a BoundPod, sign: i64) -> PodEvent<'a> {
        PodEvent { is_supposed: true, ..PodEvent::real(bound_pod, sign) }
    }
}

/// A plugin's `Filter`, prepared for one pod.
pub trait Filter {
    /// Appends every reason for which the node refuses the pod.
    fn reject(&self, cluster: &Cluster, node: NodeId, found: &mut Vec<Rejection>);

    /// A filter that says yes keeps its own counts, and updates them in `observe`.
    fn depends_on_pods(&self) -> bool {
        false
    }

    fn observe(&mut self, _cluster: &Cluster, _event: &PodEvent<'_>) {}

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

/// `Filter::retain` for a filter that reads only a node's taints and its cordon.
pub fn retain_by_taints(filter: &impl Filter, cluster: &Cluster, nodes: &mut Vec<NodeId>) {
    let passes = cluster.by_taints(|node| {
        let mut found = Vec::new();
        filter.reject(cluster, node, &mut found);
        found.is_empty()
    });
    nodes.retain(|&node| passes(node));
}

/// A plugin's `Score`, prepared for one pod.
pub trait Scorer {
    /// Writes the raw score of each of `nodes`.
    fn score(&self, cluster: &Cluster, nodes: &[NodeId], scores: &mut [i64]);

    /// Brings raw scores into the range 0 to 100.
    fn normalize(&self, _scores: &mut [i64]) {}

    /// False when every node is sure to get the same score, so that placement can skip the work.
    fn can_tell_nodes_apart(&self) -> bool;

    /// Set if a node and its pods alone decide its score, which can then be remembered.
    fn question(&self) -> Option<Question> {
        None
    }

    fn observe(&mut self, _cluster: &Cluster, _event: &PodEvent<'_>) {}
}

/// Scores that are worked out ahead, one per node. Without a table, every node scores 0.
pub fn look_up(table: &[i64], nodes: &[NodeId], scores: &mut [i64]) {
    if table.is_empty() {
        return scores.fill(0);
    }
    for (score, &node) in scores.iter_mut().zip(nodes) {
        *score = table[node];
    }
}

/// Mirrors `DefaultNormalizeScore`.
pub fn scale_to_highest(scores: &mut [i64]) {
    let highest = scores.iter().copied().max().unwrap_or(0);
    if highest > 0 {
        for score in scores {
            *score = MAX_SCORE * *score / highest;
        }
    }
}

/// Refuses every node for one reason.
pub struct RefusesAll(pub Rejection);

impl Filter for RefusesAll {
    fn reject(&self, _: &Cluster, _: NodeId, found: &mut Vec<Rejection>) {
        found.push(self.0);
    }
}

pub fn boxed(filter: Option<impl Filter + 'static>) -> Option<Box<dyn Filter>> {
    filter.map(|filter| Box::new(filter) as Box<dyn Filter>)
}
