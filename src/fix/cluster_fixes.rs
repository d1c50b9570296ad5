//! The fixes on the cluster's side for a dump's Pending pods, each checked for all of them at once.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::json;

use super::node_remedies::kubectl;
use super::outcome_text::AGAINST_UNKNOWNS;
use super::pool_remedies::PoolProposer;
use super::priority::priority_classes_above;
use super::remedy::combined;
use super::remedy::{RankedFix, cost};
use super::rollout_remedies::FEWER_SERVE;
use super::workbench::Workbench;
use crate::admission::Pod;
use crate::change::{
    ClusterChange, Evaluation, FixedPlan, Found, Goal, Means, PodEdit, RoomProposer, added_nodes,
};
use crate::explanation::agents;
use crate::explanation::text::{self, kind_and_name, node_order};
use crate::model::{Node, NodeState, ObjectId, Phase, PodObject, Strategy, Topic};
use crate::rules::{Fix, FixKind};
use crate::simulation::causes::Unschedulable;
use crate::simulation::{Simulation, Subject};

const NONE_SERVES: &str = "No replica then serves until the new pod is Ready.";
/// Marks the pods to move, since `kubectl drain` picks pods by label and not by name.
const MOVE_LABEL: &str = "schedlint/move=now";

/// Each fix that gets every refused pod of the subjects a node.
pub fn cluster_fixes(bench: &mut Workbench<'_>, subjects: &[usize]) -> Vec<RankedFix> {
    let simulation = bench.context.simulation;
    let exists = |pod: &Arc<Pod>| pod.object.as_ref().is_some_and(|object| object.exists());
    if !subjects.iter().all(|&subject| simulation.refused_pods(subject).any(exists)) {
        return Vec::new();
    }
    bench.renew_judgements();
    let goal = Goal::PendingPodsFit(subjects);
    let pods = goal.waiting_pods(&Evaluation::default(), simulation);
    // No search is begun that could not be finished.
    if pods.len() * simulation.state.cluster.node_ids().count() > bench.effort.judgements {
        bench.effort.judgements = 0;
        return Vec::new();
    }
    let mut finder = ClusterFixFinder { bench, simulation, subjects, goal, pods };
    let fixes = [
        finder.await_termination(),
        finder.uncordon(),
        finder.repair(),
        finder.stop_old_pods(),
        finder.prioritise(),
        finder.honor_taints(),
        finder.move_pods(),
        finder.add_nodes(),
        finder.change_pools(),
    ];
    fixes.into_iter().flatten().collect()
}

type FoundChanges = Found<Vec<ClusterChange>>;

struct ClusterFixFinder<'b, 'a> {
    bench: &'b mut Workbench<'a>,
    simulation: &'a Simulation,
    subjects: &'b [usize],
    goal: Goal<'b>,
    pods: Vec<Arc<Pod>>,
}

