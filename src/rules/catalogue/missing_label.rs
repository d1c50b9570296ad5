use super::prelude::*;
use crate::explanation::spelling::{nearest, slip_for};
use crate::model::spelling::is_within_one_slip;
use crate::model::well_known::{
    POOL_KEYS, STANDARD_NODE_LABELS, is_control_plane_key, platform_values,
};
use crate::model::{NodeTerm, Requirement, Spanned};

pub static RULE: Rule = Rule {
    id: "missing-label",
    category: Category::Ineffective,
    severity: Severity::Warning,
    traits: Traits { evidence: Evidence::Field, in_refusal: InRefusal::Restates, ..Traits::USUAL },
    summary: "A rule wants a label that no node has.",
    details: "
Under `nodeSelector` or required affinity the pod stays Pending; under preferred affinity the wish
is silently ignored. The finding suggests a near spelling, or this platform's key for the same idea.

Quiet for `NotIn` and `DoesNotExist`, and for a value or ORed term beside one that matches, as in
charts written for several platforms.

Where the input may hold only some of the pools, it fires only for a near miss of a known pool's
label. Set `all-pools: true` if there are no others. With no nodes at all, it fires only for a
slip in one of Kubernetes' own label keys, and for a misspelt operating system or architecture,
which in a `nodeSelector` is an error.
",
    bad: Example::PodSpec(
        1,
        "
nodeSelector: {disk: sdd-fast}
",
    ),
    good: Example::PodSpec(
        1,
        "
nodeSelector: {disk: ssd}
",
    ),
    check: Check::Template(check),
};

fn check(case: &SubjectContext<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let pools = &case.fleet.pools;
    let may_await_unread = !pools.unread.is_empty() && case.subject.origin == Origin::Manifest;
    let is_known = case.fleet.is_known() && !may_await_unread;
    if !case.fleet.is_known() && !pools.may_be_partial {
        return case
            .spec
            .node_requirements()
            .filter_map(|wanted| {
                misspelt_platform(case, wanted).or_else(|| misspelt_key(case, wanted))
            })
            .collect();
    }
    let mut report = |wanted, consequence| {
        if is_known {
            findings.push(finding(case, wanted, consequence));
        } else {
            findings.extend(near_miss(case, wanted, consequence));
        }
    };

    let affinity = &case.spec.node_affinity;
    let terms = affinity.required_terms();
    // The terms are ORed, so one that can match makes up for the others.
    let failing_terms = if terms.iter().any(|term| can_match(case, term)) { &[] } else { terms };
    let of_terms = failing_terms.iter().flat_map(|term| &term.requirements);
    for wanted in case.spec.node_selector.iter().chain(of_terms) {
        if is_unobtainable(case, wanted) {
            report(wanted, case.fate());
        }
    }

    for wanted in affinity.preferred.iter().flat_map(|preference| &preference.term.requirements) {
        if is_missing(case, wanted) && !is_preferred_under_another_key(case, wanted) {
            report(wanted, "the preference is silently ignored");
        }
    }
    findings
}

fn is_missing(case: &SubjectContext<'_>, wanted: &Spanned<Requirement>) -> bool {
    wanted.span.is_written() && !wanted.is_exclusion() && !case.fleet.may_meet(wanted)
}

/// A platform makes a node for what a pod requires, and never for what it prefers.
fn is_unobtainable(case: &SubjectContext<'_>, wanted: &Spanned<Requirement>) -> bool {
    is_missing(case, wanted) && case.fleet.server_of(wanted, case.spec).is_none()
}

fn can_match(case: &SubjectContext<'_>, term: &NodeTerm) -> bool {
    !term.requirements.is_empty()
        && !term.requirements.iter().any(|wanted| is_unobtainable(case, wanted))
}

/// Whether a preference that works already uses the key that would be suggested for `wanted`.
fn is_preferred_under_another_key(case: &SubjectContext<'_>, wanted: &Requirement) -> bool {
    let Some(suggestion) = case.fleet.suggest(wanted) else { return false };
    let preferences = case.spec.node_affinity.preferred.iter();
    preferences
        .filter(|preference| can_match(case, &preference.term))
        .flat_map(|preference| &preference.term.requirements)
        .any(|other| other.key.item == suggestion.key && other.key != wanted.key)
}

