//! Imagines the nodes that a Karpenter NodePool would create for a pod, for the real filters to judge.

use itertools::Itertools;

use super::new_node::blank_node;
use crate::admission::Pod;
use crate::model::well_known::{ARCH, HOSTNAME, INSTANCE_TYPE, OS, PODS, REGION, RENAMED_LABELS, ZONE, modern_label};
use crate::model::{Amount, Inventory, KarpenterPool, Label, Name, Node, Operator, Quantity, Requirement, Spanned};
use crate::scheduler::{ClaimState, Cluster, claim_state};

/// Labels that every new node gets, whether or not the pool constrains them.
const ALWAYS_SET: [&str; 6] = [OS, ARCH, ZONE, REGION, INSTANCE_TYPE, "karpenter.sh/capacity-type"];
const PROVIDER_PREFIXES: [&str; 5] =
    ["karpenter.", "topology.", "eks.amazonaws.com/", "kubernetes.azure.com/", "node.kubernetes.io/"];
const MOST_VARIANTS: usize = 32;
/// Instance sizes are not modelled, so an imagined node has more of everything than any pod asks.
const AMPLE: i64 = 1 << 44;
const POD_SLOTS: i64 = 110;

fn is_provided(key: &str) -> bool {
    ALWAYS_SET.contains(&key) || PROVIDER_PREFIXES.iter().any(|prefix| key.starts_with(prefix))
}

fn stable_key(key: Name) -> Name {
    modern_label(&key).map_or(key, Name::from)
}

pub fn is_unbounded(pool: Name, inventory: &Inventory) -> bool {
    inventory.karpenter_pools.iter().any(|each| each.meta.id.name == pool && each.replicas.is_none())
}

pub fn is_node_pool(pool: Name, inventory: &Inventory) -> bool {
    inventory.karpenter_pools.iter().any(|each| each.meta.id.name == pool)
}

pub fn is_imagined(node: &Node, inventory: &Inventory) -> bool {
    node.is_added && node.pool.is_some_and(|pool| is_node_pool(pool, inventory))
}

/// Whether some NodePool could create a node that meets the requirement.
pub fn could_offer(inventory: &Inventory, requirement: &Requirement) -> bool {
    let key = stable_key(requirement.key.item);
    // Stands for the values that neither the pool nor the requirement names, such as the zones of an open pool.
    let unnamed = Name::from("any");
    inventory.karpenter_pools.iter().any(|pool| {
        let is_met = |value: &Option<Name>| requirement.accepts(*value);
        (key == HOSTNAME && requirement.operator.item == Operator::Exists)
            || allowed_values(pool, key, &[requirement], &[unnamed]).iter().any(is_met)
    })
}

/// The values worth trying for one label, where `None` is no label. Never empty.
fn allowed_values(pool: &KarpenterPool, key: Name, wishes: &[&Requirement], seen: &[Name]) -> Vec<Option<Name>> {
    let own = pool.requirements.iter().filter(|each| each.key.item == key).map(|each| &each.item).collect_vec();
    if own.is_empty() && !is_provided(&key) {
        return vec![None];
    }
    let named = own.iter().chain(wishes).flat_map(|each| match each.bound().filter(|_| each.is_comparison()) {
        Some(bound) => [-1, 0, 1].map(|step| Name::from(bound.saturating_add(step).to_string().as_str())).to_vec(),
        None => each.values.iter().map(|value| value.item).collect(),
    });
    let usual =
        [(OS, "linux"), (ARCH, "amd64")].into_iter().filter(|&(known, _)| key == known).map(|(_, value)| value.into());
    let values = usual.chain(named).chain(seen.iter().copied()).unique().map(Some).chain([None]);
    let is_allowed = |value: &Option<Name>| {
        own.iter().all(|each| each.accepts(*value)) && (value.is_some() || !ALWAYS_SET.contains(&key.as_str()))
    };
    let allowed = values.filter(is_allowed).collect_vec();
    if allowed.is_empty() { vec![None] } else { allowed }
}

