use super::prelude::*;

pub static RULE: Rule = Rule {
    id: "pods-not-created",
    category: Category::Pending,
    severity: Severity::Error,
    summary: "Admission refuses the pods, so they never exist.",
    details: "
The workload is accepted, but its controller gets `FailedCreate`: a ResourceQuota is used up or wants a figure that
a container omits, a LimitRange forbids a request or limit, or a PriorityClass or RuntimeClass does not exist.
`kubectl get pods` shows nothing, not even a Pending pod.

A class counts as missing only when its kind was dumped, or with `--complete`.
",
    bad: Example::Manifest(
        r#"
apiVersion: v1
kind: ResourceQuota
metadata: {name: cap}
spec: {hard: {pods: "2"}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: web:1}]
"#,
    ),
    good: Example::Manifest(
        r#"
apiVersion: v1
kind: ResourceQuota
metadata: {name: cap}
spec: {hard: {pods: "4"}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: web:1}]
"#,
    ),
    check: Check::Outcome(check),
};

fn check(case: &Case<'_>) -> Option<Finding> {
    let obstacle @ Obstacle::Denied(denial) = case.outcome.obstacle.as_ref()? else { return None };
    let predicate = match case.outcome.placed {
        _ if case.subject.is_bare_pod() => format!(" is refused: {}", denial.message),
        0 => format!(" gets no pods: {}", denial.message),
        placed => format!(" gets only {placed} of {} pods: {}", case.outcome.wanted, denial.message),
    };
    Some(with_obstacle(case.finding(&RULE, predicate), obstacle, case))
}
