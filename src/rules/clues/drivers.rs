//! Follows a volume that is not made or not mounted to the pods of its storage driver.

use itertools::Itertools;

use super::awaited::{agent_on_node, awaited_agent};
use super::clue::Clue;
use crate::explanation::{advice_on_absent_driver, agents, text};
use crate::model::knowledge::{self, Known, Speaker};
use crate::model::{Claim, Inventory, Name, Node, ObjectId, PodObject};
use crate::rules::context::RuleContext;
use crate::rules::root_cause::RootCause;
use crate::scheduler::class_of;
use crate::scheduler::plugins::node_affinity::selects_node;

/// Parts of a driver's or a class's name that do not tell one driver from another.
const COMMON_WORDS: [&str; 12] = [
    "csi",
    "storage",
    "provisioner",
    "driver",
    "io",
    "com",
    "org",
    "k8s",
    "kubernetes",
    "cloud",
    "default",
    "standard",
];

/// Tells a driver's workloads by their names.
struct DriverNames {
    known: Option<&'static Known>,
    words: Vec<&'static str>,
}

impl DriverNames {
    /// Most drivers' pods are named after a part of their name, or after their class.
    fn of(driver: Name, inventory: &Inventory) -> DriverNames {
        let classes = inventory.storage_classes.values();
        let classes = classes.filter(|class| class.provisioner.item == driver);
        let names = classes.map(|class| class.meta.id.name).chain([driver]);
        let words = names.flat_map(|name| name.as_str().split(['.', '-', '/']));
        let words = words.filter(|word| word.len() > 1 && !COMMON_WORDS.contains(word));
        DriverNames { known: knowledge::driver(&driver), words: words.collect() }
    }

    fn include(&self, name: &str) -> bool {
        if let Some(known) = self.known {
            return known.is_agent(name);
        }
        let has_word = |word: &&str| {
            if word.len() > 2 { name.contains(word) } else { name.split('-').contains(word) }
        };
        (name.contains("csi") || name.contains("provisioner")) && self.words.iter().any(has_word)
    }
}

/// What keeps the claim's provisioner from answering.
pub fn of_claim(claim: &Claim, context: &RuleContext<'_>) -> Option<Clue> {
    let inventory = &context.simulation.admission.inventory;
    // No provisioner is asked for a volume that the claim names.
    if claim.volume_name.is_some() {
        return None;
    }
    let Some(storage_class) = inventory.storage_classes.get(&class_of(claim, inventory)) else {
        return of_only_class(inventory);
    };
    let provisioner = storage_class.provisioner.item;
    if let Some(node) = claim.selected_node
        && lacks_driver(node.item, storage_class.driver(), inventory)
        && let Some(clue) = on_node(storage_class.driver(), node.item, context)
    {
        return Some(clue);
    }

    let names = DriverNames::of(provisioner, inventory);
    let is_agent = |name: &str| names.include(name);
    let effect = format!("nothing provisions the volumes of {provisioner}");
    if let Some(clue) = awaited_agent(is_agent, &effect, context) {
        return Some(clue);
    }
    let event = inventory.evidence.about_claim(claim);
    let known = event.and_then(|event| knowledge::message(Speaker::Provisioning, &event.message));
    if let Some(known) = known {
        return Some(Clue::of_known(known, Name::default(), claim.meta.id.namespace));
    }
    let running = agents::in_dump(inventory, is_agent);
    // A driver's pods on the nodes only mount what its controller has made.
    if let Some(pod) = running.min_by_key(|pod| pod.workload_id().kind == "DaemonSet") {
        // Until the scheduler picks a node, such a class asks nothing of its provisioner.
        let is_asked =
            !storage_class.waits_for_pod || claim.selected_node.is_some() || event.is_some();
        return if is_asked { Some(of_silent_provisioner(pod)) } else { None };
    }
    if !is_absent(provisioner, inventory) {
        return None;
    }
    let text = format!("the dump holds no pod of the provisioner {provisioner}");
    Some(Clue::new(text).advise(advice_on_absent_driver(provisioner)))
}

/// Only the pods of a known driver can be told to be missing.
fn is_absent(provisioner: Name, inventory: &Inventory) -> bool {
    let Some(known) = knowledge::driver(&provisioner) else { return false };
    inventory.families().keys().any(|id| id.namespace == "kube-system")
        && agents::in_dump(inventory, |name| known.is_agent(name)).next().is_none()
}

