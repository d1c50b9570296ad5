//! Everything that the input describes, with manifests laid over the dumped objects that they
//! update.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::devices::{DeviceCatalogue, DeviceObject};
use super::evidence::Evidence;
use super::families::{Families, families};
use super::features::{Feature, Features};
use super::injector::Injector;
use super::kinds::Object;
use super::labels::Labels;
use super::meta::ObjectId;
use super::new_node_doubt::UnreadPool;
use super::node::Node;
use super::node_state::NodeState;
use super::pod::PodObject;
use super::pod_spec::PodSpec;
use super::policy::{
    HorizontalPodAutoscaler, LimitRange, PodDisruptionBudget, PriorityClass, Quota, RuntimeClass,
    Service,
};
use super::pool::{KarpenterPool, SizedPool};
use super::profile::Profiles;
use super::provenance::Provenance;
use super::provisioning::Provisioning;
use super::queues::QueueCatalogue;
use super::selector_index::SelectorIndex;
use super::spanned::{Name, Word};
use super::storage::{Claim, CsiNode, StorageCapacity, StorageClass, Volume};
use super::storage_index::StorageIndex;
use super::well_known::NAMESPACE_NAME;
use super::workload::Workload;

/// A namespace and a name.
pub type Key = (Name, Name);

/// The objects of one cluster, sorted by kind and indexed for the scheduler's look-ups.
#[derive(Clone, Debug, Default)]
pub struct Inventory {
    /// The input is the whole cluster: what it lacks does not exist.
    pub is_complete: bool,
    /// The known pools are all that the cluster has.
    pub has_all_pools: bool,
    /// A dump was cut off, so nothing may be concluded from what it lacks.
    pub is_cut_off: bool,
    /// Some objects of these kinds did not parse.
    pub damaged_kinds: FxHashSet<Name>,
    /// Some object comes from `kubectl describe`, or from a message.
    pub has_paste: bool,
    /// Some pod is known only by its row in a described node.
    pub has_listed_pods: bool,
    /// Some node is hand-written, or shows no size.
    pub has_partial_nodes: bool,
    /// The input holds the ConfigMap in which cluster-autoscaler reports.
    pub has_autoscaler_status: bool,
    pub evidence: Arc<Evidence>,
    pub features: Features,
    dumped_kinds: FxHashSet<Name>,
    /// Sorted by name.
    pub nodes: Vec<Arc<Node>>,
    pub sized_pools: Vec<SizedPool>,
    pub karpenter_pools: Vec<Arc<KarpenterPool>>,
    pub provisioning: Provisioning,
    namespace_labels: FxHashMap<Name, Labels>,
    /// The Namespaces that exist, as opposed to those that are about to be applied.
    pub live_namespaces: Vec<Name>,
    pub namespace_selectors: FxHashMap<Name, Word>,
    /// Pods that exist, once each, and every definition of those still to be applied.
    pub pods: Vec<Arc<PodObject>>,
    families: OnceLock<Families>,
    pods_by_node: OnceLock<FxHashMap<Name, Vec<Arc<PodObject>>>>,
    pub live_workloads: FxHashMap<ObjectId, Arc<Workload>>,
    /// Every definition, in input order: one id may appear several times.
    pub manifests: Vec<Arc<Workload>>,
    pub claims: FxHashMap<Key, Arc<Claim>>,
    pub volumes: BTreeMap<Name, Arc<Volume>>,
    pub storage_classes: BTreeMap<Name, Arc<StorageClass>>,
    pub csi_nodes: FxHashMap<Name, Arc<CsiNode>>,
    pub capacity_tracking_drivers: FxHashSet<Name>,
    pub storage_capacities: Vec<Arc<StorageCapacity>>,
    pub storage: StorageIndex,
    pub devices: DeviceCatalogue,
    pub profiles: Profiles,
    pub queues: QueueCatalogue,
    pub priority_classes: BTreeMap<Name, Arc<PriorityClass>>,
    pub runtime_classes: BTreeMap<Name, Arc<RuntimeClass>>,
    /// By namespace.
    limit_ranges: FxHashMap<Name, Vec<Arc<LimitRange>>>,
    pub quotas: Vec<Arc<Quota>>,
    pub budgets: Vec<Arc<PodDisruptionBudget>>,
    budget_index: SelectorIndex,
    /// By the namespace, kind and name of what they scale.
    autoscalers: FxHashMap<[Name; 3], Arc<HorizontalPodAutoscaler>>,
    services: Vec<Arc<Service>>,
    service_index: SelectorIndex,
    /// Dumped objects that make no pods, each with the manifest that updates it.
    pub updated: Vec<(Object, Object)>,
    pub injectors: Vec<Injector>,
    /// The workloads of the revision that this one is compared with.
    pub base_workloads: FxHashMap<ObjectId, Arc<Workload>>,
    /// The manifests that are new or different since that revision. They are placed last.
    pub changed: FxHashSet<ObjectId>,
    /// The workloads that have been deleted since. Their pods are taken to go too.
    pub pruned: FxHashSet<ObjectId>,
}

