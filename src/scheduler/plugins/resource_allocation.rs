//! The scores of NodeResourcesFit and NodeResourcesBalancedAllocation, for any resources, weights
//! and strategy.

use crate::admission::{Pod, Requests};
use crate::model::profile::{Scoring, ScoringStrategy};
use crate::model::well_known::{CPU, MEMORY};
use crate::model::{Feature, Name};
use crate::scheduler::framework::{MAX_SCORE, Scorer};
use crate::scheduler::node_memo::Question;
use crate::scheduler::{Cluster, NodeId};

/// Scores each node by how full the pod would leave it. Mirrors `resourceAllocationScorer`.
pub struct ResourceAllocation {
    strategy: ScoringStrategy,
    resources: Vec<ScoredResource>,
    /// Every node scores 0: some releases do not balance a pod that requests nothing.
    is_skipped: bool,
    /// Balance is scored by how much the pod improves it, not by where it ends up.
    scores_the_change: bool,
    question: Question,
}

/// A resource that takes part in the score.
#[derive(Hash)]
struct ScoredResource {
    field: RequestsField,
    weight: i64,
    requested: i64,
}

/// Where `Requests` keeps a resource. It is found once, so that no node has to compare names.
#[derive(Clone, Copy, Hash)]
enum RequestsField {
    Cpu,
    Memory,
    PaddedCpu,
    PaddedMemory,
    Other(Name),
}

/// How much of one resource a node has in use, without the pod and with it.
#[derive(Clone, Copy)]
struct ResourceUsage {
    weight: i64,
    total: i64,
    before: i64,
    after: i64,
}

impl ResourceAllocation {
    pub fn prepare(scoring: &Scoring, pod: &Pod, cluster: &Cluster) -> ResourceAllocation {
        let features = cluster.inventory.features;
        let is_balanced = matches!(scoring.strategy, ScoringStrategy::Balanced);

        let mut resources = Vec::new();
        for &(resource, weight) in &scoring.resources {
            let field = RequestsField::of(resource, &scoring.strategy);
            let requested = field.requested(&pod.requests);
            // An extended resource counts only for the pods that ask for it.
            let is_native =
                resource == *CPU || resource == *MEMORY || resource == "ephemeral-storage";
            if is_native || requested > 0 {
                resources.push(ScoredResource { field, weight, requested });
            }
        }

        let is_skipped = is_balanced
            && features.has(Feature::BalancedAllocationSkipsRequestlessPods)
            && resources.iter().all(|resource| resource.requested == 0);
        ResourceAllocation {
            question: Question::of((&scoring.strategy, &resources)),
            strategy: scoring.strategy.clone(),
            resources,
            is_skipped,
            scores_the_change: features.has(Feature::BalancedAllocationScoresTheChange),
        }
    }

    fn score_of(&self, cluster: &Cluster, node: NodeId) -> i64 {
        if self.is_skipped {
            return 0;
        }
        let allocatable = cluster.allocatable(node);
        let used = cluster.used(node);
        let usages = self.resources.iter().filter_map(|resource| resource.usage(allocatable, used));

        match &self.strategy {
            ScoringStrategy::LeastAllocated => weighted_mean(usages, ResourceUsage::percent_free),
            ScoringStrategy::MostAllocated => weighted_mean(usages, ResourceUsage::percent_used),
            ScoringStrategy::RequestedToCapacityRatio(shape) => ratio_score(usages, shape),
            ScoringStrategy::Balanced => {
                let after = balance(usages.clone().map(ResourceUsage::share_after));
                if !self.scores_the_change {
                    return after;
                }
                // A pod that leaves the balance as it was scores 75.
                let before = balance(usages.map(ResourceUsage::share_before));
                MAX_SCORE / 2 + (MAX_SCORE / 2 + after - before) / 2
            }
        }
    }
}

impl ScoredResource {
    /// `None` on a node that has none of the resource, which then takes no part in its score.
    fn usage(&self, allocatable: &Requests, used: &Requests) -> Option<ResourceUsage> {
        let total = self.field.allocatable(allocatable);
        if total <= 0 {
            return None;
        }
        let before = self.field.used(used);
        Some(ResourceUsage {
            weight: self.weight,
            total,
            before: before.min(total),
            after: before.saturating_add(self.requested).min(total),
        })
    }
}

