use super::prelude::*;
use crate::rules::scheduler_status::{what_may_be_lacking, without_suffix};

pub static RULE: Rule = Rule {
    id: "unexplained-pending",
    category: Category::Pending,
    severity: Severity::Warning,
    summary: "The scheduler refused a dumped pod, and the input does not show why.",
    details: "
The pod's status says that it is unschedulable, yet by the input it fits, or cannot be judged. The status is taken
at its word, and the finding quotes it and says which objects to add to the dump.
",
    bad: Example::Manifest(
        r#"
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app
      image: web:1
      resources: {requests: {cpu: "1"}}
status:
  phase: Pending
  conditions:
    - type: PodScheduled
      status: "False"
      message: "0/5 nodes are available: 2 node(s) had untolerated taint(s), 3 Insufficient cpu."
"#,
    ),
    good: Example::Manifest(
        r#"
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: app
      image: web:1
      resources: {requests: {cpu: "8"}}
status:
  phase: Pending
  conditions:
    - type: PodScheduled
      status: "False"
      message: "0/5 nodes are available: 2 node(s) had untolerated taint(s), 3 Insufficient cpu."
"#,
    ),
    check: Check::Outcome(check),
};

fn check(case: &Case<'_>) -> Option<Finding> {
    let Obstacle::Unexplained { pod, fits_on } = case.outcome.obstacle.as_ref()? else { return None };
    let recorded = pod.scheduler_message()?;
    let (predicate, help) = if fits_on.is_empty() && !case.inventory.can_place() {
        (
            " is Pending, and the input has no nodes to explain why".into(),
            "pipe in more: kubectl get nodes,pods -A -o yaml".into(),
        )
    } else {
        let ours = format!("0/{} nodes are available: .", case.analysis.simulation.world.cluster.node_ids().count());
        let seems = if fits_on.is_empty() {
            "it cannot be judged".into()
        } else {
            format!("it fits on {}", text::list(fits_on, 3))
        };
        (
            format!(" is Pending, but its status disagrees with the input, by which {seems}"),
            what_may_be_lacking(recorded, Some(&ours)),
        )
    };
    let finding = case.finding(&RULE, predicate).mark(pod.name_span, "Pending");
    Some(Finding {
        is_pending_now: true,
        ..finding.note(format!("the scheduler said: {}", without_suffix(recorded))).help(help)
    })
}