impl Inventory {
    pub fn new(objects: impl IntoIterator<Item = Object>, is_complete: bool) -> Inventory {
        let mut inventory = Inventory { is_complete, ..Inventory::default() };
        let mut distinct: Vec<Object> = Vec::new();
        let mut places: FxHashMap<_, usize> = FxHashMap::default();
        for object in objects {
            // A paste shows some objects of a kind, and does not say that there are no others.
            if object.meta().is_live() && !object.meta().provenance.is_pasted() {
                inventory.dumped_kinds.insert(object.meta().id.kind);
            }
            if object.meta().is_live() && matches!(object, Object::Namespace { .. }) {
                inventory.live_namespaces.push(object.meta().id.name);
            }
            if stands_alone(&object) {
                distinct.push(object);
                continue;
            }
            // Knative's Service has the kind and the name of the Service that it makes.
            match places.entry((object.meta().id, std::mem::discriminant(&object))) {
                Entry::Occupied(place) => {
                    let earlier = &mut distinct[*place.get()];
                    if let Some((live, manifest)) = as_update(earlier, &object) {
                        inventory.updated.push((live.clone(), manifest.clone()));
                    }
                    let are_manifests = !earlier.meta().is_live() && !object.meta().is_live();
                    if are_manifests && matches!(object, Object::Queue(_)) {
                        inventory.queues.ambiguous.insert(object.meta().id);
                    }
                    *earlier = merge(earlier, &object);
                }
                Entry::Vacant(place) => {
                    place.insert(distinct.len());
                    distinct.push(object);
                }
            }
        }

        for object in distinct {
            inventory.add(object);
        }
        inventory.nodes.sort_by_key(|node| node.name());
        inventory.storage.sort_volumes(&inventory.volumes, inventory.claims.values());
        inventory.devices.finish(&inventory.nodes);
        inventory.provisioning.recognise_platforms(&mut inventory.nodes, &inventory.pods);
        inventory
    }

    /// Takes the configuration's pools, and then those that eksctl or Terraform would make.
    pub fn describe_pools(&mut self, configured: &[SizedPool]) {
        self.sized_pools = configured.to_vec();
        self.provisioning.add_pools(&mut self.sized_pools, &mut self.karpenter_pools);
    }

