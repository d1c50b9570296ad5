//! One NodePool: the instance types that it allows, and the values that it can give each other
//! label.

use std::sync::{Arc, OnceLock};

use itertools::Itertools;

use super::catalogue::{InstanceCatalogue, InstanceTemplate, capacity_of};
use super::cloud::{CAPACITY_TYPE, CAPACITY_TYPES, Cloud, KeyKind};
use super::node_requirements::{
    NodeRequirement, accepted, included, named_values, own_alternatives,
};
use super::sizes::{Size, Sizes};
use super::unlisted;
use crate::admission::{Pod, Requests};
use crate::model::ec2::AmiFamily;
use crate::model::well_known::{ARCH, HOSTNAME, KARPENTER_POOL, OS, REGION, ZONE, is_platform_key};
use crate::model::{
    Inventory, KarpenterPool, Name, NewNodeDoubt, Node, Operator, PodSpec, Requirement, Spanned,
};
use crate::scheduler::{Cluster, NodeId};
use crate::simulation::autoscaling::zones::{USUAL_ZONES, Zones, invented, is_invented};

/// Labels that every new node gets, whether or not the pool constrains them.
const ALWAYS_SET: [&str; 4] = [OS, ZONE, REGION, CAPACITY_TYPE];

/// Those of a key's domain aside, and `true`, which tell nothing.
fn words_of(name: Name) -> impl Iterator<Item = &'static str> {
    let last_part = name.as_str().rsplit('/').next().unwrap_or_default();
    last_part.split(['-', '_', '.']).filter(|word| !word.is_empty() && *word != "true")
}

#[derive(Debug)]
pub struct NodePool {
    pub spec: Arc<KarpenterPool>,
    pub catalogue: Arc<InstanceCatalogue>,
    /// Its own, and the labels that Karpenter adds. One that holds a variable allows any value.
    pub(super) requirements: Vec<Spanned<Requirement>>,
    /// What its status counts besides the nodes in the input.
    pub(super) unseen: Requests,
    zones: Arc<Zones>,
    /// Those in which it is sure to be able to launch.
    sure_zones: Vec<Name>,
    /// Its subnets may give it more zones than those.
    has_open_zones: bool,
    region: Option<Name>,
    /// Made when first needed, since most pools are ruled out by a label or a taint.
    instances: Arc<OnceLock<AllowedInstances>>,
    usual_labels: OnceLock<Vec<LabelChoice>>,
}

/// The listed types that a pool allows.
#[derive(Debug)]
struct AllowedInstances {
    cheapest_first: Vec<Arc<InstanceTemplate>>,
    sizes: Sizes,
}

/// A label that the instance type does not decide, and the values to try.
#[derive(Debug)]
pub(super) struct LabelChoice {
    pub key: Name,
    /// `None` is no label.
    pub values: Vec<Option<Name>>,
}

/// Whether the simulation made the node for particular pods, so that it says nothing about what
/// others could get.
pub fn is_imagined(node: &Node, inventory: &Inventory) -> bool {
    node.is_added && node.pool.is_some_and(|pool| !is_node_group(pool, inventory))
}

/// Whether nothing stops this pool, or platform, from adding nodes.
pub fn is_unbounded(pool: Name, inventory: &Inventory) -> bool {
    let is_bounded = |spec: &Arc<KarpenterPool>| {
        spec.name() == pool && (spec.replicas.is_some() || !spec.limits.is_empty())
    };
    !is_node_group(pool, inventory) && !inventory.karpenter_pools.iter().any(is_bounded)
}

fn is_node_group(pool: Name, inventory: &Inventory) -> bool {
    inventory.sized_pools.iter().any(|group| group.name.item == pool)
}

/// The zones in which the NodePools of a NodeClass have launched nodes.
fn launched_zones(class_name: Name, inventory: &Inventory) -> Vec<Name> {
    let pools =
        inventory.karpenter_pools.iter().filter(|pool| pool.class_name == class_name).collect_vec();
    let launched = inventory
        .nodes
        .iter()
        .filter(|node| node.pool_name.is_some() && pools.iter().any(|pool| pool.includes(node)));
    launched.filter_map(|node| node.labels().lookup(ZONE)).sorted().dedup().collect()
}

