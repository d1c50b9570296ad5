//! Says why a verdict is unknown, and what input would settle it.

use crate::admission::Doubt;

pub fn describe(doubt: &Doubt) -> String {
    match doubt {
        Doubt::NoNodes => "there are no Nodes in the input; supply them with --cluster nodes.yaml, from: kubectl get nodes,pods -A -o yaml".into(),
        Doubt::CutOffDump => "the cluster dump is cut off or damaged; make it again".into(),
        Doubt::NewNode(unknown) => unknown.to_string(),
        Doubt::BeyondAnyCluster => "it wants more than the 150,000 pods that Kubernetes supports in a cluster, and no more were tried".into(),
        Doubt::NodeSize => "a Node does not show its size; add status.allocatable".into(),
        Doubt::NodePlatform => "a hand-written Node does not say which OS or architecture it has; add those labels".into(),
        Doubt::Undumped("Pod", _) => "pod affinity needs the running Pods; add them to the cluster input: kubectl get pods -A -o yaml".into(),
        Doubt::Undumped(kind, _) => {
            let resources = match *kind {
                "PersistentVolumeClaim" | "PersistentVolume" | "StorageClass" => "pvc,pv,sc -A".into(),
                "CSIStorageCapacity" => "csistoragecapacities -A".into(),
                other => other.to_lowercase(),
            };
            format!("no {kind} was dumped; add to the cluster input: kubectl get {resources} -o yaml")
        }
        Doubt::OtherScheduler(name, _) => format!("schedulerName is {name}, and only the default scheduler is modelled"),
        Doubt::ResourceClaims(_) => "resource claims (dynamic resource allocation) are not modelled".into(),
        Doubt::Variable(_) => "a scheduling field holds a variable; substitute it first, as in: envsubst < FILE | schedlint -".into(),
        Doubt::Invalid => "the manifest is invalid, so it was not simulated; `schedlint check` says why".into(),
        Doubt::InvalidTarget(_) => "its pod affinity waits for a workload whose manifest is invalid".into(),
        Doubt::StatusDisagrees => "its status disagrees with what the input predicts".into(),
    }
}
