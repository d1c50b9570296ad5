use super::prelude::*;
use crate::model::knowledge::{self, Speaker};
use crate::model::{Name, format_amount};
use crate::rules::makers::at_its_source;
use crate::rules::{Cause, clues};

pub static RULE: Rule = Rule {
    id: "pods-not-created",
    category: Category::Pending,
    severity: Severity::Error,
    traits: Traits::USUAL,
    summary: "Admission refuses the pods, so they never exist.",
    details: "
The workload is accepted, but its controller gets `FailedCreate`: a ResourceQuota is used up or
wants a figure that a container omits, a LimitRange forbids a request or limit, or a PriorityClass
or RuntimeClass does not exist. `kubectl get pods` shows nothing, not even a Pending pod.

For a dumped workload, its `ReplicaFailure` condition or `FailedCreate` Event is believed and
quoted, whatever refused the pod. A class counts as missing only when its kind was dumped, with
`--complete`, or when it is a PriorityClass with the reserved prefix `system-`.
",
    bad: Example::Manifest(
        r#"
apiVersion: v1
kind: ResourceQuota
metadata: {name: cap}
spec: {hard: {pods: "2"}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: web:1}]
"#,
    ),
    good: Example::Manifest(
        r#"
apiVersion: v1
kind: ResourceQuota
metadata: {name: cap}
spec: {hard: {pods: "4"}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: web:1}]
"#,
    ),
    check: Check::Outcome(check),
};

/// How the StatefulSet controller tells that it failed at a claim, before it came to the pod.
const ABOUT_CLAIM: [&str; 3] = ["create Claim ", "failed to create PVC", "Failed to create PVC"];

fn check(case: &SubjectContext<'_>) -> Option<Finding> {
    if let Some(finding) = as_recorded(case) {
        return Some(finding);
    }
    let pending_reason @ PendingReason::Denied(admission_error) =
        case.outcome.pending_reason.as_ref()?
    else {
        return None;
    };
    if case.subject.origin == Origin::Live
        && case.inventory.evidence.stranded.contains_key(&case.subject.id)
    {
        return None;
    }

    let why = &admission_error.message;
    let placed = case.outcome.placed;
    let predicate = if case.subject.is_bare_pod() {
        format!("is refused: {why}")
    } else if placed == 0 {
        format!("gets no pods: {why}")
    } else {
        format!("gets only {placed} of {} pods: {why}", case.outcome.wanted)
    };

    // Admission is worked out for each workload, from its own figures.
    let root = RootCause::AdmissionFails(case.subject.id);
    let cause = Cause::missing(case.missing_pods(), root, &admission_error.message);
    Some(with_pending_reason(case.finding(&RULE, predicate), pending_reason, case).caused_by(cause))
}

/// What the controller itself reports.
fn as_recorded(case: &SubjectContext<'_>) -> Option<Finding> {
    let failure = case.inventory.evidence.creation_failures.get(&case.subject.id)?;
    let missing = case.missing_pods();
    let wanted = case.outcome.wanted;
    let is_shown = failure.is_current || missing > 0;
    if case.subject.origin != Origin::Live || !is_shown {
        return None;
    }

    let lack = if missing == 0 {
        "cannot create its next pod".into()
    } else if missing == wanted {
        "gets no pods".into()
    } else if case.subject.is_daemon_set() {
        // Its other pods may be left over from nodes that are gone.
        format!("gets no pod for {}", text::count(missing, "node"))
    } else {
        format!("gets only {} of {wanted} pods", wanted - missing)
    };
    // The pod's name differs from one workload to the next, and the reason may not.
    let after = |preamble| Some(failure.message.split_once(preamble)?.1);
    let why = ["is forbidden: ", " failed error: ", "Error creating: "]
        .into_iter()
        .find_map(after)
        .unwrap_or(&failure.message);
    let is_about_claim = ABOUT_CLAIM.iter().any(|words| failure.message.contains(words));
    let since = if is_about_claim { ", since their claims are refused" } else { "" };
    let predicate = format!("{lack}{since}: \"{why}\"");
    let mut finding = case.finding(&RULE, predicate).mark(case.subject.meta().name_span, "");
    if why.contains("quota")
        && let Some(sidecars) = injected_containers(case)
    {
        finding.notes = vec![sidecars];
    }

    let summary = why.split(", requested:").next().unwrap_or(why);
    let root = RootCause::CreationRefused(summary.into());
    let refused = if is_about_claim { "their claims" } else { "them" };
    let message = format!("the API server refuses {refused}: {summary}");
    let mut cause = Cause::missing(missing, root, message);
    match clues::of_refusal(why, case) {
        Some(clue) if missing > 0 => clues::add_to(&mut cause, vec![clue]),
        _ => finding = finding.help(advice(why, is_about_claim, case)),
    }
    let template = case.inventory.live_workloads.get(&case.subject.id);
    if let Some(workload) = template.filter(|workload| workload.operated.is_none())
        && let Some(clue) = clues::of_injected_container(why, &workload.template.spec)
    {
        finding.notes.push(clue.text);
        finding.help.insert(0, clue.advice);
    }
    Some(Finding {
        shortfall: Some(missing.max(1)),
        is_pending_now: true,
        ..finding.caused_by(cause)
    })
}

fn advice(why: &str, is_about_claim: bool, case: &SubjectContext<'_>) -> String {
    if let Some(known) = knowledge::message(Speaker::Creating, why) {
        return text::filled(&known.advice, Name::default(), case.subject.id.namespace);
    }
    let advice = if is_about_claim {
        "change what the message names in volumeClaimTemplates, which takes deleting the \
         StatefulSet and applying it again"
    } else if why.contains(" is invalid: ") {
        "correct the field that the message names in the pod template"
    } else {
        "change what the message names in the pod template, or the policy that refuses it"
    };
    at_its_source(advice, case.subject)
}

/// The containers that the running pods have and the template has not.
fn injected_containers(case: &SubjectContext<'_>) -> Option<String> {
    let template = &case.inventory.live_workloads.get(&case.subject.id)?.template.spec;
    let running = &case.subject.existing.first()?.pod.spec;

    let mut sidecars = Vec::new();
    for container in &running.containers {
        if template.containers.iter().any(|written| written.name == container.name) {
            continue;
        }
        let resources = &container.resources;
        let mut amounts = Vec::new();
        for (field, list) in [("requests", &resources.requests), ("limits", &resources.limits)] {
            for amount in list.iter() {
                let quantity = format_amount(&amount.resource, amount.quantity.item);
                amounts.push(format!("{field}.{}={quantity}", amount.resource));
            }
        }
        if !amounts.is_empty() {
            sidecars.push(format!("{} ({})", container.name, amounts.join(", ")));
        }
    }

    if sidecars.is_empty() {
        return None;
    }
    Some(format!("each pod is given a sidecar that counts too: {}", sidecars.join(", ")))
}
