//! Reasons about room on a node: resources, pod slots and host ports.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use super::request_parts::RequestParts;
use super::text::{self, amount, node_amount};
use super::{Draft, Wording, distance};
use crate::admission::{Pod, amount_of};
use crate::model::well_known::{HOSTNAME, PODS, is_extended_resource};
use crate::model::{Name, Node, knowledge};
use crate::simulation::causes::{Facts, PodOnNode, Room};

/// Qualifies the roomiest node's figure when the others have less.
fn at_most(room: &Room) -> &'static str {
    if room.least < room.most { "at most " } else { "" }
}

/// For a request that even the empty node could not hold.
fn exceeds_allocatable(request: &RequestParts<'_>, node: &Node, room: &Room) -> Draft {
    let resource = request.resource;
    let available = node_amount(resource, room.most);
    let capacity = node
        .capacity
        .get(resource)
        .map(|capacity| node_amount(resource, amount_of(resource, capacity)));
    let of_capacity = match capacity {
        Some(capacity) if capacity != available => format!(" of its capacity of {capacity}"),
        _ => String::new(),
    };

    let words = format!(
        "needs {} {resource}{}; even empty, the node has {}{available} allocatable{of_capacity}",
        request.total(),
        request.breakdown(),
        at_most(room)
    );
    let advice = format!(
        "use larger nodes, or, if it needs no more than {available}, {} requests.{resource}",
        request.how_to_lower()
    );
    Draft::new(words, distance::UNRELATED).advise(advice)
}

fn runs_same_program(first: &Pod, second: &Pod) -> bool {
    let programs = |pod: &Pod| {
        let containers = pod.spec.containers.iter();
        let serving = containers.filter(|container| !container.host_ports.is_empty());
        let names = serving.filter_map(|container| container.image.as_str().rsplit('/').next());
        names.filter_map(|name| name.split([':', '@']).next()).collect_vec()
    };
    let others = programs(second);
    programs(first).iter().any(|program| !program.is_empty() && others.contains(program))
}

