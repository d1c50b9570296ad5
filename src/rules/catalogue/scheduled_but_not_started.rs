use super::node_name_delayed_claim::delayed_claim;
use super::prelude::*;
use crate::model::knowledge::{self, Speaker};
use crate::model::well_known::{OS, modern_label};
use crate::model::{ContainerWaiting, Node, PodObject, Statement, Topic};
use crate::rules::Cause;
use crate::rules::clues::{self, Clue};
use crate::rules::context::is_long_starting;
use crate::rules::root_cause::StartFailure;

pub static RULE: Rule = Rule {
    id: "scheduled-but-not-started",
    category: Category::Pending,
    severity: Severity::Error,
    traits: Traits { evidence: Evidence::Status, ..Traits::USUAL },
    summary: "A Pending pod has a node, and does not start there.",
    details: "
Pending also covers the time between scheduling and the first container starting. The finding quotes
the container's waiting reason, such as a failed image pull, or the Event or VolumeAttachment that
reports a failing sandbox, mount or attachment. It adds the node's own complaint. A pod that selects
no `kubernetes.io/os` and waits on a Windows node is a warning. Plain `ContainerCreating`, or an
init container that is running, is only a note, unless pods of several workloads have waited so for
minutes on one node alone.
",
    bad: Example::Manifest(
        "
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: worker-a
  containers: [{name: app, image: web:1}]
status:
  phase: Pending
  containerStatuses:
    - name: app
      state: {waiting: {reason: ImagePullBackOff, message: Back-off pulling image web:1}}
",
    ),
    good: Example::Manifest(
        "
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: worker-a
  containers: [{name: app, image: web:1}]
status: {phase: Running}
",
    ),
    check: Check::Outcome(check),
};

/// Why one pod has not started.
struct Stall {
    severity: Severity,
    cause: StartFailure,
    said: Option<String>,
    help: String,
    is_about_volume: bool,
    is_about_sandbox: bool,
}

impl Stall {
    fn new(severity: Severity, cause: StartFailure, help: impl Into<String>) -> Stall {
        let is_about_volume = matches!(cause, StartFailure::Attach | StartFailure::Mount);
        let is_about_sandbox = cause == StartFailure::Sandbox;
        Stall { severity, cause, said: None, help: help.into(), is_about_volume, is_about_sandbox }
    }

    /// Where the words are known, their meaning is the cause.
    fn quoting(mut self, said: String, speaker: Speaker, pod: &Pod) -> Stall {
        if let Some(known) = knowledge::message(speaker, &said) {
            let node = pod.spec.node_name.unwrap_or_default().item;
            self.cause = StartFailure::Known(&known.means);
            self.help = text::filled(&known.advice, node, pod.namespace);
        }
        Stall { said: Some(said), ..self }
    }
}

fn check(case: &SubjectContext<'_>) -> Option<Finding> {
    let pods = case.starting_pods().filter(|pod| delayed_claim(pod, case).is_none());
    let stalls =
        pods.filter_map(|pod| Some((pod.object.as_deref()?, stall(pod, case)?))).collect_vec();
    // Reversed, because `max_by_key` takes the last of equals.
    let (pod, stall) = stalls.iter().rev().max_by_key(|(_, stall)| stall.severity)?;
    let node = pod.spec.node_name?;

    let why = describe(stall.cause);
    let predicate = format!("cannot start on {node}: {why}");
    let place = most_telling(pod).map_or(pod.status.phase.span, |waiting| waiting.reason.span);
    // A state that every pod passes through is not worth an excerpt.
    let is_telling = most_telling(pod).is_some_and(|waiting| !waiting.is_normal());
    let label = if is_telling { format!("pod {}", pod.meta.id.name) } else { String::new() };
    let mut finding = case.finding(&RULE, predicate).mark(place, label).help(&stall.help);
    if stalls.len() > 1 {
        finding =
            finding.note(format!("{} of its pods have a node and have not started", stalls.len()));
    }

    let mut cause = Cause::pending(stalls.len(), RootCause::NotStarted(stall.cause), why);
    cause.said.extend(stall.said.clone());
    if let Some(complaint) = node_of(pod, case).and_then(|node| node.complaints.first()) {
        cause.said.push(format!("{node} reports {complaint}"));
    }
    let mut clues = find_clues(pod, stall, &cause.said, case);
    if stall.is_about_sandbox {
        let stalled = stalls.iter().map(|(pod, _)| *pod).collect_vec();
        clues.extend(clues::of_failing_node(&stalled, case));
        clues.extend(node_of(pod, case).and_then(|node| clues::of_cordoned_host(node, case)));
    }
    clues::add_to(&mut cause, clues);
    if cause.root.lies_past_nodes() {
        finding.help.clear();
    }
    Some(finding.with_severity(stall.severity).caused_by(cause))
}

