//! The custom resources that make pods, and where each keeps its template.

use std::sync::LazyLock;

/// Where a custom resource keeps its pod template and its replica count.
#[derive(Clone, Debug, PartialEq)]
pub struct CustomKind {
    pub group: String,
    pub kind: String,
    pub template: Vec<String>,
    /// Empty when the resource has no count; one pod is then judged.
    pub replicas: Vec<String>,
}

impl CustomKind {
    /// The paths are dotted, as in `spec.template`.
    pub fn new(group: &str, kind: &str, template: &str, replicas: &str) -> CustomKind {
        CustomKind { group: group.into(), kind: kind.into(), template: steps(template), replicas: steps(replicas) }
    }
}

pub(super) fn steps(dotted: &str) -> Vec<String> {
    dotted.split('.').filter(|step| !step.is_empty()).map(String::from).collect()
}

pub(super) static CUSTOM_KINDS: LazyLock<Vec<CustomKind>> = LazyLock::new(|| {
    let rows = [
        ("argoproj.io", "Rollout", "spec.template", "spec.replicas"),
        ("apps.openshift.io", "DeploymentConfig", "spec.template", "spec.replicas"),
        ("apps.kruise.io", "CloneSet", "spec.template", "spec.replicas"),
        ("apps.kruise.io", "StatefulSet", "spec.template", "spec.replicas"),
        ("apps.kruise.io", "DaemonSet", "spec.template", ""),
        ("apps.kruise.io", "BroadcastJob", "spec.template", ""),
        ("keda.sh", "ScaledJob", "spec.jobTargetRef.template", "spec.jobTargetRef.parallelism"),
    ];
    rows.into_iter().map(|(group, kind, template, replicas)| CustomKind::new(group, kind, template, replicas)).collect()
});
