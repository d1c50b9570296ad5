//! `schedlint check`.

use std::path::PathBuf;

use super::args::Format;
use super::session::Session;
use super::triage::{self, Excused};
use super::{Error, Status, abandon, print, tell};
use crate::fix::Fixer;
use crate::project::Project;
use crate::report::{CheckReport, Summary, github, human, json, junit, sarif, short};
use crate::rules::{self, Analysis, Finding, Severity};

pub fn run(session: &Session<'_>) -> Result<Status, Error> {
    let project = Project::load(&session.settings)?;
    let simulation = project.stage().run();
    let analysis = Analysis::new(&session.settings, &project, &simulation);
    let mut findings = rules::check(&analysis);
    let Excused { suppressed, baselined } = triage::excuse(session, &analysis, &mut findings)?;
    let (mut shown, hidden): (Vec<Finding>, Vec<Finding>) =
        findings.into_iter().partition(|finding| finding.severity >= session.min_severity);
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
        is_verbose: session.options.verbose,
    };
    print(&render(&report, session))?;
    if session.options.format == Format::Github {
        tell(&github::log_lines(&report.summary));
    } else if report.summary.found_nothing_to_check && session.options.format != Format::Human {
        tell(&report.summary.headline());
    }
    abandon((simulation, project));
    Ok(Status::failed_if(session.fail_on.is_some_and(|level| worst >= Some(level))))
}

/// The findings that `check` would show, in its order.
pub fn findings(session: &Session<'_>, analysis: &Analysis<'_>) -> Result<Vec<Finding>, Error> {
    let mut findings = rules::check(analysis);
    triage::excuse(session, analysis, &mut findings)?;
    findings.retain(|finding| finding.severity >= session.min_severity);
    rules::arrange(&mut findings);
    Ok(findings)
}

fn render(report: &CheckReport<'_>, session: &Session<'_>) -> String {
    let mut page = session.options.page();
    match session.options.format {
        Format::Human => human::check(&mut page, report),
        Format::Short => short::check(&mut page, report),
        Format::Json => return json::to_text(&json::check(report)),
        Format::Sarif => return json::to_text(&sarif::check(report, &repository_root())),
        Format::Github => return github::check(report, &repository_root()),
        Format::Junit => return junit::check(report, session.fail_on),
    }
    page.into_text()
}

/// GitHub wants paths from the root of the checkout, whichever folder the step runs in.
fn repository_root() -> PathBuf {
    let workspace = std::env::var_os("GITHUB_WORKSPACE").filter(|folder| !folder.is_empty());
    workspace.map_or_else(|| ".".into(), PathBuf::from)
}
