//! Lookup tables over the nodes, built on first use and shared until a node changes.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::ids::NodeId;
use super::node_set::NodeSet;
use crate::model::{Label, Name, Node, Taint};

/// A simulation may ask for ever new ones.
const MOST_NODE_SETS: usize = 1024;

/// The nodes, divided into domains by their value for one label.
#[derive(Debug)]
pub struct Topology {
    pub key: Name,
    /// The label's value in each domain.
    pub values: Vec<Name>,
    /// No two nodes share a value, as with hostnames.
    pub is_per_node: bool,
    domains: Vec<Option<u32>>,
}

impl Topology {
    fn new<'a>(key: Name, nodes: impl Iterator<Item = &'a Node>) -> Topology {
        let mut values = Vec::new();
        let mut known = FxHashMap::default();
        let mut domain_of = |value: Name| {
            *known.entry(value).or_insert_with(|| {
                values.push(value);
                values.len() as u32 - 1
            })
        };
        let domains: Vec<_> =
            nodes.map(|node| node.labels().get(key).map(&mut domain_of)).collect();
        let is_per_node = domains.iter().flatten().count() == values.len();
        Topology { key, values, is_per_node, domains }
    }

    fn with_node(&self, node: &Node) -> Topology {
        let mut values = self.values.clone();
        let mut domains = self.domains.clone();
        let domain = node.labels().get(self.key).map(|value| {
            if let Some(domain) = values.iter().position(|&known| known == value) {
                return domain as u32;
            }
            values.push(value);
            values.len() as u32 - 1
        });
        domains.push(domain);
        let joins_a_domain = domain.is_some() && values.len() == self.values.len();
        let is_per_node = self.is_per_node && !joins_a_domain;
        Topology { key: self.key, values, is_per_node, domains }
    }

    /// `None` for a node without the label.
    pub fn domain(&self, node: NodeId) -> Option<usize> {
        self.domains[node].map(|domain| domain as usize)
    }
}

/// A number for each domain of a topology.
#[derive(Clone, Debug)]
pub struct DomainCounts {
    pub topology: Arc<Topology>,
    pub counts: Vec<i64>,
}

impl DomainCounts {
    pub fn new(topology: Arc<Topology>) -> DomainCounts {
        DomainCounts { counts: vec![0; topology.values.len()], topology }
    }

    /// Returns whether the node is in any domain.
    pub fn add(&mut self, node: NodeId, amount: i64) -> bool {
        let Some(domain) = self.topology.domain(node) else { return false };
        self.counts[domain] += amount;
        true
    }

    /// Whether the node is in a domain whose count is above zero.
    pub fn has_any_at(&self, node: NodeId) -> bool {
        self.at(node).is_some_and(|count| count > 0)
    }

    /// Keeps the nodes that are in a domain whose count is at most `most`.
    pub fn retain_up_to(&self, most: i64, nodes: &mut Vec<NodeId>) {
        let domains = self.topology.domains.as_slice();
        let counts = self.counts.as_slice();
        nodes.retain(|&node| domains[node].is_some_and(|domain| counts[domain as usize] <= most));
    }

    pub fn at(&self, node: NodeId) -> Option<i64> {
        self.topology.domain(node).map(|domain| self.counts[domain])
    }
}

/// The nodes, divided by their taints and their cordon.
#[derive(Clone, Debug, Default)]
pub(super) struct TaintClasses {
    /// The first node of each class.
    pub samples: Vec<NodeId>,
    pub of_node: Vec<u32>,
    known: FxHashMap<(bool, Vec<Taint>), u32>,
}

impl TaintClasses {
    fn push(&mut self, node: &Node) {
        let key = (node.cordon.is_some(), node.taints.iter().map(|taint| taint.item).collect());
        let new_class = self.samples.len() as u32;
        let class = *self.known.entry(key).or_insert(new_class);
        if class == new_class {
            self.samples.push(self.of_node.len());
        }
        self.of_node.push(class);
    }
}

