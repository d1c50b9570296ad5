//! Tells whether an autoscaler is at work in the dumped cluster.

use crate::model::Inventory;
use crate::model::well_known::KARPENTER_POOL;

/// The autoscaler that the input shows, unless pools say exactly what it could add.
pub fn autoscaler_at_work(inventory: &Inventory) -> Option<&'static str> {
    if inventory.has_pools() {
        return None;
    }
    let metas = || {
        inventory
            .pods
            .iter()
            .map(|pod| &pod.meta)
            .chain(inventory.live_workloads.values().map(|workload| &workload.meta))
    };
    let runs = |name: &str| metas().any(|meta| meta.id.name.contains(name));
    let any_taint =
        |part: &str| inventory.nodes.iter().flat_map(|node| &node.taints).any(|taint| taint.key.contains(part));
    if inventory.nodes.iter().any(|node| node.labels().lookup(KARPENTER_POOL).is_some()) || runs("karpenter") {
        return Some("Karpenter");
    }
    let is_marked = inventory.nodes.iter().any(|node| node.has_autoscaler_annotation) || any_taint("ClusterAutoscaler");
    (is_marked || inventory.has_autoscaler_status || runs("cluster-autoscaler")).then_some("cluster-autoscaler")
}
