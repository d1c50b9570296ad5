//! Events of both API groups, cut down to who said what about which object, and when.

use std::fmt;

use super::condition::{Timestamp, incarnation, message, timestamp};
use super::spanned::{Name, name};
use crate::yaml::syntax::Value;

/// The component that adds nodes to the cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Autoscaler {
    Karpenter,
    ClusterAutoscaler,
}

/// The kinds whose `FailedCreate` is about a pod. A Machine's is about a node, and a CronJob's
/// about a Job.
const POD_CREATORS: [&str; 6] =
    ["ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job", "CloneSet"];

/// For so long, an Event that gives a reason outranks a later one that only echoes it.
const ECHO_SECONDS: u64 = 900;

/// What an Event is about. On each topic, an object's latest Event outdates the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Scheduling,
    /// Whether an autoscaler adds a node for the pod.
    Scaling,
    Attaching,
    /// Mounting volumes and making the sandbox.
    Starting,
    /// Why an image cannot be pulled, which `ImagePullBackOff` leaves out.
    Pulling,
    Provisioning,
    /// Repeated for as long as a claim waits, so it would always outdate the provisioner's own
    /// answer.
    AwaitingProvisioner,
    /// A controller making its pods.
    Creating,
}

/// Something that a component of the cluster said.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Statement {
    pub reporter: Name,
    pub reason: Name,
    pub message: String,
    limit: Option<ScalingLimit>,
}

/// The limit that an autoscaler gives as its reason for adding no node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum ScalingLimit {
    /// cluster-autoscaler's, on the nodes of one group.
    NodeGroupSize,
    /// Karpenter's, on the resources of one NodePool.
    NodePool,
    /// cluster-autoscaler's, on the whole cluster.
    Cluster,
}

impl ScalingLimit {
    fn named_in(message: &str) -> Option<ScalingLimit> {
        if message.contains("max node group size") {
            Some(ScalingLimit::NodeGroupSize)
        } else if message.contains("exceed limits") {
            Some(ScalingLimit::NodePool)
        } else if message.contains("limit reached") {
            Some(ScalingLimit::Cluster)
        } else {
            None
        }
    }
}

impl Statement {
    /// Whether an autoscaler says that a limit keeps it from adding a node.
    pub fn tells_of_limit(&self) -> bool {
        self.limit.is_some()
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reporter = if self.reporter.is_empty() { "an Event" } else { self.reporter.as_str() };
        write!(formatter, "{reporter} says \"{}\" ({})", self.message, self.reason)
    }
}

/// The API server's reason, if the words pass on its refusal of a pod.
pub fn refusal_of_pod(words: &str) -> Option<&str> {
    let (verdict, refusal) = find_refusal_of_pod(words)?;
    Some(refusal.split_once(verdict)?.1)
}

/// How the API server words its verdict, and the words from where it names the pod.
pub(super) fn find_refusal_of_pod(words: &str) -> Option<(&'static str, &str)> {
    const FORMS: [(&str, &str); 2] =
        [("pods \"", "\" is forbidden: "), ("Pod \"", "\" is invalid: ")];
    FORMS.into_iter().find_map(|(kind, verdict)| {
        let refusal = &words[words.find(kind)?..];
        refusal.contains(verdict).then_some((verdict, refusal))
    })
}

/// Whether an Event's reason is that of a kubelet which would not admit a pod.
pub fn is_kubelets_refusal(reason: &str) -> bool {
    reason.starts_with("OutOf") || reason == "UnexpectedAdmissionError"
}

/// Whether a diagnosis reads this Event. Others may quote a probe's output, or a hook's command.
pub fn is_telling_event(root: Value<'_>) -> bool {
    let event = Event(root);
    event.topic().is_some() || event.is_report() || event.autoscaler().is_some()
}

/// Whether this Event means nothing for a later object of the same name.
pub fn is_event_of_one_incarnation(root: Value<'_>) -> bool {
    Event(root).topic().is_some()
}

/// A view of the tree: most Events are of no use, and must cost no memory.
#[derive(Clone, Copy)]
pub(super) struct Event<'a>(pub Value<'a>);

