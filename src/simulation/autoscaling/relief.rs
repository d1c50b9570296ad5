//! Works out the least change to a pool that would let some pods in. The `fix` module then tries it.

use std::sync::Arc;

use itertools::Itertools;

use super::karpenter::{Shape, alternatives, usage};
use crate::admission::{Pod, Requests, amount_of, quantity_of};
use crate::explanation::pools::{PoolCause, PoolRefusal};
use crate::model::well_known::ARCH;
use crate::model::{KarpenterPool, MOST_NODES, Name, Operator, Quantity, Requirement, ResourceList, Spanned, Word};
use crate::scheduler::Assume;
use crate::simulation::scheduling::{Log, Placer};
use crate::simulation::world::World;

/// A change to more requirements than this makes it another pool.
const MOST_WIDENINGS: usize = 2;
/// Past this many pods, the rest are taken to need as much again.
const MOST_PLACEMENTS: usize = 1000;

/// A requirement of the pool, and the value that it must come to allow.
#[derive(Clone, Debug, PartialEq)]
pub struct Widening {
    pub requirement: Spanned<Requirement>,
    pub value: Name,
}

impl Widening {
    /// What the requirement's one value must become, if it is a comparison.
    pub fn new_bound(&self) -> Option<i64> {
        let number: i64 = self.value.parse().ok()?;
        match self.requirement.operator.item {
            Operator::Gt => Some(number - 1),
            Operator::Lt => Some(number + 1),
            Operator::Gte | Operator::Lte => Some(number),
            _ => None,
        }
    }

    /// `None` unless a value can be added, or a bound moved. A label of the template has room for one value.
    fn of(requirement: &Spanned<Requirement>, value: Name, pool: &KarpenterPool) -> Option<Widening> {
        let widening = Widening { requirement: requirement.clone(), value };
        let can_widen = requirement.operator.item == Operator::In || widening.new_bound().is_some();
        (can_widen && requirement.span.is_written() && pool.requirements_span.contains(requirement.span))
            .then_some(widening)
    }

