//! Nodes that do not exist yet: those of described pools, and copies of existing ones.

use std::sync::Arc;

use itertools::Itertools;

use super::world::World;
use super::{daemons, karpenter};
use crate::admission::Pod;
use crate::explanation::{Refusal, Row, Wording, text};
use crate::model::well_known::{HOSTNAME, ZONE, lifecycle_repair};
use crate::model::{Meta, Name, Node, ObjectId, SizedPool};
use crate::scheduler::{Cluster, Judge, NodeId, Rejection};

fn members<'a>(pool: &'a SizedPool, cluster: &'a Cluster) -> impl Iterator<Item = &'a Arc<Node>> + Clone {
    cluster.nodes().filter(|node| pool.includes(node))
}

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

/// The pool's next node in each of its zones, the emptiest zone first.
fn next_nodes(pool: &SizedPool, cluster: &Cluster) -> Vec<Node> {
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

/// What one pool could add for a pod.
struct Offer {
    title: String,
    nodes: Vec<Node>,
    /// The pool's maximum, if it has been reached.
    full_at: Option<usize>,
}

impl Offer {
    fn new_node_title(&self) -> String {
        format!("{}, a new node", self.title)
    }
}

fn offers(cluster: &Cluster, pod: &Pod) -> Vec<Offer> {
    let sized = cluster.inventory.sized_pools.iter().map(|pool| Offer {
        title: format!("pool {}", pool.name),
        nodes: next_nodes(pool, cluster),
        full_at: (members(pool, cluster).count() >= pool.max).then_some(pool.max),
    });
    let elastic = cluster.inventory.karpenter_pools.iter().map(|pool| {
        let size = || cluster.nodes().filter(|node| node.pool_name == Some(pool.meta.id.name)).count();
        let (title, full_at) =
            (format!("NodePool {}", pool.meta.id.name), pool.replicas.filter(|&replicas| size() >= replicas));
        Offer { title, nodes: karpenter::nodes_for(pool, pod, cluster), full_at }
    });
    sized.chain(elastic).collect()
}

/// The offers of the pools that can still grow.
fn open_offers(cluster: &Cluster, pod: &Pod) -> Vec<Offer> {
    offers(cluster, pod).into_iter().filter(|offer| offer.full_at.is_none()).collect()
}

/// Adds a node, with the DaemonSet pods that would start on it.
fn add_with_daemons(world: &mut World, node: Node) -> NodeId {
    let node = Arc::new(node);
    let id = world.cluster.add_node(node.clone());
    for daemon in world.daemons.clone().iter().filter(|daemon| daemons::belongs_on(daemon, &node)) {
        world.cluster.bind(daemon.clone(), id);
    }
    id
}

/// Adds a healthy, empty copy of `original`.
pub fn add_twin(world: &mut World, original: &Node) -> NodeId {
    let name = blank_node(original.name(), &world.cluster).name();
    let mut twin = Node { cordon: None, images: Vec::new(), is_added: true, ..original.clone() };
    twin.meta.id.name = name;
    twin.meta.labels.set(HOSTNAME, name);
    twin.taints.retain(|taint| lifecycle_repair(&taint.key).is_none());
    add_with_daemons(world, twin)
}

/// Adds a node that takes the pod, if some pool can.
pub fn grow(world: &mut World, pod: &Arc<Pod>, is_lenient: bool) -> Option<NodeId> {
    open_offers(&world.cluster, pod).into_iter().flat_map(|offer| offer.nodes).find_map(|node| {
        let before = world.snapshot();
        let id = add_with_daemons(world, node);
        let mut judge = if is_lenient { Judge::fair(pod, &world.cluster) } else { Judge::strict(pod, &world.cluster) };
        let fits = judge.fits(&world.cluster, id);
        if !fits {
            world.restore(before);
        }
        fits.then_some(id)
    })
}

pub fn could_host_daemon(cluster: &Cluster, pod: &Pod) -> bool {
    open_offers(cluster, pod).into_iter().flat_map(|offer| offer.nodes).any(|node| daemons::belongs_on(pod, &node))
}

/// In the order of `judge_new_nodes`, whichever the pod.
pub fn new_node_titles(cluster: &Cluster, pod: &Pod) -> Vec<String> {
    open_offers(cluster, pod).iter().map(Offer::new_node_title).collect()
}

/// For each pool that can still grow, why its likeliest new node would refuse the pod.
pub fn judge_new_nodes(world: &mut World, pod: &Arc<Pod>) -> Vec<Vec<Rejection>> {
    let judged = open_offers(&world.cluster, pod).into_iter().map(|offer| {
        let rejections = offer.nodes.into_iter().map(|node| {
            world.trial(|world| {
                let id = add_with_daemons(world, node);
                Judge::fair(pod, &world.cluster).rejections(&world.cluster, id)
            })
        });
        rejections.min_by_key(Vec::len).unwrap_or_default()
    });
    judged.collect()
}

/// Adds each pool's own reason for not serving the pod.
pub fn explain_pools(world: &mut World, refusal: &mut Refusal) {
    let pod = refusal.pod.clone();
    for offer in offers(&world.cluster, &pod) {
        let title = offer.new_node_title();
        let rows = offer.nodes.into_iter().map(|node| {
            world.trial(|world| {
                let id = add_with_daemons(world, node);
                let rejections = Judge::lenient(&pod, &world.cluster).rejections(&world.cluster, id);
                Row::new(&Wording::new(&pod, &world.cluster), &rejections, &[id])
            })
        });
        match (rows.min_by_key(Row::distance), offer.full_at) {
            (Some(row), Some(maximum)) if row.reasons.is_empty() => {
                refusal.full_pools.push(format!(
                    "{} is at its maximum of {}",
                    offer.title,
                    text::count(maximum, "node")
                ));
            }
            (Some(row), None) if refusal.everywhere.is_empty() && !row.reasons.is_empty() => {
                refusal.rows.push(Row { title, names: Vec::new(), ..row });
            }
            _ => {}
        }
    }
    refusal.sort_rows();
}
