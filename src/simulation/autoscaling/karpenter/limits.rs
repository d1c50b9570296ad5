//! A NodePool's limits, which count its nodes' capacity and not their pods' requests.

use itertools::Itertools;

use super::catalogue::{InstanceTemplate, capacity_in};
use super::node_pool::NodePool;
use super::sizes::Size;
use crate::admission::{Pod, amount_of};
use crate::model::well_known::CPU;
use crate::model::{Amount, Name, NewNodeDoubt, ResourceList, Spanned};
use crate::scheduler::{Cluster, NodeId};
use crate::simulation::causes::PoolRejection;
use crate::simulation::cluster_state::ClusterState;

const NODES: &str = "nodes";

/// What the pool's nodes amount to in each of `limits`, leaving one out.
pub fn usage(
    pool: &NodePool,
    limits: &ResourceList,
    state: &ClusterState,
    except: Option<NodeId>,
) -> Vec<(Name, i64)> {
    let members = members(pool, state)
        .filter(|&id| Some(id) != except)
        .map(|id| state.cluster.node(id))
        .collect_vec();
    let total = |resource: Name| match resource.as_str() {
        NODES => members.len() as i64,
        _ => members
            .iter()
            .map(|node| capacity_in(node, resource))
            .fold(pool.unseen.get(resource).max(0), i64::saturating_add),
    };
    limits.iter().map(|limit| (limit.resource, total(limit.resource))).collect()
}

fn members(pool: &NodePool, state: &ClusterState) -> impl Iterator<Item = NodeId> {
    state.cluster.node_ids().filter(|&id| {
        let node = state.cluster.node(id);
        pool.spec.includes(node) && !node.meta.is_terminating
    })
}

/// What is left of a pool's limits for one node.
pub struct RemainingLimits<'a> {
    pool: &'a NodePool,
    used: Vec<(Name, i64)>,
    rooms: Vec<Room<'a>>,
}

/// One limit, worked out once for the thousand types that are tried against it.
#[derive(Clone, Copy)]
struct Room<'a> {
    limit: &'a Amount,
    most: i64,
    /// Of nodes, only those that are not merely planned.
    used: i64,
    is_of_nodes: bool,
}

impl Room<'_> {
    fn added_by(&self, instance: &InstanceTemplate) -> i64 {
        if self.is_of_nodes { 1 } else { instance.capacity.get(self.limit.resource) }
    }

    fn takes(&self, instance: &InstanceTemplate) -> bool {
        self.used.saturating_add(self.added_by(instance)) <= self.most
    }
}

impl<'a> RemainingLimits<'a> {
    /// `claim` is the planned node that the next one would replace.
    pub fn new(
        pool: &'a NodePool,
        state: &ClusterState,
        claim: Option<NodeId>,
    ) -> RemainingLimits<'a> {
        let limits = &pool.spec.limits;
        let launched = || members(pool, state).filter(|&id| !state.is_planned(id)).count() as i64;
        let used = if limits.is_empty() { Vec::new() } else { usage(pool, limits, state, claim) };
        let rooms = limits.iter().zip(&used).map(|(limit, &(resource, used))| {
            let is_of_nodes = resource == NODES;
            // Karpenter looks at `limits.nodes` only between rounds.
            let used = if is_of_nodes { launched() } else { used };
            Room { limit, most: amount_of(resource, limit.quantity.item), used, is_of_nodes }
        });
        RemainingLimits { pool, rooms: rooms.collect(), used }
    }

    fn used(&self, resource: Name) -> i64 {
        self.used.iter().find(|&&(name, _)| name == resource).map_or(0, |&(_, amount)| amount)
    }

    /// Mirrors `filterByRemainingResources`.
    fn broken_by(&self, instance: &InstanceTemplate) -> Option<&Room<'a>> {
        self.rooms.iter().find(|room| !room.takes(instance))
    }

    pub fn allows(&self, instance: &InstanceTemplate) -> bool {
        self.broken_by(instance).is_none()
    }

    /// False when no listed type within the limits holds the pod, beside those of the planned node
    /// `claim` that it would replace. That node must be among those counted.
    pub fn may_allow(&self, pod: &Pod, claim: Option<NodeId>, cluster: &Cluster) -> bool {
        let replaced = claim.map(|id| cluster.node(id));
        let is_of_size = |doubt: &NewNodeDoubt| {
            matches!(doubt, NewNodeDoubt::UnlistedType { .. } | NewNodeDoubt::Sizes { .. })
        };
        if replaced.is_some_and(|node| node.unknowns.iter().any(is_of_size)) {
            return true;
        }
        let mut rooms = self.rooms.clone();
        for room in rooms.iter_mut().filter(|room| !room.is_of_nodes) {
            room.used -= replaced.map_or(0, |node| capacity_in(node, room.limit.resource));
        }
        self.has_type_for(Size::needed_by(pod, claim, cluster), &rooms)
    }

    pub fn allows_some_listed_type(&self) -> bool {
        self.has_type_for(Size::default(), &self.rooms)
    }

    fn has_type_for(&self, need: Size, rooms: &[Room<'_>]) -> bool {
        let of_cpu = rooms.iter().find(|room| room.limit.resource == *CPU);
        let most_cpu = of_cpu.map_or(i64::MAX, |room| room.most.saturating_sub(room.used));
        let mut holding = self.pool.sizes().holding(need, most_cpu);
        holding.any(|instance| rooms.iter().all(|room| room.takes(instance)))
    }

    pub fn passes_node_limit(&self) -> bool {
        let limit = self.pool.spec.limits.get(NODES.into());
        limit.is_some_and(|limit| self.used(NODES.into()) >= limit.units())
    }

    /// The limit that keeps out the first of `instances` to break one.
    pub fn cause(&self, instances: &[&InstanceTemplate]) -> Option<PoolRejection> {
        let room = instances.iter().find_map(|instance| self.broken_by(instance))?;
        let resource = room.limit.resource;
        let smallest = instances
            .iter()
            .filter(|instance| !self.allows(instance))
            .min_by_key(|instance| instance.capacity.get(resource))?;
        let limit = Spanned::new(room.most, room.limit.quantity.span);
        let smallest = (smallest.name, room.added_by(smallest));
        Some(PoolRejection::Limit { resource, used: room.used, limit, smallest })
    }
}

/// Why a static pool can have no more nodes. It does not replace one that is lost.
pub fn fullness(pool: &NodePool, state: &ClusterState) -> Option<PoolRejection> {
    let replicas = pool.spec.replicas?;
    let most = Spanned::new(replicas.item.max(0) as usize, replicas.span);
    let membership = state.cluster.per_node(|id| pool.spec.includes(state.cluster.node(id)));
    let ever_launched = membership.into_iter().filter(|&is_member| is_member).count();
    if ever_launched < most.item {
        return None;
    }

    let has_lost_a_node = members(pool, state).count() < most.item;
    Some(if has_lost_a_node { PoolRejection::Fixed(most) } else { PoolRejection::Maximum(most) })
}
