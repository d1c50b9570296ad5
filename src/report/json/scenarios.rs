//! The documents of `schedlint what-if` and `schedlint matrix`.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{VERSION, node_groups, object, strings};
use crate::report::doubts;
use crate::simulation::what_if::Impact;
use crate::simulation::{Matrix, Obstacle, Outcome, Simulation, Subject};
use crate::source::Sources;

/// Lists the workloads that a scenario leaves alone too, unless that would make the document huge.
pub fn what_if(
    scenarios: &[(&str, Vec<&Impact>)],
    simulation: &Simulation,
    reports_all: bool,
    sources: &Sources,
) -> Value {
    const MOST_ENTRIES: usize = 50_000;
    let subjects = &simulation.subjects;
    let listed = (0..subjects.len()).filter(|&index| {
        (reports_all || subjects[index].is_reported()) && subjects.len() * scenarios.len() <= MOST_ENTRIES
    });
    let untouched = listed.map(|subject| {
        let Outcome { wanted, placed, .. } = simulation.outcomes[subject];
        Impact { subject, wanted, before: placed, placed, ..Impact::default() }
    });
    let untouched = untouched.collect_vec();
    let workload = |impact: &Impact| {
        let refusal = impact.obstacle.as_ref().or(impact.stranded.as_ref()).and_then(Obstacle::refusal);
        object([
            ("id", subjects[impact.subject].id.to_string().into()),
            ("wanted", impact.wanted.into()),
            ("displaced", impact.displaced.into()),
            ("placed", impact.placed.into()),
            ("placed_before", impact.before.into()),
            ("let_in", impact.let_in.into()),
            ("could_not_return", impact.stranded.is_some().into()),
            ("evicted_after_seconds", impact.delay_seconds.into()),
            (
                "unknown",
                (!impact.doubts.is_empty())
                    .then(|| strings(impact.doubts.iter().map(doubts::describe).unique()))
                    .into(),
            ),
            ("node_groups", refusal.map(|refusal| node_groups(sources, refusal)).into()),
        ])
    };
    let scenarios = scenarios.iter().map(|(name, impacts)| {
        let all = impacts.iter().copied().merge_by(&untouched, |first, second| first.subject <= second.subject);
        object([
            ("name", (*name).into()),
            ("workloads", all.dedup_by(|first, second| first.subject == second.subject).map(workload).collect()),
        ])
    });
    object([("version", VERSION.into()), ("scenarios", scenarios.collect())])
}

pub fn matrix(matrix: &Matrix, subjects: &[Subject]) -> Value {
    let groups = matrix.columns.iter().map(|column| json!({"title": column.title, "nodes": strings(&column.names)}));
    let workloads = matrix.rows.iter().map(|row| {
        let cells = row.cells.iter().map(|cell| {
            json!({"feasible": cell.feasible, "plugins": strings(cell.rejections.iter().map(|rejection| rejection.plugin()).unique())})
        });
        let unknown = (!row.doubts.is_empty()).then(|| strings(row.doubts.iter().map(doubts::describe).unique()));
        object([("id", subjects[row.subject].id.to_string().into()), ("cells", cells.collect()), ("unknown", unknown.into())])
    });
    object([("version", VERSION.into()), ("groups", groups.collect()), ("workloads", workloads.collect())])
}
