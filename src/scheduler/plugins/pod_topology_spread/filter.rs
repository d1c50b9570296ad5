//! Hard spread constraints.

use std::collections::BTreeMap;

use super::counting::{Counted, Eligible};
use crate::admission::Pod;
use crate::model::Name;
use crate::scheduler::framework::{Filter, PodEvent, Setup};
use crate::scheduler::topology::DomainCounts;
use crate::scheduler::{Cluster, NodeId, Rejection};

pub struct PodTopologySpread {
    constraints: Vec<HardConstraint>,
}

/// One `DoNotSchedule` constraint, with the number of pods in each of its domains.
pub struct HardConstraint {
    /// Its place in `spec.spread`.
    index: usize,
    pub counted: Counted,
    eligible: Eligible,
    pods: DomainCounts,
    /// Whether each domain has an eligible node, and so takes part in the minimum.
    is_domain_counted: Vec<bool>,
    /// How many counted domains hold each number of pods.
    histogram: BTreeMap<i64, usize>,
    /// With fewer domains than `minDomains`, the minimum is taken to be 0.
    pub has_too_few_domains: bool,
    /// 1 if the pod counts towards its own constraint.
    pub own: i64,
    max_skew: i64,
    minimum: i64,
}

impl PodTopologySpread {
    pub fn prepare(setup: &Setup<'_>) -> Option<PodTopologySpread> {
        let hard = setup.pod.spec.spread.iter().enumerate().filter(|(_, spread)| spread.is_hard);
        let constraints: Vec<_> =
            hard.map(|(index, _)| HardConstraint::new(setup.pod, index, setup.cluster)).collect();
        if constraints.is_empty() { None } else { Some(PodTopologySpread { constraints }) }
    }
}

impl HardConstraint {
    /// Mirrors `calPreFilterState`.
    pub fn new(pod: &Pod, index: usize, cluster: &Cluster) -> HardConstraint {
        let spread = &pod.spec.spread[index];
        // A node that lacks the key of any hard constraint counts for none of them.
        let hard = pod.spec.spread.iter().filter(|spread| spread.is_hard);
        let hard_keys: Vec<Name> = hard.map(|spread| spread.topology_key.item).collect();
        let eligible = Eligible::new(spread, &hard_keys, pod, cluster);
        let pods = DomainCounts::new(cluster.topology(spread.topology_key.item));

        let mut is_domain_counted = vec![false; pods.counts.len()];
        let mut domain_count = 0;
        for node in cluster.node_ids() {
            if let Some(domain) = pods.topology.domain(node)
                && !is_domain_counted[domain]
                && eligible.includes(node, cluster)
            {
                is_domain_counted[domain] = true;
                domain_count += 1;
            }
            // The first few nodes mostly show every zone.
            if domain_count == is_domain_counted.len() {
                break;
            }
        }
        let min_domains = spread.min_domains.map_or(1, |minimum| minimum.item);

        let counted = Counted::by(spread, pod);
        let mut constraint = HardConstraint {
            index,
            own: counted.matches(pod).into(),
            counted: counted.clone(),
            eligible,
            pods,
            is_domain_counted,
            histogram: BTreeMap::from([(0, domain_count)]),
            has_too_few_domains: (domain_count as i64) < min_domains,
            max_skew: spread.max_skew.item,
            minimum: 0,
        };
        for event in counted.bound_pods(cluster) {
            constraint.observe(cluster, &event);
        }
        constraint
    }

    fn observe(&mut self, cluster: &Cluster, event: &PodEvent<'_>) {
        let Some(before) = self.pods.at(event.node) else { return };
        if !self.counted.includes(event) || !self.eligible.includes(event.node, cluster) {
            return;
        }
        self.pods.add(event.node, event.sign);

        // The histogram gives the new minimum without a pass over every domain.
        *self.histogram.entry(before + event.sign).or_default() += 1;
        if let Some(domains) = self.histogram.get_mut(&before) {
            *domains -= 1;
            if *domains == 0 {
                self.histogram.remove(&before);
            }
        }
        if !self.has_too_few_domains {
            self.minimum = self.histogram.keys().next().copied().unwrap_or(0);
        }
    }

    /// The skew that placing the pod on the node would make, or `None` if the node lacks the key.
    pub fn skew(&self, node: NodeId) -> Option<i64> {
        self.pods.at(node).map(|count| count + self.own - self.minimum)
    }

    /// The value and pod count of each domain that takes part.
    pub fn domains(&self) -> impl Iterator<Item = (Name, i64)> {
        (0..self.is_domain_counted.len())
            .filter(|&domain| self.is_domain_counted[domain])
            .map(|domain| (self.pods.topology.values[domain], self.pods.counts[domain]))
    }
}

impl Filter for PodTopologySpread {
    fn reject(&self, _: &Cluster, node: NodeId, found: &mut Vec<Rejection>) {
        for constraint in &self.constraints {
            match constraint.skew(node) {
                None => found.push(Rejection::SpreadKeyMissing { constraint: constraint.index }),
                Some(skew) if skew > constraint.max_skew => {
                    found.push(Rejection::Skew { constraint: constraint.index })
                }
                Some(_) => {}
            }
        }
    }

    fn retain(&self, _: &Cluster, nodes: &mut Vec<NodeId>) {
        for constraint in &self.constraints {
            let most_pods = constraint.max_skew + constraint.minimum - constraint.own;
            constraint.pods.retain_up_to(most_pods, nodes);
        }
    }

    fn depends_on_pods(&self) -> bool {
        true
    }

    fn observe(&mut self, cluster: &Cluster, event: &PodEvent<'_>) {
        for constraint in &mut self.constraints {
            constraint.observe(cluster, event);
        }
    }
}
