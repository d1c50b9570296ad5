//! The remarks under the summary: what limits the result, and what to add to the input.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::comparison::comparison_remarks;
use super::doubts::describe_doubts;
use super::one_line::one_line;
use super::{new_nodes, releases, updates};
use crate::admission::Doubt;
use crate::explanation::coverage::{WHOLE_DUMP_COMMAND, partial_dump};
use crate::explanation::doubts;
use crate::explanation::text::{count, list};
use crate::load::input::Skipped;
use crate::model::Inventory;
use crate::rules::{self, Category, Finding, RootCause, Rule};
use crate::session::Checked;
use crate::session::Simulated;
use crate::simulation::{Origin, Outcome, Subject, Verdict};
use crate::source::Span;

pub const NO_RUNNING_PODS: &str =
    "the input holds no running pods, so the nodes were taken to be empty";

const NO_POD_WAITS: &str = "no pod is waiting. If one that you expect does not exist, the log of \
                            the program that creates it says why";

pub fn remarks(checked: &Checked) -> Vec<String> {
    let Checked { project, simulated, .. } = checked;
    let inventory = &project.admission.inventory;
    let mut remarks = Vec::new();
    if project.has_own_cluster {
        remarks.push("the input has its own Nodes, so the configured cluster was left out".into());
    }

    let has_workloads = checked.cases().any(|(subject, _)| subject.is_reported());
    if has_workloads {
        remarks.extend(updates::sentences(checked));
        remarks.extend(unknown_placements(checked));
        remarks.extend(new_nodes::sentences(simulated, inventory));
        if assumes_empty_nodes(simulated, inventory) {
            remarks.push(NO_RUNNING_PODS.into());
        }
        remarks.extend(coverage_remark(inventory));
        remarks.extend(doubts::of_version(project.admission.inventory.features));
    }

    remarks.extend(releases::coverage(checked));
    remarks.extend(releases::files_above_overlays(checked));
    if project.admission.inventory.has_paste {
        remarks.push(doubts::describe(&Doubt::Pasted));
    }
    let missing = &project.admission.inventory.evidence.collection.missing;
    if !missing.is_empty() {
        remarks.push(format!("kubectl could not get all of: {}", list(missing, 6)));
    }
    remarks.extend(hidden_troubles(checked));
    if is_quiet_dump(checked) {
        remarks.push(NO_POD_WAITS.into());
    }

    if let Some(comparison) = &checked.comparison {
        remarks.extend(comparison_remarks(comparison));
    }
    if !checked.stale.is_empty() {
        remarks.push(format!(
            "no longer found, but still in the baseline: {} ({}); --write-baseline renews it",
            count(checked.stale.len(), "finding"),
            list(&checked.stale, 3)
        ));
    }
    if !project.skipped.is_empty() {
        remarks.push(skipped_files(&project.skipped));
    }
    remarks
}

/// Names what is not as its spec asks, where only a hidden note tells of it.
fn hidden_troubles(checked: &Checked) -> Vec<String> {
    let of_rule = |rule: &Rule| {
        checked.hidden.iter().filter(|finding| finding.rule.id == rule.id).collect_vec()
    };
    let names = |findings: &[&Finding]| {
        list(
            findings.iter().filter_map(|finding| Some(finding.subject?.qualified_name())).unique(),
            3,
        )
    };

    let mut lines = Vec::new();
    let mut crashing = of_rule(&rules::CRASHING_POD);
    // A crash that other pods wait on is told as their cause.
    let causes = checked.findings.iter().filter_map(|finding| finding.cause.as_ref());
    let roots = causes.map(|cause| &cause.root).collect_vec();
    crashing
        .retain(|crash| crash.subject.is_none_or(|id| !roots.contains(&&RootCause::Awaits(id))));
    let crashing = names(&crashing);
    if !crashing.is_empty() {
        lines.push(format!(
            "pods crash after they start, which is no scheduling problem: {crashing}"
        ));
    }
    let troubles = [
        (&rules::FAILED_ON_NODE, "workloads whose pods a kubelet evicted or refused earlier"),
        (&rules::DAEMONSET_MATCHES_NO_NODE, "DaemonSets that select no node, and so have no pods"),
        (&rules::CONTROLLER_REPORTS, "other objects that report trouble"),
        (&rules::QUOTA_NEARLY_USED, "ResourceQuotas that are nearly used up"),
    ];
    let risks = [
        (&rules::DAEMONSET_SKIPS_NODES, "DaemonSets that a taint keeps off some workers"),
        (&rules::REPLICAS_NOT_SPREAD, "workloads whose replicas are not spread"),
    ];
    // What may go wrong one day is no use to someone whose pods are down now.
    let risks = risks.into_iter().filter(|_| roots.is_empty());
    for (rule, heading) in troubles.into_iter().chain(risks) {
        match of_rule(rule).as_slice() {
            [] => {}
            [only] => {
                let help = only.help.first().map(|help| format!("; {help}")).unwrap_or_default();
                lines.push(format!("{}{help}", one_line(only)));
            }
            several => {
                let helps = several.iter().map(|finding| finding.help.first());
                let shared = helps.dedup().exactly_one().ok().flatten();
                let help = shared.map(|help| format!("; {help}")).unwrap_or_default();
                lines.push(format!("{heading}: {}{help}", names(several)));
            }
        }
    }
    lines
}

