//! The Deployment controller: a new ReplicaSet grows as the old one shrinks.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;

use itertools::Itertools;

use super::rolling_update::{Blocked, RollingUpdate};
use crate::admission::{Blueprint, Charge, Denial, Pod};
use crate::model::Controller;
use crate::model::well_known::POD_TEMPLATE_HASH;
use crate::scheduler::Cluster;
use crate::scheduler::plugins::pod_topology_spread::HardConstraint;
use crate::simulation::outcome::SkewAfterRollout;
use crate::simulation::scheduling::pending_competitors::Race;
use crate::simulation::world::{Replica, TieBreak};

/// Ranking old pods afresh at every step is quadratic, and makes no difference among this many.
const MOST_RANKED_PODS: usize = 2000;

/// New pods that have no node yet, each with its index.
type Unplaced = VecDeque<(usize, Arc<Pod>)>;

/// Mirrors `rolloutRolling`.
pub(super) fn roll(update: &mut RollingUpdate<'_, '_>, race: &mut Race) -> Result<(), Blocked> {
    let mut pending = Unplaced::new();
    while update.new.len() < update.wanted || !update.old.is_empty() {
        let before = (update.old.len(), update.new.len(), pending.len());
        let created = scale_up_new(update, &mut pending);
        scale_down_old(update, race);
        if before == (update.old.len(), update.new.len(), pending.len()) {
            created.map_err(Blocked::Quota)?;
            let pod = pending.pop_front().map_or_else(|| update.blueprint.sample.clone(), |(_, pod)| pod);
            return Err(Blocked::NoNode(pod));
        }
    }
    Ok(())
}

/// Mirrors `reconcileNewReplicaSet`.
fn scale_up_new(update: &mut RollingUpdate<'_, '_>, pending: &mut Unplaced) -> Result<(), Denial> {
    loop {
        while let Some((index, pod)) = pending.front() {
            // One pending pod stands for all that the controller would create behind it.
            let Some(resident) = update.placer.place(pod) else { return Ok(()) };
            update.new.push(Replica { index: *index, resident });
            pending.pop_front();
        }
        let index = update.new.len();
        if index >= update.wanted || update.old.len() + index >= update.wanted + update.limits.surge {
            return Ok(());
        }
        let pod = update.blueprint.pod(index);
        update.placer.world.quota.create(&pod, Charge::PodAndClaims)?;
        pending.push_back((index, pod));
    }
}

/// Mirrors `reconcileOldReplicaSets`.
fn scale_down_old(update: &mut RollingUpdate<'_, '_>, race: &mut Race) {
    let cluster = update.placer.cluster();
    update.old.retain(|replica| !cluster.is_evicted(replica.resident));
    let must_stay = update.wanted.saturating_sub(update.limits.unavailable);
    let count = (update.old.len() + update.new.len()).saturating_sub(must_stay);
    if count > 0 && update.old.len() <= MOST_RANKED_PODS {
        rank_for_deletion(update);
    }
    let stopped = update.old.split_off(update.old.len().saturating_sub(count));
    for replica in &stopped {
        update.placer.delete(replica.resident);
    }
    for replica in stopped {
        race.offer(update.placer.cluster().resident(replica.resident).node, update.placer);
    }
}

/// Sorts last those on the nodes that hold most of the Deployment's pods, then the newest. Mirrors `getPodsToDelete`.
fn rank_for_deletion(update: &mut RollingUpdate<'_, '_>) {
    let world = &*update.placer.world;
    let node_of = |replica: &Replica| world.cluster.resident(replica.resident).node;
    let crowding = update.old.iter().chain(&update.new).counts_by(node_of);
    let direction = if world.tie_break == TieBreak::Last { -1 } else { 1 };
    update.old.sort_by_key(|replica| (crowding[&node_of(replica)], direction * replica.resident as i64));
}

/// To be asked once a rollout has finished.
pub fn skew_after_rollout(blueprint: &Blueprint, cluster: &Cluster) -> Option<SkewAfterRollout> {
    let Controller::Deployment = blueprint.workload.controller else { return None };
    let pod = &blueprint.sample;
    for (constraint, spread) in pod.spec.spread.iter().enumerate() {
        if !spread.is_hard || spread.match_label_keys.iter().any(|key| key.item == POD_TEMPLATE_HASH) {
            continue;
        }
        let state = HardConstraint::new(pod, constraint, cluster);
        let Some((fewest, most)) = state.domains().map(|(_, pods)| pods).minmax().into_option() else { continue };
        if state.own == 1 && most - fewest > spread.max_skew.item {
            let domains = state.domains().sorted_by_key(|&(value, pods)| (Reverse(pods), value)).collect();
            return Some(SkewAfterRollout { constraint, domains });
        }
    }
    None
}
