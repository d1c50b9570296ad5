//! Why no node takes a pod: the nodes, grouped by what they have against it.

use std::sync::Arc;

use itertools::Itertools;

use super::facts::{FactFinder, NodeCause};
use super::pools::{PoolId, PoolRejection, RejectedPool};
use crate::admission::Pod;
use crate::model::well_known::{HOSTNAME, UNSCHEDULABLE_TAINT, is_extended_resource};
use crate::model::{Inventory, LabelSelector, Name, Node, Polarity};
use crate::scheduler::{Cluster, NodeId, NodeSet, Rejection};

#[derive(Clone, Debug)]
pub struct Unschedulable {
    pub pod: Arc<Pod>,
    pub cluster: ClusterView,
    /// How many nodes were asked. A DaemonSet's pod is put to its own node only.
    pub node_count: usize,
    /// Causes that have nothing to do with any one node.
    pub everywhere: Vec<NodeCause>,
    /// The nodes that exist, and then one new node for each pool. Pods that are refused alike
    /// share these.
    pub groups: Vec<Arc<RejectedNodes>>,
    /// `None` for a pod that the scheduler never tries, such as one with `nodeName`.
    pub scheduler_message: Option<String>,
    pub more_nodes: MoreNodes,
}

/// The cluster's objects at one moment, without the pods on its nodes.
#[derive(Clone, Debug)]
pub struct ClusterView {
    pub inventory: Arc<Inventory>,
    pub nodes: Arc<[Arc<Node>]>,
}

/// Nodes that fail alike.
#[derive(Debug)]
pub struct RejectedNodes {
    pub nodes: Arc<NodeSet>,
    pub causes: Vec<NodeCause>,
    /// Set for a pool's node that does not exist yet.
    pub pool: Option<RejectedPool>,
}

/// Whether adding nodes would let the pod in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoreNodes {
    Like(Name),
    /// This pool or platform would add one.
    From(PoolId),
    NotOfTheseKinds,
    /// The pod is tied to a node that exists already.
    Never,
}

impl Unschedulable {
    /// The nodes that would take the pod if other pods left them.
    pub fn crowded_nodes(&self) -> usize {
        if !self.everywhere.iter().all(|cause| cause.rejection.is_crowding()) {
            return 0;
        }
        let existing = self.groups.iter().filter(|group| group.pool.is_none());
        let crowded = existing.filter(|group| group.rejections().all(Rejection::is_crowding));
        crowded.map(|group| group.nodes.members.len()).sum()
    }

    /// The most replicas that can ever run, if the pod's anti-affinity allows one on each node.
    pub fn most_replicas(&self) -> Option<usize> {
        let mut terms = self.pod.spec.required_pod_terms(Polarity::Repel);
        let keeps_apart = terms.any(|term| {
            let selects_itself = |selector: &_| LabelSelector::matches(selector, &self.pod.labels);
            term.topology_key.item == HOSTNAME
                && term.selector.as_deref().is_some_and(selects_itself)
        });
        if keeps_apart { Some(self.crowded_nodes()) } else { None }
    }
}

impl ClusterView {
    pub fn of(cluster: &Cluster) -> ClusterView {
        let nodes = cluster.node_set(&cluster.node_ids().collect_vec()).members.clone();
        ClusterView { inventory: cluster.inventory.clone(), nodes }
    }
}

impl RejectedNodes {
    pub fn new(
        finder: &FactFinder<'_>,
        rejections: &[Rejection],
        nodes: &[NodeId],
    ) -> RejectedNodes {
        let causes = rejections
            .iter()
            .filter(|&&rejection| !is_echo(rejection, rejections, finder.pod))
            .map(|&rejection| finder.cause(rejection, nodes))
            .collect();
        RejectedNodes { nodes: finder.cluster.node_set(nodes), causes, pool: None }
    }

    pub fn sample(&self) -> &Arc<Node> {
        &self.nodes.members[0]
    }

    /// The scheduler's, and then the nearest that it would say for each of the pool's own.
    pub fn rejections(&self) -> impl Iterator<Item = Rejection> {
        let of_pool = self.pool.iter().flat_map(|pool| &pool.causes).map(PoolRejection::rejection);
        self.causes.iter().map(|cause| cause.rejection).chain(of_pool)
    }

    /// Orders groups so that those with the least against the pod come first. Room can be made,
    /// and so counts for less than a rule.
    pub fn severity(&self) -> (usize, usize) {
        let lasting = self.rejections().filter(|rejection| !rejection.is_crowding());
        (self.rejections().count(), lasting.count())
    }

    /// The pool, if nothing but its own settings keeps it from taking the pod.
    pub fn changeable_pool(&self) -> Option<&RejectedPool> {
        if self.causes.is_empty() { self.pool.as_ref() } else { None }
    }

