use super::prelude::*;
use super::selector_matches_nothing;
use crate::model::{Node, Phase, PodTerm, Polarity, Spanned, Spread};
use crate::rules::makers::at_its_source;
use crate::scheduler::plugins::inter_pod_affinity::own_term_selects;
use crate::scheduler::plugins::pod_topology_spread::HardConstraint;

pub static RULE: Rule = Rule {
    id: "replicas-not-spread",
    category: Category::Fragile,
    severity: Severity::Note,
    traits: Traits { evidence: Evidence::Status, ..Traits::USUAL },
    summary: "Running replicas all share one node, or break their own spread or anti-affinity.",
    details: "
The scheduler places a pod once. Replicas that started while there was one node, or that outlived a
scale-down or a change of labels, stay where they are, and one failure then takes them all.

Pods that share a domain against their required anti-affinity are a warning. The rest is a note, and
the summary names the workloads. Pods that share a claim, or ask to be near others, are left out.
",
    bad: Example::Manifest(
        "
apiVersion: v1
kind: Pod
metadata: {name: web-1, uid: a1, ownerReferences: [{kind: ReplicaSet, name: web}]}
spec: {nodeName: worker-a, containers: [{name: app, image: web:1}]}
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata: {name: web-2, uid: a2, ownerReferences: [{kind: ReplicaSet, name: web}]}
spec: {nodeName: worker-a, containers: [{name: app, image: web:1}]}
status: {phase: Running}
",
    ),
    good: Example::Manifest(
        "
apiVersion: v1
kind: Pod
metadata: {name: web-1, uid: a1, ownerReferences: [{kind: ReplicaSet, name: web}]}
spec: {nodeName: worker-a, containers: [{name: app, image: web:1}]}
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata: {name: web-2, uid: a2, ownerReferences: [{kind: ReplicaSet, name: web}]}
spec: {nodeName: worker-b, containers: [{name: app, image: web:1}]}
status: {phase: Running}
",
    ),
    check: Check::Outcome(check),
};

/// A running pod and its node.
type Replica<'a> = (&'a Pod, &'a Node);

fn check(case: &SubjectContext<'_>) -> Option<Finding> {
    let is_serving =
        matches!(case.subject.id.kind.as_str(), "Deployment" | "StatefulSet" | "ReplicaSet");
    let is_settled = case.subject.origin != Origin::Manifest && case.outcome.is_placed();
    if !is_serving || !is_settled || case.subject.existing.len() < 2 {
        return None;
    }
    let replicas = running_replicas(case)?;
    // A restart alone would not move these.
    let of_rule = for_want_of_a_match(&replicas, case).or_else(|| uncounted(&replicas, case));
    if let Some(finding) = of_rule.or_else(|| outside_every_domain(&replicas, case)) {
        return Some(finding);
    }
    let finding = against_anti_affinity(&replicas, case)
        .or_else(|| on_one_node(&replicas, case))
        .or_else(|| past_max_skew(&replicas, case))?;
    Some(finding.help(advice(case)))
}

/// Those that have a place in the input, for a finding to point at.
fn written_spreads<'a>(case: &SubjectContext<'a>) -> impl Iterator<Item = &'a Spanned<Spread>> {
    case.spec.spread.iter().filter(|spread| spread.span.is_written())
}

fn advice(case: &SubjectContext<'_>) -> String {
    let repels = case.spec.pod_terms.iter().any(|term| term.polarity == Polarity::Repel);
    if !repels && written_spreads(case).next().is_none() {
        let advice = "nothing keeps them apart: add a podAntiAffinity or a spread constraint on \
                      kubernetes.io/hostname, and then restart the pods";
        return at_its_source(advice, case.subject);
    }
    let counts_old_pods = written_spreads(case).any(|spread| spread.match_label_keys.is_empty());
    if counts_old_pods && case.subject.id.kind == "Deployment" {
        return "its spread counts the old pods too during a rollout, which can end like this: add \
                matchLabelKeys: [pod-template-hash] to the constraint".into();
    }
    "nothing moves a running pod: restart the workload, so that its pods are placed again".into()
}

/// `None` unless they all run, and are of one revision: a rollout is about to move them.
fn running_replicas<'a>(case: &SubjectContext<'a>) -> Option<Vec<Replica<'a>>> {
    let mut replicas = Vec::new();
    for existing in &case.subject.existing {
        let pod = &*existing.pod;
        let object = pod.object.as_ref()?;
        if object.status.phase.item != Phase::Running || object.meta.is_context {
            return None;
        }
        replicas.push((pod, &**case.inventory.node_named(pod.spec.node_name?.item)?));
    }
    if replicas.iter().map(|(pod, _)| pod.revision()).all_equal() { Some(replicas) } else { None }
}