    fn add(&mut self, object: Object) {
        let ObjectId { namespace, name, .. } = object.meta().id;
        self.has_paste |= object.meta().provenance.is_pasted();
        match object {
            Object::Node(mut node) => {
                if !self.is_complete && !node.meta.is_dumped {
                    Arc::make_mut(&mut node).assume_kubelet_defaults();
                } else if !self.is_complete && node.allocatable.is_empty() {
                    Arc::make_mut(&mut node).is_size_partial = true;
                }
                self.has_partial_nodes |= node.is_size_partial;
                self.nodes.push(node);
            }
            Object::Namespace { meta, node_selector, annotations } => {
                self.provisioning.add_namespace(name, annotations);
                self.namespace_labels.insert(name, meta.labels.clone());
                if let Some(selector) = node_selector {
                    self.namespace_selectors.insert(name, selector);
                }
            }
            Object::Pod(pod) => {
                self.has_listed_pods |= pod.meta.provenance == Provenance::Listed;
                self.pods.push(pod);
            }
            Object::Workload(workload) if workload.meta.is_live() => {
                self.live_workloads.insert(workload.meta.id, workload);
            }
            Object::Workload(workload) => self.manifests.push(workload),
            // Its groups of pods arrive as workloads.
            Object::Custom(_) => {}
            Object::Claim(claim) => {
                self.claims.insert((namespace, name), claim);
            }
            Object::Volume(volume) => {
                self.volumes.insert(name, volume);
            }
            Object::StorageClass(class) => {
                self.storage_classes.insert(name, class);
            }
            Object::CsiNode(node) => {
                self.csi_nodes.insert(name, node);
            }
            Object::CsiDriver { tracks_capacity, .. } => {
                if tracks_capacity {
                    self.capacity_tracking_drivers.insert(name);
                }
            }
            Object::StorageCapacity(capacity) => self.storage_capacities.push(capacity),
            Object::Attachment(attachment) => self.storage.attach(attachment),
            Object::PriorityClass(class) => {
                self.priority_classes.insert(name, class);
            }
            Object::RuntimeClass(class) => {
                self.runtime_classes.insert(name, class);
            }
            Object::LimitRange(range) => {
                self.limit_ranges.entry(namespace).or_default().push(range)
            }
            Object::Quota(quota) => self.quotas.push(quota),
            Object::Budget(budget) => {
                if let Some(selector) = &budget.selector {
                    self.budget_index.insert(self.budgets.len(), namespace, selector);
                }
                self.budgets.push(budget);
            }
            Object::Autoscaler(autoscaler) => {
                self.autoscalers
                    .entry([namespace, autoscaler.target_kind, autoscaler.target_name])
                    .or_insert(autoscaler);
            }
            Object::AutoscalerStatus(_) => self.has_autoscaler_status = true,
            Object::Service(service) => {
                self.service_index.insert(self.services.len(), namespace, &service.selector);
                self.services.push(service);
            }
            Object::KarpenterPool(pool) => self.karpenter_pools.push(pool),
            Object::Provisioning(description) => self.provisioning.add(&description),
            Object::Devices(object) => self.devices.add(object),
            Object::Scheduler(configuration) => self.profiles.add(&configuration),
            Object::Queue(object) => self.queues.add(object),
        }
    }

    /// Whether an object of this kind that the input lacks can be taken not to exist.
    pub fn shows_all(&self, kind: &str) -> bool {
        let kind = Name::from(kind);
        let is_damaged = self.is_cut_off || self.damaged_kinds.contains(&kind);
        let is_listed = self.evidence.collection.has_listed(&kind);
        !is_damaged && (self.is_complete || is_listed || self.dumped_kinds.contains(&kind))
    }

    /// Whether a scheduler name that no configuration has can be taken to be nobody's. One
    /// configuration alone does not show that, since a cluster may run several schedulers.
    pub fn shows_all_schedulers(&self) -> bool {
        self.is_complete && self.profiles.is_any_configured()
    }

    /// Before they were on by default, slices show that a cluster has turned them on.
    pub fn takes_device_claims(&self) -> bool {
        self.features.has(Feature::DeviceClaims) || self.devices.has_slices()
    }

    /// The pods that exist, by the workload that made them.
    pub fn families(&self) -> &Families {
        self.families.get_or_init(|| families(&self.pods))
    }

    /// The pods of the same workload, of any revision, and itself.
    pub fn family_of(&self, pod: &PodObject) -> &[Arc<PodObject>] {
        self.families().get(&pod.workload_id()).map_or(&[], Vec::as_slice)
    }

