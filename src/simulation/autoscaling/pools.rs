//! Every pool of the input, worked out once and shared by all trials.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::karpenter::{Cloud, InstanceCatalogue, NodePool};
use super::node_groups::NodeGroup;
use super::zones::Zones;
use crate::model::{Inventory, KarpenterPool, Name, Node, Requirement, UnreadPool};
use crate::scheduler::Cluster;

#[derive(Clone, Debug)]
pub struct Pools {
    pub(super) groups: Vec<Arc<NodeGroup>>,
    /// In the order in which Karpenter tries them. Mirrors `OrderByWeight`.
    pub(super) node_pools: Vec<Arc<NodePool>>,
    pub(super) zones: Arc<Zones>,
    /// The pools may be only part of the cluster, as in a repository that holds some NodePools and
    /// no Nodes.
    pub may_be_partial: bool,
    pub unread: Vec<UnreadPool>,
}

impl Pools {
    pub fn new(inventory: &Inventory) -> Pools {
        let zones = Arc::new(Zones::of(inventory));
        let specs = inventory.karpenter_pools.iter().filter(|spec| !spec.meta.is_terminating);

        let mut catalogues: FxHashMap<_, Arc<InstanceCatalogue>> = FxHashMap::default();
        let mut node_pools = Vec::new();
        for spec in specs.sorted_by_key(|spec| Reverse((spec.weight, spec.name()))) {
            let cloud = Cloud::of(spec, inventory);
            // Pools of one class share their types, unless something changes those for one pool.
            let is_shared =
                !spec.kubelet.overrides_any() && inventory.provisioning.overlays.is_empty();
            let owner = if is_shared { None } else { Some(spec.name()) };
            let catalogue = catalogues
                .entry((cloud, spec.class_name, owner))
                .or_insert_with(|| Arc::new(InstanceCatalogue::new(cloud, spec, inventory)));
            node_pools.push(Arc::new(NodePool::new(
                spec.clone(),
                catalogue.clone(),
                &zones,
                inventory,
            )));
        }

        let groups = inventory
            .sized_pools
            .iter()
            .map(|pool| Arc::new(NodeGroup::new(pool, inventory, &zones)))
            .collect();

        let is_described = !inventory.sized_pools.is_empty()
            || inventory.karpenter_pools.iter().any(|pool| pool.meta.is_context);
        let may_be_partial = inventory.has_pools()
            && inventory.nodes.is_empty()
            && !inventory.is_complete
            && !inventory.has_all_pools
            && (!is_described || inventory.provisioning.may_lack_pools());
        Pools { groups, node_pools, may_be_partial, zones, unread: inventory.unread_pools() }
    }

    /// The key that pools know a deprecated or a CSI driver's label by.
    pub fn stable_key(&self, key: Name) -> Name {
        self.zones.stable_key(key)
    }

    pub(super) fn node_pool(&self, name: Name) -> Option<&Arc<NodePool>> {
        self.node_pools.iter().find(|pool| pool.spec.name() == name)
    }

    /// The node group that the node was made from.
    pub(super) fn group_of(&self, node: &Node) -> Option<&NodeGroup> {
        let name = node.pool?;
        self.groups.iter().find(|group| group.pool.name.item == name).map(Arc::as_ref)
    }

    /// The node's value for the label. A group's new node is taken to get what all its members
    /// have.
    pub fn label_of(&self, node: &Node, key: Name) -> Option<Name> {
        node.labels().get(key).or_else(|| self.group_of(node)?.shared_labels.get(key))
    }

    /// These pools, with `spec` in place of the NodePool of its name.
    pub fn with_node_pool(&self, spec: KarpenterPool, inventory: &Inventory) -> Pools {
        let mut changed = self.clone();
        let spec = Arc::new(spec);
        for pool in changed.node_pools.iter_mut().filter(|pool| pool.spec.name() == spec.name()) {
            *pool = Arc::new(pool.revised(spec.clone(), inventory));
        }
        changed
    }

    /// These pools, with another maximum for one node group.
    pub fn with_maximum(&self, name: Name, maximum: usize) -> Pools {
        let mut changed = self.clone();
        for group in changed.groups.iter_mut().filter(|group| group.pool.name.item == name) {
            Arc::make_mut(group).pool.max = maximum;
        }
        changed
    }

    /// Whether some NodePool could create a node that meets the requirement.
    pub fn could_offer(&self, requirement: &Requirement) -> bool {
        let mut stable = requirement.clone();
        stable.key.item = self.zones.stable_key(requirement.key.item);
        self.node_pools.iter().any(|pool| pool.could_offer(&stable))
    }

    /// A stand-in node for each label of a NodePool that a pod might misspell.
    pub fn label_samples(&self) -> impl Iterator<Item = Arc<Node>> {
        let labels = self.node_pools.iter().flat_map(|pool| pool.telling_labels()).unique();
        labels.map(|(key, value)| {
            let mut node = Node::default();
            node.meta.labels.set(key, value);
            Arc::new(node)
        })
    }

    /// One node of each kind that a node group could add, and has none of yet.
    pub fn unrepresented_kinds(&self, cluster: &Cluster) -> Vec<Arc<Node>> {
        self.groups
            .iter()
            .flat_map(|group| group.unrepresented_kinds(cluster))
            .map(Arc::new)
            .collect()
    }
}

/// Whether a platform, or a NodePool in the input, decides what the node is like.
pub fn is_made_to_order(node: &Node, inventory: &Inventory) -> bool {
    inventory.provisioning.maker_of(node).is_some()
        || inventory.karpenter_pools.iter().any(|pool| pool.includes(node))
}
