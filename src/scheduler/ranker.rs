//! Runs the scoring plugins over the nodes that fit.

use std::sync::Arc;

use super::cluster::Cluster;
use super::framework::{PodEvent, Scorer};
use super::ids::NodeId;
use super::node_memo::Question;
use super::registry;
use crate::admission::Pod;
use crate::model::profile::Plugin;

/// One node's total score, and each plugin's part in it.
#[derive(Clone, Debug)]
pub struct NodeScore {
    pub node: NodeId,
    pub total: i64,
    pub parts: Vec<PluginScore>,
}

impl NodeScore {
    pub fn of(&self, plugin: Plugin) -> PluginScore {
        let part = self.parts.iter().copied().find(|part| part.plugin == plugin);
        part.unwrap_or(PluginScore { plugin, raw: 0, weighted: 0 })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct PluginScore {
    pub plugin: Plugin,
    /// Before normalising: for preferences, the sum of the user's own weights.
    pub raw: i64,
    pub weighted: i64,
}

/// The scoring plugins of a pod's profile, prepared for that pod.
pub struct Ranker {
    scorers: Vec<WeightedScorer>,
}

struct WeightedScorer {
    plugin: Plugin,
    weight: i64,
    scorer: Box<dyn Scorer>,
}

impl Ranker {
    pub fn new(pod: &Arc<Pod>, cluster: &Cluster) -> Ranker {
        let mut scorers = Vec::new();
        for &(plugin, weight) in &cluster.profile(pod).scorers {
            if let Some(scorer) = registry::scorer(plugin, pod, cluster) {
                scorers.push(WeightedScorer { plugin, weight, scorer });
            }
        }
        Ranker { scorers }
    }

    pub fn observe(&mut self, cluster: &Cluster, event: &PodEvent<'_>) {
        for WeightedScorer { scorer, .. } in &mut self.scorers {
            scorer.observe(cluster, event);
        }
    }

    /// The nodes with the highest total, in order. Mirrors `prioritizeNodes`.
    pub fn best(&self, feasible: &[NodeId], cluster: &Cluster) -> Vec<NodeId> {
        let mut totals = self.remembered_totals(feasible, cluster);
        for WeightedScorer { weight, scorer, .. } in &self.scorers {
            if scorer.question().is_some() || !scorer.can_tell_nodes_apart() {
                continue;
            }
            let mut scores = vec![0; feasible.len()];
            scorer.score(cluster, feasible, &mut scores);
            scorer.normalize(&mut scores);
            for (total, score) in totals.iter_mut().zip(scores) {
                *total += weight * score;
            }
        }

        let mut best = Vec::new();
        let mut highest = i64::MIN;
        for (&node, total) in feasible.iter().zip(totals) {
            if total > highest {
                highest = total;
                best.clear();
            }
            if total == highest {
                best.push(node);
            }
        }
        best
    }

    /// The sum of the scores that can be remembered, for each node.
    fn remembered_totals(&self, nodes: &[NodeId], cluster: &Cluster) -> Vec<i64> {
        let mut scorers = Vec::new();
        let mut questions = Vec::new();
        for WeightedScorer { weight, scorer, .. } in &self.scorers {
            if let Some(question) = scorer.question()
                && scorer.can_tell_nodes_apart()
            {
                scorers.push((weight, scorer));
                questions.push((weight, question));
            }
        }
        let total_of = |node| {
            let mut total = 0;
            for &(weight, scorer) in &scorers {
                let mut score = [0];
                scorer.score(cluster, &[node], &mut score);
                total += weight * score[0];
            }
            total
        };
        let mut totals = vec![0; nodes.len()];
        cluster.recall_scores(Question::of(questions), nodes, &mut totals, total_of);
        totals
    }

    /// Every node's score from every plugin, best first.
    pub fn table(&self, feasible: &[NodeId], cluster: &Cluster) -> Vec<NodeScore> {
        let mut table: Vec<NodeScore> =
            feasible.iter().map(|&node| NodeScore { node, total: 0, parts: Vec::new() }).collect();
        for &WeightedScorer { plugin, weight, ref scorer } in &self.scorers {
            let mut raw = vec![0; feasible.len()];
            scorer.score(cluster, feasible, &mut raw);
            let mut normalized = raw.clone();
            scorer.normalize(&mut normalized);
            for (row, (raw, score)) in table.iter_mut().zip(raw.into_iter().zip(normalized)) {
                let weighted = score * weight;
                row.parts.push(PluginScore { plugin, raw, weighted });
                row.total += weighted;
            }
        }
        table.sort_by_key(|row| -row.total);
        table
    }
}
