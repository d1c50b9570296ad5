//! A pod's own rules, set against the other pods and its volumes.

use serde_json::{Value, json};

use super::{
    apart_from, claim, merged, mounting, node, object, output, pod, prose, refused, running,
};
use crate::repository::assert_has;

const ZONE: &str = "topology.kubernetes.io/zone";

fn labelled(labels: Value, fields: Value) -> Value {
    merged(fields, json!({"metadata": {"labels": labels}}))
}

#[test]
fn replicas_that_each_need_a_companion_are_told_to_scale_the_companion() {
    let near = json!({"topologyKey": "kubernetes.io/hostname",
        "labelSelector": {"matchLabels": {"app": "cache"}}});
    let rules = merged(
        apart_from(json!({"app": "web"})),
        json!({"affinity": {"podAffinity":
            {"requiredDuringSchedulingIgnoredDuringExecution": [near]}}}),
    );
    let out = prose(&[
        node("a", json!({})),
        node("b", json!({})),
        pod("cache-0", "StatefulSet", running("a")),
        pod("web-1", "ReplicaSet", merged(running("a"), json!({"spec": rules}))),
        pod("web-2", "ReplicaSet", refused("no", rules)),
    ]);
    assert_has(&out, "kubectl scale --replicas=2 -n shop statefulset/cache");
    assert!(!out.contains("add one"), "{out}");
}

#[test]
fn a_pod_that_shares_the_labels_of_replicas_which_keep_apart_is_not_given_a_node_first() {
    let rule = json!({"spec": apart_from(json!({"cluster": "main"}))});
    let database = labelled(json!({"cluster": "main"}), running("a"));
    let out = prose(&[
        node("a", json!({})),
        pod("db-0", "StatefulSet", merged(database, rule)),
        pod("backup-1", "Job", labelled(json!({"cluster": "main"}), refused("no", json!({})))),
    ]);
    assert_has(&out, "narrow the anti-affinity of StatefulSet shop/db");
    assert!(!out.contains("fix:"), "{out}");
}

#[test]
fn a_volume_in_another_zone_than_the_pod_selects_leads_the_answer() {
    let in_zone = |name, zone| node(name, json!({"metadata": {"labels": {ZONE: zone}}}));
    let there = json!({"key": ZONE, "operator": "In", "values": ["east"]});
    let affinity = json!({"required": {"nodeSelectorTerms": [{"matchExpressions": [there]}]}});
    let bound = json!({"spec": {"volumeName": "disk", "storageClassName": "fast"},
        "status": {"phase": "Bound"}});
    let spec = merged(mounting("data"), json!({"nodeSelector": {ZONE: "west"}}));
    let made_on =
        |day: u8| json!({"metadata": {"creationTimestamp": format!("2026-01-0{day}T00:00:00Z")}});
    let with_claim_of = |day: u8| {
        let class = json!({"provisioner": "disk.example.com", "volumeBindingMode": "Immediate"});
        prose(&[
            in_zone("a", "east"),
            in_zone("b", "west"),
            object("storage.k8s.io/v1", "StorageClass", "fast", class),
            object("v1", "PersistentVolume", "disk", json!({"spec": {"nodeAffinity": affinity}})),
            claim("data", merged(bound.clone(), made_on(day))),
            pod("db-0", "StatefulSet", merged(refused("no", spec.clone()), made_on(2))),
        ])
    };
    let out = with_claim_of(2);
    assert_has(&out, "claim data ties the pod to east, which its nodeSelector forbids");
    assert_has(&out, "a class with WaitForFirstConsumer");
    let out = with_claim_of(1);
    assert_has(&out, "need only allow east");
    assert!(!out.contains("delete pvc"), "{out}");
}

#[test]
fn a_near_toleration_shows_that_the_control_plane_was_meant() {
    let key = "node-role.kubernetes.io/control-plane";
    let tainted =
        json!({"spec": {"taints": [{"key": key, "value": "true", "effect": "NoSchedule"}]}});
    let out = prose(&[
        node("a", labelled(json!({key: ""}), tainted)),
        node("b", json!({"spec": {"unschedulable": true}})),
        pod("agent-1", "ReplicaSet", refused("no", json!({"tolerations": [{"key": key}]}))),
    ]);
    assert_has(&out, "fix: set the toleration's value to true");
    assert!(!out.contains("not meant to"), "{out}");
}

#[test]
fn a_pool_that_is_not_read_is_named_where_no_node_has_the_label() {
    let out = prose(&[
        node("a", json!({})),
        object("kops.k8s.io/v1alpha2", "InstanceGroup", "batch", json!({})),
        pod("task-1", "Job", refused("no", json!({"nodeSelector": {"work": "batch"}}))),
    ]);
    assert_has(&out, "no such node has come from InstanceGroup batch");
}

#[test]
fn jobs_that_carry_a_controllers_own_anti_affinity_are_one_reason() {
    let rule = || apart_from(json!({"app": "operator"}));
    let out = prose(&[
        node("a", json!({})),
        pod("operator-1", "ReplicaSet", merged(running("a"), json!({"spec": rule()}))),
        pod("install-1", "Job", refused("no", rule())),
        pod("migrate-1", "Job", refused("no", rule())),
    ]);
    assert_has(&out, "for one reason");
    assert_has(&out, "the rule may be a copy");
}

/// Pods of these apps wait, since the emptiest zone has only a tainted node.
fn skewed(apps: &[&str], version: &str) -> Vec<Value> {
    const ZONE: &str = "topology.kubernetes.io/zone";
    let in_zone = |zone| {
        json!({"metadata": {"labels": {ZONE: zone}},
            "status": {"nodeInfo": {"kubeletVersion": version}}})
    };
    let tainted = json!({"spec": {"taints": [{"key": "gpu", "effect": "NoSchedule"}]}});
    let mut objects = vec![node("a", merged(in_zone("east"), tainted)), node("b", in_zone("west"))];
    for app in apps {
        let spread = json!({"topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": ZONE,
            "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": {"app": app}}}]});
        let placed = merged(running("b"), json!({"spec": spread}));
        objects.push(pod(&format!("{app}-1"), "ReplicaSet", placed));
        objects.push(pod(&format!("{app}-2"), "ReplicaSet", refused("no", spread)));
    }
    objects
}

#[test]
fn a_taints_policy_is_not_advised_to_a_cluster_that_lacks_it() {
    assert_has(&prose(&skewed(&["web"], "v1.33.0")), "fix: set nodeTaintsPolicy: Honor");
    let out = prose(&skewed(&["web"], "v1.23.5"));
    assert_has(&out, "zone east counts as emptiest");
    assert!(!out.contains("nodeTaintsPolicy"), "{out}");
}

#[test]
fn causes_that_read_alike_keep_one_order() {
    let apps = ["a", "b", "c", "d", "e", "f"];
    let report = output("dump.json --format json", &skewed(&apps, "v1.33.0"));
    let report: Value = serde_json::from_str(&report).unwrap();
    let causes = report["causes"].as_array().unwrap().iter();
    let named: Vec<_> = causes.map(|cause| cause["workloads"][0].clone()).collect();
    assert_eq!(named, apps.map(|app| format!("ReplicaSet/shop/{app}")));
}
