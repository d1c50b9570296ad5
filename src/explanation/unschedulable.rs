//! Says why no node takes a pod: a row for each group of nodes, nearest miss first.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use super::intent::mark_background;
use super::pools::{fullness, pool_title};
use super::{Mark, NodeRow, RejectionText, Wording, distance};
use crate::admission::Pod;
use crate::model::Node;
use crate::simulation::causes::{MoreNodes, Unschedulable};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct UnschedulableText {
    pub pod: Arc<Pod>,
    /// All that the cluster had at the time, whether or not they were asked.
    pub nodes: Arc<[Arc<Node>]>,
    pub node_count: usize,
    /// Causes that have nothing to do with any one node, said once.
    pub everywhere: Vec<RejectionText>,
    pub rows: Vec<NodeRow>,
    /// `None` for a pod that the scheduler never tries, such as one with `nodeName`.
    pub scheduler_message: Option<String>,
    pub more_nodes: MoreNodes,
    /// Some node refuses only because of where other pods are.
    pub depends_on_other_pods: bool,
}

impl UnschedulableText {
    pub fn new(unschedulable: &Unschedulable) -> UnschedulableText {
        let mut wording = Wording::new(&unschedulable.pod, &unschedulable.cluster);
        wording.may_use_new_node =
            !matches!(unschedulable.more_nodes, MoreNodes::NotOfTheseKinds | MoreNodes::Never);
        let everywhere = unschedulable.everywhere.iter().map(|cause| wording.reason(cause, &[]));
        let rows = unschedulable.groups.iter().map(|group| NodeRow::new(group, &wording));
        let mut rows = rows.collect_vec();
        mark_background(&mut rows, &unschedulable.pod, &unschedulable.cluster.inventory);
        rows.sort_by_key(|row| {
            (row.is_background, row.distance(), Reverse(row.names.len()), row.sample.name())
        });
        UnschedulableText {
            pod: unschedulable.pod.clone(),
            nodes: unschedulable.cluster.nodes.clone(),
            node_count: unschedulable.node_count,
            everywhere: everywhere.collect(),
            rows,
            scheduler_message: unschedulable.scheduler_message.clone(),
            more_nodes: unschedulable.more_nodes,
            depends_on_other_pods: unschedulable.depends_on_other_pods(),
        }
    }

    /// `NodePool general is at its limit, 8 of 8 cpu`, for each pool that would else take the pod.
    pub fn pool_limits(&self) -> impl Iterator<Item = String> {
        let full_pools = self.rows.iter().filter_map(|row| row.group.full_pool());
        full_pools.filter_map(|pool| {
            Some(format!("{} is {}", pool_title(pool.id), fullness(pool.causes.first()?)?))
        })
    }

    /// The nodes that the pod was meant for, nearest miss first.
    pub fn meant_rows(&self) -> impl Iterator<Item = &NodeRow> {
        self.rows.iter().filter(|row| !row.is_background)
    }

    /// The general causes, then those of the nearest miss.
    pub fn leading_reasons(&self) -> impl Iterator<Item = &RejectionText> {
        self.everywhere.iter().chain(self.rows.iter().take(1).flat_map(|row| &row.reasons))
    }

    pub fn reasons(&self) -> impl Iterator<Item = &RejectionText> {
        self.everywhere.iter().chain(self.rows.iter().flat_map(|row| &row.reasons))
    }

    /// The leading reasons, then those of the next nodes if only one passing thing stops those.
    pub fn actionable_reasons(&self) -> impl Iterator<Item = &RejectionText> {
        let runner_up = self.meant_rows().nth(1).filter(|row| row.distance() <= distance::CROWDED);
        self.leading_reasons().chain(runner_up.into_iter().flat_map(|row| &row.reasons))
    }

    /// Of the meant nodes, not those that have all that stops the nearest, and more besides.
    pub fn rows_worth_opening(&self) -> impl Iterator<Item = &NodeRow> {
        let nearest = self.rows.first().map_or(&[][..], |row| &row.reasons);
        self.meant_rows().filter(move |row| {
            let shares = |reason: &RejectionText| {
                row.reasons.iter().any(|own| own.rejection == reason.rejection)
            };
            row.reasons.len() <= nearest.len() || !nearest.iter().all(shares)
        })
    }

    pub fn marks(&self) -> Vec<Mark> {
        let marks = self.actionable_reasons().flat_map(|reason| &reason.marks);
        marks.unique_by(|mark| mark.span).cloned().collect()
    }

    pub fn advice(&self) -> Vec<String> {
        let advice = self.actionable_reasons().map(|reason| &reason.advice);
        advice.filter(|advice| !advice.is_empty()).unique().cloned().collect()
    }

    /// Every place that it points at, so that each can be led to its source.
    pub fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        let of_rows = self.rows.iter_mut().flat_map(|row| &mut row.reasons);
        self.everywhere.iter_mut().chain(of_rows).flat_map(RejectionText::spans_mut)
    }
}
