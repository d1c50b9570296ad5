//! One node, and the running totals of its pods.

use std::sync::{Arc, OnceLock};

use super::ids::BoundPodId;
use super::tiers::Tier;
use crate::admission::Requests;
use crate::model::Node;
use crate::model::well_known::PODS;

#[derive(Clone, Debug)]
pub(super) struct NodeInfo {
    pub node: Arc<Node>,
    pub size: AllocatableSize,
    pub used: Requests,
    pub bound_pods: Vec<BoundPodId>,
    /// Of all the pods that it has ever held.
    pub lowest_priority: i64,
    /// Worked out when preemption asks, and good until its pods change.
    pub tiers: OnceLock<Vec<Tier>>,
    /// As `tiers`, for the attach limits.
    pub spare_attachments: OnceLock<i64>,
}

/// Kept beside the node, since every cycle reads it for every node.
#[derive(Clone, Debug)]
pub(super) struct AllocatableSize {
    pub allocatable: Requests,
    pub pod_slots: i64,
    pub is_partial: bool,
}

/// What is free on a node of the things that every pod needs. Negative where it holds too much.
#[derive(Clone, Copy, Debug)]
pub struct BasicRoom {
    pub cpu: i64,
    pub memory: i64,
    pub pod_slots: i64,
}

impl AllocatableSize {
    pub fn of(node: &Node) -> AllocatableSize {
        let allocatable = Requests::of_list(&node.allocatable);
        AllocatableSize {
            pod_slots: allocatable.get(*PODS),
            allocatable,
            is_partial: node.is_size_partial,
        }
    }
}

impl NodeInfo {
    pub fn new(node: Arc<Node>) -> NodeInfo {
        NodeInfo {
            size: AllocatableSize::of(&node),
            node,
            used: Requests::default(),
            bound_pods: Vec::new(),
            lowest_priority: i64::MAX,
            tiers: OnceLock::new(),
            spare_attachments: OnceLock::new(),
        }
    }

    pub fn basic_room(&self) -> BasicRoom {
        BasicRoom {
            cpu: self.size.allocatable.cpu - self.used.cpu,
            memory: self.size.allocatable.memory - self.used.memory,
            pod_slots: self.size.pod_slots - self.bound_pods.len() as i64,
        }
    }

    /// For when the node or its pods change.
    pub fn forget_summaries(&mut self) {
        self.tiers.take();
        self.spare_attachments.take();
    }
}
