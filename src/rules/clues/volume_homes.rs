//! The pods that their volume ties to a node or a zone which does not take them.

use super::clue::Clue;
use super::disks::local_claim;
use crate::explanation::{NodeRow, RejectionText, UnschedulableText, text};
use crate::model::Name;
use crate::rules::context::SubjectContext;
use crate::rules::root_cause::RootCause;
use crate::scheduler::{Rejection, class_of};

/// In seconds. No earlier pod has written to a claim that is no older than this one.
const MADE_TOGETHER: u64 = 60;

/// One of a pod's own rules.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PodRule {
    AntiAffinity,
    NodeSelector,
    NodeAffinity,
}

impl PodRule {
    fn name(self) -> &'static str {
        match self {
            PodRule::AntiAffinity => "anti-affinity",
            PodRule::NodeSelector => "nodeSelector",
            PodRule::NodeAffinity => "node affinity",
        }
    }
}

fn claim_of(rejection: Rejection) -> Option<usize> {
    match rejection {
        Rejection::VolumeAffinity { claim } | Rejection::VolumeZone { claim, .. } => Some(claim),
        _ => None,
    }
}

/// The claim whose volume keeps the pod off some nodes.
fn tying_claim(unschedulable: &UnschedulableText) -> Option<Name> {
    let claim = unschedulable.reasons().find_map(|reason| claim_of(reason.rejection))?;
    Some(unschedulable.pod.claims[claim].name.item)
}

/// For a pod that lacks room where its volume is, so that no other node is of any use.
pub(super) fn of_full_home(
    unschedulable: &UnschedulableText,
    case: &SubjectContext<'_>,
) -> Option<Clue> {
    let lacks_room = |reason: &RejectionText| {
        matches!(reason.rejection, Rejection::Resource { .. } | Rejection::TooManyPods)
    };
    let home = unschedulable.rows.first()?;
    if !unschedulable.everywhere.is_empty() || !home.reasons.iter().all(lacks_room) {
        return None;
    }
    let claim = tying_claim(unschedulable)?;

    if local_claim(unschedulable.pod.object.as_deref()?, case.inventory).is_none() {
        let zone = home.sample.zone()?;
        return Some(Clue::new(format!("the volume of claim {claim} keeps the pod in {zone}")));
    }
    let node = home.sample.name();
    let text =
        format!("the volume of claim {claim} is on {node}, so no other node can run the pod");
    Some(Clue::new(text))
}

/// For a pod whose volume is where only the control plane runs. Any other worker is of no use.
pub(super) fn of_home_without_workers(
    unschedulable: &UnschedulableText,
    case: &SubjectContext<'_>,
) -> Option<Clue> {
    let pod = &*unschedulable.pod;
    let is_tainted = |reason: &RejectionText| matches!(reason.rejection, Rejection::Taint(_));
    let is_closed = |row: &NodeRow| {
        row.group.nodes.members.iter().all(|node| node.is_control_plane())
            && row.reasons.iter().all(is_tainted)
    };
    if pod.spec.asks_for_control_plane() || !unschedulable.meant_rows().all(is_closed) {
        return None;
    }
    let claim = tying_claim(unschedulable)?;
    if local_claim(pod.object.as_deref()?, case.inventory).is_some() {
        return None;
    }
    let zone = unschedulable.meant_rows().next()?.sample.zone()?;
    let text = format!("claim {claim} ties the pod to {zone}, where only the control plane runs");
    let last_resort =
        remaking(pod.namespace, claim, "by a StorageClass with WaitForFirstConsumer,");
    let advice = format!("add a worker in {zone}. Or, {last_resort}");
    let root = RootCause::VolumeOnForbiddenNode(pod.namespace, claim);
    Some(Clue::new(text).advise(advice).ending_in(root))
}

/// Which of the pod's own rules keeps it from its volume, while other nodes meet that rule.
fn forbidding_rule(unschedulable: &UnschedulableText) -> Option<PodRule> {
    let lacks_only_volume =
        |row: &NodeRow| row.reasons.iter().all(|reason| claim_of(reason.rejection).is_some());
    let is_met_elsewhere = unschedulable.rows.iter().any(lacks_only_volume);
    let home = unschedulable.rows.first()?;
    if home.reasons.iter().any(|reason| claim_of(reason.rejection).is_some()) {
        return None;
    }
    home.reasons.iter().find_map(|reason| match reason.rejection {
        Rejection::AntiAffinity { .. } | Rejection::Repelled { .. } => Some(PodRule::AntiAffinity),
        Rejection::Selector { .. } if is_met_elsewhere => Some(PodRule::NodeSelector),
        Rejection::Affinity { .. } if is_met_elsewhere => Some(PodRule::NodeAffinity),
        _ => None,
    })
}

/// For a pod whose volume is where its own rules forbid it to be.
pub(super) fn of_forbidden_home(
    unschedulable: &UnschedulableText,
    case: &SubjectContext<'_>,
) -> Option<Clue> {
    let pod = &*unschedulable.pod;
    let rule = forbidding_rule(unschedulable)?;
    let node = &unschedulable.rows.first()?.sample;
    let (claim, home) = match local_claim(pod.object.as_deref()?, case.inventory) {
        Some(claim) => (claim, node.name()),
        // Another node in the zone would do for a rule between pods.
        None if rule == PodRule::AntiAffinity => return None,
        None => (tying_claim(unschedulable)?, node.zone()?),
    };
    let text = format!("claim {claim} ties the pod to {home}, which its {} forbids", rule.name());
    let mut keys = pod.spec.hard_requirements().map(|wanted| wanted.key.item);
    let names_a_place =
        keys.any(|key| ["zone", "region", "hostname"].iter().any(|end| key.ends_with(end)));
    let wants_other_node = home != node.name() && !names_a_place;

    let stored = case.inventory.claims.get(&(pod.namespace, claim))?;
    let class = case.inventory.storage_classes.get(&class_of(stored, case.inventory));
    let times = stored.created.zip(pod.status().and_then(|status| status.created));
    let is_unused = times.is_some_and(|(claim, pod)| claim.abs_diff(pod) <= MADE_TOGETHER);
    let first = match class.filter(|class| class.can_provision() && !class.waits_for_pod) {
        Some(class) if is_unused || rule == PodRule::AntiAffinity => format!(
            "StorageClass {} places a volume without regard to its pod, so first give the \
             workload a class with WaitForFirstConsumer. Then",
            class.meta.id.name
        ),
        None if rule == PodRule::AntiAffinity => {
            format!("move the other pod only if it has no volume on {home} itself. Otherwise")
        }
        // The volume may hold data, so it is the rule that has to give.
        _ if wants_other_node => {
            let rule = rule.name();
            let text =
                format!("claim {claim} ties the pod to {home}, where no node meets its {rule}");
            return Some(Clue::new(text).advise(format!("add a node in {home} that meets it")));
        }
        _ => return Some(Clue::new(text)),
    };
    let advice = format!("{first}, {}", remaking(pod.namespace, claim, "elsewhere"));
    let root = RootCause::VolumeOnForbiddenNode(pod.namespace, claim);
    Some(Clue::new(text).advise(advice).ending_in(root))
}

/// Advice that loses data, so it never stands without its condition.
fn remaking(namespace: Name, claim: Name, how: &str) -> String {
    format!(
        "only if the claim holds nothing that matters, have it made again {how} by deleting it and \
         the pod: kubectl delete pvc {}",
        text::namespaced(&namespace, &claim)
    )
}
