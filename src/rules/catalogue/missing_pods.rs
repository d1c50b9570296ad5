use super::failed_on_node::is_refused_by_kubelet;
use super::prelude::*;
use crate::model::{Phase, PodObject};
use crate::rules::{Cause, RuleContext};

pub static RULE: Rule = Rule {
    id: "missing-pods",
    category: Category::Pending,
    severity: Severity::Note,
    traits: Traits::USUAL,
    summary: "A dumped workload has fewer pods than it wants, and the dump does not say why.",
    details: "
The controller may be about to make them, or a StatefulSet may be waiting for an earlier pod to be
ready. A failure to create them is an Event, so dump the Events too. The count is told beside the
Pending pods even when notes are hidden.

It is a warning when that earlier pod has run for minutes without becoming Ready, when a workload's
status counts unavailable pods and the dump holds no pods, when an
Event says `FailedCreate` of a workload that the dump does not hold, or when a manifest is judged in
the place of a dumped workload that reports `ReplicaFailure`.
",
    bad: Example::Manifest(
        "
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, uid: a1}
spec:
  replicas: 2
  template: {spec: {containers: [{name: app, image: db:1}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: db-0, uid: b2, ownerReferences: [{kind: StatefulSet, name: db}]}
spec: {nodeName: worker-a, containers: [{name: app, image: db:1}]}
status: {phase: Running}
",
    ),
    good: Example::Manifest(
        "
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, uid: a1}
spec:
  replicas: 1
  template: {spec: {containers: [{name: app, image: db:1}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: db-0, uid: b2, ownerReferences: [{kind: StatefulSet, name: db}]}
spec: {nodeName: worker-a, containers: [{name: app, image: db:1}]}
status: {phase: Running}
",
    ),
    check: Check::Input(check),
};

fn check(context: &RuleContext<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for index in 0..context.simulation.subjects.len() {
        let case = context.case(index);
        let finding = short_of_pods(&case)
            .or_else(|| live_workload_fails(&case))
            .or_else(|| unready_and_undumped(&case));
        findings.extend(finding);
    }
    findings.extend(known_only_from_events(context));
    findings
}

fn short_of_pods(case: &SubjectContext<'_>) -> Option<Finding> {
    let missing = case.missing_pods();
    if missing == 0 {
        return None;
    }
    let evidence = &case.inventory.evidence;
    // These are for pods-not-created to report.
    let is_denied = matches!(case.outcome.pending_reason, Some(PendingReason::Denied(_)));
    if is_denied || evidence.creation_failures.contains_key(&case.subject.id) {
        return None;
    }
    // A queue or a gang has its own finding.
    if case.is_held() {
        return None;
    }
    // And these for failed-on-node.
    if is_refused_by_kubelet(case) || missing <= failed_in_place(case) {
        return None;
    }

    let is_ordered =
        matches!(case.subject.controller(), Some(Controller::StatefulSet { is_ordered: true, .. }));
    let mut statuses = case.subject.existing.iter().filter_map(|existing| existing.pod.status());
    let has_unhealthy_pod = statuses.any(|status| status.ailment().is_some());
    let mut cause = if is_ordered && has_unhealthy_pod {
        let why = "a StatefulSet makes no later pod until the earlier ones are ready";
        Cause::missing(missing, RootCause::AwaitingEarlierOrdinal, why)
    } else if evidence.replacing.contains(&case.subject.id) {
        let why = "a StatefulSet waits for its old pod to finish terminating";
        Cause::missing(missing, RootCause::AwaitingTermination, why)
    } else {
        let why = "not created yet, and the dump does not say why";
        Cause::missing(missing, RootCause::NotCreated, why)
    };

    let predicate = format!("lacks {}: {}", text::count(missing, "pod"), cause.message);
    let mut finding = case.finding(&RULE, predicate).mark(case.subject.meta().name_span, "");
    if cause.root == RootCause::NotCreated {
        finding = finding.help("look for FailedCreate: kubectl get events -A");
    }
    if cause.root == RootCause::AwaitingEarlierOrdinal
        && let Some(pod) = long_unready(case)
    {
        let name = pod.meta.id.name;
        cause.said.push(format!("{name} runs, and has long not been Ready"));
        cause.advice.push(format!(
            "if {name} needs its peers to become Ready, recreate the StatefulSet with \
             podManagementPolicy: Parallel. Its log tells: kubectl logs {}",
            text::namespaced(&pod.meta.id.namespace, &name)
        ));
        finding = finding.with_severity(Severity::Warning);
    }
    Some(finding.caused_by(cause))
}

/// A DaemonSet or a StatefulSet must delete a Failed pod before it makes the next.
fn failed_in_place(case: &SubjectContext<'_>) -> usize {
    if !matches!(case.subject.id.kind.as_str(), "DaemonSet" | "StatefulSet") {
        return 0;
    }
    let family = case.inventory.families().get(&case.subject.id).into_iter().flatten();
    family.filter(|pod| pod.status.failure.is_some()).count()
}

fn long_unready<'a>(case: &SubjectContext<'a>) -> Option<&'a PodObject> {
    let mut pods =
        case.subject.existing.iter().filter_map(|existing| existing.pod.object.as_deref());
    pods.find(|pod| {
        pod.status.phase.item == Phase::Running
            && pod.status.is_unready
            && case.inventory.evidence.long_since(pod.status.created).is_some()
    })
}

