//! The state that a simulation changes: the cluster and the quotas.

use std::hash::BuildHasher;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::daemon_pod;
use crate::admission::{Pod, QuotaLedger};
use crate::model::well_known::{POOL_KEYS, modern_label};
use crate::model::{Name, Node};
use crate::scheduler::{Checkpoint, Cluster, NodeId, ResidentId};

/// How to choose among equally good nodes. The real scheduler picks at random.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TieBreak {
    #[default]
    First,
    Last,
    Seeded(u64),
}

/// One of a subject's pods that has a node.
#[derive(Clone, Copy, Debug)]
pub struct Replica {
    pub index: usize,
    pub resident: ResidentId,
}

#[derive(Clone)]
pub struct World {
    pub cluster: Cluster,
    pub(super) quota: QuotaLedger,
    pub(super) tie_break: TieBreak,
    /// One pod of each DaemonSet, for the nodes that a simulation adds.
    pub(super) daemons: Arc<[Arc<Pod>]>,
    /// The labels of the zones and pools in which no node starts any more.
    lost_domains: Vec<(Name, Name)>,
}

#[derive(Clone)]
pub struct SavedState(Checkpoint, QuotaLedger, usize);

impl World {
    pub(super) fn new(cluster: Cluster, quota: QuotaLedger, daemons: Arc<[Arc<Pod>]>) -> World {
        World { cluster, quota, tie_break: TieBreak::First, daemons, lost_domains: Vec::new() }
    }

    pub(super) fn save(&self) -> SavedState {
        SavedState(self.cluster.checkpoint(), self.quota.clone(), self.lost_domains.len())
    }

    pub(super) fn restore(&mut self, SavedState(checkpoint, quota, losses): SavedState) {
        self.cluster.roll_back(checkpoint);
        self.quota = quota;
        self.lost_domains.truncate(losses);
    }

    /// Runs `attempt`, then puts everything back.
    pub fn trial<T>(&mut self, attempt: impl FnOnce(&mut World) -> T) -> T {
        let before = self.save();
        let result = attempt(self);
        self.restore(before);
        result
    }

    /// Runs a trial for each item, on several cores when that repays copying the world. Results keep their order.
    pub fn trials<I: Sync, T: Send>(&mut self, items: &[I], attempt: impl Fn(&mut World, &I) -> T + Sync) -> Vec<T> {
        const ITEMS_PER_COPY: usize = 16;
        self.trials_on(items.len() / ITEMS_PER_COPY, items, attempt)
    }

    /// As `trials`, on at most `threads` threads.
    pub fn trials_on<I: Sync, T: Send>(
        &mut self,
        threads: usize,
        items: &[I],
        attempt: impl Fn(&mut World, &I) -> T + Sync,
    ) -> Vec<T> {
        let threads = threads.clamp(1, rayon::current_num_threads());
        let mut copies = (1..threads).map(|_| self.clone()).collect::<Vec<_>>();
        let worlds: Vec<&mut World> = std::iter::once(self).chain(&mut copies).collect();
        let shares: Vec<Vec<T>> = worlds
            .into_par_iter()
            .enumerate()
            .map(|(first, world)| {
                items
                    .iter()
                    .skip(first)
                    .step_by(threads)
                    .map(|item| world.trial(|world| attempt(world, item)))
                    .collect()
            })
            .collect();
        let mut shares: Vec<_> = shares.into_iter().map(Vec::into_iter).collect();
        (0..items.len()).filter_map(|index| shares[index % threads].next()).collect()
    }

    /// From now on no pool starts a node with this label: what is lost stays lost, until the trial ends.
    pub fn lose_domain(&mut self, key: Name, value: Name) {
        self.lost_domains.push((modern_label(&key).map_or(key, Name::from), value));
    }

    pub(super) fn is_in_lost_domain(&self, node: &Node) -> bool {
        self.lost_domains.iter().any(|&(key, value)| {
            node.labels().get(key) == Some(value)
                || (POOL_KEYS.contains(&key.as_str()) && node.pool_name == Some(value))
        })
    }

    /// Adds a node, with the DaemonSet pods that would start on it.
    pub(super) fn add_node(&mut self, node: Node) -> NodeId {
        let node = Arc::new(node);
        let id = self.cluster.add_node(node.clone());
        for daemon in self.daemons.iter().filter(|daemon| daemon_pod::should_run_on(daemon, &node)) {
            self.cluster.bind(daemon.clone(), id);
        }
        id
    }

    /// Deletes a pod, which frees its room and its quota.
    pub(super) fn delete(&mut self, id: ResidentId) {
        if !self.cluster.is_evicted(id) {
            self.quota.release(&self.cluster.resident(id).pod);
            self.cluster.evict(id);
        }
    }

    pub(super) fn break_tie(&self, best: &[NodeId]) -> Option<NodeId> {
        match self.tie_break {
            TieBreak::First => best.first().copied(),
            TieBreak::Last => best.last().copied(),
            TieBreak::Seeded(seed) => {
                best.iter().copied().max_by_key(|node| FxBuildHasher.hash_one((seed, node, self.cluster.checkpoint())))
            }
        }
    }
}