/// An EC2 zone is its region and a letter.
fn ec2_region_of(zone: Name) -> Option<Name> {
    let region = zone.as_str().strip_suffix(|last: char| last.is_ascii_lowercase())?;
    if region.ends_with(|last: char| last.is_ascii_digit()) { Some(region.into()) } else { None }
}

impl NodePool {
    pub fn new(
        spec: Arc<KarpenterPool>,
        catalogue: Arc<InstanceCatalogue>,
        zones: &Arc<Zones>,
        inventory: &Inventory,
    ) -> NodePool {
        let mut requirements = spec.requirements.clone();
        for requirement in requirements.iter_mut() {
            requirement.key.item = zones.stable_key(requirement.key.item);
            if requirement.is_unknown {
                requirement.item = Requirement::new(requirement.key, Operator::Exists, Vec::new());
            }
        }
        let fixed = catalogue.cloud.fixed_labels(spec.class_name);
        requirements
            .extend(fixed.into_iter().map(|(key, value)| Requirement::equals(key.into(), value)));

        let mut unseen = Requests::of_list(&spec.used);
        for member in inventory.nodes.iter().filter(|node| spec.includes(node)) {
            unseen.add(&capacity_of(member), -1);
        }

        let on_zone = requirements
            .iter()
            .filter(|requirement| requirement.key.item == ZONE)
            .map(|requirement| &requirement.item)
            .collect_vec();
        let of_subnets =
            catalogue.class.iter().flat_map(|class| class.zones.iter().copied()).collect_vec();
        let mut sure_zones =
            if of_subnets.is_empty() { included(&on_zone).collect() } else { of_subnets };
        let has_open_zones = sure_zones.is_empty();
        if has_open_zones {
            sure_zones = launched_zones(spec.class_name, inventory);
        }

        let mut region = zones.region;
        if region.is_none() && catalogue.cloud.is_ec2() {
            region = sure_zones.first().copied().and_then(ec2_region_of);
        }

        NodePool {
            spec,
            catalogue,
            requirements,
            unseen,
            zones: zones.clone(),
            sure_zones,
            has_open_zones,
            region,
            instances: Arc::default(),
            usual_labels: OnceLock::new(),
        }
    }

    /// The same pool under another spec.
    pub fn revised(&self, spec: Arc<KarpenterPool>, inventory: &Inventory) -> NodePool {
        let mut revised = NodePool::new(spec, self.catalogue.clone(), &self.zones, inventory);
        // A search tries many limits, none of which changes the types.
        if revised.requirements == self.requirements {
            revised.instances = self.instances.clone();
        }
        revised
    }

    pub fn cloud(&self) -> Cloud {
        self.catalogue.cloud
    }

    pub fn is_type_key(&self, key: Name) -> bool {
        self.cloud().kind_of(&key) == KeyKind::InstanceType
    }

    fn requirements_on(&self, key: Name) -> impl Iterator<Item = &Requirement> {
        let requirements = self.requirements.iter().map(|requirement| &requirement.item);
        requirements.filter(move |requirement| requirement.key.item == key)
    }

    /// The values that its own requirements list for the label.
    fn listed_values(&self, key: Name) -> Vec<Name> {
        included(&self.requirements_on(key).collect_vec()).collect()
    }

    pub fn type_requirements(&self) -> impl Iterator<Item = &Spanned<Requirement>> {
        self.requirements.iter().filter(|requirement| self.is_type_key(requirement.key.item))
    }

    /// The listed types that it allows, cheapest first.
    pub fn instances(&self) -> &[Arc<InstanceTemplate>] {
        &self.allowed_instances().cheapest_first
    }

    fn allowed_instances(&self) -> &AllowedInstances {
        self.instances.get_or_init(|| {
            let requirements =
                self.type_requirements().map(|requirement| &requirement.item).collect_vec();
            let listed = self.catalogue.instances.iter();
            let cheapest_first =
                listed.filter(|instance| instance.meets_all(&requirements)).cloned().collect_vec();

            AllowedInstances { sizes: Sizes::new(&cheapest_first), cheapest_first }
        })
    }