impl Wording<'_> {
    pub(super) fn resource(
        &self,
        resource: Name,
        exceeds_node: bool,
        nodes: &[Arc<Node>],
        facts: &Facts,
    ) -> Draft {
        let room = &facts.room;
        let node = &nodes[room.roomiest];
        let name = node.name();
        let available = node_amount(resource, room.most);
        let request = RequestParts::of(self.pod, resource);

        let (mut draft, on_node) = if exceeds_node && room.most == 0 {
            let needs = format!("needs {}{}", request.total(), request.breakdown());
            let draft = self.absent_resource(resource, &needs, nodes, &facts.pods);
            (draft, format!("{name} has no {resource}"))
        } else if exceeds_node {
            let draft = exceeds_allocatable(&request, node, room);
            (draft, format!("{name} has {available} {resource} in all"))
        } else {
            let draft = self.exceeds_free(&request, nodes, facts);
            (draft, format!("{name} has {available} {resource} free"))
        };
        draft.room = Some(room.most);

        for (index, part) in request.parts.iter().enumerate() {
            let label = if index == 0 {
                on_node.clone()
            } else {
                format!("{} asks for this{}", part.holder, part.origin())
            };
            draft = draft.mark(part.amount.quantity.span, label);
        }
        match node.allocatable.find(resource) {
            Some(written) => {
                draft.evidence(written.quantity.span, format!("allocatable on {name}"))
            }
            None => draft.mark(node.allocatable.span, on_node),
        }
    }

    /// For a request that the node could hold, but for its other pods.
    fn exceeds_free(
        &self,
        request: &RequestParts<'_>,
        nodes: &[Arc<Node>],
        facts: &Facts,
    ) -> Draft {
        let resource = request.resource;
        let room = &facts.room;
        let name = nodes[room.roomiest].name();
        let available = node_amount(resource, room.most);
        let total = node_amount(resource, room.allocatable);
        let on = if nodes.len() > 1 { format!(" on {name}") } else { String::new() };
        let holders = self.largest_holders(&facts.pods, resource);
        let words = format!(
            "needs {} {resource}{}; {}{available} of its {total} {resource} is free; \
             held{on} by {holders}",
            request.total(),
            request.breakdown(),
            at_most(room)
        );

        let advice = if self.is_daemon() {
            "give the pod a higher priorityClassName, so that it can make room".into()
        } else if self.is_tied_to_one_node() {
            format!("free some {resource} on {name}, which is the only node that the pod may use")
        } else if !self.may_use_new_node {
            let lower = request.how_to_lower();
            format!(
                "free some {resource} on {name}, or, if the pod needs less, {lower} \
                 requests.{resource}"
            )
        } else if room.most == 0 || is_extended_resource(&resource) {
            format!("add a node, or free some {resource} on {name}")
        } else {
            format!(
                "add a node, free some {resource} on {name}, or, if the pod needs less, {} \
                 requests.{resource}",
                request.how_to_lower()
            )
        };
        Draft::new(words, distance::CROWDED).advise(advice)
    }

    fn is_tied_to_one_node(&self) -> bool {
        let mut requirements = self.pod.spec.hard_requirements();
        requirements.any(|requirement| {
            let names_nodes = requirement.is_field || requirement.key.item == HOSTNAME;
            names_nodes && !requirement.is_exclusion() && requirement.values.len() == 1
        })
    }

    fn is_daemon(&self) -> bool {
        let owner = self.pod.object.as_ref().and_then(|object| object.meta.owner);
        owner.is_some_and(|owner| owner.kind == "DaemonSet")
    }

    fn largest_holders(&self, holders: &[PodOnNode], resource: Name) -> String {
        let holders = holders.iter().map(|holder| &holder.pod);
        let holders = holders.sorted_by_key(|pod| {
            (!pod.is_terminating(), Reverse(pod.held().get(resource)), pod.name)
        });
        // Comparing names first spares wording most pairs.
        let runs = holders.dedup_by_with_count(|one, other| {
            one.held().get(resource) == other.held().get(resource)
                && (one.maker == other.maker || self.is_own_replica(one))
                && self.mention(one) == self.mention(other)
        });
        let word = |(pods, pod): (usize, &Arc<Pod>)| {
            let who = self.mention(pod);
            let held = amount(resource, pod.held().get(resource));
            if pods == 1 {
                format!("{who} ({held})")
            } else {
                format!("{who} ({held}, {pods} times)")
            }
        };
        text::list_of(runs, word, 2)
    }

    pub(super) fn too_many_pods(&self, nodes: &[Arc<Node>], facts: &Facts) -> Draft {
        let node = &nodes[0];
        let name = node.name();
        let slots = facts.room.allocatable;
        let namespaces = facts.pods.iter().counts_by(|other| other.pod.namespace);
        let taken: usize = namespaces.values().sum();
        let namespaces =
            namespaces.into_iter().sorted_by_key(|&(namespace, pods)| (Reverse(pods), namespace));
        let by =
            text::list(namespaces.map(|(namespace, pods)| format!("{pods} in {namespace}")), 3);
        let on = if nodes.len() > 1 { format!(" on {name}") } else { String::new() };
        let text = match slots {
            0 => "no pod slots: its allocatable lists no pods".into(),
            _ => format!(
                "{taken} of {slots} pod slots are taken{on} ({by}); finished pods do not count"
            ),
        };
        let written = node
            .allocatable
            .find(*PODS)
            .map_or(node.allocatable.span, |written| written.quantity.span);

        let first = if self.is_daemon() { "move another pod off that node" } else { "add a node" };
        let advice = format!(
            "lowering requests will not help: {first}, use a larger instance, or raise the \
             kubelet's maxPods (on EKS, with prefix delegation)"
        );
        Draft::new(text, distance::CROWDED)
            .evidence(written, format!("{name} has no pod slot left"))
            .advise(advice)
    }

    pub(super) fn port(&self, index: usize, nodes: &[Arc<Node>], holders: &[PodOnNode]) -> Draft {
        let wanted = self
            .pod
            .spec
            .host_ports()
            .nth(index)
            .expect("a rejection's index is one of the pod's ports");
        let holders = holders.iter().map(|holder| &holder.pod);
        let holders = holders
            .filter_map(|pod| {
                Some((pod, pod.spec.host_ports().find(|held| held.conflicts_with(wanted))?))
            })
            .collect_vec();
        let are_all_own = holders.iter().all(|(pod, _)| self.is_own_replica(pod));
        let names = if are_all_own && holders.len() > 1 {
            "its own replicas, one on each node".into()
        } else {
            text::list(holders.iter().map(|(pod, _)| self.mention(pod)).unique(), 2)
        };
        let how = if self.pod.spec.host_network {
            " (hostNetwork makes each containerPort a host port)"
        } else {
            ""
        };

        let words = format!("host port {wanted}{how} is held by {names}");
        let maker =
            knowledge::maker(&self.pod.labels).filter(|(known, _)| !known.advice.is_empty());
        let advice = if let Some((known, _)) = maker {
            known.advice.as_str()
        } else if are_all_own {
            "a host port allows one replica per node: run no more replicas than nodes, and let \
             old pods stop before new ones start"
        } else if holders.iter().any(|(pod, _)| runs_same_program(pod, self.pod)) {
            "the pod that holds the port runs the same image: give one of the two another port, \
             or, if it was installed twice by mistake, remove one"
        } else if self.pod.spec.host_network {
            "a host port allows one pod per node: give one of the two another port"
        } else {
            "a host port allows one pod per node: give one of the two another port, or drop it \
             and use a Service"
        };
        let draft = Draft::new(words, distance::CROWDED)
            .mark(wanted.span, format!("taken on {}", nodes[0].name()))
            .advise(advice);
        match holders.first() {
            Some((pod, held)) if held.span != wanted.span => {
                draft.evidence(held.span, format!("held by {}", self.mention(pod)))
            }
            _ => draft,
        }
    }
}
