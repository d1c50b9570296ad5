//! `schedlint check`.

use std::path::PathBuf;

use itertools::Itertools;

use super::args::{Format, Options};
use super::output::{Error, Status, abandon, print, tell};
use crate::driver::{self, BaselineUse, Run};
use crate::explanation::text::count;
use crate::report::{CheckReport, github, gitlab, human, json, junit, sarif, short};
use crate::rules::Severity;
use crate::source::Files;

pub fn run(options: &Options, run: &Run) -> Result<Status, Error> {
    let all = driver::check(run, &Files::default())?;
    if let BaselineUse::Write(path) = &run.environments[0].baseline {
        let findings = all.iter().map(|checked| checked.baselined.len()).sum();
        tell(&format!("wrote {} to {}", count(findings, "finding"), path.display()));
    }
    let reports =
        all.iter().zip(run.chosen()).map(|(checked, settings)| CheckReport::new(checked, settings, options.detail()));
    let reports = reports.collect_vec();
    print(&render(&reports, options))?;
    let mut has_failed = false;
    for (report, settings) in reports.iter().zip(run.chosen()) {
        let has_checked_nothing = report.summary.found_nothing_to_check;
        if matches!(options.format, Format::Github | Format::Gitlab) {
            tell(&report.labelled(&github::log_lines(&report.summary)));
        } else if has_checked_nothing && options.format != Format::Human {
            tell(&report.labelled(&report.summary.headline()));
        }
        // Having checked nothing is as bad as a warning.
        has_failed |=
            settings.fails_on(report.findings) || (has_checked_nothing && settings.fails_at(Severity::Warning));
    }
    abandon(all);
    Ok(Status::failed_if(has_failed))
}

fn render(reports: &[CheckReport<'_>], options: &Options) -> String {
    let mut page = options.page();
    match options.format {
        Format::Human => human::environments(&mut page, reports),
        Format::Short => reports.iter().for_each(|report| short::check(&mut page, report)),
        Format::Json => {
            return json::to_text(&json::joined(
                reports.iter().map(|report| (report.environment, json::check(report))).collect(),
            ));
        }
        Format::Sarif => return json::to_text(&sarif::check(reports, &repository_root())),
        Format::Github => return reports.iter().map(|report| github::check(report, &repository_root())).collect(),
        Format::Gitlab => return json::to_text(&gitlab::check(reports, &repository_root())),
        Format::Junit => return junit::check(reports),
    }
    page.into_text()
}

/// GitHub and GitLab want paths from the root of the checkout, whichever folder the step runs in.
fn repository_root() -> PathBuf {
    let workspace = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"]
        .into_iter()
        .filter_map(std::env::var_os)
        .find(|folder| !folder.is_empty());
    workspace.map_or_else(|| ".".into(), PathBuf::from)
}