impl RequestsField {
    fn of(resource: Name, strategy: &ScoringStrategy) -> RequestsField {
        // Every strategy but this one counts stand-ins for absent cpu and memory requests.
        let is_padded = !matches!(strategy, ScoringStrategy::Balanced);
        if resource == *CPU {
            if is_padded { RequestsField::PaddedCpu } else { RequestsField::Cpu }
        } else if resource == *MEMORY {
            if is_padded { RequestsField::PaddedMemory } else { RequestsField::Memory }
        } else {
            RequestsField::Other(resource)
        }
    }

    fn allocatable(self, allocatable: &Requests) -> i64 {
        // A node's own size has no stand-ins.
        self.read(allocatable, [allocatable.cpu, allocatable.memory])
    }

    fn used(self, used: &Requests) -> i64 {
        self.read(used, used.padded)
    }

    fn requested(self, requests: &Requests) -> i64 {
        self.read(requests, requests.padded_containers)
    }

    fn read(self, amounts: &Requests, [padded_cpu, padded_memory]: [i64; 2]) -> i64 {
        match self {
            RequestsField::Cpu => amounts.cpu,
            RequestsField::Memory => amounts.memory,
            RequestsField::PaddedCpu => padded_cpu,
            RequestsField::PaddedMemory => padded_memory,
            RequestsField::Other(resource) => amounts.get(resource),
        }
    }
}

impl ResourceUsage {
    /// Mirrors `leastRequestedScore`.
    fn percent_free(self) -> i64 {
        (self.total - self.after.max(0)) * MAX_SCORE / self.total
    }

    /// Mirrors `mostRequestedScore`.
    fn percent_used(self) -> i64 {
        self.after * MAX_SCORE / self.total
    }

    fn share_before(self) -> f64 {
        self.before as f64 / self.total as f64
    }

    fn share_after(self) -> f64 {
        self.after as f64 / self.total as f64
    }
}

/// Mirrors `leastResourceScorer` and `mostResourceScorer`, which round down.
fn weighted_mean(
    usages: impl Iterator<Item = ResourceUsage>,
    score: impl Fn(ResourceUsage) -> i64,
) -> i64 {
    let mut sum = 0;
    let mut weights = 0;
    for usage in usages {
        sum += score(usage) * usage.weight;
        weights += usage.weight;
    }
    sum / weights.max(1)
}

/// Unlike the other strategies, this one rounds to nearest and leaves out a resource that scores 0.
fn ratio_score(usages: impl Iterator<Item = ResourceUsage>, shape: &[(i64, i64)]) -> i64 {
    let mut sum = 0;
    let mut weights = 0;
    for usage in usages {
        let score = interpolate(shape, usage.percent_used());
        if score > 0 {
            sum += score * usage.weight;
            weights += usage.weight;
        }
    }
    (sum as f64 / weights.max(1) as f64).round() as i64
}

/// Mirrors `BuildBrokenLinearFunction`.
fn interpolate(shape: &[(i64, i64)], percent: i64) -> i64 {
    match shape.iter().position(|&(utilisation, _)| percent <= utilisation) {
        None => shape.last().map_or(0, |&(_, score)| score),
        Some(0) => shape[0].1,
        Some(next) => {
            let (left, low) = shape[next - 1];
            let (right, high) = shape[next];
            low + (high - low) * (percent - left) / (right - left)
        }
    }
}

/// The more equally full the resources, the higher. Mirrors `balancedResourceScorer`.
fn balance(shares: impl Iterator<Item = f64> + Clone) -> i64 {
    ((1.0 - standard_deviation(shares)) * MAX_SCORE as f64) as i64
}

fn standard_deviation(shares: impl Iterator<Item = f64> + Clone) -> f64 {
    let mut rest = shares.clone();
    let Some(first) = rest.next() else { return 0.0 };
    let Some(second) = rest.next() else { return 0.0 };
    if rest.next().is_none() {
        // The scheduler takes this short cut too, and the general formula could round differently.
        return ((first - second) / 2.0).abs();
    }

    let count = shares.clone().count() as f64;
    let mean = shares.clone().sum::<f64>() / count;
    let squares: f64 = shares.map(|share| (share - mean) * (share - mean)).sum();
    (squares / count).sqrt()
}

impl Scorer for ResourceAllocation {
    fn score(&self, cluster: &Cluster, nodes: &[NodeId], scores: &mut [i64]) {
        for (score, &node) in scores.iter_mut().zip(nodes) {
            *score = self.score_of(cluster, node);
        }
    }

    fn question(&self) -> Option<Question> {
        Some(self.question)
    }

    fn can_tell_nodes_apart(&self) -> bool {
        !self.is_skipped
    }
}
