use super::prelude::*;

pub static RULE: Rule = Rule {
    id: "scheduling-gated",
    category: Category::Pending,
    severity: Severity::Note,
    summary: "The pod waits on a scheduling gate, on purpose.",
    details: "
The scheduler does not look at a pod until its `schedulingGates` are gone. Some controller, such as a job queue, is
expected to remove them. Until then the pod counts as not placed.
",
    bad: Example::PodSpec(
        1,
        "
schedulingGates: [{name: example.com/queue}]
",
    ),
    good: Example::PodSpec(
        1,
        "
schedulingGates: []
",
    ),
    check: Check::Outcome(check),
};

fn check(case: &Case<'_>) -> Option<Finding> {
    let Obstacle::Gated(pod) = case.outcome.obstacle.as_ref()? else { return None };
    let finding = case.finding(&RULE, format!(" waits on scheduling gate {}", pod.spec.gates.iter().join(", ")));
    Some(
        finding
            .mark(pod.spec.gates.first()?.span, "not scheduled until this is removed")
            .help("if it waits too long, check the controller that owns the gate"),
    )
}
