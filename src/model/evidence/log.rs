//! Gathers evidence from the objects of a dump, and ties it to the workloads that it is about.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{CreationFailure, Evidence, Latest, OwnerRule, Report, key};
use crate::model::autoscaler_status::{empty_groups, stalled_groups};
use crate::model::collection::Collection;
use crate::model::condition::{Condition, Timestamp, timestamp};
use crate::model::event::{Event, Statement, Topic};
use crate::model::meta::{Meta, ObjectId};
use crate::model::node::Node;
use crate::model::pod::{Phase, PodObject};
use crate::model::spanned::{Name, name};
use crate::model::workload::{Controller, Workload};
use crate::source::Span;
use crate::yaml::syntax::Value;

#[derive(Clone, Default)]
struct Notes {
    evidence: Evidence,
    /// Thousands of pods are told the same thing.
    statements: FxHashSet<Arc<Statement>>,
    /// The workloads that some Event says could not create a pod, and where it says so.
    failed_creators: FxHashMap<ObjectId, (Span, bool)>,
    /// When each terminating pod's grace period ends.
    deadlines: FxHashMap<ObjectId, Timestamp>,
}

/// Gathers evidence while a dump streams past on several threads. Seeing an object twice changes
/// nothing.
pub struct EvidenceLog {
    default_namespace: Name,
    notes: Mutex<Notes>,
}

impl Clone for EvidenceLog {
    fn clone(&self) -> EvidenceLog {
        let notes = Mutex::new(self.notes().clone());
        EvidenceLog { default_namespace: self.default_namespace, notes }
    }
}

