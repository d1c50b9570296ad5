//! Places pods one by one, reusing the scheduler's preparation for as long as the pods are alike.

use std::sync::Arc;

use super::pools;
use super::world::World;
use crate::admission::{Doubt, Pod};
use crate::model::Name;
use crate::scheduler::plugins::volume_binding::bind_claims;
use crate::scheduler::preemption::{self, Candidate};
use crate::scheduler::{Change, Checkpoint, Cluster, Judge, NodeId, Ranker, ResidentId};

#[derive(Clone, Debug)]
pub struct Preemption {
    pub node: Name,
    pub victims: Vec<Arc<Pod>>,
    pub broken_budgets: Vec<Name>,
}

impl Preemption {
    pub(super) fn new(candidate: &Candidate, cluster: &Cluster) -> Preemption {
        Preemption {
            node: cluster.node(candidate.node).name(),
            victims: candidate.victims.iter().map(|&id| cluster.resident(id).pod.clone()).collect(),
            broken_budgets: candidate.broken_budgets.clone(),
        }
    }
}

/// What happened while a subject's pods were placed.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub placements: usize,
    pub doubts: Vec<Doubt>,
    pub preemptions: Vec<Preemption>,
    /// The pool of each node that had to be added.
    pub added_nodes: Vec<Name>,
    /// The moment most worth explaining: just before the first preemption, or else the first placement.
    pub witness: Option<(Checkpoint, Arc<Pod>)>,
}

impl Log {
    pub fn note(&mut self, doubts: &[Doubt]) {
        for doubt in doubts {
            if !self.doubts.contains(doubt) {
                self.doubts.push(*doubt);
            }
        }
    }
}

struct Prepared {
    judge: Judge,
    /// Made when first needed: a pod that fits nowhere is never ranked.
    ranker: Option<Ranker>,
}

pub struct Placer<'a> {
    pub world: &'a mut World,
    pub log: &'a mut Log,
    is_lenient: bool,
    prepared: Option<Prepared>,
}

impl<'a> Placer<'a> {
    pub fn new(world: &'a mut World, log: &'a mut Log, is_lenient: bool) -> Placer<'a> {
        Placer { world, log, is_lenient, prepared: None }
    }

    /// Puts the pod on the best node, by preemption or on a new node if it must.
    pub fn place(&mut self, pod: &Arc<Pod>) -> Option<ResidentId> {
        if !pod.spec.gates.is_empty() {
            return None;
        }
        let before = self.world.cluster.checkpoint();
        let preemptions = self.log.preemptions.len();
        let node = self.best_node(pod).or_else(|| self.preempt(pod)).or_else(|| self.add_node(pod))?;
        let is_first_preemption = preemptions == 0 && !self.log.preemptions.is_empty();
        if self.log.witness.is_none() || is_first_preemption {
            let moment = if is_first_preemption { before } else { self.world.cluster.checkpoint() };
            self.log.witness = Some((moment, pod.clone()));
        }
        Some(self.bind(pod, node))
    }

    /// Puts the pod on one node if it fits there as things stand.
    pub fn place_on(&mut self, pod: &Arc<Pod>, node: NodeId) -> Option<ResidentId> {
        let (prepared, world) = self.prepare(pod);
        if !pod.spec.gates.is_empty() || !prepared.judge.fits(&world.cluster, node) {
            return None;
        }
        self.log.witness.get_or_insert((self.world.cluster.checkpoint(), pod.clone()));
        Some(self.bind(pod, node))
    }

    pub fn delete(&mut self, id: ResidentId) {
        if !self.world.cluster.is_evicted(id) {
            self.world.delete(id);
            self.observe(id, -1);
        }
    }

    fn prepare(&mut self, pod: &Arc<Pod>) -> (&mut Prepared, &World) {
        let cluster = &self.world.cluster;
        let reusable = self.prepared.take().filter(|prepared| is_interchangeable(&prepared.judge.pod, pod));
        let prepared = reusable.unwrap_or_else(|| Prepared {
            judge: if self.is_lenient { Judge::fair(pod, cluster) } else { Judge::strict(pod, cluster) },
            ranker: None,
        });
        (self.prepared.insert(prepared), self.world)
    }

    fn best_node(&mut self, pod: &Arc<Pod>) -> Option<NodeId> {
        let (Prepared { judge, ranker }, world) = self.prepare(pod);
        let cluster = &world.cluster;
        let mut feasible = judge.feasible(cluster);
        let nominated = pod.status().and_then(|status| cluster.find_node(status.nominated_node?.item));
        if let Some(nominated) = nominated.filter(|node| feasible.contains(node)) {
            return Some(nominated);
        }
        if cluster.inventory.has_partial_nodes && feasible.iter().any(|&node| !judge.is_unsized(cluster, node)) {
            feasible.retain(|&node| !judge.is_unsized(cluster, node));
        }
        if feasible.len() > 1 {
            feasible = ranker.get_or_insert_with(|| Ranker::new(pod, cluster)).best(&feasible);
        }
        world.break_tie(&feasible)
    }

    fn preempt(&mut self, pod: &Arc<Pod>) -> Option<NodeId> {
        let (prepared, world) = self.prepare(pod);
        let chosen = preemption::choose(preemption::candidates(&mut prepared.judge, &world.cluster), &world.cluster)?;
        self.log.preemptions.push(Preemption::new(&chosen, &self.world.cluster));
        chosen.victims.iter().for_each(|&victim| self.delete(victim));
        Some(chosen.node)
    }

    fn add_node(&mut self, pod: &Arc<Pod>) -> Option<NodeId> {
        let node = pools::grow(self.world, pod, self.is_lenient)?;
        self.log.added_nodes.extend(self.world.cluster.node(node).pool);
        self.prepared = None;
        Some(node)
    }

    fn bind(&mut self, pod: &Arc<Pod>, node: NodeId) -> ResidentId {
        let (prepared, world) = self.prepare(pod);
        let mut doubts = prepared.judge.doubts.clone();
        doubts.extend(prepared.judge.is_unsized(&world.cluster, node).then_some(Doubt::NodeSize));
        self.log.note(&doubts);
        self.log.placements += 1;
        if !pod.claims.is_empty() {
            bind_claims(pod, node, &mut self.world.cluster);
            self.prepared = None;
        }
        let id = self.world.cluster.bind(pod.clone(), node);
        self.observe(id, 1);
        id
    }

    fn observe(&mut self, id: ResidentId, sign: i64) {
        let cluster = &self.world.cluster;
        if let Some(Prepared { judge, ranker }) = &mut self.prepared {
            let change = Change::real(cluster.resident(id), sign);
            judge.observe(cluster, &change);
            ranker.iter_mut().for_each(|ranker| ranker.observe(cluster, &change));
        }
    }
}

fn is_interchangeable(first: &Arc<Pod>, second: &Arc<Pod>) -> bool {
    let is_nominated = |pod: &Pod| pod.status().is_some_and(|status| status.nominated_node.is_some());
    Arc::ptr_eq(first, second)
        || (first.namespace == second.namespace
            && first.labels.is_subset_of(&second.labels)
            && second.labels.is_subset_of(&first.labels)
            && first.is_scheduled_like(second)
            && (first.priority, first.spec.node_name) == (second.priority, second.spec.node_name)
            && !is_nominated(first)
            && !is_nominated(second))
}
