//! Makes nodes that the input does not hold.

use crate::model::well_known::{HOSTNAME, lifecycle_repair};
use crate::model::{Meta, Name, Node, ObjectId};
use crate::scheduler::{Cluster, NodeId};
use crate::simulation::world::World;

/// An empty node named after `stem`, with a name that no node has had.
pub(super) fn blank_node(stem: Name, cluster: &Cluster) -> Node {
    let numbered = cluster.nodes().filter(|node| node.name().starts_with(stem.as_str())).count();
    let mut names = (numbered + 1..).map(|number| Name::from(format!("{stem}-{number}").as_str()));
    let name = names.find(|&name| !cluster.has_had_node(name)).unwrap_or(stem);
    Node {
        meta: Meta { id: ObjectId { kind: "Node".into(), name, ..ObjectId::default() }, ..Meta::default() },
        is_added: true,
        ..Node::default()
    }
}

/// Adds a healthy, empty copy of `original`.
pub fn add_twin(world: &mut World, original: &Node) -> NodeId {
    let name = blank_node(original.name(), &world.cluster).name();
    let mut twin = Node { cordon: None, images: Vec::new(), is_added: true, ..original.clone() };
    twin.meta.id.name = name;
    twin.meta.labels.set(HOSTNAME, name);
    twin.taints.retain(|taint| lifecycle_repair(&taint.key).is_none());
    world.add_node(twin)
}