impl EvidenceLog {
    pub fn new(default_namespace: Name) -> EvidenceLog {
        EvidenceLog { default_namespace, notes: Mutex::default() }
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The first of the two that is written, or else the default.
    fn namespace<'a>(&self, written: [Value<'a>; 2]) -> &'a str {
        written
            .map(Value::text)
            .into_iter()
            .find(|text| !text.is_empty())
            .unwrap_or(self.default_namespace.as_str())
    }

    /// Takes what evidence an object holds. `--cluster` input may be older or newer than the dump,
    /// so its times do not count.
    pub fn note(&self, root: Value<'_>, api_version: &str, kind: &str, is_context: bool) {
        let object_name = || root.get("metadata").get("name").text();
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        // Kubernetes' own kinds say the same in ways that are read for each, a Job's failure aside.
        if !is_context && (group.contains('.') || kind == "Job") && kind != "Event" {
            self.note_reports(root, kind);
        }
        match (group, kind) {
            ("" | "events.k8s.io", "Event") => self.note_event(Event(root), is_context),
            ("apps", "Deployment" | "ReplicaSet")
            | ("", "ReplicationController")
            | ("argoproj.io", "Rollout")
            | ("apps.openshift.io", "DeploymentConfig") => {
                self.note_replica_failure(root, kind, is_context)
            }
            ("", "Pod") if !is_context => {
                let metadata = root.get("metadata");
                if let Some(deadline) = timestamp(metadata.get("deletionTimestamp")) {
                    let namespace = self.namespace([metadata.get("namespace"); 2]);
                    let id = ObjectId::new(kind.into(), namespace.into(), object_name().into());
                    self.notes().deadlines.insert(id, deadline);
                }
            }
            ("", "ConfigMap") if object_name() == "cluster-autoscaler-status" => {
                let status = root.get("data").get("status").text();
                let evidence = &mut self.notes().evidence;
                evidence.stalled_groups.extend(stalled_groups(status));
                evidence.empty_groups.extend(empty_groups(status));
            }
            (_, Collection::KIND) if api_version == Collection::API_VERSION => {
                self.notes().evidence.collection.add(root);
            }
            ("coordination.k8s.io", "Lease") if !is_context => {
                let renewed = timestamp(root.get("spec").get("renewTime"));
                let evidence = &mut self.notes().evidence;
                evidence.now = evidence.now.max(renewed);
                if object_name() == "kube-scheduler" {
                    evidence.scheduler_heartbeat = evidence.scheduler_heartbeat.max(renewed);
                }
            }
            _ => {}
        }
    }

    fn note_reports(&self, root: Value<'_>, kind: &str) {
        if root.get("metadata").get("uid").text().is_empty() {
            return;
        }
        let meta = Meta::read(root, kind, Some(Name::default()), false);
        let report = Report::of_conditions(root, meta.owner);
        if let Some(report) = report.or_else(|| Report::of_refusal(root, meta.owner)) {
            self.notes().add_report(meta.id, report);
        }
        let rules = if kind == "Job" { Vec::new() } else { OwnerRule::find_all(root.get("spec")) };
        if !rules.is_empty() {
            Arc::make_mut(&mut self.notes().evidence.owner_rules).insert(meta.id, rules);
        }
    }

    /// For a Warning on no topic that is known.
    fn note_other_warning(&self, event: Event<'_>) {
        let kind = event.about("kind");
        if !event.is_report() {
            return;
        }
        let Some(statement) = event.statement() else { return };
        let id =
            ObjectId::new(name(kind), name(event.about("namespace")), name(event.about("name")));
        let report = Report {
            is_condition: false,
            time: event.time(),
            reason: statement.reason,
            words: statement.to_string(),
            span: event.0.get("reason").span(),
            owner: None,
        };
        self.notes().add_report(id, report);
    }

    fn note_event(&self, event: Event<'_>, is_context: bool) {
        // The Event is read before the lock is taken, so that other threads wait less.
        let time = event.time();
        let autoscaler = event.autoscaler();
        let topic = event.topic();
        let statement = topic.and_then(|_| event.statement());
        if topic.is_none() && !is_context {
            self.note_other_warning(event);
        }

        let Notes { evidence, statements, failed_creators, .. } = &mut *self.notes();
        if !is_context {
            evidence.now = evidence.now.max(time);
        }
        // The least, so that the order in which threads come here does not matter.
        evidence.autoscaler = evidence.autoscaler.into_iter().chain(autoscaler).min();

        let Some(topic) = topic else { return };
        let kind = event.about("kind").text();
        let about = event.about("name").text();
        let namespace =
            self.namespace([event.about("namespace"), event.0.get("metadata").get("namespace")]);
        if topic == Topic::Creating && statement.is_some() {
            let place = (event.0.get("reason").span(), is_context);
            let known =
                failed_creators.entry(ObjectId::new(kind.into(), namespace.into(), about.into()));
            known.and_modify(|known| *known = place.max(*known)).or_insert(place);
        }

        let statement =
            statement.map(|new| statements.get(&new).cloned().unwrap_or_else(|| Arc::new(new)));
        let news = Latest { time: event.order(), statement, incarnation: event.incarnation() };
        let key = key(kind, namespace, about, topic);
        if evidence.events.get(&key).is_some_and(|known| *known >= news) {
            return;
        }

        statements.extend(news.statement.clone());
        let outdated =
            Arc::make_mut(&mut evidence.events).insert(key, news).and_then(|known| known.statement);
        // Held by nothing but the set and this variable.
        if let Some(unused) = outdated.filter(|statement| Arc::strong_count(statement) == 2) {
            statements.remove(&unused);
        }
    }

    fn note_replica_failure(&self, root: Value<'_>, kind: &str, is_context: bool) {
        let is_failure = |kind: &str, status: &str| (kind, status) == ("ReplicaFailure", "True");
        let mut failures = Condition::read_all(root.get("status"), is_failure).into_iter();
        let Some(Condition { message, span, .. }) =
            failures.find(|failure| failure.reason != "FailedDelete")
        else {
            return;
        };

        let metadata = root.get("metadata");
        let namespace = self.namespace([metadata.get("namespace"); 2]);
        let id = ObjectId::new(kind.into(), namespace.into(), name(metadata.get("name")));
        let failure = CreationFailure { message, span, is_current: true, is_context };
        self.notes().evidence.creation_failures.insert(id, failure);
    }

    /// Ties what was noted to the objects that the input holds. `nodes` are sorted by name.
    pub fn tie_to(
        &self,
        nodes: &[Arc<Node>],
        pods: &[Arc<PodObject>],
        workloads: &FxHashMap<ObjectId, Arc<Workload>>,
    ) -> Evidence {
        let notes = self.notes();
        let mut evidence = notes.evidence.clone();
        evidence.creation_failures = notes.creation_failures(workloads);

        let heartbeats =
            nodes.iter().filter(|node| !node.meta.is_context).map(|node| node.heartbeat);
        let births =
            pods.iter().filter(|pod| !pod.meta.is_context).map(|pod| pod.status.last_change);
        evidence.now = heartbeats.chain(births).fold(evidence.now, Option::max);

        evidence.stalled_groups.sort();
        evidence.stalled_groups.dedup();
        evidence.empty_groups.sort();
        evidence.empty_groups.dedup();

        for pod in pods.iter().filter(|pod| pod.meta.is_terminating) {
            let is_overdue =
                evidence.long_since(notes.deadlines.get(&pod.meta.id).copied()).is_some();
            let is_stuck = is_overdue || is_on_silent_node(pod, nodes);
            let Some(owner) = pod.meta.owner.filter(|owner| owner.kind == "StatefulSet") else {
                if is_stuck {
                    evidence.lingering.push(pod.clone());
                }
                continue;
            };
            let owner = ObjectId::new(owner.kind, pod.meta.id.namespace, owner.name);
            if workloads.get(&owner).is_some_and(|set| is_scaled_away(pod, set)) {
                continue;
            }
            evidence.replacing.insert(owner);
            if is_stuck {
                evidence.stranded.entry(owner).or_default().push(pod.clone());
            }
        }
        evidence
    }
}

