//! What each pool could add for a pod, judged by the real filters.

use std::sync::Arc;

use super::karpenter;
use super::node_groups::{members, next_nodes};
use crate::admission::Pod;
use crate::explanation::{Refusal, Row, Wording, text};
use crate::model::Node;
use crate::scheduler::{Assume, Cluster, Judge, NodeId, Rejection};
use crate::simulation::daemon_pod;
use crate::simulation::world::World;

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
        full_at: (pool.min == pool.max || members(pool, cluster).count() >= pool.max).then_some(pool.max),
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

/// Adds a node that takes the pod, if some pool can.
pub fn scale_up(world: &mut World, pod: &Arc<Pod>, assume: Assume) -> Option<NodeId> {
    for node in open_offers(&world.cluster, pod).into_iter().flat_map(|offer| offer.nodes) {
        if world.is_in_lost_domain(&node) {
            continue;
        }
        let before = world.save();
        let id = world.add_node(node);
        if Judge::new(pod, &world.cluster, assume).fits(&world.cluster, id) {
            return Some(id);
        }
        world.restore(before);
    }
    None
}

pub fn could_host_daemon(cluster: &Cluster, pod: &Pod) -> bool {
    open_offers(cluster, pod)
        .into_iter()
        .flat_map(|offer| offer.nodes)
        .any(|node| daemon_pod::should_run_on(pod, &node))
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
                let id = world.add_node(node);
                Judge::new(pod, &world.cluster, Assume::DoubtsIfRefused).rejections(&world.cluster, id)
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
                let id = world.add_node(node);
                let rejections = Judge::new(&pod, &world.cluster, Assume::Doubts).rejections(&world.cluster, id);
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