impl<'a> ClusterFixFinder<'_, 'a> {
    fn make_room(&mut self, means: &[Means]) -> Option<FoundChanges> {
        let mut proposer = RoomProposer { initial: self.bench.initial, goal: self.goal, means };
        let found = self.bench.search_cluster(self.goal, &mut proposer)?;
        if found.plan.is_empty() { None } else { Some(found) }
    }

    fn check(&mut self, change: ClusterChange) -> Option<FoundChanges> {
        self.bench.search_cluster(self.goal, &mut FixedPlan(vec![change]))
    }

    fn fix(&self, kind: FixKind, rank: usize, title: String, evaluation: &Evaluation) -> RankedFix {
        let mut outcome = match self.pods.len() {
            1 => "the pod then fits".to_string(),
            2 => "both pods then fit".into(),
            all => format!("all {all} pods then fit"),
        };
        let victims = evaluation.impacts.iter().flat_map(|impact| &impact.victims);
        let victims = text::list(victims.map(|pod| pod.qualified_name()), 2);
        if !victims.is_empty() {
            outcome += &format!(", by evicting {victims}");
        }
        let others = evaluation.impacts.iter().filter(|one| !self.subjects.contains(&one.subject));
        let ahead: usize = others.map(|impact| impact.let_in).sum();
        if ahead > 0 {
            outcome += &format!(", after {} ahead in the queue", text::count(ahead, "Pending pod"));
        }
        if let &[subject] = self.subjects {
            let subject = &self.simulation.subjects[subject];
            let unmade = subject.wanted.saturating_sub(subject.existing.len());
            if unmade > 0 && subject.id.kind == "StatefulSet" {
                outcome +=
                    &format!("; {} will need the same", text::count(unmade, "later replica"));
            }
        }
        let unchecked = if evaluation.has_doubts() { Some(AGAINST_UNKNOWNS.into()) } else { None };
        RankedFix { rank, fix: Fix { title, kind, outcome, unchecked, ..Fix::default() } }
    }

    fn changed_nodes(&self, changes: &[ClusterChange]) -> Vec<&'a Node> {
        let ids = changes.iter().flat_map(|change| match change {
            ClusterChange::ChangeNodes(nodes, _) => nodes.as_slice(),
            _ => &[],
        });
        ids.sorted().map(|&id| &**self.simulation.state.cluster.node(id)).collect()
    }

    fn leaving_pods(&self, changes: &[ClusterChange]) -> Vec<&'a Pod> {
        let ids = changes.iter().flat_map(|change| match change {
            ClusterChange::MovePods(pods) | ClusterChange::RemovePods(pods) => pods.as_slice(),
            _ => &[],
        });
        ids.map(|&id| &*self.simulation.state.cluster.bound_pod(id).pod).collect()
    }

    fn has_node(&self, test: impl Fn(&Node) -> bool) -> bool {
        self.simulation.state.cluster.nodes().any(|node| test(node))
    }

    fn refusals(&self) -> impl Iterator<Item = &'a Unschedulable> {
        let outcomes = &self.simulation.outcomes;
        self.subjects.iter().filter_map(|&subject| outcomes[subject].unschedulable())
    }

    fn await_termination(&mut self) -> Option<RankedFix> {
        if !self.bench.has_terminating_pods {
            return None;
        }
        let found = self.make_room(&[Means::AwaitTermination])?;
        let pods = self.leaving_pods(&found.plan);
        let mut title = format!("let {} finish terminating", pod_names(&pods));
        let finalizers = pods.iter().filter_map(|pod| pod.status()).flat_map(|of| &of.finalizers);
        let finalizers = text::list(finalizers.unique(), 2);
        if !finalizers.is_empty() {
            title +=
                &format!(", and if that lasts, see what should remove the finalizer {finalizers}");
        }
        Some(self.fix(FixKind::Repair, cost::TUNING, title, &found.evaluation))
    }

    fn uncordon(&mut self) -> Option<RankedFix> {
        if !self.has_node(|node| node.state() == NodeState::Cordoned) {
            return None;
        }
        let found = self.make_room(&[Means::Uncordon, Means::AddNodes])?;
        let names = self.changed_nodes(&found.plan).iter().map(|node| node.name()).collect_vec();
        let which = match names.len() {
            0 => return None,
            1..=3 => text::list(&names, 3),
            many => format!("{many} of the cordoned nodes"),
        };
        let title = format!("uncordon {which}{}", and_add(&found.plan));
        let mut ranked = self.fix(FixKind::Repair, cost::TUNING, title, &found.evaluation);
        ranked.fix.commands.push(kubectl("uncordon", &names, ""));
        Some(ranked)
    }

    fn repair(&mut self) -> Option<RankedFix> {
        if !self.has_node(Node::is_broken) {
            return None;
        }
        let found = self.make_room(&[Means::Repair, Means::AddNodes])?;
        let nodes = self.changed_nodes(&found.plan);
        let state = nodes.first()?.state();
        let inventory = &self.simulation.admission.inventory;
        let mut taints = nodes[0].taints.iter();
        let leftover = taints
            .find(|taint| nodes.iter().all(|node| agents::is_left_over(taint, node, inventory)));
        let verb = match (leftover, state) {
            (Some(taint), NodeState::Starting) => {
                format!("remove the leftover taint {} from", taint.key)
            }
            (_, NodeState::Down) => "bring back".into(),
            _ => "repair".into(),
        };
        let which = match nodes.len() {
            1..=3 => text::list(nodes.iter().map(|node| node.name()), 3),
            many => format!("the {many} nodes that are {}", text::node_state(state)),
        };
        let title = format!("{verb} {which}{}", and_add(&found.plan));
        let mut ranked = self.fix(FixKind::Repair, cost::TUNING, title, &found.evaluation);
        if let (Some(taint), NodeState::Starting) = (leftover, state) {
            let names = nodes.iter().map(|node| node.name()).collect_vec();
            ranked.fix.commands.push(kubectl("taint nodes", &names, &format!("{}-", taint.key)));
        }
        Some(ranked)
    }

    /// A Deployment's new pods may be waiting for the room that its old ones hold.
    fn stop_old_pods(&mut self) -> Option<RankedFix> {
        let &[index] = self.subjects else { return None };
        let subject = &self.simulation.subjects[index];
        if subject.id.kind != "Deployment" {
            return None;
        }
        // The Pending pods would fit, and a later one would take their place.
        let refused = self.simulation.outcomes[index].unschedulable();
        // Where only its pods are known, their number includes those of the surge.
        let surge = if subject.workload().is_none() { self.pods.len() } else { 0 };
        if refused
            .and_then(|refused| refused.most_replicas())
            .is_some_and(|most| most + surge < subject.wanted)
        {
            return None;
        }
        let revision = self.pods.iter().map(|pod| pod.revision()).all_equal_value().ok()?;
        let old = subject.existing.iter().filter(|existing| existing.pod.revision() != revision);
        let old = old.filter_map(|existing| existing.bound_pod).take(self.pods.len()).collect_vec();
        let stopped = old.len();
        if stopped == 0 {
            return None;
        }
        let found = self.check(ClusterChange::RemovePods(old))?;
        let title = format!(
            "let {} stop first, by raising the Deployment's maxUnavailable by {stopped}",
            text::count(stopped, "old pod")
        );
        let mut ranked = self.fix(FixKind::Correction, cost::TUNING, title, &found.evaluation);
        let running = subject.existing.iter().filter(|existing| existing.bound_pod.is_some());
        let loss = if running.count() == stopped { NONE_SERVES } else { FEWER_SERVE };
        ranked.fix.costs.push(loss.into());
        ranked.fix.commands.extend(raise_max_unavailable(subject, stopped));
        Some(ranked)
    }

    /// A DaemonSet's pod can go nowhere else, so it should be the one that stays.
    fn prioritise(&mut self) -> Option<RankedFix> {
        if !self.subjects.iter().all(|&index| self.simulation.subjects[index].is_daemon_set()) {
            return None;
        }
        let highest = self.pods.iter().map(|pod| pod.priority).max()?;
        for (class, priority) in priority_classes_above(highest, &self.simulation.state.cluster) {
            let Some(found) = self.edit_pods(PodEdit::Priority(priority)) else { continue };
            // Another node agent could run nowhere else either.
            let mut victims = found.evaluation.impacts.iter().flat_map(|impact| &impact.victims);
            if victims.any(|victim| is_node_agent(victim)) {
                continue;
            }
            let title =
                format!("give the DaemonSet a priority, such as priorityClassName: {class}");
            let mut ranked = self.fix(FixKind::TradeOff, cost::TUNING, title, &found.evaluation);
            ranked.fix.costs.push("The evicted pods must find other nodes.".into());
            return Some(ranked);
        }
        None
    }

    fn honor_taints(&mut self) -> Option<RankedFix> {
        let counts_tainted_nodes =
            |pod: &Arc<Pod>| pod.spec.spread.iter().any(|spread| !spread.honors_taints);
        let has_policies =
            self.simulation.admission.inventory.features.has_node_inclusion_policies();
        // For one workload, the search for edits finds the same in its text.
        if !has_policies || self.subjects.len() == 1 || !self.pods.iter().all(counts_tainted_nodes)
        {
            return None;
        }
        let found = self.edit_pods(PodEdit::HonorTaints)?;
        let title = "set nodeTaintsPolicy: Honor in their spread constraints".into();
        Some(self.fix(FixKind::Correction, cost::TUNING, title, &found.evaluation))
    }

    fn edit_pods(&mut self, edit: PodEdit) -> Option<FoundChanges> {
        self.check(ClusterChange::EditPendingPods(self.subjects.to_vec(), edit))
    }

    /// By `kubectl drain`, which asks each budget, and cordons the nodes so that no pod comes back.
    fn move_pods(&mut self) -> Option<RankedFix> {
        let found = self.make_room(&[Means::Move])?;
        let pods = self.leaving_pods(&found.plan);
        let title = format!("move {} out of the way", pod_names(&pods));
        let mut ranked = self.fix(FixKind::TradeOff, cost::CONCESSION, title, &found.evaluation);
        ranked.fix.costs.push("What is moved restarts on another node.".into());

        let by_namespace = pods.iter().map(|pod| (pod.namespace, pod.name)).into_group_map();
        for (namespace, names) in by_namespace.into_iter().sorted() {
            let verb = format!("label pod -n {}", text::shell_word(&namespace));
            ranked.fix.commands.push(kubectl(&verb, &names, MOVE_LABEL));
        }
        let homes = pods.iter().filter_map(|pod| Some(pod.spec.node_name?.item));
        let homes = homes.unique().collect_vec();
        let inventory = &self.simulation.admission.inventory;
        let objects = pods.iter().filter_map(|pod| pod.object.as_deref());
        let is_running = |pod: &&Arc<PodObject>| pod.status.phase.item == Phase::Running;
        let sole =
            objects.filter(|pod| inventory.family_of(pod).iter().filter(is_running).count() < 2);
        let sole = sole.map(PodObject::workload_id).collect_vec();
        if !sole.is_empty() {
            ranked.fix.title += ", once a second replica runs elsewhere";
            ranked.fix.commands.push(kubectl("cordon", &homes, ""));
        }
        for &workload in &sole {
            ranked.fix.commands.push(on_workload("scale --replicas=2", workload));
            let wait = "wait --for=jsonpath={.status.readyReplicas}=2";
            ranked.fix.commands.push(on_workload(wait, workload));
        }
        let drain = format!("drain --pod-selector {MOVE_LABEL}");
        ranked.fix.commands.push(kubectl(&drain, &homes, ""));
        for &workload in &sole {
            ranked.fix.commands.push(on_workload("scale --replicas=1", workload));
        }
        ranked.fix.commands.push(kubectl("uncordon", &homes, ""));
        Some(ranked)
    }

    fn add_nodes(&mut self) -> Option<RankedFix> {
        let has_full_pool = |why: &Unschedulable| why.full_pools().next().is_some();
        // Where the input holds the pool and its limit, another fix says how far to raise that.
        if self.refusals().all(has_full_pool) {
            return None;
        }
        let found = self.make_room(&[Means::AddNodes])?;
        let evidence = &self.simulation.admission.inventory.evidence;
        let mut order = node_order(added_nodes(&found.plan));
        if evidence.stalled_groups.iter().any(|group| group.is_backing_off()) {
            order += ", or the same room in another type or zone, since a scale-up is failing";
        }

        // An autoscaler would have added the nodes already, but for a limit.
        let objects = self.pods.iter().filter_map(|pod| pod.object.as_ref());
        let mut events = objects.filter_map(|object| evidence.about_pod(object, Topic::Scaling));
        let is_capped =
            events.any(|event| event.tells_of_limit()) || self.refusals().any(has_full_pool);
        let verb = if is_capped { "raise the pool's limit, to add" } else { "add" };
        Some(self.fix(
            FixKind::Capacity,
            cost::NEW_NODES,
            format!("{verb} {order}"),
            &found.evaluation,
        ))
    }

    fn change_pools(&mut self) -> Option<RankedFix> {
        // For one workload, the search for edits tries the same changes.
        if self.subjects.len() == 1 {
            return None;
        }
        let mut proposer = PoolProposer::new(self.bench.context, self.subjects)?;
        let found = self.bench.search_cluster(self.goal, &mut proposer)?;
        let remedies = &found.plan.remedies;
        let Fix { title, kind, costs, .. } = combined(remedies);
        let rank = remedies.iter().map(|remedy| remedy.cost).max()?;
        let mut ranked = self.fix(kind, rank, title, &found.evaluation);
        ranked.fix.costs = costs;
        ranked.fix.edits = found.plan.edits;
        ranked.fix.commands = found.plan.commands;
        Some(ranked)
    }
}

