//! Works out the node that one NodePool would launch for a pod, or why it would launch none.
//!
//! Karpenter packs the pods that wait together onto one NodeClaim, and only then picks its type. We
//! place pods one at a time, so we plan a node afresh for each pod that would join it.

use std::sync::Arc;

use itertools::Itertools;

use super::catalogue::InstanceTemplate;
use super::causes::{blame, label_cause, spread_cause, too_small};
use super::domains::SpreadDomains;
use super::limits::{RemainingLimits, fullness};
use super::node_pool::{LabelChoice, NodePool};
use super::node_requirements::{NodeRequirement, on_key, own_alternatives};
use super::unlisted::AMPLE;
use crate::admission::{Pod, Requests, quantity_of};
use crate::model::well_known::{HOSTNAME, PODS, RENAMED_LABELS, ZONE};
use crate::model::{
    Amount, Label, Name, NewNodeDoubt, Node, Operator, Requirement, ResourceList, Spanned, Word,
};
use crate::scheduler::plugins::inter_pod_affinity::terms_against;
use crate::scheduler::{NodeId, Rejection};
use crate::simulation::autoscaling::naming::{fresh_name, named};
use crate::simulation::causes::PoolRejection;
use crate::simulation::cluster_state::ClusterState;

#[derive(Default)]
pub struct NodePlan {
    /// One for each domain worth trying. When the pool is only full, these are what it would launch
    /// otherwise.
    pub nodes: Vec<Node>,
    pub causes: Vec<PoolRejection>,
}

impl NodePlan {
    pub fn refused(cause: PoolRejection) -> NodePlan {
        NodePlan { nodes: Vec::new(), causes: vec![cause] }
    }
}

/// What a pod and the DaemonSets ask of an instance type.
struct TypeDemand<'a> {
    requirements: Vec<&'a NodeRequirement>,
    /// With the overhead.
    need: Requests,
    overhead: Requests,
    /// The labels for which the filters may accept one value and refuse another.
    varying: Vec<Name>,
}

/// The instance types to plan a node of.
struct ChosenTypes<'a> {
    instances: Vec<&'a InstanceTemplate>,
    /// How many types met the requirements, whatever their size.
    matching: usize,
    /// The limit that keeps them all out.
    limit: Option<PoolRejection>,
}

impl TypeDemand<'_> {
    fn required(&self) -> Vec<&Requirement> {
        self.requirements.iter().map(|wanted| &wanted.requirement.item).collect()
    }
}

pub struct NodePlanner<'a> {
    pub state: &'a ClusterState,
    pub pool: &'a NodePool,
    pub pod: &'a Pod,
    pub domains: &'a [SpreadDomains],
    /// Without this, a pool that is at its limit gives neither nodes nor causes.
    pub explains: bool,
}

