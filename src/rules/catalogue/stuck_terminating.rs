use super::prelude::*;
use crate::rules::{Analysis, Cause};

pub static RULE: Rule = Rule {
    id: "stuck-terminating",
    category: Category::Pending,
    severity: Severity::Error,
    summary: "A StatefulSet's pod is terminating on a node that is down, so it is never replaced.",
    details: "
Only the kubelet can confirm that a pod has stopped, and a StatefulSet makes no replacement until the name is free.
When the node has stopped reporting, that never happens by itself, and no Pending pod shows it.

Make sure that the machine is off, since two copies of the pod could corrupt its data. Then taint the node
`node.kubernetes.io/out-of-service`, which deletes its pods and detaches their volumes, or delete the Node.
",
    bad: Example::Manifest(
        "
apiVersion: v1
kind: Node
metadata: {name: worker-z}
spec:
  taints: [{key: node.kubernetes.io/unreachable, effect: NoExecute}]
---
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  deletionTimestamp: 2026-01-05T09:00:00Z
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: a1, controller: true}]
spec:
  nodeName: worker-z
  containers: [{name: app, image: db:1}]
status: {phase: Running}
",
    ),
    good: Example::Manifest(
        "
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  deletionTimestamp: 2026-01-05T09:00:00Z
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: a1, controller: true}]
spec:
  nodeName: worker-a
  containers: [{name: app, image: db:1}]
status: {phase: Running}
",
    ),
    check: Check::Input(check),
};

fn check(analysis: &Analysis<'_>) -> Vec<Finding> {
    let (inventory, cluster) = (&analysis.simulation.admission.inventory, &analysis.simulation.world.cluster);
    let findings = inventory.evidence.stranded.iter().filter_map(|(&owner, pods)| {
        let pod = pods.first().filter(|pod| !pod.meta.is_context)?;
        let homes = pods.iter().filter_map(|pod| pod.spec.node_name).map(|name| name.item).unique().collect_vec();
        let node = cluster.node(cluster.find_node(homes[0])?);
        let (names, places) = (text::list(pods.iter().map(|pod| pod.meta.id.name), 3), text::list(&homes, 3));
        let message = format!("{} cannot replace {names}, stuck terminating on {places}", owner.phrase());
        let state = node.complaints.first().map_or("it is unreachable".into(), ToString::to_string);
        let finding = Finding::new(&RULE, message)
            .mark(pod.meta.name_span, "only its kubelet can confirm that it stopped")
            .note(format!("{} is down: {state}", node.name()))
            .help(format!(
                "once the machine is known to be off: kubectl taint nodes {} \
                 node.kubernetes.io/out-of-service=nodeshutdown:NoExecute",
                homes.iter().map(|name| text::shell_word(name)).join(" ")
            ));
        let cause = Cause::missing(pods.len(), "a StatefulSet's old pod is stuck terminating on a node that is down");
        Some(Finding {
            subject: Some(owner),
            object: inventory.live_workloads.get(&owner).map_or(pod.meta.span, |workload| workload.meta.span),
            shortfall: Some(pods.len()),
            ..finding.caused_by(cause)
        })
    });
    findings.collect()
}
