//! Tells whether any of a pool's instance types is large enough, without planning a node.

use std::sync::Arc;

use itertools::Itertools;

use super::catalogue::InstanceTemplate;
use crate::admission::Pod;
use crate::model::well_known::PODS;
use crate::scheduler::{Cluster, NodeId};

/// What rules out most types, in a form that is quick to compare.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    cpu: i64,
    memory: i64,
    pod_slots: i64,
}

impl Size {
    /// What the pod needs, together with those on the planned node `claim`.
    pub fn needed_by(pod: &Pod, claim: Option<NodeId>, cluster: &Cluster) -> Size {
        let mut size = Size { cpu: pod.requests.cpu, memory: pod.requests.memory, pod_slots: 1 };
        if let Some(node) = claim {
            size.cpu = size.cpu.saturating_add(cluster.used(node).cpu);
            size.memory = size.memory.saturating_add(cluster.used(node).memory);
            size.pod_slots += cluster.pods_on(node).len() as i64;
        }
        size
    }

    fn of(instance: &InstanceTemplate) -> Size {
        let allocatable = &instance.allocatable;
        Size { cpu: allocatable.cpu, memory: allocatable.memory, pod_slots: allocatable.get(*PODS) }
    }

    fn max(self, other: Size) -> Size {
        Size {
            cpu: self.cpu.max(other.cpu),
            memory: self.memory.max(other.memory),
            pod_slots: self.pod_slots.max(other.pod_slots),
        }
    }

    pub fn holds(self, need: Size) -> bool {
        need.cpu <= self.cpu && need.memory <= self.memory && need.pod_slots <= self.pod_slots
    }
}

/// The listed types of a pool.
#[derive(Debug)]
pub(super) struct Sizes {
    /// The most of each part that any of them has.
    pub most: Size,
    most_cpu_first: Vec<(Size, Arc<InstanceTemplate>)>,
}

impl Sizes {
    pub fn new(instances: &[Arc<InstanceTemplate>]) -> Sizes {
        let sized = instances.iter().map(|instance| (Size::of(instance), instance.clone()));
        let most_cpu_first = sized.sorted_by_key(|(size, _)| -size.cpu).collect_vec();
        let most = most_cpu_first.iter().fold(Size::default(), |most, &(size, _)| most.max(size));
        Sizes { most, most_cpu_first }
    }

    /// Those that hold `need`, and offer no more cpu than `most_cpu`.
    pub fn holding(&self, need: Size, most_cpu: i64) -> impl Iterator<Item = &InstanceTemplate> {
        let too_large = self.most_cpu_first.partition_point(|(size, _)| size.cpu > most_cpu);
        let enough_cpu = self.most_cpu_first[too_large..]
            .iter()
            .take_while(move |(size, _)| need.cpu <= size.cpu);
        enough_cpu.filter(move |(size, _)| size.holds(need)).map(|(_, instance)| &**instance)
    }
}
