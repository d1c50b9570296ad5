//! Findings, and the summary below them.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::excerpt::{excerpt, excerpt_of_mistake};
use super::node_table::{node_table, quoted_marks};
use super::unchecked::{Detail, unchecked};
use crate::report::page::{BOLD, DIM, GOOD, PLAIN, Page, severity_style};
use crate::report::{CheckReport, Summary};
use crate::rules::{Category, Finding, Fix, Severity};
use crate::source::Sources;

pub fn check(page: &mut Page, report: &CheckReport<'_>) {
    let causes = report.findings.iter().filter_map(|each| Some((each.part_of?, each))).into_group_map();
    for (index, own) in report.findings.iter().enumerate().filter(|(_, each)| each.part_of.is_none()) {
        let parts = causes.get(&index).map_or([].as_slice(), Vec::as_slice);
        if own.category == Category::Unchecked {
            let places: FxHashSet<_> = parts.iter().chain([&own]).map(|each| each.place()).collect();
            let shown = report.unchecked.iter().filter(|each| places.contains(&each.span)).collect_vec();
            unchecked(page, &shown, own.severity, report.sources, report.detail);
        } else {
            finding(page, own, parts, report.sources);
        }
    }
    for skipped in report.skipped.iter().filter(|_| report.detail == Detail::Verbose) {
        page.line(&[
            (DIM, "skipped "),
            (PLAIN, report.sources.name(skipped.file)),
            (DIM, &format!(": {}", skipped.reason)),
        ]);
    }
    summary(page, &report.summary);
}

fn finding(page: &mut Page, finding: &Finding, causes: &[&Finding], sources: &Sources) {
    let style = severity_style(finding.severity);
    let kind = format!("{}[{}]", finding.severity, finding.rule.id);
    page.line(&[(style, &kind), (BOLD, ": "), (BOLD, &finding.message)]);
    let draw = if finding.is_quotable { excerpt } else { excerpt_of_mistake };
    draw(page, &quoted_marks(&finding.marks, finding.refusal.as_deref()), sources, style);
    if let Some(refusal) = &finding.refusal {
        node_table(page, refusal, sources);
        page.blank();
    }
    // Rules that point at the same place tell one story, and the one that covers most of it speaks.
    let mut stories: Vec<Vec<&Finding>> = Vec::new();
    for cause in causes.iter().sorted_by_key(|cause| std::cmp::Reverse(cause.marks.len())) {
        match stories.iter_mut().find(|story| cause.marks.first().is_some_and(|mark| story[0].points_at(mark))) {
            Some(story) => story.push(cause),
            None => stories.push(vec![cause]),
        }
    }
    for story in &stories {
        let (cause, rules) = (story[0], story.iter().map(|each| each.rule.id).unique().join(", "));
        let said = cause.subject.and_then(|id| cause.message.strip_prefix(&id.phrase())).unwrap_or(&cause.message);
        let said = said.strip_prefix(": ").map_or_else(|| format!("it{said}"), String::from);
        page.labelled(
            severity_style(cause.severity),
            if finding.refusal.is_some() { "cause" } else { "also" },
            &format!("{said} [{rules}]"),
        );
    }
    // A cause knows better what to do than the reason that it explains.
    let reasons = finding.refusal.iter().flat_map(|refusal| refusal.actionable_reasons());
    let explained = reasons
        .filter(|reason| reason.marks.first().is_some_and(|mark| causes.iter().any(|cause| cause.points_at(mark))));
    let said = explained.map(|reason| &reason.advice).collect_vec();
    let helps =
        stories.iter().flat_map(|story| &story[0].help).chain(finding.help.iter().filter(|help| !said.contains(help)));
    for help in helps.unique().filter(|&help| finding.fixes.iter().all(|fix| fix.title != *help)) {
        page.help(help);
    }
    fixes(page, &finding.fixes);
    for note in finding.notes.iter().chain(causes.iter().flat_map(|cause| &cause.notes)) {
        page.labelled(DIM, "note", note);
    }
    page.blank();
}

pub(super) fn fixes(page: &mut Page, fixes: &[Fix]) {
    for (index, fix) in fixes.iter().enumerate() {
        page.labelled(GOOD, if index == 0 { "fix" } else { " or" }, &fix.to_string());
        fix.commands.iter().for_each(|command| page.line(&[(PLAIN, "         "), (BOLD, command)]));
    }
}

fn summary(page: &mut Page, summary: &Summary) {
    let style = match summary {
        Summary { errors: 1.., .. } => severity_style(Severity::Error),
        Summary { warnings: 1.., .. } | Summary { found_nothing_to_check: true, .. } => {
            severity_style(Severity::Warning)
        }
        Summary { nodes: None, .. } => BOLD,
        _ => GOOD,
    };
    page.line(&[(style, &summary.headline())]);
    summary.remarks.iter().for_each(|remark| page.hanging((PLAIN, "  "), (PLAIN, remark)));
}
