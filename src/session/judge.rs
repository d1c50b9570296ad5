//! Simulates the projects of one environment, runs the rules, and gathers their findings.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::checked::Checked;
use super::settings::Settings;
use super::simulated::Simulated;
use crate::load::project::{Project, ProjectVariant};
use crate::load::render::Purpose;
use crate::rules::{self, Category, Evidence, Finding, RuleContext};
use crate::session::suppression;
use crate::simulation::simulate;

struct Judged {
    project: Project,
    simulated: Simulated,
    findings: Vec<Finding>,
    suppressed: Vec<Finding>,
}

pub fn judge(settings: &Settings, projects: Vec<Project>) -> Checked {
    let judged = projects.into_par_iter().map(|project| judge_one(settings, project));
    let mut all: Vec<Judged> = judged.collect();
    let Judged { project, simulated, mut findings, mut suppressed } = all.remove(0);

    // An object that the overlays share is at fault only if it is so beside each of them.
    for other in all.iter().filter(|other| other.project.variant != ProjectVariant::StandIns) {
        let key = |finding: &Finding| (finding.rule.id, finding.object);
        let theirs: FxHashSet<_> = other.findings.iter().map(key).collect();
        findings.retain(|finding| {
            finding.subject_index.is_none()
                || project.own_files.contains(&finding.object.file)
                || theirs.contains(&key(finding))
        });
    }

    let mut others = Vec::new();
    for other in all {
        let is_own = |finding: &Finding| other.project.own_files.contains(&finding.object.file);
        let is_listed = |finding: &Finding| {
            finding.category == Category::Unchecked || finding.subject.is_none()
        };
        findings.extend(
            other.findings.into_iter().filter(|finding| is_own(finding) && !is_listed(finding)),
        );
        suppressed.extend(other.suppressed.into_iter().filter(is_own));
        others.push((other.project, other.simulated));
    }
    rules::drop_repeats(&mut findings);
    Checked {
        environment: settings.environment.clone(),
        is_remainder: !settings.project.remainder_of.is_empty(),
        project,
        simulated,
        others,
        findings,
        hidden: Vec::new(),
        suppressed,
        baselined: Vec::new(),
        stale: Vec::new(),
        comparison: None,
    }
}

fn judge_one(settings: &Settings, project: Project) -> Judged {
    let simulation = simulate(project.simulation_input());
    let context = RuleContext::new(&settings.project, &project, &simulation);
    let mut findings = rules::check(&context);
    findings.retain(|finding| {
        let is_of_stand_in = project
            .rendering(finding.object.file)
            .is_some_and(|rendering| rendering.purpose == Purpose::Linted);
        // A remote chart's pods, labels and replicas are unknown.
        !is_of_stand_in
            || finding.category == Category::Invalid
            || finding.rule.traits.evidence == Evidence::Field
    });
    let suppressed = suppression::apply(&settings.policy, &context, &mut findings);
    drop(context);
    let mut simulated = Simulated::Whole(simulation.into());
    if !project.is_first {
        simulated.shrink();
    }
    Judged { project, simulated, findings, suppressed }
}
