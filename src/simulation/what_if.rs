//! Changes the nodes of a settled cluster, and sees who is displaced and who cannot come back.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::placer::{Log, Placer};
use super::progress::{Progress, Replica};
use super::world::World;
use super::{Obstacle, Origin, Simulation, Subject, diagnosis};
use crate::admission::{Doubt, Pod};
use crate::model::well_known::UNSCHEDULABLE_TAINT;
use crate::model::{Effect, Name, Node, Spanned, Taint};
use crate::scheduler::{NodeId, ResidentId};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NodeChange {
    Lose,
    Cordon,
    Uncordon,
    AddTaint(Taint),
    /// Removes the taints with this key, and with this effect if one is given.
    RemoveTaint(Name, Option<Effect>),
    SetLabel(Name, Name),
    RemoveLabel(Name),
}

#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: String,
    pub changes: Vec<(Vec<NodeId>, NodeChange)>,
}

/// What a scenario does to one subject.
#[derive(Debug, Default)]
pub struct Impact {
    pub subject: usize,
    pub wanted: usize,
    pub before: usize,
    pub displaced: usize,
    pub placed: usize,
    /// Pending pods that the change lets in.
    pub let_in: usize,
    /// Why displaced pods cannot come back. A bare pod never does, and has no obstacle.
    pub obstacle: Option<Obstacle>,
    /// Why pods that keep running could not return if they stopped.
    pub stranded: Option<Obstacle>,
    /// The longest that its `tolerationSeconds` delay the eviction.
    pub delay_seconds: Option<i64>,
    pub victims: Vec<Arc<Pod>>,
    pub added_nodes: usize,
    pub doubts: Vec<Doubt>,
}

impl Impact {
    /// Whether the subject is sure to end with fewer replicas than it had.
    pub fn is_loss(&self) -> bool {
        self.placed < self.before.min(self.wanted) && (self.obstacle.is_some() || self.doubts.is_empty())
    }
}

impl NodeChange {
    pub fn apply(&self, world: &mut World, id: NodeId) {
        let mut node = Node::clone(world.cluster.node(id));
        let cordon = Taint::new(UNSCHEDULABLE_TAINT, "", Effect::NoSchedule);
        let mut add_taint = |taint: Taint| {
            node.taints.retain(|own| (own.key, own.effect) != (taint.key, taint.effect));
            node.taints.push(Spanned::unwritten(taint));
        };
        match *self {
            NodeChange::Lose => return world.cluster.lose_node(id),
            NodeChange::AddTaint(taint) => add_taint(taint),
            NodeChange::Cordon => {
                add_taint(cordon);
                node.cordon = Some(Span::NOWHERE);
            }
            NodeChange::Uncordon => {
                node.taints.retain(|own| own.item != cordon);
                node.cordon = None;
            }
            NodeChange::RemoveTaint(key, effect) => {
                node.taints.retain(|own| own.key != key || effect.is_some_and(|only| only != own.effect))
            }
            NodeChange::SetLabel(key, value) => {
                node.meta.labels.set(key, value);
                node.guessed_labels.retain(|&guessed| guessed != key);
            }
            NodeChange::RemoveLabel(key) => node.meta.labels.remove(key),
        }
        world.cluster.replace_node(id, node);
    }

    /// `Some` if the change evicts the pod, with the delay that its toleration allows.
    fn eviction(&self, pod: &Pod) -> Option<Option<i64>> {
        match self {
            NodeChange::Lose => Some(None),
            NodeChange::AddTaint(taint)
                if taint.effect == Effect::NoExecute && pod.status().is_none_or(|status| !status.is_static) =>
            {
                // The taint manager goes by the first toleration that matches.
                pod.spec
                    .tolerations
                    .iter()
                    .find(|own| own.tolerates(taint))
                    .map_or(Some(None), |own| own.seconds.map(Some))
            }
            _ => None,
        }
    }

    fn may_let_pods_in(&self) -> bool {
        !matches!(self, NodeChange::Cordon)
    }
}

/// A subject's replicas on the changed nodes.
#[derive(Default)]
struct Touched {
    evicted: Vec<Replica>,
    staying: Vec<Replica>,
    delay_seconds: Option<i64>,
    /// Taints that it tolerates only for a while. A pod that went back there would be evicted again.
    outlasting: Vec<Taint>,
}

