//! Reads the message that a real scheduler left on a pod, and compares it with the one that we
//! predict.

use std::collections::BTreeMap;

use crate::explanation::{RejectionText, UnschedulableText};
use crate::model::knowledge::{self, Known, Speaker};
use crate::model::{DumpCoverage, Inventory};
use crate::scheduler::plugins::node_affinity::narrowed_names;
use crate::scheduler::{Plugin, Rejection};

/// Parts of older releases' wording, and today's reason for the same thing.
const OLDER_WORDING: [(&str, &str); 5] = [
    ("had untolerated taint", "node(s) had untolerated taint(s)"),
    ("had taint {", "node(s) had untolerated taint(s)"),
    ("volume node affinity conflict", "node(s) didn't match PersistentVolume's node affinity"),
    ("ReadWriteOncePod", "ReadWriteOncePod"),
    ("didn't match Pod's node affinity", "node(s) didn't match Pod's node affinity/selector"),
];

/// Parts of the scheduler's reasons, in lower case.
const ABOUT_OTHER_PODS: [&str; 6] = [
    "insufficient",
    "too many pods",
    "free ports",
    "pod affinity",
    "anti-affinity",
    "topology spread",
];
const ABOUT_DEVICES: [&str; 4] = ["allocate", "resourceclaim", "device class", "dynamicresources"];

/// Each with its name for `kubectl get`.
const STORAGE_KINDS: [(&str, &str); 4] = [
    ("PersistentVolumeClaim", "pvc"),
    ("PersistentVolume", "pv"),
    ("StorageClass", "sc"),
    ("CSINode", "csinodes"),
];
const DEVICE_KINDS: [&str; 3] = ["DeviceClass", "ResourceSlice", "ResourceClaim"];

/// The message without what PostFilter plugins, such as preemption, add to it.
pub fn without_suffix(message: &str) -> &str {
    let starts = [" no new claims to deallocate", " still not schedulable", " preemption:"]
        .map(|suffix| message.find(suffix));
    let head = &message[..starts.into_iter().flatten().min().unwrap_or(message.len())];
    head.strip_suffix(". not found").map_or(head, |body| &head[..=body.len()])
}

/// The node total, and each reason with its count, which is 0 if it is about no node.
fn split(message: &str) -> (Option<usize>, Vec<(usize, &str)>) {
    let message = without_suffix(message).trim_end_matches(['.', ',', ' ']);
    let (head, body) = message.split_once(" nodes are available: ").unwrap_or(("", message));
    let entries = body.split(", ").filter(|entry| !entry.starts_with("that the pod didn't"));
    let reasons = entries.map(|entry| {
        let counted =
            entry.split_once(' ').and_then(|(count, reason)| Some((count.parse().ok()?, reason)));
        counted.unwrap_or((0, entry))
    });
    (head.split_once('/').and_then(|(_, total)| total.parse().ok()), reasons.collect())
}

/// The node total, and the count of each reason in today's words.
fn parse(message: &str) -> (Option<usize>, BTreeMap<&str, usize>) {
    let (total, entries) = split(message);
    let mut reasons = BTreeMap::new();
    for (count, reason) in entries {
        // Releases before 1.32 leave narrowed-out nodes out of the message.
        if reason.contains("didn't satisfy plugin(s)") {
            continue;
        }
        let today = OLDER_WORDING
            .iter()
            .find(|(part, _)| reason.contains(part))
            .map_or(reason, |&(_, today)| today);
        let sum: &mut usize = reasons.entry(today).or_default();
        *sum = sum.saturating_add(count);
    }
    (total, reasons)
}

/// One reason in a scheduler's message.
pub struct Clause<'a> {
    /// 0 if it is about the pod as a whole.
    pub nodes: usize,
    pub total: Option<usize>,
    pub words: &'a str,
    pub known: Option<&'static Known>,
}

