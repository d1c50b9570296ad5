//! Pending pods that take the room which a rollout frees. They have waited longest, so the scheduler tries them first.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use super::placer::Placer;
use super::progress::Progress;
use crate::admission::Pod;
use crate::model::Name;
use crate::scheduler::{Cluster, Judge, NodeId};

/// Each costs a pass over the nodes.
const MOST_RIVALS: usize = 16;

#[derive(Clone)]
pub struct Rival {
    pod: Arc<Pod>,
    /// How many such pods wait.
    count: usize,
    /// The nodes that refuse it only because of their other pods, in order.
    hopes: Vec<NodeId>,
}

/// For a cluster that has settled.
pub fn find(cluster: &Cluster, progress: &[Progress]) -> Arc<[Rival]> {
    let waiting = progress.iter().filter_map(|own| Some((&own.waiting.first()?.pod, own)));
    let foremost = waiting.sorted_by_key(|(pod, _)| Reverse(pod.priority)).take(MOST_RIVALS);
    let rivals = foremost.filter_map(|(pod, own)| {
        let mut judge = Judge::lenient(pod, cluster);
        let groups = judge.groups(cluster, judge.candidates().to_vec().into_iter());
        let is_refused = groups.iter().all(|(rejections, _)| !rejections.is_empty());
        let crowded = groups.into_iter().filter(|(rejections, _)| rejections.iter().all(|each| each.is_resolvable()));
        let hopes = crowded.flat_map(|(_, nodes)| nodes).sorted().collect_vec();
        // A pod with a claim cannot stand in for the next replica, which has another.
        let count = if pod.claims.is_empty() { own.wanted.saturating_sub(own.placed()).max(1) } else { 1 };
        (is_refused && !hopes.is_empty()).then(|| Rival { pod: pod.clone(), count, hopes })
    });
    rivals.collect()
}

/// The rivals of one rollout. The default has none.
#[derive(Default)]
pub struct Race {
    rivals: Vec<Rival>,
    /// The first pod that got in.
    pub winner: Option<Name>,
}

impl Race {
    /// `None` if no rival could gain from pods of this priority leaving these nodes.
    pub fn new(rivals: &[Rival], priority: i64, nodes: impl Iterator<Item = NodeId> + Clone) -> Option<Race> {
        let may_gain =
            |rival: &&Rival| rival.pod.priority >= priority && nodes.clone().any(|node| rival.hopes_for(node));
        let rivals = rivals.iter().filter(may_gain).cloned().collect_vec();
        (!rivals.is_empty()).then_some(Race { rivals, winner: None })
    }

    /// To be called when a pod has left `node`.
    pub fn offer(&mut self, node: NodeId, placer: &mut Placer<'_>) {
        for rival in self.rivals.iter_mut().filter(|rival| rival.hopes_for(node)) {
            while rival.count > 0
                && rival.has_room_on(node, &placer.world.cluster)
                && placer.place_on(&rival.pod, node).is_some()
            {
                rival.count -= 1;
                self.winner.get_or_insert_with(|| rival.pod.qualified_name().as_str().into());
            }
        }
    }
}

impl Rival {
    fn hopes_for(&self, node: NodeId) -> bool {
        self.hopes.binary_search(&node).is_ok()
    }

    /// Spares preparing the scheduler for a pod that is plainly still too large.
    fn has_room_on(&self, node: NodeId, cluster: &Cluster) -> bool {
        let mut requests = self.pod.requests.nonzero();
        requests.all(|(resource, needed)| needed <= cluster.free(node, resource) || cluster.node(node).hides(resource))
    }
}
