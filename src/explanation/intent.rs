//! Tells the nodes that a pod was meant for from those that are only background.

use std::cell::LazyCell;

use super::NodeRow;
use crate::admission::Pod;
use crate::model::well_known::is_extended_resource;
use crate::model::{Inventory, Name, NodeState};
use crate::scheduler::Rejection;

/// Each step sets aside the nodes that were not meant, unless that would leave none.
pub(super) fn mark_background(rows: &mut [NodeRow], pod: &Pod, inventory: &Inventory) {
    // A volume cannot move, so it outranks the pod's own rules.
    set_aside(rows, |row| has_lasting(row, is_about_volume));
    set_aside(rows, |row| has_lasting(row, is_about_labels));
    set_aside(rows, lacks_device);

    let homes = LazyCell::new(|| homes_of_siblings(pod, inventory));
    let has_sibling = |row: &NodeRow| homes.iter().any(|home| row.names.contains(home));
    if !pod.spec.asks_for_control_plane() {
        set_aside(rows, |row| is_closed_control_plane(row) && !has_sibling(row));
    }
    set_aside(rows, |row| has_lasting(row, is_dedication) && !has_sibling(row));
}

fn set_aside(rows: &mut [NodeRow], is_not_meant: impl Fn(&NodeRow) -> bool) {
    if rows.iter().all(|row| row.is_background || is_not_meant(row)) {
        return;
    }
    for row in rows {
        row.is_background = row.is_background || is_not_meant(row);
    }
}

/// A slip shows that the author did mean these nodes.
fn has_lasting(row: &NodeRow, is_of_kind: fn(Rejection) -> bool) -> bool {
    row.reasons.iter().any(|reason| is_of_kind(reason.rejection) && !reason.is_slip())
}

fn is_about_volume(rejection: Rejection) -> bool {
    matches!(rejection, Rejection::VolumeAffinity { .. } | Rejection::VolumeZone { .. })
}

fn is_about_labels(rejection: Rejection) -> bool {
    matches!(rejection, Rejection::Selector { .. } | Rejection::Affinity { .. })
}

fn is_dedication(rejection: Rejection) -> bool {
    let Rejection::Taint(taint) = rejection else { return false };
    NodeState::of_taint(&taint.key) == NodeState::InService
}

/// A node that lists the device at zero has it, and something has gone wrong there.
fn lacks_device(row: &NodeRow) -> bool {
    row.reasons.iter().any(|reason| match reason.rejection {
        Rejection::Resource { name, exceeds_node: true } => {
            is_extended_resource(&name)
                && row.sample.allocatable.find(name).is_none()
                && reason.distance == super::distance::HARDWARE
        }
        _ => false,
    })
}

/// Some installers keep a control plane cordoned, in place of a taint.
fn is_closed_control_plane(row: &NodeRow) -> bool {
    let closes = |rejection| rejection == Rejection::Cordoned || is_dedication(rejection);
    row.group.nodes.members.iter().all(|node| node.is_control_plane()) && has_lasting(row, closes)
}

/// A few are enough to show where the workload belongs.
fn homes_of_siblings(pod: &Pod, inventory: &Inventory) -> Vec<Name> {
    const MOST: usize = 20;
    let Some(object) = &pod.object else { return Vec::new() };
    let homes = inventory.family_of(object).iter().filter_map(|sibling| sibling.spec.node_name);
    homes.map(|home| home.item).take(MOST).collect()
}
