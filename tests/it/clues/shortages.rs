//! Shortages whose obvious cure would not help, or would do harm.

use super::*;

fn asking(requests: Value) -> Value {
    json!({"containers": [{"name": "app", "image": "app:2", "resources": {"requests": requests}}]})
}

fn deployment(replicas: usize, spec: &Value) -> Value {
    let fields = json!({"spec": {"replicas": replicas, "template": {"spec": spec}}});
    workload("Deployment", "web", fields)
}

fn replica(name: &str, revision: &str, fields: Value) -> Value {
    let owners = json!([{"kind": "ReplicaSet", "name": format!("web-{revision}")}]);
    let labels = json!({"app": "web", "pod-template-hash": revision});
    let metadata = json!({"metadata": {"labels": labels, "ownerReferences": owners}});
    pod(name, "ReplicaSet", merged(metadata, fields))
}

#[test]
fn old_pods_are_not_to_be_stopped_where_no_node_takes_a_new_one() {
    let spec = json!({"nodeSelector": {"disk": "ssd"}});
    let old = replica("web-1", "old", merged(running("a"), json!({"spec": spec})));
    let out = prose(&[node("a", json!({})), deployment(1, &spec), old]);
    assert_has(&out, "do not stop the old pods");
    assert!(!out.contains("Recreate") && !out.contains("set maxUnavailable"), "{out}");
}

#[test]
fn a_rollout_with_more_replicas_than_nodes_is_not_cured_by_its_strategy() {
    let apart = apart_from(json!({"app": "web"}));
    let with_replicas = |replicas| {
        prose(&[
            node("a", json!({})),
            deployment(replicas, &apart),
            replica("web-1", "old", merged(running("a"), json!({"spec": apart}))),
            replica("web-2", "new", refused("0/1 nodes", apart.clone())),
        ])
    };
    assert_has(&with_replicas(1), "let 1 old pod stop first");
    let out = with_replicas(2);
    assert_has(&out, "it wants 2 replicas, each on a node of its own, and may use 1 node");
    assert!(!out.contains("stop first"), "{out}");
}

#[test]
fn pods_that_need_no_device_are_named_on_its_node() {
    let holding = json!({"spec": asking(json!({"cpu": 3}))});
    let out = prose(&[
        node("a", json!({"status": {"allocatable": {"example.com/gpu": 1}}})),
        pod("db-0", "StatefulSet", merged(running("a"), holding)),
        pod("train-1", "Job", refused("0/1", asking(json!({"cpu": 2, "example.com/gpu": 1})))),
    ]);
    assert_has(&out, "pods that use no example.com/gpu hold 3 cpu there: shop/db-0");
}

