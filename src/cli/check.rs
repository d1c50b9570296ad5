//! `schedlint check`.

use std::path::PathBuf;

use super::args::Format;
use super::invocation::Invocation;
use super::triage::{self, Excused};
use super::{Error, Status, abandon, print, tell};
use crate::fix::Fixer;
use crate::project::Project;
use crate::report::{CheckReport, Summary, github, human, json, junit, sarif, short};
use crate::rules::{self, Analysis, Finding, Severity};

pub fn run(invocation: &Invocation<'_>) -> Result<Status, Error> {
    let project = Project::load(&invocation.settings)?;
    let simulation = project.stage().run();
    let analysis = Analysis::new(&invocation.settings, &project, &simulation);
    let mut findings = rules::check(&analysis);
    let Excused { suppressed, baselined } = triage::excuse(invocation, &analysis, &mut findings)?;
    let (mut shown, hidden): (Vec<Finding>, Vec<Finding>) =
        findings.into_iter().partition(|finding| finding.severity >= invocation.min_severity);
    rules::arrange(&mut shown);
    Fixer::new(&analysis).attach_all(&mut shown);

    let summary = Summary { suppressed, baselined, ..Summary::new(&project, &simulation, &shown, &hidden) };
    // Having checked nothing is as bad as a warning.
    let worst = shown
        .iter()
        .map(|finding| finding.severity)
        .max()
        .or(summary.found_nothing_to_check.then_some(Severity::Warning));
    let report = CheckReport {
        sources: &project.sources,
        simulation: &simulation,
        findings: &shown,
        skipped: &project.skipped,
        summary,
        is_verbose: invocation.options.verbose,
    };
    print(&render(&report, invocation))?;
    if invocation.options.format == Format::Github {
        tell(&github::log_lines(&report.summary));
    } else if report.summary.found_nothing_to_check && invocation.options.format != Format::Human {
        tell(&report.summary.headline());
    }
    abandon((simulation, project));
    Ok(Status::failed_if(invocation.fail_on.is_some_and(|level| worst >= Some(level))))
}

/// The findings that `check` would show, in its order.
pub fn findings(invocation: &Invocation<'_>, analysis: &Analysis<'_>) -> Result<Vec<Finding>, Error> {
    let mut findings = rules::check(analysis);
    triage::excuse(invocation, analysis, &mut findings)?;
    findings.retain(|finding| finding.severity >= invocation.min_severity);
    rules::arrange(&mut findings);
    Ok(findings)
}

fn render(report: &CheckReport<'_>, invocation: &Invocation<'_>) -> String {
    let mut page = invocation.options.page();
    match invocation.options.format {
        Format::Human => human::check(&mut page, report),
        Format::Short => short::check(&mut page, report),
        Format::Json => return json::to_text(&json::check(report)),
        Format::Sarif => return json::to_text(&sarif::check(report, &repository_root())),
        Format::Github => return github::check(report, &repository_root()),
        Format::Junit => return junit::check(report, invocation.fail_on),
    }
    page.into_text()
}

/// GitHub wants paths from the root of the checkout, whichever folder the step runs in.
fn repository_root() -> PathBuf {
    let workspace = std::env::var_os("GITHUB_WORKSPACE").filter(|folder| !folder.is_empty());
    workspace.map_or_else(|| ".".into(), PathBuf::from)
}
