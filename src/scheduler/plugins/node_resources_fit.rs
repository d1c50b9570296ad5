//! NodeResourcesFit's filter: requests against what is free. Its score is in `resource_allocation`.

use rustc_hash::FxHashMap;

use crate::model::Name;
use crate::model::well_known::{CPU, MEMORY, PODS, is_extended_resource};
use crate::scheduler::framework::{Filter, PodEvent, Setup};
use crate::scheduler::{Cluster, NodeId, Rejection};

/// It reads what is free from the cluster, and keeps count only of the pods that are supposed.
pub struct NodeResourcesFit {
    /// A pod slot, and then each resource that the pod requests.
    demands: Vec<ResourceDemand>,
    cpu: i64,
    memory: i64,
}

struct ResourceDemand {
    resource: Name,
    kind: DemandKind,
    needed: i64,
    /// The profile has it ignored.
    is_ignored: bool,
    waiver: Waiver,
    /// What supposed pods take on each node, less what they free.
    supposed: FxHashMap<NodeId, i64>,
}

/// Found once, so that no node has to compare names.
#[derive(Clone, Copy, PartialEq, Eq)]
enum DemandKind {
    Slot,
    Cpu,
    Memory,
    Other,
}

/// On which nodes a request is not held against the pod.
#[derive(Clone, Copy)]
enum Waiver {
    None,
    Unlisted,
    UnlistedOrZero,
}

impl NodeResourcesFit {
    pub fn prepare(setup: &Setup<'_>) -> NodeResourcesFit {
        let arguments = &setup.cluster.profile(setup.pod).arguments;
        let mut filter = NodeResourcesFit::new(setup);
        for demand in &mut filter.demands {
            demand.is_ignored = arguments.ignores(demand.resource);
            // DynamicResources serves an extended resource on the nodes that do not list it.
            if setup.pod.devices.iter().any(|used| used.resource == Some(demand.resource)) {
                demand.waiver = Waiver::UnlistedOrZero;
            }
        }
        filter
    }

    /// The kubelet ignores extended resources that its node does not list.
    pub fn for_kubelet(setup: &Setup<'_>) -> NodeResourcesFit {
        let mut filter = NodeResourcesFit::new(setup);
        for demand in &mut filter.demands {
            if is_extended_resource(&demand.resource) {
                demand.waiver = Waiver::Unlisted;
            }
        }
        filter
    }

    fn new(setup: &Setup<'_>) -> NodeResourcesFit {
        let mut demands = vec![ResourceDemand::new(*PODS, DemandKind::Slot, 1)];
        for (resource, needed) in setup.pod.requests.nonzero() {
            let kind = if resource == *CPU {
                DemandKind::Cpu
            } else if resource == *MEMORY {
                DemandKind::Memory
            } else {
                DemandKind::Other
            };
            demands.push(ResourceDemand::new(resource, kind, needed));
        }
        let requests = &setup.pod.requests;
        NodeResourcesFit { demands, cpu: requests.cpu, memory: requests.memory }
    }

    /// Settles most nodes without going through the demands.
    #[inline]
    fn has_basic_room(&self, cluster: &Cluster, node: NodeId) -> bool {
        let room = cluster.basic_room(node);
        self.cpu <= room.cpu && self.memory <= room.memory && room.pod_slots > 0
    }
}

impl ResourceDemand {
    fn new(resource: Name, kind: DemandKind, needed: i64) -> ResourceDemand {
        ResourceDemand {
            resource,
            kind,
            needed,
            is_ignored: false,
            waiver: Waiver::None,
            supposed: FxHashMap::default(),
        }
    }

    #[inline]
    fn is_met_on(&self, cluster: &Cluster, node: NodeId) -> bool {
        let mut free = match self.kind {
            DemandKind::Slot => cluster.free_pod_slots(node),
            DemandKind::Cpu => cluster.basic_room(node).cpu,
            DemandKind::Memory => cluster.basic_room(node).memory,
            DemandKind::Other => cluster.free(node, self.resource),
        };
        if !self.supposed.is_empty() {
            free = free.saturating_sub(self.supposed.get(&node).copied().unwrap_or(0));
        }
        // Only a node of unknown size lacks the basic resources.
        let may_be_waived = || self.kind == DemandKind::Other || cluster.is_size_partial(node);
        self.needed <= free || (may_be_waived() && self.is_waived_on(cluster, node))
    }

    fn is_waived_on(&self, cluster: &Cluster, node: NodeId) -> bool {
        let node = cluster.node(node);
        let listed = || node.allocatable.get(self.resource);
        let is_waived = match self.waiver {
            Waiver::None => false,
            Waiver::Unlisted => node.allocatable.find(self.resource).is_none(),
            Waiver::UnlistedOrZero => listed().is_none_or(|amount| amount.units() == 0),
        };
        is_waived || self.is_ignored || node.hides(self.resource)
    }
}

impl Filter for NodeResourcesFit {
    /// Mirrors `fitsRequest`.
    fn reject(&self, cluster: &Cluster, node: NodeId, found: &mut Vec<Rejection>) {
        for demand in self.demands.iter().filter(|demand| !demand.is_met_on(cluster, node)) {
            found.push(if demand.kind == DemandKind::Slot {
                Rejection::TooManyPods
            } else {
                let exceeds_node = demand.needed > cluster.allocatable(node).get(demand.resource);
                Rejection::Resource { name: demand.resource, exceeds_node }
            });
        }
    }

    fn retain(&self, cluster: &Cluster, nodes: &mut Vec<NodeId>) {
        let is_met = |node| self.demands.iter().all(|demand| demand.is_met_on(cluster, node));
        let is_basic = |demand: &ResourceDemand| {
            demand.kind != DemandKind::Other && demand.supposed.is_empty()
        };
        if self.demands.iter().all(is_basic) {
            nodes.retain(|&node| self.has_basic_room(cluster, node) || is_met(node));
        } else {
            nodes.retain(|&node| is_met(node));
        }
    }

    fn depends_on_pods(&self) -> bool {
        true
    }

    fn observe(&mut self, _: &Cluster, event: &PodEvent<'_>) {
        if !event.is_supposed {
            return;
        }
        for demand in &mut self.demands {
            let held = match demand.kind {
                DemandKind::Slot => 1,
                _ => event.pod.held().get(demand.resource),
            };
            let supposed = demand.supposed.entry(event.node).or_default();
            *supposed = supposed.saturating_add(event.sign * held);
        }
    }
}
