//! Says why a verdict is unknown, and what input would settle it.

use super::coverage::LIVE_COMMAND;
use crate::admission::{DeviceDoubt, Doubt, QueueDoubt};
use crate::model::Features;
use crate::model::profile::ProfileGap;
use crate::model::well_known::OWN_SCHEDULERS;

pub fn describe(doubt: &Doubt) -> String {
    match doubt {
        Doubt::NoNodes => {
            "there are no Nodes in the input. Name a snapshot with --cluster, or under `cluster`: \
             schedlint snapshot --live > cluster-snapshot.yaml"
                .into()
        }
        Doubt::CutOffDump => "the cluster dump is cut off or damaged; make it again".into(),
        Doubt::Pasted => format!(
            "a paste hides affinity, spread and other pods' labels; for the full answer: \
             {LIVE_COMMAND}"
        ),
        Doubt::NewNode(unknown) => unknown.to_string(),
        Doubt::BeyondAnyCluster => "it wants more than the 150,000 pods that Kubernetes supports \
                                    in a cluster, and no more were tried"
            .into(),
        Doubt::NodeSize => "a Node does not show its size; add status.allocatable".into(),
        Doubt::NodePlatform => "a hand-written Node does not say which OS or architecture it \
                                has; add those labels"
            .into(),
        Doubt::NodeFeatures => "it needs a feature of the kubelet, and a node or a pool does not \
                                show whether it has that; add a Node with status.declaredFeatures"
            .into(),
        Doubt::Undumped(kind, _) => of_undumped(kind),
        Doubt::OtherScheduler(name, _) if OWN_SCHEDULERS.contains(&name.as_str()) => {
            format!("schedulerName is {name}, which is not modelled")
        }
        Doubt::OtherScheduler(name, _) => format!(
            "schedulerName is {name}, which is not modelled; if it is a profile of \
             kube-scheduler, add its KubeSchedulerConfiguration to the input"
        ),
        Doubt::Profile(gap, _) => of_profile(gap),
        Doubt::Devices(doubt, _) => of_devices(*doubt),
        Doubt::Queue(doubt, _) => of_queue(*doubt),
        Doubt::Variable(_) => "a scheduling field holds a variable, or an unfilled template; \
                               substitute it first, as in: envsubst < FILE | schedlint -"
            .into(),
        Doubt::Invalid => {
            "the manifest is invalid, so it was not simulated; `schedlint check` says why".into()
        }
        Doubt::InvalidTarget(_) => {
            "its pod affinity waits for a workload whose manifest is invalid".into()
        }
        Doubt::OperatorLabels(_) => "its pod affinity seeks labels that an operator may give to \
                                     its pods; add a dump of those pods"
            .into(),
        Doubt::StatusDisagrees => "its status disagrees with what the input predicts".into(),
    }
}

fn of_undumped(kind: &str) -> String {
    if kind == "Pod" {
        return "pod affinity needs the running Pods; add them to the cluster input: kubectl get \
                pods -A -o yaml"
            .into();
    }
    let resources = match kind {
        "PersistentVolumeClaim" | "PersistentVolume" | "StorageClass" => "pvc,pv,sc -A".into(),
        "CSIStorageCapacity" => "csistoragecapacities -A".into(),
        "DeviceClass" | "ResourceSlice" | "ResourceClaim" | "ResourceClaimTemplate" => {
            "deviceclasses,resourceslices,resourceclaims,resourceclaimtemplates -A".into()
        }
        other => other.to_lowercase(),
    };
    format!("no {kind} was dumped; add to the cluster input: kubectl get {resources} -o yaml")
}

fn of_profile(gap: &ProfileGap) -> String {
    match gap {
        ProfileGap::Plugin(name) => {
            format!("its scheduler profile has the plugin {name}, which is not modelled")
        }
        ProfileGap::Lacks(plugin) => format!(
            "its scheduler profile disables {plugin}, and the scheduler needs such a plugin to \
             start"
        ),
        ProfileGap::Extender(host) => {
            format!("its scheduler asks the extender at {host}, whose answer cannot be known")
        }
        ProfileGap::ScoreWithoutPreScore(plugin) => format!(
            "its scheduler profile scores with {plugin} but disables its preScore, which fails \
             when several nodes fit"
        ),
    }
}