impl Simulation {
    /// For each scenario, the subjects that it affects, in input order.
    pub fn what_if(&mut self, scenarios: &[Scenario]) -> Vec<Vec<Impact>> {
        let (subjects, progress) = (&self.subjects, &self.progress);
        let replicas = progress
            .iter()
            .enumerate()
            .flat_map(|(index, own)| own.running.iter().map(move |&replica| (replica.resident, (index, replica))));
        let owners: FxHashMap<ResidentId, (usize, Replica)> = replicas.collect();
        // A pod that the dump calls Pending though it seems to fit is not let in by anything.
        let unfinished = (0..subjects.len()).filter(|&index| !progress[index].waiting.is_empty()).collect_vec();
        let is_refused = self.world.trials(&unfinished, |world, &index| {
            Placer::new(world, &mut Log::default(), true).place(&progress[index].waiting[0].pod).is_none()
        });
        let refused = unfinished
            .into_iter()
            .zip(is_refused)
            .filter_map(|(index, is_refused)| is_refused.then_some(index))
            .collect_vec();
        let play = Play { subjects, progress, owners, refused };
        self.world.trials_on(scenarios.len(), scenarios, |world, scenario| play.scenario(world, scenario))
    }
}

struct Play<'a> {
    subjects: &'a [Subject],
    progress: &'a [Progress],
    owners: FxHashMap<ResidentId, (usize, Replica)>,
    refused: Vec<usize>,
}

impl Play<'_> {
    fn scenario(&self, world: &mut World, scenario: &Scenario) -> Vec<Impact> {
        let touched = self.apply(world, scenario);
        let waiting =
            self.refused.iter().filter(|_| scenario.changes.iter().any(|(_, change)| change.may_let_pods_in()));
        let order = touched.keys().chain(waiting).copied().unique().sorted_by_key(|&index| {
            (Reverse(self.subjects[index].sample.priority), !touched.contains_key(&index), index)
        });
        let nobody = Touched::default();
        let mut returns =
            order.map(|index| Return::new(self, world, index, touched.get(&index).unwrap_or(&nobody))).collect_vec();
        // One subject's return can be what another's pod affinity waits for.
        let mut is_first_pass = true;
        while returns
            .iter_mut()
            .filter(|each| is_first_pass || each.waits_for_others())
            .fold(false, |changed, each| each.attempt(world) | changed)
        {
            is_first_pass = false;
        }
        let impacts = returns.into_iter().map(|each| {
            let staying = touched.get(&each.impact.subject).map_or([].as_slice(), |own| &own.staying);
            each.finish(world, staying)
        });
        let mut impacts = impacts.collect_vec();
        self.count_victims(world, &mut impacts);
        impacts.retain(|each| each.displaced + each.let_in > 0 || each.stranded.is_some());
        impacts.into_iter().sorted_by_key(|impact| impact.subject).collect()
    }

    fn apply(&self, world: &mut World, scenario: &Scenario) -> FxHashMap<usize, Touched> {
        let mut touched: FxHashMap<usize, Touched> = FxHashMap::default();
        for (node, change) in
            scenario.changes.iter().flat_map(|(nodes, change)| nodes.iter().map(move |&node| (node, change)))
        {
            for id in world.cluster.residents_on(node).to_vec() {
                let eviction = change.eviction(&world.cluster.resident(id).pod);
                if let Some(&(index, replica)) = self.owners.get(&id) {
                    let own = touched.entry(index).or_default();
                    if let (Some(Some(seconds)), NodeChange::AddTaint(taint)) = (eviction, change) {
                        own.delay_seconds = own.delay_seconds.max(Some(seconds));
                        own.outlasting.push(*taint);
                    }
                    if eviction.is_some() { &mut own.evicted } else { &mut own.staying }.push(replica);
                }
                eviction.into_iter().for_each(|_| world.cluster.evict(id));
            }
            change.apply(world, node);
        }
        touched
    }

    /// Pods that the returning ones preempted are displaced too, and try once to come back.
    fn count_victims(&self, world: &mut World, impacts: &mut Vec<Impact>) {
        if impacts.iter().all(|impact| impact.victims.is_empty()) {
            return;
        }
        let victims = impacts.iter().flat_map(|impact| &impact.victims).collect_vec();
        let evicted = self.owners.iter().filter(|&(&id, _)| {
            world.cluster.is_evicted(id)
                && victims.iter().any(|victim| Arc::ptr_eq(victim, &world.cluster.resident(id).pod))
        });
        let by_subject =
            evicted.map(|(_, &owner)| owner).sorted_by_key(|(_, replica)| replica.resident).into_group_map();
        for (index, evicted) in by_subject.into_iter().sorted_by_key(|&(index, _)| index) {
            let earlier =
                impacts.iter().position(|impact| impact.subject == index).map(|position| impacts.swap_remove(position));
            let already = earlier.as_ref().map_or(0, |earlier| earlier.displaced);
            let mut again = Return::new(
                self,
                world,
                index,
                &Touched { evicted: evicted[already.min(evicted.len())..].to_vec(), ..Touched::default() },
            );
            again.attempt(world);
            let mut impact = again.finish(world, &[]);
            if let Some(earlier) = earlier {
                impact.displaced += earlier.displaced;
                impact.placed = (impact.placed + earlier.placed).saturating_sub(impact.before);
                impact.obstacle = impact.obstacle.or(earlier.obstacle);
            }
            impacts.push(impact);
        }
    }
}

