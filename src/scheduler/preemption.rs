//! DefaultPreemption: where evicting lower-priority pods makes room, and whom the scheduler would evict.

use std::cell::OnceCell;
use std::cmp::Reverse;

use super::cluster::Cluster;
use super::framework::Change;
use super::ids::{NodeId, ResidentId};
use super::judge::Judge;
use super::rejection::Rejection;
use crate::admission::Pod;
use crate::model::{Name, PodDisruptionBudget};

#[derive(Clone, Debug)]
pub struct Candidate {
    pub node: NodeId,
    /// Most important first.
    pub victims: Vec<ResidentId>,
    /// The disruption budget that each of some victims would break.
    pub broken_budgets: Vec<Name>,
}

/// For a pod that fits no node. Mirrors `findCandidates`.
pub fn candidates(judge: &mut Judge, cluster: &Cluster) -> Vec<Candidate> {
    if judge.pod.spec.node_name.is_some() {
        let evictions = super::critical_pod::evictions(judge, cluster);
        return Vec::from_iter(evictions.map(|(node, victims)| Candidate {
            node,
            victims,
            broken_budgets: Vec::new(),
        }));
    }
    if !judge.pod.may_preempt() {
        return Vec::new();
    }
    candidates_at_priority(judge, cluster, judge.pod.priority)
}

pub fn candidates_at_priority(judge: &mut Judge, cluster: &Cluster, priority: i64) -> Vec<Candidate> {
    let allowances = vec![OnceCell::new(); cluster.inventory.budgets.len()];
    let nodes = judge.candidates().to_vec();
    nodes.into_iter().filter_map(|node| on_node(judge, cluster, node, priority, &allowances)).collect()
}

/// A pod does not preempt again while its earlier victims are still shutting down. Mirrors `PodEligibleToPreemptOthers`.
pub fn is_waiting_for_victims(judge: &mut Judge, cluster: &Cluster) -> bool {
    let nominated = judge.pod.status().and_then(|status| cluster.find_node(status.nominated_node?.item));
    let Some(node) = nominated.filter(|&node| is_resolvable(judge, cluster, node)) else { return false };
    cluster.residents_on(node).iter().map(|&id| &cluster.resident(id).pod).any(|other| {
        other.priority < judge.pod.priority
            && other.is_terminating()
            && other.status().is_some_and(|status| status.was_preempted)
    })
}

/// The candidate that the scheduler prefers; among equals, the first. Mirrors `pickOneNodeForPreemption`.
pub fn choose<'a>(candidates: &'a [Candidate], cluster: &Cluster) -> Option<&'a Candidate> {
    candidates.iter().min_by_key(|candidate| {
        let pods = || candidate.victims.iter().map(|&id| &*cluster.resident(id).pod);
        let (Reverse(top_priority), earliest_start) = pods().map(importance).min().unwrap_or_default();
        // The offset keeps every term positive, so that more victims never make a smaller sum.
        let priority_sum: i64 = pods().map(|pod| pod.priority + (1 << 31)).sum();
        (candidate.broken_budgets.len(), top_priority, priority_sum, candidate.victims.len(), Reverse(earliest_start))
    })
}

/// Sorts first for a higher priority, then for an earlier start. A pod that has not started is the youngest.
fn importance(pod: &Pod) -> (Reverse<i64>, (bool, Name)) {
    let start = pod.status().and_then(|status| status.start_time);
    (Reverse(pod.priority), (start.is_none(), start.unwrap_or_default()))
}

fn is_resolvable(judge: &mut Judge, cluster: &Cluster, node: NodeId) -> bool {
    Rejection::reported(&judge.rejections(cluster, node)).iter().all(|rejection| rejection.is_resolvable())
}

/// Mirrors `SelectVictimsOnNode`.
fn on_node(
    judge: &mut Judge,
    cluster: &Cluster,
    node: NodeId,
    priority: i64,
    allowances: &[OnceCell<i64>],
) -> Option<Candidate> {
    if !cluster.may_hold_below(node, priority) || !is_resolvable(judge, cluster, node) {
        return None;
    }
    let pod_of = |id: ResidentId| &*cluster.resident(id).pod;
    let mut lower: Vec<ResidentId> =
        cluster.residents_on(node).iter().copied().filter(|&id| pod_of(id).priority < priority).collect();
    lower.sort_by_key(|&id| (importance(pod_of(id)), id));
    let suppose = |judge: &mut Judge, id, sign| judge.observe(cluster, &Change::supposed(cluster.resident(id), sign));
    lower.iter().for_each(|&id| suppose(judge, id, -1));
    if !judge.fits(cluster, node) {
        lower.iter().for_each(|&id| suppose(judge, id, 1));
        return None;
    }

    // Spare whoever can be spared, starting with those whose eviction would break a budget.
    let mut reprieve_order = with_broken_budgets(&lower, cluster, allowances);
    reprieve_order.sort_by_key(|(_, broken)| broken.is_none());
    let mut candidate = Candidate { node, victims: Vec::new(), broken_budgets: Vec::new() };
    for (id, broken) in reprieve_order {
        suppose(judge, id, 1);
        if !judge.fits(cluster, node) {
            suppose(judge, id, -1);
            candidate.victims.push(id);
            candidate.broken_budgets.extend(broken);
        }
    }
    candidate.victims.iter().for_each(|&id| suppose(judge, id, 1));
    candidate.victims.sort_by_key(|&id| (importance(pod_of(id)), id));
    (!candidate.victims.is_empty()).then_some(candidate)
}

/// Pairs each pod with a budget that it would break if it and all before it were evicted. Mirrors `filterPodsWithPDBViolation`.
fn with_broken_budgets(
    pods: &[ResidentId],
    cluster: &Cluster,
    allowances: &[OnceCell<i64>],
) -> Vec<(ResidentId, Option<Name>)> {
    let budgets = &cluster.inventory.budgets;
    let mut spent = vec![0; budgets.len()];
    let paired = pods.iter().map(|&id| {
        let (pod, mut broken) = (&cluster.resident(id).pod, None);
        for (index, budget) in budgets.iter().enumerate().filter(|(_, budget)| protects(budget, pod)) {
            spent[index] += 1;
            if spent[index] > *allowances[index].get_or_init(|| disruptions_allowed(budget, cluster)) {
                broken = Some(budget.meta.id.name);
            }
        }
        (id, broken)
    });
    paired.collect()
}

/// Here, unlike anywhere else, an empty selector and a pod without labels never match.
fn protects(budget: &PodDisruptionBudget, pod: &Pod) -> bool {
    budget.meta.id.namespace == pod.namespace
        && !pod.labels.is_empty()
        && budget
            .selector
            .as_ref()
            .is_some_and(|selector| !selector.requirements.is_empty() && selector.matches(&pod.labels))
        && !budget.disrupted_pods.contains(&pod.name)
}

/// From the status, or else what the disruption controller would write there.
fn disruptions_allowed(budget: &PodDisruptionBudget, cluster: &Cluster) -> i64 {
    budget.disruptions_allowed.unwrap_or_else(|| {
        let healthy =
            cluster.residents().filter(|other| protects(budget, &other.pod) && !other.pod.is_terminating()).count();
        let above_minimum = budget.min_available.map(|minimum| healthy.saturating_sub(minimum.rounded_up(healthy)));
        above_minimum.or(budget.max_unavailable.map(|maximum| maximum.rounded_up(healthy))).unwrap_or(0) as i64
    })
}
