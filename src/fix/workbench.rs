//! What every search for a fix shares: a copy of the cluster to try things on, and the effort left.

use crate::change::{
    Applied, ClusterChange, Effort, EvaluateOptions, Found, Goal, InitialState, Proposer, evaluate,
    search,
};
use crate::rules::RuleContext;
use crate::simulation::ClusterState;

/// Trials cost more the more nodes there are, so a large cluster affords few.
const NODE_TRIALS: usize = 30_000;
const FEWEST_TRIALS: usize = 16;
/// For the changes on the cluster's side: in all, or for each subject when thorough.
const JUDGEMENTS: usize = 6_000_000;
/// Whole reruns cost more for each subject, so a long list of findings cannot all have them.
const RERUNS: usize = 600_000;

/// How far fixes are searched for and checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thoroughness {
    /// One bounded effort for all findings. Other workloads are simulated only if that is cheap.
    Affordable,
    /// A bounded effort for each finding. The caller simulates everything before it keeps a fix.
    Provisional,
    /// A bounded effort for each finding, and each fix that is shown is simulated with everything.
    Everyone,
}

pub struct Workbench<'a> {
    pub context: &'a RuleContext<'a>,
    pub initial: &'a InitialState<'a>,
    pub thoroughness: Thoroughness,
    pub effort: Effort,
    pub has_terminating_pods: bool,
    /// Made when first needed, since most runs have nothing to fix.
    state: Option<ClusterState>,
}

impl<'a> Workbench<'a> {
    pub fn new(context: &'a RuleContext<'a>, thoroughness: Thoroughness) -> Workbench<'a> {
        let nodes = context.simulation.state.cluster.node_ids().count();
        let trials = match thoroughness {
            Thoroughness::Affordable => (NODE_TRIALS / nodes.max(1)).max(FEWEST_TRIALS),
            Thoroughness::Provisional | Thoroughness::Everyone => usize::MAX,
        };
        let pods = &context.simulation.admission.inventory.pods;
        Workbench {
            context,
            has_terminating_pods: pods.iter().any(|pod| pod.meta.is_terminating),
            initial: &context.initial,
            thoroughness,
            effort: Effort { trials, judgements: JUDGEMENTS, reruns: RERUNS },
            state: None,
        }
    }

    /// To be called before each subject's changes on the cluster's side.
    pub fn renew_judgements(&mut self) {
        if self.thoroughness != Thoroughness::Affordable {
            self.effort.judgements = JUDGEMENTS;
        }
    }

    /// Searches for edits. They are paid for in trials, of which one search takes only so many.
    pub fn search_edits<P: Proposer>(
        &mut self,
        subject: usize,
        proposer: &mut P,
    ) -> Vec<Found<P::Plan>> {
        const MOST_TRIALS: usize = 48;
        let mut effort = Effort { trials: MOST_TRIALS, judgements: usize::MAX, ..self.effort };
        let goal = Goal::Healthy(subject);
        let result = search(self.initial, self.state(), goal, proposer, &mut effort);
        self.effort.trials = self.effort.trials.saturating_sub(MOST_TRIALS - effort.trials);
        self.effort.reruns = effort.reruns;
        result.found
    }

    /// Searches for the best change on the cluster's side. That is paid for in judgements.
    pub fn search_cluster<P: Proposer>(
        &mut self,
        goal: Goal<'_>,
        proposer: &mut P,
    ) -> Option<Found<P::Plan>> {
        // Each trial makes up for what the last one's packing left out.
        const MOST_TRIALS: usize = 6;
        let mut effort = Effort { trials: MOST_TRIALS, ..self.effort };
        let result = search(self.initial, self.state(), goal, proposer, &mut effort);
        self.effort.judgements = effort.judgements;
        result.found.into_iter().next()
    }

    /// Evaluates changes among which a manifest is applied.
    pub fn apply(&mut self, changes: &[ClusterChange]) -> Option<Applied> {
        let mut options = EvaluateOptions::default();
        options.must_cover_everyone = self.thoroughness == Thoroughness::Everyone;
        let mut effort = self.effort;
        let evaluation = evaluate(self.initial, self.state(), changes, options, &mut effort);
        self.effort = Effort { judgements: self.effort.judgements, ..effort };
        evaluation.applied
    }

    fn state(&mut self) -> &mut ClusterState {
        let state = self.state.get_or_insert_with(|| self.context.simulation.state.clone());
        // Nothing that was done before counts towards the next search.
        state.take_judgements();
        state
    }
}
