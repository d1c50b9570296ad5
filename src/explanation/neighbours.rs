//! Reasons about other pods: topology spread, pod affinity and anti-affinity.

use std::sync::Arc;

use itertools::Itertools;

use super::{Draft, Wording, distance, text};
use crate::model::well_known::HOSTNAME;
use crate::model::{Name, Node, PodTerm, Polarity, Word};
use crate::scheduler::plugins::inter_pod_affinity::{own_term_selects, terms_against};
use crate::scheduler::plugins::taint_toleration::tolerates_node;
use crate::simulation::causes::{PodOnNode, SpreadCounts};

fn selection(term: &PodTerm) -> String {
    term.selector.as_ref().map_or_else(|| "no labelSelector".into(), ToString::to_string)
}

impl Wording<'_> {
    fn key_missing(&self, key: Word, rule: &str, nodes: &[Arc<Node>]) -> Draft {
        let labelled = self.all_nodes.iter().filter(|node| node.labels().has(key.item)).count();
        let share = format!("{labelled} of {} have it", text::count(self.all_nodes.len(), "node"));
        let node = &nodes[0];
        Draft::new(format!("no label {key}, which {rule} needs ({share})"), distance::INTENDED)
            .mark(key.span, format!("{} has no such label", node.name()))
            .mark(node.meta.labels_span, format!("the labels of {}", node.name()))
            .advise(format!("label the nodes with {key}, or remove {rule}"))
    }

    pub(super) fn spread_key_missing(&self, index: usize, nodes: &[Arc<Node>]) -> Draft {
        let constraints = &self.pod.spec.spread;
        let rule = if constraints.len() > 1 {
            format!("spread constraint {}", index + 1)
        } else {
            "the spread constraint".into()
        };
        self.key_missing(constraints[index].topology_key, &rule, nodes)
    }

    pub(super) fn affinity_key_missing(&self, term: usize, nodes: &[Arc<Node>]) -> Draft {
        self.key_missing(self.pod.spec.pod_terms[term].topology_key, "the podAffinity term", nodes)
    }

    pub(super) fn skew(&self, index: usize, counted: &SpreadCounts) -> Draft {
        let spread = &self.pod.spec.spread[index];
        let key = spread.topology_key.item;
        let max_skew = spread.max_skew.item;
        let SpreadCounts { skew, domains, has_too_few_domains } = counted;
        let counts = text::list(
            domains.iter().map(|(value, pods)| format!("{} {pods}", text::value(value))),
            5,
        );
        let noun = text::domain_noun(key.as_str());
        let mut words =
            format!("skew would be {skew}, above maxSkew {max_skew}; pods per {noun}: {counts}");

        let emptiest = domains.first().map(|&(value, _)| value).unwrap_or_default();
        let advice = if *has_too_few_domains && let Some(minimum) = spread.min_domains {
            words += &format!(
                "; with {} and minDomains {minimum}, the emptiest counts as 0",
                text::count(domains.len(), noun)
            );
            format!(
                "lower minDomains to {}, add nodes in another {noun}, or use ScheduleAnyway",
                domains.len()
            )
        } else {
            let mut there =
                self.all_nodes.iter().filter(|node| node.labels().get(key) == Some(emptiest));
            let is_tainted =
                !spread.honors_taints && there.all(|node| !tolerates_node(&self.pod.spec, node));
            if is_tainted {
                let remedy = if self.inventory.features.has_node_inclusion_policies() {
                    "set nodeTaintsPolicy: Honor"
                } else {
                    "exclude it by node affinity"
                };
                format!(
                    "{noun} {emptiest} counts as emptiest, though a taint keeps the pod out: \
                     {remedy} so that it stops counting, or use ScheduleAnyway"
                )
            } else {
                format!(
                    "the next pod must go to {emptiest}: make room there, or use ScheduleAnyway"
                )
            }
        };
        Draft::new(words, distance::CROWDED)
            .mark(spread.max_skew.span, format!("pods per {noun}: {counts}"))
            .advise(advice)
    }

    pub(super) fn affinity_unmet(&self, index: usize, matching: &[PodOnNode]) -> Draft {
        let term = &self.pod.spec.pod_terms[index];
        let wanted = selection(term);
        let noun = text::domain_noun(term.topology_key.item.as_str());
        let place = term.selector.as_ref().map_or(term.span, |selector| selector.span);
        let all_terms = || self.pod.spec.required_pod_terms(Polarity::Attract);
        let inventory = self.inventory;
        let (targets, partial): (Vec<&PodOnNode>, Vec<&PodOnNode>) = matching
            .iter()
            .filter(|other| own_term_selects(term, self.pod, &other.pod, inventory))
            .partition(|other| {
                all_terms().all(|term| own_term_selects(term, self.pod, &other.pod, inventory))
            });

        if let Some(target) = targets.first() {
            let homes = targets
                .iter()
                .filter_map(|target| target.node.labels().get(term.topology_key.item));
            let homes = homes.unique().collect_vec();
            let homes = if homes.is_empty() {
                "nodes without that label".into()
            } else {
                text::list(homes, 3)
            };
            let words = format!(
                "podAffinity wants a pod with {wanted} in this {noun}; they are in {homes}"
            );
            return Draft::new(words, distance::INTENDED)
                .mark(place, format!("such pods run only in {homes}"))
                .evidence(target.pod.name_span, "the pod that it must be near")
                .advise(format!("make room in {homes}, or make the podAffinity preferred"));
        }

        let (why, advice) = match matching.first() {
            _ if !partial.is_empty() => (
                "no one pod matches all the podAffinity terms at once".into(),
                "keep one term, or select pods that match all".into(),
            ),
            Some(other) => (
                format!("such pods run only in another namespace, {}", other.pod.namespace),
                format!("add namespaces: [{}] to the term", other.pod.namespace),
            ),
            None => (
                "no such pod is running".to_string(),
                "start the pods that it must be near, or correct the labelSelector".to_string(),
            ),
        };
        Draft::new(format!("podAffinity wants a pod with {wanted}; {why}"), distance::INTENDED)
            .mark(place, why)
            .advise(advice)
    }

    fn culprits(&self, pods: &[PodOnNode], nodes: &[Arc<Node>]) -> String {
        let is_evident =
            |other: &PodOnNode| matches!(nodes, [only] if only.name() == other.node.name());
        let described = pods.iter().map(|other| match &other.pod.object {
            Some(_) if !is_evident(other) && !self.is_own_replica(&other.pod) => {
                format!("{} (on {})", self.mention(&other.pod), other.node.name())
            }
            _ => self.mention(&other.pod),
        });
        text::list(described.unique(), 3)
    }

    pub(super) fn anti_affinity(
        &self,
        index: usize,
        nodes: &[Arc<Node>],
        others: &[PodOnNode],
    ) -> Draft {
        let term = &self.pod.spec.pod_terms[index];
        let key = term.topology_key.item;
        let noun = text::domain_noun(key.as_str());
        let who = self.culprits(others, nodes);
        let words = if others.iter().all(|other| self.is_own_replica(&other.pod)) {
            format!(
                "the {noun} already runs one of its replicas, and podAntiAffinity against {} \
                 allows one per {noun}",
                selection(term)
            )
        } else {
            format!("podAntiAffinity against {}: the {noun} has {who}", selection(term))
        };
        // A running pod keeps the rule that it was made with.
        let is_mutual = others.iter().any(|other| {
            let mut terms = terms_against(&other.pod, self.pod, self.inventory);
            other.pod.object.as_ref().is_some_and(|pod| pod.exists())
                && terms.any(|term| term.topology_key.item == key)
        });
        let advice = if own_term_selects(term, self.pod, self.pod, self.inventory) {
            let add = if self.may_use_new_node || key != HOSTNAME { "add one, " } else { "" };
            let until =
                if is_mutual { " and replace the running pods, which have it too" } else { "" };
            format!(
                "each replica needs a {noun} of its own: {add}run fewer replicas, or make the \
                 rule preferred{until}"
            )
        } else if is_mutual {
            format!(
                "their rule keeps this pod out too: add a {noun} without such pods, or relax both"
            )
        } else {
            format!("add a {noun} without such pods, or narrow the rule, or make it preferred")
        };

        let draft = Draft::new(words, distance::CROWDED)
            .mark(term.topology_key.span, format!("no two such pods may share a {noun}"))
            .advise(advice);
        match others.first() {
            Some(other) if !self.is_own_replica(&other.pod) => {
                draft.evidence(other.pod.name_span, "this pod is in the way")
            }
            _ => draft,
        }
    }

    pub(super) fn repelled(&self, key: Name, nodes: &[Arc<Node>], others: &[PodOnNode]) -> Draft {
        let term_of = |other: &PodOnNode| {
            terms_against(&other.pod, self.pod, self.inventory)
                .find(|term| term.topology_key.item == key)
                .cloned()
        };
        let who = self.culprits(others, nodes);
        let noun = text::domain_noun(key.as_str());
        let Some(term) = others.first().and_then(term_of) else {
            return Draft::new(
                format!("another pod's podAntiAffinity forbids this pod in its {noun}"),
                distance::CROWDED,
            );
        };

        let mut requirements = term.selector.iter().flat_map(|selector| &selector.requirements);
        let label = requirements.find_map(|requirement| self.pod.labels.find(requirement.key.item));
        let label_place = label.map_or(self.pod.name_span, |label| label.span);
        let rule_place = term.selector.as_ref().map_or(term.span, |selector| selector.span);

        let selected = selection(&term);
        let words = if others.iter().all(|other| self.is_own_replica(&other.pod)) {
            format!(
                "the {noun} already runs one of its replicas, whose podAntiAffinity keeps out \
                 pods with {selected}"
            )
        } else {
            format!("the podAntiAffinity of {who} keeps pods with {selected} out of the {noun}")
        };
        let drop_label = label.map(|label| format!("drop the label {label}, ")).unwrap_or_default();
        let advice = if others.iter().all(|other| self.is_own_replica(&other.pod)) {
            format!("each replica needs a {noun} of its own: add one, or run fewer replicas")
        } else {
            format!("the rule is not in this pod: {drop_label}narrow their rule, or add a {noun}")
        };
        Draft::new(words, distance::CROWDED)
            .mark(label_place, "another pod's rule matches this")
            .evidence(rule_place, format!("the rule, in {}", self.mention(&others[0].pod)))
            .advise(advice)
    }
}
