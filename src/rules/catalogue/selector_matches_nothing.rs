use super::prelude::*;
use crate::model::well_known::is_set_by_controller;
use crate::model::{LabelSelector, PodTerm, Polarity, Spanned, Spread, Word, is_placeholder};
use crate::scheduler::plugins::inter_pod_affinity::{
    covers_namespace, own_term_selects, reads_namespace_labels,
};
use crate::source::Span;

pub static RULE: Rule = Rule {
    id: "selector-matches-nothing",
    category: Category::Ineffective,
    severity: Severity::Warning,
    traits: Traits { evidence: Evidence::RunningPods, ..Traits::USUAL },
    summary: "A pod affinity or spread selector selects no pod.",
    details: "
An anti-affinity or spread rule that selects nothing does nothing, and says nothing. The usual
causes are an absent `labelSelector`, labels that were renamed in the template only, and a target in
another namespace. A preferred anti-affinity is only a note where another term keeps the replicas
apart.

With no Pods in the input, only spread and anti-affinity selectors are checked, and only those that
miss their own template and every workload given. A dumped workload that runs is reported only when
its anti-affinity nearly names its own pods, and two of them share what it should keep apart, or
when its pods lie less evenly than its spread constraint allows.
",
    bad: Example::PodSpec(
        2,
        "
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector: {matchLabels: {app: website}}
",
    ),
    good: Example::PodSpec(
        2,
        "
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector: {matchLabels: {app: web}}
",
    ),
    check: Check::Template(check),
};

/// A pod affinity term or a spread constraint.
struct PodSelector<'a> {
    field: &'static str,
    span: Span,
    selector: Option<&'a Spanned<LabelSelector>>,
    topology_key: Word,
    term: Option<&'a PodTerm>,
}

impl<'a> PodSelector<'a> {
    fn of_term(term: &'a Spanned<PodTerm>) -> PodSelector<'a> {
        PodSelector {
            field: term.polarity.field(),
            span: term.span,
            selector: term.selector.as_ref(),
            topology_key: term.topology_key,
            term: Some(term),
        }
    }

    fn of_spread(spread: &'a Spanned<Spread>) -> PodSelector<'a> {
        PodSelector {
            field: "spread constraint",
            span: spread.span,
            selector: spread.selector.as_ref(),
            topology_key: spread.topology_key,
            term: None,
        }
    }

    fn is_affinity(&self) -> bool {
        self.term.is_some_and(|term| term.polarity == Polarity::Attract)
    }

    fn requires(&self, polarity: Polarity) -> bool {
        self.term.is_some_and(|term| term.requires(polarity))
    }
}

fn check(case: &SubjectContext<'_>) -> Vec<Finding> {
    let of_terms = case.spec.pod_terms.iter().map(PodSelector::of_term);
    let of_spread = case.spec.spread.iter().map(PodSelector::of_spread);
    of_terms.chain(of_spread).filter_map(|selection| check_selection(case, &selection)).collect()
}

pub(super) fn check_term(case: &SubjectContext<'_>, term: &Spanned<PodTerm>) -> Option<Finding> {
    check_selection(case, &PodSelector::of_term(term))
}

pub(super) fn check_spread(case: &SubjectContext<'_>, spread: &Spanned<Spread>) -> Option<Finding> {
    check_selection(case, &PodSelector::of_spread(spread))
}

fn check_selection(case: &SubjectContext<'_>, selection: &PodSelector<'_>) -> Option<Finding> {
    let field = selection.field;
    let consequence =
        if selection.requires(Polarity::Attract) { case.fate() } else { "it does nothing" };

    let selector = match selection.selector {
        // An empty selector matches every pod in an affinity term, and none in a spread constraint.
        Some(selector) if selection.term.is_some() || !selector.requirements.is_empty() => selector,
        _ => {
            let lack = if selection.selector.is_some() { "an empty" } else { "no" };
            let remark =
                format!("its {field} has {lack} labelSelector and counts no pod, so {consequence}");
            let finding =
                case.remark(&RULE, remark).mark(selection.topology_key.span, "selects no pod");
            return Some(with_own_labels(finding, case, selection));
        }
    };

    let is_selected = |other: &Pod| match selection.term {
        Some(term) => own_term_selects(term, case.pod, other, case.inventory),
        None => other.namespace == case.pod.namespace && selector.matches(&other.labels),
    };
    if is_selected(case.pod) || is_beyond_knowing(case, selection, selector) {
        return None;
    }
    let may_be_selected = |&index: &usize| {
        let subject = &case.context.simulation.subjects[index];
        let namespace = subject.sample.namespace;
        let is_in_reach = match selection.term {
            Some(term) => covers_namespace(term, case.pod.namespace, namespace, case.inventory),
            None => namespace == case.pod.namespace,
        };
        is_in_reach && subject.may_get_labels_for(selector)
    };
    if case.context.unstarted().operated.iter().any(may_be_selected) {
        return None;
    }
    let labelled = pods_in_any_namespace(case, selector);
    if labelled.iter().any(|other| is_selected(other)) {
        return None;
    }

    let missed = if labelled.is_empty() {
        "neither its own pods nor any other"
    } else {
        "no pod in the namespaces where it looks"
    };
    let remark =
        format!("its {field} selects {selector}, which matches {missed}, so {consequence}");
    let mut finding = case.remark(&RULE, remark).mark(selector.span, "matches no pod");
    if is_idle_preference(case, selection) && labelled.is_empty() {
        finding.set_severity(Severity::Note);
    }
    match labelled.first() {
        Some(other) if selection.term.is_some() => {
            Some(with_namespace(finding, selection, &other.namespace))
        }
        _ => Some(with_own_labels(finding, case, selection)),
    }
}

/// A preferred anti-affinity beside another that does keep the replicas apart.
fn is_idle_preference(case: &SubjectContext<'_>, selection: &PodSelector<'_>) -> bool {
    let Some(term) = selection.term else { return false };
    let keeps_replicas_apart = |other: &Spanned<PodTerm>| {
        other.polarity == Polarity::Repel
            && other.topology_key == term.topology_key
            && own_term_selects(other, case.pod, case.pod, case.inventory)
    };
    term.polarity == Polarity::Repel
        && term.weight.is_some()
        && case.spec.pod_terms.iter().any(keeps_replicas_apart)
}

/// The pods that the selector matches: those on nodes, then one of each subject that has none
/// there.
fn pods_in_any_namespace<'a>(
    case: &SubjectContext<'a>,
    selector: &'a LabelSelector,
) -> Vec<&'a Pod> {
    let running = case.context.simulation.state.cluster.pods_matching(selector);
    let unstarted = case.context.unstarted().pods_matching(selector);
    running.map(|bound_pod| &*bound_pod.pod).chain(unstarted).collect()
}

