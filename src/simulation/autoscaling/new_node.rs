//! Copies a node.

use super::naming::{fresh_name, named};
use crate::model::Node;
use crate::model::well_known::lifecycle_repair;
use crate::scheduler::NodeId;
use crate::simulation::world::World;

/// Adds a healthy, empty copy of `original`.
pub fn add_twin(world: &mut World, original: &Node) -> NodeId {
    let name = fresh_name(original.name(), &world.cluster);
    let mut twin = named(Node { cordon: None, images: Vec::new(), ..original.clone() }, name);
    twin.taints.retain(|taint| lifecycle_repair(&taint.key).is_none());
    world.add_node(twin)
}
