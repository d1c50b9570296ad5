//! What the nodes, and the nodes that pools could add, have between them.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Inventory, Name, Node, PodSpec, Requirement, Spanned, Taint};
use crate::scheduler::plugins::node_affinity::selects_node;
use crate::scheduler::plugins::taint_toleration::tolerates_node;
use crate::simulation::{Simulation, could_offer};

pub struct Fleet {
    inventory: Arc<Inventory>,
    pub nodes: Vec<Arc<Node>>,
    /// For each label key, how many nodes carry it and with which values.
    labels: FxHashMap<Name, (usize, FxHashSet<Name>)>,
    guessed_keys: FxHashSet<Name>,
    /// Each distinct taint, at its first appearance.
    pub taints: Vec<Spanned<Taint>>,
}

impl Fleet {
    pub fn new(simulation: &Simulation) -> Fleet {
        let inventory = simulation.admission.inventory.clone();
        let nodes = if inventory.is_cut_off { Vec::new() } else { simulation.fleet() };
        let mut labels: FxHashMap<Name, (usize, FxHashSet<Name>)> = FxHashMap::default();
        for label in nodes.iter().flat_map(|node| node.labels().iter()) {
            let (count, values) = labels.entry(label.key).or_default();
            *count += 1;
            values.insert(label.value);
        }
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

    pub fn carriers(&self, key: Name) -> usize {
        self.labels.get(&key).map_or(0, |&(count, _)| count)
    }

    pub fn values(&self, key: Name) -> impl Iterator<Item = Name> {
        self.labels.get(&key).into_iter().flat_map(|(_, values)| values.iter().copied())
    }

    /// Whether some node meets the requirement, or might for all that we know.
    pub fn may_meet(&self, requirement: &Requirement) -> bool {
        let key = requirement.key.item;
        if requirement.is_field {
            return self.nodes.iter().any(|node| requirement.accepts_node(node.name(), node.labels()));
        }
        requirement.is_unknown
            || self.guessed_keys.contains(&key)
            || self.values(key).any(|value| requirement.accepts(Some(value)))
            || (self.carriers(key) < self.nodes.len() && requirement.accepts(None))
            || could_offer(&self.inventory, requirement)
    }

    /// The nodes that the pod's own rules and tolerations allow, full or not.
    pub fn open_to<'a>(&'a self, spec: &'a PodSpec) -> impl Iterator<Item = &'a Arc<Node>> + Clone {
        self.nodes.iter().filter(|node| selects_node(spec, node) && tolerates_node(spec, node))
    }
}
