//! What keeps a dump's pods from running, as facts. Pods with equal root causes are told together.

use std::collections::BTreeSet;
use std::mem::Discriminant;

use crate::admission::Pod;
use crate::model::queues::GangKey;
use crate::model::{HostPort, Name, NodeState, ObjectId, Operator, Requirement};
use crate::queueing::Obstacle;
use crate::scheduler::devices::DeviceProblem;
use crate::scheduler::{ClaimProblem, Rejection};
use crate::simulation::causes::PoolId;

/// A `String` here is another program's words, never ours.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RootCause {
    Nodes(NodeTrouble),
    /// What the nearest node, or the nearest pool's new node, does not offer.
    Unmet {
        pool: Option<PoolId>,
        needs: Vec<Need>,
    },
    /// This other workload must run first, and does not.
    Awaits(ObjectId),
    /// The template has changed, and the controller does not replace a pod that is not ready.
    OutdatedPod(ObjectId),
    /// The workload makes pods for nodes that can never run them.
    WrongNodes(ObjectId),
    /// A pod on another node has the volume of the claim with this namespace and name.
    VolumeHeld(Name, Name),
    /// The claim with this namespace and name is where the pod's own rules forbid it to be.
    VolumeOnForbiddenNode(Name, Name),
    /// A rule between pods has this other workload in it, and is at fault rather than the nodes.
    Neighbours(ObjectId),
    /// A start-up taint keeps off the very workload that would get it lifted.
    LockedOut(ObjectId),
    /// The storage driver, and the node that lacks it.
    DriverNotOnNode(Name, Name),
    /// They are tied by name to nodes that no longer exist.
    NodesGone,
    /// The workload's pod has more volumes than an empty node attaches.
    TooManyVolumes(ObjectId),
    /// What the autoscaler's words mean, of a group that has the pods' labels and no nodes.
    EmptyGroup(&'static str),
    /// An autoscaler has asked for a node.
    AwaitingNewNode,
    /// What the scheduler's message means, where the input shows no more.
    SchedulerSays(&'static str),
    /// The reason that a kubelet gave, and the node.
    FailedOnNode(Name, Option<Name>),
    /// The workload's memory limit is less than any container needs.
    TinyLimit(ObjectId),
    /// Which of their own limits the pods were evicted for.
    OverOwnLimit(&'static str),
    /// The scheduler refuses them, and by the input they would fit.
    Unexplained,
    /// Nothing in the input speaks of them.
    NotYetPlaced,
    /// A manifest is judged in their place.
    Superseded,
    /// Pods of lower priority have to go first: these, where they are terminating already.
    AwaitingVictims(Vec<(Name, Name)>),
    SchedulingGates(Vec<Name>),
    /// The queue, the kind of obstacle, and the objects and resources that it names.
    Queue {
        queue: Name,
        obstacle: Discriminant<Obstacle>,
        names: Vec<Name>,
        is_hopeless: bool,
    },
    /// With its namespace.
    Gang(Name, GangKey),
    SchedulerDown,
    /// `None` is the default scheduler.
    SchedulerSilent {
        scheduler: Option<Name>,
        is_overdue: bool,
    },
    RefusedByOtherScheduler(Name),
    /// The driver, if the trouble is that no node runs it.
    ClaimNotProvisioned(Option<Name>),
    NodeNameSkipsBinding,
    NotStarted(StartFailure),
    /// The API server's reason.
    CreationRefused(String),
    /// By the model, the API server would refuse this workload's pods.
    AdmissionFails(ObjectId),
    /// The cluster does not say why.
    NotCreated,
    AwaitingEarlierOrdinal,
    AwaitingTermination,
    TerminatingOnDeadNode,
    /// With the finalizers that hold it, if any.
    TerminationOverdue(Vec<Name>),
}

impl RootCause {
    /// Whether a clue has led past what the nodes say, so that advice on them would mislead.
    pub fn lies_past_nodes(&self) -> bool {
        use RootCause::*;
        matches!(self, OutdatedPod(_) | VolumeHeld(..) | TooManyVolumes(_) | TinyLimit(_))
            || self.lies_elsewhere()
    }

    /// Whether the cure is in another object, so that no change to the pod or its nodes is sought.
    pub fn lies_elsewhere(&self) -> bool {
        use RootCause::*;
        matches!(
            self,
            Awaits(_)
                | Neighbours(_)
                | VolumeOnForbiddenNode(..)
                | LockedOut(_)
                | WrongNodes(_)
                | DriverNotOnNode(..)
                | NodesGone
                | EmptyGroup(_)
        )
    }
}

/// Trouble on the cluster's side.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum NodeTrouble {
    ZoneDown(Name),
    OutOfService(NodeState),
    /// Enough of the resource is free in all, and on no one node.
    Scattered(Name),
    /// The pools, and the one zone that the pods are held to.
    Full(BTreeSet<Option<Name>>, Option<Name>),
    DaemonNodesFull,
    /// The resource, and the most of it that a node open to the pods has when empty.
    TooSmall(Name, i64),
}

/// Why a pod that has a node does not start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StartFailure {
    WindowsNode,
    NodeOutOfService(NodeState),
    NodeGone,
    /// Pods of other workloads wait on this node too, and on no other.
    NodeStalled(Name),
    Attach,
    Mount,
    Sandbox,
    /// What the kubelet's or the attacher's words mean.
    Known(&'static str),
    Unreported,
    Container {
        name: Name,
        reason: Name,
    },
}

/// A rejection that can be compared between pods: what it points at in the pod is looked up.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// The rejection points at nothing in the pod.
    General(Rejection),
    Label {
        key: Name,
        operator: Operator,
        values: Vec<Name>,
    },
    Amount {
        resource: Name,
        amount: i64,
    },
    HostPort(HostPort),
    StorageClass(Name),
    DefaultStorageClass,
    /// A spread constraint's key, with any value.
    TopologyKey(Name),
    /// Workloads that spread over one key with one selector count the same pods.
    EvenSpread {
        namespace: Name,
        key: Name,
        selector: Name,
    },
    Claim {
        namespace: Name,
        name: Name,
    },
    DeviceClass(Name),
    /// A rule about a workload's own replicas or neighbours, which no other workload shares.
    OfWorkload {
        namespace: Name,
        maker: Name,
        rejection: Rejection,
    },
}

