//! The parts of the Kubernetes 1.34 API that bear on scheduling: their fields, and the rules
//! between them.

mod affinity;
mod annotations;
mod checks;
mod cluster;
mod devices;
mod karpenter;
mod metadata;
mod operators;
mod pod;
mod queues;
mod resources;
mod rollout;
mod selectors;
mod spread;
mod taints;
mod workloads;

pub use metadata::METADATA;
pub use selectors::NODE_OPERATORS;

use super::schema::{Schema, Type};
use super::target::ValidationTarget;
use crate::yaml::syntax::Value;

/// `None` for a kind, or a version of it, that is not described here.
pub fn schema_of(target: ValidationTarget<'_>, api_version: &str) -> Option<&'static Schema> {
    let kind = match target {
        ValidationTarget::Pod => return Some(&pod::POD),
        ValidationTarget::Node => return Some(&cluster::NODE),
        ValidationTarget::Custom { .. } => return None,
        ValidationTarget::Workload { kind, .. } | ValidationTarget::Other { kind } => kind,
    };
    if api_version.starts_with("kueue.x-k8s.io/") {
        return queues::schema_of(kind);
    }
    Some(match kind {
        "CronJob" => &workloads::CRON_JOB,
        "DaemonSet" => &workloads::DAEMON_SET,
        "Deployment" => &workloads::DEPLOYMENT,
        "DeviceClass" | "ResourceClaim" | "ResourceClaimTemplate"
            if api_version != devices::API_VERSION =>
        {
            return None;
        }
        "DeviceClass" => &devices::CLASS,
        "ResourceClaim" => &devices::CLAIM,
        "ResourceClaimTemplate" => &devices::CLAIM_TEMPLATE,
        "Job" => &workloads::JOB,
        "LimitRange" => &cluster::LIMIT_RANGE,
        "NodePool" if api_version.starts_with(karpenter::GROUP) => &karpenter::NODE_POOL,
        "PersistentVolume" => &cluster::VOLUME,
        "PersistentVolumeClaim" => &cluster::CLAIM,
        "PodDisruptionBudget" => &rollout::DISRUPTION_BUDGET,
        "PriorityClass" => &cluster::PRIORITY_CLASS,
        "ReplicaSet" => &workloads::REPLICA_SET,
        "ReplicationController" => &workloads::REPLICATION_CONTROLLER,
        "ResourceQuota" => &cluster::QUOTA,
        "RuntimeClass" => &cluster::RUNTIME_CLASS,
        "Service" => &cluster::SERVICE,
        "StatefulSet" => &workloads::STATEFUL_SET,
        "StorageClass" => &cluster::STORAGE_CLASS,
        _ => return None,
    })
}

/// Some custom resources embed a bare pod spec rather than a template.
pub fn schema_of_embedded(embedded: Value<'_>) -> &'static Schema {
    if embedded.get("containers").is_set() { &pod::POD_SPEC } else { &pod::TEMPLATE }
}

/// What a custom resource must hold where it keeps this field of a pod, or a whole template.
pub fn type_of_embedded(field: Option<&str>, embedded: Value<'_>) -> Option<&'static Type> {
    static SPEC: Type = Type::Object(&pod::POD_SPEC);
    static TEMPLATE: Type = Type::Object(&pod::TEMPLATE);
    let Some(field) = field else {
        let is_bare_spec = embedded.get("containers").is_set();
        return Some(if is_bare_spec { &SPEC } else { &TEMPLATE });
    };
    let holders =
        [&pod::CONTAINER, &pod::POD_SPEC, &affinity::AFFINITY, &METADATA, &operators::SETTINGS];
    holders.iter().find_map(|schema| schema.field(field)).map(|(_, expected)| expected)
}
