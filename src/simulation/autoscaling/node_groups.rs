//! The pools of identical nodes that the configuration describes.

use std::sync::Arc;

use itertools::Itertools;

use super::new_node::blank_node;
use crate::model::well_known::ZONE;
use crate::model::{Name, Node, SizedPool};
use crate::scheduler::Cluster;

pub(super) fn members<'a>(pool: &'a SizedPool, cluster: &'a Cluster) -> impl Iterator<Item = &'a Arc<Node>> + Clone {
    cluster.nodes().filter(|node| pool.includes(node))
}

/// The pool's next node in each of its zones, the emptiest zone first.
pub(super) fn next_nodes(pool: &SizedPool, cluster: &Cluster) -> Vec<Node> {
    let mut node = blank_node(pool.name.item, cluster);
    (node.meta.labels, node.meta.labels_span, node.meta.name_span) =
        (pool.labels.clone(), pool.name.span, pool.name.span);
    (node.taints, node.allocatable) = (pool.taints.clone(), pool.allocatable.clone());
    (node.pool, node.pool_name) = (Some(pool.name.item), Some(pool.name.item));
    node.assume_kubelet_defaults();
    let in_zone =
        |zone: Name| members(pool, cluster).filter(|member| member.labels().lookup(ZONE) == Some(zone)).count();
    let zoned = pool.zones.iter().sorted_by_cached_key(|&&zone| in_zone(zone)).map(|&zone| {
        let mut node = node.clone();
        node.meta.labels.set(ZONE, zone);
        node
    });
    if pool.zones.is_empty() { vec![node.clone()] } else { zoned.collect() }
}

pub fn add_minimum_nodes(cluster: &mut Cluster) {
    for pool in &cluster.inventory.clone().sized_pools {
        for _ in members(pool, cluster).count()..pool.min {
            let node = next_nodes(pool, cluster).swap_remove(0);
            cluster.add_node(Arc::new(Node { is_added: false, ..node }));
        }
    }
}

/// One node for each zone of a pool that has none there yet.
pub fn unrepresented_kinds(cluster: &Cluster) -> Vec<Arc<Node>> {
    let pools = cluster.inventory.sized_pools.iter().filter(|pool| pool.max > pool.min);
    let kinds = pools.flat_map(|pool| {
        let is_new = |node: &Node| {
            members(pool, cluster).all(|member| member.labels().lookup(ZONE) != node.labels().lookup(ZONE))
        };
        next_nodes(pool, cluster).into_iter().filter(is_new).collect_vec()
    });
    kinds.map(Arc::new).collect()
}
