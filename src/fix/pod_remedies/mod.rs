//! The edits that might lift one rejection.

mod requests;
mod selectors;
mod tolerations;

pub use tolerations::narrowest_toleration;

use super::remedy::Remedy;
use crate::admission::Pod;
use crate::explanation::{NodeRow, RejectionText};
use crate::model::Node;
use crate::model::well_known::{is_extended_resource, lifecycle_repair};
use crate::rules::RuleContext;
use crate::scheduler::Rejection;
use crate::scheduler::plugins::node_affinity::selects_node;
use crate::simulation::{Outcome, Subject};

/// One refused pod, and what is known around it.
pub struct FixTarget<'a> {
    pub context: &'a RuleContext<'a>,
    pub subject: &'a Subject,
    pub pod: &'a Pod,
    pub outcome: &'a Outcome,
}

impl FixTarget<'_> {
    pub fn edits_for(&self, reason: &RejectionText, row: Option<&NodeRow>) -> Vec<Remedy> {
        use Rejection::*;
        let spec = &self.pod.spec;
        let mut remedies = Vec::new();
        match reason.rejection {
            Taint(taint) => return self.tolerate(&taint, row),
            Selector { entry, .. } => return self.reselect_entry(&spec.node_selector[entry], row),
            Affinity { term, requirement, .. } => {
                let term = &spec.node_affinity.required_terms()[term];
                return self.reselect(&term.requirements[requirement], row);
            }
            Skew { constraint } => return self.respread(constraint),
            OtherNodeNamed => remedies.extend(self.rename_node()),
            NoUsableTerm => remedies.push(self.drop_empty_affinity()),
            Resource { name, exceeds_node } => {
                // Any other amount would be a guess in place of the one that was meant.
                if let Some(remedy) = self.restore_units(name) {
                    return vec![remedy];
                }
                remedies.extend(self.lower_request(name, reason.room.unwrap_or(0)));
                remedies.extend(if exceeds_node {
                    self.rename_resource(name)
                } else {
                    self.prioritise()
                });
            }
            TooManyPods => remedies.extend(self.prioritise()),
            SpreadKeyMissing { constraint } => {
                remedies.extend(self.rekey(spec.spread[constraint].topology_key));
                remedies.push(self.soften_spread(constraint));
            }
            AffinityKeyMissing { term } => {
                remedies.extend(self.rekey(spec.pod_terms[term].topology_key));
                remedies.push(self.soften_term(term));
            }
            AffinityUnmet { term } => {
                remedies.extend(self.retarget(&spec.pod_terms[term]));
                remedies.push(self.soften_term(term));
            }
            AntiAffinity { term } => {
                remedies.extend(self.per_revision(spec.pod_terms[term].span));
                remedies.push(self.soften_term(term));
            }
            Repelled { .. } => remedies.extend(self.drop_label(reason)),
            Claim { claim, problem } => remedies.extend(self.reclaim(claim, problem)),
            _ => {}
        }
        remedies
    }

    /// The pod exists, so what the cluster can do for it is searched for separately.
    pub fn is_dumped(&self) -> bool {
        self.pod.object.as_ref().is_some_and(|object| object.exists())
    }

    /// Whether the pod has a claim to a node that was set aside: it asks for it, or has nowhere
    /// else.
    pub fn has_use_for(&self, node: &Node) -> bool {
        let spec = &self.pod.spec;
        let fleet = &self.context.fleet;
        let has = |name| node.allocatable.get(name).is_some_and(|amount| amount.millis() > 0);
        let uses_its_devices =
            self.pod.requests.nonzero().any(|(name, _)| is_extended_resource(&name) && has(name));
        let is_for_devices = node.taints.iter().any(|taint| has(taint.key));

        // A node that is cordoned or down for now is still where the pod belongs.
        let is_open = |other: &Node| {
            let mut lasting =
                other.taints.iter().filter(|taint| lifecycle_repair(&taint.key).is_none());
            selects_node(spec, other)
                && lasting.all(|taint| !taint.blocks_scheduling() || spec.tolerates(taint))
        };
        let has_other_home = fleet.nodes.iter().any(|other| is_open(other));
        let picks_it = spec.hard_requirements().any(|requirement| {
            let accepts = |node: &Node| requirement.accepts_node(node.name(), node.labels());
            !requirement.is_exclusion()
                && accepts(node)
                && fleet.nodes.iter().any(|other| !accepts(other))
        });

        uses_its_devices
            || self.subject.is_daemon_set()
            || (!has_other_home && (picks_it || !is_for_devices))
            || self.holds_its_volume(node)
    }

    fn holds_its_volume(&self, node: &Node) -> bool {
        let volumes = &self.context.simulation.admission.inventory.volumes;
        let bound = self
            .pod
            .claims
            .iter()
            .filter_map(|used| volumes.get(&used.claim.as_ref()?.volume_name?.item));
        let mut homes = bound.filter_map(|volume| volume.node_affinity.as_ref());
        homes.any(|terms| {
            let reaches =
                |node: &Node| terms.iter().any(|term| term.matches(node.name(), node.labels()));
            reaches(node) && self.context.fleet.open_to(&self.pod.spec).all(|other| !reaches(other))
        })
    }
}
