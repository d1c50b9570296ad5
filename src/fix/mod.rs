//! Turns findings into corrections, and shows only those that have been applied to the text, read again and simulated.

mod changes;
mod claim_remedies;
mod neighbour_remedies;
mod node_remedies;
mod pod_remedies;
mod remedy;
mod rollout_remedies;
mod search;
mod trial;
mod verdict;

use crate::rules::{Analysis, Category, Finding, Fix};
use crate::simulation::World;
use trial::{Scope, TrialRunner};

pub use verdict::setback;

/// Trials cost more the more nodes there are, so a large cluster affords few; `explain --for` searches on demand.
const NODE_TRIALS: usize = 30_000;
const FEWEST_TRIALS: usize = 16;

pub struct Fixer<'a> {
    analysis: &'a Analysis<'a>,
    /// A copy of the settled cluster to try things on, made when first needed.
    world: Option<World>,
    trials_left: usize,
    scope: Scope,
}

impl<'a> Fixer<'a> {
    /// Spends a bounded effort in all.
    pub fn new(analysis: &'a Analysis<'a>) -> Fixer<'a> {
        let nodes = analysis.simulation.world.cluster.node_ids().count();
        Fixer {
            analysis,
            world: None,
            trials_left: (NODE_TRIALS / nodes.max(1)).max(FEWEST_TRIALS),
            scope: Scope::Affordable,
        }
    }

    /// Spends a bounded effort on each finding, however many there are, and simulates each fix whole.
    pub fn thorough(analysis: &'a Analysis<'a>) -> Fixer<'a> {
        Fixer { trials_left: usize::MAX, scope: Scope::Everyone, ..Fixer::new(analysis) }
    }

    /// Gives the findings their checked fixes, in order, for as long as the effort lasts.
    pub fn attach_all(&mut self, findings: &mut [Finding]) {
        for finding in findings.iter_mut().filter(|finding| finding.part_of.is_none()) {
            self.attach(finding);
        }
    }

    pub fn attach(&mut self, finding: &mut Finding) {
        let simulation = self.analysis.simulation;
        let subject = finding
            .subject_index
            .or_else(|| simulation.subjects.iter().position(|each| each.meta().span == finding.object));
        let is_trouble = finding.category == Category::Pending
            && subject.is_some_and(|index| search::is_worthwhile(simulation, index));
        if let Some(repair) = &finding.repair {
            finding.fixes.extend(self.runner(subject, |runner| runner.check_repair(finding.object, repair)));
        } else if let Some(proposal) = finding.proposal.as_ref().filter(|_| self.trials_left > 0) {
            finding.fixes.extend(self.runner(subject, |runner| search::check_proposal(runner, proposal)));
        } else if is_trouble && CURABLE_RULES.contains(&finding.rule.id) {
            match subject.and_then(|index| self.cures(index)) {
                None => finding.notes.push(format!(
                    "to search for a fix, run: schedlint explain --for {}",
                    finding.subject.unwrap_or_default()
                )),
                Some(none) if none.is_empty() => {
                    finding.notes.push("no fix found: no small edit or node command that was tried cures this".into())
                }
                Some(fixes) => finding.fixes = fixes,
            }
        }
    }

    /// The best cures for a subject that is Pending, short of replicas or stuck in its rollout.
    /// `None` once the effort is spent.
    pub fn cures(&mut self, index: usize) -> Option<Vec<Fix>> {
        let scope = self.scope;
        let is_worthwhile = search::is_worthwhile(self.analysis.simulation, index);
        (self.trials_left > 0).then(|| {
            if is_worthwhile { self.runner(Some(index), |runner| search::cures(runner, scope)) } else { Vec::new() }
        })
    }

    fn runner<T>(&mut self, subject: Option<usize>, work: impl FnOnce(&mut TrialRunner<'_>) -> T) -> T {
        let mut runner =
            TrialRunner { analysis: self.analysis, world: &mut self.world, subject, scope: self.scope, trials: 0 };
        let result = work(&mut runner);
        self.trials_left = self.trials_left.saturating_sub(runner.trials);
        result
    }
}

const CURABLE_RULES: [&str; 4] =
    ["unschedulable", "replicas-do-not-fit", "rollout-deadlock", "daemonset-matches-no-node"];
