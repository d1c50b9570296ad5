//! The pods whose data lies on a node's own disk, and those whose disks a node cannot attach.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::clue::Clue;
use crate::admission::Pod;
use crate::explanation::text;
use crate::model::well_known::HOSTNAME;
use crate::model::{
    AccessMode, DumpCoverage, Inventory, Name, Phase, PodObject, PodVolume, Volume,
};
use crate::rules::context::SubjectContext;
use crate::rules::makers::at_its_source;
use crate::rules::root_cause::RootCause;

/// A volume that is part of one node, as `local` volumes and those of local provisioners are.
fn is_local(volume: &Volume, inventory: &Inventory) -> bool {
    let terms = volume.node_affinity.iter().flat_map(|terms| terms.iter());
    terms.flat_map(|term| &term.requirements).any(|requirement| {
        let mut values = requirement.values.iter();
        requirement.key.item == HOSTNAME
            || values.any(|value| inventory.node_named(value.item).is_some())
    })
}

fn claim_names(pod: &PodObject) -> impl Iterator<Item = Name> {
    pod.spec.volumes.iter().filter_map(|used| match used {
        PodVolume::Claim { claim, .. } => Some(claim.item),
        _ => None,
    })
}

/// A claim of the pod whose volume is local.
pub fn local_claim(pod: &PodObject, inventory: &Inventory) -> Option<Name> {
    claim_names(pod).find_map(|name| {
        let claim = inventory.claims.get(&(pod.meta.id.namespace, name))?;
        let volume = inventory.volumes.get(&claim.volume_name?.item)?;
        if is_local(volume, inventory) { Some(name) } else { None }
    })
}

fn running_on(node: Name, inventory: &Inventory) -> impl Iterator<Item = &Arc<PodObject>> {
    inventory.pods_on(node).iter().filter(|pod| pod.status.phase.item == Phase::Running)
}

/// The kubelet does not count what such pods write, so it evicts others for it.
pub fn users_of_disk(node: Name, inventory: &Inventory) -> Option<String> {
    let users = running_on(node, inventory).filter(|pod| local_claim(pod, inventory).is_some());
    let names = users.map(|pod| pod.meta.id.qualified_name()).collect_vec();
    if names.is_empty() {
        return None;
    }
    let names = text::list(names, 3);
    Some(format!("local volumes on that node may share its disk, and no limit holds them: {names}"))
}

/// For a pod whose volume does not attach or mount, since a pod on another node has it.
pub fn of_disk_holder(pod: &PodObject, case: &SubjectContext<'_>) -> Option<Clue> {
    let inventory = case.inventory;
    let namespace = pod.meta.id.namespace;
    let is_for_one_node = |name: &Name| {
        let claim = inventory.claims.get(&(namespace, *name));
        claim.is_some_and(|claim| {
            claim.traits.modes.iter().all(|mode| mode.item == AccessMode::ReadWriteOnce)
        })
    };
    let is_elsewhere = |other: &PodObject| {
        other.meta.id.namespace == namespace
            && other.status.phase.item == Phase::Running
            && other.spec.node_name != pod.spec.node_name
    };
    let (claim, holder) = claim_names(pod).filter(is_for_one_node).find_map(|claim| {
        let mut others = inventory.pods.iter().filter(|other| is_elsewhere(other));
        Some((claim, others.find(|other| claim_names(other).contains(&claim))?))
    })?;

    let name = holder.meta.id.name;
    let node = holder.spec.node_name?;
    let workload = holder.workload_id();
    let text = format!("claim {claim} is ReadWriteOnce, and pod {name} has its volume on {node}");
    let advice = if workload == pod.workload_id() {
        advice_on_sibling(pod, holder, case)
    } else if holder.meta.owner.is_none() {
        format!(
            "no controller owns {name}, so it may be left over. If you are done with it: kubectl \
             delete pod {}",
            text::namespaced(&namespace, &name)
        )
    } else {
        format!(
            "keep these pods on one node with those of {}, by a required podAffinity on \
             {HOSTNAME}; or use ReadWriteMany storage, or drop one of the mounts. Stop the other \
             only if it is left over",
            workload.phrase()
        )
    };
    Some(Clue::new(text).advise(advice).ending_in(RootCause::VolumeHeld(namespace, claim)))
}

