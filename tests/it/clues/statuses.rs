//! What the pods that have run or failed show, beside their nodes.

use serde_json::{Value, json};

use super::{event, merged, node, object, pod, prose, refused, running, waiting, workload};
use crate::repository::assert_has;

#[test]
fn a_label_that_is_still_wrong_is_not_called_passing() {
    let status = json!({"phase": "Failed", "reason": "NodeAffinity", "message": "Predicate failed",
        "conditions": [{"type": "PodScheduled", "status": "True"}]});
    let spec = json!({"nodeName": "a", "nodeSelector": {"disk": "ssd"}});
    let on_node = |labels: Value| {
        prose(&[
            node("a", json!({"metadata": {"labels": labels}})),
            pod("web-1", "ReplicaSet", json!({"spec": spec, "status": status})),
        ])
    };
    assert_has(&on_node(json!({"disk": "hdd"})), "restore the label");
    assert_has(&on_node(json!({"disk": "ssd"})), "just after a kubelet restarts");
}

#[test]
fn a_job_that_fails_only_on_another_architecture_is_a_warning() {
    let arm = || json!({"metadata": {"labels": {"kubernetes.io/arch": "arm64"}}});
    let failed = json!({"type": "Failed", "status": "True", "reason": "BackoffLimitExceeded",
        "message": "Job has reached the specified backoff limit"});
    let job = json!({"spec": {"template": {"spec": {"containers": [{"name": "app"}]}}},
        "status": {"conditions": [failed]}});
    let beside = |other: Value| {
        prose(&[
            node("a", other),
            node("b", arm()),
            object("batch/v1", "Job", "sync", job.clone()),
            pod("sync-1", "Job", json!({"spec": {"nodeName": "b"}, "status": {"phase": "Failed"}})),
        ])
    };
    assert_has(&beside(json!({})), "the image may not be built for arm64");
    assert_has(&beside(arm()), "no errors or warnings");
}

#[test]
fn every_pod_of_an_older_template_is_deleted() {
    let outdated = merged(
        refused("no", json!({"nodeSelector": {"disk": "tape"}})),
        json!({"metadata": {"labels": {"controller-revision-hash": "db-old"}}}),
    );
    let set = json!({"spec": {"replicas": 2}, "status": {"updateRevision": "db-new"}});
    let out = prose(&[
        node("a", json!({})),
        workload("StatefulSet", "db", set),
        pod("db-0", "StatefulSet", outdated.clone()),
        pod("db-1", "StatefulSet", outdated),
    ]);
    assert_has(&out, "kubectl delete pod -n shop db-0 db-1");
}

#[test]
fn an_anti_affinity_that_has_the_right_value_under_another_key_is_reported() {
    let term = json!({"topologyKey": "kubernetes.io/hostname",
        "labelSelector": {"matchLabels": {"name": "web"}}});
    let preferred = json!([{"weight": 1, "podAffinityTerm": term}]);
    let rule = json!({"spec": {"affinity": {"podAntiAffinity":
        {"preferredDuringSchedulingIgnoredDuringExecution": preferred}}}});
    let replica = |name| pod(name, "ReplicaSet", merged(running("a"), rule.clone()));
    let out =
        prose(&[node("a", json!({})), node("b", json!({})), replica("web-1"), replica("web-2")]);
    assert_has(&out, "selects name=web, which matches neither its own pods nor any other");
}

#[test]
fn replicas_that_no_rule_keeps_apart_are_not_only_restarted() {
    let replica = |name| pod(name, "StatefulSet", running("a"));
    let out =
        prose(&[node("a", json!({})), node("b", json!({})), replica("db-0"), replica("db-1")]);
    assert_has(&out, "nothing keeps them apart");
}

#[test]
fn a_request_far_beyond_every_node_is_taken_for_a_wrong_unit() {
    let asking = |cpu: u32| {
        let containers = json!([{"name": "app", "resources": {"requests": {"cpu": cpu}}}]);
        let spec = json!({"containers": containers});
        prose(&[node("a", json!({})), pod("web-1", "ReplicaSet", refused("no", spec))])
    };
    assert_has(&asking(500), "125 times what the largest node has");
    assert!(!asking(6).contains("check the unit"));
}

#[test]
fn a_daemon_that_stalls_on_a_cordoned_node_names_the_cordon() {
    let out = prose(&[
        node("a", json!({"spec": {"unschedulable": true}})),
        pod("agent-1", "DaemonSet", waiting("a", "Pending", "ContainerCreating")),
        event("Pod", "agent-1", "FailedCreatePodSandBox", "context deadline exceeded"),
    ]);
    assert_has(&out, "if a was cordoned for a fault");
}

