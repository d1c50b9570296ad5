//! Findings, and the summary below them.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::causes::{is_worth_an_overview, overview};
use super::earlier::Earlier;
use super::excerpt::{excerpt, excerpt_of_mistake};
use super::fixes::{fixes, superseded};
use super::node_table::{node_table, quoted_marks, without_restatements};
use super::repeats::repeats;
use super::unchecked::{Detail, unchecked, unchecked_headline};
use crate::explanation::text::list;
use crate::report::page::{BOLD, DIM, GOOD, PLAIN, Page, Part, Style, severity_style};
use crate::report::{CheckReport, Summary, position};
use crate::rules::{Category, Evidence, Finding, InRefusal, Severity};
use crate::source::Sources;

pub fn check(page: &mut Page, report: &CheckReport<'_>) {
    check_after(page, report, &Earlier::default());
}

pub fn check_after(page: &mut Page, report: &CheckReport<'_>, earlier: &Earlier) {
    let shared_causes = &report.summary.causes;
    let mut told = Vec::new();
    if is_worth_an_overview(shared_causes) {
        told = overview(page, shared_causes, report.detail);
        page.begin_part(Part::Detail);
    }

    findings(page, report, |_| true, &told, earlier);
    page.blank();

    page.begin_part(Part::Remarks);
    if report.detail == Detail::Verbose {
        for skipped in report.skipped.iter() {
            page.line(&[
                (DIM, "skipped "),
                (PLAIN, report.sources.name(skipped.file)),
                (DIM, &format!(": {}", skipped.reason)),
            ]);
        }
    }
    summary(page, &report.summary);
}

pub(super) fn findings(
    page: &mut Page,
    report: &CheckReport<'_>,
    is_shown: impl Fn(&Finding) -> bool,
    told: &[String],
    earlier: &Earlier,
) {
    let repeats =
        if report.detail == Detail::Brief { repeats(report) } else { FxHashMap::default() };
    let repeats_of = repeats
        .iter()
        .sorted()
        .map(|(&index, &leader)| (leader, &report.findings[index]))
        .into_group_map();
    let parts_of =
        report.findings.iter().filter_map(|part| Some((part.part_of?, part))).into_group_map();

    for (index, whole) in report.findings.iter().enumerate() {
        if whole.part_of.is_some() || !is_shown(whole) {
            continue;
        }
        let parts = parts_of.get(&index).map_or([].as_slice(), Vec::as_slice);

        let environment = earlier.telling(whole, parts, report);
        if whole.category == Category::Unchecked {
            let places: FxHashSet<_> =
                parts.iter().chain([&whole]).map(|finding| finding.place()).collect();
            let shown =
                report.unchecked.iter().filter(|entry| places.contains(&entry.span)).collect_vec();
            if let Some(environment) = environment {
                let headline = format!("{}, as in {environment}", unchecked_headline(&shown));
                page.headline(whole.severity, whole.rule.id, &headline);
                page.blank();
            } else {
                unchecked(page, &shown, whole.severity, report.sources, report.detail);
            }
        } else if !repeats.contains_key(&index) {
            if let Some(environment) = environment {
                page.headline(whole.severity, whole.rule.id, &whole.message.to_string());
                let place = position(report.sources, whole.place());
                page.labelled(DIM, "at", &format!("{place}, as in {environment}"));
            } else {
                finding(page, whole, parts, told, report.sources);
            }
            tell_repeats(page, repeats_of.get(&index).map_or(&[], Vec::as_slice), report.sources);
            page.blank();
        }
    }
}

fn tell_repeats(page: &mut Page, others: &[&Finding], sources: &Sources) {
    let by_rule = others.iter().into_group_map_by(|other| other.rule.id);
    for (rule, others) in by_rule.into_iter().sorted_by_key(|&(rule, _)| rule) {
        let name = |other: &Finding| {
            other.subject.map_or_else(|| position(sources, other.place()), |id| id.qualified_name())
        };
        let names = list(others.iter().map(|other| name(other)).unique(), 2);
        page.labelled(
            BOLD,
            &format!("{} more", others.len()),
            &format!("{rule} also holds for {names}, which --verbose shows"),
        );
    }
}