fn with_namespace(finding: Finding, selection: &PodSelector<'_>, namespace: &str) -> Finding {
    let advice = format!("add namespaces: [{namespace}] to the term");
    let alteration = Alteration::append(selection.span, &["namespaces"], namespace);
    finding
        .note(format!("such pods exist, but in namespace {namespace}"))
        .propose(Proposal::new(&advice, [alteration]))
        .help(advice)
}

fn is_beyond_knowing(
    case: &SubjectContext<'_>,
    selection: &PodSelector<'_>,
    selector: &LabelSelector,
) -> bool {
    let inventory = case.inventory;
    if inventory.is_cut_off || selector.is_unknown() {
        return true;
    }

    let has_mismatch_keys = selection.term.is_some_and(|term| !term.mismatch_label_keys.is_empty());
    for requirement in &selector.requirements {
        let is_written = requirement.values.iter().all(|value| value.span.is_written());
        if !is_written {
            if has_mismatch_keys {
                return true;
            }
            continue;
        }
        let own_value = case.pod.labels.get(requirement.key.item);
        if is_set_by_controller(&requirement.key)
            || inventory.features.labels_from_node().contains(&requirement.key.as_str())
            || own_value.is_some_and(|value| is_placeholder(&value))
        {
            return true;
        }
    }

    let has_pods = inventory.shows_all("Pod") || inventory.pods.iter().any(|pod| pod.exists());
    let lacks_pods = selection.is_affinity() && !has_pods;
    let lacks_namespaces =
        selection.term.is_some_and(reads_namespace_labels) && !inventory.shows_all("Namespace");
    lacks_pods || lacks_namespaces
}

/// Anti-affinity and spread are nearly always about the workload's own replicas.
fn with_own_labels(
    finding: Finding,
    case: &SubjectContext<'_>,
    selection: &PodSelector<'_>,
) -> Finding {
    let labels = &case.pod.labels;
    let mut own_selector =
        match case.subject.workload().and_then(|workload| workload.selector.as_ref()) {
            Some(selector) => selector.item.clone(),
            None => LabelSelector::of_labels(labels),
        };
    own_selector.requirements.retain(|requirement| {
        labels.find(requirement.key.item).is_some_and(|label| label.span.is_written())
    });
    let namespace = case.pod.namespace;
    let looks_elsewhere = selection
        .term
        .is_some_and(|term| !covers_namespace(term, namespace, namespace, case.inventory));
    if own_selector.requirements.is_empty() || selection.is_affinity() || looks_elsewhere {
        return finding.help("give labelSelector the labels of the pods that are meant");
    }

    let mut match_labels = serde_json::Map::new();
    for requirement in &own_selector.requirements {
        if let Some(value) = labels.get(requirement.key.item) {
            match_labels.insert(requirement.key.to_string(), value.as_str().into());
        }
    }
    let selector = serde_json::json!({"matchLabels": match_labels});
    let alteration = Alteration::set(selection.span, &["labelSelector"], selector);
    let advice = format!("select the pod's own labels: {own_selector}");
    let finding = finding.propose(Proposal::new(&advice, [alteration])).help(advice);
    if !selection.requires(Polarity::Repel) {
        return finding;
    }

    let key = selection.topology_key;
    let nodes = case.fleet.open_to(case.spec);
    let domains = nodes.filter_map(|node| node.labels().get(key.item)).unique().count();
    let wanted = case.outcome.wanted;
    if domains == 0 || wanted <= domains {
        return finding;
    }
    let needed = text::count(wanted, text::domain_noun(&key));
    finding.note(format!("once it works, {wanted} replicas need {needed} and there are {domains}"))
}