/// For a volume that fails to attach for no known reason, to a node that has many already.
pub fn of_many_disks(pod: &PodObject, inventory: &Inventory) -> Option<Clue> {
    // Many machine types take 16 disks, and their own disk is one of them.
    const MANY: usize = 15;
    let node = pod.spec.node_name?.item;
    let is_attached = |namespace: Name, name: Name| {
        let claim = inventory.claims.get(&(namespace, name));
        let volume = claim.and_then(|claim| inventory.volumes.get(&claim.volume_name?.item));
        volume.is_some_and(|volume| volume.is_attachable)
    };
    let mut attached = FxHashSet::default();
    for other in running_on(node, inventory) {
        let namespace = other.meta.id.namespace;
        let claims = claim_names(other).filter(|&name| is_attached(namespace, name));
        attached.extend(claims.map(|name| (namespace, name)));
    }
    if attached.len() < MANY {
        return None;
    }
    let text =
        format!("{node} has {} volumes already, which may be all it can take", attached.len());
    Some(Clue::new(text).advise(format!(
        "if so, lower the driver's attach limit. Meanwhile see that another node can take the \
         pod, cordon {node}, and delete the pod"
    )))
}

/// A kubelet mounts a claim's volume once, and then waits in vain for the second.
pub fn of_repeated_claim(pod: &PodObject) -> Option<Clue> {
    let claim = claim_names(pod).duplicates().next()?;
    let text = format!("two of the pod's volumes name claim {claim}, and only one gets mounted");
    Some(Clue::new(text).advise("list the claim as one volume, and mount that twice, with subPath"))
}

/// To delete the holder is no use: its controller makes another, which races for the volume.
fn advice_on_sibling(pod: &PodObject, holder: &PodObject, case: &SubjectContext<'_>) -> String {
    let at_its_source = |advice| at_its_source(advice, case.subject);
    let workload = case.inventory.live_workloads.get(&pod.workload_id());
    let replicas = workload.and_then(|workload| workload.replicas);
    let is_single = replicas.is_none_or(|replicas| replicas.item <= 1);
    let is_older =
        holder.meta.owner != pod.meta.owner && holder.status.created <= pod.status.created;
    match holder.meta.owner {
        Some(old) if is_single && is_older && old.kind == "ReplicaSet" => format!(
            "the rollout is stuck: the old pod keeps the volume until the new one is ready. {}. \
             For now, stop the old revision: kubectl scale --replicas=0 {}",
            at_its_source("Set strategy Recreate, so that the old pod goes first"),
            text::namespaced(&pod.meta.id.namespace, &format!("replicaset/{}", old.name))
        ),
        _ => at_its_source(
            "one node at a time can have the volume: run one replica, with strategy Recreate, or \
             give each replica a claim of its own, or use ReadWriteMany storage",
        ),
    }
}

/// For a pod that the nodes refuse for their limit on volumes, although one of them has none.
pub fn of_volume_count(pod: &Pod, case: &SubjectContext<'_>) -> Option<Clue> {
    let claims = pod.claims.len();
    if claims < 2 || DumpCoverage::may_lack_pods(case.inventory) {
        return None;
    }
    let users = case.inventory.pods.iter().filter(|other| !other.spec.volumes.is_empty());
    let used: FxHashSet<Name> =
        users.filter_map(|other| Some(other.spec.node_name?.item)).collect();
    // One node without volumes may have refused the pod for another reason, or have come since.
    let open = case.fleet.open_to(&pod.spec).map(|node| node.name()).collect_vec();
    let unused = open.iter().filter(|node| !used.contains(node)).count();
    if unused * 2 <= open.len() {
        return None;
    }
    let text = format!(
        "the pod has {claims} claims, which seems more than one node can attach, since even nodes \
         with no volumes refuse it"
    );
    let clue = Clue::new(text).advise(
        "give the pod fewer volumes, or use an instance type that attaches more. More nodes like \
         these will not help, so scale it down meanwhile if an autoscaler keeps adding them",
    );
    Some(clue.ending_in(RootCause::TooManyVolumes(case.subject.id)))
}