    /// The pods that name the node, in any phase.
    pub fn pods_on(&self, node: Name) -> &[Arc<PodObject>] {
        let by_node = self.pods_by_node.get_or_init(|| {
            let mut by_node: FxHashMap<Name, Vec<_>> = FxHashMap::default();
            for pod in &self.pods {
                if let Some(node) = pod.spec.node_name {
                    by_node.entry(node.item).or_default().push(pod.clone());
                }
            }
            by_node
        });
        by_node.get(&node).map_or(&[], Vec::as_slice)
    }

    /// How long ago a node joined, if it may simply not have finished starting. In a cluster where
    /// no node works, youth explains nothing.
    pub fn seconds_starting(&self, node: &Node) -> Option<u64> {
        let age = self.evidence.now?.checked_sub(node.created?)?;
        let is_young = self.evidence.long_since(node.created).is_none();
        let is_starting = matches!(node.state(), NodeState::Starting | NodeState::Unhealthy);
        let has_working_node = self.nodes.iter().any(|other| !other.is_broken());
        if is_young && is_starting && has_working_node { Some(age) } else { None }
    }

    pub fn node_named(&self, name: Name) -> Option<&Arc<Node>> {
        let position = self.nodes.binary_search_by_key(&name, |node| node.name()).ok()?;
        Some(&self.nodes[position])
    }

    /// The templates that a workload's running pods may have been made from.
    pub fn earlier_templates(&self, id: ObjectId) -> impl Iterator<Item = &PodSpec> {
        let workloads =
            self.live_workloads.get(&id).into_iter().chain(self.base_workloads.get(&id));
        workloads.map(|workload| &*workload.template.spec)
    }

    pub fn limit_ranges_in(&self, namespace: Name) -> &[Arc<LimitRange>] {
        self.limit_ranges.get(&namespace).map_or(&[], Vec::as_slice)
    }

    pub fn autoscaler_of(&self, id: ObjectId) -> Option<&Arc<HorizontalPodAutoscaler>> {
        self.autoscalers.get(&[id.namespace, id.kind, id.name])
    }

    pub fn services_selecting<'a>(
        &'a self,
        namespace: Name,
        labels: &'a Labels,
    ) -> impl Iterator<Item = &'a Service> {
        let candidates = self
            .service_index
            .candidates(namespace, labels)
            .map(|position| &*self.services[position]);
        candidates.filter(|service| service.selector.matches(labels))
    }

    /// Each with its position in `budgets`.
    pub fn budgets_selecting<'a>(
        &'a self,
        namespace: Name,
        labels: &'a Labels,
    ) -> impl Iterator<Item = (usize, &'a PodDisruptionBudget)> {
        let candidates = self
            .budget_index
            .candidates(namespace, labels)
            .map(|position| (position, &*self.budgets[position]));
        candidates.filter(|(_, budget)| {
            budget.selector.as_ref().is_some_and(|selector| selector.matches(labels))
        })
    }

    pub fn has_pools(&self) -> bool {
        !self.sized_pools.is_empty() || !self.karpenter_pools.is_empty()
    }

    /// What may add nodes that the known pools do not describe.
    pub fn unread_pools(&self) -> Vec<UnreadPool> {
        if self.is_complete || self.has_all_pools {
            return Vec::new();
        }
        let described = || self.sized_pools.iter().map(|pool| pool.name.item);
        let mut unread = Vec::new();
        for &ObjectId { kind, name, .. } in &self.provisioning.unread_pools {
            if !described().any(|pool| pool == name) {
                unread.push(UnreadPool::Object { kind, name });
            }
        }
        for group in &self.evidence.empty_groups {
            // A cloud wraps the pool's name in a prefix and an id.
            if !described().any(|pool| group.name.contains(pool.as_str())) {
                unread.push(UnreadPool::EmptyGroup(group.name));
            }
        }
        let bootstrapped = self.sized_pools.iter().filter(|pool| pool.has_own_bootstrap);
        unread.extend(bootstrapped.map(|pool| UnreadPool::Bootstrapped(pool.name.item)));
        unread
    }

    /// Whether there is anything to place pods on. Under `--complete`, no nodes is itself an
    /// answer.
    pub fn can_place(&self) -> bool {
        !self.is_cut_off
            && (self.is_complete
                || !self.nodes.is_empty()
                || self.has_pools()
                || self.provisioning.is_fargate_only())
    }

    pub fn has_namespace(&self, namespace: Name) -> bool {
        self.namespace_labels.contains_key(&namespace)
    }

    pub fn namespace_labels(&self, namespace: Name) -> Labels {
        let mut labels = self.namespace_labels.get(&namespace).cloned().unwrap_or_default();
        labels.set(NAMESPACE_NAME, namespace);
        labels
    }

    /// The newest default class; among equals, the first by name.
    pub fn default_storage_class(&self) -> Option<&Arc<StorageClass>> {
        let defaults = self.storage_classes.values().filter(|class| class.is_default);
        // A class with no time is yet to be created, so it is the newest. `max_by_key` takes the
        // last of equals, hence the reversal.
        defaults.rev().max_by_key(|class| (class.created.is_empty(), class.created))
    }
}

