//! Follows what a pod waits for to the workload that should provide it.

use super::awaited::{agent_on_node, awaited_agent, awaited_workload};
use super::clue::Clue;
use super::drivers::of_claim;
use crate::admission::Pod;
use crate::explanation::{NodeRow, RejectionText, agents, text};
use crate::model::knowledge::{self, Known, Speaker};
use crate::model::{Name, Node, NodeState, ObjectId, PodObject, PodTerm, Requirement};
use crate::rules::context::{RuleContext, SubjectContext};
use crate::rules::root_cause::RootCause;
use crate::scheduler::plugins::node_affinity::{narrowed_names, selects_node};
use crate::scheduler::{ClaimProblem, Rejection};

/// Each takes a search of the dump's workloads.
const MOST_NODES_ASKED: usize = 8;

/// `nearest` holds the nodes that come closest.
pub(super) fn follow(
    reason: &RejectionText,
    pod: &Pod,
    nearest: Option<&NodeRow>,
    case: &SubjectContext<'_>,
) -> Option<Clue> {
    let context = case.context;
    match reason.rejection {
        Rejection::Claim { claim, problem: ClaimProblem::StillPending } => {
            of_claim(pod.claims[claim].claim.as_ref()?, context)
        }
        Rejection::Selector { entry, .. } => of_label(&pod.spec.node_selector[entry], case),
        Rejection::Affinity { term, requirement, .. } => {
            let term = &pod.spec.node_affinity.required_terms()[term];
            of_label(&term.requirements[requirement], case)
        }
        Rejection::Resource { name, exceeds_node: true } if !reason.is_slip() => {
            let known = knowledge::resource(&name)?;
            let offers =
                |node: &Node| node.allocatable.get(name).is_some_and(|amount| amount.millis() > 0);
            // No agent is at fault for a device on nodes that the pod does not select.
            let is_selected = nearest.is_none_or(|row| selects_node(&pod.spec, &row.sample));
            if !is_selected {
                return None;
            }
            if case.fleet.nodes.iter().any(|node| offers(node)) {
                let row = nearest.filter(|row| row.reasons.len() == 1)?;
                let effect = format!("that node offers no {name}");
                return row.names.iter().take(MOST_NODES_ASKED).find_map(|&node| {
                    agent_on_node(|name| known.is_agent(name), node, &effect, case.inventory)
                });
            }
            awaited_agent(|name| known.is_agent(name), &format!("no node offers {name}"), context)
                .or_else(|| of_idle_plugin(name, known, nearest?, case))
        }
        Rejection::Port { .. } => knowledge::maker(&pod.labels).map(|(_, words)| Clue::new(words)),
        Rejection::Resource { exceeds_node: false, .. } => held_by_owner(pod),
        Rejection::Taint(taint) => match NodeState::of_taint(&taint.key) {
            NodeState::Unhealthy => of_complaint(&nearest?.sample, context),
            NodeState::Starting => {
                // The reason itself names an agent that runs on each node.
                let known = knowledge::taint(&taint.key).filter(|known| !known.per_node)?;
                let effect = format!("the nodes keep the taint {}", taint.key);
                awaited_agent(|name| known.is_agent(name), &effect, context)
            }
            _ => None,
        },
        Rejection::AffinityUnmet { term } => pending_target(&pod.spec.pod_terms[term], pod, case),
        _ => None,
    }
}

/// For a device plugin that runs on the nodes in question, and has found nothing there.
fn of_idle_plugin(
    resource: Name,
    known: &Known,
    nodes: &NodeRow,
    case: &SubjectContext<'_>,
) -> Option<Clue> {
    let node = nodes.sample.name();
    // One that lists the resource at zero has advice of its own.
    if nodes.sample.allocatable.find(resource).is_some() {
        return None;
    }
    let mut plugins = agents::in_dump(case.inventory, |name| known.is_agent(name));
    let id = plugins.find(|plugin| plugin.is_on(node))?.meta.id;
    let text = format!("{} runs on {node}, and has found no {resource} there", id.qualified_name());
    let target = text::namespaced(&id.namespace, &id.name);
    let advice = format!("if {node} has the device, read why: kubectl logs {target}");
    Some(Clue::new(text).advise(advice).aside())
}

/// An init container such as `wait-for-db` is named after a workload of its namespace.
pub fn of_waiting_container(container: Name, case: &SubjectContext<'_>) -> Option<Clue> {
    let rest = container.as_str().strip_prefix("wait-")?;
    let name = rest.strip_prefix("for-").unwrap_or(rest);
    let waiter = case.subject.id;
    let is_awaited =
        |id: ObjectId| id.namespace == waiter.namespace && id.name == name && id != waiter;
    awaited_workload(is_awaited, &format!("init container {container} keeps waiting"), case.context)
}

