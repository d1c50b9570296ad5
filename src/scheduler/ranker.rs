//! Runs the scoring plugins over the nodes that fit.

use std::sync::Arc;

use super::cluster::{Cluster, NodeId};
use super::plugins::{self, Change, Scorer};
use crate::admission::Pod;

#[derive(Clone, Debug)]
pub struct NodeScore {
    pub node: NodeId,
    pub total: i64,
    pub parts: Vec<PluginScore>,
}

impl NodeScore {
    pub fn of(&self, plugin: &str) -> PluginScore {
        self.parts.iter().copied().find(|part| part.plugin == plugin).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PluginScore {
    pub plugin: &'static str,
    /// Before normalising: for preferences, the sum of the user's own weights.
    pub raw: i64,
    pub weighted: i64,
}

pub struct Ranker {
    scorers: Vec<Box<dyn Scorer>>,
}

impl Ranker {
    pub fn new(pod: &Arc<Pod>, cluster: &Cluster) -> Ranker {
        Ranker { scorers: plugins::scorers(pod, cluster) }
    }

    pub fn observe(&mut self, cluster: &Cluster, change: &Change<'_>) {
        self.scorers.iter_mut().for_each(|scorer| scorer.observe(cluster, change));
    }

    /// The nodes with the highest total, in order.
    pub fn best(&self, feasible: &[NodeId]) -> Vec<NodeId> {
        let (mut totals, mut scores) = (vec![0; feasible.len()], vec![0; feasible.len()]);
        for scorer in self.scorers.iter().filter(|scorer| scorer.can_tell_nodes_apart()) {
            scorer.score(feasible, &mut scores);
            scorer.normalize(&mut scores);
            let weight = scorer.weight();
            totals.iter_mut().zip(&scores).for_each(|(total, score)| *total += weight * score);
        }
        let highest = totals.iter().copied().max();
        feasible.iter().zip(totals).filter(|&(_, total)| Some(total) == highest).map(|(&node, _)| node).collect()
    }

    /// Every node's score from every plugin, best first.
    pub fn table(&self, feasible: &[NodeId]) -> Vec<NodeScore> {
        let mut table: Vec<NodeScore> =
            feasible.iter().map(|&node| NodeScore { node, total: 0, parts: Vec::new() }).collect();
        for scorer in &self.scorers {
            let mut raw = vec![0; feasible.len()];
            scorer.score(feasible, &mut raw);
            let mut normalized = raw.clone();
            scorer.normalize(&mut normalized);
            for (row, (raw, score)) in table.iter_mut().zip(raw.into_iter().zip(normalized)) {
                let weighted = score * scorer.weight();
                row.parts.push(PluginScore { plugin: scorer.name(), raw, weighted });
                row.total += weighted;
            }
        }
        table.sort_by_key(|row| -row.total);
        table
    }
}
