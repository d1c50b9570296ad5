//! NodePorts: host ports that another pod holds.

use super::{Change, Cluster, Filter, NodeId, Rejection, Setup};
use crate::model::HostPort;
use crate::scheduler::pod_index::Bucket;

pub struct NodePorts {
    /// Each wanted port, and how many conflicting ports each node has in use.
    wanted: Vec<(HostPort, Vec<i64>)>,
}

impl NodePorts {
    pub fn prepare(setup: &Setup<'_>) -> Option<NodePorts> {
        let cluster = setup.cluster;
        setup.pod.spec.host_ports().next()?;
        let mut filter = NodePorts {
            wanted: setup.pod.spec.host_ports().map(|port| (port.item, cluster.per_node(|_| 0))).collect(),
        };
        cluster
            .residents_in(Bucket::HostPorts)
            .for_each(|resident| filter.observe(cluster, &Change::real(resident, 1)));
        Some(filter)
    }
}

impl Filter for NodePorts {
    fn reject(&self, _: &Cluster, node: NodeId, found: &mut Vec<Rejection>) {
        let taken = self.wanted.iter().enumerate().filter(|(_, (_, conflicts))| conflicts[node] > 0);
        found.extend(taken.map(|(port, _)| Rejection::Port { port }));
    }

    fn depends_on_pods(&self) -> bool {
        true
    }

    fn observe(&mut self, _: &Cluster, change: &Change<'_>) {
        for held in change.pod.spec.host_ports() {
            for (_, conflicts) in self.wanted.iter_mut().filter(|(wanted, _)| wanted.conflicts_with(held)) {
                conflicts[change.node] += change.sign;
            }
        }
    }
}