    /// The types of which we have no figures that it allows, and that meet `node_requirements` too.
    pub(super) fn unlisted_instances(
        &self,
        node_requirements: &[&Requirement],
        need: &Requests,
    ) -> Vec<InstanceTemplate> {
        let all = self
            .type_requirements()
            .map(|requirement| &requirement.item)
            .chain(node_requirements.iter().copied())
            .collect_vec();
        unlisted::instances(&self.catalogue, &all, need, &self.spec.limits)
    }

    /// False when not even its largest type could hold the pod beside those on this planned node.
    pub fn could_enlarge(&self, cluster: &Cluster, node: NodeId, pod: &Pod) -> bool {
        if !cluster.node(node).unknowns.is_empty() {
            return true;
        }
        self.sizes().most.holds(Size::needed_by(pod, Some(node), cluster))
    }

    pub(super) fn sizes(&self) -> &Sizes {
        &self.allowed_instances().sizes
    }

    pub fn is_tolerated_by(&self, spec: &PodSpec) -> bool {
        self.spec.taints.iter().all(|taint| !taint.blocks_scheduling() || spec.tolerates(taint))
    }

    /// Whether a node of the pool can have this value, or no such label. Not for the instance
    /// type's labels.
    pub(super) fn permits(&self, key: Name, value: Option<Name>) -> bool {
        if !self.requirements_on(key).all(|requirement| requirement.accepts(value)) {
            return false;
        }

        let is_constrained = || self.requirements_on(key).next().is_some();
        let is = |wanted: &str| value.is_some_and(|value| value == wanted);
        match self.cloud().kind_of(&key) {
            KeyKind::Zone => value.is_some_and(|zone| {
                self.sure_zones.contains(&zone)
                    || (self.has_open_zones && self.zones.is_plausible(zone))
            }),
            KeyKind::Region => value.is_some() && self.region.is_none_or(|region| is(&region)),
            KeyKind::Os => match &self.catalogue.class {
                Some(class) if class.family == AmiFamily::Windows => is("windows"),
                Some(_) => is("linux"),
                None => is("linux") || (is("windows") && is_constrained()),
            },
            KeyKind::CapacityType => CAPACITY_TYPES.into_iter().any(is),
            KeyKind::Account | KeyKind::InstanceType => true,
            KeyKind::Custom => value.is_none() || is_constrained(),
        }
    }

    /// The values that it is known or taken to offer. Karpenter spreads pods over these.
    pub fn domains(&self, key: Name) -> Vec<Name> {
        let values = match self.cloud().kind_of(&key) {
            KeyKind::InstanceType => {
                let values =
                    self.instances().iter().filter_map(|instance| instance.labels.get(key));
                return values.unique().collect();
            }
            KeyKind::Zone if !self.has_open_zones => self.sure_zones.clone(),
            KeyKind::Zone if self.zones.seen.is_empty() => {
                (1..=USUAL_ZONES).map(invented).collect()
            }
            KeyKind::Zone => {
                self.sure_zones.iter().chain(&self.zones.seen).copied().unique().collect()
            }
            KeyKind::Os => vec!["linux".into(), "windows".into()],
            KeyKind::CapacityType => CAPACITY_TYPES[..2].iter().copied().map(Name::from).collect(),
            KeyKind::Region => {
                self.region.into_iter().chain(self.listed_values(key)).unique().collect()
            }
            KeyKind::Account | KeyKind::Custom => self.listed_values(key),
        };
        values.into_iter().filter(|&value| self.permits(key, Some(value))).collect()
    }

    /// The labels that a pod may have meant by one that it misspells. Zones and types are all
    /// nearly alike.
    pub fn telling_labels(&self) -> impl Iterator<Item = (Name, Name)> {
        let keys = self
            .usual_labels()
            .iter()
            .map(|choice| choice.key)
            .filter(|&key| key != ZONE && key != REGION);
        keys.chain([ARCH.into()])
            .flat_map(|key| self.domains(key).into_iter().map(move |value| (key, value)))
    }