/// `said` is what the kubelet and the node report.
fn find_clues(
    pod: &PodObject,
    stall: &Stall,
    said: &[String],
    case: &SubjectContext<'_>,
) -> Vec<Clue> {
    let mut found = Vec::from_iter(clues::of_tiny_limit(pod));
    found.extend(node_of(pod, case).and_then(|node| clues::of_evicting_taint(node, case)));
    if stall.cause == StartFailure::Attach {
        found.extend(clues::of_many_disks(pod, case.inventory));
    }
    if said.iter().any(|words| words.contains("hostPath type check failed")) {
        found.extend(clues::of_host_path(pod, case));
    }
    if matches!(stall.cause, StartFailure::Sandbox | StartFailure::NodeOutOfService(_))
        && let Some(known) = knowledge::message(Speaker::Node, &said.join(" "))
    {
        let node = pod.spec.node_name.unwrap_or_default().item;
        let agent = clues::awaited_agent(|name| known.is_agent(name), &known.means, case.context);
        found.push(agent.unwrap_or_else(|| Clue::of_known(known, node, pod.meta.id.namespace)));
    }
    if let Some(known) = knowledge::message(Speaker::Starting, &said.join(" "))
        && !known.agent.is_empty()
    {
        let node = pod.spec.node_name.unwrap_or_default().item;
        // The agent's own pod may be the one that does not start.
        let is_agent = |name: &str| known.is_agent(name) && name != pod.workload_id().name.as_str();
        found.extend(clues::agent_on_node(is_agent, node, &known.means, case.inventory));
    }
    let is_of_container =
        matches!(stall.cause, StartFailure::Container { .. }) && !stall.is_about_volume;
    if is_of_container && stall.severity > Severity::Note {
        found.extend(clues::of_stalled_pod(pod, case));
    }
    if let StartFailure::Container { name, reason } = stall.cause
        && reason == "Running"
    {
        found.extend(clues::of_waiting_container(name, case));
    }
    if stall.is_about_volume {
        let node = pod.spec.node_name.unwrap_or_default().item;
        found.extend(clues::of_unregistered_driver(&said.join(" "), node, case.context));
        found.extend(clues::of_disk_holder(pod, case));
        found.extend(clues::of_repeated_claim(pod));
        let mut starting = case.starting_pods();
        found.extend(starting.find_map(|pod| clues::of_mount_pod(pod, case.context)));
    }
    found
}

fn describe(failure: StartFailure) -> String {
    match failure {
        StartFailure::WindowsNode => format!("the node runs Windows, and the pod selects no {OS}"),
        StartFailure::NodeOutOfService(state) => format!("its node is {}", text::node_state(state)),
        StartFailure::NodeGone => "its node is not in the dump".into(),
        StartFailure::NodeStalled(node) => {
            format!("pods of several workloads have been starting for minutes, all on {node}")
        }
        StartFailure::Attach => "a volume cannot be attached".into(),
        StartFailure::Mount => "a volume cannot be mounted".into(),
        StartFailure::Sandbox => "the pod's sandbox cannot be made".into(),
        StartFailure::Known(meaning) => meaning.into(),
        StartFailure::Unreported => "its kubelet has not reported on it yet".into(),
        StartFailure::Container { name, reason } if reason == "Running" => {
            format!("init container {name} has not finished")
        }
        StartFailure::Container { name, reason } => format!("container {name} is in {reason}"),
    }
}

fn most_telling(pod: &PodObject) -> Option<&ContainerWaiting> {
    pod.status
        .waiting
        .iter()
        .min_by_key(|waiting| (waiting.is_normal(), waiting.reason.item == "PodInitializing"))
}

fn node_of<'a>(pod: &PodObject, case: &SubjectContext<'a>) -> Option<&'a Node> {
    let cluster = &case.context.simulation.state.cluster;
    Some(cluster.node(cluster.find_node(pod.spec.node_name?.item)?))
}

