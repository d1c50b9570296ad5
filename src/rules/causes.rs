//! Names what keeps a dump's pods from running, in words that are the same for all the pods that it
//! holds up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::context::RuleContext;
use super::finding::{Cause, Finding, FindingReach};
use super::root_cause::{NodeTrouble, RootCause};
use crate::admission::{Pod, quantity_of};
use crate::explanation::text::{self, node_amount};
use crate::explanation::{NodeRow, UnschedulableText};
use crate::model::well_known::{HOSTNAME, is_extended_resource};
use crate::model::{Name, Node, NodeState, format_amount};
use crate::scheduler::{Cluster, NodeId, Rejection};
use crate::simulation::causes::RejectedNodes;

/// The share of a zone's nodes, in percent, that must be down for the zone to be.
const ZONE_OUTAGE: usize = 80;

/// The nodes that would take the pods, but for their state or their room.
#[derive(Default)]
struct UnavailableNodes {
    out_of_service: BTreeSet<NodeId>,
    full: BTreeSet<NodeId>,
    /// What the full ones lack, in each combination that occurs.
    lacking: BTreeSet<BTreeSet<&'static str>>,
    /// What a start-up taint waits for.
    awaited: Option<String>,
    /// Nodes that would take the pods, but that anti-affinity closes to them one by one.
    taken: BTreeSet<NodeId>,
}

/// The causes that one kind of trouble accounts for, and all the nodes that it involves.
#[derive(Default)]
struct TroubleGroup<'a> {
    nodes: UnavailableNodes,
    causes: Vec<&'a mut Cause>,
}

/// Rewords the cause of each finding about unschedulable pods for which the nodes are to blame.
pub(super) fn name_causes(context: &RuleContext<'_>, findings: &mut [Finding]) {
    let cluster = &context.simulation.state.cluster;
    let down_zones = down_zones(cluster);
    let mut groups: BTreeMap<NodeTrouble, TroubleGroup<'_>> = BTreeMap::new();
    // Pods that are rejected alike share their groups of nodes, and are looked into once.
    let mut troubles: FxHashMap<(Vec<*const RejectedNodes>, bool), Option<NodeTrouble>> =
        FxHashMap::default();

    for finding in findings {
        let Some(unschedulable) = &finding.unschedulable else { continue };
        let Some(cause) = &mut finding.cause else { continue };
        // A clue has led past the nodes already.
        if !matches!(cause.root, RootCause::Unmet { .. }) {
            continue;
        }

        let is_daemon_set = finding.subject.is_some_and(|id| id.kind == "DaemonSet");
        let of_nodes = unschedulable.rows.iter().map(|row| match row.group.pool {
            Some(_) => std::ptr::null(),
            None => Arc::as_ptr(&row.group),
        });
        let trouble = troubles.entry((of_nodes.collect(), is_daemon_set)).or_insert_with(|| {
            let nodes = UnavailableNodes::of(unschedulable, cluster);
            let trouble = nodes.trouble(unschedulable, is_daemon_set, &down_zones, cluster)?;
            groups.entry(trouble.clone()).or_default().nodes.merge(nodes);
            Some(trouble)
        });
        if let Some(trouble) = trouble.clone() {
            groups.entry(trouble).or_default().causes.push(cause);
        }
    }

    for (trouble, group) in groups {
        let message = group.nodes.describe(&trouble, cluster);
        for cause in group.causes {
            cause.message.clone_from(&message);
            cause.root = RootCause::Nodes(trouble.clone());
            cause.reach = FindingReach::Cluster;
        }
    }
}

fn down_zones(cluster: &Cluster) -> BTreeSet<Name> {
    let nodes_by_zone =
        cluster.nodes().filter_map(|node| Some((node.zone()?, node))).into_group_map();

    let mut down_zones = BTreeSet::new();
    for (&zone, nodes) in &nodes_by_zone {
        let down = nodes.iter().filter(|node| is_down(node)).count();
        if down > 1 && down * 100 >= nodes.len() * ZONE_OUTAGE {
            down_zones.insert(zone);
        }
    }

    // Trouble in every zone is not about zones, and nor is one that lies mostly outside these.
    let down = cluster.nodes().filter(|node| is_down(node));
    let (inside, outside): (Vec<_>, Vec<_>) =
        down.partition(|node| node.zone().is_some_and(|zone| down_zones.contains(&zone)));
    if down_zones.len() == nodes_by_zone.len() || outside.len() >= inside.len() {
        return BTreeSet::new();
    }
    down_zones
}