/// Nodes that between them cover the pod's ORed terms and the domains that its topology keys could take.
pub fn nodes_for(pool: &KarpenterPool, pod: &Pod, cluster: &Cluster) -> Vec<Node> {
    let states = pod.claims.iter().map(|used| claim_state(pod, used, cluster)).collect_vec();
    let of_volumes = states.iter().filter_map(|state| match state {
        ClaimState::Unbound(class) => class.allowed_topologies.first(),
        other => other.volume()?.node_affinity.as_ref()?.first(),
    });
    let common = pod.spec.node_selector.iter().chain(of_volumes.flat_map(|term| &term.requirements)).collect_vec();
    let mut terms =
        pod.spec.node_affinity.required_terms().iter().map(|term| term.requirements.as_slice()).collect_vec();
    if terms.is_empty() {
        terms.push(&[]);
    }
    let spread_keys = pod.spec.spread.iter().map(|spread| spread.topology_key.item);
    let varying =
        spread_keys.chain(pod.spec.pod_terms.iter().map(|term| term.topology_key.item)).map(stable_key).collect_vec();
    let blank = blank_node(pool.meta.id.name, cluster);

    let variants = terms.into_iter().flat_map(|term| {
        let wishes = common.iter().copied().chain(term).filter(|each| !each.is_field).collect_vec();
        let keys = ALWAYS_SET
            .map(Name::from)
            .into_iter()
            .chain(pool.requirements.iter().chain(wishes.clone()).map(|each| stable_key(each.key.item)));
        let keys = keys.chain(varying.iter().copied()).filter(|&key| key != HOSTNAME).unique();
        let choices = keys.map(|key| {
            let wishes =
                wishes.iter().filter(|each| stable_key(each.key.item) == key).map(|each| &each.item).collect_vec();
            let mut seen = cluster.topology(key).values.clone();
            // Without a real node to learn from, a pool's zones are unknown, so each new node may be in a new one.
            if cluster.inventory.nodes.iter().all(|node| !node.labels().has(key)) || seen.is_empty() {
                seen.push(format!("any-{}", seen.len() + 1).as_str().into());
            }
            let allowed = allowed_values(pool, key, &wishes, &seen);
            let wanted =
                allowed.iter().copied().filter(|&value| wishes.iter().all(|wish| wish.accepts(value))).collect_vec();
            let values = if wanted.is_empty() { allowed[..1].to_vec() } else { wanted };
            let count = if varying.contains(&key) { MOST_VARIANTS } else { 1 };
            let newest_too = values.last().copied().filter(|_| count > 1);
            values
                .into_iter()
                .take(count - count / 2)
                .chain(newest_too)
                .unique()
                .map(|value| (key, value))
                .collect_vec()
        });
        choices.collect_vec().into_iter().multi_cartesian_product().take(MOST_VARIANTS)
    });
    variants.map(|labels| node_with(blank.clone(), pool, pod, &labels)).collect()
}

fn node_with(mut node: Node, pool: &KarpenterPool, pod: &Pod, labels: &[(Name, Option<Name>)]) -> Node {
    for (key, value) in labels.iter().filter_map(|&(key, value)| Some((key, value?))) {
        let span = pool.requirements.iter().find(|each| each.key.item == key).map(|each| each.span).unwrap_or_default();
        let older_keys =
            RENAMED_LABELS.iter().filter(|&&(_, modern)| key == modern).map(|&(older, _)| Name::from(older));
        older_keys.chain([key]).for_each(|key| node.meta.labels.push(Label { key, value, span }));
    }
    let name = node.name();
    node.meta.labels.set(HOSTNAME, name);
    (node.meta.name_span, node.meta.labels_span) = (pool.meta.name_span, pool.meta.name_span);
    (node.pool, node.pool_name, node.taints) = (Some(pool.meta.id.name), Some(pool.meta.id.name), pool.taints.clone());
    let resources = ["cpu", "memory", "ephemeral-storage"]
        .map(Name::from)
        .into_iter()
        .chain(pod.requests.nonzero().map(|(name, _)| name));
    let amounts = resources.unique().map(|resource| Amount::unwritten(resource, Quantity::from_units(AMPLE)));
    node.allocatable =
        Spanned::unwritten(amounts.chain([Amount::unwritten(*PODS, Quantity::from_units(POD_SLOTS))]).collect());
    node
}
