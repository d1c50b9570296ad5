//! The fewest pods that must leave a node for another to fit there.

use std::sync::Arc;

use itertools::Itertools;

use crate::admission::Pod;
use crate::change::cluster_change::ClusterChange;
use crate::change::initial_state::InitialState;
use crate::model::Name;
use crate::scheduler::{BoundPodId, Cluster, NodeId};
use crate::simulation::{Placer, is_ready};

/// Nobody wants to shuffle more pods than this by hand.
const MOST_MOVES: usize = 4;
const MOST_NODES_TRIED: usize = 12;

/// Which pods may leave.
pub enum Clearing<'a> {
    Terminating,
    /// Those that can be evicted at no risk, beside the ones that are to move already.
    Movable {
        initial: &'a InitialState<'a>,
        moving: Vec<BoundPodId>,
    },
}

impl<'a> Clearing<'a> {
    pub fn movable(initial: &'a InitialState<'a>, plan: &[ClusterChange]) -> Clearing<'a> {
        let moving = plan.iter().flat_map(|change| match change {
            ClusterChange::MovePods(pods) => pods.as_slice(),
            _ => &[],
        });
        Clearing::Movable { initial, moving: moving.copied().collect() }
    }

    fn may_go(&self, other: &Pod, pod: &Pod) -> bool {
        // A pod that is only simulated has no name to give to kubectl.
        other.spec.node_name.is_some()
            && match self {
                Clearing::Terminating => other.is_terminating(),
                Clearing::Movable { .. } => other.priority <= pod.priority && is_movable(other),
            }
    }

    /// Whether `next` may go as well as those that are chosen.
    fn allows(&self, chosen: &[BoundPodId], next: BoundPodId) -> bool {
        let Clearing::Movable { initial, moving } = self else { return true };
        let Some(owned) = initial.owner_of(next) else { return false };
        if moving.len() + chosen.len() >= MOST_MOVES {
            return false;
        }
        let simulation = initial.simulation;
        let cluster = &simulation.state.cluster;
        let is_sibling = |pod: &&BoundPodId| {
            initial.owner_of(**pod).is_some_and(|other| other.subject == owned.subject)
        };
        let leaving = moving.iter().chain(chosen).filter(is_sibling).count() + 1;
        let running = &simulation.settled.statuses[owned.subject].running;
        let ready =
            running.iter().filter(|other| is_ready(&cluster.bound_pod(other.bound_pod).pod));
        let pod = &cluster.bound_pod(next).pod;
        // One replica must go on serving, whether or not a budget says so. A sole replica is given
        // a second first, which its own rules about other pods might keep from starting.
        let can_surge = simulation.subjects[owned.subject].wanted == 1
            && pod.spec.pod_terms.is_empty()
            && pod.own_spread().is_empty();
        (can_surge || ready.take(leaving + 1).count() > leaving)
            && leaving <= simulation.budgets.evictions_allowed(owned.subject, pod, cluster)
    }
}

/// A ReplicaSet makes it again elsewhere, it leaves no data behind, and nobody has asked that it be
/// left alone.
fn is_movable(pod: &Pod) -> bool {
    let Some(object) = &pod.object else { return false };
    let has_data =
        !pod.spec.volumes.is_empty() || !pod.spec.empty_dirs.is_empty() || pod.spec.has_host_path;
    object.meta.owner.is_some_and(|owner| owner.kind == "ReplicaSet")
        && !has_data
        && !object.status.must_not_be_disrupted
        && !pod.is_terminating()
}

/// One set of pods for each node that the pod could use, the smallest sets first.
pub fn pods_to_remove(
    pod: &Arc<Pod>,
    clearing: &Clearing<'_>,
    placer: &mut Placer<'_>,
) -> Vec<Vec<BoundPodId>> {
    let nodes = placer.candidates(pod);
    let visited: usize = nodes.iter().map(|&node| placer.cluster().pods_on(node).len()).sum();
    placer.state.count_judgements(visited);
    let mut sets = Vec::new();
    let mut single_pods = 0;
    for set in nodes.into_iter().filter_map(|node| on_node(pod, node, clearing, placer.cluster())) {
        single_pods += usize::from(set.len() == 1);
        sets.push(set);
        // No later node can do with fewer.
        if single_pods == MOST_NODES_TRIED {
            break;
        }
    }
    sets.into_iter().sorted_by_key(Vec::len).take(MOST_NODES_TRIED).collect()
}

fn on_node(
    pod: &Pod,
    node: NodeId,
    clearing: &Clearing<'_>,
    cluster: &Cluster,
) -> Option<Vec<BoundPodId>> {
    let mut lacking: Vec<(Name, i64)> = pod
        .requests
        .nonzero()
        .map(|(resource, needed)| (resource, needed - cluster.free(node, resource)))
        .filter(|&(_, amount)| amount > 0)
        .collect();
    // Moving pods makes room and nothing else, so the pods of this node need no look.
    if lacking.is_empty() && matches!(clearing, Clearing::Movable { .. }) {
        return None;
    }
    let bound = cluster.pods_on(node).iter().copied();
    let mut candidates =
        bound.filter(|&id| clearing.may_go(&cluster.bound_pod(id).pod, pod)).collect_vec();
    if lacking.is_empty() {
        // A terminating pod may hold a host port, a claim or a pod slot, which no sum shows.
        return if candidates.is_empty() { None } else { Some(candidates) };
    }

    let held = |id: BoundPodId, resource: Name| cluster.bound_pod(id).pod.held().get(resource);
    let mut chosen = Vec::new();
    while let Some(&(resource, amount)) = lacking.iter().find(|&&(_, amount)| amount > 0) {
        // The smallest that is enough, or else the largest.
        let by_fit = candidates.iter().copied().sorted_by_key(|&id| match held(id, resource) {
            enough if enough >= amount => (false, enough),
            some => (true, -some),
        });
        let best = by_fit
            .take_while(|&id| held(id, resource) > 0)
            .find(|&id| clearing.allows(&chosen, id))?;
        candidates.retain(|&id| id != best);
        for (resource, amount) in &mut lacking {
            *amount -= held(best, *resource);
        }
        chosen.push(best);
    }
    Some(chosen)
}