fn is_down(node: &Node) -> bool {
    node.state() == NodeState::Down
}

fn is_about_state(rejection: Rejection) -> bool {
    match rejection {
        Rejection::Cordoned => true,
        Rejection::Taint(taint) => NodeState::of_taint(&taint.key) != NodeState::InService,
        _ => false,
    }
}

fn is_start_up_taint(rejection: Rejection) -> bool {
    match rejection {
        Rejection::Taint(taint) => NodeState::of_taint(&taint.key) == NodeState::Starting,
        _ => false,
    }
}

fn exceeds_node(rejection: Rejection) -> bool {
    matches!(rejection, Rejection::Resource { exceeds_node: true, .. })
}

fn is_about_room(rejection: Rejection) -> bool {
    matches!(rejection, Rejection::Resource { .. } | Rejection::TooManyPods)
        || matches!(rejection, Rejection::Devices(problem) if problem.is_crowding())
}

/// Anti-affinity by zone would close a new node there too.
fn is_by_host(rejection: Rejection, pod: &Pod) -> bool {
    match rejection {
        Rejection::AntiAffinity { term } => pod.spec.pod_terms[term].topology_key.item == HOSTNAME,
        Rejection::Repelled { key } => key == HOSTNAME,
        _ => false,
    }
}

fn rejections(row: &NodeRow) -> impl Iterator<Item = Rejection> {
    row.reasons.iter().map(|reason| reason.rejection)
}

/// When the nearest miss is too small, whatever else runs on it.
fn too_small(unschedulable: &UnschedulableText) -> Option<NodeTrouble> {
    let nearest = unschedulable.rows.first()?;
    let resource = rejections(nearest).find_map(|rejection| match rejection {
        Rejection::Resource { name, exceeds_node: true } => Some(name),
        _ => None,
    })?;
    let rejection = Rejection::Resource { name: resource, exceeds_node: true };

    let mut largest = 0;
    for row in unschedulable.meant_rows() {
        if !rejections(row).all(is_about_room) {
            continue;
        }
        // If a node is large enough in this and too small in something else, no one resource is to
        // blame.
        let reason = row.reasons.iter().find(|reason| reason.rejection == rejection)?;
        largest = largest.max(reason.room?);
    }

    if largest == 0 {
        return None;
    }
    Some(NodeTrouble::TooSmall(resource, largest))
}

impl UnavailableNodes {
    fn of(unschedulable: &UnschedulableText, cluster: &Cluster) -> UnavailableNodes {
        let node_ids = |row: &NodeRow| {
            row.names.iter().filter_map(|&name| cluster.find_node(name)).collect_vec()
        };

        let mut nodes = UnavailableNodes::default();
        let mut out_of_service: Vec<&NodeRow> = Vec::new();
        for row in unschedulable.meant_rows() {
            let is_candidate = rejections(row)
                .all(|rejection| is_about_state(rejection) || is_about_room(rejection));
            if !is_candidate {
                let is_passing = |rejection| {
                    is_about_room(rejection) || is_by_host(rejection, &unschedulable.pod)
                };
                if rejections(row).all(is_passing) {
                    nodes.taken.extend(node_ids(row));
                }
                continue;
            }
            if rejections(row).any(is_about_state) {
                out_of_service.push(row);
            } else if !rejections(row).any(exceeds_node) {
                nodes.full.extend(node_ids(row));
                nodes.lacking.insert(rejections(row).map(Rejection::kind).collect());
            }
        }

        let mut reasons = out_of_service.iter().flat_map(|row| &row.reasons);
        let start_up = reasons.find(|reason| is_start_up_taint(reason.rejection));
        nodes.awaited = start_up.map(|reason| reason.text.clone());

        // A node that would be full anyway is to blame only when no node in service is a candidate.
        let one_has_room = out_of_service.iter().any(|row| rejections(row).all(is_about_state));
        if nodes.full.is_empty() || one_has_room {
            for row in out_of_service {
                if !rejections(row).any(exceeds_node) {
                    nodes.out_of_service.extend(node_ids(row));
                }
            }
        }
        nodes
    }

