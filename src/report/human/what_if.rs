//! Who a change displaces, and who cannot come back.

use itertools::Itertools;

use super::excerpt::excerpt;
use super::node_table::{node_table, quoted_marks};
use crate::explanation::text::{count, list};
use crate::report::doubts;
use crate::report::page::{BOLD, DIM, GOOD, PLAIN, Page, severity_style};
use crate::rules::{Severity, more_nodes_note};
use crate::simulation::what_if::Impact;
use crate::simulation::{Obstacle, Subject};
use crate::source::Sources;

/// Losing a zone displaces thousands of workloads; those that simply come back need not each be listed.
const MOST_ROWS: usize = 20;
const MOST_EXPLANATIONS: usize = 5;

/// Every scenario's table comes first, the worst leading, and the reasons after them, once for each workload.
pub fn what_if(
    page: &mut Page,
    scenarios: &[(&str, Vec<&Impact>)],
    subjects: &[Subject],
    sources: &Sources,
    is_verbose: bool,
) {
    let ordered =
        scenarios.iter().sorted_by_key(|(_, impacts)| !impacts.iter().any(|impact| impact.is_loss())).collect_vec();
    for (name, impacts) in &ordered {
        table(page, name, impacts, subjects, if is_verbose { usize::MAX } else { MOST_ROWS });
    }
    let impacts = ordered.iter().flat_map(|(name, impacts)| impacts.iter().map(move |impact| (name, impact)));
    let troubled = impacts
        .filter_map(|(name, impact)| Some((name, impact, impact.obstacle.as_ref().or(impact.stranded.as_ref())?)));
    let troubled = troubled.sorted_by_key(|(_, impact, _)| impact.obstacle.is_none()).collect_vec();
    let firsts = troubled.iter().unique_by(|(name, impact, _)| (impact.subject, is_verbose.then_some(name)));
    let shown = firsts.take(if is_verbose { usize::MAX } else { MOST_EXPLANATIONS }).collect_vec();
    for (name, impact, obstacle) in &shown {
        explain(page, name, impact, obstacle, &subjects[impact.subject], sources);
    }
    if troubled.len() > shown.len() {
        page.line(&[(DIM, &format!("--verbose explains {} more", troubled.len() - shown.len()))]);
    }
}

fn table(page: &mut Page, name: &str, impacts: &[&Impact], subjects: &[Subject], most_rows: usize) {
    let losses = impacts.iter().filter(|impact| impact.is_loss()).count();
    let displaced = count(impacts.iter().map(|impact| impact.displaced).sum(), "pod");
    let (style, result) = match losses {
        0 if impacts.iter().all(|impact| impact.displaced == 0) => (GOOD, "nobody is displaced".into()),
        0 => (GOOD, format!("{displaced} displaced, and no workload is known to lose a replica")),
        _ => (
            severity_style(Severity::Error),
            format!("{displaced} displaced, and {} left with fewer replicas", count(losses, "workload")),
        ),
    };
    page.line(&[(BOLD, &format!("{name}: ")), (style, &result)]);
    let ordered = impacts
        .iter()
        .sorted_by_key(|each| (!each.is_loss(), each.stranded.is_none(), each.let_in == 0, each.doubts.is_empty()))
        .collect_vec();
    let rows = ordered.iter().take(most_rows).map(|impact| {
        let subject = &subjects[impact.subject];
        let counts =
            [impact.displaced.to_string(), format!("{} of {}", impact.placed, impact.wanted)].map(|cell| (PLAIN, cell));
        let fate = (if impact.is_loss() { severity_style(Severity::Error) } else { PLAIN }, fate(impact, subject));
        [(BOLD, subject.id.phrase())].into_iter().chain(counts).chain([fate]).collect()
    });
    if !impacts.is_empty() {
        page.grid(&["WORKLOAD", "DISPLACED", "THEN RUNNING", ""].map(String::from), &rows.collect_vec());
    }
    if ordered.len() > most_rows {
        page.line(&[(DIM, &format!("  and {} more, which --verbose lists", ordered.len() - most_rows))]);
    }
    impacts
        .iter()
        .flat_map(|impact| &impact.doubts)
        .map(doubts::describe)
        .unique()
        .for_each(|why| page.labelled(DIM, "unknown", &why));
    page.blank();
}

fn fate(impact: &Impact, subject: &Subject) -> String {
    let lost = impact.before.saturating_sub(impact.placed);
    let parts = [
        (impact.displaced > 0 && subject.is_bare_pod())
            .then(|| "has no controller, so nothing recreates it".to_string()),
        (lost > 0 && !subject.is_bare_pod())
            .then(|| format!("{lost} {} come back", if impact.is_loss() { "cannot" } else { "may not" })),
        (impact.displaced > 0 && lost == 0)
            .then(|| if impact.doubts.is_empty() { "comes back" } else { "comes back, as far as is known" }.into()),
        impact.delay_seconds.map(|seconds| format!("evicted after {seconds} s (tolerationSeconds)")),
        (impact.let_in > 0).then(|| format!("{} let in", count(impact.let_in, "Pending pod"))),
        (impact.added_nodes > 0).then(|| format!("needs {}", count(impact.added_nodes, "new node"))),
        (!impact.victims.is_empty())
            .then(|| format!("preempts {}", list(impact.victims.iter().map(|victim| victim.qualified_name()), 2))),
        impact.stranded.as_ref().map(|_| "keeps running, but could not return if restarted".into()),
    ];
    parts.into_iter().flatten().join("; ")
}

fn explain(
    page: &mut Page,
    scenario: &str,
    impact: &Impact,
    obstacle: &Obstacle,
    subject: &Subject,
    sources: &Sources,
) {
    let Some(refusal) = obstacle.refusal() else { return };
    let (severity, what) = if impact.obstacle.is_some() {
        (Severity::Error, "cannot come back")
    } else {
        (Severity::Warning, "could not return if restarted")
    };
    let why = match refusal.node_count {
        0 => "no node is left".into(),
        1 => "its pod does not fit the only node".into(),
        nodes => format!("its pod fits none of {nodes} nodes"),
    };
    let message = format!(": {} {what} after \"{scenario}\": {why}", subject.id.phrase());
    page.line(&[(severity_style(severity), &severity.to_string()), (BOLD, &message)]);
    excerpt(page, &quoted_marks(&refusal.marks(), Some(refusal)), sources, severity_style(severity));
    node_table(page, refusal, sources);
    page.blank();
    refusal.advice().iter().for_each(|help| page.help(help));
    page.labelled(DIM, "note", &more_nodes_note(refusal));
    page.blank();
}