#[test]
fn an_agent_that_nodes_need_to_start_must_tolerate_their_not_being_ready_too() {
    let taints = ["node.cloudprovider.kubernetes.io/uninitialized", "node.kubernetes.io/not-ready"]
        .map(|key| json!({"key": key, "effect": "NoSchedule"}));
    let out = prose(&[
        node("a", json!({"spec": {"taints": taints}})),
        pod("cloud-controller-1", "ReplicaSet", refused("no", json!({}))),
    ]);
    assert_has(
        &out,
        "have it tolerate node.cloudprovider.kubernetes.io/uninitialized:NoSchedule, node",
    );
}

#[test]
fn a_device_plugin_is_not_blamed_for_nodes_that_the_pod_does_not_select() {
    let selector = json!({"nodeSelector": {"pool": "gpu"}});
    let containers = json!([{"name": "app", "resources": {"limits": {"nvidia.com/gpu": 1},
        "requests": {"nvidia.com/gpu": 1}}}]);
    let out = prose(&[
        node("a", json!({})),
        workload(
            "DaemonSet",
            "nvidia-device-plugin",
            json!({"spec": {"template": {"spec": selector}}}),
        ),
        pod("train-1", "Job", refused("no", merged(selector, json!({"containers": containers})))),
    ]);
    assert_has(&out, "no label pool");
    assert!(!out.contains("mend its selector"), "{out}");
}

#[test]
fn a_rule_that_the_template_lacks_is_not_blamed_on_a_restart() {
    let status =
        json!({"phase": "Failed", "reason": "NodeAffinity", "message": "Predicate failed"});
    let spec = json!({"nodeName": "a", "nodeSelector": {"realm": "test"}});
    let out = prose(&[
        node("a", json!({})),
        workload("DaemonSet", "agent", json!({})),
        pod("agent-1", "DaemonSet", json!({"spec": spec, "status": status})),
    ]);
    assert_has(&out, "it was added at admission");
}

#[test]
fn a_pod_that_node_name_sends_to_an_evicting_taint_is_told_to_tolerate_it() {
    let taints = json!([{"key": "team", "value": "ml", "effect": "NoExecute"}]);
    let named = json!({"spec": {"nodeName": "a"}});
    let out = prose(&[
        node("a", json!({"spec": {"taints": taints}})),
        workload("StatefulSet", "web", json!({"spec": {"template": named}})),
        pod("web-0", "StatefulSet", merged(named, json!({"status": {"phase": "Pending"}}))),
    ]);
    assert_has(&out, "whose taint team=ml:NoExecute evicts it");
}

#[test]
fn an_idle_node_with_no_slot_left_is_told_to_take_more_pods() {
    let size = json!({"status": {"allocatable": {"cpu": 64, "memory": "256Gi", "pods": 110}}});
    let mut objects = vec![node("a", size), pod("new-1", "ReplicaSet", refused("no", json!({})))];
    objects.extend((0..110).map(|index| pod(&format!("web-{index}"), "ReplicaSet", running("a"))));
    assert_has(&prose(&objects), "help: raise the kubelet's maxPods");
}

#[test]
fn replicas_on_nodes_that_lack_their_spreads_key_are_named() {
    let spread = json!([{"maxSkew": 1, "topologyKey": "rack", "whenUnsatisfiable": "ScheduleAnyway",
        "labelSelector": {"matchLabels": {"app": "web"}}}]);
    let rule = json!({"spec": {"topologySpreadConstraints": spread}});
    let out = prose(&[
        node("a", json!({"metadata": {"labels": {"rack": "one"}}})),
        node("b", json!({})),
        pod("web-1", "ReplicaSet", merged(running("a"), rule.clone())),
        pod("web-2", "ReplicaSet", merged(running("b"), rule)),
    ]);
    assert_has(&out, "has pods on b, without that label");
}

#[test]
fn a_device_plugin_that_runs_and_finds_nothing_is_asked_why() {
    let containers = json!([{"name": "app", "resources": {"requests": {"nvidia.com/gpu": 1}}}]);
    let out = prose(&[
        node("a", json!({})),
        pod("nvidia-device-plugin-1", "DaemonSet", running("a")),
        pod("train-1", "Job", refused("no", json!({"containers": containers}))),
    ]);
    assert_has(&out, "kubectl logs -n shop nvidia-device-plugin-1");
}

