//! Causes whose plainest evidence has expired, is outdated by an echo, or was never an Event.

use super::*;

fn at(time: &str, event: Value) -> Value {
    merged(
        event,
        json!({"metadata": {"name": time}, "lastTimestamp": format!("2026-01-05T{time}:00Z")}),
    )
}

#[test]
fn a_mount_that_times_out_does_not_outdate_the_reason() {
    let missing = "MountVolume.SetUp failed for volume \"keys\" : secret \"keys\" not found";
    let echo = "Unable to attach or mount volumes: unmounted volumes=[keys]: timed out";
    let with_reason_at = |time: &str| {
        prose(&[
            node("a", json!({})),
            pod("web-1", "ReplicaSet", waiting("a", "Pending", "ContainerCreating")),
            at(time, event("Pod", "web-1", "FailedMount", missing)),
            at("10:00", event("Pod", "web-1", "FailedMount", echo)),
        ])
    };
    assert_has(&with_reason_at("09:58"), "secret \"keys\" not found");
    assert_has(&with_reason_at("09:00"), "timed out");
}

#[test]
fn a_long_wait_for_a_disk_that_another_node_has_needs_no_event() {
    let since =
        |time: &str| json!({"metadata": {"creationTimestamp": format!("2026-01-05T{time}:00Z")}});
    let made_at = |time: &str| {
        let new =
            merged(waiting("b", "Pending", "ContainerCreating"), json!({"spec": mounting("data")}));
        prose(&[
            node("a", json!({})),
            node("b", json!({})),
            claim("data", json!({"status": {"phase": "Bound"}})),
            pod("web-1", "ReplicaSet", merged(running("a"), json!({"spec": mounting("data")}))),
            pod("web-2", "ReplicaSet", merged(new, since(time))),
            at("10:00", event("Node", "a", "Synced", "")),
        ])
    };
    let held = "claim data is ReadWriteOnce, and pod web-1 has its volume on a";
    assert_has(&made_at("02:00"), held);
    assert!(!made_at("10:00").contains(held));
}

#[test]
fn a_pod_that_was_invalid_is_found_in_its_makers_status() {
    let words = "no pod: Pod \"x\" is invalid: spec.containers[0].resources.requests: Invalid \
                 value: \"2\": must be less than or equal to cpu limit";
    let build = object("ci.example.com/v1", "Build", "unit", json!({"status": {"text": words}}));
    let out = prose(&[node("a", json!({})), pod("web-1", "ReplicaSet", running("a")), build]);
    assert_has(&out, "warning[controller-reports]: Build shop/unit");
    assert_has(&out, "LimitRange");
}

#[test]
fn a_provisioners_words_are_explained_without_its_pod() {
    let class = object(
        "storage.k8s.io/v1",
        "StorageClass",
        "block",
        json!({"provisioner": "block.example.com"}),
    );
    let out = prose(&[
        node("a", json!({})),
        class,
        claim("data", json!({"spec": {"storageClassName": "block"}})),
        event("PersistentVolumeClaim", "data", "ProvisioningFailed", "no such access mode"),
        pod("web-1", "ReplicaSet", refused("unbound", mounting("data"))),
    ]);
    assert_has(&out, "a class of shared file storage");
}

#[test]
fn of_the_autoscalers_reasons_the_volumes_comes_from_the_nearest_group() {
    let words = "pod didn't trigger scale-up: 3 Insufficient memory, 1 node(s) had volume node affinity conflict";
    let out = prose(&[
        node("a", json!({})),
        pod("db-0", "StatefulSet", refused("no", json!({"nodeSelector": {"size": "large"}}))),
        event("Pod", "db-0", "NotTriggerScaleUp", words),
    ]);
    assert_has(&out, "must declare the zone label that the volume requires");
    assert!(!out.contains("too little memory"), "{out}");
}

#[test]
fn a_node_that_reserves_most_of_its_memory_says_so() {
    let asking =
        json!({"containers": [{"name": "app", "resources": {"requests": {"memory": "200Mi"}}}]});
    let sizes = json!({"capacity": {"memory": "2Gi"}, "allocatable": {"memory": "300Mi"}});
    let out = prose(&[
        node("a", json!({"status": sizes})),
        pod("dns-1", "ReplicaSet", merged(running("a"), json!({"spec": asking}))),
        pod("web-1", "ReplicaSet", refused("no", asking)),
    ]);
    assert_has(&out, "pods may use only 300Mi of the 2Gi memory of a");
}

#[test]
fn an_anti_affinity_that_names_a_longer_label_misses_its_own_pods() {
    let apart = json!({"spec": apart_from(json!({"app": "db-server"}))});
    let out = prose(&[
        node("a", json!({})),
        node("b", json!({})),
        pod("db-0", "StatefulSet", merged(running("a"), apart.clone())),
        pod("db-1", "StatefulSet", merged(running("a"), apart)),
    ]);
    assert_has(&out, "warning[selector-matches-nothing]");
}

#[test]
fn a_webhook_whose_only_pod_crashes_blocks_its_own_replacement() {
    let words = "failed calling webhook \"a\": Post \"https://guard.shop.svc:443/\": timeout";
    let failure = json!([{"type": "ReplicaFailure", "status": "True", "message": words}]);
    let fields = json!({"spec": {"replicas": 2}, "status": {"conditions": failure}});
    let owned = json!({"metadata": {"labels": {"app": "guard", "pod-template-hash": "abc"}}});
    let out = prose(&[
        node("a", json!({})),
        workload("Deployment", "guard", fields),
        pod(
            "guard-abc-1",
            "ReplicaSet",
            merged(waiting("a", "Running", "CrashLoopBackOff"), owned),
        ),
    ]);
    assert_has(&out, "CrashLoopBackOff; this workload seems to serve that webhook");
    assert_has(&out, "kubectl logs --previous");
}

#[test]
fn a_pod_whose_volume_is_in_a_zone_without_its_pool_needs_a_node_there() {
    let zone = "topology.kubernetes.io/zone";
    let of = |pool: &str, name: &str| json!({"metadata": {"labels": {"pool": pool, zone: name}}});
    let there =
        json!([{"matchExpressions": [{"key": zone, "operator": "In", "values": ["west"]}]}]);
    let volume = json!({"spec": {"nodeAffinity": {"required": {"nodeSelectorTerms": there}}}});
    let spec = merged(mounting("data"), json!({"nodeSelector": {"pool": "general"}}));
    let out = prose(&[
        node("a", of("general", "east")),
        node("b", of("batch", "west")),
        object("v1", "PersistentVolume", "disk", volume),
        claim("data", json!({"spec": {"volumeName": "disk"}, "status": {"phase": "Bound"}})),
        pod("db-0", "StatefulSet", refused("no", spec)),
    ]);
    assert_has(&out, "add a node in west that meets it");
}
