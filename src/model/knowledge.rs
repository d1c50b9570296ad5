//! Looks things up in `knowledge.yaml`, which holds what is known of other systems.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::labels::Labels;
use super::node_state::NodeState;
use super::spanned::Name;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table: serde_yaml::Value =
        serde_yaml::from_str(include_str!("knowledge.yaml")).expect("the table is valid YAML");
    table.apply_merge().expect("the table merges only maps");
    serde_yaml::from_value(table).expect("each row has only known fields")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    taints: Vec<Known>,
    labels: Vec<Known>,
    resources: Vec<Known>,
    drivers: Vec<Known>,
    budgets: Vec<Known>,
    makers: Vec<Known>,
    kubelets: Vec<Known>,
    pod_makers: BTreeMap<String, Vec<String>>,
    pools: Vec<Known>,
    messages: Vec<Known>,
}

/// One row. The file's header says what each field holds, and each list uses only some.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Known {
    key: String,
    value: String,
    namespace_key: String,
    name: String,
    kind: String,
    about: Option<Speaker>,
    any: Vec<String>,
    pub state: Option<NodeState>,
    pub agent: Vec<String>,
    pub means: String,
    pub advice: String,
    pub if_zero: String,
    pub replaced_by: Option<String>,
    pub for_daemons: String,
    pub per_node: bool,
    pub blames_disk: bool,
    pub blames_pod: bool,
    pub blames_template: bool,
    pub blames_volumes: bool,
    pub is_of_scheduler: bool,
    pub is_of_full_group: bool,
    pub is_of_selected_group: bool,
    source: String,
}

impl Known {
    /// Whether a pod or a workload of this name is the one that sees to it.
    pub fn is_agent(&self, name: &str) -> bool {
        self.agent.iter().any(|part| name.contains(part))
    }
}

/// Whose words a message holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    /// The scheduler, in words that settle why the pod is Pending.
    Scheduling,
    /// The scheduler, of some of the nodes.
    Filtering,
    /// The scheduler, of evicting other pods.
    Preempting,
    Scaling,
    Attaching,
    /// A provisioner, of a claim.
    Provisioning,
    /// A kubelet, of a pod's mounts, sandbox and images.
    Starting,
    /// The API server, to a controller that makes a pod.
    Creating,
    /// A node's conditions.
    Node,
    /// A kubelet, of a pod that it refused or evicted.
    Kubelet,
}

fn matches(pattern: &str, text: &str) -> bool {
    // Each taint of each node is looked up often, and the first letter rules out most rows.
    if !pattern.starts_with('*') && pattern.as_bytes().first() != text.as_bytes().first() {
        return false;
    }
    match pattern.split_once('*') {
        Some((start, end)) => text.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == text,
    }
}

pub fn taint(key: &str) -> Option<&'static Known> {
    TABLE.taints.iter().find(|row| matches(&row.key, key))
}

pub fn label(key: &str) -> Option<&'static Known> {
    TABLE.labels.iter().find(|row| matches(&row.key, key))
}

pub fn resource(name: &str) -> Option<&'static Known> {
    TABLE.resources.iter().find(|row| matches(&row.name, name))
}

pub fn driver(name: &str) -> Option<&'static Known> {
    TABLE.drivers.iter().find(|row| matches(&row.name, name))
}

/// `owners` are the kinds that own the budget and the pods that it covers.
pub fn budget(name: &str, owners: &[Name]) -> Option<&'static Known> {
    TABLE.budgets.iter().find(|row| {
        let has_owner = row.kind.is_empty() || owners.iter().any(|kind| *kind == row.kind);
        has_owner && matches(&row.name, name)
    })
}

/// What made an object with these labels, and that in words.
pub fn maker(labels: &Labels) -> Option<(&'static Known, String)> {
    let has_label = |row: &&Known| {
        labels.lookup(&row.key).is_some_and(|value| row.value.is_empty() || value == row.value)
    };
    let row = TABLE.makers.iter().find(has_label)?;
    let mut name = labels.lookup(&row.key)?.to_string();
    if let Some(namespace) = labels.lookup(&row.namespace_key) {
        name = format!("{namespace}/{name}");
    }
    Some((row, row.means.replace("{value}", &name)))
}

/// How the kubelet of a node with these labels differs from the usual one.
pub fn kubelet(labels: &Labels) -> Option<&'static Known> {
    TABLE.kubelets.iter().find(|row| labels.lookup(&row.key).is_some())
}

pub fn makes_pods(group: &str, kind: &str) -> bool {
    is_custom(group)
        && TABLE.pod_makers.get(group).is_some_and(|kinds| kinds.iter().any(|known| known == kind))
}

/// Kubernetes' own groups are many in a dump, and need not wait for the table to be parsed.
fn is_custom(group: &str) -> bool {
    group.contains('.')
}

/// Whether such an object describes nodes to come, in a form that is not read.
pub fn is_unread_pool(group: &str, kind: &str) -> bool {
    is_custom(group) && TABLE.pools.iter().any(|row| row.kind == kind && matches(&row.key, group))
}

pub fn message(speaker: Speaker, words: &str) -> Option<&'static Known> {
    messages(speaker, words).next()
}

/// Every row that matches, for words that give several reasons.
pub fn messages(speaker: Speaker, words: &str) -> impl Iterator<Item = &'static Known> {
    let rows = TABLE.messages.iter().filter(move |row| row.about == Some(speaker));
    rows.filter(move |row| row.any.iter().any(|part| words.contains(part)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_a_source_and_something_to_say() {
        let Table { taints, labels, resources, drivers, budgets, makers, .. } = &*TABLE;
        let Table { kubelets, pools, messages, .. } = &*TABLE;
        let lists =
            [taints, labels, resources, drivers, budgets, makers, kubelets, pools, messages];
        for row in lists.into_iter().flatten() {
            assert!(!row.source.is_empty(), "{row:?}");
            assert!(!row.means.is_empty() || !row.advice.is_empty(), "{row:?}");
        }
    }

    #[test]
    fn the_first_row_that_matches_counts() {
        assert_eq!(taint("ebs.csi.aws.com/agent-not-ready").unwrap().agent, ["ebs-csi-node"]);
        assert!(taint("other.example.com/agent-not-ready").unwrap().agent.is_empty());
        assert!(taint("agent-not-ready").is_none());
    }
}