    /// Whether it may offer more values than `domains` gives.
    pub fn is_open(&self, key: Name) -> bool {
        match self.cloud().kind_of(&key) {
            KeyKind::Zone => self.has_open_zones,
            KeyKind::Region | KeyKind::Account => self.domains(key).is_empty(),
            KeyKind::InstanceType => !self.cloud().is_ec2(),
            KeyKind::Os | KeyKind::CapacityType | KeyKind::Custom => false,
        }
    }

    /// The values that meet `node_requirements`, likeliest first. `seen` are those that nodes have.
    /// Not for the instance type's labels.
    pub(super) fn values(
        &self,
        key: Name,
        node_requirements: &[&Requirement],
        seen: &[Name],
    ) -> Vec<Option<Name>> {
        let all = self.requirements_on(key).chain(node_requirements.iter().copied()).collect_vec();
        let unseen = invented(seen.iter().filter(|&&value| is_invented(value)).count() + 1);
        let reserved = if key == CAPACITY_TYPE { Some(Name::from("reserved")) } else { None };
        let named =
            self.domains(key).into_iter().chain(named_values(&all)).chain(reserved).map(Some);
        let values =
            named.chain([None]).chain(seen.iter().copied().chain([unseen]).map(Some)).unique();
        accepted(node_requirements, values).filter(|&value| self.permits(key, value)).collect()
    }

    /// The labels that its nodes get unasked, other than the instance type's, each with its
    /// `values`.
    pub(super) fn usual_labels(&self) -> &[LabelChoice] {
        self.usual_labels.get_or_init(|| {
            let required = self.requirements.iter().map(|requirement| requirement.key.item);
            let keys = ALWAYS_SET.map(Name::from).into_iter().chain(required);
            let keys = keys.unique().filter(|&key| key != HOSTNAME && !self.is_type_key(key));
            keys.map(|key| LabelChoice { key, values: self.values(key, &[], &[]) }).collect()
        })
    }

    /// Whether `values` would give any. Most requirements list theirs, which spares that search.
    fn has_value(&self, key: Name, node_requirements: &[&Requirement]) -> bool {
        match node_requirements.iter().find(|wanted| wanted.operator.item == Operator::In) {
            Some(listed) => {
                accepted(node_requirements, listed.values.iter().map(|value| Some(value.item)))
                    .any(|value| self.permits(key, value))
            }
            None => !self.values(key, node_requirements, &[]).is_empty(),
        }
    }

    /// What the input cannot show about giving the label this value.
    pub(super) fn unknown_about(&self, key: Name, value: Name) -> Option<NewNodeDoubt> {
        let pool = self.spec.name();
        match self.cloud().kind_of(&key) {
            KeyKind::Zone if self.sure_zones.contains(&value) => None,
            KeyKind::Zone => Some(NewNodeDoubt::Zones { pool }),
            KeyKind::CapacityType if value == "reserved" => Some(NewNodeDoubt::Label { pool, key }),
            _ if self.is_open(key) => Some(NewNodeDoubt::Label { pool, key }),
            _ => None,
        }
    }

