//! What the nodes, and the nodes that pools could add, have between them.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::explanation::NodeLabels;
use crate::model::{Inventory, Name, Node, PodSpec, Requirement, Spanned, Taint};
use crate::scheduler::plugins::node_affinity::selects_node;
use crate::scheduler::plugins::taint_toleration::tolerates_node;
use crate::simulation::{Simulation, could_offer};

pub struct Fleet {
    inventory: Arc<Inventory>,
    pub nodes: Vec<Arc<Node>>,
    pub labels: NodeLabels,
    guessed_keys: FxHashSet<Name>,
    /// Each distinct taint, at its first appearance.
    pub taints: Vec<Spanned<Taint>>,
}

impl Fleet {
    pub fn new(simulation: &Simulation) -> Fleet {
        let inventory = simulation.admission.inventory.clone();
        let nodes = if inventory.is_cut_off { Vec::new() } else { simulation.fleet() };
        let labels = NodeLabels::new(nodes.iter());
        let of_pools = inventory.karpenter_pools.iter().flat_map(|pool| &pool.taints);
        let taints =
            nodes.iter().flat_map(|node| &node.taints).chain(of_pools).copied().unique_by(|taint| taint.item).collect();
        let guessed_keys = nodes.iter().flat_map(|node| node.guessed_labels.iter().copied()).collect();
        Fleet { inventory, nodes, labels, guessed_keys, taints }
    }

    /// False when the input describes no nodes, so that nothing can be said about them.
    pub fn is_known(&self) -> bool {
        !self.nodes.is_empty() || (!self.inventory.karpenter_pools.is_empty() && !self.inventory.is_cut_off)
    }

    /// Whether some node meets the requirement, or might for all that we know.
    pub fn may_meet(&self, requirement: &Requirement) -> bool {
        let key = requirement.key.item;
        if requirement.is_field {
            return self.nodes.iter().any(|node| requirement.accepts_node(node.name(), node.labels()));
        }
        requirement.is_unknown
            || (self.guessed_keys.contains(&key) && requirement.suits_some_platform())
            || self.labels.values(key).iter().any(|&value| requirement.accepts(Some(value)))
            || (self.labels.carriers(key) < self.nodes.len() && requirement.accepts(None))
            || could_offer(&self.inventory, requirement)
    }

    /// The nodes that the pod's own rules and tolerations allow, full or not.
    pub fn open_to<'a>(&'a self, spec: &'a PodSpec) -> impl Iterator<Item = &'a Arc<Node>> + Clone {
        self.nodes.iter().filter(|node| selects_node(spec, node) && tolerates_node(spec, node))
    }
}
