//! What every evaluation starts from: the settled cluster, indexed on first use.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::admission::Pod;
use crate::scheduler::{Assume, BoundPodId, NodeId};
use crate::simulation::daemon_pod::unpinned;
use crate::simulation::{
    ClusterState, Origin, PlacementPolicy, PlacementRecord, Placer, Replica, Simulation,
};

/// A replica, and the subject that it belongs to.
#[derive(Clone, Copy, Debug)]
pub struct OwnedReplica {
    pub subject: usize,
    pub replica: Replica,
}

pub struct InitialState<'a> {
    pub simulation: &'a Simulation,
    replicas_by_node: OnceLock<FxHashMap<NodeId, Vec<OwnedReplica>>>,
    daemons: OnceLock<BTreeMap<usize, Arc<Pod>>>,
    /// For each subject with Pending pods, how a change may get those placed.
    policies: BTreeMap<usize, OnceLock<Option<PlacementPolicy>>>,
}

impl<'a> InitialState<'a> {
    pub fn new(simulation: &'a Simulation) -> InitialState<'a> {
        let statuses = simulation.settled.statuses.iter();
        let pending = statuses.positions(|status| !status.pending.is_empty());
        InitialState {
            simulation,
            replicas_by_node: OnceLock::new(),
            daemons: OnceLock::new(),
            policies: pending.map(|subject| (subject, OnceLock::new())).collect(),
        }
    }

    pub(super) fn replicas_on(&self, node: NodeId) -> &[OwnedReplica] {
        let by_node = self.replicas_by_node.get_or_init(|| {
            let cluster = &self.simulation.state.cluster;
            let mut by_node: FxHashMap<NodeId, Vec<OwnedReplica>> = FxHashMap::default();
            for (subject, status) in self.simulation.settled.statuses.iter().enumerate() {
                for &replica in &status.running {
                    if !cluster.is_evicted(replica.bound_pod) {
                        let node = cluster.bound_pod(replica.bound_pod).node;
                        by_node.entry(node).or_default().push(OwnedReplica { subject, replica });
                    }
                }
            }
            by_node
        });
        by_node.get(&node).map_or(&[], Vec::as_slice)
    }

    /// `None` for a pod that belongs to no subject, such as one that is terminating.
    pub(super) fn owner_of(&self, pod: BoundPodId) -> Option<OwnedReplica> {
        let node = self.simulation.state.cluster.bound_pod(pod).node;
        self.replicas_on(node).iter().copied().find(|owned| owned.replica.bound_pod == pod)
    }

    /// Each DaemonSet, with a pod that is tied to no node.
    pub(super) fn daemons(&self) -> &BTreeMap<usize, Arc<Pod>> {
        self.daemons.get_or_init(|| {
            let mut daemons = BTreeMap::new();
            for (index, subject) in self.simulation.subjects.iter().enumerate() {
                if !subject.is_daemon_set() || subject.holds_no_room() {
                    continue;
                }
                let first = subject.existing.first().map(|existing| &existing.pod);
                let pod = match subject.origin {
                    Origin::Manifest | Origin::Live => subject.sample.clone(),
                    Origin::Inferred | Origin::Invalid => {
                        unpinned(first.unwrap_or(&subject.sample))
                    }
                };
                daemons.insert(index, pod);
            }
            daemons
        })
    }

    /// The subjects with Pending pods, in input order.
    pub(super) fn pending_subjects(&self) -> impl Iterator<Item = usize> {
        self.policies.keys().copied()
    }

    /// Where the subject's Pending pods stand in the scheduler's queue.
    pub(super) fn turn_of(&self, subject: usize) -> (Reverse<i64>, usize) {
        (Reverse(self.simulation.subjects[subject].sample.priority), subject)
    }

    /// The subjects with Pending pods whose turn comes no later than that of the last of these.
    /// Those behind can take nothing from them.
    pub(super) fn pending_up_to(&self, subjects: &[usize]) -> Vec<usize> {
        let last = subjects.iter().map(|&subject| self.turn_of(subject)).max();
        self.pending_subjects().filter(|&other| Some(self.turn_of(other)) <= last).collect()
    }

    /// Works out `policy` for these subjects. `state` must still be the settled cluster.
    pub(super) fn find_policies(&self, subjects: &[usize], state: &mut ClusterState) {
        let mut unknown = subjects.to_vec();
        unknown.retain(|subject| self.policies[subject].get().is_none());
        state.trials(&unknown, |state, &subject| {
            _ = self.policies[&subject].set(self.policy_by_trial(subject, state));
        });
    }

    /// How the subject's Pending pods may be placed after a change. `None` if no change lets them
    /// in, or `find_policies` was not asked about them.
    pub(super) fn policy(&self, subject: usize) -> Option<PlacementPolicy> {
        *self.policies.get(&subject)?.get()?
    }

    /// Whatever our model would do for the pod even now has not happened in the dump, so no change
    /// gets the credit for it.
    fn policy_by_trial(&self, subject: usize, state: &mut ClusterState) -> Option<PlacementPolicy> {
        let pod = &self.simulation.settled.statuses[subject].pending[0].pod;
        let mut record = PlacementRecord::default();
        let everything = PlacementPolicy::of_cluster(Assume::DoubtsIfRefused);
        if Placer::with_policy(state, &mut record, everything).place(pod).is_none() {
            Some(everything)
        } else if self.simulation.outcomes[subject].unschedulable().is_some() {
            Some(PlacementPolicy::on_free_room(Assume::DoubtsIfRefused))
        } else {
            None
        }
    }
}
