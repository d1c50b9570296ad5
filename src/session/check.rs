//! Checks each environment, and sets aside what the team has dealt with.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::base::{blame, compare};
use super::checked::Checked;
use super::error::SessionError;
use super::judge::judge;
use super::ownership::is_in_chart_copy;
use super::settings::{BaselineUse, Run, Settings};
use super::status::Status;
use super::tracing::SourceTracer;
use crate::fix::Fixer;
use crate::rules::{self, Category, Finding, RuleContext, Severity, find_rule, unused_suppression};
use crate::session::baseline::Baseline;
use crate::system::{Overlay, System};

pub struct CheckResult {
    /// One for each environment that was asked for.
    pub checked: Vec<Checked>,
    settings: Vec<Settings>,
}

impl CheckResult {
    pub fn environments(&self) -> impl Iterator<Item = (&Checked, &Settings)> {
        self.checked.iter().zip(&self.settings)
    }

    pub fn status(&self) -> Status {
        Status::failed_if(self.environments().any(|(checked, settings)| {
            // Having checked nothing is as bad as a warning, unless the others left nothing over.
            let is_idle = checked.found_nothing_to_check() && !checked.is_remainder;
            settings.fails_on(&checked.findings)
                || (settings.fails_at(Severity::Warning) && is_idle)
        }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FixSearch {
    /// For a report that has no place for fixes.
    Skipped,
    Bounded,
}

/// The findings are at their sources.
pub fn check(run: Run, files: &Overlay, fixes: FixSearch) -> Result<CheckResult, SessionError> {
    let environments = run.environments.iter().collect_vec();
    let mut all = without_fixes(&environments, &run, files)?;
    for (checked, settings) in all.iter_mut().zip(environments) {
        if fixes == FixSearch::Bounded {
            attach_fixes(settings, checked);
        }
        SourceTracer::new(settings, &checked.project).lead_findings(checked);
        quieten_upstream(checked, settings);
        if let Some(base) = &run.base {
            blame(checked, settings, base, files);
        }
    }
    Ok(CheckResult { checked: all, settings: run.environments })
}

pub(super) fn without_fixes(
    environments: &[&Settings],
    run: &Run,
    files: &Overlay,
) -> Result<Vec<Checked>, SessionError> {
    let mut all = Vec::new();
    let mut files = files.clone();
    for settings in environments {
        let projects = settings.load(&files.frozen())?;
        if environments.len() > 1 || run.base.is_some() {
            projects[0].sources.keep_pipes(&mut files);
        }
        let mut checked = match &run.base {
            Some(base) => compare(settings, projects, base, &files),
            None => judge(settings, projects),
        };
        if environments.len() > 1 {
            checked.simulated.shrink();
        }
        all.push(checked);
    }

    drop_suppressions_used_elsewhere(&mut all, run.scopes.iter().any(|scope| scope.is_left_out));
    apply_baselines(&files, environments, &mut all)?;
    for (checked, settings) in all.iter_mut().zip(environments) {
        checked.hidden = checked
            .findings
            .extract_if(.., |finding| finding.severity < settings.min_severity)
            .collect();
        rules::arrange(&mut checked.findings);
    }
    Ok(all)
}

/// What a remote chart's own template gets wrong, and that stops no pod, is not the user's to mend.
fn quieten_upstream(checked: &mut Checked, settings: &Settings) {
    let Checked { findings, hidden, project, .. } = checked;
    let is_upstream = |finding: &&mut Finding| {
        let file = finding.place().file;
        finding.severity == Severity::Warning
            && finding.category == Category::Ineffective
            && !settings.policy.severities.contains_key(finding.rule.id)
            && project.sources.name(file).contains("templates/")
            && is_in_chart_copy(file, &project.render_output)
    };
    let upstream = findings.iter_mut().filter(is_upstream).collect_vec();
    if upstream.is_empty() {
        return;
    }
    for finding in upstream {
        finding.set_severity(Severity::Note);
    }
    hidden.extend(findings.extract_if(.., |finding| finding.severity < settings.min_severity));
    rules::rearrange(findings);
    rules::fold_same_line(findings);
}

/// The edits are those of the text that was judged, which may be rendered.
pub(super) fn attach_fixes(settings: &Settings, checked: &mut Checked) {
    let mut findings = std::mem::take(&mut checked.findings);
    let owners = findings.iter().map(|finding| checked.owner_of(finding.object.file)).collect_vec();
    for (position, (project, simulated)) in checked.projects().enumerate() {
        if !owners.contains(&position) {
            continue;
        }
        let simulation = simulated.whole(project);
        let context = RuleContext::new(&settings.project, project, &simulation);
        let mut fixer = Fixer::new(&context);
        if checked.others.is_empty() {
            fixer.attach_all(&mut findings);
            break;
        }
        for index in owners.iter().positions(|&owner| owner == position) {
            let finding = &mut findings[index];
            fixer.attach_all(std::slice::from_mut(finding));
            // Reports know only the first simulation.
            if position > 0 {
                finding.subject_index = None;
            }
        }
    }
    checked.findings = findings;
}

/// A suppression in a shared file may be idle in one environment or overlay, and at work in
/// another.
fn drop_suppressions_used_elsewhere(all: &mut [Checked], has_unseen_environments: bool) {
    let is_one_project = all.len() == 1 && all[0].others.is_empty();
    let at_work: FxHashSet<&str> =
        all.iter().flat_map(|checked| &checked.suppressed).map(|finding| finding.rule.id).collect();
    for Checked { findings, project, .. } in all {
        findings.retain(|finding| {
            if finding.rule.id != unused_suppression::RULE.id {
                return true;
            }
            let Some(rule) = find_rule(&project.sources.text(finding.place())) else { return true };
            let is_used_elsewhere = !is_one_project && at_work.contains(rule.id);
            !has_unseen_environments && !is_used_elsewhere
        });
    }
}

fn apply_baselines(
    system: &dyn System,
    environments: &[&Settings],
    all: &mut [Checked],
) -> Result<(), SessionError> {
    if let BaselineUse::Write(path) = &environments[0].baseline {
        if all.iter().any(|checked| checked.project.admission.inventory.is_cut_off) {
            return Err(SessionError::BaselineOfCutOffDump);
        }
        let mut baseline = Baseline::renewing(
            system,
            path,
            &all.iter().map(|checked| checked.environment.as_deref()).collect_vec(),
        );
        for checked in all.iter() {
            baseline.record(
                checked.environment.as_deref(),
                &checked.findings,
                &checked.project.sources,
            );
        }
        baseline.write(system)?;
    }

    let mut matched = FxHashSet::default();
    for (checked, settings) in all.iter_mut().zip(environments) {
        let (BaselineUse::Read(path) | BaselineUse::Write(path)) = &settings.baseline else {
            continue;
        };
        let applied = Baseline::read(system, path)?.apply(
            checked.environment.as_deref(),
            &mut checked.findings,
            &checked.project.sources,
        );
        checked.baselined = applied.known;
        // What the base revision has too was taken out before, and is not gone.
        checked.stale = if checked.comparison.is_none() { applied.stale } else { Vec::new() };
        matched.extend(applied.matched);
    }

    if all.len() > 1 {
        for checked in all {
            checked.stale.retain(|entry| !matched.contains(entry));
        }
    }
    Ok(())
}
