use super::prelude::*;
use crate::model::{Phase, Waiting};

pub static RULE: Rule = Rule {
    id: "scheduled-but-not-started",
    category: Category::Pending,
    severity: Severity::Error,
    summary: "A Pending pod has a node, so placement is not the cause.",
    details: "
Pending also covers the time between scheduling and the first container starting. The finding quotes the container's
waiting reason, such as a failed image pull or a missing ConfigMap, and says where to look. Plain
`ContainerCreating`, or an init container that is running, is only a note.
",
    bad: Example::Manifest(
        "
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: worker-a
  containers: [{name: app, image: web:1}]
status:
  phase: Pending
  containerStatuses:
    - name: app
      state: {waiting: {reason: ImagePullBackOff, message: Back-off pulling image web:1}}
",
    ),
    good: Example::Manifest(
        "
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: worker-a
  containers: [{name: app, image: web:1}]
status: {phase: Running}
",
    ),
    check: Check::Outcome(check),
};

/// Reasons that every pod passes through.
fn is_normal(waiting: &Waiting) -> bool {
    matches!(waiting.reason.as_str(), "" | "ContainerCreating" | "PodInitializing" | "Running")
}

fn check(case: &Case<'_>) -> Option<Finding> {
    let objects = case
        .subject
        .existing
        .iter()
        .filter_map(|each| each.pod.object.as_deref())
        .filter(|object| !object.meta.is_context);
    let stalled = objects
        .filter(|object| object.status.phase.item == Phase::Pending && object.spec.node_name.is_some())
        .collect_vec();
    let pod = stalled.iter().min_by_key(|object| object.status.waiting.iter().all(is_normal))?;
    let waiting = pod.status.waiting.iter().min_by_key(|each| (is_normal(each), each.reason.item == "PodInitializing"));
    let (node, id) = (pod.spec.node_name?, pod.meta.id);
    let target = format!("-n {} {}", text::shell_word(&id.namespace), text::shell_word(&id.name));
    let state = match waiting {
        None => "its kubelet has not reported on it yet".into(),
        Some(waiting) if waiting.reason.item == "Running" => {
            format!("container {} is still running its start-up", waiting.container)
        }
        Some(waiting) => format!("container {} is in {}", waiting.container, waiting.reason),
    };
    let help = match waiting.map_or("", |waiting| waiting.reason.as_str()) {
        "ErrImagePull" | "ImagePullBackOff" | "InvalidImageName" | "ErrImageNeverPull" => {
            format!(
                "check the image's name and tag, imagePullSecrets, and the node's access to the registry: kubectl describe pod {target}"
            )
        }
        "CreateContainerConfigError" => {
            format!("check that each ConfigMap, Secret and key that it uses exists: kubectl describe pod {target}")
        }
        "CrashLoopBackOff" | "Error" | "OOMKilled" | "Running" => {
            format!("read the init container's log: kubectl logs {target} -c {}", text::shell_word(&waiting?.container))
        }
        _ => format!(
            "if this lasts, look for FailedMount or FailedCreatePodSandBox events: kubectl describe pod {target}"
        ),
    };
    let mut finding = case
        .finding(&RULE, format!(" is Pending but already on {node}, so placement is not the cause: {state}"))
        .mark(waiting.map_or(pod.status.phase.span, |waiting| waiting.reason.span), format!("pod {}", id.name))
        .help(help);
    finding.notes.extend(
        waiting.filter(|each| !each.message.is_empty()).map(|each| format!("the kubelet says: {}", each.message)),
    );
    finding
        .notes
        .extend((stalled.len() > 1).then(|| format!("{} of its pods have a node and have not started", stalled.len())));
    let severity = if waiting.is_none_or(is_normal) { Severity::Note } else { Severity::Error };
    Some(Finding { is_pending_now: severity == Severity::Error, ..finding.with_severity(severity) })
}