impl Notes {
    /// The greatest stays, so that the order in which threads come here does not matter.
    fn add_report(&mut self, id: ObjectId, report: Report) {
        let reports = Arc::make_mut(&mut self.evidence.reports);
        if reports.get(&id).is_none_or(|known| *known < report) {
            reports.insert(id, report);
        }
    }

    /// The failures that Events and conditions tell of, by the workload that people know.
    fn creation_failures(
        &self,
        workloads: &FxHashMap<ObjectId, Arc<Workload>>,
    ) -> FxHashMap<ObjectId, CreationFailure> {
        let mut failures = Vec::new();
        for (&id, &(span, is_context)) in &self.failed_creators {
            // A later success outdates the failure.
            let Some(statement) = self.evidence.about(id, None, Topic::Creating) else { continue };
            let message = statement.message.clone();
            failures.push((id, CreationFailure { message, span, is_current: false, is_context }));
        }
        failures.extend(self.evidence.creation_failures.clone());

        // The later entry wins: a condition over an Event, and a Deployment's own over its
        // ReplicaSet's.
        failures.sort_by_key(|(id, failure)| (failure.is_current, id.kind == "Deployment", *id));
        failures.into_iter().map(|(id, failure)| (top_owner(id, workloads), failure)).collect()
    }
}

/// For a ReplicaSet, the workload that owns it. Any other workload stands for itself.
fn top_owner(id: ObjectId, workloads: &FxHashMap<ObjectId, Arc<Workload>>) -> ObjectId {
    if id.kind != "ReplicaSet" {
        return id;
    }
    if let Some(set) = workloads.get(&id) {
        let Some(owner) = set.meta.owner else { return id };
        return ObjectId::new(owner.kind, id.namespace, owner.name);
    }

    // The dump lacks the ReplicaSet, but its name is the Deployment's and a hash.
    let Some((stem, _)) = id.name.as_str().rsplit_once('-') else { return id };
    let deployment = ObjectId::new("Deployment".into(), id.namespace, stem.into());
    if workloads.contains_key(&deployment) { deployment } else { id }
}

/// Whether the pod's ordinal lies past the replicas, so that nothing is to take its place.
fn is_scaled_away(pod: &PodObject, set: &Workload) -> bool {
    let Controller::StatefulSet { first_ordinal, .. } = set.controller else { return false };
    let ordinal = pod.meta.id.name.rsplit('-').next().and_then(|digits| digits.parse::<i64>().ok());
    let (Some(ordinal), Some(replicas)) = (ordinal, set.replicas) else { return false };
    ordinal >= first_ordinal.saturating_add(replicas.item)
}

fn is_on_silent_node(pod: &PodObject, nodes: &[Arc<Node>]) -> bool {
    if pod.status.phase.item == Phase::Finished {
        return false;
    }
    let Some(node_name) = pod.spec.node_name else { return false };
    let position = nodes.binary_search_by_key(&node_name.item, |node| node.name());
    position.is_ok_and(|position| nodes[position].is_silent())
}