fn stall(pod: &Pod, case: &SubjectContext<'_>) -> Option<Stall> {
    let object = pod.object.as_deref()?;
    let target = text::namespaced(&pod.namespace, &pod.name);
    let waiting = most_telling(object);
    let is_past_sandbox = object.status.has_sandbox
        || waiting.is_some_and(|waiting| !waiting.is_normal() || waiting.reason.item == "Running");
    let failure = if is_past_sandbox { None } else { failure_before_containers(pod, object, case) };
    let mut stall = failure.unwrap_or_else(|| of_container(waiting, &target));
    let is_backing_off = waiting.is_some_and(|waiting| waiting.reason.item == "ImagePullBackOff");
    if is_backing_off && let Some(event) = case.inventory.evidence.about_pod(object, Topic::Pulling)
    {
        stall = stall.quoting(event.to_string(), Speaker::Starting, pod);
    } else if is_past_sandbox && let Some(said) = stall.said.take() {
        stall = stall.quoting(said, Speaker::Starting, pod);
    }

    let node = node_of(object, case);
    let names_no_os = pod.spec.os.is_none()
        && pod.spec.hard_requirements().all(|requirement| {
            modern_label(&requirement.key).unwrap_or(&requirement.key) != OS
                && !requirement.key.contains("windows")
        });
    Some(match node {
        Some(node) if names_no_os && node.labels().lookup(OS).is_some_and(|os| os == "windows") => {
            Stall {
                severity: stall.severity.max(Severity::Warning),
                cause: StartFailure::WindowsNode,
                help: format!(
                    "for a Linux image, add nodeSelector {OS}: linux; and taint the Windows nodes"
                ),
                ..stall
            }
        }
        Some(node) if node.is_broken() && stall.severity == Severity::Note => {
            let cause = StartFailure::NodeOutOfService(node.state());
            Stall::new(Severity::Warning, cause, format!("repair {}, or drain it", node.name()))
        }
        Some(node)
            if stall.severity == Severity::Note
                && is_long_starting(object, case.inventory)
                && case.context.stalled_node() == Some(node.name()) =>
        {
            let name = node.name();
            let help = format!(
                "suspect the node: read the log of the kubelet on {name}, and restart it if it is \
                 stuck. Meanwhile, cordon the node and delete these pods, so that they go elsewhere"
            );
            Stall::new(Severity::Warning, StartFailure::NodeStalled(name), help)
        }
        // Events expire, and the wait for a volume that another node has does not.
        Some(_)
            if stall.severity == Severity::Note
                && !is_past_sandbox
                && is_long_starting(object, case.inventory)
                && clues::of_disk_holder(object, case).is_some() =>
        {
            Stall { severity: Severity::Warning, is_about_volume: true, ..stall }
        }
        None if waiting.is_none() && case.inventory.shows_all("Node") => Stall::new(
            stall.severity,
            StartFailure::NodeGone,
            "if the node is gone, Kubernetes deletes the pod",
        ),
        _ => stall,
    })
}

/// What the kubelet or the attacher reports about the pod's volumes and sandbox.
fn failure_before_containers(
    pod: &Pod,
    object: &PodObject,
    case: &SubjectContext<'_>,
) -> Option<Stall> {
    let evidence = &case.inventory.evidence;
    let volumes = pod
        .claims
        .iter()
        .filter_map(|used| Some(used.claim.as_ref()?.volume_name?.item))
        .collect_vec();
    let attachments =
        case.inventory.storage.attachments_on(pod.spec.node_name.unwrap_or_default().item);
    let attachment = attachments
        .iter()
        .find(|attachment| !attachment.error.is_empty() && volumes.contains(&attachment.volume));
    let of_attachment = || {
        attachment.map(|attachment| format!("{} says \"{}\"", attachment.driver, attachment.error))
    };
    // A mount that times out only echoes an attachment that failed.
    if let Some(said) = evidence
        .about_pod(object, Topic::Attaching)
        .map(Statement::to_string)
        .or_else(of_attachment)
    {
        let help = "check the CSI driver's controller, and the volume's state at its provider";
        let stall = Stall::new(Severity::Error, StartFailure::Attach, help);
        return Some(stall.quoting(said, Speaker::Attaching, pod));
    }

    let event = evidence.about_pod(object, Topic::Starting)?;
    let (cause, help) = match event.reason.as_str() {
        "FailedMount" | "FailedMapVolume" => (
            StartFailure::Mount,
            "check that what it mounts exists, and the CSI driver's pod on that node",
        ),
        _ => (
            StartFailure::Sandbox,
            "check the network plugin and the container runtime on that node",
        ),
    };
    Some(Stall::new(Severity::Error, cause, help).quoting(
        event.to_string(),
        Speaker::Starting,
        pod,
    ))
}

fn of_container(waiting: Option<&ContainerWaiting>, target: &str) -> Stall {
    let events = format!(
        "if this lasts, look for FailedMount or FailedCreatePodSandBox events: kubectl describe \
         pod {target}"
    );
    let Some(waiting) = waiting else {
        return Stall::new(Severity::Note, StartFailure::Unreported, events);
    };
    let help = match waiting.reason.as_str() {
        "ErrImagePull" | "ImagePullBackOff" | "InvalidImageName" | "ErrImageNeverPull" => format!(
            "check the image's name and tag, imagePullSecrets, and the node's access to the \
             registry: kubectl describe pod {target}"
        ),
        "CreateContainerConfigError" => {
            format!(
                "check that each ConfigMap, Secret and key that it uses exists: kubectl describe \
                 pod {target}"
            )
        }
        "CreateContainerError" | "RunContainerError" | "StartError" => {
            "the node's runtime refuses the container: mend what its message names, most often a \
             host path that is mounted, or the command"
                .into()
        }
        "CrashLoopBackOff" | "Error" | "OOMKilled" | "Running" => {
            format!(
                "read the init container's log: kubectl logs {target} -c {}",
                text::shell_word(&waiting.container)
            )
        }
        _ => events,
    };

    let cause = StartFailure::Container { name: waiting.container, reason: waiting.reason.item };
    let severity = if waiting.is_normal() { Severity::Note } else { Severity::Error };
    let mut stall = Stall::new(severity, cause, help);
    if !waiting.message.is_empty() {
        stall.said = Some(format!("the kubelet says: {}", waiting.message));
    }
    stall
}