fn against_anti_affinity(replicas: &[Replica<'_>], case: &SubjectContext<'_>) -> Option<Finding> {
    let (pod, _) = replicas[0];
    let (sibling, _) = replicas[1];
    let repels_siblings =
        |term: &&Spanned<PodTerm>| own_term_selects(term, pod, sibling, case.inventory);
    let mut terms = pod.spec.required_pod_terms(Polarity::Repel).filter(repels_siblings);
    terms.find_map(|term| {
        let key = term.topology_key;
        let domains = replicas.iter().filter_map(|(_, node)| node.labels().get(key.item));
        let shared = domains.duplicates().next()?;
        let noun = text::domain_noun(&key);
        let remark = format!("its pods share {noun} {shared}, against their own podAntiAffinity");
        let finding =
            case.remark(&RULE, remark).mark(key.span, "checked only when a pod is placed");
        Some(finding.with_severity(Severity::Warning))
    })
}

/// Replicas that are together since their anti-affinity misses them, while a domain has none.
fn for_want_of_a_match(replicas: &[Replica<'_>], case: &SubjectContext<'_>) -> Option<Finding> {
    let terms = case.spec.pod_terms.iter().filter(|term| term.polarity == Polarity::Repel);
    terms.filter(|term| nearly_selects(term, case.pod)).find_map(|term| {
        let key = term.topology_key;
        let domain_of = |node: &Node| node.labels().get(key.item);
        let used = replicas.iter().filter_map(|(_, node)| domain_of(node)).collect_vec();
        let shared = *used.iter().duplicates().next()?;
        let mut open = case.fleet.open_to(case.spec).filter_map(|node| domain_of(node));
        open.find(|domain| !used.contains(domain))?;

        let together = replicas.iter().filter(|(_, node)| domain_of(node) == Some(shared));
        let names = text::list(together.map(|(pod, _)| pod.name), 3);
        let noun = text::domain_noun(&key);
        let finding = selector_matches_nothing::check_term(case, term)?;
        Some(finding.note(format!("{names} share {noun} {shared}")))
    })
}

/// Replicas that lie unevenly since their spread constraint counts no pod.
fn uncounted(replicas: &[Replica<'_>], case: &SubjectContext<'_>) -> Option<Finding> {
    written_spreads(case).find_map(|spread| {
        let finding = selector_matches_nothing::check_spread(case, spread)?;
        let key = spread.topology_key;
        let domain_of = |node: &Node| node.labels().get(key.item);
        let pods_in = replicas.iter().filter_map(|(_, node)| domain_of(node)).counts();
        let domains = case.fleet.open_to(case.spec).filter_map(|node| domain_of(node));
        let counts = domains.map(|domain| pods_in.get(&domain).copied().unwrap_or(0));
        let (fewest, most) = counts.minmax().into_option()?;
        if (most - fewest) as i64 <= spread.max_skew.item {
            return None;
        }
        let noun = text::domain_noun(&key);
        Some(finding.note(format!("one {noun} has {most} of its pods and another {fewest}")))
    })
}

/// Whether each value that it selects holds the pod's own or is part of it, as with `db` and
/// `shop-db`, or is the pod's own under another key.
fn nearly_selects(term: &PodTerm, pod: &Pod) -> bool {
    let Some(selector) = &term.selector else { return false };
    selector.requirements.iter().all(|requirement| {
        let mut values = requirement.values.iter();
        match pod.labels.get(requirement.key.item) {
            Some(label) => values.any(|value| {
                label.contains(value.as_str())
                    || (!label.is_empty() && value.contains(label.as_str()))
            }),
            None => values.any(|value| pod.labels.iter().any(|label| label.value == value.item)),
        }
    })
}

/// Replicas on nodes that lack the key of their soft spread, which other nodes have.
fn outside_every_domain(replicas: &[Replica<'_>], case: &SubjectContext<'_>) -> Option<Finding> {
    written_spreads(case).filter(|spread| !spread.is_hard).find_map(|spread| {
        let key = spread.topology_key;
        let outside = replicas.iter().filter(|(_, node)| !node.labels().has(key.item));
        let nodes = text::list(outside.map(|(_, node)| node.name()).unique(), 3);
        if nodes.is_empty() || case.fleet.labels.carriers(key.item) == 0 {
            return None;
        }
        let remark = format!("it spreads by {key}, and has pods on {nodes}, without that label");
        let help = "ScheduleAnyway only ranks nodes: to keep pods off those, use DoNotSchedule or \
                    require the label";
        Some(case.remark(&RULE, remark).mark(key.span, "").help(help))
    })
}

fn on_one_node(replicas: &[Replica<'_>], case: &SubjectContext<'_>) -> Option<Finding> {
    let home = replicas.iter().map(|(_, node)| node.name()).all_equal_value().ok()?;
    let (pod, _) = replicas[0];
    let wants_company = pod.spec.pod_terms.iter().any(|term| term.polarity == Polarity::Attract);
    let claims = replicas.iter().flat_map(|(pod, _)| &pod.claims);
    let shares_claim = !claims.map(|used| used.name.item).all_unique();
    let has_other_nodes = case.fleet.open_to(&pod.spec).any(|node| node.name() != home);
    if wants_company || shares_claim || !has_other_nodes {
        return None;
    }

    let remark =
        format!("its {} replicas all run on {home}, and would be lost together", replicas.len());
    Some(case.remark(&RULE, remark).mark(pod.name_span, ""))
}

fn past_max_skew(replicas: &[Replica<'_>], case: &SubjectContext<'_>) -> Option<Finding> {
    let (pod, _) = replicas[0];
    let cluster = &case.context.simulation.state.cluster;
    let constraints = pod.spec.spread.iter().enumerate();
    constraints.filter(|(_, spread)| spread.is_hard).find_map(|(index, spread)| {
        let constraint = HardConstraint::new(pod, index, cluster);
        let (fewest, most) = constraint.domains().map(|(_, pods)| pods).minmax().into_option()?;
        if most - fewest <= spread.max_skew.item {
            return None;
        }
        let noun = text::domain_noun(&spread.topology_key);
        let remark = format!(
            "one {noun} has {most} of its pods and another {fewest}, past maxSkew {}",
            spread.max_skew
        );
        Some(
            case.remark(&RULE, remark)
                .mark(spread.max_skew.span, "checked only when a pod is placed"),
        )
    })
}
