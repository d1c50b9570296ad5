//! The ReplicaSet controller, whose way of making pods also serves Deployments, Jobs and custom resources.

use itertools::Itertools;

use super::disruption::is_ready;
use super::status::{Created, WorkloadStatus};
use crate::simulation::scheduling::Placer;
use crate::simulation::subjects::Subject;
use crate::simulation::world::{Replica, TieBreak, World};

/// The pods are all alike, so one that waits stands for the rest. Mirrors `manageReplicas`.
pub fn manage_replicas(status: &mut WorkloadStatus, subject: &Subject, placer: &mut Placer<'_>) {
    if !status.pending.is_empty() {
        return;
    }
    for index in status.free_indexes() {
        match status.create_and_place(subject, index, placer) {
            Created::Running => {}
            Created::Pending(pod) => return status.prepay_the_rest(&pod, placer.world),
            Created::Nothing => return,
        }
    }
}

/// Sorts last the pods that are not Ready, then those on the nodes that hold most of them and of `related`, then the
/// newest. Mirrors `getPodsToDelete`.
pub fn rank_for_deletion(replicas: &mut [Replica], related: &[Replica], world: &World) {
    let resident = |replica: &Replica| world.cluster.resident(replica.resident);
    let crowding = replicas.iter().chain(related).counts_by(|replica| resident(replica).node);
    let direction = if world.tie_break == TieBreak::Last { -1 } else { 1 };
    replicas.sort_by_key(|replica| {
        (!is_ready(&resident(replica).pod), crowding[&resident(replica).node], direction * replica.resident as i64)
    });
}
