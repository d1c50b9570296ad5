//! Finds the shortfalls and stuck rollouts that may well not happen, so that they are warnings and not errors.

use itertools::Itertools;

use super::conclusion;
use super::outcome::{Obstacle, Outcome, Softening};
use super::settle::{Plan, settle};
use super::world::Ties;
use super::{Origin, Simulation};
use crate::explanation::{MoreNodes, Refusal};
use crate::model::Inventory;
use crate::model::well_known::KARPENTER_POOL;

/// The pod-by-node judgements that other orders may take in all; the likeliest order is always tried.
const EFFORT_ALLOWED: usize = 2_000_000;
const RANDOM_TRIES: u64 = 6;

fn trouble(outcome: &Outcome) -> Option<&Refusal> {
    outcome.refusal().or_else(|| outcome.deadlock()?.0.obstacle.as_ref().and_then(Obstacle::refusal))
}

pub fn soften(simulation: &mut Simulation) {
    let troubled = |index: &usize| {
        let outcome = &simulation.outcomes[*index];
        simulation.subjects[*index].origin == Origin::Manifest
            && outcome.softening.is_none()
            && trouble(outcome).is_some()
    };
    let troubled = (0..simulation.subjects.len()).filter(troubled).collect_vec();
    if let Some(autoscaler) =
        (!troubled.is_empty()).then(|| autoscaler_at_work(&simulation.admission.inventory)).flatten()
    {
        for &index in &troubled {
            let outcome = &mut simulation.outcomes[index];
            let would_grow = trouble(outcome).is_some_and(|refusal| matches!(refusal.more_nodes, MoreNodes::Like(_)));
            outcome.softening = would_grow.then_some(Softening::Autoscaler(autoscaler));
        }
    }
    let may_be_chance = |&index: &usize| {
        let outcome = &simulation.outcomes[index];
        outcome.softening.is_none()
            && !simulation.subjects[index].is_on_top()
            && trouble(outcome).is_some_and(Refusal::depends_on_other_pods)
    };
    let suspects = troubled.into_iter().filter(may_be_chance).collect_vec();
    for index in cured_by_chance(simulation, suspects) {
        simulation.outcomes[index].softening = Some(Softening::Order);
    }
}

/// Those of `suspects` that some other order or tie-break cures, at no other workload's expense.
fn cured_by_chance(simulation: &Simulation, mut suspects: Vec<usize>) -> Vec<usize> {
    let is_short = |index: &usize| simulation.outcomes[*index].obstacle.is_some();
    let favoured = suspects.iter().copied().filter(is_short).collect_vec();
    let reordered =
        [false, true].map(|largest_first| Plan { favoured: favoured.clone(), largest_first, ties: Ties::First });
    let ties = [Ties::Last].into_iter().chain((0..RANDOM_TRIES).map(Ties::Seeded));
    let retied = ties.flat_map(|ties| {
        [Vec::new(), favoured.clone()].into_iter().dedup().map(move |favoured| Plan {
            favoured,
            largest_first: false,
            ties,
        })
    });
    let plans = reordered.into_iter().filter(|_| !favoured.is_empty()).chain(retied);
    let affordable = (EFFORT_ALLOWED / simulation.effort().max(1)).max(usize::from(!favoured.is_empty()));

    let mut cured = Vec::new();
    for plan in plans.take(affordable) {
        if suspects.is_empty() {
            break;
        }
        let mut world = simulation.rewound();
        let progress = settle(&mut world, &simulation.subjects, &plan);
        if progress.iter().zip(&simulation.progress).any(|(now, before)| now.placed() < before.placed()) {
            continue;
        }
        cured.extend(suspects.extract_if(.., |&mut index| {
            let mut conclude = || {
                conclusion::conclude(&mut world, &simulation.subjects[index], &progress[index], &simulation.subjects)
            };
            progress[index].is_done() && (is_short(&index) || conclude().deadlock().is_none())
        }));
    }
    cured
}

/// The autoscaler that the input shows, unless pools say exactly what it could add.
fn autoscaler_at_work(inventory: &Inventory) -> Option<&'static str> {
    if inventory.has_pools() {
        return None;
    }
    let metas = || {
        inventory
            .pods
            .iter()
            .map(|pod| &pod.meta)
            .chain(inventory.live_workloads.values().map(|workload| &workload.meta))
    };
    let runs = |name: &str| metas().any(|meta| meta.id.name.contains(name));
    let any_taint =
        |part: &str| inventory.nodes.iter().flat_map(|node| &node.taints).any(|taint| taint.key.contains(part));
    if inventory.nodes.iter().any(|node| node.labels().lookup(KARPENTER_POOL).is_some()) || runs("karpenter") {
        return Some("Karpenter");
    }
    let is_marked = inventory.nodes.iter().any(|node| node.has_autoscaler_annotation) || any_taint("ClusterAutoscaler");
    (is_marked || inventory.has_autoscaler_status || runs("cluster-autoscaler")).then_some("cluster-autoscaler")
}
