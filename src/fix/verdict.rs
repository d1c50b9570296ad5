//! Judges and describes what a trial led to.

use itertools::Itertools;

use crate::explanation::text;
use crate::simulation::{Obstacle, Outcome, Rollout, Simulation, Verdict};

/// Whether every wanted pod runs.
pub fn is_placed(outcome: &Outcome) -> bool {
    outcome.obstacle.is_none() && outcome.no_target.is_none() && outcome.placed >= outcome.wanted
}

pub fn is_cured(outcome: &Outcome) -> bool {
    is_placed(outcome) && outcome.deadlock().is_none()
}

/// Whether `after` is as good as `before` in every way that makes an error.
pub fn is_no_worse(after: &Outcome, before: &Outcome) -> bool {
    is_cured(after)
        || (after.placed >= before.placed
            && (after.deadlock().is_none() || !is_cured(before))
            && is_placed(after) >= is_placed(before))
}

/// The other subjects that fare worse in `outcomes` than they did.
pub fn harm(simulation: &Simulation, index: usize, outcomes: &[Outcome]) -> Vec<String> {
    let others = simulation
        .subjects
        .iter()
        .zip(simulation.outcomes.iter().zip(outcomes))
        .enumerate()
        .filter(|&(other, _)| other != index);
    let harmed =
        others.filter_map(|(_, (subject, (before, after)))| match after.placed < before.placed.min(after.wanted) {
            true => Some(format!("pushes out {} ({} of {} then fit)", subject.id.phrase(), after.placed, after.wanted)),
            false => (is_cured(before) && after.deadlock().is_some())
                .then(|| format!("leaves no room for the rollout of {}", subject.id.phrase())),
        });
    harmed.collect()
}

/// `3 of 3 replicas then fit, and its rollout completes`.
pub fn describe(outcome: &Outcome, harm: &[String]) -> String {
    let Outcome { placed, wanted, .. } = *outcome;
    let why = |obstacle: &Obstacle| match obstacle {
        Obstacle::Refused(refusal) => {
            let node = refusal.rows.first().map(|row| format!("on {}, ", row.title)).unwrap_or_default();
            format!("{node}{}", refusal.leading_reasons().map(|reason| &reason.text).join("; "))
        }
        Obstacle::Denied(denial) => denial.message.clone(),
        Obstacle::Gated(_) => "it waits on its scheduling gate".into(),
        Obstacle::Unexplained { .. } => "its status says otherwise".into(),
    };
    let mut words = match (&outcome.obstacle, outcome.first_node) {
        (Some(obstacle), _) if wanted == 1 => format!("the pod would then not fit: {}", why(obstacle)),
        (Some(obstacle), _) => format!("then only {placed} of {wanted} replicas fit: {}", why(obstacle)),
        (None, _) if outcome.no_target.is_some() => "it then matches no node".into(),
        (None, _) if placed < wanted => "whether it then fits is unknown".into(),
        (None, Some(node)) if wanted == 1 => format!("the pod then fits on {node}"),
        (None, None) if wanted == 1 => "the pod then fits on a new node".into(),
        (None, _) => format!("then {placed} of {wanted} replicas fit"),
    };
    if is_placed(outcome) && outcome.verdict() == Verdict::Unknown {
        words += ", as far as the input shows";
    }
    match &outcome.rollout {
        Rollout::Stuck { .. } if outcome.obstacle.is_none() => {
            words += ", but that uncovers another problem: its rollout deadlocks"
        }
        Rollout::Completes if outcome.skew.is_some() => words += ", and its rollout completes, though unevenly spread",
        Rollout::Completes => words += ", and its rollout completes",
        _ => {}
    }
    let victims =
        outcome.preemptions.iter().flat_map(|each| &each.victims).map(|victim| victim.qualified_name()).collect_vec();
    let evicts = (!victims.is_empty()).then(|| format!("evicts {}", text::list(victims, 2)));
    let side_effects = evicts.iter().chain(harm).join(" and ");
    if side_effects.is_empty() { words } else { format!("{words}; but it {side_effects}") }
}
