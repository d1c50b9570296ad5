//! Changes the nodes of a settled cluster, and sees who is displaced and who cannot come back.

mod change;
mod comeback;

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::admission::{Doubt, Pod};
use crate::model::Taint;
use crate::scheduler::{NodeId, ResidentId};
use crate::simulation::placer::{Log, Placer};
use crate::simulation::progress::{Progress, Replica};
use crate::simulation::world::World;
use crate::simulation::{Obstacle, Simulation, Subject};
pub use change::NodeChange;
use comeback::Return;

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
