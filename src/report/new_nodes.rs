//! Says which nodes would be launched.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::explanation::text::{count, list};
use crate::model::well_known::INSTANCE_TYPE;
use crate::model::{Name, Node};
use crate::simulation::Simulation;

const MOST_TYPES: usize = 4;

/// One for each pool that grows.
pub fn sentences(simulation: &Simulation) -> Vec<String> {
    let (cluster, inventory) = (&simulation.world.cluster, &simulation.admission.inventory);
    let added = simulation.outcomes.iter().flat_map(|outcome| outcome.added_nodes.iter().copied());
    let launched = cluster.nodes().filter(|node| node.is_added).map(|node| &**node).into_group_map_by(|node| node.pool);
    let sentence = |(name, nodes): (Name, usize)| {
        let own = launched.get(&Some(name)).map_or(&[][..], Vec::as_slice);
        if let Some(pool) = inventory.sized_pools.iter().find(|pool| pool.name.item == name) {
            let size = count(cluster.nodes().filter(|node| pool.includes(node)).count(), "node");
            let grown =
                pool.instance_types.first().map_or_else(|| count(nodes, "node"), |kind| format!("{nodes} {kind}"));
            return format!("pool {name} must grow by {grown}, to {size} (its maximum is {})", pool.max);
        }
        let is_node_pool = inventory.karpenter_pools.iter().any(|pool| pool.name() == name);
        let maker = if is_node_pool { format!("NodePool {name}") } else { name.to_string() };
        format!("{maker} would launch {}{}", count(nodes.max(own.len()), "node"), types(own))
    };
    added.into_grouping_map().sum().into_iter().sorted().map(sentence).collect()
}

/// Prices decide among the types that would do, so these are only examples.
fn types(nodes: &[&Node]) -> String {
    let tally = nodes.iter().filter_map(|node| node.labels().lookup(INSTANCE_TYPE)).counts();
    let tally = tally.into_iter().sorted_by_key(|&(name, nodes)| (Reverse(nodes), name));
    let listed = list(tally.map(|(name, nodes)| format!("{nodes} {name}")), MOST_TYPES);
    if listed.is_empty() { listed } else { format!(", such as {listed}") }
}