/// Such objects are never merged: each definition of a subject is checked by itself, and each
/// scheduler has its own file.
fn stands_alone(object: &Object) -> bool {
    match object {
        Object::Pod(pod) => !pod.exists() || pod.meta.is_unnamed,
        Object::Workload(workload) => !workload.meta.is_live(),
        Object::Scheduler(_) => true,
        _ => false,
    }
}

/// Of two objects with one id, the dumped one and the manifest that updates it, if they are that.
fn as_update<'a>(one: &'a Object, other: &'a Object) -> Option<(&'a Object, &'a Object)> {
    if one.meta().is_dumped && !other.meta().is_live() {
        Some((one, other))
    } else if other.meta().is_dumped && !one.meta().is_live() {
        Some((other, one))
    } else {
        None
    }
}

/// Of two objects with one id, what the cluster would hold.
fn merge(earlier: &Object, later: &Object) -> Object {
    let (live, manifest) = match (earlier.meta().is_live(), later.meta().is_live()) {
        (true, false) => (earlier, later),
        (false, true) => (later, earlier),
        (true, true) | (false, false) => {
            // The copy that is reported on wins over the one in `--cluster`, and then the fuller.
            let rank = |object: &Object| (!object.meta().is_context, object.meta().provenance);
            let keeps_earlier = rank(earlier) > rank(later);
            return if keeps_earlier { earlier.clone() } else { later.clone() };
        }
    };

    match (live, manifest) {
        (Object::Node(live), Object::Node(manifest)) => {
            Object::Node(live.updated_by(manifest).into())
        }
        (Object::Quota(live), Object::Quota(manifest)) => {
            Object::Quota(Quota { used: live.used.clone(), ..Quota::clone(manifest) }.into())
        }
        (Object::KarpenterPool(live), Object::KarpenterPool(manifest)) => Object::KarpenterPool(
            KarpenterPool { used: live.used.clone(), ..KarpenterPool::clone(manifest) }.into(),
        ),
        (
            Object::Devices(DeviceObject::Class(live)),
            Object::Devices(DeviceObject::Class(manifest)),
        ) => Object::Devices(DeviceObject::Class(live.updated_by(manifest).into())),
        (Object::Provisioning(live), Object::Provisioning(manifest)) => {
            Object::Provisioning(live.updated_by(manifest).into())
        }
        (Object::Queue(live), Object::Queue(manifest)) => Object::Queue(live.updated_by(manifest)),
        // `kubectl apply` keeps the annotations that an administrator set.
        (
            Object::Namespace { node_selector: kept, annotations: old, .. },
            Object::Namespace { meta, node_selector, annotations },
        ) => {
            let mut annotations = annotations.clone();
            annotations.fill_from(old);
            Object::Namespace {
                meta: meta.clone(),
                node_selector: node_selector.or(*kept),
                annotations,
            }
        }
        // What scheduling reads of these is immutable, and only the live copy knows its binding.
        (
            Object::Claim(_)
            | Object::Volume(_)
            | Object::Pod(_)
            | Object::Devices(DeviceObject::Claim(_)),
            _,
        ) => live.clone(),
        _ => manifest.clone(),
    }
}