#[test]
fn nodes_that_are_down_in_several_zones_are_no_outage_of_one() {
    let down = json!({"spec": {"taints": [{"key": "node.kubernetes.io/unreachable", "effect": "NoSchedule"}]},
        "status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}});
    let in_zone =
        |zone: &str| json!({"metadata": {"labels": {"topology.kubernetes.io/zone": zone}}});
    let mut dump = vec![pod("web-1", "ReplicaSet", refused("0/7", asking(json!({"cpu": 2}))))];
    for (name, zone) in [("a1", "a"), ("a2", "a"), ("b1", "b"), ("b2", "b"), ("c1", "c")] {
        dump.push(node(name, merged(in_zone(zone), down.clone())));
    }
    for (name, zone) in [("b3", "b"), ("c2", "c")] {
        dump.push(node(
            name,
            merged(in_zone(zone), json!({"status": {"allocatable": {"cpu": 1}}})),
        ));
    }
    let out = prose(&dump);
    assert_has(&out, "5 of 7 nodes are down, in several zones");
    assert!(!out.contains("zone a is down"), "{out}");
}

#[test]
fn a_workload_that_evicts_its_own_replicas_is_told_why() {
    let large = asking(json!({"cpu": 3}));
    let class = json!({"value": 100, "globalDefault": true});
    let out = prose(&[
        node("a", json!({})),
        object("scheduling.k8s.io/v1", "PriorityClass", "usual", class),
        deployment(2, &large),
        replica(
            "web-1",
            "old",
            merged(running("a"), json!({"spec": merged(large.clone(), json!({"priority": 0}))})),
        ),
        replica("web-2", "old", refused("0/1", merged(large.clone(), json!({"priority": 100})))),
    ]);
    assert_has(&out, "it evicts its own replicas");
    assert_has(&out, "take globalDefault off PriorityClass usual");
}

#[test]
fn a_quota_that_counts_far_more_pods_than_there_are_is_suspect() {
    let with_count = |pods: usize| {
        let figures = json!({"spec": {"hard": {"pods": pods}}, "status": {"used": {"pods": pods}}});
        let quota = object("v1", "ResourceQuota", "cap", figures);
        prose(&[node("a", json!({})), pod("web-1", "ReplicaSet", running("a")), quota])
    };
    assert_has(&with_count(500), "it counts 500 pods, where the dump holds 1");
    assert!(!with_count(2).contains("where the dump holds"));
}

#[test]
fn a_job_that_gave_up_is_told_why_it_had_no_pods() {
    let failed = json!([{"type": "Failed", "status": "True", "message": "past its deadline"}]);
    let job = json!({"apiVersion": "batch/v1", "status": {"conditions": failed}});
    let words =
        "Error creating: pods \"task-1\" is forbidden: violates PodSecurity \"baseline:latest\"";
    let out = prose(&[
        node("a", json!({})),
        pod("web-1", "ReplicaSet", running("a")),
        workload("Job", "task", job),
        event("Job", "task", "FailedCreate", words),
    ]);
    assert_has(&out, "the API server had refused its pods: violates PodSecurity");
}

#[test]
fn a_class_without_a_provisioner_needs_a_volume_made_by_hand() {
    let class = json!({"provisioner": "kubernetes.io/no-provisioner"});
    let out = prose(&[
        node("a", json!({})),
        object("storage.k8s.io/v1", "StorageClass", "manual", class),
        claim("data", json!({"spec": {"storageClassName": "manual"}})),
        pod("db-0", "StatefulSet", refused("unbound", mounting("data"))),
    ]);
    assert_has(&out, "create a matching PersistentVolume");
}

#[test]
fn larger_nodes_behind_a_taint_are_named_unless_they_are_for_devices() {
    let with_taint = |key: &str| {
        let large = json!({"spec": {"taints": [{"key": key, "effect": "NoSchedule"}]},
            "status": {"allocatable": {"cpu": 16, "example.com/gpu": 1}}});
        let pending = pod("task-1", "Job", refused("0/2", asking(json!({"cpu": 8}))));
        prose(&[node("a", json!({})), node("b", large), pending])
    };
    assert_has(&with_taint("workers"), "there is room on b, and only the taint workers:NoSchedule");
    assert!(!with_taint("example.com/gpu").contains("there is room on b"));
}

#[test]
fn a_full_volume_under_a_limit_of_bytes_is_no_full_disk() {
    let limited =
        json!({"containers": [{"name": "app", "resources": {"limits": {"memory": "256m"}}}]});
    let stalled = merged(waiting("a", "Pending", "ContainerCreating"), json!({"spec": limited}));
    let out = prose(&[
        node("a", json!({})),
        pod("web-1", "ReplicaSet", stalled),
        event("Pod", "web-1", "FailedMount", "write token: no space left on device"),
    ]);
    assert_has(&out, "container app has a memory limit of 256m, too little to start");
    assert!(!out.contains("enlarge"), "{out}");
}

#[test]
fn labels_that_no_one_node_has_together_are_told_so() {
    let labelled = |key: &str| json!({"metadata": {"labels": {key: "yes"}}});
    let spec = json!({"nodeSelector": {"old": "yes", "new": "yes"}});
    let pending = pod("db-0", "StatefulSet", refused("0/2", spec));
    let out = prose(&[node("a", labelled("old")), node("b", labelled("new")), pending]);
    assert_has(&out, "is on some node, and no node has all");
}

#[test]
fn a_pod_that_a_kubelet_refused_is_told_of_after_it_has_gone() {
    let out = prose(&[
        node("a", json!({})),
        pod("web-1", "ReplicaSet", running("a")),
        event("Pod", "step", "OutOfcpu", "Node didn't have enough resource: cpu"),
    ]);
    assert_has(&out, "Pod shop/step was refused by its kubelet, and is gone");
    assert_has(&out, "sets nodeName skips the scheduler's check");
}

#[test]
fn another_scheduler_is_short_of_the_same_room_and_may_deal_out_its_own_resources() {
    let asking_other = |requests: Value| {
        let spec = merged(asking(requests), json!({"schedulerName": "other"}));
        let holding = json!({"spec": asking(json!({"cpu": 3}))});
        prose(&[
            node("a", json!({})),
            pod("db-0", "StatefulSet", merged(running("a"), holding)),
            pod("task-1", "Job", refused("no", spec)),
        ])
    };
    assert_has(&asking_other(json!({"cpu": 2})), "it finds no room: needs 2 cpu");
    assert_has(&asking_other(json!({"nvidia.com/gpu": 1})), "no node here could run it");
    assert!(!asking_other(json!({"nvidia.com/gpumem": 1})).contains("no node here could run it"));
}

#[test]
fn replicas_that_a_spread_left_together_are_not_said_to_lack_room() {
    let spread = json!({"topologySpreadConstraints": [{"maxSkew": 1,
        "topologyKey": "kubernetes.io/hostname", "whenUnsatisfiable": "DoNotSchedule",
        "labelSelector": {"matchLabels": {"app": "web"}}}]});
    let on_a = |name: &str| replica(name, "new", merged(running("a"), json!({"spec": spread})));
    let nodes = [node("a", json!({})), node("b", json!({}))];
    let out =
        prose(&[&nodes[..], &[deployment(2, &spread), on_a("web-1"), on_a("web-2")]].concat());
    assert_has(&out, "add matchLabelKeys: [pod-template-hash]");
}

#[test]
fn a_pod_that_selects_only_the_control_plane_is_to_tolerate_it() {
    let role = "node-role.kubernetes.io/control-plane";
    let master = json!({"metadata": {"labels": {role: "", "part": "manager"}},
        "spec": {"taints": [{"key": role, "effect": "NoSchedule"}]}});
    let pending =
        pod("web-1", "ReplicaSet", refused("0/2", json!({"nodeSelector": {"part": "manager"}})));
    let out = prose(&[node("a", master), node("b", json!({})), pending]);
    assert_has(&out, "fix: tolerate node-role.kubernetes.io/control-plane:NoSchedule");
}

#[test]
fn an_anti_affinity_that_takes_in_another_workload_says_so() {
    let apart = apart_from(json!({"cluster": "main"}));
    let member = json!({"metadata": {"labels": {"cluster": "main"}}});
    let out = prose(&[
        node("a", json!({})),
        pod("pooler-1", "ReplicaSet", merged(running("a"), member.clone())),
        pod("db-0", "StatefulSet", merged(refused("0/1", apart), member)),
    ]);
    assert_has(&out, "its anti-affinity also selects the pods of ReplicaSet shop/pooler");
}

#[test]
fn a_full_node_is_not_blamed_on_its_zone_where_anti_affinity_closes_the_others() {
    let in_zone = |zone| json!({"metadata": {"labels": {"topology.kubernetes.io/zone": zone}}});
    let spec = merged(apart_from(json!({"app": "web"})), asking(json!({"cpu": 1})));
    let dump = [
        node("a", in_zone("east")),
        node("b", in_zone("west")),
        pod("db-1", "Job", merged(running("b"), json!({"spec": asking(json!({"cpu": 4}))}))),
        replica("web-1", "new", merged(running("a"), json!({"spec": spec}))),
        replica("web-2", "new", refused("0/2 nodes", spec.clone())),
    ];
    assert_has(
        &prose(&dump),
        "node b is short of cpu, and anti-affinity keeps pods off 1 other node",
    );
    let explained = output("explain dump.json", &dump);
    assert_eq!(explained.matches("already runs one of its replicas").count(), 1, "{explained}");
}

#[test]
fn a_surge_pod_is_not_taken_for_a_replica_where_only_pods_were_dumped() {
    let apart = apart_from(json!({"app": "web"}));
    let out = prose(&[
        node("a", json!({})),
        replica("web-1", "old", merged(running("a"), json!({"spec": apart}))),
        replica("web-2", "new", refused("0/1 nodes", apart.clone())),
    ]);
    assert_has(&out, "let 1 old pod stop first");
    assert_has(&out, "make the rule preferred and replace the running pods, which have it too");
}

#[test]
fn workloads_that_spread_together_are_pending_for_one_reason() {
    let spread = json!({"topologySpreadConstraints": [{"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule",
        "topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "disk"}}}]});
    let member = |name: &str, fields: Value| {
        pod(name, "Job", merged(fields, json!({"metadata": {"labels": {"app": "disk"}}})))
    };
    let tainted = json!({"spec": {"taints": [{"key": "arbiter", "effect": "NoSchedule"}]}});
    let out = prose(&[
        node("a", json!({})),
        node("b", tainted),
        member("one-1", running("a")),
        member("two-1", refused("0/2 nodes", spread.clone())),
        member("three-1", refused("0/2 nodes", spread)),
    ]);
    assert_has(&out, "2 pods of 2 workloads are Pending, for one reason");
}

#[test]
fn the_cause_names_each_state_that_keeps_a_node_out() {
    let unreachable = json!([{"key": "node.kubernetes.io/unreachable", "effect": "NoSchedule"}]);
    let out = prose(&[
        node("a", json!({})),
        node("b", json!({"spec": {"unschedulable": true}})),
        node("c", json!({"spec": {"taints": unreachable}})),
        pod("big-1", "Job", merged(running("a"), json!({"spec": asking(json!({"cpu": 3}))}))),
        pod("web-1", "Job", refused("0/3 nodes", asking(json!({"cpu": 2})))),
    ]);
    assert_has(&out, "node c is down, node b is cordoned, and the other is full");
}
