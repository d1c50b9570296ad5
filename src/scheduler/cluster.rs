//! The nodes and the pods on them.
//! Every change can be undone, which is how alternatives are tried cheaply.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::devices::{Ledger, PlainVerdict};
use super::ids::{BoundPodId, NodeId};
use super::node_memo::{Generation, NodeMemo, Question};
use super::node_set::NodeSet;
use super::node_state::{AllocatableSize, BasicRoom, NodeInfo};
use super::pod_index::{Bucket, PodIndex};
use super::tiers::{Tier, tiers};
use super::topology::{NodeFacts, Topology};
use crate::admission::{Pod, Requests};
use crate::model::profile::Profile;
use crate::model::{Inventory, Key, LabelSelector, Name, Node, Volume};
use crate::work;

/// A pod on a node.
#[derive(Clone, Debug)]
pub struct BoundPod {
    pub pod: Arc<Pod>,
    pub node: NodeId,
    /// Its place in the node's list, or `None` once evicted.
    position: Option<usize>,
}

/// A change in the journal, with what it takes to reverse it.
#[derive(Clone, Debug)]
enum Undo {
    Bind,
    Evict {
        id: BoundPodId,
        position: usize,
    },
    AddNode {
        facts: Arc<NodeFacts>,
        /// The earlier node of that name, if any.
        namesake: Option<NodeId>,
    },
    ReplaceNode {
        id: NodeId,
        node: Arc<Node>,
        facts: Arc<NodeFacts>,
    },
    LoseNode(NodeId),
    BindClaim(Key),
    Nominees(Vec<BoundPod>),
}

/// A moment that the cluster can roll back to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Checkpoint(usize);

/// The scheduler's view of the cluster. A lost node and an evicted pod keep their ids.
#[derive(Clone, Debug)]
pub struct Cluster {
    pub inventory: Arc<Inventory>,
    /// Follows the bound pods, so it needs no entries in the journal.
    pub devices: Ledger,
    nodes: Vec<NodeInfo>,
    /// These three lie apart from the nodes, since passes over all nodes read nothing else.
    is_lost: Vec<bool>,
    basic_rooms: Vec<BasicRoom>,
    generations: Vec<Generation>,
    generations_made: Generation,
    scores: NodeMemo<i64>,
    device_verdicts: NodeMemo<Option<PlainVerdict>>,
    /// Lost nodes included.
    ids: FxHashMap<Name, NodeId>,
    bound_pods: Vec<BoundPod>,
    index: PodIndex,
    /// Pending pods for which preemption has set a node aside.
    nominees: Vec<BoundPod>,
    /// Claims bound in the course of a simulation.
    bindings: FxHashMap<Key, Arc<Volume>>,
    taken_volumes: FxHashSet<Name>,
    facts: Arc<NodeFacts>,
    /// Each change, with the revision before it.
    journal: Vec<(Undo, u64)>,
    revision: u64,
    revisions_made: u64,
}

impl Cluster {
    /// The inventory's nodes, empty.
    pub fn new(inventory: Arc<Inventory>) -> Cluster {
        let nodes: Vec<_> = inventory.nodes.iter().cloned().map(NodeInfo::new).collect();
        Cluster {
            basic_rooms: nodes.iter().map(NodeInfo::basic_room).collect(),
            nodes,
            is_lost: vec![false; inventory.nodes.len()],
            generations: vec![1; inventory.nodes.len()],
            generations_made: 1,
            scores: NodeMemo::default(),
            device_verdicts: NodeMemo::default(),
            ids: inventory.nodes.iter().enumerate().map(|(id, node)| (node.name(), id)).collect(),
            devices: Ledger::new(&inventory),
            bound_pods: Vec::new(),
            index: PodIndex::default(),
            nominees: Vec::new(),
            bindings: FxHashMap::default(),
            taken_volumes: FxHashSet::default(),
            facts: Arc::default(),
            journal: Vec::new(),
            revision: 0,
            revisions_made: 0,
            inventory,
        }
    }

    pub fn profile(&self, pod: &Pod) -> &Profile {
        self.inventory.profiles.of(&pod.spec)
    }

    pub fn node_ids(&self) -> impl Iterator<Item = NodeId> + Clone {
        (0..self.nodes.len()).filter(|&id| self.has_node(id))
    }

    pub fn has_node(&self, id: NodeId) -> bool {
        work::count(1);
        !self.is_lost[id]
    }

    pub fn next_node_id(&self) -> NodeId {
        self.nodes.len()
    }

    pub fn node_set(&self, ids: &[NodeId]) -> Arc<NodeSet> {
        self.facts.set(ids, || NodeSet::new(ids.iter().map(|&id| self.node(id).clone()).collect()))
    }

