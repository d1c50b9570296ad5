//! Reads each subject's outcome off the settled cluster.

use itertools::Itertools;

use super::outcome::{Obstacle, Outcome, Rollout};
use super::outlook::{ceiling, roll_again, surge_strays_to};
use super::placer::Log;
use super::progress::Progress;
use super::subject::{Origin, Subject};
use super::world::World;
use super::{diagnosis, pools, settle};
use crate::admission::Doubt;
use crate::explanation::Refusal;
use crate::model::Polarity;
use crate::scheduler::plugins::inter_pod_affinity::own_term_selects;
use crate::scheduler::{Judge, Rejection};

pub fn conclude_all(world: &mut World, subjects: &[Subject], progress: &[Progress]) -> Vec<Outcome> {
    let as_counted =
        |progress: &Progress| Outcome { wanted: progress.wanted, placed: progress.placed(), ..Outcome::default() };
    let mut outcomes = progress.iter().map(as_counted).collect_vec();
    let is_healthy_dump = |index: usize| {
        subjects[index].origin == Origin::Inferred && progress[index].is_done() && progress[index].log.placements == 0
    };
    let open =
        (0..subjects.len()).filter(|&index| subjects[index].is_reported() && !is_healthy_dump(index)).collect_vec();
    let concluded = world.trials(&open, |world, &index| match &subjects[index] {
        subject if subject.origin == Origin::Invalid => Outcome { wanted: subject.wanted, ..Outcome::default() },
        subject if subject.is_on_top() => {
            let own = settle::place_instead(world, subject, subjects, progress, index);
            conclude(world, subject, &own, subjects)
        }
        subject => conclude(world, subject, &progress[index], subjects),
    });
    open.into_iter().zip(concluded).for_each(|(index, outcome)| outcomes[index] = outcome);
    outcomes
}

pub fn conclude(world: &mut World, subject: &Subject, progress: &Progress, subjects: &[Subject]) -> Outcome {
    let inventory = world.cluster.inventory.clone();
    if !inventory.can_place() {
        return without_nodes(subject, progress, inventory.is_cut_off);
    }
    let mut log = progress.log.clone();
    let mut obstacle = obstacle(world, subject, progress, &mut log);
    if let Some(doubt) =
        obstacle.as_ref().and_then(|obstacle| reason_to_distrust(obstacle, subject, progress, subjects, world))
    {
        log.note(&[doubt]);
        obstacle = None;
    }
    let is_preempting = obstacle.is_none() && log.preemptions.len() > progress.log.preemptions.len();
    let first_node =
        progress.running.first().map(|replica| world.cluster.node(world.cluster.resident(replica.resident).node));
    let mut outcome = Outcome {
        wanted: progress.wanted,
        placed: (progress.placed() + if is_preempting { progress.waiting.len() } else { 0 })
            .max(subject.unseen)
            .min(progress.wanted),
        first_node: first_node.filter(|node| !node.is_added).map(|node| node.name()),
        obstacle,
        added_nodes: log.added_nodes.iter().copied().counts().into_iter().sorted().collect(),
        lopsided: progress.lopsided.clone(),
        ..Outcome::default()
    };
    if subject.is_daemon_set() && progress.wanted == 0 {
        outcome.no_target = no_target(world, subject, &mut log);
    }
    match (&progress.stuck, subject.blueprint().filter(|_| progress.is_done())) {
        (Some(stuck), _) if stuck.obstacle.is_some() => {
            outcome.rollout = Rollout::Stuck { stuck: stuck.clone(), is_update: true }
        }
        (None, Some(blueprint)) => {
            outcome.surge_strays_to = surge_strays_to(world, blueprint, progress);
            outcome.ceiling = ceiling(world, subject, progress);
            roll_again(world, blueprint, progress, &log, &mut outcome);
        }
        _ => {}
    }
    Outcome { doubts: log.doubts, preemptions: log.preemptions, ..outcome }
}

/// Only what needs no node can be said.
fn without_nodes(subject: &Subject, progress: &Progress, is_cut_off: bool) -> Outcome {
    let gated =
        (!subject.sample.spec.gates.is_empty() && !progress.is_done()).then(|| Obstacle::Gated(subject.sample.clone()));
    let unexplained =
        subject.unbound_pods().find(|pod| pod.status().is_some_and(|status| status.scheduler_message.is_some()));
    let unexplained = unexplained.map(|pod| Obstacle::Unexplained { pod: pod.clone(), fits_on: Vec::new() });
    let denied = subject.denial().filter(|_| progress.wanted > 0).cloned().map(Obstacle::Denied);
    Outcome {
        wanted: progress.wanted,
        placed: progress.placed().max(subject.unseen).min(progress.wanted),
        obstacle: denied.or(gated).or(unexplained.filter(|_| !is_cut_off)),
        doubts: vec![if is_cut_off { Doubt::CutOffDump } else { Doubt::NoNodes }],
        ..Outcome::default()
    }
}

pub fn obstacle(world: &mut World, subject: &Subject, progress: &Progress, log: &mut Log) -> Option<Obstacle> {
    let waiting = progress.waiting.iter().map(|waiting| waiting.pod.clone()).collect_vec();
    let denial = || progress.denial.clone().filter(|_| waiting.is_empty() && !progress.is_done()).map(Obstacle::Denied);
    diagnosis::diagnose(world, &waiting, subject.is_daemon_set(), log).or_else(denial)
}

fn reason_to_distrust(
    obstacle: &Obstacle,
    subject: &Subject,
    progress: &Progress,
    subjects: &[Subject],
    world: &World,
) -> Option<Doubt> {
    if subject.origin == Origin::Live && subject.unseen > progress.placed() {
        return Some(Doubt::StatusDisagrees);
    }
    let refusal = obstacle
        .refusal()
        .filter(|refusal| refusal.reasons().any(|each| matches!(each.rejection, Rejection::AffinityUnmet { .. })))?;
    let mut attracting = refusal.pod.spec.required_pod_terms(Polarity::Attract);
    let invalid = || subjects.iter().filter(|other| other.origin == Origin::Invalid);
    attracting
        .find(|term| {
            invalid().any(|other| own_term_selects(term, &refusal.pod, &other.sample, &world.cluster.inventory))
        })
        .map(|term| Doubt::InvalidTarget(term.span))
}

fn no_target(world: &mut World, subject: &Subject, log: &mut Log) -> Option<Box<Refusal>> {
    let (pod, cluster) = (&subject.sample, &world.cluster);
    let mut judge = Judge::lenient(pod, cluster);
    log.note(&judge.doubts);
    let decides_target =
        |rejection: &Rejection| matches!(rejection.plugin(), "TaintToleration" | "NodeAffinity" | "NodeName");
    let mut groups = judge.groups(cluster, cluster.node_ids());
    groups.iter_mut().for_each(|(rejections, _)| rejections.retain(decides_target));
    let is_certain = !groups.is_empty() && groups.iter().all(|(rejections, _)| !rejections.is_empty());
    (is_certain && !pools::could_host_daemon(cluster, pod)).then(|| Box::new(Refusal::new(pod, cluster, &groups)))
}
