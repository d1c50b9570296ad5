//! Brings one subject as close to its wanted replicas as the cluster allows, as its controller would.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::placer::{Log, Placer};
use super::rivals::Race;
use super::rollout::{self, Lopsided, Stuck};
use super::subject::{Makes, Origin, Subject};
use super::world::World;
use super::{daemons, karpenter};
use crate::admission::{Denial, Doubt, Pod};
use crate::model::Controller;
use crate::scheduler::ResidentId;

/// Past this many replicas on nodes of unknown size, the rest are taken to fit too.
const MOST_UNSIZED_PLACEMENTS: usize = 1000;
/// Likewise for the nodes that one subject takes from pools with no maximum.
const MOST_UNBOUNDED_NODES: usize = 100;
/// Pods that wait still use up quota; no real quota outlasts this many.
const MOST_PREPAID: usize = 10_000;

#[derive(Clone, Copy, Debug)]
pub struct Replica {
    pub index: usize,
    pub resident: ResidentId,
}

/// Created, but not on a node.
#[derive(Clone, Debug)]
pub struct Waiting {
    pub index: usize,
    pub pod: Arc<Pod>,
}

#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub wanted: usize,
    pub running: Vec<Replica>,
    pub waiting: Vec<Waiting>,
    /// Pods of the previous template, until the update has replaced them.
    pub old: Vec<Replica>,
    /// Counted as placed without being simulated.
    pub assumed: usize,
    /// Further pods, like the last waiting one, that quota has been charged for.
    prepaid: usize,
    pub denial: Option<Denial>,
    /// The update to the manifest's template does not finish.
    pub stuck: Option<Box<Stuck>>,
    pub lopsided: Option<Lopsided>,
    pub log: Log,
}

impl Progress {
    /// Takes stock of the pods that the subject already has.
    pub fn start(subject: &Subject, world: &mut World) -> Progress {
        let mut progress = Progress { wanted: subject.wanted, ..Progress::default() };
        for (position, existing) in subject.existing.iter().enumerate() {
            let index =
                subject.blueprint().and_then(|blueprint| blueprint.index_of(&existing.pod.name)).unwrap_or(position);
            match existing.resident {
                Some(resident) if subject.is_outdated => progress.old.push(Replica { index, resident }),
                Some(resident) => progress.running.push(Replica { index, resident }),
                None if existing.pod.spec.node_name.is_some() && !subject.is_outdated => progress.assumed += 1,
                // The manifest makes these anew, so that reasons point at the file the user can edit.
                None if subject.origin == Origin::Manifest => {
                    world.quota.release(&existing.pod);
                    world.cluster.withdraw_nomination(&existing.pod);
                }
                None => progress.waiting.push(Waiting { index, pod: existing.pod.clone() }),
            }
        }
        (0..subject.unseen.min(MOST_PREPAID)).for_each(|_| world.quota.release_unseen(&subject.sample));
        if subject.origin == Origin::Manifest && !subject.is_daemon_set() {
            progress.running.sort_by_key(|replica| replica.index);
            let surplus = progress.running.split_off(progress.running.len().min(subject.wanted));
            surplus.into_iter().for_each(|replica| world.delete(replica.resident));
        }
        progress
    }

    pub fn placed(&self) -> usize {
        self.running.len() + self.assumed
    }

    pub fn is_done(&self) -> bool {
        self.placed() >= self.wanted && self.waiting.is_empty() && self.old.is_empty()
    }

    /// Does what can be done now, and returns whether anything changed.
    pub fn advance(&mut self, subject: &Subject, world: &mut World, is_lenient: bool) -> bool {
        let before = (self.placed(), self.old.len());
        let is_denied = subject.blueprint().is_some_and(|blueprint| blueprint.denial.is_some());
        if !self.old.is_empty() {
            if is_denied || !rollout::is_stepwise(subject) {
                self.abandon_old(world);
            } else {
                self.update(subject, world, is_lenient);
            }
        }
        if self.old.is_empty() {
            let mut log = std::mem::take(&mut self.log);
            let mut placer = Placer::new(world, &mut log, is_lenient);
            self.retry_waiting(subject, &mut placer);
            match subject.blueprint() {
                Some(blueprint) if blueprint.workload.is_daemon_set() => {
                    daemons::fill(self, subject, blueprint, &mut placer)
                }
                _ => self.fill(subject, &mut placer),
            }
            self.log = log;
        }
        before != (self.placed(), self.old.len())
    }