/// The reasons, that of the nodes which came closest first.
pub fn clauses(message: &str) -> Vec<Clause<'_>> {
    let meaning = |words| {
        knowledge::message(Speaker::Scheduling, words)
            .or_else(|| knowledge::message(Speaker::Filtering, words))
    };
    let mut clauses = explained(message, meaning);
    let leading = meaning(without_suffix(message)).map(|known| &known.means);
    clauses.sort_by_key(|clause| clause.known.map(|known| &known.means) != leading);
    clauses
}

/// The reasons why evicting other pods would not help.
pub fn preemption_clauses(message: &str) -> Vec<Clause<'_>> {
    let Some((_, suffix)) = message.split_once("preemption: ") else { return Vec::new() };
    explained(suffix, |words| knowledge::message(Speaker::Preempting, words))
}

fn explained<'a>(
    message: &'a str,
    meaning: impl Fn(&'a str) -> Option<&'static Known>,
) -> Vec<Clause<'a>> {
    let (total, reasons) = split(message);
    let clause = |(nodes, words)| Clause { nodes, total, words, known: meaning(words) };
    reasons.into_iter().map(clause).collect()
}

/// Parts of a scheduler's reason, in lower case, and the plugins that give such a reason. Releases
/// differ in their words, and in whether they count a node under more than one reason.
const PLUGINS_BY_WORDS: [(&str, &[Plugin]); 12] = [
    ("taint", &[Plugin::TaintToleration, Plugin::NodeUnschedulable]),
    ("unschedulable", &[Plugin::NodeUnschedulable]),
    ("not ready", &[Plugin::TaintToleration]),
    ("topology spread", &[Plugin::PodTopologySpread]),
    ("volume", &VOLUME_PLUGINS),
    ("storage", &VOLUME_PLUGINS),
    ("selector", &[Plugin::NodeAffinity]),
    ("node affinity", &[Plugin::NodeAffinity]),
    ("affinity", &[Plugin::InterPodAffinity]),
    ("ports", &[Plugin::NodePorts]),
    ("many pods", &[Plugin::NodeResourcesFit]),
    ("insufficient pods", &[Plugin::NodeResourcesFit]),
];
const VOLUME_PLUGINS: [Plugin; 4] = [
    Plugin::VolumeBinding,
    Plugin::VolumeZone,
    Plugin::VolumeRestrictions,
    Plugin::NodeVolumeLimits,
];

fn is_about(reason: &str, rejection: Rejection) -> bool {
    if let Rejection::Resource { name, .. } = rejection {
        return reason.strip_prefix("Insufficient ") == Some(name.as_str());
    }
    let reason = reason.to_lowercase();
    let row = PLUGINS_BY_WORDS.iter().find(|(words, _)| reason.contains(words));
    row.is_some_and(|(_, plugins)| plugins.contains(&rejection.plugin()))
}

/// Whether we see all that the scheduler saw. We may see more, since pods have come and gone since
/// it looked.
pub fn agree(unschedulable: &UnschedulableText, recorded: &str) -> bool {
    let (our_total, ours) = parse(unschedulable.scheduler_message.as_deref().unwrap_or_default());
    let (their_total, theirs) = parse(recorded);
    // The first releases gave their reasons in another form altogether.
    if recorded.starts_with("No nodes are available") {
        return true;
    }
    let nodes_with = |reason: &str| {
        let has_it =
            |found: &[RejectionText]| found.iter().any(|found| is_about(reason, found.rejection));
        if has_it(&unschedulable.everywhere) {
            return usize::MAX;
        }
        let rows = unschedulable.rows.iter().filter(|row| has_it(&row.reasons));
        rows.map(|row| row.names.len()).sum()
    };
    // Older releases count the nodes that a DaemonSet's pod is not for against its affinity.
    let dumped = unschedulable.pod.object.as_ref();
    let is_pinned = dumped.is_some_and(|pod| narrowed_names(&pod.spec).is_some());
    let is_of_other_nodes = |reason: &str| {
        is_pinned
            && theirs.len() > 1
            && reason.contains("node(s) didn't match")
            && reason.contains("selector")
    };
    let is_seen = |(reason, &count): (&&str, &usize)| {
        is_of_other_nodes(reason)
            || ours.get(reason).is_some_and(|&our_count| our_count >= count)
            || nodes_with(reason) >= count.max(1)
    };
    (their_total.is_none() || our_total == their_total) && theirs.iter().all(is_seen)
}

