//! What a pod's own requests and limits show, whatever else runs on the nodes.

use super::clue::Clue;
use crate::admission::{Pod, Requests, amount_of};
use crate::explanation::{NodeRow, UnschedulableText, text};
use crate::model::well_known::{CPU, MEMORY, is_extended_resource};
use crate::model::{Container, ContainerRole, PodObject, format_amount, knowledge};
use crate::rules::context::SubjectContext;
use crate::rules::makers::at_its_source;
use crate::rules::root_cause::RootCause;
use crate::scheduler::Rejection;
use crate::simulation::autoscaler_at_work;

/// For a pod that is too large for every open node, where larger ones are kept for others.
pub(super) fn of_larger_nodes(unschedulable: &UnschedulableText) -> Option<Clue> {
    let is_too_small = |row: &NodeRow| {
        let mut rejections = row.reasons.iter().map(|reason| reason.rejection);
        rejections
            .any(|rejection| matches!(rejection, Rejection::Resource { exceeds_node: true, .. }))
    };
    if !unschedulable.meant_rows().all(is_too_small) {
        return None;
    }
    unschedulable.rows.iter().find_map(|row| {
        let [reason] = row.reasons.as_slice() else { return None };
        let Rejection::Taint(taint) = reason.rejection else { return None };
        let is_for_devices =
            is_extended_resource(&taint.key) && row.sample.allocatable.get(taint.key).is_some();
        if row.sample.is_control_plane() || is_for_devices || knowledge::taint(&taint.key).is_some()
        {
            return None;
        }
        let names = text::list(&*row.names, 2);
        let text =
            format!("there is room on {names}, and only the taint {taint} keeps the pod off");
        Some(
            Clue::new(text)
                .advise(format!("if such pods are meant for those nodes, tolerate {taint}"))
                .aside(),
        )
    })
}

/// For a request so far beyond every node that it is likelier a mistake than a need.
pub(super) fn of_outsized_request(
    unschedulable: &UnschedulableText,
    case: &SubjectContext<'_>,
) -> Option<Clue> {
    const TIMES_THE_LARGEST: i64 = 10;
    [*MEMORY, *CPU].into_iter().find_map(|resource| {
        let asked = unschedulable.pod.requests.get(resource);
        let sizes = case.fleet.nodes.iter().filter_map(|node| node.allocatable.get(resource));
        let sizes = sizes.map(|size| amount_of(resource, size).max(1));
        // The first node nearly always settles it.
        if sizes.clone().any(|size| asked / size < TIMES_THE_LARGEST) {
            return None;
        }
        let largest = sizes.max()?;
        let times = asked / largest;
        // A pool may add nodes of any size.
        if autoscaler_at_work(case.inventory).is_some() {
            return None;
        }
        let asked = text::amount(resource, asked);
        let text =
            format!("it asks for {asked} {resource}, {times} times what the largest node has");
        let advice =
            format!("check the unit of that {resource} request, where it is first written");
        Some(Clue::new(text).advise(at_its_source(&advice, case.subject)))
    })
}

/// For a pod that does not start, and may have too little memory to hold even its own volumes.
pub fn of_tiny_limit(pod: &PodObject) -> Option<Clue> {
    const LEAST: i64 = 1 << 20;
    pod.spec.containers.iter().find_map(|container| {
        let limit = container.resources.limits.get(*MEMORY)?;
        if limit.millis() == 0 || amount_of(*MEMORY, limit) >= LEAST {
            return None;
        }
        let name = container.name;
        let limit = format_amount(&MEMORY, limit);
        let text = format!("container {name} has a memory limit of {limit}, too little to start");
        let clue = Clue::new(text)
            .advise("correct its unit, most likely to Mi: m means thousandths of a byte");
        Some(clue.ending_in(RootCause::TinyLimit(pod.workload_id())))
    })
}

/// For a pod whose containers would do with less than one that only runs before them.
pub(super) fn of_init_container(rejection: Rejection, pod: &Pod) -> Option<Clue> {
    let Rejection::Resource { name, .. } = rejection else { return None };
    let starters = pod.spec.containers.iter().filter(|one| one.role == ContainerRole::Init);
    let request_of = |container: &&Container| {
        container.resources.requests.get(name).map(|amount| amount.millis())
    };
    let largest = starters.max_by_key(request_of)?.name;

    let mut lasting = (*pod.spec).clone();
    lasting.containers.retain(|container| container.role != ContainerRole::Init);
    let rest = Requests::of(&lasting).get(name);
    if rest >= Requests::of(&pod.spec).get(name) {
        return None;
    }
    let rest = text::amount(name, rest);
    Some(Clue::new(format!(
        "init container {largest} sets the pod's request: the other containers ask for {rest} \
         {name}"
    )))
}