    fn merge(&mut self, other: UnavailableNodes) {
        self.out_of_service.extend(other.out_of_service);
        self.full.extend(other.full);
        self.taken.extend(other.taken);
        self.lacking.extend(other.lacking);
        if self.awaited.is_none() {
            self.awaited = other.awaited;
        }
    }

    fn trouble(
        &self,
        unschedulable: &UnschedulableText,
        is_daemon_set: bool,
        down_zones: &BTreeSet<Name>,
        cluster: &Cluster,
    ) -> Option<NodeTrouble> {
        if !unschedulable.everywhere.is_empty() {
            return None;
        }
        let nearest = unschedulable.rows.first()?;
        if nearest.reasons.iter().all(|reason| reason.is_slip()) {
            return None;
        }

        let out_of_service = || self.out_of_service.iter().map(|&id| cluster.node(id));
        let mut down_nodes = out_of_service().filter(|node| is_down(node));
        if let Some(zone) = down_nodes.find_map(|node| down_zones.get(&node.zone()?)) {
            return Some(NodeTrouble::ZoneDown(*zone));
        }

        let states = out_of_service().counts_by(|node| node.state());
        let commonest = states.into_iter().max_by_key(|&(state, count)| (count, state));
        if let Some((state, _)) = commonest {
            return Some(NodeTrouble::OutOfService(state));
        }

        if self.full.is_empty() {
            return if is_daemon_set { None } else { too_small(unschedulable) };
        }
        if is_daemon_set {
            return Some(NodeTrouble::DaemonNodesFull);
        }

        for (resource, needed) in unschedulable.pod.requests.nonzero() {
            let (total, most) = self.free(resource, cluster);
            if is_extended_resource(&resource) && most < needed && total >= needed {
                return Some(NodeTrouble::Scattered(resource));
            }
        }

        let pools: BTreeSet<_> = self.full.iter().map(|&id| cluster.node(id).pool_name).collect();
        let zone = self.only_zone(&pools, cluster);
        Some(NodeTrouble::Full(pools, zone))
    }

    /// The zone that the pods are tied to, if the full nodes' pools have nodes in others too.
    fn only_zone(&self, pools: &BTreeSet<Option<Name>>, cluster: &Cluster) -> Option<Name> {
        let mut zones = self.full.union(&self.taken).map(|&id| cluster.node(id).zone());
        let zone = zones.all_equal_value().ok().flatten()?;

        let mut members = cluster.nodes().filter(|node| pools.contains(&node.pool_name));
        let has_other_zones = members.any(|node| node.zone().is_some_and(|other| other != zone));
        if has_other_zones { Some(zone) } else { None }
    }

    /// What they all lack, or else whatever any does.
    fn shortage(&self) -> String {
        let any = self.lacking.iter().flatten().unique().collect_vec();
        let shared = any
            .iter()
            .filter(|kind| self.lacking.iter().all(|combination| combination.contains(**kind)))
            .join(" and ");
        if shared.is_empty() { any.iter().join(" or ") } else { shared }
    }

    /// In all, and the most on one node.
    fn free(&self, resource: Name, cluster: &Cluster) -> (i64, i64) {
        let amounts = || self.full.iter().map(|&id| cluster.free(id, resource).max(0));
        (amounts().fold(0, i64::saturating_add), amounts().max().unwrap_or(0))
    }

    fn describe(&self, trouble: &NodeTrouble, cluster: &Cluster) -> String {
        match trouble {
            NodeTrouble::ZoneDown(zone) => {
                let members =
                    cluster.nodes().filter(|node| node.zone() == Some(*zone)).collect_vec();
                let total = members.len();
                let down = members.iter().filter(|node| is_down(node)).count();
                format!("zone {zone} is down: {down} of its {total} nodes are unreachable")
            }
            NodeTrouble::OutOfService(state) => self.describe_out_of_service(*state, cluster),
            NodeTrouble::Scattered(resource) => self.describe_scattered(*resource, cluster),
            NodeTrouble::Full(pools, zone) => self.describe_full(pools, *zone, cluster),
            NodeTrouble::TooSmall(resource, most) => {
                let most = node_amount(*resource, *most);
                format!(
                    "no node is large enough: the largest that the pods may use has \
                     {most} {resource}"
                )
            }
            NodeTrouble::DaemonNodesFull => {
                let full = look_up(&self.full, cluster);
                format!("{} short of {} for a DaemonSet's pod", nodes_are(&full), self.shortage())
            }
        }
    }

