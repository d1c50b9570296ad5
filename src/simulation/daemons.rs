//! The DaemonSet controller: one pod on each node that the template allows, whether or not there is room.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::placer::Placer;
use super::progress::{Progress, Replica, Waiting};
use super::subject::Subject;
use crate::admission::{Blueprint, Pod};
use crate::model::{Name, Node};
use crate::scheduler::plugins::node_affinity::{narrowed_names, selects_node};
use crate::scheduler::plugins::taint_toleration::tolerates_node;

pub fn belongs_on(pod: &Pod, node: &Node) -> bool {
    pod.spec.node_name.is_none_or(|name| name.item == node.name())
        && selects_node(&pod.spec, node)
        && tolerates_node(&pod.spec, node)
}

/// The node that the controller made this pod for.
pub fn target_of(pod: &Pod) -> Option<Name> {
    narrowed_names(&pod.spec)?.first().copied()
}

/// The pod without its tie to one node, so that it can stand for all the DaemonSet's pods.
pub fn unpinned(pod: &Pod) -> Arc<Pod> {
    let mut pod = pod.unbound();
    Arc::make_mut(&mut pod.spec).node_affinity.required = None;
    Arc::new(pod)
}

pub fn fill(progress: &mut Progress, subject: &Subject, blueprint: &Blueprint, placer: &mut Placer<'_>) {
    let cluster = &placer.world.cluster;
    let running = progress.running.iter().map(|replica| cluster.node(cluster.resident(replica.resident).node).name());
    let served: FxHashSet<Name> =
        running.chain(progress.waiting.iter().filter_map(|waiting| target_of(&waiting.pod))).collect();
    let as_it_stands = !subject.is_reported() && !subject.existing.is_empty();
    let unserved = cluster.node_ids().filter(|&node| !as_it_stands && !served.contains(&cluster.node(node).name()));
    // Nodes added since the first pass were given their daemons when they were made.
    let unserved = unserved.filter(|&node| !cluster.node(node).is_added);
    let targets: Vec<_> = unserved.filter(|&node| belongs_on(&blueprint.sample, cluster.node(node))).collect();
    progress.wanted = progress.placed() + progress.waiting.len() + targets.len();

    for node in targets {
        let index = progress.running.len() + progress.waiting.len();
        let Some(pod) = progress.create(subject, index, placer.world) else { return };
        // Pinning a pod changes how its spread is counted; otherwise one preparation serves every node.
        let quickly = pod.spec.spread.is_empty().then(|| placer.place_on(&pod, node)).flatten();
        let pinned = || blueprint.pod_for_node(index, placer.world.cluster.node(node).name());
        match quickly.ok_or_else(pinned).or_else(|pinned| placer.place(&pinned).ok_or(pinned)) {
            Ok(resident) => progress.running.push(Replica { index, resident }),
            Err(pod) => progress.waiting.push(Waiting { index, pod }),
        }
    }
}