    /// Whether the input leaves open the size of some node, or anything else about it.
    pub fn has_unknowns(&self) -> bool {
        self.facts.has_unknowns(self.all_nodes())
    }

    /// Writes the score of each of `nodes`, for a score that only a node and its pods decide.
    pub(super) fn recall_scores(
        &self,
        question: Question,
        nodes: &[NodeId],
        scores: &mut [i64],
        score_of: impl Fn(NodeId) -> i64,
    ) {
        self.scores.recall(question, &self.generations, nodes, scores, score_of);
    }

    /// As `recall_scores`, for a demand on each node's own devices.
    pub(super) fn recall_device_verdicts(
        &self,
        question: Question,
        nodes: &[NodeId],
        verdict_of: impl Fn(NodeId) -> Option<PlainVerdict>,
    ) -> Vec<Option<PlainVerdict>> {
        let mut verdicts = vec![None; nodes.len()];
        self.device_verdicts.recall(question, &self.generations, nodes, &mut verdicts, verdict_of);
        verdicts
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Arc<Node>> + Clone {
        self.node_ids().map(|id| self.node(id))
    }

    /// Those that a simulation has added, lost ones included. The last comes first.
    pub fn added_nodes(&self) -> impl Iterator<Item = &Arc<Node>> {
        (0..self.nodes.len()).rev().map(|id| self.node(id)).take_while(|node| node.is_added)
    }

    /// A table with one entry per node id, lost nodes included.
    pub fn per_node<T>(&self, entry: impl FnMut(NodeId) -> T) -> Vec<T> {
        work::count(self.nodes.len());
        (0..self.nodes.len()).map(entry).collect()
    }

    pub fn node(&self, id: NodeId) -> &Arc<Node> {
        work::count(1);
        &self.nodes[id].node
    }

    pub fn find_node(&self, name: Name) -> Option<NodeId> {
        self.ids.get(&name).copied().filter(|&id| self.has_node(id))
    }

    /// Whether any node, lost ones included, has this name.
    pub fn has_had_node(&self, name: Name) -> bool {
        self.ids.contains_key(&name)
    }

    pub fn allocatable(&self, id: NodeId) -> &Requests {
        &self.nodes[id].size.allocatable
    }

    pub fn used(&self, id: NodeId) -> &Requests {
        &self.nodes[id].used
    }

    /// Negative on a node that holds more than it has.
    pub fn free(&self, id: NodeId, resource: Name) -> i64 {
        self.allocatable(id).get(resource) - self.used(id).get(resource)
    }

    #[inline]
    pub(super) fn basic_room(&self, id: NodeId) -> BasicRoom {
        self.basic_rooms[id]
    }

    pub fn free_pod_slots(&self, id: NodeId) -> i64 {
        self.basic_room(id).pod_slots
    }

    /// Kept until the node or its pods change.
    pub(super) fn spare_attachments(&self, id: NodeId, count: impl FnOnce() -> i64) -> i64 {
        *self.nodes[id].spare_attachments.get_or_init(count)
    }

    pub fn is_size_partial(&self, id: NodeId) -> bool {
        self.nodes[id].size.is_partial
    }

    /// For each node, the answer to a question that only its taints and its cordon decide.
    pub fn by_taints<T: Copy, F: FnMut(NodeId) -> T>(
        &self,
        ask: F,
    ) -> impl Fn(NodeId) -> T + use<'_, T, F> {
        let classes = self.facts.taint_classes(self.all_nodes());
        let answers: Vec<T> = classes.samples.iter().copied().map(ask).collect();
        move |node| answers[classes.of_node[node] as usize]
    }

    pub fn topology(&self, key: Name) -> Arc<Topology> {
        self.facts.topology(key, self.all_nodes())
    }

    /// The nodes that hold an image, and its size.
    pub fn image_holders(&self, image: Name) -> impl Iterator<Item = (NodeId, i64)> + Clone {
        self.facts
            .image_holders(image, self.all_nodes())
            .iter()
            .copied()
            .filter(|&(id, _)| self.has_node(id))
    }