    /// The pool, if it would take the pod but for its limit or its maximum.
    pub fn full_pool(&self) -> Option<&RejectedPool> {
        let pool = self.changeable_pool()?;
        let is_full = !pool.causes.is_empty() && pool.causes.iter().all(PoolRejection::is_fullness);
        is_full.then_some(pool)
    }
}

/// Whether another of the node's rejections already says the same.
pub fn is_echo(rejection: Rejection, all: &[Rejection], pod: &Pod) -> bool {
    match rejection {
        Rejection::Taint(taint) => {
            taint.key == UNSCHEDULABLE_TAINT && all.contains(&Rejection::Cordoned)
        }
        // Replicas that repel each other do so in both directions.
        Rejection::Repelled { key } => all.iter().any(|other| {
            let Rejection::AntiAffinity { term } = *other else { return false };
            let term = &pod.spec.pod_terms[term];
            term.topology_key.item == key
                && term.selector.as_ref().is_some_and(|selector| selector.matches(&pod.labels))
        }),
        _ => false,
    }
}

/// A node that lists a device at zero has lost it, which is another story than never having had one.
fn split_by_device(
    (rejections, nodes): (Vec<Rejection>, Vec<NodeId>),
    cluster: &Cluster,
) -> Vec<(Vec<Rejection>, Vec<NodeId>)> {
    let device = rejections.iter().find_map(|rejection| match *rejection {
        Rejection::Resource { name, exceeds_node: true } if is_extended_resource(&name) => {
            Some(name)
        }
        _ => None,
    });
    let Some(device) = device else { return vec![(rejections, nodes)] };
    let (listing, others): (Vec<_>, Vec<_>) =
        nodes.into_iter().partition(|&node| cluster.node(node).allocatable.find(device).is_some());
    let parts = [listing, others].into_iter().filter(|part| !part.is_empty());
    parts.map(|part| (rejections.clone(), part)).collect()
}

impl Unschedulable {
    /// From what `PreparedFilters::groups` found. The caller adds what takes further simulation.
    pub fn new(
        pod: &Arc<Pod>,
        cluster: &Cluster,
        groups: &[(Vec<Rejection>, Vec<NodeId>)],
    ) -> Unschedulable {
        let finder = FactFinder::new(pod, cluster);
        let mut everywhere = Vec::new();
        if let Some((rejections, nodes)) = groups.first() {
            let general = rejections.iter().filter(|rejection| rejection.holds_everywhere());
            everywhere.extend(general.map(|&rejection| finder.cause(rejection, nodes)));
        }

        let mut merged: Vec<(Vec<Rejection>, Vec<NodeId>)> = Vec::new();
        for (all, nodes) in groups {
            let mut telling = all.clone();
            telling.retain(|&rejection| {
                !rejection.holds_everywhere() && !is_echo(rejection, all, pod)
            });
            match merged.iter_mut().find(|(known, _)| *known == telling) {
                Some((_, members)) => members.extend(nodes),
                None => merged.push((telling, nodes.clone())),
            }
        }
        // Where a general cause is all that stops some node, other nodes' are beside the point.
        if !everywhere.is_empty() && merged.iter().any(|(rejections, _)| rejections.is_empty()) {
            merged.clear();
        }

        let merged =
            merged.into_iter().flat_map(|group| split_by_device(group, cluster)).collect_vec();

        let rejected = |(rejections, nodes): &(Vec<Rejection>, Vec<NodeId>)| {
            Arc::new(RejectedNodes::new(&finder, rejections, nodes))
        };
        Unschedulable {
            pod: pod.clone(),
            cluster: ClusterView::of(cluster),
            node_count: groups.iter().map(|(_, nodes)| nodes.len()).sum(),
            everywhere,
            groups: merged.iter().map(rejected).collect(),
            scheduler_message: None,
            more_nodes: MoreNodes::NotOfTheseKinds,
        }
    }

    pub fn rejections(&self) -> impl Iterator<Item = Rejection> {
        let general = self.everywhere.iter().map(|cause| cause.rejection);
        general.chain(self.groups.iter().flat_map(|group| group.rejections()))
    }

    pub fn full_pools(&self) -> impl Iterator<Item = &RejectedPool> {
        self.groups.iter().filter_map(|group| group.full_pool())
    }

    /// Whether some node refuses only because of where other pods are.
    pub fn depends_on_other_pods(&self) -> bool {
        let is_crowded =
            |group: &Arc<RejectedNodes>| group.rejections().all(Rejection::depends_on_other_pods);
        self.everywhere.is_empty() && self.groups.iter().any(is_crowded)
    }
}