/// Someone who dumps a cluster misses a pod, and may need telling where else to look.
fn is_quiet_dump(checked: &Checked) -> bool {
    let mut reported = checked.cases().filter(|(subject, _)| subject.is_reported()).peekable();
    let is_dump = reported.peek().is_some()
        && reported
            .all(|(subject, _)| subject.origin != Origin::Manifest && subject.meta().is_dumped);
    let silenced = [&checked.findings, &checked.hidden, &checked.suppressed, &checked.baselined];
    is_dump
        && checked.project.admission.inventory.shows_all("Pod")
        && silenced.iter().all(|findings| findings.is_empty())
}

/// The workloads whose placement the input leaves open.
pub fn unknown_cases(checked: &Checked) -> impl Iterator<Item = (&Subject, &Outcome)> {
    checked.cases().filter(|(subject, outcome)| {
        subject.is_reported() && outcome.verdict() == Verdict::Unknown && !outcome.doubts.is_empty()
    })
}

/// One line for each kind of doubt, naming the workloads that it affects.
fn unknown_placements(checked: &Checked) -> Vec<String> {
    let inventory = &checked.project.admission.inventory;
    if !inventory.can_place() && inventory.has_paste {
        return vec!["placement was not checked, since the paste holds no nodes".into()];
    }
    if !inventory.can_place() && checked.is_remainder {
        return vec![
            "placement was not checked, since no environment with a cluster reads these files"
                .into(),
        ];
    }
    if !inventory.can_place() {
        let doubt = if inventory.is_cut_off { Doubt::CutOffDump } else { Doubt::NoNodes };
        return vec![format!("placement was not checked: {}", doubts::describe(&doubt))];
    }

    let objects_with_finding: FxHashSet<Span> = checked
        .findings
        .iter()
        .filter(|finding| finding.category == Category::Unknown)
        .map(|finding| finding.object)
        .collect();

    let mut workloads_by_doubt: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (subject, outcome) in unknown_cases(checked) {
        if objects_with_finding.contains(&subject.meta().span) {
            continue;
        }
        // A remark of its own tells of a paste, once for all workloads.
        let others = outcome.doubts.iter().copied().filter(|doubt| *doubt != Doubt::Pasted);
        for doubt in describe_doubts(&others.collect_vec()) {
            workloads_by_doubt.entry(doubt).or_default().push(subject.id.phrase());
        }
    }

    let mut lines = Vec::new();
    for (doubt, workloads) in workloads_by_doubt {
        lines.push(format!("placement is unknown for {}: {doubt}", list(workloads, 2)));
    }
    lines
}

fn coverage_remark(inventory: &Inventory) -> Option<String> {
    // Where nothing was placed, or for a paste, another remark says what to dump.
    if !inventory.can_place() || inventory.has_paste {
        return None;
    }
    Some(format!("{} {WHOLE_DUMP_COMMAND}", partial_dump(inventory)?))
}

fn assumes_empty_nodes(simulated: &Simulated, inventory: &Inventory) -> bool {
    let has_manifests = simulated.cases().any(|(subject, _)| subject.origin == Origin::Manifest);
    let has_nodes = !inventory.nodes.is_empty() && inventory.can_place();
    let shows_pods = inventory.shows_all("Pod") || inventory.pods.iter().any(|pod| pod.exists());
    has_manifests && has_nodes && !shows_pods
}

fn skipped_files(skipped: &[Skipped]) -> String {
    let files_by_reason = skipped.iter().counts_by(|file| file.reason).into_iter().sorted();
    let reasons = files_by_reason.map(|(reason, files)| format!("{reason}: {files}")).join(", ");
    format!("skipped {} ({reasons}), which --verbose lists", count(skipped.len(), "file"))
}