    fn describe_out_of_service(&self, state: NodeState, cluster: &Cluster) -> String {
        let all = look_up(&self.out_of_service, cluster);
        let mut by_state = all.into_iter().into_group_map_by(|node| node.state());
        let nodes = by_state.remove(&state).unwrap_or_default();

        let detail = match state {
            NodeState::Unhealthy => {
                nodes.iter().find_map(|node| node.complaints.first()).map(ToString::to_string)
            }
            NodeState::Starting => self.awaited.clone(),
            _ => None,
        };
        let detail = detail.map(|detail| format!(" ({detail})")).unwrap_or_default();
        let mut clauses =
            vec![format!("{} {}{detail}", nodes_are(&nodes), text::node_state(state))];
        for (state, nodes) in by_state.into_iter().sorted_by_key(|&(state, _)| state) {
            clauses.push(format!("{} {}", nodes_are(&nodes), text::node_state(state)));
        }
        match self.full.len() {
            0 => {}
            1 => clauses.push("the other is full".into()),
            others => clauses.push(format!("the other {others} are full")),
        }
        match clauses.split_last() {
            Some((last, earlier)) if !earlier.is_empty() => {
                format!("{}, and {last}", earlier.join(", "))
            }
            _ => clauses.concat(),
        }
    }

    fn describe_scattered(&self, resource: Name, cluster: &Cluster) -> String {
        let (total, most) = self.free(resource, cluster);
        let total = format_amount(&resource, quantity_of(resource, total));
        let most = format_amount(&resource, quantity_of(resource, most));
        let nodes = text::count(self.full.len(), "node");
        let pools = of_pools(&look_up(&self.full, cluster));
        format!(
            "{total} {resource} are free, but scattered over {nodes}{pools}: none has more \
             than {most}"
        )
    }

    fn describe_full(
        &self,
        pools: &BTreeSet<Option<Name>>,
        zone: Option<Name>,
        cluster: &Cluster,
    ) -> String {
        let full = look_up(&self.full, cluster);
        let count = full.len();
        let lacking = self.shortage();
        let place = zone.map(|zone| format!(" in {zone}")).unwrap_or_default();

        let is_member = |node: &&Arc<Node>| {
            let is_in_zone = zone.is_none() || node.zone() == zone;
            pools.contains(&node.pool_name) && is_in_zone && !node.is_added
        };
        let is_whole_pool = count > 1 && cluster.nodes().filter(is_member).count() == count;

        match pools.iter().exactly_one() {
            Ok(Some(pool)) if is_whole_pool => format!(
                "pool {pool} is full{place}: none of its {count} nodes has enough {lacking} free"
            ),
            _ if count == cluster.node_ids().count() => {
                format!("{} short of {lacking}", nodes_are(&full))
            }
            _ if !self.taken.is_subset(&self.full) => format!(
                "{} short of {lacking}{place}, and anti-affinity keeps pods off {}",
                nodes_are(&full),
                text::count(self.taken.difference(&self.full).count(), "other node")
            ),
            _ => {
                format!(
                    "{} short of {lacking}{place}, and the pods can use no other node",
                    nodes_are(&full)
                )
            }
        }
    }
}

fn look_up<'a>(ids: &BTreeSet<NodeId>, cluster: &'a Cluster) -> Vec<&'a Node> {
    ids.iter().map(|&id| &**cluster.node(id)).collect()
}

/// `node a is`, or `24 nodes of pool general are`.
fn nodes_are(nodes: &[&Node]) -> String {
    match nodes {
        [only] => format!("node {}{} is", only.name(), of_pools(nodes)),
        _ => format!("{} nodes{} are", nodes.len(), of_pools(nodes)),
    }
}

fn of_pools(nodes: &[&Node]) -> String {
    let pools: Option<BTreeSet<Name>> = nodes.iter().map(|node| node.pool_name).collect();
    let pools = pools.unwrap_or_default();
    match pools.len() {
        0 => String::new(),
        1 => format!(" of pool {}", text::list(pools, 1)),
        _ => format!(" of pools {}", text::list(pools, 3)),
    }
}
