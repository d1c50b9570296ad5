//! Causes that lie past the nodes: in an older template, a webhook, a budget's other pods.

use serde_json::{Value, json};

use crate::repository::{Repository, assert_has};

mod advice;
mod autoscalers;
mod drivers;
mod faded;
mod held;
mod makers;
mod neighbours;
mod shortages;
mod statuses;
mod storage;

/// Lays `patch` over `object`, map by map.
fn merged(mut object: Value, patch: Value) -> Value {
    let Value::Object(fields) = patch else { return patch };
    for (key, value) in fields {
        object[&key] = merged(object[&key].take(), value);
    }
    object
}

fn object(version: &str, kind: &str, name: &str, fields: Value) -> Value {
    let metadata = json!({"name": name, "namespace": "shop", "uid": name});
    merged(json!({"apiVersion": version, "kind": kind, "metadata": metadata}), fields)
}

fn node(name: &str, fields: Value) -> Value {
    let usual = json!({
        "metadata": {"labels": {"kubernetes.io/hostname": name, "kubernetes.io/arch": "amd64"}},
        "status": {"allocatable": {"cpu": 4, "pods": 20}},
    });
    object("v1", "Node", name, merged(usual, fields))
}

/// A pod of the workload that its name starts with.
fn pod(name: &str, owner_kind: &str, fields: Value) -> Value {
    let (owner, _) = name.rsplit_once('-').unwrap();
    let usual = json!({
        "metadata": {"labels": {"app": owner}, "ownerReferences": [{"kind": owner_kind, "name": owner}]},
        "spec": {"containers": [{"name": "app", "image": "app:1"}]},
    });
    object("v1", "Pod", name, merged(usual, fields))
}

fn running(node: &str) -> Value {
    let ready = json!([{"type": "Ready", "status": "True"}]);
    json!({"spec": {"nodeName": node}, "status": {"phase": "Running", "conditions": ready}})
}

fn waiting(node: &str, phase: &str, reason: &str) -> Value {
    let containers = json!([{"name": "app", "state": {"waiting": {"reason": reason}}}]);
    let status = json!({"phase": phase, "containerStatuses": containers,
        "conditions": [{"type": "Ready", "status": "False"}]});
    json!({"spec": {"nodeName": node}, "status": status})
}

fn refused(message: &str, spec: Value) -> Value {
    let conditions = json!([{"type": "PodScheduled", "status": "False", "message": message}]);
    json!({"spec": spec, "status": {"phase": "Pending", "conditions": conditions}})
}

fn workload(kind: &str, name: &str, fields: Value) -> Value {
    let template = json!({"metadata": {"labels": {"app": name}},
        "spec": {"containers": [{"name": "app", "image": "app:2"}]}});
    let usual = json!({"spec": {"selector": {"matchLabels": {"app": name}}, "template": template}});
    object("apps/v1", kind, name, merged(usual, fields))
}

fn claim(name: &str, fields: Value) -> Value {
    let spec =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let usual = json!({"spec": spec, "status": {"phase": "Pending"}});
    object("v1", "PersistentVolumeClaim", name, merged(usual, fields))
}

fn apart_from(labels: Value) -> Value {
    let term =
        json!({"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": labels}});
    json!({"affinity": {"podAntiAffinity":
        {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}})
}

