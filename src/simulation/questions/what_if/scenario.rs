//! Applies a scenario's changes, and gives each displaced workload its turn to come back.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::change::{Eviction, NodeChange};
use super::impact::Impact;
use super::rescheduling::{Rescheduling, Touched};
use crate::scheduler::{Assume, NodeId, ResidentId};
use crate::simulation::controllers::WorkloadStatus;
use crate::simulation::scheduling::{Log, Placer};
use crate::simulation::stage::Simulation;
use crate::simulation::subjects::Subject;
use crate::simulation::world::{Replica, World};

#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: String,
    pub changes: Vec<(Vec<NodeId>, NodeChange)>,
}

/// For each scenario, the subjects that it affects, in input order.
pub fn play(simulation: &mut Simulation, scenarios: &[Scenario]) -> Vec<Vec<Impact>> {
    let (subjects, statuses) = (&simulation.subjects, &simulation.settled.statuses);
    let replicas = statuses
        .iter()
        .enumerate()
        .flat_map(|(index, own)| own.running.iter().map(move |&replica| (replica.resident, (index, replica))));
    let owners: FxHashMap<ResidentId, (usize, Replica)> = replicas.collect();
    // A pod that the dump calls Pending though it seems to fit is not let in by anything.
    let unfinished = (0..subjects.len()).filter(|&index| !statuses[index].pending.is_empty()).collect_vec();
    let is_refused = simulation.world.trials(&unfinished, |world, &index| {
        Placer::new(world, &mut Log::default(), Assume::DoubtsIfRefused)
            .place(&statuses[index].pending[0].pod)
            .is_none()
    });
    let refused = unfinished
        .into_iter()
        .zip(is_refused)
        .filter_map(|(index, is_refused)| is_refused.then_some(index))
        .collect_vec();
    let play = Play { subjects, statuses, owners, refused };
    simulation.world.trials_on(scenarios.len(), scenarios, |world, scenario| play.scenario(world, scenario))
}

struct Play<'a> {
    subjects: &'a [Subject],
    statuses: &'a [WorkloadStatus],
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
            order.map(|index| self.reschedule(world, index, touched.get(&index).unwrap_or(&nobody))).collect_vec();
        // One subject's return can be what another's pod affinity waits for.
        let mut has_changed = false;
        for each in &mut returns {
            has_changed |= each.attempt(world);
        }
        while std::mem::take(&mut has_changed) {
            for each in returns.iter_mut().filter(|each| each.waits_for_others()) {
                has_changed |= each.attempt(world);
            }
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

    fn reschedule(&self, world: &World, index: usize, touched: &Touched) -> Rescheduling<'_> {
        let mut rescheduling = Rescheduling::new(index, &self.subjects[index], &self.statuses[index], world, touched);
        if !self.refused.contains(&index) {
            rescheduling.leave_pending_pods_out();
        }
        rescheduling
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
                    if let (Some(Eviction::After(seconds)), NodeChange::AddTaint(taint)) = (eviction, change) {
                        own.delay_seconds = own.delay_seconds.max(Some(seconds));
                        own.outlasting.push(*taint);
                    }
                    if eviction.is_some() { &mut own.evicted } else { &mut own.staying }.push(replica);
                }
                if eviction.is_some() {
                    world.cluster.evict(id);
                }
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
            let mut again = self.reschedule(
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