impl NodePlanner<'_> {
    /// Plans a new node, or the planned node `claim` again with the pod on it. Mirrors
    /// `NodeClaim.CanAdd`.
    pub fn plan(&self, node_requirements: &[NodeRequirement], claim: Option<NodeId>) -> NodePlan {
        self.try_plan(node_requirements, claim)
            .unwrap_or_else(|causes| NodePlan { nodes: Vec::new(), causes })
    }

    fn try_plan(
        &self,
        node_requirements: &[NodeRequirement],
        claim: Option<NodeId>,
    ) -> Result<NodePlan, Vec<PoolRejection>> {
        let pool = self.pool;
        if let Some(span) = pool.spec.not_ready {
            return Err(vec![PoolRejection::NotReady(span)]);
        }

        let mut node_requirements = node_requirements.to_vec();
        let mut need = with_slot(self.pod);
        if let Some(claim) = claim {
            self.add_planned_pods(claim, &mut node_requirements, &mut need);
        }
        let unmet = pool
            .unmet(&node_requirements)
            .map(|wanted| label_cause(pool, self.domains, wanted))
            .collect_vec();
        if !unmet.is_empty() {
            return Err(unmet);
        }

        let varying = self.varying_keys();
        let choices = self.choices(&node_requirements, &varying, claim)?;
        let overhead = self.overhead()?;
        need.add(&overhead, 1);

        let spread = self.spread_over_types();
        let on_types = node_requirements.iter().filter(|wanted| pool.is_type_key(wanted.key()));
        let requirements = on_types.chain(&spread).collect_vec();
        let demand = TypeDemand { requirements, need, overhead, varying };
        let unlisted = pool.unlisted_instances(&demand.required(), &demand.need);
        let remaining = RemainingLimits::new(pool, self.state, claim);
        let chosen = self.choose_types(&demand, &unlisted, &remaining)?;

        let mut causes = Vec::from_iter(chosen.limit);
        let cluster = &self.state.cluster;
        let name = match claim {
            Some(id) => cluster.node(id).name(),
            None => {
                causes.extend(fullness(pool, self.state));
                fresh_name(pool.spec.name(), cluster)
            }
        };
        let mut blank = named(pool.bare_node(), name);
        blank.unknowns.extend(self.unknowns(&remaining, chosen.matching));

        let nodes = self.nodes(&blank, chosen.instances, &choices, &demand);
        Ok(NodePlan { nodes, causes })
    }

    /// The types that suit the pod and are within the limits, or else those that only suit it.
    fn choose_types<'t>(
        &'t self,
        demand: &TypeDemand<'_>,
        unlisted: &'t [InstanceTemplate],
        remaining: &RemainingLimits<'_>,
    ) -> Result<ChosenTypes<'t>, Vec<PoolRejection>> {
        let pool = self.pool;
        let need = &demand.need;
        let required = demand.required();
        let listed = pool.instances().iter().map(Arc::as_ref);

        // Of more than a thousand types, the cheapest that will do is usually all that matters.
        let needs_all = !pool.spec.min_values.is_empty()
            || pool.spec.replicas.is_some()
            || demand.varying.iter().any(|&key| pool.is_type_key(key));
        let will_do = |instance: &&InstanceTemplate| {
            instance.holds(need) && instance.meets_all(&required) && remaining.allows(instance)
        };
        let may_do = |instance: &InstanceTemplate| {
            pool.catalogue.may_hold(instance, need) && remaining.allows(instance)
        };
        // A pool at its limit would else have every type tried for every pod.
        let hopeful = if remaining.allows_some_listed_type() { pool.instances() } else { &[] };
        let hopeful = hopeful.iter().map(Arc::as_ref);
        let matching = if !needs_all && let Some(cheapest) = hopeful.clone().find(will_do) {
            vec![cheapest]
        } else if !self.explains && !hopeful.chain(unlisted).any(may_do) {
            return Err(Vec::new());
        } else {
            listed.filter(|instance| instance.meets_all(&required)).chain(unlisted).collect_vec()
        };
        if matching.is_empty() {
            return Err(vec![blame(pool, self.domains, &demand.requirements)]);
        }

        let mut roomy = matching
            .iter()
            .copied()
            .filter(|instance| pool.catalogue.may_hold(instance, need))
            .collect_vec();
        if roomy.is_empty() {
            return Err(too_small(pool, &matching, need, &demand.overhead).into_iter().collect());
        }
        // Without open resources in demand, the listed types come first as it is.
        if need.other.iter().any(|(name, _)| pool.catalogue.open_resources.contains(name)) {
            roomy.sort_by_cached_key(|instance| (!instance.is_listed, !instance.holds(need)));
        }
        let roomy = self.with_enough_values(roomy)?;

        let matching = matching.len();
        let affordable =
            roomy.iter().copied().filter(|instance| remaining.allows(instance)).collect_vec();
        if let Ok(instances) = self.with_enough_values(affordable)
            && !instances.is_empty()
        {
            return Ok(ChosenTypes { instances, matching, limit: None });
        }
        let limit = remaining.cause(&roomy);
        Ok(ChosenTypes { instances: roomy, matching, limit })
    }

    /// One node for each combination of values of the labels that vary.
    fn nodes(
        &self,
        blank: &Node,
        mut instances: Vec<&InstanceTemplate>,
        choices: &[LabelChoice],
        demand: &TypeDemand<'_>,
    ) -> Vec<Node> {
        if demand.varying.is_empty() {
            instances.truncate(1);
        }
        let domain_of = |instance: &&InstanceTemplate| {
            demand.varying.iter().map(|&key| instance.labels.get(key)).collect_vec()
        };
        let labellings = choices
            .iter()
            .map(|choice| choice.values.iter().map(|&value| (choice.key, value)))
            .multi_cartesian_product();
        let variants = instances.into_iter().unique_by(domain_of).cartesian_product(labellings);
        variants
            .map(|(instance, labels)| self.node(blank.clone(), instance, &labels, &demand.need))
            .collect()
    }

    /// What the pods that are already planned for the node need of it.
    fn add_planned_pods(
        &self,
        claim: NodeId,
        node_requirements: &mut Vec<NodeRequirement>,
        need: &mut Requests,
    ) {
        let cluster = &self.state.cluster;
        let zones = &self.state.pools.zones;
        let node = cluster.node(claim);
        let bound_pods = cluster.pods_on(claim).iter().map(|&id| &cluster.bound_pod(id).pod);
        let planned = bound_pods.filter(|pod| !self.state.is_daemon(pod)).collect_vec();
        for pod in &planned {
            need.add(&with_slot(pod), 1);
        }

        let is_met = |alternative: &Vec<NodeRequirement>| {
            alternative
                .iter()
                .all(|wanted| wanted.requirement.accepts_node(node.name(), node.labels()))
        };
        for pod in planned.into_iter().unique_by(|pod| pod.name_span) {
            if let Some(alternative) = own_alternatives(pod, zones).into_iter().find(is_met) {
                node_requirements.extend(alternative);
            }
            for key in self.keys_counted_on(pod) {
                if let Some(value) = node.labels().get(key) {
                    let requirement = Requirement::equals(key, value);
                    node_requirements
                        .push(NodeRequirement { requirement, origin: Rejection::NoUsableTerm });
                }
            }
        }
    }

    /// The labels in which a planned pod's place has been counted on: by its own rules, by those of
    /// others, or by its volumes.
    fn keys_counted_on(&self, pod: &Arc<Pod>) -> Vec<Name> {
        let watchers = self.state.cluster.pods_watching(pod).map(|other| &other.pod);
        let terms = watchers
            .unique_by(|other| other.name_span)
            .chain([pod])
            .flat_map(|owner| &owner.spec.pod_terms)
            .filter(|term| term.weight.is_none());
        let of_terms = terms.map(|term| term.topology_key.item);
        let hard_spreads = pod.spec.spread.iter().filter(|spread| spread.is_hard);
        let of_spreads = hard_spreads.map(|spread| spread.topology_key.item);

        let keys = of_terms.chain(of_spreads).chain(volume_key(pod));
        let stable_keys = keys.map(|key| self.state.pools.zones.stable_key(key));
        stable_keys.unique().filter(|&key| key != HOSTNAME).collect()
    }

    /// The labels for which the filters may accept one value and refuse another.
    fn varying_keys(&self) -> Vec<Name> {
        let pod = self.pod;
        let cluster = &self.state.cluster;
        let others = cluster
            .pods_watching(pod)
            .flat_map(|other| terms_against(&other.pod, pod, &cluster.inventory));
        let terms = pod.spec.pod_terms.iter().filter(|term| term.weight.is_none()).chain(others);
        let of_terms = terms.map(|term| term.topology_key.item);
        let of_spreads = self.domains.iter().map(|spread| spread.key);

        let keys = of_terms.chain(of_spreads).chain(volume_key(pod)).chain(self.state.lost_keys());
        keys.unique()
            .map(|key| self.state.pools.zones.stable_key(key))
            .filter(|&key| key != HOSTNAME)
            .unique()
            .collect()
    }

    fn choices(
        &self,
        node_requirements: &[NodeRequirement],
        varying: &[Name],
        claim: Option<NodeId>,
    ) -> Result<Vec<LabelChoice>, Vec<PoolRejection>> {
        let usual = self.pool.usual_labels().iter().map(|choice| choice.key);
        let required = node_requirements.iter().map(NodeRequirement::key);
        let keys = usual.chain(required).chain(varying.iter().copied());

        let mut choices = Vec::new();
        for key in keys.unique().filter(|&key| key != HOSTNAME && !self.pool.is_type_key(key)) {
            let is_varying = varying.contains(&key);
            let mut values =
                self.possible_values(key, &on_key(node_requirements, key), is_varying)?;

            // A rule between pods is there to be applied, which it is not on a node without the
            // label.
            if is_varying && values.iter().any(Option::is_some) {
                values.retain(Option::is_some);
            }
            if let Some(id) = claim {
                let current = self.state.cluster.node(id).labels().get(key);
                values.sort_by_key(|&value| value != current);
            }
            if !is_varying {
                values.truncate(1);
            }
            choices.push(LabelChoice { key, values });
        }
        Ok(choices)
    }

    /// The values of one label that the pool, the `requirements` and the pod's spread all allow.
    fn possible_values(
        &self,
        key: Name,
        requirements: &[&Requirement],
        is_varying: bool,
    ) -> Result<Vec<Option<Name>>, Vec<PoolRejection>> {
        let pool = self.pool;
        let seen =
            if is_varying { self.state.cluster.topology(key).values.clone() } else { Vec::new() };
        let mut values = match pool.usual_labels().iter().find(|usual| usual.key == key) {
            Some(usual) if requirements.is_empty() && seen.is_empty() => usual.values.clone(),
            _ => pool.values(key, requirements, &seen),
        };
        if values.is_empty() {
            let of_pool = pool.spec.requirements_on(key).cloned().collect();
            return Err(vec![PoolRejection::NoTypes(of_pool)]);
        }

        let is_possible = |&value: &Option<Name>| {
            pool.permits(key, value)
                && requirements.iter().all(|requirement| requirement.accepts(value))
        };
        for spread in self.domains.iter().filter(|spread| spread.key == key) {
            values = spread.allowed().map(Some).filter(is_possible).collect();
            if values.is_empty() {
                return Err(vec![spread_cause(pool, spread)]);
            }
        }
        Ok(values)
    }

    /// What spreading over a label of the instance type asks of it.
    fn spread_over_types(&self) -> Vec<NodeRequirement> {
        let mut node_requirements = Vec::new();
        for spread in self.domains.iter().filter(|spread| self.pool.is_type_key(spread.key)) {
            let values = spread.allowed().map(Word::unwritten).collect();
            let allowed = Requirement::new(Word::unwritten(spread.key), Operator::In, values);
            node_requirements.push(NodeRequirement {
                requirement: Spanned::unwritten(allowed),
                origin: Rejection::Skew { constraint: spread.constraint },
            });
        }
        node_requirements
    }

    /// What the DaemonSets take of every node.
    fn overhead(&self) -> Result<Requests, Vec<PoolRejection>> {
        let mut overhead = Requests::default();
        for daemon in self.pool.daemons(&self.state.daemons) {
            overhead.add(&with_slot(daemon), 1);
            let is_held = |wanted: &Spanned<_>| {
                daemon.spec.host_ports().any(|held| held.conflicts_with(wanted))
            };
            if let Some(port) = self.pod.spec.host_ports().position(is_held) {
                return Err(vec![PoolRejection::DaemonPort { port, daemon: daemon.clone() }]);
            }
        }
        Ok(overhead)
    }

    /// Mirrors `SatisfiesMinValues`. Unlisted types might bring any number of values.
    fn with_enough_values<'s>(
        &self,
        mut instances: Vec<&'s InstanceTemplate>,
    ) -> Result<Vec<&'s InstanceTemplate>, Vec<PoolRejection>> {
        for &(key, wanted) in &self.pool.spec.min_values {
            if !self.pool.is_type_key(key) {
                continue;
            }
            let left = instances
                .iter()
                .filter(|instance| instance.is_listed)
                .filter_map(|instance| instance.labels.get(key))
                .unique()
                .collect_vec();
            if (left.len() as i64) < wanted.item {
                instances.retain(|instance| !instance.is_listed);
                if instances.is_empty() {
                    return Err(vec![PoolRejection::MinValues { key, wanted, left }]);
                }
            }
        }
        Ok(instances)
    }

    /// What cannot be known of the node, whichever its type and labels.
    fn unknowns(&self, remaining: &RemainingLimits<'_>, types: usize) -> Vec<NewNodeDoubt> {
        let spec = &self.pool.spec;
        let pool = spec.name();
        let mut unknowns = Vec::new();
        if spec.has_variable {
            unknowns.push(NewNodeDoubt::Variable { pool });
        }
        if remaining.passes_node_limit() {
            unknowns.push(NewNodeDoubt::NodeLimit { pool });
        }
        // A static pool launches its cheapest type, whatever waits.
        if spec.replicas.is_some() && types > 1 {
            unknowns.push(NewNodeDoubt::Sizes { pool });
        }
        for spread in self.domains {
            if !self.pool.is_open(spread.key)
                && let Some(open_pool) = spread.open_pool
            {
                unknowns.push(NewNodeDoubt::Label { pool: open_pool, key: spread.key });
            }
        }
        unknowns
    }

    fn node(
        &self,
        mut node: Node,
        instance: &InstanceTemplate,
        chosen: &[(Name, Option<Name>)],
        need: &Requests,
    ) -> Node {
        let spec = &self.pool.spec;
        let pool = spec.name();
        let is_ec2 = self.pool.cloud().is_ec2();

        node.meta.labels.fill_from(&instance.labels);
        for &(key, value) in chosen {
            let Some(value) = value else { continue };
            let requirement = spec.requirements_on(key).next();
            let span = requirement.map(|requirement| requirement.span).unwrap_or_default();
            node.meta.labels.push(Label { key, value, span });
            node.unknowns.extend(self.pool.unknown_about(key, value));
            if key == ZONE {
                self.state.pools.zones.put_in(&mut node.meta.labels, value, Some(is_ec2));
            }
        }
        for (older, modern) in RENAMED_LABELS {
            if !older.starts_with("node-role.")
                && let Some(value) = node.labels().lookup(modern)
            {
                node.meta.labels.set(older, value);
            }
        }

        if !instance.is_listed {
            node.unknowns.push(if is_ec2 {
                NewNodeDoubt::UnlistedType { pool, name: instance.name }
            } else {
                NewNodeDoubt::Sizes { pool }
            });
        }

        // What the type lacks is among the catalogue's open resources, so it is granted in doubt.
        let mut allocatable = instance.allocatable.clone();
        for (resource, amount) in need.nonzero() {
            if amount > instance.allocatable.get(resource) {
                let ample = Requests { other: vec![(resource, AMPLE)], ..Requests::default() };
                allocatable.add(&ample, 1);
                node.unknowns.push(NewNodeDoubt::Resource { pool, resource });
            }
        }
        node.capacity = as_list(&instance.capacity);
        node.allocatable = Spanned::unwritten(as_list(&allocatable));
        node
    }
}

/// The label by which the pod's volumes may tie it down.
fn volume_key(pod: &Pod) -> Option<Name> {
    if pod.claims.is_empty() { None } else { Some(ZONE.into()) }
}

/// The pod's requests, and the slot that it takes.
fn with_slot(pod: &Pod) -> Requests {
    let mut requests = pod.requests.clone();
    requests.other.push((*PODS, 1));
    requests
}

fn as_list(amounts: &Requests) -> ResourceList {
    amounts
        .nonzero()
        .map(|(resource, amount)| Amount::unwritten(resource, quantity_of(resource, amount)))
        .collect()
}