    /// Rolls the old pods over to the manifest's template, or leaves everything as it was.
    fn update(&mut self, subject: &Subject, world: &mut World, is_lenient: bool) {
        let Some(blueprint) = subject.blueprint() else { return };
        let (before, mut log) = (world.snapshot(), Log::default());
        match rollout::roll(
            &mut Placer::new(world, &mut log, is_lenient),
            blueprint,
            &self.old,
            self.wanted,
            &mut Race::default(),
        ) {
            Ok(running) => {
                self.lopsided = rollout::lopsided(blueprint, &world.cluster);
                (self.running, self.old, self.stuck, self.log) = (running, Vec::new(), None, log);
            }
            Err(stuck) => {
                world.restore(before);
                self.stuck = Some(stuck);
            }
        }
    }

    /// Deletes the old pods at once, to learn whether the new ones would fit by themselves.
    pub fn abandon_old(&mut self, world: &mut World) {
        self.old.drain(..).for_each(|replica| world.delete(replica.resident));
    }

    /// Deletes every pod that the subject has.
    pub fn vacate(&self, world: &mut World) {
        self.running.iter().chain(&self.old).for_each(|replica| world.delete(replica.resident));
        self.waiting.iter().for_each(|waiting| world.quota.release(&waiting.pod));
        if let Some(last) = self.waiting.last() {
            (0..self.prepaid).for_each(|_| world.quota.release(&last.pod));
        }
    }

    fn retry_waiting(&mut self, subject: &Subject, placer: &mut Placer<'_>) {
        for waiting in std::mem::take(&mut self.waiting) {
            // A status is taken at its word: the real scheduler has seen the whole cluster, and we have not.
            let is_known_stuck = waiting.pod.status().is_some_and(|status| status.scheduler_message.is_some());
            let is_left_alone = is_known_stuck || (!subject.is_reported() && waiting.pod.object.is_some());
            match if is_left_alone { None } else { placer.place(&waiting.pod) } {
                Some(resident) => self.running.push(Replica { index: waiting.index, resident }),
                None => self.waiting.push(waiting),
            }
        }
    }

    pub fn fill(&mut self, subject: &Subject, placer: &mut Placer<'_>) {
        let is_ordered = matches!(subject.controller(), Some(Controller::StatefulSet { is_ordered: true, .. }));
        let as_it_stands = !subject.is_reported() && !subject.existing.is_empty();
        // Only a pod with a claim of its own can fail where the next replica succeeds.
        let blocks_the_rest = |pod: &Pod| {
            is_ordered
                || subject.blueprint().is_none_or(|each| each.index_of(&pod.name).is_none())
                || pod.claims.iter().all(|used| used.is_new)
        };
        if as_it_stands || self.is_done() || self.waiting.last().is_some_and(|last| blocks_the_rest(&last.pod)) {
            return;
        }
        let taken: FxHashSet<usize> =
            self.running.iter().map(|each| each.index).chain(self.waiting.iter().map(|each| each.index)).collect();
        for index in (0..).filter(|index| !taken.contains(index)) {
            let missing = self.wanted.saturating_sub(self.placed() + self.waiting.len());
            if missing > 0 && is_beyond_simulating(placer) {
                self.assumed += missing;
                return;
            }
            let Some(pod) = (missing > 0).then(|| self.create(subject, index, placer.world)).flatten() else { return };
            if let Some(resident) = placer.place(&pod) {
                self.running.push(Replica { index, resident });
                continue;
            }
            self.waiting.push(Waiting { index, pod: pod.clone() });
            if blocks_the_rest(&pod) {
                let rest = if is_ordered { 0 } else { (missing - 1).min(MOST_PREPAID) };
                while self.prepaid < rest && placer.world.quota.create(&pod, true).is_ok() {
                    self.prepaid += 1;
                }
                return;
            }
        }
    }

    /// Asks the API server for replica `index`.
    pub fn create(&mut self, subject: &Subject, index: usize, world: &mut World) -> Option<Arc<Pod>> {
        let (pod, denial) = match &subject.makes {
            Makes::Replicas(blueprint) => (blueprint.pod(index), &blueprint.denial),
            Makes::OnePod(pod, denial) => (pod.clone(), denial),
            Makes::Nothing => return None,
        };
        self.denial = denial.clone().or_else(|| match self.prepaid.checked_sub(1) {
            Some(rest) => {
                self.prepaid = rest;
                None
            }
            None => world.quota.create(&pod, true).err(),
        });
        self.denial.is_none().then_some(pod)
    }
}

fn is_beyond_simulating(placer: &Placer<'_>) -> bool {
    let (log, inventory) = (&placer.log, &placer.world.cluster.inventory);
    let unbounded = || log.added_nodes.iter().filter(|&&pool| karpenter::is_unbounded(pool, inventory)).count();
    (log.placements >= MOST_UNSIZED_PLACEMENTS && log.doubts.contains(&Doubt::NodeSize))
        || (log.added_nodes.len() >= MOST_UNBOUNDED_NODES && unbounded() >= MOST_UNBOUNDED_NODES)
}
