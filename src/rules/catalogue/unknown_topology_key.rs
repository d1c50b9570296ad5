use super::prelude::*;
use crate::explanation::spelling::{nearest, nearest_key};
use crate::model::well_known::{STANDARD_NODE_LABELS, modern_label};
use crate::model::{Name, Operator, PodTerm, Polarity, Requirement, Word};

pub static RULE: Rule = Rule {
    id: "unknown-topology-key",
    category: Category::Ineffective,
    severity: Severity::Warning,
    traits: Traits { evidence: Evidence::Field, in_refusal: InRefusal::Restates, ..Traits::USUAL },
    summary: "No node, or only some, carry the topologyKey.",
    details: "
On a node without the key, required pod affinity and `DoNotSchedule` spread refuse the pod,
anti-affinity never applies, and preferences are ignored. Only the nodes that the pod could
otherwise use count. With no nodes in the input, near misses of the well-known keys are still
caught.
",
    bad: Example::PodSpec(
        2,
        "
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/host
        labelSelector: {matchLabels: {app: web}}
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

/// What a rule does on nodes that lack its key.
struct Effects {
    if_all_lack: &'static str,
    if_some_lack: &'static str,
}

fn check(case: &SubjectContext<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for term in &case.spec.pod_terms {
        findings.extend(check_key(case, term.topology_key, effects_of_term(term)));
    }
    for spread in &case.spec.spread {
        findings.extend(check_key(case, spread.topology_key, effects_of_spread(spread.is_hard)));
    }
    findings
}

fn effects_of_term(term: &PodTerm) -> Effects {
    match (term.polarity, term.weight) {
        (Polarity::Attract, None) => Effects {
            if_all_lack: "this required podAffinity refuses every node",
            if_some_lack: "this required podAffinity refuses the others",
        },
        (Polarity::Attract, Some(_)) => Effects {
            if_all_lack: "this preferred podAffinity is ignored",
            if_some_lack: "this preferred podAffinity ignores the others",
        },
        (Polarity::Repel, _) => Effects {
            if_all_lack: "this anti-affinity never applies",
            if_some_lack: "this anti-affinity does not apply on the others, where pods can pile up",
        },
    }
}

fn effects_of_spread(is_hard: bool) -> Effects {
    if is_hard {
        Effects {
            if_all_lack: "this spread constraint refuses every node",
            if_some_lack: "this spread constraint refuses the others",
        }
    } else {
        Effects {
            if_all_lack: "this spread constraint is ignored",
            if_some_lack: "this spread constraint ranks the others last",
        }
    }
}

fn check_key(case: &SubjectContext<'_>, key: Word, effects: Effects) -> Option<Finding> {
    let Effects { if_all_lack, if_some_lack } = effects;
    let fleet = case.fleet;
    if !fleet.is_known() {
        let meant = well_known_near(&key)?;
        let remark = format!(
            "topologyKey {key} is not a label that Kubernetes sets; unless your nodes have it, \
             {if_all_lack}"
        );
        return Some(finding(case, key, remark, Some(meant.into())));
    }

    let carriers = fleet.labels.carriers(key.item);
    let is_on_every_node = carriers > 0 && carriers == fleet.nodes.len();
    let is_on_new_nodes =
        fleet.pools.could_offer(&Requirement::new(key, Operator::Exists, Vec::new()))
            && (carriers > 0 || well_known_near(&key).is_none());
    if is_on_every_node || is_on_new_nodes {
        return None;
    }

    if carriers == 0 {
        let meant = nearest_key(&key, fleet.labels.keys())
            .or_else(|| well_known_near(&key).map(Name::from));
        let remark = format!("no node has the label {key}, so {if_all_lack}");
        return Some(finding(case, key, remark, meant));
    }

    let (with, without): (Vec<_>, Vec<_>) =
        fleet.open_to(case.spec).partition(|node| node.labels().has(key.item));
    if without.is_empty() {
        return None;
    }
    let lacking = text::list(without.iter().map(|node| node.name()), 3);
    let remark = format!(
        "only {} of its {} nodes have the label {key}, so {if_some_lack} ({lacking})",
        with.len(),
        with.len() + without.len()
    );
    Some(finding(case, key, remark, None))
}

fn finding(case: &SubjectContext<'_>, key: Word, remark: String, meant: Option<Name>) -> Finding {
    let is_on_no_node = case.fleet.labels.carriers(key.item) == 0;
    let label = if is_on_no_node { "no such label" } else { "not on every node" };
    let finding = case.remark(&RULE, remark).mark(key.span, label);
    match meant {
        Some(meant) => finding
            .help(format!("did you mean {meant}?"))
            .propose(Proposal::replace(key.span, &key, &meant)),
        None => finding.help(format!(
            "label the nodes with {key}, use a key that they all have, or remove this rule"
        )),
    }
}

/// A key under another domain, or a bare word such as `zone`, may well be the user's own.
fn well_known_near(key: &str) -> Option<&'static str> {
    if STANDARD_NODE_LABELS.contains(&key) || modern_label(key).is_some() {
        return None;
    }
    let (prefix, name) = key.rsplit_once('/').unwrap_or(("", key));
    let claims_to_be_standard = prefix.ends_with("kubernetes.io")
        || prefix.ends_with("k8s.io")
        || name.eq_ignore_ascii_case("hostname");
    let name = name.to_lowercase();
    let has_that_name = |known: &&str| {
        known.rsplit('/').next().is_some_and(|known_name| {
            known_name == name || (known_name == "hostname" && name == "host")
        })
    };
    if claims_to_be_standard
        && let Some(known) = STANDARD_NODE_LABELS.into_iter().find(has_that_name)
    {
        return Some(known);
    }
    nearest(key, STANDARD_NODE_LABELS)
}
