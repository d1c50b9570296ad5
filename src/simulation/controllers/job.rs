//! The Job controller. It creates pods as a ReplicaSet does, but only as many as have work left.

use crate::model::{Controller, Inventory};
use crate::simulation::subjects::Subject;

/// Applying a Job that exists already starts nothing anew, so its live twin decides. Mirrors `manageJob`.
pub fn active_pods_wanted(subject: &Subject, inventory: &Inventory) -> Option<usize> {
    let Controller::Job { is_scheduled: false, .. } = subject.controller()? else { return None };
    Some(inventory.live_workloads.get(&subject.id)?.replicas?.item.max(0) as usize)
}