impl Need {
    pub fn of(rejection: Rejection, pod: &Pod) -> Need {
        let of_workload =
            Need::OfWorkload { namespace: pod.namespace, maker: pod.maker, rejection };
        Need::shared(rejection, pod).unwrap_or(of_workload)
    }

    fn shared(rejection: Rejection, pod: &Pod) -> Option<Need> {
        use Rejection::*;
        let need = match rejection {
            Cordoned | Taint(_) | TooManyPods | NotOffered | OperatingSystem | Undeclared(_) => {
                Need::General(rejection)
            }
            AttachLimit { .. } | AddedAffinity { .. } | Unprepared(_) | Repelled { .. } => {
                Need::General(rejection)
            }
            Selector { entry, .. } => Need::label(&pod.spec.node_selector[entry]),
            Affinity { term, requirement, .. } => {
                let term = &pod.spec.node_affinity.required_terms()[term];
                Need::label(&term.requirements[requirement])
            }
            Resource { name, .. } => {
                Need::Amount { resource: name, amount: pod.requests.get(name) }
            }
            Port { port } => Need::HostPort(pod.spec.host_ports().nth(port)?.item),
            Claim { claim, problem: ClaimProblem::MissingClass } => {
                Need::StorageClass(pod.claims[claim].claim.as_ref()?.traits.class?.item)
            }
            Claim { claim, problem: ClaimProblem::StillPending }
                if awaits_default_class(pod, claim) =>
            {
                Need::DefaultStorageClass
            }
            SpreadKeyMissing { constraint } => {
                Need::TopologyKey(pod.spec.spread[constraint].topology_key.item)
            }
            Skew { constraint } => {
                let spread = &pod.spec.spread[constraint];
                let selector = spread.selector.as_ref()?.to_string().as_str().into();
                Need::EvenSpread {
                    namespace: pod.namespace,
                    key: spread.topology_key.item,
                    selector,
                }
            }
            Claim { claim, .. } | ClaimInUse { claim } | VolumeAffinity { claim } => {
                Need::Claim { namespace: pod.namespace, name: pod.claims[claim].name.item }
            }
            Devices(DeviceProblem::MissingClass { claim, request, sub_request }) => {
                let request = &pod.devices[claim].claim.as_ref()?.requests[request];
                Need::DeviceClass(request.sub_requests[sub_request].class.item)
            }
            _ => return None,
        };
        Some(need)
    }

    fn label(requirement: &Requirement) -> Need {
        Need::Label {
            key: requirement.key.item,
            operator: requirement.operator.item,
            values: requirement.values.iter().map(|value| value.item).collect(),
        }
    }
}

fn awaits_default_class(pod: &Pod, claim: usize) -> bool {
    let claim = pod.claims[claim].claim.as_ref();
    claim.is_some_and(|claim| claim.traits.class.is_none() && claim.volume_name.is_none())
}