    fn apply(&self, pool: &mut KarpenterPool) {
        for own in pool.requirements.iter_mut().filter(|own| own.span == self.requirement.span) {
            match self.new_bound() {
                Some(bound) => own.values = vec![Word::unwritten(bound.to_string().as_str().into())],
                None => own.values.push(Word::unwritten(self.value)),
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Relief {
    pub widenings: Vec<Widening>,
    /// Labels that the pool must give its nodes.
    pub labels: Vec<(Name, Name)>,
    /// Each limit that must rise, with its present figure and the new one.
    pub limits: Vec<(Name, Quantity, Quantity)>,
}

/// The NodePool as `world` has it.
pub fn node_pool(world: &World, name: Name) -> Option<Arc<KarpenterPool>> {
    world.pools.node_pool(name).map(|pool| pool.spec.clone())
}

/// What would make a NodePool take `count` more such pods.
pub fn for_node_pool(world: &mut World, refusal: &PoolRefusal, pod: &Arc<Pod>, count: usize) -> Option<Relief> {
    let spec = node_pool(world, refusal.pool)?;
    let mut relief = Relief::default();
    for cause in &refusal.causes {
        match cause {
            PoolCause::Limit { .. } => {}
            PoolCause::Size { .. } | PoolCause::NoTypes(_) => {
                relief.widenings.extend(to_allow_a_type(world, &spec, pod)?)
            }
            PoolCause::Label { wish, .. } if world.pools.node_pool(spec.name())?.is_type_key(wish.key.item) => {
                relief.widenings.extend(to_allow_a_type(world, &spec, pod)?)
            }
            PoolCause::Label { wish, own, .. } if wish.operator.item == Operator::In => {
                let value = wish.values.first()?.item;
                relief.labels.extend(own.is_empty().then_some((wish.key.item, value)));
                for each in own.iter().filter(|each| !each.accepts(Some(value))) {
                    relief.widenings.push(Widening::of(each, value, &spec)?);
                }
            }
            PoolCause::Spread { constraint, counts, offered } => {
                let key = world.pools.zones.stable_key(pod.spec.spread[*constraint].topology_key.item);
                let own = spec.requirements_on(key).next()?;
                for &(value, _) in counts.iter().filter(|(value, _)| !offered.contains(value)) {
                    relief.widenings.push(Widening::of(own, value, &spec)?);
                }
            }
            _ => return None,
        }
    }

    let mut relieved = KarpenterPool { limits: ResourceList::default(), ..KarpenterPool::clone(&spec) };
    relief.widenings.iter().for_each(|widening| widening.apply(&mut relieved));
    relieved.requirements.extend(relief.labels.iter().map(|&(key, value)| Requirement::equals(key, value)));
    let needed = world.trial(|world| {
        world.pools = Arc::new(world.pools.with_node_pool(relieved, &world.cluster.inventory));
        let pool = world.pools.node_pool(spec.name())?.clone();
        let before = usage(&pool, world, None);
        let scale = place(world, pod, count)?;
        let after = usage(&pool, world, None);
        Some(move |resource| before.get(resource) + (after.get(resource) - before.get(resource)).saturating_mul(scale))
    })?;
    for limit in
        spec.limits.iter().filter(|limit| needed(limit.resource) > amount_of(limit.resource, limit.quantity.item))
    {
        let step = if limit.resource == "memory" || limit.resource == "ephemeral-storage" { 1 << 30 } else { 1 };
        let raised = quantity_of(limit.resource, (needed(limit.resource) + step - 1) / step * step);
        relief.limits.push((limit.resource, limit.quantity.item, raised));
    }
    (!relief.widenings.is_empty() || !relief.labels.is_empty() || !relief.limits.is_empty()).then_some(relief)
}

/// How many nodes a node group would need in all, to take `count` more such pods.
pub fn for_node_group(world: &mut World, name: Name, pod: &Arc<Pod>, count: usize) -> Option<usize> {
    let group = world.pools.groups.iter().find(|group| group.pool.name.item == name)?.clone();
    world.trial(|world| {
        world.pools = Arc::new(world.pools.with_maximum(name, MOST_NODES));
        let before = group.members(&world.cluster).count();
        let scale = place(world, pod, count)? as usize;
        let needed = before + (group.members(&world.cluster).count() - before) * scale;
        (group.pool.max + 1..=MOST_NODES).contains(&needed).then_some(needed)
    })
}

/// Places the pods, or a share of them, and says how many such shares there are. `None` if not even one fits.
fn place(world: &mut World, pod: &Arc<Pod>, count: usize) -> Option<i64> {
    let mut unseen = pod.unbound();
    unseen.object = None;
    let (pod, mut log) = (Arc::new(unseen), Log::default());
    let mut placer = Placer::new(world, &mut log, Assume::DoubtsIfRefused);
    let shares = count.div_ceil(MOST_PLACEMENTS).max(1);
    let placed = (0..count.div_ceil(shares)).take_while(|_| placer.place(&pod).is_some()).count();
    (placed > 0).then_some(shares as i64)
}

/// The fewest widenings that allow a type which suits the pod; of those, the one most like the pool's present types.
fn to_allow_a_type(world: &World, spec: &KarpenterPool, pod: &Pod) -> Option<Vec<Widening>> {
    let pool = world.pools.node_pool(spec.name())?;
    let mut need: Requests = pod.requests.clone();
    pool.daemons(&world.daemons).for_each(|daemon| need.add(&daemon.requests, 1));
    let ways = alternatives(pod, &world.cluster, &world.pools.zones);
    let suits = |shape: &Shape| {
        let mut ways = ways.iter();
        shape.holds(&need)
            && ways.any(|way| way.iter().all(|wish| !pool.is_type_key(wish.key()) || shape.meets(&wish.requirement)))
    };
    let family = |shape: &Shape| shape.name.as_str().split('.').next();
    let present = |shape: &Shape| pool.shapes().iter().any(|own| family(own) == family(shape));
    let same_arch = |shape: &Shape| {
        let arch = |shape: &Shape| shape.labels.lookup(ARCH);
        pool.shapes().first().is_none_or(|own| arch(own) == arch(shape))
    };
    let own = pool.type_requirements().collect_vec();
    let candidates = pool.catalogue.shapes.iter().filter(|shape| suits(shape)).filter_map(|shape| {
        let broken = own.iter().filter(|each| !shape.meets(each));
        let widenings: Option<Vec<_>> =
            broken.map(|each| Widening::of(each, shape.labels.get(each.key.item)?, spec)).collect();
        widenings.filter(|all| (1..=MOST_WIDENINGS).contains(&all.len())).map(|all| (shape, all))
    });
    candidates.min_by_key(|(shape, all)| (!same_arch(shape), all.len(), !present(shape))).map(|(_, all)| all)
}