/// A kubelet sets these labels from the machine, so their values are known without any node.
fn misspelt_platform(case: &SubjectContext<'_>, wanted: &Requirement) -> Option<Finding> {
    let known = platform_values(&wanted.key)?;
    let value = wanted.values.iter().exactly_one().ok()?;
    if wanted.is_exclusion() || !value.span.is_written() || known.contains(&value.as_str()) {
        return None;
    }
    let meant = nearest(value, known)?;
    let remark = format!("no kubelet sets {} to {value}", wanted.key);
    let correction = [Alteration::Replace(value.span, (*meant).into())];
    let mut finding = case.remark(&RULE, remark).mark(value.span, "no node has this");
    if case.spec.node_selector.iter().any(|entry| entry.span.contains(value.span)) {
        finding.set_severity(Severity::Error);
    }
    let proposal = Proposal::new(format!("write {meant}"), correction);
    Some(finding.help(format!("did you mean {meant}?")).propose(proposal))
}

/// With no nodes to look at, only a slip in a key of Kubernetes' own can be told.
fn misspelt_key(case: &SubjectContext<'_>, wanted: &Requirement) -> Option<Finding> {
    let key = wanted.key;
    if !key.span.is_written() || STANDARD_NODE_LABELS.contains(&key.as_str()) {
        return None;
    }
    let meant = STANDARD_NODE_LABELS.into_iter().find(|label| is_within_one_slip(&key, label))?;
    let remark = format!("{key} is not a label that Kubernetes sets");
    let finding = case.remark(&RULE, remark).mark(key.span, "no such label, unless you set it");
    let proposal = Proposal::replace(key.span, &key, meant);
    Some(finding.help(format!("did you mean {meant}?")).propose(proposal))
}

/// Where the cluster may have more pools than are known, only a slip is worth a word.
fn near_miss(
    case: &SubjectContext<'_>,
    wanted: &Spanned<Requirement>,
    consequence: &str,
) -> Option<Finding> {
    let meant = slip_for(wanted, case.fleet.spellings())?;
    let remark = format!("no known pool has {wanted}, so unless another does, {consequence}");
    let finding = case.remark(&RULE, remark).mark(wanted.span, format!("a pool has {meant}"));
    Some(finding.help(format!("did you mean {meant}?")).propose(Proposal::reselect(wanted, &meant)))
}

fn finding(case: &SubjectContext<'_>, wanted: &Spanned<Requirement>, consequence: &str) -> Finding {
    let key = wanted.key.item;
    let labels = case.fleet.spellings();
    let values_of =
        |key| text::list(labels.values(key).iter().map(|value| text::value(value.as_str())), 5);
    let (lack, label) = match labels.carriers(key) {
        _ if wanted.is_field => (
            format!("no node is named {}", wanted.values.iter().join(" or ")),
            "no such node".into(),
        ),
        0 => (format!("no node has the label {key}"), "no node has this label".into()),
        _ => (format!("no node has {wanted}"), format!("the nodes have {}", values_of(key))),
    };

    let is_served = case.fleet.server_of(wanted, case.spec).is_some();
    let suggestion = if is_served { None } else { case.fleet.suggest(wanted) };
    let help = match &suggestion {
        Some(other) if other.is_synonym => {
            format!(
                "here the same idea is spelt {} ({}): select {other}, or give the nodes \
                 your label too",
                other.key,
                values_of(other.key)
            )
        }
        Some(role) if role.key == key && key.starts_with("node-role.kubernetes.io/") => format!(
            "role labels are \"\" on some platforms and \"true\" on others: select {role}, or use \
             required node affinity with operator Exists"
        ),
        Some(near) => format!("did you mean {near}?"),
        None if wanted.is_field => "name a node that exists, or remove the rule".into(),
        None if is_control_plane_key(&key) => {
            "a managed cluster has no control-plane nodes to run on: remove the rule, or \
             drop the pod if it is of use only there"
                .into()
        }
        None if POOL_KEYS.contains(&key.as_str()) => "create that pool, or scale it up".into(),
        None => case.fleet.advice_on_missing(wanted, &case.subject.sample),
    };

    let proposal = suggestion.map(|suggestion| Proposal::reselect(wanted, &suggestion));
    case.remark(&RULE, format!("{lack}, so {consequence}"))
        .mark(wanted.span, label)
        .help(help)
        .propose(proposal)
}
