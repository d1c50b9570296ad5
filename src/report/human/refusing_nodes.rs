//! The table of `explain`: every node that refuses the pod, nearest miss first.

use std::cmp::Reverse;

use itertools::Itertools;

use super::node_table::{cited, is_dedication, is_selector, tally};
use super::unchecked::Detail;
use crate::admission::Pod;
use crate::explanation::text::{count, list};
use crate::explanation::{Explanation, NodeExplanation, RejectionText};
use crate::model::{Name, ObjectId};
use crate::report::page::{BOLD, Page};
use crate::simulation::causes::is_echo;
use crate::source::Sources;

pub const MOST_ROWS: usize = 8;

/// A node, with the reasons that are worth telling of it.
struct RefusingNode<'a> {
    explained: &'a NodeExplanation,
    reasons: Vec<RejectionText>,
}

/// Nodes with equal keys share a row.
#[derive(PartialEq, Eq, Hash)]
enum RowKey {
    /// The same kinds of reason in one pool. The row has the figures of the roomiest.
    Brief {
        kinds: Vec<(&'static str, u32)>,
        can_preempt: bool,
        pool: Option<Name>,
    },
    Verbose {
        reasons: Vec<String>,
        victims: Vec<ObjectId>,
    },
}

impl<'a> RefusingNode<'a> {
    fn new(
        explained: &'a NodeExplanation,
        pod: &Pod,
        everywhere: &[RejectionText],
        detail: Detail,
    ) -> Self {
        let distinct = explained.reasons.iter().unique_by(|reason| &reason.text);
        let mut reasons = distinct.cloned().collect_vec();
        reasons.retain(|reason| everywhere.iter().all(|told| told.rejection != reason.rejection));
        let all = explained.reasons.iter().map(|reason| reason.rejection).collect_vec();
        reasons.retain(|reason| !is_echo(reason.rejection, &all, pod));

        // A node that was never meant for the pod is not told apart by how full it is.
        let is_ruled_out =
            reasons.iter().any(|reason| is_selector(reason) || is_dedication(reason));
        if detail == Detail::Brief && is_ruled_out {
            reasons.retain(|reason| !reason.rejection.depends_on_other_pods());
        }
        RefusingNode { explained, reasons }
    }

    fn key(&self, detail: Detail) -> RowKey {
        let reasons = self.reasons.iter();
        match detail {
            Detail::Brief => RowKey::Brief {
                kinds: reasons.map(|reason| (reason.rejection.kind(), reason.distance)).collect(),
                can_preempt: !self.explained.victims.is_empty(),
                pool: self.explained.node.pool_name,
            },
            Detail::Verbose => RowKey::Verbose {
                reasons: reasons.map(|reason| reason.text.clone()).collect(),
                victims: self.explained.victims.clone(),
            },
        }
    }

    fn room(&self) -> Option<i64> {
        self.reasons.iter().find_map(|reason| reason.room)
    }

    fn distance(&self) -> u32 {
        self.reasons.iter().map(|reason| reason.distance).sum()
    }
}

pub fn refusing_nodes(
    page: &mut Page,
    explanation: &Explanation,
    detail: Detail,
    sources: &Sources,
) {
    let unschedulable = explanation.unschedulable.as_ref();
    let everywhere = unschedulable.map_or(&[][..], |unschedulable| &unschedulable.everywhere);
    for reason in everywhere {
        page.labelled(BOLD, "on every node", &cited(reason, sources));
    }

    let pod = &explanation.result.pod;
    let nodes =
        explanation.nodes.iter().map(|node| RefusingNode::new(node, pod, everywhere, detail));
    let refusing = nodes.filter(|node| !node.reasons.is_empty());
    let mut groups =
        refusing.into_group_map_by(|node| node.key(detail)).into_values().collect_vec();
    for group in &mut groups {
        group.sort_by_key(|node| Reverse(node.room()));
    }
    groups.sort_by_key(|group| {
        let roomiest = &group[0];
        (roomiest.distance(), Reverse(roomiest.room()), roomiest.explained.node.name())
    });

    let most_rows = if detail == Detail::Brief { MOST_ROWS } else { usize::MAX };
    let (shown, rest) = groups.split_at(groups.len().min(most_rows));
    let mut table = shown.iter().map(|group| row(group, detail, sources)).collect_vec();
    if !rest.is_empty() {
        let others = rest.iter().flatten().map(|node| (&node.reasons[..], 1));
        table.push((count(others.clone().count(), "other node"), vec![tally(others)]));
    }

    let rows = unschedulable.iter().flat_map(|unschedulable| &unschedulable.rows);
    for pool in rows.filter(|row| row.names.is_empty()) {
        let reasons = pool.reasons.iter().map(|reason| cited(reason, sources));
        table.push((pool.title.clone(), reasons.collect()));
    }
    page.reasons(table);
}

fn row(group: &[RefusingNode<'_>], detail: Detail, sources: &Sources) -> (String, Vec<String>) {
    let nodes = || group.iter().map(|node| &node.explained.node);
    let most_named = if detail == Detail::Brief { 1 } else { usize::MAX };
    let mut title = list(nodes().map(|node| node.name()), most_named);
    if let Ok(Some(pool)) = nodes().map(|node| node.pool_name).all_equal_value() {
        title = format!("pool {pool}, {}: {title}", count(group.len(), "node"));
    }

    let first = &group[0];
    let mut lines = first.reasons.iter().map(|reason| cited(reason, sources)).collect_vec();
    let victims = first.explained.victims.iter().map(|victim| victim.qualified_name()).join(", ");
    if !victims.is_empty() {
        lines.push(format!("preemption would make room, by evicting {victims}"));
    }
    (title, lines)
}

pub fn closing_tally(explanation: &Explanation) -> String {
    let refusing = explanation.nodes.iter().filter(|node| !node.reasons.is_empty()).collect_vec();
    let mut kinds = String::new();
    if !refusing.is_empty() {
        kinds = format!(" ({})", tally(refusing.iter().map(|node| (&node.reasons[..], 1))));
    }
    let all = explanation.nodes.len();
    let fitting = all - refusing.len();
    format!("{all} nodes: {fitting} fit, {} refuse{kinds}; --verbose lists each", refusing.len())
}
