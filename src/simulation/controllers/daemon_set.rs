//! The DaemonSet controller: one pod on each node that the template allows, whether or not there is room.

use rustc_hash::FxHashSet;

use super::rolling_update::{Blocked, RollingUpdate};
use super::status::{PendingReplica, WorkloadStatus};
use crate::admission::Blueprint;
use crate::model::Name;
use crate::scheduler::{Cluster, NodeId};
use crate::simulation::daemon_pod::{should_run_on, target_node};
use crate::simulation::scheduling::Placer;
use crate::simulation::subjects::Subject;
use crate::simulation::world::Replica;

/// Mirrors `manage`.
pub fn manage(status: &mut WorkloadStatus, subject: &Subject, blueprint: &Blueprint, placer: &mut Placer<'_>) {
    let targets = if subject.is_frozen() { Vec::new() } else { unserved_nodes(status, blueprint, placer.cluster()) };
    status.wanted = status.placed() + status.pending.len() + targets.len();
    for node in targets {
        let index = status.running.len() + status.pending.len();
        let Some(pod) = status.create(subject, index, placer.world) else { return };
        // Pinning a pod changes how its spread is counted; otherwise one preparation serves every node.
        if pod.spec.spread.is_empty()
            && let Some(resident) = placer.place_on(&pod, node)
        {
            status.running.push(Replica { index, resident });
            continue;
        }
        let pod = blueprint.pod_for_node(index, placer.cluster().node(node).name());
        match placer.place(&pod) {
            Some(resident) => status.running.push(Replica { index, resident }),
            None => status.pending.push(PendingReplica { index, pod }),
        }
    }
}

fn unserved_nodes(status: &WorkloadStatus, blueprint: &Blueprint, cluster: &Cluster) -> Vec<NodeId> {
    let running = status.running.iter().map(|replica| cluster.node(cluster.resident(replica.resident).node).name());
    let served: FxHashSet<Name> =
        running.chain(status.pending.iter().filter_map(|each| target_node(&each.pod))).collect();
    let needs_a_pod = |&id: &NodeId| {
        let node = cluster.node(id);
        // A node that the simulation added was given its daemons when it was made.
        !node.is_added && !served.contains(&node.name()) && should_run_on(&blueprint.sample, node)
    };
    cluster.node_ids().filter(needs_a_pod).collect()
}

/// With `maxSurge`, each new pod starts before the old one on that node stops. Mirrors `rollingUpdate`.
pub fn roll(update: &mut RollingUpdate<'_, '_>) -> Result<(), Blocked> {
    while let Some(&Replica { index, resident }) = update.old.last() {
        let node = update.placer.cluster().resident(resident).node;
        match update.placer.place_on(&update.blueprint.sample, node) {
            Some(resident) => update.new.push(Replica { index, resident }),
            None => {
                update.start(index, update.blueprint.pod_for_node(index, update.placer.cluster().node(node).name()))?
            }
        }
        update.placer.delete(resident);
        update.old.pop();
    }
    Ok(())
}