/// For a claim that has no class, where the one that it could be given would not serve it either.
fn of_only_class(inventory: &Inventory) -> Option<Clue> {
    let classes = inventory.storage_classes.values().filter(|class| class.can_provision());
    let class = classes.exactly_one().ok()?;
    let provisioner = class.provisioner.item;
    if !is_absent(provisioner, inventory) {
        return None;
    }
    let text = format!(
        "the only StorageClass, {}, would not serve it either: the dump holds no pod of its \
         provisioner",
        class.meta.id.name
    );
    Some(Clue::new(text).advise(format!("first {}", advice_on_absent_driver(provisioner))).aside())
}

/// Whether other nodes list the driver, and this one does not.
fn lacks_driver(node: Name, driver: Name, inventory: &Inventory) -> bool {
    let csi_nodes = &inventory.csi_nodes;
    csi_nodes.get(&node).is_some_and(|here| !here.drivers.contains(&driver))
        && csi_nodes.values().any(|other| other.drivers.contains(&driver))
}

fn of_silent_provisioner(pod: &PodObject) -> Clue {
    let id = pod.meta.id;
    let text = format!("the provisioner {} runs, and has made no volume", id.qualified_name());
    Clue::new(text).advise(format!("its log says why: {}", logs_command(id)))
}

fn logs_command(pod: ObjectId) -> String {
    format!("kubectl logs --all-containers {}", text::namespaced(&pod.namespace, &pod.name))
}

/// `words` are a kubelet's or an attacher's, and name a driver that the node does not list.
pub fn of_unregistered_driver(words: &str, node: Name, context: &RuleContext<'_>) -> Option<Clue> {
    let mut preambles = ["driver name ", "does not contain driver "].into_iter();
    let (_, rest) = preambles.find_map(|preamble| words.split_once(preamble))?;
    let driver = rest.split([' ', '"']).next()?;
    on_node(driver.into(), node, context)
}

/// What has become of the driver's DaemonSet on a node that does not list the driver.
fn on_node(driver: Name, node: Name, context: &RuleContext<'_>) -> Option<Clue> {
    let inventory = &context.simulation.admission.inventory;
    let node = inventory.node_named(node)?;
    let names = DriverNames::of(driver, inventory);
    let is_plugin = |id: ObjectId| id.kind == "DaemonSet" && names.include(&id.name);
    let root = RootCause::DriverNotOnNode(driver, node.name());

    let effect = format!("driver {driver} is not registered there");
    if let Some(clue) = agent_on_node(|name| names.include(name), node.name(), &effect, inventory) {
        return Some(clue);
    }
    let mut plugins = agents::of_workloads(inventory, is_plugin);
    if let Some(plugin) = plugins.find(|pod| pod.is_on(node.name())) {
        return Some(of_unregistered_plugin(plugin, driver, node).ending_in(root));
    }

    let daemon_sets = inventory.live_workloads.iter().filter(|(id, _)| is_plugin(**id));
    let is_for_windows = |id: &ObjectId| id.name.contains("win");
    let (id, daemon_set) = daemon_sets.min_by_key(|(id, _)| (is_for_windows(id), **id))?;
    let spec = &daemon_set.template.spec;
    let [name, node_name] = [id.phrase(), node.name().to_string()];
    let lead = format!("driver {driver} does not run on {node_name}");
    if !selects_node(spec, node) {
        let mut rules = spec.hard_requirements();
        let rule = rules.find(|rule| !rule.accepts_node(node.name(), node.labels()))?;
        let advice = format!(
            "keep pods with such volumes off that node, by requiring {rule} of them too; or, if \
             the node can use this storage, let the DaemonSet select it"
        );
        let text = format!("{lead}: {name} requires {rule}");
        return Some(Clue::new(text).advise(advice).ending_in(root));
    }
    let mut taints = node.taints.iter().filter(|taint| taint.blocks_scheduling());
    let taint = taints
        .find(|taint| !spec.tolerates(taint) && !taint.key.starts_with("node.kubernetes.io/"))?;
    let text = format!("{lead}: {name} does not tolerate {taint}");
    Some(Clue::new(text).advise(format!("have {name} tolerate {taint}")).ending_in(root))
}

fn of_unregistered_plugin(plugin: &PodObject, driver: Name, node: &Node) -> Clue {
    let id = plugin.meta.id;
    let [name, node_name] = [id.qualified_name(), node.name().to_string()];
    let text =
        format!("{name} runs on {node_name}, and has not registered {driver} with the kubelet");
    let usual = "check that its hostPath volumes and its registration path use the kubelet's own \
                 folder (--root-dir)";
    let advice = knowledge::kubelet(node.labels()).map_or(usual, |known| &known.advice);
    Clue::new(text).advise(format!("{advice}. Its registrar's log says more: {}", logs_command(id)))
}
