//! Loads, simulates, runs the rules, and sets aside what the team has dealt with.

use super::error::Error;
use super::settings::{BaselineUse, Settings};
use crate::baseline::{Applied, Baseline};
use crate::fix::Fixer;
use crate::project::Project;
use crate::rules::{self, Analysis, Finding};
use crate::simulation::{Simulation, simulate};
use crate::source::Files;
use crate::suppression;

pub struct Checked {
    pub project: Project,
    pub simulation: Simulation,
    /// Those at or above the chosen severity, in reading order.
    pub findings: Vec<Finding>,
    /// Those below it.
    pub hidden: Vec<Finding>,
    /// What comments, annotations and the configuration took out.
    pub suppressed: Vec<Finding>,
    pub baselined: Vec<Finding>,
    /// The baseline's entries that match nothing any more, in words.
    pub stale: Vec<String>,
}

/// The findings, each with the fixes that a bounded search finds.
pub fn check(settings: &Settings, files: &Files) -> Result<Checked, Error> {
    let mut checked = without_fixes(settings, files)?;
    let analysis = Analysis::new(&settings.project, &checked.project, &checked.simulation);
    Fixer::new(&analysis).attach_all(&mut checked.findings);
    Ok(checked)
}

pub(super) fn without_fixes(settings: &Settings, files: &Files) -> Result<Checked, Error> {
    let project = Project::load(&settings.project, files)?;
    let simulation = simulate(project.stage());
    let analysis = Analysis::new(&settings.project, &project, &simulation);
    let mut findings = rules::check(&analysis);
    let suppressed = suppression::apply(&settings.policy, &analysis, &mut findings);
    rules::drop_repeats(&mut findings);
    let Applied { known: baselined, stale } = match baseline(settings, &project, &findings)? {
        Some(baseline) => baseline.apply(&mut findings, &project.sources),
        None => Applied::default(),
    };
    let hidden = findings.extract_if(.., |finding| finding.severity < settings.min_severity).collect();
    rules::arrange(&mut findings);
    Ok(Checked { project, simulation, findings, hidden, suppressed, baselined, stale })
}

fn baseline(settings: &Settings, project: &Project, findings: &[Finding]) -> Result<Option<Baseline>, Error> {
    match &settings.baseline {
        BaselineUse::None => Ok(None),
        BaselineUse::Read(path) => Ok(Some(Baseline::read(path)?)),
        BaselineUse::Write(_) if project.admission.inventory.is_cut_off => Err(Error::BaselineOfCutOffDump),
        BaselineUse::Write(path) => {
            let baseline = Baseline::of(path, findings, &project.sources);
            baseline.write()?;
            Ok(Some(baseline))
        }
    }
}
