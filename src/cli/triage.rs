//! Sorts the findings of `check` into those to report and those that the team has already dealt with.

use super::invocation::Invocation;
use super::{Error, tell};
use crate::baseline::Baseline;
use crate::explanation::text::count;
use crate::rules::{Analysis, Finding};
use crate::suppression;

/// How many findings were taken out that would otherwise have been shown.
pub struct Excused {
    pub suppressed: usize,
    pub baselined: usize,
}

pub fn excuse(
    invocation: &Invocation<'_>,
    analysis: &Analysis<'_>,
    findings: &mut Vec<Finding>,
) -> Result<Excused, Error> {
    let suppressed = suppression::apply(&invocation.policy, analysis, findings);
    let baseline = baseline(invocation, analysis, findings)?;
    let baselined = baseline.map(|baseline| baseline.apply(findings, &analysis.project.sources)).unwrap_or_default();
    let visible =
        |findings: &[Finding]| findings.iter().filter(|each| each.severity >= invocation.min_severity).count();
    Ok(Excused { suppressed: visible(&suppressed), baselined: visible(&baselined) })
}

fn baseline(
    invocation: &Invocation<'_>,
    analysis: &Analysis<'_>,
    findings: &[Finding],
) -> Result<Option<Baseline>, Error> {
    let Some(path) = &invocation.options.write_baseline else {
        return Ok(invocation.baseline.as_deref().map(Baseline::read).transpose()?);
    };
    if analysis.project.admission.inventory.is_cut_off {
        return Err(Error::Usage("the cluster dump is cut off or damaged, so no baseline was written".into()));
    }
    let baseline = Baseline::of(path, findings, &analysis.project.sources);
    baseline.write()?;
    tell(&format!("wrote {} to {}", count(findings.len(), "finding"), path.display()));
    Ok(Some(baseline))
}