    /// The first requirement on each label, other than the instance type's, that no value
    /// satisfies.
    pub(super) fn unmet<'a>(
        &self,
        node_requirements: &'a [NodeRequirement],
    ) -> impl Iterator<Item = &'a NodeRequirement> {
        let firsts = node_requirements
            .iter()
            .filter(|wanted| !self.is_type_key(wanted.key()))
            .unique_by(|wanted| wanted.key());
        firsts.filter_map(|first| {
            let alike =
                node_requirements.iter().filter(|wanted| wanted.key() == first.key()).collect_vec();
            let so_far = |count: usize| {
                alike[..count].iter().map(|wanted| &wanted.requirement.item).collect_vec()
            };
            (1..=alike.len())
                .find(|&count| !self.has_value(first.key(), &so_far(count)))
                .map(|count| alike[count - 1])
        })
    }

    /// A quick test that spares planning in most pools.
    pub fn may_grant(&self, node_requirements: &[NodeRequirement]) -> bool {
        let mut exact = node_requirements
            .iter()
            .filter(|wanted| wanted.requirement.operator.item == Operator::In);
        exact.all(|wanted| {
            let mut values = wanted.requirement.values.iter();
            values.any(|value| self.permits(wanted.key(), Some(value.item)))
        })
    }

    pub fn could_offer(&self, requirement: &Requirement) -> bool {
        let key = requirement.key.item;
        if key == HOSTNAME {
            return requirement.operator.item == Operator::Exists;
        }
        if !self.is_type_key(key) {
            return self.has_value(key, &[requirement]);
        }
        self.instances().iter().any(|instance| instance.meets(requirement))
            || !self.unlisted_instances(&[requirement], &Requests::default()).is_empty()
    }

    /// The DaemonSet pods that Karpenter charges to every type alike, whether or not they would run
    /// on it.
    pub fn daemons<'a>(&self, all: &'a [Arc<Pod>]) -> impl Iterator<Item = &'a Arc<Pod>> {
        all.iter().filter(|daemon| self.reckons_with(daemon))
    }

    /// Mirrors `isDaemonPodCompatible`.
    fn reckons_with(&self, daemon: &Pod) -> bool {
        let is_compatible = |node_requirements: &Vec<NodeRequirement>| {
            let mut on_types =
                node_requirements.iter().filter(|wanted| self.is_type_key(wanted.key()));
            self.unmet(node_requirements).next().is_none()
                && on_types.all(|wanted| self.intersects(&wanted.requirement))
        };
        self.is_tolerated_by(&daemon.spec)
            && own_alternatives(daemon, &self.zones).iter().any(is_compatible)
    }

    /// Whether some value, offered or not, meets both this requirement and the pool's.
    fn intersects(&self, requirement: &Requirement) -> bool {
        let all = self.requirements_on(requirement.key.item).chain([requirement]).collect_vec();
        let values = named_values(&all).map(Some).chain([None, Some(invented(1))]);
        accepted(&all, values).next().is_some()
    }

    /// Whether the DaemonSet pod would run on some node of the pool.
    pub fn could_run(&self, daemon: &Pod) -> bool {
        let is_met = |node_requirements: &Vec<NodeRequirement>| {
            node_requirements.iter().all(|wanted| self.could_offer(&wanted.requirement))
        };
        self.is_tolerated_by(&daemon.spec)
            && own_alternatives(daemon, &self.zones).iter().any(is_met)
    }

    /// Whether a pod that requires this is evidently meant for this pool, or for Karpenter at
    /// large.
    pub fn is_singled_out_by(&self, requirement: &Requirement) -> bool {
        let key = requirement.key.item;
        let is_own_label = self.cloud().kind_of(&key) == KeyKind::Custom
            && (key == KARPENTER_POOL || !is_platform_key(&key));
        let is_karpenters = key != KARPENTER_POOL
            && (key.starts_with("karpenter.") || key.starts_with(self.cloud().type_prefix()));
        !requirement.is_exclusion()
            && (is_karpenters
                || (is_own_label && self.could_offer(requirement) && self.is_named_by(requirement)))
    }

    /// A tainted pool is for a few pods, and shares its general labels with the nodes of the rest.
    /// The label that is its own holds its name, or a word of its taint.
    fn is_named_by(&self, requirement: &Requirement) -> bool {
        if self.spec.taints.is_empty() || requirement.key.item == KARPENTER_POOL {
            return true;
        }
        let of_taints = self.spec.taints.iter().flat_map(|taint| [taint.key, taint.value]);
        let own_words = of_taints.flat_map(words_of).collect_vec();
        let values = requirement.values.iter().map(|value| value.item);
        let mut words = values.clone().chain([requirement.key.item]).flat_map(words_of);
        values.clone().contains(&self.spec.name()) || words.any(|word| own_words.contains(&word))
    }

    /// A node with only what every node of the pool has, and no name.
    pub fn bare_node(&self) -> Node {
        let mut node = Node { taints: self.spec.taints.clone(), ..Node::default() };
        node.pool = Some(self.spec.name());
        node.pool_name = Some(self.spec.name());
        node.meta.name_span = self.spec.meta.name_span;
        node.meta.labels_span = self.spec.meta.name_span;
        node
    }
}
