//! The edits to spread constraints and pod affinity that might let a pod in.

use itertools::Itertools;
use serde_json::Value as Json;

use super::pod_remedies::FixTarget;
use super::remedy::{Remedy, cost};
use crate::explanation::RejectionText;
use crate::explanation::spelling::{nearest, nearest_key};
use crate::explanation::text::domain_noun;
use crate::model::well_known::{POD_TEMPLATE_HASH, PREFERRED};
use crate::model::{PodTerm, Polarity, Spanned, Word};
use crate::rules::{Alteration, Proposal};
use crate::scheduler::plugins::pod_topology_spread::HardConstraint;
use crate::source::Span;

impl FixTarget<'_> {
    pub(super) fn rekey(&self, key: Word) -> Option<Remedy> {
        let labels = &self.context.fleet.labels;
        if labels.carriers(key.item) > 0 {
            return None;
        }
        let meant = nearest_key(&key, labels.keys())?;
        Some(Remedy::edit(cost::SLIP, Proposal::replace(key.span, &key, &meant)))
    }

    pub(super) fn respread(&self, index: usize) -> Vec<Remedy> {
        let spread = &self.pod.spec.spread[index];
        let set = |field: &str, value: Json| {
            let shown = value.as_str().map_or_else(|| value.to_string(), String::from);
            let alteration = Alteration::set(spread.span, &[field], value);
            Remedy::edit(cost::TUNING, Proposal::new(format!("set {field}: {shown}"), [alteration]))
        };
        let cluster = &self.context.simulation.state.cluster;
        let domains = HardConstraint::new(self.pod, index, cluster).domains().count();

        let mut remedies = Vec::new();
        if domains > 0 && spread.min_domains.is_some_and(|minimum| minimum.item > domains as i64) {
            let loss = "The replicas may then be in fewer domains than was asked for.";
            remedies.push(set("minDomains", domains.into()).giving_up(loss));
        }
        let has_policies = cluster.inventory.features.has_node_inclusion_policies();
        if has_policies && !spread.honors_taints && !self.context.fleet.taints.is_empty() {
            remedies.push(set("nodeTaintsPolicy", "Honor".into()));
        }
        if !spread.honors_affinity {
            remedies.push(set("nodeAffinityPolicy", "Honor".into()));
        }
        remedies.extend(self.per_revision(spread.span));
        remedies.push(self.soften_spread(index));
        remedies
    }

    pub(super) fn soften_spread(&self, index: usize) -> Remedy {
        let spread = &self.pod.spec.spread[index];
        let mut alterations =
            vec![Alteration::set(spread.span, &["whenUnsatisfiable"], "ScheduleAnyway")];
        // The API server allows minDomains only with DoNotSchedule.
        if spread.min_domains.is_some() {
            alterations.push(Alteration::unset(spread.span, &["minDomains"]));
        }
        let title = format!("make the spread over {} ScheduleAnyway", spread.topology_key);
        Remedy::edit(cost::LAST_RESORT, Proposal::new(title, alterations))
            .giving_up("Its replicas may then be spread unevenly.")
    }

    /// Only a rollout can be helped by telling revisions apart.
    pub(super) fn per_revision(&self, rule: Span) -> Option<Remedy> {
        if self.outcome.deadlock().is_none() || self.pod.labels.lookup(POD_TEMPLATE_HASH).is_none()
        {
            return None;
        }
        let title = format!("add matchLabelKeys: [{POD_TEMPLATE_HASH}]");
        let alteration = Alteration::append(rule, &["matchLabelKeys"], POD_TEMPLATE_HASH);
        Some(Remedy::edit(cost::TUNING, Proposal::new(title, [alteration])))
    }

    pub(super) fn soften_term(&self, index: usize) -> Remedy {
        let term = &self.pod.spec.pod_terms[index];
        let noun = domain_noun(term.topology_key.item.as_str());
        let loss = match term.polarity {
            Polarity::Attract => format!("The pod may then run in another {noun} than those pods."),
            Polarity::Repel => format!("Pods that were to be apart may then share a {noun}."),
        };
        // One setting of a custom resource stands for the whole term, and without it the operator
        // only prefers.
        if term.selector.as_ref().is_some_and(|selector| selector.span == term.span) {
            let title =
                "drop podAntiAffinityType: required, so that the instances only prefer to be apart";
            return Remedy::edit(
                cost::LAST_RESORT,
                Proposal::new(title, [Alteration::Remove(term.span)]),
            )
            .giving_up(loss);
        }

        let field = term.polarity.field();
        let path = ["affinity", field, PREFERRED];
        let alterations = [
            Alteration::AppendPreferred(
                self.pod.spec.span,
                path.map(String::from).into(),
                term.span,
            ),
            Alteration::Remove(term.span),
        ];
        let title = format!("make the {field} preferred rather than required");
        Remedy::edit(cost::LAST_RESORT, Proposal::new(title, alterations)).giving_up(loss)
    }

    /// The target is in another namespace, or one value of the selector is misspelt.
    pub(super) fn retarget(&self, term: &Spanned<PodTerm>) -> Option<Remedy> {
        let selector = term.selector.as_ref()?;
        let cluster = &self.context.simulation.state.cluster;
        if let Some(target) = cluster.pods_matching(selector).next() {
            let namespace = target.pod.namespace;
            if namespace == self.pod.namespace {
                return None;
            }
            let title = format!("add namespaces: [{namespace}] to the term");
            let alteration = Alteration::append(term.span, &["namespaces"], namespace.as_str());
            return Some(Remedy::edit(cost::TUNING, Proposal::new(title, [alteration])));
        }

        selector.inclusions().find_map(|requirement| {
            let neighbours =
                cluster.bound_pods().filter(|other| other.pod.namespace == self.pod.namespace);
            let values =
                neighbours.filter_map(|other| other.pod.labels.get(requirement.key.item)).unique();
            let written = requirement.values.first()?;
            let meant = nearest(written, values).filter(|&meant| meant != written.item)?;
            Some(Remedy::edit(cost::SLIP, Proposal::replace(written.span, written, &meant)))
        })
    }

    pub(super) fn drop_label(&self, reason: &RejectionText) -> Option<Remedy> {
        let marked = reason.marks.first()?.span;
        let label = self.pod.labels.iter().find(|label| label.span == marked)?;
        // Its own controller and Service find the pod by the labels that its own rules select.
        let mut selectors =
            self.pod.spec.pod_terms.iter().filter_map(|term| term.selector.as_ref());
        if selectors.any(|selector| selector.matches(&self.pod.labels)) {
            return None;
        }
        let proposal =
            Proposal::new(format!("drop the label {label}"), [Alteration::Remove(label.span)]);
        Some(
            Remedy::edit(cost::INTRUSION, proposal)
                .giving_up("Whatever selects the pod by that label then misses it."),
        )
    }
}