/// Only the pods could say why.
fn unready_and_undumped(case: &SubjectContext<'_>) -> Option<Finding> {
    let unready = case.subject.workload()?.unready?;
    let is_dumped_alone = case.subject.origin == Origin::Live && !case.inventory.shows_all("Pod");
    let is_told_elsewhere =
        case.inventory.evidence.creation_failures.contains_key(&case.subject.id);
    if !is_dumped_alone
        || is_told_elsewhere
        || !case.subject.is_reported()
        || case.inventory.is_cut_off
    {
        return None;
    }
    let pods = text::count(unready.item as usize, "unavailable pod");
    let finding =
        case.finding(&RULE, format!("has {pods}, and the dump holds no pods that would say why"));
    let finding = finding.mark(case.subject.meta().name_span, "").mark(unready.span, "its status");
    Some(
        finding
            .help("dump the pods too: kubectl get nodes,pods -A -o yaml")
            .with_severity(Severity::Warning),
    )
}

/// The manifest is judged in the place of the dumped workload, and may or may not cure what that
/// reports.
fn live_workload_fails(case: &SubjectContext<'_>) -> Option<Finding> {
    let failure = case.inventory.evidence.creation_failures.get(&case.subject.id)?;
    if case.subject.origin != Origin::Manifest || !failure.is_current || failure.is_context {
        return None;
    }

    let finding = case
        .finding(&RULE, format!("cannot create a pod as it runs now: \"{}\"", failure.message))
        .mark(case.subject.meta().name_span, "")
        .help("see that the manifest cures this")
        .with_severity(Severity::Warning);
    Some(finding)
}

fn known_only_from_events(context: &RuleContext<'_>) -> Vec<Finding> {
    let inventory = &context.simulation.admission.inventory;
    let mut findings = Vec::new();
    for (&id, failure) in &inventory.evidence.creation_failures {
        // Where its kind was dumped, such a workload has been deleted since.
        let is_kind_dumped = inventory.shows_all(&id.kind)
            || (id.kind == "ReplicaSet" && inventory.shows_all("Deployment"));
        if failure.is_context || is_kind_dumped {
            continue;
        }

        let predicate = format!("could not create a pod: {}", failure.message);
        let finding = Finding::new(&RULE, Message::Predicate(id, predicate)).mark(failure.span, "");
        let finding = if failure.is_current {
            finding.with_severity(Severity::Error)
        } else {
            finding
                .help("to see whether it still lacks pods, dump the workloads too")
                .with_severity(Severity::Warning)
        };
        findings.push(Finding {
            subject: Some(id),
            object: failure.span,
            is_pending_now: true,
            ..finding
        });
    }
    findings
}
