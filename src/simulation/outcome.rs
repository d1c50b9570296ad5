//! What became of each subject: how many pods fit, what stops the rest, and how its next rollout goes.

use std::sync::Arc;

use itertools::Itertools;

use super::placer::{Log, Placer, Preemption};
use super::progress::Progress;
use super::rollout::{self, Budget, Lopsided, Stuck};
use super::subject::{Origin, Subject};
use super::world::World;
use super::{diagnosis, pools, settle};
use crate::admission::{Blueprint, Denial, Doubt, Pod};
use crate::explanation::Refusal;
use crate::model::{AccessMode, Controller, Name, Polarity, Spanned, Strategy};
use crate::scheduler::plugins::inter_pod_affinity::own_term_selects;
use crate::scheduler::{Judge, Rejection};

#[derive(Clone, Debug)]
pub enum Obstacle {
    Refused(Box<Refusal>),
    Denied(Denial),
    Gated(Arc<Pod>),
    /// The dump says that the scheduler refused the pod, and the input does not show why.
    Unexplained {
        pod: Arc<Pod>,
        fits_on: Vec<Name>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Fits,
    Pending,
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub enum Rollout {
    Completes,
    /// `is_update` tells applying this manifest from the rollout after that.
    Stuck {
        stuck: Box<Stuck>,
        is_update: bool,
    },
    #[default]
    Unknown,
}

/// Why trouble that the simulation met may not come about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Softening {
    Order,
    Autoscaler(&'static str),
}

/// A HorizontalPodAutoscaler's maximum that does not fit.
#[derive(Clone, Debug)]
pub struct Ceiling {
    pub autoscaler: Name,
    pub max_replicas: Spanned<i64>,
    pub placed: usize,
    pub obstacle: Obstacle,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub wanted: usize,
    pub placed: usize,
    /// Where its first pod runs, unless that node had to be added.
    pub first_node: Option<Name>,
    pub obstacle: Option<Obstacle>,
    pub doubts: Vec<Doubt>,
    pub preemptions: Vec<Preemption>,
    /// How many nodes each pool had to add.
    pub added_nodes: Vec<(Name, usize)>,
    pub rollout: Rollout,
    pub lopsided: Option<Lopsided>,
    pub softening: Option<Softening>,
    pub ceiling: Option<Box<Ceiling>>,
    /// Why a DaemonSet wants no pods at all.
    pub no_target: Option<Box<Refusal>>,
    /// A node on which a surge pod could land, away from the ReadWriteOnce volume that the old pod holds.
    pub surge_strays_to: Option<Name>,
}

impl Outcome {
    pub fn verdict(&self) -> Verdict {
        match &self.obstacle {
            Some(Obstacle::Refused(_) | Obstacle::Denied(_) | Obstacle::Gated(_)) => Verdict::Pending,
            None if self.doubts.is_empty() && self.placed >= self.wanted => Verdict::Fits,
            _ => Verdict::Unknown,
        }
    }

    pub fn refusal(&self) -> Option<&Refusal> {
        self.obstacle.as_ref().and_then(Obstacle::refusal)
    }

    /// The rollout's trouble, unless too few replicas fit to begin with.
    pub fn deadlock(&self) -> Option<(&Stuck, bool)> {
        match &self.rollout {
            Rollout::Stuck { stuck, is_update } if self.obstacle.is_none() => Some((stuck, *is_update)),
            _ => None,
        }
    }
}

impl Obstacle {
    pub fn refusal(&self) -> Option<&Refusal> {
        match self {
            Obstacle::Refused(refusal) => Some(refusal),
            _ => None,
        }
    }
}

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
    let mut attracting = refusal.pod.spec.pod_terms.iter().filter(|term| term.requires(Polarity::Attract));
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

fn roll_again(world: &mut World, blueprint: &Blueprint, progress: &Progress, placing: &Log, outcome: &mut Outcome) {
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
    let rolled = world.trial(|world| {
        if !overlaps || progress.assumed > 0 {
            return Ok(None);
        }
        let next = blueprint.next_revision();
        rollout::roll(&mut Placer::new(world, &mut log, true), &next, &progress.running, progress.wanted)?;
        Ok::<_, Box<Stuck>>(rollout::lopsided(&next, &world.cluster))
    });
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

fn surge_strays_to(world: &World, blueprint: &Blueprint, progress: &Progress) -> Option<Name> {
    contested_claim(blueprint, progress.wanted)?;
    let cluster = &world.cluster;
    let home = cluster.resident(progress.running.first()?.resident).node;
    let feasible = Judge::fair(&blueprint.next_revision().sample, cluster).feasible(cluster);
    feasible.into_iter().find(|&node| node != home).map(|node| cluster.node(node).name())
}

fn ceiling(world: &mut World, subject: &Subject, progress: &Progress) -> Option<Box<Ceiling>> {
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
