//! Names that Kubernetes and its platforms give a meaning to.

use std::sync::LazyLock;

use super::knowledge;
use super::spanned::Name;

pub static CPU: LazyLock<Name> = LazyLock::new(|| "cpu".into());
pub static MEMORY: LazyLock<Name> = LazyLock::new(|| "memory".into());
pub static PODS: LazyLock<Name> = LazyLock::new(|| "pods".into());

/// The two fields of every affinity.
pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const OS: &str = "kubernetes.io/os";
pub const ARCH: &str = "kubernetes.io/arch";
pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const REGION: &str = "topology.kubernetes.io/region";
pub const INSTANCE_TYPE: &str = "node.kubernetes.io/instance-type";
pub const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";
pub const MASTER: &str = "node-role.kubernetes.io/master";
pub const KARPENTER_POOL: &str = "karpenter.sh/nodepool";
pub const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";
pub const POD_TEMPLATE_HASH: &str = "pod-template-hash";
pub const CONTROLLER_REVISION_HASH: &str = "controller-revision-hash";
pub const IGNORE_ANNOTATION: &str = "schedlint/ignore";
/// What a snapshot writes in place of a value, such as a uid, of which only the presence counts.
pub const OMITTED: &str = "omitted-from-snapshot";

/// The fields of a pod's `affinity`.
pub const AFFINITIES: [&str; 3] = ["nodeAffinity", "podAffinity", "podAntiAffinity"];

pub const NOT_READY_TAINT: &str = "node.kubernetes.io/not-ready";
pub const UNREACHABLE_TAINT: &str = "node.kubernetes.io/unreachable";
pub const UNSCHEDULABLE_TAINT: &str = "node.kubernetes.io/unschedulable";

/// Deprecated node labels and what replaced them.
pub const RENAMED_LABELS: [(&str, &str); 6] = [
    ("beta.kubernetes.io/os", OS),
    ("beta.kubernetes.io/arch", ARCH),
    ("beta.kubernetes.io/instance-type", INSTANCE_TYPE),
    ("failure-domain.beta.kubernetes.io/zone", ZONE),
    ("failure-domain.beta.kubernetes.io/region", REGION),
    (MASTER, CONTROL_PLANE),
];

/// Stands for a pool's name on the command line, whichever label holds that.
pub const POOL_SHORTHAND: &str = "pool";

/// The label that names a node's pool, on each platform.
pub const POOL_KEYS: [&str; 12] = [
    KARPENTER_POOL,
    "eks.amazonaws.com/nodegroup",
    "cloud.google.com/gke-nodepool",
    "kubernetes.azure.com/agentpool",
    "agentpool",
    "alpha.eksctl.io/nodegroup-name",
    "kops.k8s.io/instancegroup",
    "doks.digitalocean.com/node-pool",
    "lke.linode.com/pool-id",
    "k8s.scaleway.com/pool-name",
    "worker.gardener.cloud/pool",
    "ibm-cloud.kubernetes.io/worker-pool-name",
];

/// Whether the user chooses this label's values, to tell one pool from another.
pub fn names_pools(key: &str) -> bool {
    POOL_KEYS.contains(&key) || !is_platform_key(key)
}

pub fn modern_label(key: &str) -> Option<&'static str> {
    RENAMED_LABELS.iter().find(|(old, _)| *old == key).map(|&(_, new)| new)
}

pub fn is_control_plane_key(key: &str) -> bool {
    key == CONTROL_PLANE || key == MASTER
}

/// Resources such as `nvidia.com/gpu`, which only some nodes have.
pub fn is_extended_resource(resource: &str) -> bool {
    resource.contains('/') && !resource.contains("kubernetes.io/")
}

/// For a taint that reports a node's state, what puts the node right. Tolerating such a taint is
/// never the cure.
pub fn lifecycle_repair(taint_key: &str) -> Option<&'static str> {
    let known = knowledge::taint(taint_key)?;
    known.state?;
    Some(&known.advice)
}

/// Taint keys that Kubernetes itself manages, and that portable manifests tolerate just in case.
pub fn is_built_in_taint(key: &str) -> bool {
    lifecycle_repair(key).is_some()
        || key == "CriticalAddonsOnly"
        || ["node-role.kubernetes.io/", "node.kubernetes.io/", "node.alpha.kubernetes.io/"]
            .iter()
            .any(|prefix| key.starts_with(prefix))
}

/// Keys that Kubernetes or a cloud manages, and uses as a label in one place and as a taint in
/// another.
pub fn is_platform_key(key: &str) -> bool {
    const DOMAINS: [&str; 7] = [
        "kubernetes.io",
        "k8s.io",
        "cloud.google.com",
        "kubernetes.azure.com",
        "eks.amazonaws.com",
        "karpenter.sh",
        "nvidia.com",
    ];
    is_built_in_taint(key)
        || key.split_once('/').is_some_and(|(prefix, _)| {
            DOMAINS
                .iter()
                .any(|domain| prefix == *domain || prefix.ends_with(&format!(".{domain}")))
        })
}

/// The labels that Kubernetes itself puts on nodes.
pub const STANDARD_NODE_LABELS: [&str; 6] = [HOSTNAME, ZONE, REGION, OS, ARCH, INSTANCE_TYPE];

/// Every value that a kubelet can report for this label, if it is the operating system's or the
/// architecture's.
pub fn platform_values(key: &str) -> Option<&'static [&'static str]> {
    match modern_label(key).unwrap_or(key) {
        OS => Some(&["linux", "windows"]),
        ARCH => Some(&[
            "amd64", "arm64", "arm", "386", "ppc64le", "s390x", "riscv64", "loong64", "mips64le",
        ]),
        _ => None,
    }
}

/// The fields that users set in order to place pods, under the names that charts and operators pass
/// through.
pub const SCHEDULING_FIELDS: [&str; 5] =
    ["nodeSelector", "tolerations", "affinity", "topologySpreadConstraints", "resources"];

/// The names of schedulers that are programs of their own, and no profiles of kube-scheduler.
pub const OWN_SCHEDULERS: [&str; 4] = ["volcano", "yunikorn", "kai-scheduler", "runai-scheduler"];

/// Whether a controller gives each pod, or each revision, a value of its own for this label.
pub fn is_set_by_controller(key: &str) -> bool {
    key.ends_with("/pod-name") || key.ends_with("-index") || key.ends_with("-hash")
}

/// The kubelet sets these from the machine itself, so no label makes a node into another.
pub fn is_machine_fact(key: &str) -> bool {
    [OS, ARCH].contains(&modern_label(key).unwrap_or(key))
}
