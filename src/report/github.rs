//! The `github` format: workflow commands, which GitHub Actions shows as annotations on the changed lines.

use std::path::Path;

use itertools::Itertools;

use super::{CheckReport, Summary, ci, printable};
use crate::rules::{Finding, Severity};

pub fn check(report: &CheckReport<'_>, root: &Path) -> String {
    if report.summary.found_nothing_to_check {
        return format!(
            "::warning title=schedlint::{}\n",
            escape_message(&report.labelled(&report.summary.headline()))
        );
    }
    report.findings.iter().map(|finding| annotation(finding, report, root)).collect()
}

/// The summary, for the job's log.
pub fn log_lines(summary: &Summary) -> String {
    let lines = [summary.headline()].into_iter().chain(summary.remarks.iter().cloned());
    lines.map(|line| printable(&line).into_owned()).join("\n")
}

fn annotation(finding: &Finding, report: &CheckReport<'_>, root: &Path) -> String {
    let sources = report.sources;
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let mut properties = Vec::new();
    if let Some(file) = ci::repository_path(sources, finding.place().file, root) {
        let at = sources.locate(finding.place());
        properties.push(format!("file={},line={},endLine={}", escape_property(&file), at.line, at.end_line));
        // GitHub takes columns only on one line.
        properties.extend((at.line == at.end_line).then(|| format!("col={},endColumn={}", at.column, at.end_column)));
    }
    properties.push(format!("title=schedlint {}", finding.rule.id));
    format!("::{command} {}::{}\n", properties.join(","), escape_message(&ci::full_text(finding, report)))
}

fn escape_message(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    printable(&escape_message(text).replace(':', "%3A").replace(',', "%2C")).into_owned()
}