impl<'a> Event<'a> {
    /// The first of these fields that is written. The two API groups name most fields differently.
    fn field(self, paths: &[&str]) -> Value<'a> {
        let mut values = paths.iter().map(|path| path.split('.').fold(self.0, Value::get));
        values.find(|value| !value.text().is_empty()).unwrap_or(self.0.get(""))
    }

    /// A field of the reference to the object that it is about.
    pub fn about(self, field: &str) -> Value<'a> {
        let core = self.0.get("involvedObject");
        let reference = if core.is_set() { core } else { self.0.get("regarding") };
        reference.get(field)
    }

    pub fn incarnation(self) -> Option<u32> {
        incarnation(self.about("uid"))
    }

    fn reporter(self) -> Value<'a> {
        self.field(&[
            "source.component",
            "reportingController",
            "reportingComponent",
            "deprecatedSource.component",
        ])
    }

    fn words(self) -> Value<'a> {
        self.field(&["message", "note"])
    }

    pub fn autoscaler(self) -> Option<Autoscaler> {
        match self.reporter().text() {
            "cluster-autoscaler" => Some(Autoscaler::ClusterAutoscaler),
            "karpenter" | "eks-auto-mode/compute" => Some(Autoscaler::Karpenter),
            _ => None,
        }
    }

    /// When it last happened. An Event that repeats is updated, so its creation comes last.
    pub fn time(self) -> Option<Timestamp> {
        let fields =
            ["series.lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp", "eventTime"];
        timestamp(self.field(&fields))
            .or_else(|| timestamp(self.field(&["metadata.creationTimestamp"])))
    }

    /// A pasted Event has only an age, which tells which of two is the later.
    pub fn order(self) -> Timestamp {
        let age = self.0.get("ageSeconds").as_i64().map(i64::unsigned_abs);
        let time = self.time().or(age.map(|age| Timestamp::from(u32::MAX).saturating_sub(age)));
        time.unwrap_or(0).saturating_sub(if self.is_echo() { ECHO_SECONDS } else { 0 })
    }

    /// The kubelet reports a mount that fails, and in turn that it has waited for it in vain.
    fn is_echo(self) -> bool {
        self.words().text().contains("unmounted volumes=")
    }

    /// Whether it is worth quoting although its topic is not known.
    pub fn is_report(self) -> bool {
        match self.about("kind").text() {
            // Of a pod that has been removed, such an Event is all that is left.
            "Pod" => {
                let reason = self.0.get("reason").text();
                matches!(reason, "Preempted" | "Evict") || is_kubelets_refusal(reason)
            }
            "" | "Node" | "PersistentVolumeClaim" => false,
            // Tekton, for one, takes a refused pod for a normal reason to wait.
            _ => {
                self.0.get("type").text() == "Warning"
                    || refusal_of_pod(self.words().text()).is_some()
            }
        }
    }

    /// `None` for an Event that says nothing of why a pod is not running.
    pub fn topic(self) -> Option<Topic> {
        Some(match (self.about("kind").text(), self.0.get("reason").text()) {
            ("Pod", "NotTriggerScaleUp" | "TriggeredScaleUp" | "FailedScaleUp") => Topic::Scaling,
            ("Pod", "FailedScheduling" | "Nominated") if self.autoscaler().is_some() => {
                Topic::Scaling
            }
            ("Pod", "FailedScheduling" | "Unschedulable") => Topic::Scheduling,
            ("Pod", "FailedAttachVolume" | "SuccessfulAttachVolume") => Topic::Attaching,
            ("Pod", "FailedCreatePodSandBox" | "FailedCreatePodContainer" | "NetworkNotReady") => {
                Topic::Starting
            }
            ("Pod", "FailedMount" | "FailedMapVolume" | "Pulling" | "Pulled") => Topic::Starting,
            ("Pod", "Failed") if self.words().text().starts_with("Failed to pull") => {
                Topic::Pulling
            }
            (
                "PersistentVolumeClaim",
                "ProvisioningFailed" | "FailedBinding" | "VolumeMismatch",
            ) => Topic::Provisioning,
            ("PersistentVolumeClaim", "ProvisioningSucceeded") => Topic::Provisioning,
            ("PersistentVolumeClaim", "ExternalProvisioning") => Topic::AwaitingProvisioner,
            (kind, "FailedCreate" | "SuccessfulCreate") if POD_CREATORS.contains(&kind) => {
                Topic::Creating
            }
            _ => return None,
        })
    }

    /// `None` for good news, which only outdates what was said before.
    pub fn statement(self) -> Option<Statement> {
        let reason = self.0.get("reason");
        let is_good_news = reason.text().starts_with("Successful")
            || matches!(reason.text(), "Pulling" | "Pulled" | "ProvisioningSucceeded");
        if is_good_news {
            return None;
        }

        // A provisioner signs with its driver, its pod and a uid.
        let reporter = self.reporter().text().split('_').next().unwrap_or_default();
        let message = message(self.words());
        let limit = ScalingLimit::named_in(&message);
        Some(Statement { reporter: reporter.into(), reason: name(reason), message, limit })
    }
}
