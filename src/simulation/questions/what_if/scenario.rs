//! What is to be done to the nodes.

use std::sync::Arc;

use super::change::NodeChange;
use crate::model::{Name, Node};
use crate::scheduler::NodeId;

/// The changes and additions come first and together, then the drains, then the upgrades.
#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub name: String,
    pub changes: Vec<(Vec<NodeId>, NodeChange)>,
    /// The labels by which lost nodes were picked. No new node gets one of them.
    pub lost_domains: Vec<(Name, Name)>,
    /// One node is added like each of these.
    pub additions: Vec<Arc<Node>>,
    pub drains: Vec<NodeId>,
    pub upgrades: Vec<NodeId>,
    /// How many new nodes an upgrade adds before it drains the first.
    pub surge: usize,
    /// `kubectl drain --force`.
    pub deletes_unmanaged_pods: bool,
    /// `kubectl drain --delete-emptydir-data`.
    pub deletes_local_data: bool,
}

impl Scenario {
    pub(super) fn is_drain(&self) -> bool {
        !self.drains.is_empty() || !self.upgrades.is_empty()
    }

    pub(super) fn may_let_pods_in(&self) -> bool {
        let opens_nodes = self.changes.iter().any(|(_, change)| *change != NodeChange::Cordon);
        opens_nodes || self.is_drain() || !self.additions.is_empty()
    }
}