/// What the overview has `told` is not said again.
fn finding(
    page: &mut Page,
    finding: &Finding,
    causes: &[&Finding],
    told: &[String],
    sources: &Sources,
) {
    let style = severity_style(finding.severity);
    page.headline(finding.severity, finding.rule.id, &finding.message.to_string());

    let unschedulable = finding.unschedulable.as_deref();
    let draw = if finding.is_quotable { excerpt } else { excerpt_of_mistake };
    let marks = without_restatements(&finding.marks, unschedulable);
    let mut marks = quoted_marks(&marks, unschedulable);
    // Nobody edits a dump, so it is quoted only for the field at fault.
    if finding.is_pending_now || finding.rule.traits.evidence == Evidence::Status {
        marks.truncate(if unschedulable.is_some() { 1 } else { 2 });
        if unschedulable.is_none() && marks.first().is_some_and(|mark| mark.text.is_empty()) {
            page.labelled(DIM, "at", &position(sources, marks[0].span));
            marks.clear();
        }
    }
    draw(page, &marks, sources, style);
    if let Some(unschedulable) = unschedulable {
        node_table(page, unschedulable, sources);
        page.blank();
    }

    let groups = group_by_place(causes);
    for group in &groups {
        tell_cause(page, group, unschedulable.is_some());
    }

    let superseded = superseded(&finding.fixes, unschedulable);
    let is_news = |line: &&String| !told.contains(line) && !superseded.contains(line);
    let said = finding.cause.as_ref().map_or(&[][..], |cause| &cause.said);
    for line in said.iter().filter(is_news) {
        page.labelled(BOLD, "seen", line);
    }
    // What follows from the dump's own evidence outranks a rule's general advice.
    let advice = finding.cause.as_ref().map_or(&[][..], |cause| &cause.advice);
    let general_help = groups.iter().flat_map(|group| &group[0].help);
    let help_of_causes = if advice.is_empty() { general_help.collect_vec() } else { Vec::new() };
    for help in
        help_of_causes.into_iter().chain(remaining_help(finding, causes)).unique().filter(is_news)
    {
        page.help(help);
    }

    let fixes_told = finding.fixes.iter().take_while(|fix| told.contains(&fix.to_string())).count();
    fixes(page, &finding.fixes, fixes_told, 1);

    let notes_of_causes = causes.iter().flat_map(|cause| &cause.notes);
    for note in finding.notes.iter().chain(notes_of_causes).unique().filter(is_news) {
        if !said.contains(note) {
            page.labelled(DIM, "note", note);
        }
    }
}

/// Causes that point at the same place are told as one. Each group starts with the cause that has
/// most marks.
fn group_by_place<'a>(causes: &[&'a Finding]) -> Vec<Vec<&'a Finding>> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    for &cause in causes.iter().sorted_by_key(|cause| std::cmp::Reverse(cause.marks.len())) {
        let place = cause.marks.first();
        let group =
            groups.iter_mut().find(|group| place.is_some_and(|mark| group[0].points_at(mark)));
        match group {
            Some(group) => group.push(cause),
            None => groups.push(vec![cause]),
        }
    }
    groups
}

fn tell_cause(page: &mut Page, group: &[&Finding], has_node_table: bool) {
    let rules = group.iter().map(|cause| cause.rule.id).unique().join(", ");
    let only_restates =
        group.iter().all(|cause| cause.rule.traits.in_refusal == InRefusal::Restates);
    if has_node_table && only_restates {
        page.labelled(DIM, "more", &format!("schedlint rules {}", group[0].rule.id));
        return;
    }

    let cause = group[0];
    let label = if has_node_table { "cause" } else { "also" };
    let statement = cause.message.without_subject();
    page.labelled(severity_style(cause.severity), label, &format!("{statement} [{rules}]"));
}

/// The finding's help, less the advice for reasons that a cause explains: the cause knows better
/// what to do.
fn remaining_help<'a>(finding: &'a Finding, causes: &[&Finding]) -> Vec<&'a String> {
    let mut replaced = Vec::new();
    if let Some(unschedulable) = &finding.unschedulable {
        for reason in unschedulable.actionable_reasons() {
            let Some(mark) = reason.marks.first() else { continue };
            if causes.iter().any(|cause| cause.points_at(mark)) {
                replaced.push(&reason.advice);
            }
        }
    }
    finding.help.iter().filter(|help| !replaced.contains(help)).collect()
}

pub(super) fn summary_style(summary: &Summary) -> Style {
    match summary {
        Summary { errors: 1.., .. } => severity_style(Severity::Error),
        Summary { warnings: 1.., .. } | Summary { found_nothing_to_check: true, .. } => {
            severity_style(Severity::Warning)
        }
        Summary { nodes: None, .. } | Summary { absent_pods: Some(_), .. } => BOLD,
        _ => GOOD,
    }
}

fn summary(page: &mut Page, summary: &Summary) {
    page.begin_part(Part::Summary);
    page.paragraph(summary_style(summary), &summary.headline());
    page.begin_part(Part::Remarks);
    for remark in &summary.remarks {
        page.indented(1, PLAIN, remark);
    }
}
