//! The StatefulSet controller: numbered pods, each with claims of its own.

use super::rolling_update::{Blocked, RollingUpdate};
use super::status::{Created, WorkloadStatus};
use crate::admission::Pod;
use crate::model::Controller;
use crate::simulation::scheduling::Placer;
use crate::simulation::subjects::Subject;
use crate::simulation::world::Replica;

/// Whether each pod must be ready before the next is made.
pub fn is_ordered(subject: &Subject) -> bool {
    matches!(subject.controller(), Some(Controller::StatefulSet { is_ordered: true, .. }))
}

/// Mirrors `processReplica`.
pub fn process_replicas(status: &mut WorkloadStatus, subject: &Subject, placer: &mut Placer<'_>) {
    // Only a pod with a claim that exists already can fail where the next replica succeeds.
    let stands_for_the_rest = |pod: &Pod| {
        subject.blueprint().is_none_or(|each| each.index_of(&pod.name).is_none())
            || pod.claims.iter().all(|used| used.is_new)
    };
    if status.pending.last().is_some_and(|last| is_ordered(subject) || stands_for_the_rest(&last.pod)) {
        return;
    }
    for index in status.free_indexes() {
        match status.create_and_place(subject, index, placer) {
            Created::Pending(_) if is_ordered(subject) => return,
            Created::Pending(pod) if stands_for_the_rest(&pod) => return status.prepay_the_rest(&pod, placer.world),
            Created::Pending(_) | Created::Running => {}
            Created::Nothing => return,
        }
    }
}

/// Replaces the pods from the highest ordinal down, each only after it is gone. Mirrors `updateStatefulSet`.
pub fn roll(update: &mut RollingUpdate<'_, '_>) -> Result<(), Blocked> {
    update.old.sort_by_key(|replica| replica.index);
    while let Some(Replica { index, resident }) = update.old.pop() {
        update.placer.delete(resident);
        if index < update.wanted {
            update.start(index, update.blueprint.pod(index))?;
        }
    }
    Ok(())
}
