//! Lookup tables over the nodes, built on first use and shared until a node changes.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::ids::NodeId;
use crate::model::{Name, Node};

/// The nodes, divided into domains by their value for one label.
#[derive(Debug)]
pub struct Topology {
    pub key: Name,
    /// The label's value in each domain.
    pub values: Vec<Name>,
    domains: Vec<Option<u32>>,
}

impl Topology {
    fn new<'a>(key: Name, nodes: impl Iterator<Item = &'a Node>) -> Topology {
        let (mut values, mut known) = (Vec::new(), FxHashMap::default());
        let mut domain_of = |value: Name| {
            *known.entry(value).or_insert_with(|| {
                values.push(value);
                values.len() as u32 - 1
            })
        };
        let domains = nodes.map(|node| node.labels().get(key).map(&mut domain_of)).collect();
        Topology { key, values, domains }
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
        self.topology.domain(node).map(|domain| self.counts[domain] += amount).is_some()
    }

    pub fn at(&self, node: NodeId) -> Option<i64> {
        self.topology.domain(node).map(|domain| self.counts[domain])
    }
}

#[derive(Debug, Default)]
pub(super) struct NodeFacts {
    ids: OnceLock<FxHashMap<Name, NodeId>>,
    topologies: RwLock<FxHashMap<Name, Arc<Topology>>>,
    images: OnceLock<FxHashMap<Name, Vec<(NodeId, i64)>>>,
}

impl NodeFacts {
    pub fn id_of<'a>(&self, name: Name, nodes: impl Iterator<Item = &'a Node>) -> Option<NodeId> {
        self.ids.get_or_init(|| nodes.enumerate().map(|(id, node)| (node.name(), id)).collect()).get(&name).copied()
    }

    pub fn topology<'a>(&self, key: Name, nodes: impl Iterator<Item = &'a Node>) -> Arc<Topology> {
        if let Some(known) = self.topologies.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return known.clone();
        }
        let built = Arc::new(Topology::new(key, nodes));
        self.topologies.write().unwrap_or_else(PoisonError::into_inner).insert(key, built.clone());
        built
    }

    pub fn image_holders<'a>(&self, image: Name, nodes: impl Iterator<Item = &'a Node>) -> &[(NodeId, i64)] {
        let images = self.images.get_or_init(|| {
            let mut images: FxHashMap<Name, Vec<(NodeId, i64)>> = FxHashMap::default();
            for (id, node) in nodes.enumerate() {
                for &(name, size) in &node.images {
                    let holders = images.entry(name).or_default();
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