/// For each image, the nodes that hold it and its size there.
type ImageHolders = FxHashMap<Name, Vec<(NodeId, i64)>>;

/// The tables that follow from the nodes alone, whatever pods they hold.
#[derive(Debug, Default)]
pub(super) struct NodeFacts {
    topologies: RwLock<FxHashMap<Name, Arc<Topology>>>,
    taint_classes: OnceLock<TaintClasses>,
    images: Arc<OnceLock<ImageHolders>>,
    has_unknowns: OnceLock<bool>,
    sets: RwLock<FxHashMap<Vec<NodeId>, Arc<NodeSet>>>,
}

impl NodeFacts {
    /// What is known so far, with one more node.
    /// Copying the tables is far cheaper than building them again.
    pub fn with_node(&self, node: &Node) -> NodeFacts {
        let topologies = self.topologies.read().unwrap_or_else(PoisonError::into_inner);
        let topologies =
            topologies.iter().map(|(&key, topology)| (key, Arc::new(topology.with_node(node))));
        let mut taint_classes = self.taint_classes.clone();
        if let Some(classes) = taint_classes.get_mut() {
            classes.push(node);
        }
        let images = if node.images.is_empty() { self.images.clone() } else { Arc::default() };
        let topologies = RwLock::new(topologies.collect());
        NodeFacts { topologies, taint_classes, images, ..NodeFacts::default() }
    }

    /// What still holds once a node has been replaced. A cordon leaves nearly all.
    pub fn with_replacement(&self, old: &Node, new: &Node) -> NodeFacts {
        let mut facts = NodeFacts::default();
        let pair = |label: &Label| (label.key, label.value);
        if old.labels().iter().map(pair).eq(new.labels().iter().map(pair)) {
            let topologies = self.topologies.read().unwrap_or_else(PoisonError::into_inner);
            facts.topologies = RwLock::new(topologies.clone());
        }
        if old.images == new.images {
            facts.images = self.images.clone();
        }
        facts
    }

    pub fn has_unknowns<'a>(&self, mut nodes: impl Iterator<Item = &'a Node>) -> bool {
        let is_open = |node: &Node| node.is_size_partial || !node.unknowns.is_empty();
        *self.has_unknowns.get_or_init(|| nodes.any(is_open))
    }

    pub fn set(&self, ids: &[NodeId], make: impl FnOnce() -> NodeSet) -> Arc<NodeSet> {
        let mut sets = self.sets.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = sets.get(ids) {
            return known.clone();
        }
        if sets.len() >= MOST_NODE_SETS {
            sets.clear();
        }
        sets.entry(ids.to_vec()).or_insert(make().into()).clone()
    }

    pub fn taint_classes<'a>(&self, nodes: impl Iterator<Item = &'a Node>) -> &TaintClasses {
        self.taint_classes.get_or_init(|| {
            let mut classes = TaintClasses::default();
            for node in nodes {
                classes.push(node);
            }
            classes
        })
    }

    pub fn topology<'a>(&self, key: Name, nodes: impl Iterator<Item = &'a Node>) -> Arc<Topology> {
        if let Some(known) =
            self.topologies.read().unwrap_or_else(PoisonError::into_inner).get(&key)
        {
            return known.clone();
        }
        let built = Arc::new(Topology::new(key, nodes));
        self.topologies.write().unwrap_or_else(PoisonError::into_inner).insert(key, built.clone());
        built
    }

    pub fn image_holders<'a>(
        &self,
        image: Name,
        nodes: impl Iterator<Item = &'a Node>,
    ) -> &[(NodeId, i64)] {
        let images = self.images.get_or_init(|| {
            let mut images = ImageHolders::default();
            for (id, node) in nodes.enumerate() {
                for &(name, size) in &node.images {
                    let holders = images.entry(name).or_default();
                    // A node counts once, even if it lists a name twice.
                    if holders.last().is_none_or(|&(last, _)| last != id) {
                        holders.push((id, size));
                    }
                }
            }
            images
        });
        images.get(&image).map_or(&[], Vec::as_slice)
    }
}