/// One subject's displaced and Pending pods, looking for nodes.
struct Return<'a> {
    subject: &'a Subject,
    progress: Progress,
    homeless: Vec<Arc<Pod>>,
    impact: Impact,
    log: Log,
}

impl<'a> Return<'a> {
    fn new(play: &Play<'a>, world: &World, index: usize, touched: &Touched) -> Return<'a> {
        let (subject, mut progress) = (&play.subjects[index], play.progress[index].clone());
        let is_static = subject.sample.status().is_some_and(|status| status.is_static);
        // Pods that belong to their node go with it, and are no loss.
        let gone = if subject.is_daemon_set() || is_static { touched.evicted.len() } else { 0 };
        let displaced = touched.evicted.len() - gone;
        let (wanted, before) = (progress.wanted.saturating_sub(gone), progress.placed() - gone);
        let recreated = touched.evicted.iter().filter(|_| gone == 0 && !subject.is_bare_pod());
        if !play.refused.contains(&index) {
            progress.waiting.clear();
            progress.wanted = progress.placed();
        }
        Return {
            subject,
            homeless: recreated
                .map(|replica| avoiding(&touched.outlasting, replacement(subject, replica, world)))
                .collect(),
            impact: Impact {
                subject: index,
                wanted,
                before,
                displaced,
                placed: before - displaced,
                delay_seconds: touched.delay_seconds,
                ..Impact::default()
            },
            progress,
            log: Log::default(),
        }
    }

    fn waits_for_others(&self) -> bool {
        let pods = self.homeless.iter().chain(self.progress.waiting.iter().map(|waiting| &waiting.pod));
        pods.take(1).any(|pod| !pod.spec.pod_terms.is_empty() || !pod.spec.spread.is_empty())
    }

    fn attempt(&mut self, world: &mut World) -> bool {
        let before = self.impact.placed;
        let mut placer = Placer::new(world, &mut self.log, true);
        let (homeless, waiting) = (self.homeless.len(), self.progress.waiting.len());
        self.homeless.retain(|pod| placer.place(pod).is_none());
        self.progress.waiting.retain(|waiting| placer.place(&waiting.pod).is_none());
        let mut let_in = waiting - self.progress.waiting.len();
        self.progress.assumed += let_in;
        if let_in > 0 && !self.subject.is_daemon_set() {
            // The replicas that were queued behind the waiting one.
            let placed = self.progress.placed();
            self.progress.fill(self.subject, &mut placer);
            let_in += self.progress.placed() - placed;
        }
        self.impact.let_in += let_in;
        self.impact.placed += homeless - self.homeless.len() + let_in;
        self.impact.placed != before
    }

    fn finish(mut self, world: &mut World, staying: &[Replica]) -> Impact {
        let obstacle = diagnosis::diagnose(world, &self.homeless, false, &mut self.log);
        let can_strand = obstacle.is_none() && !self.subject.is_daemon_set() && !self.subject.is_bare_pod();
        let stranded = can_strand.then(|| world.trial(|world| stranded(world, self.subject, staying))).flatten();
        Impact {
            obstacle,
            stranded,
            placed: self.impact.placed.min(self.impact.wanted),
            victims: self.log.preemptions.into_iter().flat_map(|preemption| preemption.victims).collect(),
            added_nodes: self.log.added_nodes.len(),
            doubts: self.log.doubts,
            ..self.impact
        }
    }
}

/// The pod that the controller makes when this one goes.
fn replacement(subject: &Subject, replica: &Replica, world: &World) -> Arc<Pod> {
    match subject.blueprint().filter(|_| subject.origin != Origin::Invalid) {
        Some(blueprint) => blueprint.pod(replica.index),
        None => Arc::new(world.cluster.resident(replica.resident).pod.unbound()),
    }
}

fn avoiding(taints: &[Taint], mut pod: Arc<Pod>) -> Arc<Pod> {
    if !taints.is_empty() {
        let spec = Arc::make_mut(&mut Arc::make_mut(&mut pod).spec);
        spec.tolerations.retain(|own| !taints.iter().any(|taint| own.tolerates(taint)));
    }
    pod
}

fn stranded(world: &mut World, subject: &Subject, staying: &[Replica]) -> Option<Obstacle> {
    let staying = staying
        .iter()
        .filter(|replica| !world.cluster.is_evicted(replica.resident))
        .unique_by(|replica| replica.resident)
        .collect_vec();
    let mut pods = staying.iter().map(|replica| replacement(subject, replica, world)).collect_vec();
    staying.iter().for_each(|replica| world.cluster.evict(replica.resident));
    let mut log = Log::default();
    let mut placer = Placer::new(world, &mut log, true);
    pods.retain(|pod| placer.place(pod).is_none());
    diagnosis::diagnose(world, &pods, false, &mut log)
}
