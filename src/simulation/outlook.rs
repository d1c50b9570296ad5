//! What lies ahead for a workload whose replicas all fit: its next rollout, and its autoscaler's maximum.

use super::conclusion::obstacle;
use super::outcome::{Ceiling, Obstacle, Outcome, Rollout, Softening};
use super::placer::{Log, Placer};
use super::progress::Progress;
use super::rivals::Race;
use super::rollout::{self, Budget, Lopsided, Stuck};
use super::subject::Subject;
use super::world::World;
use crate::admission::{Blueprint, Doubt};
use crate::model::{AccessMode, Controller, Name, Strategy};
use crate::scheduler::Judge;

pub fn roll_again(world: &mut World, blueprint: &Blueprint, progress: &Progress, placing: &Log, outcome: &mut Outcome) {
    let workload = &blueprint.workload;
    let Some(strategy) = workload.strategy else { return };
    let is_judged = placing.doubts.iter().all(|doubt| !matches!(doubt, Doubt::OtherScheduler(..) | Doubt::Variable(_)));
    let is_partly_unseen = progress.assumed > 0 && placing.added_nodes.is_empty();
    if !is_judged || is_partly_unseen || blueprint.sample.spec.other_scheduler.is_some() {
        return;
    }
    let overlaps = strategy.item != Strategy::Recreate
        && (!workload.is_daemon_set() || Budget::of(workload, progress.wanted).surge > 0);
    let mut log = Log::default();
    log.note(&placing.doubts);
    let rolled = if progress.assumed > 0 {
        Ok(None)
    } else {
        let unopposed = if overlaps { roll_unopposed(world, blueprint, progress, &mut log) } else { Ok(None) };
        unopposed.and_then(|lopsided| {
            let Some((rival, stuck)) = lost_race(world, blueprint, progress) else { return Ok(lopsided) };
            outcome.softening = Some(Softening::Rival(rival));
            Err(stuck)
        })
    };
    match rolled {
        Ok(lopsided) if log.doubts.is_empty() => {
            outcome.rollout = Rollout::Completes;
            outcome.lopsided = outcome.lopsided.take().or(lopsided);
        }
        Err(stuck) if matches!(stuck.obstacle, Some(Obstacle::Refused(_) | Obstacle::Denied(_))) => {
            outcome.rollout = Rollout::Stuck { stuck, is_update: false };
        }
        _ => {}
    }
}

fn roll_unopposed(
    world: &mut World,
    blueprint: &Blueprint,
    progress: &Progress,
    log: &mut Log,
) -> Result<Option<Lopsided>, Box<Stuck>> {
    world.trial(|world| {
        let (next, mut placer) = (blueprint.next_revision(), Placer::new(world, log, true));
        rollout::roll(&mut placer, &next, &progress.running, progress.wanted, &mut Race::default())?;
        Ok(rollout::lopsided(&next, &world.cluster))
    })
}

/// Rolls a Deployment again, this time letting Pending pods into the room that its old pods free.
fn lost_race(world: &mut World, blueprint: &Blueprint, progress: &Progress) -> Option<(Name, Box<Stuck>)> {
    if !matches!(blueprint.workload.controller, Controller::Deployment) {
        return None;
    }
    let homes = progress.running.iter().map(|replica| world.cluster.resident(replica.resident).node);
    let mut race = Race::new(&world.rivals, blueprint.sample.priority, homes)?;
    let stuck = world.trial(|world| {
        let mut log = Log::default();
        let mut placer = Placer::new(world, &mut log, true);
        rollout::roll(&mut placer, &blueprint.next_revision(), &progress.running, progress.wanted, &mut race).err()
    });
    race.winner.zip(stuck)
}

/// The claim that a Deployment's old pod would hold while its replacement starts, if only one node may mount it.
pub fn contested_claim(blueprint: &Blueprint, wanted: usize) -> Option<usize> {
    let budget = Budget::of(&blueprint.workload, wanted);
    let overlaps = matches!(blueprint.workload.controller, Controller::Deployment)
        && budget.surge > 0
        && budget.unavailable < wanted;
    blueprint.sample.claims.iter().filter(|_| overlaps).position(|used| {
        let traits = used.claim.as_ref().filter(|_| !used.is_ephemeral).map(|claim| &claim.traits);
        traits.is_some_and(|traits| traits.mode(AccessMode::ReadWriteOnce).is_some() && !traits.allows_many_nodes())
    })
}

pub fn surge_strays_to(world: &World, blueprint: &Blueprint, progress: &Progress) -> Option<Name> {
    contested_claim(blueprint, progress.wanted)?;
    let cluster = &world.cluster;
    let home = cluster.resident(progress.running.first()?.resident).node;
    let feasible = Judge::fair(&blueprint.next_revision().sample, cluster).feasible(cluster);
    feasible.into_iter().find(|&node| node != home).map(|node| cluster.node(node).name())
}

pub fn ceiling(world: &mut World, subject: &Subject, progress: &Progress) -> Option<Box<Ceiling>> {
    let inventory = world.cluster.inventory.clone();
    let autoscaler = inventory.autoscalers.iter().find(|each| {
        (each.target_kind, each.meta.id.namespace, each.target_name)
            == (subject.id.kind, subject.id.namespace, subject.id.name)
    })?;
    let max_replicas = autoscaler.max_replicas.filter(|maximum| maximum.item > progress.wanted as i64)?;
    world.trial(|world| {
        let mut scaled = progress.clone();
        scaled.wanted = max_replicas.item as usize;
        scaled.advance(subject, world, true);
        let obstacle = obstacle(world, subject, &scaled, &mut Log::default())?;
        Some(Box::new(Ceiling { autoscaler: autoscaler.meta.id.name, max_replicas, placed: scaled.placed(), obstacle }))
    })
}