/// Gets all that Kueue's admission reads.
const KUEUE_COMMAND: &str = "kubectl get localqueues,clusterqueues,resourceflavors,\
                             workloadpriorityclasses,workloads.kueue.x-k8s.io,admissionchecks,\
                             cohorts,topologies.kueue.x-k8s.io -A -o yaml";

fn of_queue(doubt: QueueDoubt) -> String {
    match doubt {
        QueueDoubt::Unseen(kind, name) => format!(
            "Kueue's {kind} {name} is not in the input; add to the cluster input: {KUEUE_COMMAND}"
        ),
        QueueDoubt::Ambiguous(kind, name) => {
            format!("several manifests define {kind} {name}; check it with one of them")
        }
        QueueDoubt::Cohort(cohort) => format!(
            "it needs more quota than the queues in the input have, and others may lend to cohort \
             {cohort}; add to the cluster input: {KUEUE_COMMAND}"
        ),
        QueueDoubt::NamespaceLabels(namespace) => format!(
            "its ClusterQueue selects namespaces by label; add Namespace {namespace} to the input"
        ),
        QueueDoubt::AdmissionCheck(check) => {
            format!("it must also pass Kueue's AdmissionCheck {check}, which is not modelled")
        }
        QueueDoubt::FairSharing => {
            "it borrows or preempts in a queue with fair sharing, which is not modelled".into()
        }
        QueueDoubt::EarlyPreemption => "its ClusterQueue may preempt in an earlier flavor instead \
                                        (whenCanPreempt), which is not modelled"
            .into(),
        QueueDoubt::Kind(kind) => format!("how Kueue admits a {kind} is not modelled"),
        QueueDoubt::DefaultQueue => "its namespace has a LocalQueue named default, and Kueue may \
                                     be set to manage this kind; name the queue in its labels"
            .into(),
        QueueDoubt::Rollout => "its new pods need Kueue's quota while the old ones hold theirs, \
                                which is not modelled"
            .into(),
        QueueDoubt::ManyPods => "only its first 5,000 pods were put to Kueue's queue".into(),
    }
}

fn of_devices(doubt: DeviceDoubt) -> String {
    match doubt {
        DeviceDoubt::Selector(why) => format!("a device selector cannot be evaluated: {why}"),
        DeviceDoubt::Field(field) => {
            format!("its devices depend on {field}, which is not modelled")
        }
        DeviceDoubt::Search => {
            "there are too many ways to choose its devices to try them all".into()
        }
        DeviceDoubt::Distinct => "too few devices differ in its distinctAttribute, which the \
                                  scheduler may overlook in a request for several"
            .into(),
        DeviceDoubt::LostCounters => "the devices are there, but the scheduler may miss them: \
                                      parts that break a constraint of the claim still count \
                                      against their shared counters"
            .into(),
        DeviceDoubt::NewNode => "it needs a new node, and the input does not show which devices \
                                 that would publish"
            .into(),
        DeviceDoubt::MayBeFreed => "its claim holds devices that it cannot reach, which the \
                                    scheduler would free before it tries again"
            .into(),
        DeviceDoubt::FailsOnSomeNodes => "allocating its devices fails with an error on some \
                                          nodes, which fails each attempt that comes to one; \
                                          `schedlint explain` names them"
            .into(),
        DeviceDoubt::Unscheduled => "nodeName skips the scheduler, so its device claims must be \
                                     allocated and reserved by other means"
            .into(),
    }
}

/// Says so when the cluster's version is not among those that are followed.
pub fn of_version(features: Features) -> Option<String> {
    let minor = features.minor()?;
    let nearest = features.stand_in()?;
    Some(format!(
        "Kubernetes 1.{minor} is not modelled, so this is the answer of 1.{nearest}, the nearest \
         that is"
    ))
}
