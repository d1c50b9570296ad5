//! Several environments in one report.

use itertools::Itertools;

use super::check::check;
use crate::explanation::text::count;
use crate::report::CheckReport;
use crate::report::page::{BOLD, PLAIN, Page};

pub fn environments(page: &mut Page, reports: &[CheckReport<'_>]) {
    for report in reports {
        if let Some(name) = report.environment {
            heading(page, &format!("environment {name}"));
        }
        check(page, report);
        if reports.len() > 1 {
            page.blank();
        }
    }
    if reports.len() > 1 {
        let tally = |report: &CheckReport<'_>| {
            format!("{}, {}", report.environment.unwrap_or_default(), report.summary.found())
        };
        page.hanging(
            (BOLD, &format!("{}: ", count(reports.len(), "environment"))),
            (PLAIN, &reports.iter().map(tally).join("; ")),
        );
    }
}

pub fn heading(page: &mut Page, title: &str) {
    page.line(&[(BOLD, &format!("== {title} =="))]);
}