/// `None` where the dump does not hold the Deployment.
fn raise_max_unavailable(subject: &Subject, by: usize) -> Option<String> {
    let workload = subject.workload()?;
    let Strategy::Rolling { unavailable, .. } = workload.strategy?.item else { return None };
    let replicas = workload.replicas.map_or(1, |replicas| replicas.item.max(0) as usize);
    let most = unavailable.rounded_down(replicas) + by;
    let patch = json!({"spec": {"strategy": {"rollingUpdate": {"maxUnavailable": most}}}});
    Some(on_workload(&format!("patch -p {}", text::shell_word(&patch.to_string())), subject.id))
}

fn on_workload(verb: &str, workload: ObjectId) -> String {
    let verb = format!("{verb} -n {}", text::shell_word(&workload.namespace));
    let target = kind_and_name(&workload.kind, &workload.name);
    kubectl(&verb, &[target.as_str().into()], "")
}

fn is_node_agent(pod: &Pod) -> bool {
    let owner = pod.object.as_ref().and_then(|object| object.meta.owner);
    owner.is_some_and(|owner| owner.kind == "DaemonSet")
}

fn pod_names(pods: &[&Pod]) -> String {
    text::list(pods.iter().map(|pod| pod.qualified_name()), 2)
}

/// `, and add ...` where the nodes that there are do not suffice.
fn and_add(changes: &[ClusterChange]) -> String {
    let added = added_nodes(changes);
    if added.is_empty() { String::new() } else { format!(", and add {}", node_order(added)) }
}
