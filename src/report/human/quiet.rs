//! The report for a hook, which is seen at every commit: the findings, and a line for each
//! environment.

use super::check::{findings, summary_style};
use super::earlier::Earlier;
use super::environments::heading;
use crate::report::CheckReport;
use crate::report::page::Page;
use crate::rules::{Category, Finding};

const UNCHECKED: &str = "not all that may create pods was checked; run `schedlint` to see what";

pub fn quiet(page: &mut Page, reports: &[CheckReport<'_>]) {
    let is_shown = |finding: &Finding| finding.category != Category::Unchecked;
    let mut earlier = Earlier::default();
    for report in reports.iter().filter(|report| report.findings.iter().any(is_shown)) {
        if let Some(name) = report.environment {
            heading(page, &format!("environment {name}"));
        }
        findings(page, report, is_shown, &[], &earlier);
        earlier.add(report);
    }

    let all = reports.iter().flat_map(|report| report.findings);
    let unchecked = all.filter(|finding| !is_shown(finding));
    if let Some(worst) = unchecked.max_by_key(|finding| finding.severity) {
        page.headline(worst.severity, worst.rule.id, UNCHECKED);
    }
    for report in reports {
        let summary = &report.summary;
        page.paragraph(summary_style(summary), &report.labelled(&summary.headline()));
    }
}
