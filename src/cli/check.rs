//! `schedlint check`.

use std::path::PathBuf;

use itertools::Itertools;

use super::args::{CheckArgs, OutputFormat};
use super::error::CliError;
use super::invocation::Invocation;
use crate::explanation::text::count;
use crate::report::{
    CheckReport, Document, Picture, github, gitlab, human, json, junit, sarif, short,
};
use crate::session::{CheckResult, FixSearch, Status};
use crate::system::System;

pub fn run(invocation: Invocation<'_>, args: &CheckArgs) -> Result<Status, CliError> {
    let Invocation { options, console, .. } = invocation;
    let is_short = options.format == OutputFormat::Short;
    let fixes = if is_short { FixSearch::Skipped } else { FixSearch::Bounded };
    let result = invocation.open_session(&args.inputs.paths)?.check_with(fixes)?;
    if let Some(path) = &options.write_baseline {
        console.tell(&format!("wrote {} to {}", baselined(&result), path.display()));
    }
    let reports = result
        .environments()
        .map(|(checked, settings)| CheckReport::new(checked, settings, invocation.detail()))
        .collect_vec();
    show(invocation, &reports)?;
    for report in &reports {
        // These formats have no place for a summary, so it goes to the job's log.
        if matches!(options.format, OutputFormat::Github | OutputFormat::Gitlab) {
            console.tell(&report.labelled(&github::log_lines(&report.summary)));
        } else if report.summary.found_nothing_to_check && options.format != OutputFormat::Human {
            console.tell(&report.labelled(&report.summary.headline()));
        }
    }
    let status = result.status();
    console.abandon(result);
    Ok(status)
}

/// The summary counts only those that would have been shown.
fn baselined(result: &CheckResult) -> String {
    let (mut all, mut hidden) = (0, 0);
    for (checked, settings) in result.environments() {
        all += checked.baselined.len();
        hidden += checked
            .baselined
            .iter()
            .filter(|finding| finding.severity < settings.min_severity)
            .count();
    }
    match hidden {
        0 => count(all, "finding"),
        _ => format!("{} ({hidden} below --min-severity)", count(all, "finding")),
    }
}

fn show(invocation: Invocation<'_>, reports: &[CheckReport<'_>]) -> Result<(), CliError> {
    let console = invocation.console;
    let root = repository_root(&**invocation.system);
    let mut page = invocation.page();
    match invocation.options.format {
        OutputFormat::Human if invocation.options.quiet && !invocation.options.verbose => {
            human::quiet(&mut page, reports);
            console.print(&page.into_text())
        }
        OutputFormat::Human => {
            human::environments(&mut page, reports);
            console.print(&page.into_text())
        }
        OutputFormat::Short => {
            reports.iter().for_each(|report| short::check(&mut page, report));
            console.print(&page.into_text())
        }
        OutputFormat::Json => console.print_with(|out| json::check(out, reports)),
        OutputFormat::Markdown => {
            invocation.print_document("check", &Document::of_check(reports, |_| None))
        }
        OutputFormat::Html => {
            let picture = |report: &CheckReport<'_>| {
                Picture::of_simulation(&report.simulation(), report.detail)
            };
            invocation.print_document("check", &Document::of_check(reports, picture))
        }
        OutputFormat::Sarif => console.print_with(|out| sarif::check(out, reports, &root)),
        OutputFormat::Github => console.print(&github::check(reports, &root)),
        OutputFormat::Gitlab => console.print_with(|out| gitlab::check(out, reports, &root)),
        OutputFormat::Junit => console.print(&junit::check(reports)),
    }
}

/// GitHub and GitLab want paths from the root of the checkout, whichever folder the step runs in.
fn repository_root(system: &dyn System) -> PathBuf {
    let names = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"];
    let mut folders = names.into_iter().filter_map(|name| system.variable(name));
    folders.find(|folder| !folder.is_empty()).map_or_else(|| ".".into(), PathBuf::from)
}