/// A sentence on which input could account for the recorded message. It blames only what the input
/// does lack.
pub fn what_may_be_lacking(
    recorded: &str,
    predicted: Option<&str>,
    inventory: &Inventory,
) -> String {
    let (their_total, theirs) = parse(recorded);
    let (our_total, ours) = predicted.map(parse).unwrap_or_default();

    let mut unexplained = Vec::new();
    for (reason, their_count) in &theirs {
        if ours.get(reason).is_none_or(|our_count| our_count < their_count) {
            unexplained.push(reason.to_lowercase());
        }
    }
    let mentions = |words: &[&str]| {
        unexplained.iter().any(|reason| words.iter().any(|word| reason.contains(word)))
    };

    let mut lacking = Vec::new();
    if let (Some(theirs), Some(ours)) = (their_total, our_total)
        && theirs > ours
    {
        lacking.push(format!("nodes (the scheduler saw {theirs}, the input has {ours})"));
    }

    if inventory.has_paste {
        lacking.push("what a paste hides".into());
    } else if mentions(&ABOUT_OTHER_PODS) && DumpCoverage::may_lack_pods(inventory) {
        lacking.push("the pods of other namespaces (kubectl get pods -A)".into());
    }

    let (kinds, short_names): (Vec<_>, Vec<_>) =
        STORAGE_KINDS.into_iter().filter(|(kind, _)| !inventory.shows_all(kind)).unzip();
    if !kinds.is_empty() && mentions(&["volume", "storage"]) {
        let kinds = kinds.join(", ");
        lacking.push(format!("the kinds {kinds} (kubectl get {} -A)", short_names.join(",")));
    }

    let has_devices = DEVICE_KINDS.iter().all(|kind| inventory.shows_all(kind));
    if !has_devices && mentions(&ABOUT_DEVICES) {
        lacking.push(
            "the devices (kubectl get deviceclasses,resourceslices,resourceclaims -A)".into(),
        );
    }

    if !inventory.profiles.is_any_configured() && mentions(&["scheduler-enforced"]) {
        lacking.push("the scheduler's KubeSchedulerConfiguration".into());
    }

    if lacking.is_empty() {
        return "The cluster may have changed since, or its scheduler may be configured \
             differently."
            .into();
    }
    format!(
        "The input may lack {}, or the cluster has changed since. If it stays so in a whole, fresh \
         dump, the scheduler's own view is stale: restart it.",
        lacking.join(" and ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn older_wording_and_suffixes_are_no_disagreement() {
        let ours =
            "0/3 nodes are available: 1 Insufficient cpu, 2 node(s) had untolerated taint(s).";
        let older = "0/3 nodes are available: 1 Insufficient cpu, \
                     1 node(s) had untolerated taint {a: b}, \
                     1 node(s) had untolerated taint {c: }. \
                     preemption: 0/3 nodes are available: 3 Preemption is not helpful..";
        assert_eq!(parse(ours), parse(older));
        assert_ne!(parse(ours), parse(&older.replace("cpu", "memory")));
    }

    #[test]
    fn names_the_input_that_could_explain_a_difference() {
        let advice = what_may_be_lacking(
            "0/9 nodes are available: 9 Insufficient cpu.",
            Some("0/3 nodes are available: 3 x."),
            &Inventory::default(),
        );
        assert!(
            advice.contains("the scheduler saw 9, the input has 3")
                && advice.contains("kubectl get pods -A"),
            "{advice}"
        );
    }
}
