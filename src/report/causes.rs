//! Gathers the findings of one run by the cause that they share.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::explanation::text::count;
use crate::model::ObjectId;
use crate::rules::{Absence, Cause, Finding, FindingReach, Fix, FixKind, RootCause, Severity};

/// Each pod may be told the same thing in words of its own.
const MOST_QUOTES: usize = 4;

#[derive(Debug)]
pub struct SharedCause {
    pub message: String,
    pub absence: Absence,
    pub reach: FindingReach,
    pub severity: Severity,
    pub pods: usize,
    /// With the pods of each, most first.
    pub workloads: Vec<(ObjectId, usize)>,
    pub said: Vec<String>,
    /// Each was checked for all the pods together.
    pub fixes: Vec<Fix>,
    /// What follows from the evidence, and for want of a fix the first finding's own advice.
    pub help: Vec<String>,
    /// Places among the findings that are shown. Empty when all are hidden.
    pub findings: Vec<usize>,
    /// It only follows from another cause that is told.
    pub is_consequence: bool,
    /// The workload whose own trouble this follows from.
    pub awaits: Option<ObjectId>,
}

/// One of the findings that share a cause.
struct CauseMember<'a> {
    /// Its place among the findings that are shown. `None` if it is hidden.
    index: Option<usize>,
    finding: &'a Finding,
    cause: &'a Cause,
}

/// Most pods first.
pub fn shared_causes(shown: &[Finding], hidden: &[Finding]) -> Vec<SharedCause> {
    let shown = shown.iter().enumerate().map(|(index, finding)| (Some(index), finding));
    let hidden = hidden.iter().map(|finding| (None, finding));
    let mut members = Vec::new();
    for (index, finding) in shown.chain(hidden) {
        if let Some(cause) = &finding.cause {
            members.push(CauseMember { index, finding, cause });
        }
    }

    let groups = members.iter().into_group_map_by(|member| &member.cause.root);
    let mut causes = groups.into_values().map(|group| SharedCause::of(&group)).collect_vec();
    let troubled = causes.iter().flat_map(|cause| &cause.workloads).map(|&(id, _)| id);
    let troubled: FxHashSet<ObjectId> = troubled.collect();
    for cause in &mut causes {
        cause.is_consequence |= cause.awaits.is_some_and(|id| troubled.contains(&id));
    }
    causes.sort_by_cached_key(|cause| {
        // Causes that read alike would else stand in the order of a hash.
        let tie_break = (cause.workloads.clone(), cause.findings.clone());
        (Reverse(cause.pods), Reverse(cause.severity), cause.message.clone(), tie_break)
    });
    causes
}

impl SharedCause {
    fn of(group: &[&CauseMember<'_>]) -> SharedCause {
        let first = group[0].finding;
        let cause = group[0].cause;

        let workloads =
            group.iter().filter_map(|member| Some((member.finding.subject?, member.cause.pods)));
        // A workload that is defined twice has its pods once.
        let workloads = workloads.unique().sorted_by_key(|&(_, pods)| Reverse(pods)).collect_vec();

        let fixes_cover_all = workloads.len() == 1 || cause.has_shared_fixes;
        let severities = group.iter().map(|member| member.finding.severity);
        // Each kubelet's message has figures of its own, and says the same.
        let is_of_kubelets =
            cause.absence == Absence::Failed || matches!(cause.root, RootCause::NotStarted(_));
        let speakers = if is_of_kubelets { 1 } else { group.len() };
        let quotes = group[..speakers].iter().flat_map(|member| &member.cause.said).unique();
        let fixes = if fixes_cover_all { first.fixes.clone() } else { Vec::new() };
        let mut help = cause.advice.clone();
        // A repair without a command says what to mend, and only the advice says how.
        let is_bare_repair = |fix: &Fix| fix.kind == FixKind::Repair && fix.commands.is_empty();
        if fixes.iter().all(Fix::is_trade_off) || fixes.first().is_some_and(is_bare_repair) {
            help.extend(first.help.iter().find(|line| !cause.advice.contains(line)).cloned());
        }
        SharedCause {
            message: cause.message.clone(),
            absence: cause.absence,
            reach: cause.reach,
            severity: severities.fold(first.severity, Severity::max),
            pods: workloads.iter().map(|&(_, pods)| pods).sum(),
            said: quotes
                .filter(|&quote| *quote != cause.message)
                .take(MOST_QUOTES)
                .cloned()
                .collect(),
            fixes,
            is_consequence: cause.root == RootCause::AwaitingEarlierOrdinal
                && cause.advice.is_empty(),
            awaits: match cause.root {
                RootCause::Awaits(workload) => Some(workload),
                _ => None,
            },
            help,
            findings: group.iter().filter_map(|member| member.index).collect(),
            workloads,
        }
    }
}

/// `36 pods of 12 workloads are Pending`, or `2 pods are Pending and 1 is missing`.
pub fn tally<'a>(
    causes: impl Iterator<Item = (Absence, usize)> + Clone + 'a,
    workloads: usize,
) -> String {
    let totals = causes.into_grouping_map().sum();
    let states =
        [(Absence::Pending, "Pending"), (Absence::Missing, "missing"), (Absence::Failed, "Failed")];
    let mut clauses = Vec::new();
    for (absence, state) in states {
        let Some(&pods) = totals.get(&absence) else { continue };
        let verb = if pods == 1 { "is" } else { "are" };
        let who = if !clauses.is_empty() {
            pods.to_string()
        } else if totals.len() == 1 && workloads > 1 {
            format!("{} of {workloads} workloads", count(pods, "pod"))
        } else {
            count(pods, "pod")
        };
        clauses.push(format!("{who} {verb} {state}"));
    }
    clauses.join(" and ")
}
