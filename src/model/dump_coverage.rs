//! How much of a cluster a dump shows.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::condition::Timestamp;
use super::inventory::Inventory;
use super::spanned::Name;

const SYSTEM_NAMESPACE: &str = "kube-system";
/// Every cluster has these, and most run nothing in them.
const USUALLY_EMPTY: [&str; 3] = ["default", "kube-public", "kube-node-lease"];

/// What a dump of pods covers.
#[derive(Clone, Debug)]
pub struct DumpCoverage {
    /// Those of which it holds a pod, in order.
    pub namespaces: Vec<Name>,
    /// `None` if nothing suggests that pods were left out.
    pub gap: Option<CoverageGap>,
    /// The latest time that it shows.
    pub taken: Option<Timestamp>,
}

/// The sign that a dump leaves pods out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CoverageGap {
    /// Workloads report Ready pods in these namespaces, of which no pod was dumped. This is the
    /// only sign that is proof.
    UnseenPods(Vec<Name>),
    /// The pods are of few namespaces, and the dump names these others, which may be empty.
    OtherNamespaces(Vec<Name>),
    /// The pods are of few namespaces, as those of a small cluster may also be.
    FewNamespaces,
}

impl DumpCoverage {
    /// `None` if the input holds no pod that exists.
    pub fn of(inventory: &Inventory) -> Option<DumpCoverage> {
        let pods = inventory.pods.iter().filter(|pod| pod.exists());
        // kubectl lists a namespace's pods together, and names are slow to sort.
        let namespaces: BTreeSet<Name> = pods.map(|pod| pod.meta.id.namespace).dedup().collect();
        if namespaces.is_empty() {
            return None;
        }
        Some(DumpCoverage {
            gap: find_gap(&namespaces, inventory),
            namespaces: namespaces.into_iter().collect(),
            taken: inventory.evidence.now,
        })
    }

    /// Whether the cluster may run pods that the input does not hold.
    pub fn may_lack_pods(inventory: &Inventory) -> bool {
        match DumpCoverage::of(inventory) {
            Some(coverage) => coverage.gap.is_some(),
            None => !inventory.is_complete,
        }
    }
}

fn find_gap(with_pods: &BTreeSet<Name>, inventory: &Inventory) -> Option<CoverageGap> {
    if inventory.is_complete || inventory.evidence.collection.has_listed("Pod") {
        return None;
    }

    let running = inventory.live_workloads.values().filter(|workload| workload.ready > 0);
    let running: BTreeSet<Name> = running.map(|workload| workload.meta.id.namespace).collect();
    let unseen: Vec<Name> = running.difference(with_pods).copied().collect();
    if !unseen.is_empty() {
        return Some(CoverageGap::UnseenPods(unseen));
    }
    // Whole clusters have empty namespaces too, so a Namespace without pods is no sign by itself.
    if !is_narrow(with_pods) {
        return None;
    }

    let named: BTreeSet<Name> = inventory.live_namespaces.iter().copied().collect();
    let mut others: Vec<Name> = named.difference(with_pods).copied().collect();
    others.retain(|namespace| !USUALLY_EMPTY.contains(&namespace.as_str()));
    // Where workloads were dumped and have no ready pod, the lack of pods is no gap.
    let dumped = inventory.live_workloads.keys().map(|id| id.namespace).collect::<BTreeSet<_>>();
    others.retain(|namespace| !dumped.contains(namespace));
    if !others.is_empty() {
        return Some(CoverageGap::OtherNamespaces(others));
    }
    // Nobody dumps kube-public but by listing every Namespace.
    let lists_every_namespace = named.contains(&Name::from("kube-public"));
    if lists_every_namespace { None } else { Some(CoverageGap::FewNamespaces) }
}

/// Whether these are the namespaces that one of the usual partial dumps would hold.
fn is_narrow(namespaces: &BTreeSet<Name>) -> bool {
    // OpenShift runs nothing in kube-system.
    let is_system = |name: &&Name| **name == SYSTEM_NAMESPACE || name.starts_with("openshift-");
    let system = namespaces.iter().filter(is_system).count();
    let others = namespaces.len() - system;

    // `kubectl get pods`, for one namespace or for several in turn.
    let lacks_system = system == 0;
    // OpenShift's must-gather.
    let is_only_system = others == 0;
    // `kubectl cluster-info dump` takes kube-system and the current namespace.
    let is_system_and_one = system == 1 && others == 1;
    lacks_system || is_only_system || is_system_and_one
}
