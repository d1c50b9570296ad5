//! Who holds what the nodes are short of, and how the rest of it is spread.

use std::cmp::Reverse;

use itertools::Itertools;

use super::clue::Clue;
use crate::admission::{Pod, amount_of};
use crate::explanation::{UnschedulableText, text};
use crate::model::well_known::{CPU, MEMORY, is_extended_resource};
use crate::model::{Name, Node};
use crate::rules::context::SubjectContext;
use crate::scheduler::{BoundPod, Cluster, NodeId, Rejection};

/// Beyond this, naming a few holders says nothing.
const MOST_NODES: usize = 12;

/// For nodes that would take the pod but for one resource that their other pods hold.
pub(super) fn of_room(unschedulable: &UnschedulableText, case: &SubjectContext<'_>) -> Vec<Clue> {
    let Some(row) = unschedulable.rows.first() else { return Vec::new() };
    let [reason] = row.reasons.as_slice() else { return Vec::new() };
    if reason.rejection == Rejection::TooManyPods {
        return Vec::from_iter(of_idle_node(&row.sample, case));
    }
    let Rejection::Resource { name, exceeds_node: false } = reason.rejection else {
        return Vec::new();
    };
    if row.names.len() > MOST_NODES || case.subject.is_daemon_set() {
        return Vec::new();
    }

    let cluster = &case.context.simulation.state.cluster;
    let nodes = row.names.iter().filter_map(|&node| cluster.find_node(node)).collect_vec();
    let needed = unschedulable.pod.requests.get(name);
    let mut clues = Vec::from_iter(of_reservation(name, &row.sample));
    clues.extend(of_scattered_room(name, needed, &nodes, case));
    // Devices are few and costly, and often held by pods that someone forgot.
    if name.contains('/') {
        clues.extend(of_holders(name, &nodes, case));
    } else {
        clues.extend(of_strangers(name, &unschedulable.pod, &nodes, case));
    }
    clues
}

/// For a node that keeps most of a resource from its pods.
fn of_reservation(resource: Name, node: &Node) -> Option<Clue> {
    let capacity = amount_of(resource, node.capacity.get(resource)?);
    let allocatable = amount_of(resource, node.allocatable.get(resource)?);
    if ![*CPU, *MEMORY].contains(&resource) || allocatable >= capacity / 3 {
        return None;
    }
    let text = format!(
        "pods may use only {} of the {} {resource} of {}",
        text::node_amount(resource, allocatable),
        text::node_amount(resource, capacity),
        node.name()
    );
    Some(Clue::new(text).advise(
        "see what sets the rest aside: huge pages, or the kubelet's kube-reserved and \
         system-reserved, which some images derive from maxPods. Lower that, or use larger nodes",
    ))
}

/// For a node that has no pod slot left, and most of its room.
fn of_idle_node(node: &Node, case: &SubjectContext<'_>) -> Option<Clue> {
    // Below the kubelet's default, the limit is most often that of the node's addresses.
    const DEFAULT_MAX_PODS: usize = 110;
    let cluster = &case.context.simulation.state.cluster;
    let id = cluster.find_node(node.name())?;
    let is_half_free = |resource: Name| {
        let size = node.allocatable.get(resource).map_or(0, |size| amount_of(resource, size));
        cluster.free(id, resource) > size / 2
    };
    let is_idle = is_half_free(*CPU) && is_half_free(*MEMORY);
    if !is_idle || cluster.pods_on(id).len() < DEFAULT_MAX_PODS {
        return None;
    }
    let text = format!("more than half of the cpu and memory of {} is free", node.name());
    Some(Clue::new(text).advise(
        "raise the kubelet's maxPods and restart it, if the node's pod range has \
         addresses for more",
    ))
}

fn of_scattered_room(
    resource: Name,
    needed: i64,
    nodes: &[NodeId],
    case: &SubjectContext<'_>,
) -> Option<Clue> {
    let cluster = &case.context.simulation.state.cluster;
    let free = nodes.iter().map(|&node| cluster.free(node, resource).max(0)).collect_vec();
    let total = free.iter().copied().fold(0, i64::saturating_add);
    let most = free.into_iter().max()?;
    if total < needed || most >= needed {
        return None;
    }
    let total = text::node_amount(resource, total);
    let most = text::node_amount(resource, most);
    Some(Clue::new(format!(
        "{total} {resource} is free over those nodes, but no more than {most} on any one"
    )))
}

/// For a pod that needs its nodes' devices, where pods that need none have taken the room.
fn of_strangers(
    resource: Name,
    pod: &Pod,
    nodes: &[NodeId],
    case: &SubjectContext<'_>,
) -> Option<Clue> {
    let (device, _) = pod.requests.nonzero().find(|(name, _)| is_extended_resource(name))?;
    let cluster = &case.context.simulation.state.cluster;
    let strangers = pods_on(nodes, cluster).filter(|bound| {
        let object = bound.pod.object.as_deref();
        let can_move = object.is_some_and(|object| {
            !object.status.is_static && object.workload_id().kind != "DaemonSet"
        });
        can_move && bound.pod.held().get(device) == 0 && bound.pod.held().get(resource) > 0
    });
    let strangers =
        strangers.sorted_by_key(|bound| Reverse(bound.pod.held().get(resource))).collect_vec();
    let held = strangers.iter().map(|bound| bound.pod.held().get(resource));
    let held = held.fold(0, i64::saturating_add);
    let most_free = nodes.iter().map(|&node| cluster.free(node, resource)).max()?;
    if held.saturating_add(most_free) < pod.requests.get(resource) || strangers.is_empty() {
        return None;
    }
    let names = text::list(strangers.iter().map(|bound| bound.pod.qualified_name()), 3);
    let held = text::node_amount(resource, held);
    let text = format!("pods that use no {device} hold {held} {resource} there: {names}");
    Some(Clue::new(text).advise(format!(
        "move those pods to other nodes. To keep the room for pods that need {device}, taint its \
         nodes, or give such pods the higher priority"
    )))
}

fn of_holders(resource: Name, nodes: &[NodeId], case: &SubjectContext<'_>) -> Option<Clue> {
    let cluster = &case.context.simulation.state.cluster;
    let holders = pods_on(nodes, cluster).filter(|bound| bound.pod.held().get(resource) > 0);
    let holders = holders.filter_map(|bound| bound.pod.object.as_deref());
    let oldest_first = holders.sorted_by_key(|pod| pod.status.created);
    let described = oldest_first.map(|pod| {
        let name = pod.workload_id().qualified_name();
        match case.inventory.evidence.long_since(pod.status.created) {
            Some(seconds) => format!("{name} (for {})", text::duration(seconds)),
            None => name,
        }
    });
    let holders = text::list(described.unique(), 3);
    if holders.is_empty() {
        return None;
    }
    let clue = Clue::new(format!("{resource} is held by {holders}"));
    Some(clue.advise("stop any pod that holds it and is no longer needed").aside())
}

/// In the order in which they were bound.
fn pods_on<'a>(nodes: &[NodeId], cluster: &'a Cluster) -> impl Iterator<Item = &'a BoundPod> {
    let ids = nodes.iter().flat_map(|&node| cluster.pods_on(node)).sorted();
    ids.map(|&id| cluster.bound_pod(id))
}
