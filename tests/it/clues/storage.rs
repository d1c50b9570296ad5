//! Claims, volumes and quotas, set against the others of their kind.

use serde_json::{Value, json};

use super::{claim, event, merged, mounting, node, object, pod, prose, refused, running, waiting};
use crate::repository::assert_has;

fn volume(name: &str, size: &str, spec: Value) -> Value {
    let usual = json!({"capacity": {"storage": size}, "accessModes": ["ReadWriteOnce"]});
    object("v1", "PersistentVolume", name, json!({"spec": merged(usual, spec)}))
}

fn bound_to(volume: &str) -> Value {
    json!({"spec": {"volumeName": volume}, "status": {"phase": "Bound"}})
}

#[test]
fn a_small_claim_that_took_the_large_volume_is_named() {
    let large = json!({"spec": {"resources": {"requests": {"storage": "9Gi"}}}});
    let out = prose(&[
        node("a", json!({})),
        volume("big", "9Gi", json!({"claimRef": {"namespace": "shop", "name": "logs"}})),
        volume("small", "1Gi", json!({})),
        claim("logs", bound_to("big")),
        claim("data", large),
        pod("db-0", "StatefulSet", refused("no", mounting("data"))),
    ]);
    assert_has(&out, "claim logs took big, though small would hold it");
}

#[test]
fn a_shared_claim_is_not_moved_to_a_class_of_disks() {
    let with_mode = |mode: &str| {
        let spec = json!({"storageClassName": "shared", "accessModes": [mode]});
        let class =
            json!({"provisioner": "ebs.csi.aws.com", "volumeBindingMode": "WaitForFirstConsumer"});
        prose(&[
            node("a", json!({})),
            object("storage.k8s.io/v1", "StorageClass", "gp3", class),
            claim("data", json!({"spec": spec})),
            pod("web-1", "ReplicaSet", refused("no", mounting("data"))),
        ])
    };
    assert_has(&with_mode("ReadWriteOnce"), "fix: recreate claim data");
    assert!(!with_mode("ReadWriteMany").contains("fix:"));
}

#[test]
fn a_node_with_many_volumes_may_be_why_another_does_not_attach() {
    let beside = |count: usize| {
        let mut objects = vec![
            node("a", json!({})),
            pod("new-1", "ReplicaSet", waiting("a", "Pending", "ContainerCreating")),
            event("Pod", "new-1", "FailedAttachVolume", "still attaching"),
        ];
        for index in 0..count {
            let name = format!("db-{index}");
            let disk = json!({"csi": {"driver": "disk.example.com", "volumeHandle": name}});
            objects.push(volume(&name, "1Gi", disk));
            objects.push(claim(&name, bound_to(&name)));
            objects.push(pod(
                &name,
                "StatefulSet",
                merged(running("a"), json!({"spec": mounting(&name)})),
            ));
        }
        prose(&objects)
    };
    assert_has(&beside(15), "a has 15 volumes already");
    assert!(!beside(3).contains("volumes already"));
}

#[test]
fn a_quota_for_pods_without_requests_asks_for_requests() {
    let message = "pods \"web-x\" is forbidden: exceeded quota: lazy, requested: pods=1, used: \
                   pods=0, limited: pods=0";
    let quota = json!({"spec": {"hard": {"pods": 0}, "scopes": ["BestEffort"]}});
    let out = prose(&[
        node("a", json!({})),
        pod("other-1", "ReplicaSet", running("a")),
        object("v1", "ResourceQuota", "lazy", quota),
        super::workload("StatefulSet", "web", json!({})),
        event("StatefulSet", "web", "FailedCreate", message),
    ]);
    assert_has(&out, "give the pod's containers requests");
}

#[test]
fn an_operators_pod_is_deleted_when_its_own_claim_is_gone() {
    let out = prose(&[
        node("a", json!({})),
        claim("other", json!({})),
        pod("pg-3", "Database", refused("no", mounting("pg-3-wal"))),
    ]);
    assert_has(&out, "Database pg makes both");
    assert_has(&out, "kubectl delete pod -n shop pg-3");
}

#[test]
fn a_volume_in_a_zone_without_workers_asks_for_a_worker_there() {
    const ZONE: &str = "topology.kubernetes.io/zone";
    const ROLE: &str = "node-role.kubernetes.io/control-plane";
    let control_plane = json!({"metadata": {"labels": {ZONE: "east", ROLE: ""}},
        "spec": {"taints": [{"key": ROLE, "effect": "NoSchedule"}]}});
    let east = json!({"matchExpressions": [{"key": ZONE, "operator": "In", "values": ["east"]}]});
    let out = prose(&[
        node("a", control_plane),
        node("b", json!({"metadata": {"labels": {ZONE: "west"}}})),
        volume("disk", "1Gi", json!({"nodeAffinity": {"required": {"nodeSelectorTerms": [east]}}})),
        claim("data", bound_to("disk")),
        pod("db-0", "StatefulSet", refused("no", mounting("data"))),
    ]);
    assert_has(&out, "claim data ties the pod to east, where only the control plane runs");
    assert_has(&out, "add a worker in east");
}

#[test]
fn claims_that_all_lack_a_default_class_are_one_reason() {
    let out = prose(&[
        node("a", json!({})),
        claim("data", json!({})),
        claim("logs", json!({})),
        pod("db-0", "StatefulSet", refused("no", mounting("data"))),
        pod("web-1", "ReplicaSet", refused("no", mounting("logs"))),
    ]);
    assert_has(&out, "2 pods of 2 workloads are Pending, for one reason");
}
