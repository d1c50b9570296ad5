//! Gives one subject a turn under its own controller.

use super::rolling_update::RollingUpdate;
use super::status::WorkloadStatus;
use super::{daemon_set, deployment, replica_set, stateful_set};
use crate::admission::Blueprint;
use crate::model::{Controller, Strategy};
use crate::scheduler::Assume;
use crate::simulation::outcome::{RollingUpdateLimits, StuckRollout};
use crate::simulation::scheduling::pending_competitors::Race;
use crate::simulation::scheduling::{Log, Placer};
use crate::simulation::subjects::Subject;
use crate::simulation::world::{Replica, World};

/// Does what can be done now, and returns whether anything changed.
pub fn sync(status: &mut WorkloadStatus, subject: &Subject, world: &mut World, assume: Assume) -> bool {
    let before = (status.placed(), status.old.len());
    if !status.old.is_empty() {
        match subject.blueprint().filter(|blueprint| is_stepwise(blueprint)) {
            Some(blueprint) => update(status, blueprint, world, assume),
            None => status.delete_old(world),
        }
    }
    if status.old.is_empty() {
        let mut log = std::mem::take(&mut status.log);
        let mut placer = Placer::new(world, &mut log, assume);
        status.retry_pending(subject, &mut placer);
        create_missing(status, subject, &mut placer);
        status.log = log;
    }
    before != (status.placed(), status.old.len())
}

pub fn create_missing(status: &mut WorkloadStatus, subject: &Subject, placer: &mut Placer<'_>) {
    match (subject.blueprint(), subject.controller()) {
        (Some(blueprint), Some(Controller::DaemonSet)) => daemon_set::manage(status, subject, blueprint, placer),
        _ if subject.is_frozen() || status.is_done() => {}
        (_, Some(Controller::StatefulSet { .. })) => stateful_set::process_replicas(status, subject, placer),
        _ => replica_set::manage_replicas(status, subject, placer),
    }
}

/// Whether old and new pods overlap in time, so that the order of steps matters.
fn is_stepwise(blueprint: &Blueprint) -> bool {
    let workload = &blueprint.workload;
    let is_rolling = matches!(workload.strategy.map(|strategy| strategy.item), Some(Strategy::Rolling { .. }));
    is_rolling && !workload.is_daemon_set() && blueprint.denial.is_none()
}

/// Rolls the old pods over to the manifest's template, or leaves everything as it was.
fn update(status: &mut WorkloadStatus, blueprint: &Blueprint, world: &mut World, assume: Assume) {
    let (before, mut log) = (world.save(), Log::default());
    let mut placer = Placer::new(world, &mut log, assume);
    match roll(&mut placer, blueprint, &status.old, status.wanted, &mut Race::default()) {
        Ok(running) => {
            status.skew = deployment::skew_after_rollout(blueprint, &world.cluster);
            (status.running, status.old, status.stuck, status.log) = (running, Vec::new(), None, log);
        }
        Err(stuck) => {
            world.restore(before);
            status.stuck = Some(stuck);
        }
    }
}

/// Replaces `old` by pods of `blueprint`, and returns those.
pub fn roll(
    placer: &mut Placer<'_>,
    blueprint: &Blueprint,
    old: &[Replica],
    wanted: usize,
    race: &mut Race,
) -> Result<Vec<Replica>, Box<StuckRollout>> {
    let limits = RollingUpdateLimits::of(&blueprint.workload, wanted);
    let mut update = RollingUpdate { placer, blueprint, wanted, limits, old: old.to_vec(), new: Vec::new() };
    let finished = match blueprint.workload.controller {
        Controller::StatefulSet { .. } => stateful_set::roll(&mut update),
        Controller::DaemonSet => daemon_set::roll(&mut update),
        _ => deployment::roll(&mut update, race),
    };
    match finished {
        Ok(()) => Ok(update.new),
        Err(blocked) => Err(Box::new(update.stuck(blocked))),
    }
}
