//! `schedlint check`.

use super::args::Format;
use super::session::Session;
use super::{Error, Status, abandon, print, tell};
use crate::fix::Fixer;
use crate::project::Project;
use crate::report::{CheckReport, Summary, human, json, short};
use crate::rules::{self, Analysis, Finding, Severity};

pub fn run(session: &Session<'_>) -> Result<Status, Error> {
    let project = Project::load(&session.settings)?;
    let simulation = project.stage().run();
    let analysis = Analysis::new(&session.settings, &project, &simulation);
    let (mut shown, hidden): (Vec<Finding>, Vec<Finding>) =
        rules::check(&analysis).into_iter().partition(|finding| finding.severity >= session.min_severity);
    rules::arrange(&mut shown);
    Fixer::new(&analysis).attach_all(&mut shown);

    let summary = Summary::new(&project, &simulation, &shown, &hidden);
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
    if report.summary.found_nothing_to_check && session.options.format != Format::Human {
        tell(&report.summary.headline());
    }
    abandon((simulation, project));
    Ok(Status::failed_if(session.fail_on.is_some_and(|level| worst >= Some(level))))
}

/// The findings that `check` would show, in its order.
pub fn findings(session: &Session<'_>, analysis: &Analysis<'_>) -> Result<Vec<Finding>, Error> {
    let mut findings = rules::check(analysis);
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
    }
    page.into_text()
}