#[test]
fn what_has_happened_is_told_before_a_rollout_that_would_deadlock() {
    let large = json!({"containers": [{"name": "app", "resources": {"requests": {"cpu": 3}}}]});
    let of_set =
        json!({"metadata": {"labels": {"app": "web", "pod-template-hash": "x"}}, "spec": large});
    let evicted = json!({"spec": {"nodeName": "a"},
        "status": {"phase": "Failed", "reason": "Evicted", "message": "resource: memory"}});
    let out = prose(&[
        node("a", json!({})),
        workload("Deployment", "web", json!({"spec": {"template": {"spec": large}}})),
        pod("web-x-1", "ReplicaSet", merged(running("a"), of_set)),
        pod("task-1", "Job", evicted),
    ]);
    let position = |rule: &str| out.find(rule).unwrap_or_else(|| panic!("no {rule} in {out}"));
    assert!(position("warning[failed-on-node]") < position("error[rollout-deadlock]"), "{out}");
}

#[test]
fn pods_of_several_workloads_that_wait_on_one_node_alone_point_at_it() {
    let long_ago = json!({"metadata": {"creationTimestamp": "2026-01-01T10:00:00Z"}});
    let starting = |name: &str, node: &str| {
        let fields = merged(waiting(node, "Pending", "ContainerCreating"), long_ago.clone());
        pod(name, "ReplicaSet", fields)
    };
    let now = json!({"metadata": {"creationTimestamp": "2026-01-01T11:00:00Z"}});
    let with_second_on = |second: &str| {
        prose(&[
            node("a", json!({})),
            node("b", json!({})),
            pod("clock-1", "Job", merged(running("b"), now.clone())),
            starting("web-1", "a"),
            starting("api-1", second),
        ])
    };
    assert_has(&with_second_on("a"), "read the log of the kubelet on a");
    assert!(!with_second_on("b").contains("suspect the node"));
}

#[test]
fn replicas_that_lie_unevenly_are_blamed_on_a_spread_that_counts_no_pod() {
    let spread = json!([{"maxSkew": 1, "topologyKey": "kubernetes.io/hostname",
        "whenUnsatisfiable": "DoNotSchedule"}]);
    let rule = json!({"spec": {"topologySpreadConstraints": spread}});
    let with_second_on = |second: &str| {
        prose(&[
            node("a", json!({})),
            node("b", json!({})),
            pod("web-1", "ReplicaSet", merged(running("a"), rule.clone())),
            pod("web-2", "ReplicaSet", merged(running(second), rule.clone())),
        ])
    };
    assert_has(&with_second_on("a"), "has no labelSelector and counts no pod");
    assert_has(&with_second_on("b"), "no problems found");
}

#[test]
fn a_refusal_is_found_wherever_a_status_keeps_it() {
    let answer = json!({
        "message": "pods \"run-0\" is forbidden: failed quota: cap: must specify cpu",
        "reason": "Forbidden", "token": "hunter2"});
    let status = json!({"status": {"attempt": {"result": format!("no pod: {answer}")}}});
    let out = prose(&[node("a", json!({})), object("example.com/v1", "Run", "run", status)]);
    assert_has(&out, "warning[controller-reports]");
    assert_has(&out, "is forbidden: failed quota: cap: must specify cpu");
    assert!(!out.contains("hunter2"), "{out}");
}

#[test]
fn a_daemon_sets_failed_pod_is_not_missing_as_well() {
    let failed = json!({"spec": {"nodeName": "a"},
        "status": {"phase": "Failed", "reason": "Topology Affinity Error", "message": "no"}});
    let counts = json!({"status": {"desiredNumberScheduled": 1}});
    let out = prose(&[
        node("a", json!({})),
        workload("DaemonSet", "agent", counts),
        pod("agent-1", "DaemonSet", failed),
    ]);
    assert_has(&out, "Topology Manager");
    assert!(!out.contains("missing"), "{out}");
}

#[test]
fn a_node_whose_device_plugin_crashes_is_told_apart_and_comes_before_a_full_one() {
    let gpus = |count: usize| json!({"status": {"allocatable": {"nvidia.com/gpu": count}}});
    let asking = json!({"containers": [{"name": "app", "resources": {"limits": {"nvidia.com/gpu": 1},
        "requests": {"nvidia.com/gpu": 1}}}]});
    let out = prose(&[
        node("plain", json!({})),
        node("full", gpus(1)),
        node("lost", gpus(0)),
        pod("nvidia-device-plugin-1", "DaemonSet", waiting("lost", "Running", "CrashLoopBackOff")),
        pod("serve-1", "Job", merged(running("full"), json!({"spec": asking}))),
        pod("train-1", "Job", refused("no", asking)),
    ]);
    assert_has(&out, "CrashLoopBackOff on lost, so that node offers no nvidia.com/gpu");
    assert_has(&out, "lost (closest)");
    assert!(!out.contains("no scheduling problem"), "{out}");
}
