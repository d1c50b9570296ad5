//! `schedlint check`.

use std::path::PathBuf;

use super::args::Format;
use super::invocation::Invocation;
use super::output::{Error, Status, abandon, print, tell};
use crate::driver::{self, BaselineUse};
use crate::explanation::text::count;
use crate::report::{CheckReport, Summary, github, human, json, junit, sarif, short};
use crate::rules::Severity;
use crate::source::Files;

pub fn run(invocation: &Invocation<'_>) -> Result<Status, Error> {
    let settings = &invocation.settings;
    let checked = driver::check(settings, &Files::default())?;
    if let BaselineUse::Write(path) = &settings.baseline {
        tell(&format!("wrote {} to {}", count(checked.baselined.len(), "finding"), path.display()));
    }
    let report = CheckReport {
        sources: &checked.project.sources,
        simulation: &checked.simulation,
        findings: &checked.findings,
        skipped: &checked.project.skipped,
        summary: Summary::new(&checked, settings.min_severity),
        unchecked: &checked.project.unchecked,
        detail: invocation.options.detail(),
    };
    print(&render(&report, invocation))?;
    if invocation.options.format == Format::Github {
        tell(&github::log_lines(&report.summary));
    } else if report.summary.found_nothing_to_check && invocation.options.format != Format::Human {
        tell(&report.summary.headline());
    }
    // Having checked nothing is as bad as a warning.
    let has_failed = settings.fails_on(&checked.findings)
        || (report.summary.found_nothing_to_check && settings.fails_at(Severity::Warning));
    abandon(checked);
    Ok(Status::failed_if(has_failed))
}

fn render(report: &CheckReport<'_>, invocation: &Invocation<'_>) -> String {
    let mut page = invocation.options.page();
    match invocation.options.format {
        Format::Human => human::check(&mut page, report),
        Format::Short => short::check(&mut page, report),
        Format::Json => return json::to_text(&json::check(report)),
        Format::Sarif => return json::to_text(&sarif::check(report, &repository_root())),
        Format::Github => return github::check(report, &repository_root()),
        Format::Junit => return junit::check(report, invocation.settings.fail_on),
    }
    page.into_text()
}

/// GitHub wants paths from the root of the checkout, whichever folder the step runs in.
fn repository_root() -> PathBuf {
    let workspace = std::env::var_os("GITHUB_WORKSPACE").filter(|folder| !folder.is_empty());
    workspace.map_or_else(|| ".".into(), PathBuf::from)
}