fn mounting(claim: &str) -> Value {
    json!({"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]})
}

/// The claim `data`, and its volume on the node's own disk.
fn local_volume(node: &str) -> [Value; 2] {
    let here = json!({"key": "kubernetes.io/hostname", "operator": "In", "values": [node]});
    let affinity = json!({"required": {"nodeSelectorTerms": [{"matchExpressions": [here]}]}});
    [
        claim("data", json!({"spec": {"volumeName": "disk"}, "status": {"phase": "Bound"}})),
        object("v1", "PersistentVolume", "disk", json!({"spec": {"nodeAffinity": affinity}})),
    ]
}

fn output(arguments: &str, objects: &[Value]) -> String {
    let dump = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    Repository::with(&[("dump.json", &format!("{dump:#}"))]).run(arguments).out
}

/// The report on one line, so that a sentence is found wherever it is wrapped.
fn prose(objects: &[Value]) -> String {
    output("dump.json", objects).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn event(kind: &str, name: &str, reason: &str, message: &str) -> Value {
    let about = json!({"kind": kind, "namespace": "shop", "name": name});
    let fields = json!({"involvedObject": about, "reason": reason, "message": message});
    object("v1", "Event", &format!("{name}.{reason}"), fields)
}

#[test]
fn a_pod_of_an_older_template_that_cannot_start_is_to_be_deleted() {
    let of_old_revision = json!({"metadata": {"labels": {"controller-revision-hash": "db-old"}}});
    let out = output(
        "dump.json",
        &[
            node("a", json!({})),
            workload("StatefulSet", "db", json!({"status": {"updateRevision": "db-new"}})),
            pod(
                "db-0",
                "StatefulSet",
                merged(waiting("a", "Pending", "ErrImagePull"), of_old_revision),
            ),
        ],
    );
    assert_has(&out, "it has image app:1, and the template has app:2");
    assert_has(&out, "kubectl delete pod -n shop db-0");
    assert!(!out.contains("imagePullSecrets"), "{out}");
}

#[test]
fn a_pod_that_crashes_only_on_another_architecture_is_a_warning() {
    let arm = json!({"metadata": {"labels": {"kubernetes.io/arch": "arm64"}}});
    let dump = |other: Value| {
        let crashing = pod("web-2", "ReplicaSet", waiting("b", "Running", "CrashLoopBackOff"));
        [node("a", json!({})), node("b", other), pod("web-1", "ReplicaSet", running("a")), crashing]
    };
    assert_has(&output("dump.json", &dump(arm)), "fail only on arm64 nodes, and run on amd64");
    assert_has(&output("dump.json", &dump(json!({}))), "no errors or warnings");
}

#[test]
fn a_daemon_set_is_told_to_select_what_is_added_to_its_pods() {
    let here = json!({"key": "metadata.name", "operator": "In", "values": ["a"]});
    let terms = json!({"nodeSelectorTerms": [{"matchFields": [here]}]});
    let spec = json!({"nodeSelector": {"realm": "test"},
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}});
    let out = output(
        "dump.json",
        &[
            node("a", json!({})),
            workload("DaemonSet", "logs", json!({})),
            pod("logs-1", "DaemonSet", refused("no", spec)),
        ],
    );
    assert_has(&out, "require realm=test in the DaemonSet's template too");
    assert!(!out.contains("kubectl label"), "{out}");
}

#[test]
fn a_webhook_that_waits_for_the_pods_that_it_refuses_is_a_deadlock() {
    let not_ready = json!({
        "spec": {"taints": [{"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}]},
        "status": {"conditions": [{"type": "Ready", "status": "False", "message": "cni plugin not initialized"}]},
    });
    let refusal = json!({"involvedObject": {"kind": "DaemonSet", "name": "aws-node", "namespace": "shop"},
        "reason": "FailedCreate",
        "message": "Error creating: failed calling webhook: Post \"https://injector.shop.svc:443\""});
    let out = output(
        "dump.json",
        &[
            node("a", not_ready),
            workload(
                "DaemonSet",
                "aws-node",
                json!({"spec": {"template": {"spec": {"tolerations": [{"operator": "Exists"}]}}}}),
            ),
            object("v1", "Event", "refusal", refusal),
            pod("injector-1", "ReplicaSet", refused("no", json!({}))),
        ],
    );
    let position = |words: &str| out.find(words).unwrap_or_else(|| panic!("{words}: {out}"));
    assert!(position("failurePolicy") < position("refuses the pods of DaemonSet"), "{out}");
}

#[test]
fn a_claim_without_a_class_is_offered_only_classes_that_provision() {
    let class = |name: &str, provisioner: &str| {
        object("storage.k8s.io/v1", "StorageClass", name, json!({"provisioner": provisioner}))
    };
    let out = output(
        "dump.json",
        &[
            node("a", json!({})),
            class("by-hand", "kubernetes.io/no-provisioner"),
            class("fast", "example.com/disk"),
            claim("data", json!({})),
            pod("db-0", "StatefulSet", refused("no", mounting("data"))),
        ],
    );
    assert_has(&out, "it names no StorageClass, and none is the default");
    assert_has(&out, "recreate the claim with a StorageClass (fast),");
}

#[test]
fn a_provisioner_that_runs_and_makes_nothing_has_its_log_read() {
    let out = output(
        "dump.json",
        &[
            node("a", json!({})),
            object(
                "storage.k8s.io/v1",
                "StorageClass",
                "nfs",
                json!({"provisioner": "example.com/ifs"}),
            ),
            claim("data", json!({"spec": {"storageClassName": "nfs"}})),
            pod("nfs-provisioner-1", "ReplicaSet", running("a")),
            pod("db-0", "StatefulSet", refused("no", mounting("data"))),
        ],
    );
    assert_has(&out, "kubectl logs --all-containers -n shop nfs-provisioner-1");
}

#[test]
fn an_older_schedulers_words_are_no_disagreement() {
    let spec = json!({"nodeSelector": {"disk": "ssd"},
        "containers": [{"name": "app", "resources": {"requests": {"cpu": 9}}}]});
    let told = |reasons: &str| {
        let message = format!("0/1 nodes are available: {reasons}.");
        output(
            "dump.json",
            &[node("a", json!({})), pod("db-0", "StatefulSet", refused(&message, spec.clone()))],
        )
    };
    assert_has(
        &told("1 Insufficient cpu, 1 node(s) didn't match node selector"),
        "as recorded: 0/1",
    );
    assert_has(&told("1 Insufficient memory"), "as recorded, says more");
}

#[test]
fn a_volume_on_a_lost_node_stops_a_pod_under_any_scheduler() {
    let spec = merged(mounting("data"), json!({"schedulerName": "other"}));
    let pending = [node("a", json!({})), pod("db-0", "StatefulSet", refused("no", spec))];
    let out = output("dump.json", &[&pending[..], &local_volume("gone")].concat());
    assert_has(&out, "error[other-scheduler]");
    assert_has(&out, "no node is called gone");
}

#[test]
fn evictions_for_disk_name_the_pods_with_local_volumes() {
    let status = json!({"phase": "Failed", "reason": "Evicted",
        "message": "The node was low on resource: ephemeral-storage."});
    let pods = [
        node("a", json!({})),
        pod("web-1", "ReplicaSet", json!({"spec": {"nodeName": "a"}, "status": status})),
        pod("logs-0", "StatefulSet", merged(running("a"), json!({"spec": mounting("data")}))),
    ];
    let out = output("dump.json", &[&pods[..], &local_volume("a")].concat());
    assert_has(&out, "no limit holds them: shop/logs-0");
}

#[test]
fn a_drain_names_the_pod_that_uses_up_the_budget() {
    let limit = json!({"spec": {"maxUnavailable": 1, "selector": {"matchLabels": {"app": "dns"}}}});
    let out = output(
        "what-if dump.json --drain a",
        &[
            node("a", json!({})),
            node("b", json!({})),
            pod("dns-1", "ReplicaSet", running("a")),
            pod("dns-2", "ReplicaSet", waiting("b", "Running", "CrashLoopBackOff")),
            object("policy/v1", "PodDisruptionBudget", "dns", limit),
        ],
    );
    assert_has(&out, "help: dns-2 is in CrashLoopBackOff, which uses up the budget");
}

#[test]
fn an_operators_pod_comes_back_with_the_volume_that_it_has() {
    let labels = json!({"metadata": {"labels": {"app.kubernetes.io/name": "prometheus",
        "operator.prometheus.io/name": "main", "prometheus": "main"}}});
    let replica = merged(merged(running("a"), labels), json!({"spec": mounting("data")}));
    let objects = [
        node("a", json!({})),
        node("b", json!({})),
        object("monitoring.coreos.com/v1", "Prometheus", "main", json!({"spec": {"replicas": 1}})),
        pod("prometheus-main-0", "StatefulSet", replica),
    ];
    let out = output("what-if dump.json --drain a", &[&objects[..], &local_volume("a")].concat());
    assert_has(&out, "Prometheus shop/main");
    assert_has(&out, "1 pod cannot come back");
}

#[test]
fn a_dumped_daemon_set_without_pods_is_named() {
    let selective = json!({"spec": {"template": {"spec": {"nodeSelector": {"logs": "on"}}}}});
    let web = pod("web-1", "ReplicaSet", running("a"));
    let out =
        output("dump.json", &[node("a", json!({})), web, workload("DaemonSet", "logs", selective)]);
    assert_has(&out, "DaemonSet shop/logs matches 0 of 1 node");
}

#[test]
fn explain_says_when_nothing_steers_a_running_pod() {
    let steered = merged(running("a"), json!({"spec": {"nodeSelector": {"pool": "apps"}}}));
    let out = output(
        "explain dump.json --for pod/job-1",
        &[
            node("a", json!({"metadata": {"labels": {"pool": "apps"}}})),
            node("b", json!({})),
            pod("web-1", "ReplicaSet", steered),
            pod("job-1", "Job", running("b")),
        ],
    );
    assert_has(&out, "web-1 in the same namespace has pool=apps");
}

#[test]
fn a_node_that_has_just_joined_is_waited_for() {
    let starting = |created: &str| {
        let not_ready = json!({"type": "Ready", "status": "False", "lastHeartbeatTime": "2026-01-05T09:00:30Z"});
        let taints = json!([{"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}]);
        let new = json!({"metadata": {"creationTimestamp": created}, "spec": {"taints": taints},
            "status": {"conditions": [not_ready]}});
        let full = json!({"status": {"allocatable": {"pods": 0}}});
        let pending = pod("web-1", "ReplicaSet", refused("no", json!({})));
        output("dump.json", &[node("a", full), node("b", new), pending])
    };
    let young = starting("2026-01-05T09:00:00Z");
    assert_has(&young, "node b joined 30 seconds before the dump, and is still starting");
    assert!(!young.contains("fix:"), "{young}");
    assert_has(&starting("2026-01-05T07:00:00Z"), "fix: repair b");
}

#[test]
fn a_new_node_does_not_reach_a_volume_that_a_driver_ties_to_another() {
    let [bound, volume] = local_volume("a");
    let volume = serde_json::from_str(
        &volume.to_string().replace("kubernetes.io/hostname", "disk.example.com/node"),
    );
    let home = json!({"metadata": {"labels": {"disk.example.com/node": "a"}}});
    let apart = apart_from(json!({"app": "db"}));
    let out = output(
        "dump.json",
        &[
            node("a", home),
            node("b", json!({})),
            bound,
            volume.unwrap(),
            pod("db-0", "StatefulSet", running("a")),
            pod("db-1", "StatefulSet", refused("no", merged(mounting("data"), apart))),
        ],
    );
    assert_has(&out, "claim data ties the pod to a, which its anti-affinity forbids");
    assert!(!out.contains("more node like"), "{out}");
}

#[test]
fn a_pod_is_not_parted_from_its_data_on_a_node_that_has_gone() {
    let spec = json!({"nodeSelector": {"kubernetes.io/hostname": "old"},
        "volumes": [{"name": "data", "hostPath": {"path": "/data"}}]});
    let out = output(
        "dump.json",
        &[node("new", json!({})), pod("db-1", "ReplicaSet", refused("no", spec))],
    );
    assert_has(&out, "tied to nodes that are gone");
    assert!(!out.contains("stop requiring"), "{out}");
}

#[test]
fn a_full_cluster_names_who_holds_its_devices_and_spares_the_bystanders() {
    let gpus = |count: u32| json!({"containers": [{"name": "app", "resources": {"requests": {"example.com/gpu": count}, "limits": {"example.com/gpu": count}}}]});
    let with_gpus = json!({"status": {"allocatable": {"example.com/gpu": 3}}});
    let holding = |node: &str| merged(running(node), json!({"spec": gpus(2)}));
    let out = output(
        "dump.json",
        &[
            node("a", with_gpus.clone()),
            node("b", with_gpus),
            workload(
                "Deployment",
                "old",
                json!({"spec": {"replicas": 2, "template": {"spec": gpus(2)}}}),
            ),
            pod("old-1", "Deployment", holding("a")),
            pod("old-2", "Deployment", holding("b")),
            pod("new-1", "ReplicaSet", refused("no", gpus(2))),
        ],
    );
    assert_has(&out, "example.com/gpu is held by shop/old");
    assert_has(&out, "no more than 1 on any one");
    assert_has(&out, "1 error in 2 workloads");
}

#[test]
fn a_dump_in_which_nothing_waits_says_where_else_to_look() {
    let quota = |used: u32| {
        object(
            "v1",
            "ResourceQuota",
            "cap",
            json!({"spec": {"hard": {"pods": 20}}, "status": {"used": {"pods": used}}}),
        )
    };
    let told = |used| {
        output(
            "dump.json",
            &[node("a", json!({})), pod("web-1", "ReplicaSet", running("a")), quota(used)],
        )
    };
    assert_has(&told(19), "ResourceQuota shop/cap has 19 of its 20 pods in use");
    assert_has(&told(1), "the log of the program that creates it says why");
}

#[test]
fn a_mount_that_times_out_names_the_pod_that_has_the_disk() {
    let with_claim = |state: Value| merged(state, json!({"spec": mounting("data")}));
    let timeout = json!({"involvedObject": {"kind": "Pod", "name": "web-2", "namespace": "shop"},
        "reason": "FailedMount", "message": "timed out waiting for the condition"});
    let out = output(
        "dump.json",
        &[
            node("a", json!({})),
            node("b", json!({})),
            claim("data", json!({"status": {"phase": "Bound"}})),
            pod("web-1", "ReplicaSet", with_claim(running("a"))),
            pod("web-2", "ReplicaSet", with_claim(waiting("b", "Pending", "ContainerCreating"))),
            object("v1", "Event", "timeout", timeout),
        ],
    );
    assert_has(&out, "claim data is ReadWriteOnce, and pod web-1 has its volume on a");
    assert_has(&out, "strategy Recreate");
}

#[test]
fn no_node_is_to_be_labelled_with_another_architecture() {
    let spec = json!({"nodeSelector": {"kubernetes.io/arch": "arm64"}});
    let out = output(
        "dump.json",
        &[node("a", json!({})), pod("web-1", "ReplicaSet", refused("no", spec))],
    );
    assert_has(&out, "add nodes with kubernetes.io/arch=arm64");
    assert!(!out.contains("label the nodes"), "{out}");
}