    fn all_nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().map(|info| &*info.node)
    }

    pub fn bound_pod(&self, id: BoundPodId) -> &BoundPod {
        work::count(1);
        &self.bound_pods[id]
    }

    pub fn is_evicted(&self, id: BoundPodId) -> bool {
        self.bound_pods[id].position.is_none()
    }

    pub fn pods_on(&self, node: NodeId) -> &[BoundPodId] {
        &self.nodes[node].bound_pods
    }

    /// False when the node is sure to hold no pod below this priority, which spares visiting its
    /// pods.
    pub fn may_hold_below(&self, node: NodeId, priority: i64) -> bool {
        self.nodes[node].lowest_priority < priority
    }

    pub(super) fn tiers(&self, node: NodeId) -> &[Tier] {
        let info = &self.nodes[node];
        let pods = info.bound_pods.iter().map(|&id| &*self.bound_pods[id].pod);
        info.tiers.get_or_init(|| tiers(pods))
    }

    pub fn bound_pods(&self) -> impl Iterator<Item = &BoundPod> {
        work::count(self.bound_pods.len());
        self.bound_pods.iter().filter(|bound_pod| bound_pod.position.is_some())
    }

    pub fn pods_in(&self, bucket: Bucket) -> impl Iterator<Item = &BoundPod> {
        self.present(self.index.bucket(bucket).iter().copied())
    }

    /// The bound pods, of any namespace, whose labels match.
    pub fn pods_matching<'a>(
        &'a self,
        selector: &'a LabelSelector,
    ) -> impl Iterator<Item = &'a BoundPod> {
        let candidates =
            self.index.candidates(selector).unwrap_or_else(|| (0..self.bound_pods.len()).collect());
        self.present(candidates.into_iter())
            .filter(|bound_pod| selector.matches(&bound_pod.pod.labels))
    }

    /// The bound pods with a pod affinity or anti-affinity term that might select `pod`.
    pub fn pods_watching<'a>(&'a self, pod: &Pod) -> impl Iterator<Item = &'a BoundPod> + use<'a> {
        self.present(self.index.watchers(&pod.labels).into_iter())
    }

    fn present<I: Iterator<Item = BoundPodId>>(
        &self,
        ids: I,
    ) -> impl Iterator<Item = &BoundPod> + use<'_, I> {
        ids.map(|id| self.bound_pod(id)).filter(|bound_pod| bound_pod.position.is_some())
    }

    pub fn has_nominees(&self) -> bool {
        !self.nominees.is_empty()
    }

    /// The nominated pods whose room `pod` must leave alone.
    pub fn nominees_ahead_of<'a>(&'a self, pod: &'a Pod) -> impl Iterator<Item = &'a BoundPod> {
        self.nominees
            .iter()
            .filter(|nominee| nominee.pod.priority >= pod.priority && nominee.pod.id() != pod.id())
    }

    pub fn binding(&self, claim: Key) -> Option<&Arc<Volume>> {
        self.bindings.get(&claim)
    }

    pub fn is_volume_taken(&self, volume: Name) -> bool {
        self.taken_volumes.contains(&volume)
    }

    pub fn bind(&mut self, pod: Arc<Pod>, node: NodeId) -> BoundPodId {
        self.withdraw_nomination(&pod);
        let pod = pod.bound_to(&self.nodes[node].node, self.inventory.features);
        let id = self.bound_pods.len();
        self.index.insert(&pod, id);
        self.devices.assign(id, &pod, &self.nodes[node].node, &self.inventory);
        self.bound_pods.push(BoundPod { pod, node, position: None });
        self.attach(id, self.nodes[node].bound_pods.len());
        self.record(Undo::Bind);
        id
    }

    pub fn evict(&mut self, id: BoundPodId) {
        if let Some(position) = self.detach(id) {
            self.record(Undo::Evict { id, position });
        }
    }

    pub fn nominate(&mut self, pod: Arc<Pod>, node: NodeId) {
        self.nominees.push(BoundPod { pod, node, position: None });
    }

    pub fn withdraw_nomination(&mut self, pod: &Pod) {
        if pod.status().is_some_and(|status| status.nominated_node.is_some()) {
            self.record(Undo::Nominees(self.nominees.clone()));
            self.nominees.retain(|nominee| nominee.pod.id() != pod.id());
        }
    }

    pub fn bind_claim(&mut self, claim: Key, volume: Arc<Volume>) {
        self.taken_volumes.insert(volume.meta.id.name);
        self.bindings.insert(claim, volume);
        self.record(Undo::BindClaim(claim));
    }

    pub fn add_node(&mut self, node: Arc<Node>) -> NodeId {
        let extended_facts = Arc::new(self.facts.with_node(&node));
        let facts = std::mem::replace(&mut self.facts, extended_facts);
        let namesake = self.ids.insert(node.name(), self.nodes.len());
        let info = NodeInfo::new(node);
        self.basic_rooms.push(info.basic_room());
        self.nodes.push(info);
        self.is_lost.push(false);
        self.generations.push(0);
        self.renew(self.nodes.len() - 1);
        self.record(Undo::AddNode { facts, namesake });
        self.nodes.len() - 1
    }

    /// Changes a node's labels, taints, cordon or size. Its pods stay.
    pub fn replace_node(&mut self, id: NodeId, node: Node) {
        let node = self.swap_node(id, Arc::new(node));
        let remaining_facts = Arc::new(self.facts.with_replacement(&node, self.node(id)));
        let facts = std::mem::replace(&mut self.facts, remaining_facts);
        self.record(Undo::ReplaceNode { id, node, facts });
    }

    fn swap_node(&mut self, id: NodeId, node: Arc<Node>) -> Arc<Node> {
        let info = &mut self.nodes[id];
        if info.node.name() != node.name() {
            self.ids.remove(&info.node.name());
            self.ids.insert(node.name(), id);
        }
        info.size = AllocatableSize::of(&node);
        let old = std::mem::replace(&mut info.node, node);
        self.renew(id);
        old
    }

    /// Removes a node, and the pods on it.
    pub fn lose_node(&mut self, id: NodeId) {
        for bound_pod in self.nodes[id].bound_pods.clone() {
            self.evict(bound_pod);
        }
        self.is_lost[id] = true;
        self.record(Undo::LoseNode(id));
    }

    /// Outdates what is remembered of a node that has just changed.
    fn renew(&mut self, id: NodeId) {
        self.generations_made += 1;
        self.generations[id] = self.generations_made;
        self.basic_rooms[id] = self.nodes[id].basic_room();
        self.nodes[id].forget_summaries();
    }

    fn record(&mut self, undo: Undo) {
        self.journal.push((undo, self.revision));
        self.revisions_made += 1;
        self.revision = self.revisions_made;
    }

    /// Equal only when the state is. A checkpoint may recur, after a rollback, for another state.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.journal.len())
    }

    /// Makes the present state the earliest one, which frees the journal.
    pub fn forget_history(&mut self) {
        self.journal = Vec::new();
    }

    /// Restores an earlier state exactly, order included, so that results never depend on what was
    /// tried before.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        for (undo, revision) in self.journal.split_off(checkpoint.0).into_iter().rev() {
            self.revision = revision;
            match undo {
                Undo::Bind => {
                    self.detach(self.bound_pods.len() - 1);
                    if let Some(bound_pod) = self.bound_pods.pop() {
                        self.index.remove_last(&bound_pod.pod);
                    }
                }
                Undo::Evict { id, position } => self.attach(id, position),
                Undo::AddNode { facts, namesake } => {
                    self.is_lost.pop();
                    self.basic_rooms.pop();
                    self.generations.pop();
                    if let Some(added) = self.nodes.pop() {
                        let name = added.node.name();
                        self.ids.remove(&name);
                        if let Some(id) = namesake {
                            self.ids.insert(name, id);
                        }
                    }
                    self.facts = facts;
                }
                Undo::ReplaceNode { id, node, facts } => {
                    self.swap_node(id, node);
                    self.facts = facts;
                }
                Undo::LoseNode(id) => self.is_lost[id] = false,
                Undo::BindClaim(claim) => {
                    if let Some(volume) = self.bindings.remove(&claim) {
                        self.taken_volumes.remove(&volume.meta.id.name);
                    }
                }
                Undo::Nominees(nominees) => self.nominees = nominees,
            }
        }
    }

    /// The inverse of `detach`.
    fn attach(&mut self, id: BoundPodId, position: usize) {
        self.devices.hold(id);
        let info = &mut self.nodes[self.bound_pods[id].node];
        info.used.add(self.bound_pods[id].pod.held(), 1);
        info.lowest_priority = info.lowest_priority.min(self.bound_pods[id].pod.priority);

        // Undoes a `swap_remove`: the pod that took this position goes back to the end.
        info.bound_pods.push(id);
        let last = info.bound_pods.len() - 1;
        info.bound_pods.swap(position, last);
        self.bound_pods[info.bound_pods[last]].position = Some(last);
        self.bound_pods[id].position = Some(position);
        self.renew(self.bound_pods[id].node);
    }

    /// Takes a pod off its node, and returns the position that it had. `None` if it is off already.
    fn detach(&mut self, id: BoundPodId) -> Option<usize> {
        let position = self.bound_pods[id].position.take()?;
        self.devices.release(id);
        let info = &mut self.nodes[self.bound_pods[id].node];
        info.used.add(self.bound_pods[id].pod.held(), -1);

        info.bound_pods.swap_remove(position);
        if let Some(&moved) = info.bound_pods.get(position) {
            self.bound_pods[moved].position = Some(position);
        }
        self.renew(self.bound_pods[id].node);
        Some(position)
    }
}
