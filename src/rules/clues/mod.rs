//! Looks past why the nodes refuse a pod, to what differs and what that follows from.

mod awaited;
mod chains;
mod clue;
mod differences;
mod disks;
mod drivers;
mod hosts;
mod neighbours;
mod node_states;
mod owners;
mod pools;
mod preemption;
mod quotas;
mod revisions;
mod room;
mod schedulers;
mod sizes;
mod volume_homes;
mod webhooks;

pub(super) use self::awaited::{agent_on_node, awaited_agent};
pub(super) use self::chains::{of_host_path, of_mount_pod, of_waiting_container};
pub(super) use self::clue::Clue;
pub(super) use self::differences::of_platform;
pub(super) use self::disks::{
    local_claim, of_disk_holder, of_many_disks, of_repeated_claim, of_volume_count, users_of_disk,
};
pub(super) use self::drivers::{of_claim, of_unregistered_driver};
pub(super) use self::node_states::{of_cordoned_host, of_evicting_taint, of_failing_node};
pub(super) use self::owners::{MAKES_NODES, quote_owners};
pub(super) use self::preemption::of_preemption;
pub(super) use self::revisions::of_stalled_pod;
pub use self::revisions::outdated_pods;
pub(super) use self::schedulers::{of_silent_scheduler, of_version_skew};
pub(super) use self::sizes::of_tiny_limit;
pub(super) use self::webhooks::{of_injected_container, of_webhook};
use super::context::SubjectContext;
use super::finding::{Cause, FindingReach};
use crate::explanation::UnschedulableText;

pub(super) fn find(unschedulable: &UnschedulableText, case: &SubjectContext<'_>) -> Vec<Clue> {
    if let Some(clue) = revisions::of_outdated_pod(case) {
        return vec![clue];
    }
    let pod = &*unschedulable.pod;
    let of_nodes = hosts::of_unfit_host(unschedulable, case)
        .or_else(|| node_states::of_locked_out_agent(unschedulable, case))
        .or_else(|| node_states::of_starting_node(unschedulable, case))
        .or_else(|| node_states::of_lost_node(unschedulable, case))
        .or_else(|| sizes::of_outsized_request(unschedulable, case))
        .or_else(|| volume_homes::of_forbidden_home(unschedulable, case))
        .or_else(|| volume_homes::of_home_without_workers(unschedulable, case))
        .or_else(|| neighbours::of_too_few_companions(unschedulable, case))
        .or_else(|| neighbours::of_wide_anti_affinity(unschedulable, case))
        .or_else(|| neighbours::of_borrowed_labels(unschedulable, case))
        .or_else(|| neighbours::of_borrowed_rule(unschedulable, case));
    if let Some(clue) = of_nodes {
        return vec![clue];
    }
    let mut clues = Vec::from_iter(volume_homes::of_full_home(unschedulable, case));
    clues.extend(sizes::of_larger_nodes(unschedulable));
    clues.extend(hosts::of_disjoint_labels(unschedulable, case));
    for reason in unschedulable.leading_reasons() {
        if let Some(clue) = differences::from_runtime_class(reason.rejection, pod, case) {
            clues.push(clue);
            continue;
        }
        clues.extend(chains::follow(reason, pod, unschedulable.rows.first(), case));
        clues.extend(sizes::of_init_container(reason.rejection, pod));
        clues.extend(differences::from_template(reason.rejection, pod, case));
        clues.extend(differences::from_last_revision(reason.rejection, pod, case));
    }
    clues.extend(node_states::of_common_failure(unschedulable, case));
    clues.extend(pools::of_unread_pool(unschedulable, case));
    clues.extend(neighbours::of_too_few_hosts(case));
    clues.extend(revisions::of_stuck_rollout(pod, case));
    clues.extend(of_preemption(pod, case.inventory));
    clues.extend(room::of_room(unschedulable, case));
    clues.extend(neighbours::of_companion(unschedulable, case));
    clues.extend(hosts::of_only_node(unschedulable, case));
    clues
}

/// What lies behind the API server's answer to a controller that tried to make a pod.
pub(super) fn of_refusal(refusal: &str, case: &SubjectContext<'_>) -> Option<Clue> {
    let has_no_pods = case.missing_pods() == case.outcome.wanted;
    let of_backend = of_webhook(refusal, case.inventory);
    if (has_no_pods || of_backend.is_some())
        && let Some(mut clue) = webhooks::of_own_webhook(refusal, case)
    {
        if let Some(ailing) = of_backend.filter(|_| !has_no_pods) {
            clue.text = format!("{}; {}", ailing.text, clue.text);
            clue.advice = format!("{}\n{}", clue.advice, ailing.advice);
        }
        return Some(clue);
    }
    of_backend
        .or_else(|| quotas::of_missing_figures(refusal, case))
        .or_else(|| quotas::of_best_effort_quota(refusal, case))
        .or_else(|| quotas::of_default_limit(refusal, case))
}

/// The first clue that ends a chain becomes the cause, and the others its evidence.
pub(super) fn add_to(cause: &mut Cause, clues: Vec<Clue>) {
    for Clue { text, advice, root, .. } in clues {
        if !cause.root.lies_past_nodes()
            && let Some(root) = root
        {
            cause.root = root;
            cause.reach = FindingReach::Cluster;
            cause.message.clone_from(&text);
        }
        if !text.is_empty() && !cause.said.contains(&text) {
            cause.said.push(text);
        }
        if !advice.is_empty() && !cause.advice.contains(&advice) {
            cause.advice.push(advice);
        }
    }
}
