//! Works out why pods that were not placed are waiting, and whether more nodes would help.

use std::sync::Arc;

use super::outcome::Obstacle;
use super::placer::{Log, Preemption};
use super::world::World;
use super::{daemons, pools};
use crate::admission::{Doubt, Pod};
use crate::explanation::{MoreNodes, Refusal};
use crate::model::well_known::lifecycle_repair;
use crate::scheduler::{Judge, NodeId, Rejection, preemption, scheduler_message};

/// How many kinds of node to try adding.
const MOST_TWINS: usize = 4;

/// `None` when the input leaves the answer open, or preemption is under way; `log` then says which.
pub fn diagnose(world: &mut World, waiting: &[Arc<Pod>], is_daemon_set: bool, log: &mut Log) -> Option<Obstacle> {
    let Some(pod) = waiting.iter().find(|pod| pod.spec.gates.is_empty()) else {
        return waiting.first().map(|pod| Obstacle::Gated(pod.clone()));
    };
    let cluster = &world.cluster;
    let mut judge = Judge::lenient(pod, cluster);
    log.note(&judge.doubts);
    if let Some(doubt) = reason_not_to_judge(&mut judge, world) {
        log.note(&[doubt]);
        return disagreement(pod, Vec::new(), world).filter(|_| pod.spec.other_scheduler.is_none());
    }
    let feasible = judge.feasible(cluster);
    let status = pod.status();
    let is_preempting = status.is_some_and(|status| {
        status.nominated_node.is_some()
            || status.scheduler_message.as_ref().is_some_and(|message| !message.contains("preemption:"))
    });
    if !feasible.is_empty() {
        log.note(&[Doubt::StatusDisagrees]);
        return disagreement(pod, feasible, world);
    }
    let candidates = if is_preempting { preemption::candidates(&mut judge, cluster) } else { Vec::new() };
    let nominated = status.and_then(|status| cluster.find_node(status.nominated_node?.item));
    let chosen = candidates
        .iter()
        .find(|each| Some(each.node) == nominated)
        .cloned()
        .or_else(|| preemption::choose(candidates, cluster));
    if let Some(chosen) = chosen {
        log.preemptions.push(Preemption::new(&chosen, cluster));
        return None;
    }
    let targets =
        is_daemon_set.then(|| waiting.iter().filter_map(|each| cluster.find_node(daemons::target_of(each)?)).collect());
    Some(Obstacle::Refused(Box::new(refusal(world, &mut judge, targets))))
}

pub fn reason_not_to_judge(judge: &mut Judge, world: &World) -> Option<Doubt> {
    let (pod, cluster) = (judge.pod.clone(), &world.cluster);
    let absent_node = pod
        .spec
        .node_name
        .filter(|name| cluster.find_node(name.item).is_none() && !cluster.inventory.shows_all("Node"));
    let other_scheduler = pod.doubts.iter().find(|doubt| matches!(doubt, Doubt::OtherScheduler(..)));
    let unknown_priority = pod.doubts.iter().find(|doubt| doubt.is_about("PriorityClass"));
    let might_preempt =
        unknown_priority.filter(|_| !preemption::candidates_at_priority(judge, cluster, i64::MAX).is_empty());
    absent_node.map(|name| Doubt::Undumped("Node", name.span)).or(other_scheduler.or(might_preempt).copied())
}

/// For a pod that the real scheduler has refused, although the input shows no cause.
fn disagreement(pod: &Arc<Pod>, feasible: Vec<NodeId>, world: &World) -> Option<Obstacle> {
    pod.status()?.scheduler_message.as_ref()?;
    let fits_on = feasible.into_iter().map(|node| world.cluster.node(node).name()).collect();
    Some(Obstacle::Unexplained { pod: pod.clone(), fits_on })
}

/// For a pod that fits no node. `targets` are the nodes that a DaemonSet's waiting pods are tied to.
pub fn refusal(world: &mut World, judge: &mut Judge, targets: Option<Vec<NodeId>>) -> Refusal {
    let (pod, cluster) = (judge.pod.clone(), &world.cluster);
    let named = pod.spec.node_name.map(|name| cluster.find_node(name.item));
    let groups = match named {
        Some(Some(node)) => judge.groups(cluster, [node].into_iter()),
        Some(None) => vec![(vec![Rejection::OtherNodeNamed], cluster.node_ids().collect())],
        None => judge.groups(cluster, cluster.node_ids()),
    };
    let groups: Vec<_> = groups.into_iter().filter(|(_, nodes)| !nodes.is_empty()).collect();
    let message =
        scheduler_message(&pod, cluster, groups.iter().map(|(rejections, nodes)| (&rejections[..], &nodes[..])));
    let mut refusal = match targets.filter(|targets| !targets.is_empty()) {
        Some(targets) => {
            let anywhere = daemons::unpinned(&pod);
            let mut own = Judge::lenient(&anywhere, cluster).groups(cluster, targets.into_iter());
            own.retain(|(rejections, _)| !rejections.is_empty());
            Refusal {
                more_nodes: MoreNodes::Never,
                ..Refusal::new(&anywhere, cluster, if own.is_empty() { &groups } else { &own })
            }
        }
        None if named.is_some() => Refusal { more_nodes: MoreNodes::Never, ..Refusal::new(&pod, cluster, &groups) },
        None => Refusal::new(&pod, cluster, &groups),
    };
    refusal.scheduler_message = named.is_none().then_some(message);
    if refusal.more_nodes != MoreNodes::Never {
        refusal.more_nodes = more_nodes(world, &refusal);
        pools::explain_pools(world, &mut refusal);
    }
    refusal
}

/// Tries a fresh copy of each kind of node whose only trouble is its state or its other pods.
fn more_nodes(world: &mut World, refusal: &Refusal) -> MoreNodes {
    let is_passing = |rejection: Rejection| match rejection {
        Rejection::Taint(taint) => lifecycle_repair(&taint.key).is_some() && !taint.key.ends_with("/uninitialized"),
        other => other == Rejection::Cordoned || other.is_resolvable(),
    };
    let hopeful = refusal.rows.iter().filter(|row| row.reasons.iter().all(|reason| is_passing(reason.rejection)));
    let helps = hopeful.take(MOST_TWINS).find(|row| {
        world.trial(|world| {
            let twin = pools::add_twin(world, &row.sample);
            Judge::lenient(&refusal.pod, &world.cluster).fits(&world.cluster, twin)
        })
    });
    helps.map_or(MoreNodes::NotOfTheseKinds, |row| MoreNodes::Like(row.sample.name()))
}