/// For a label that no node has, and that something other than a person sets.
fn of_label(requirement: &Requirement, case: &SubjectContext<'_>) -> Option<Clue> {
    let known = knowledge::label(&requirement.key)?;
    if requirement.is_exclusion() || case.fleet.labels.carriers(requirement.key.item) > 0 {
        return None;
    }
    let effect = format!("no node has the label {}", requirement.key);
    let of_table = || Clue::new(&known.means).advise(&known.advice);
    Some(awaited_agent(|name| known.is_agent(name), &effect, case.context).unwrap_or_else(of_table))
}

fn of_complaint(node: &Node, context: &RuleContext<'_>) -> Option<Clue> {
    let mut complaints = node.complaints.iter();
    let known =
        complaints.find_map(|complaint| knowledge::message(Speaker::Node, &complaint.message))?;
    if let Some(clue) = awaited_agent(|name| known.is_agent(name), &known.means, context) {
        return Some(clue);
    }
    // Whatever would install its network plugin may wait for such a taint too.
    let mut taints = node.taints.iter().filter_map(|taint| knowledge::taint(&taint.key));
    if taints.any(|taint| !taint.per_node && !taint.agent.is_empty()) {
        return None;
    }
    Some(Clue::of_known(known, node.name(), node.meta.id.namespace))
}

/// Some drivers mount each volume through a pod of its own, which is named after the volume.
pub fn of_mount_pod(pod: &Pod, context: &RuleContext<'_>) -> Option<Clue> {
    let mut volumes = pod.claims.iter().filter_map(|used| used.claim.as_ref()?.volume_name);
    volumes.find_map(|volume| {
        let is_mounter = |name: &str| volume.starts_with("pvc-") && name.contains(volume.as_str());
        awaited_agent(is_mounter, &format!("volume {volume} is not mounted"), context)
    })
}

/// A socket or a folder on a node is often made by a DaemonSet's pod there.
pub fn of_host_path(pod: &PodObject, case: &SubjectContext<'_>) -> Option<Clue> {
    let node = pod.spec.node_name?.item;
    let daemons = agents::of_workloads(case.inventory, |id| id.kind == "DaemonSet");
    let mut waiting = daemons.filter(|daemon| daemon.spec.node_name.is_none());
    let daemon = waiting.find(|daemon| {
        daemon.spec.has_host_path
            && narrowed_names(&daemon.spec).is_some_and(|names| names == [node])
    })?;
    let name = daemon.meta.id.qualified_name();
    let text =
        format!("a hostPath is not on {node}, where {name} is Pending, which may provide it");
    let clue = Clue::new(text).advise(format!("get {name} running first"));
    Some(clue.ending_in(RootCause::Awaits(daemon.workload_id())))
}

/// The pod that it must be near has no node either.
fn pending_target(term: &PodTerm, pod: &Pod, case: &SubjectContext<'_>) -> Option<Clue> {
    let selector = term.selector.as_ref()?;
    // This spares a pass over all pods for each one that waits.
    let mut unstarted = case.context.unstarted().pods_matching(selector);
    unstarted.find(|other| other.namespace == pod.namespace)?;

    let workload = pod.object.as_ref().map(|object| object.workload_id());
    let mut targets = case.inventory.pods.iter().filter(|other| {
        other.exists()
            && other.meta.id.namespace == pod.namespace
            && selector.matches(&other.meta.labels)
    });
    let target = targets.clone().find(|other| Some(other.workload_id()) != workload)?;
    if targets.any(|other| other.spec.node_name.is_some()) {
        return None;
    }
    let name = target.meta.id.qualified_name();
    let clue = Clue::new(format!("the pod must run near {name}, which is Pending itself"))
        .advise(format!("get {name} a node first"));
    Some(clue.ending_in(RootCause::Awaits(target.workload_id())))
}

/// A pod that waits for the pods it made holds its own room meanwhile.
fn held_by_owner(pod: &Pod) -> Option<Clue> {
    let owner = pod.object.as_ref()?.meta.owner?;
    if owner.kind != "Pod" {
        return None;
    }
    let text = "each was made by a running pod, which keeps its own room while it waits for them, \
                so neither may ever finish";
    Some(Clue::new(text).advise("stop some of these jobs now, and run fewer at once; or add nodes"))
}
