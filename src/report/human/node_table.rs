//! The table of nodes and why each rejects the pod.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use crate::explanation::{Mark, NodeRow, RejectionText, UnschedulableText};
use crate::model::NodeState;
use crate::report::counts::nonzero_counts;
use crate::report::page::{BOLD, Page};
use crate::scheduler::Rejection;
use crate::session::LIVE_NAME;
use crate::source::Sources;

const MOST_ROWS: usize = 5;
/// Up to this many rows, or this many nodes, each node's reasons are worth reading in full.
const FEW_ROWS: usize = 4;
pub const FEW_NODES: usize = 12;
const MOST_EXCERPTS: usize = 4;

/// A kind of rejection which shows that a node was never meant for the pod.
struct Exclusion {
    matches: fn(&RejectionText) -> bool,
    text: &'static str,
}

/// A row that has several of these is listed under the first.
const EXCLUSIONS: [Exclusion; 3] = [
    Exclusion { matches: is_selector, text: "ruled out by the pod's own selector" },
    Exclusion { matches: is_volume, text: "out of reach of its volume" },
    Exclusion {
        matches: is_dedication,
        text: "set aside by taints that the pod does not tolerate",
    },
];

/// The rows that one `Exclusion` sums up.
struct ExcludedRows<'a> {
    text: &'static str,
    rows: Vec<&'a NodeRow>,
}

/// The marks worth quoting. Those on the nodes' side are cited in the table instead.
pub fn quoted_marks<'a>(
    marks: &'a [Mark],
    unschedulable: Option<&UnschedulableText>,
) -> Vec<&'a Mark> {
    let rows = unschedulable.iter().flat_map(|unschedulable| &unschedulable.rows);
    let node_spans = rows.flat_map(|row| &row.places).collect_vec();

    let mut quoted = Vec::new();
    for (index, mark) in marks.iter().enumerate() {
        let is_primary = index == 0;
        if is_primary || !node_spans.iter().any(|node| node.contains(mark.span)) {
            quoted.push(mark);
        }
        if quoted.len() == MOST_EXCERPTS {
            break;
        }
    }
    quoted
}

/// The marks, without the labels that say what the table is about to.
pub fn without_restatements(
    marks: &[Mark],
    unschedulable: Option<&UnschedulableText>,
) -> Vec<Mark> {
    let mut marks = marks.to_vec();
    let Some(unschedulable) = unschedulable else { return marks };

    let restated = unschedulable.reasons().filter_map(|reason| reason.marks.first()).collect_vec();
    for mark in &mut marks {
        if restated.iter().any(|restated| restated.text == mark.text) {
            mark.text.clear();
        }
    }
    marks
}

/// The reason, with the place of its evidence.
pub fn cited(reason: &RejectionText, sources: &Sources) -> String {
    // Nobody can open what kubectl printed for `--live`.
    let evidence = reason.evidence.filter(|span| sources.name(span.file) != LIVE_NAME);
    let Some(span) = evidence else { return reason.text.clone() };
    format!("{} ({}:{})", reason.text, sources.name(span.file), sources.locate(span).line)
}

pub fn node_table(page: &mut Page, unschedulable: &UnschedulableText, sources: &Sources) {
    for reason in &unschedulable.everywhere {
        page.labelled(BOLD, "on every node", &cited(reason, sources));
    }

    let mut rows = unschedulable.rows.iter().collect_vec();
    let excluded = take_excluded(&mut rows, unschedulable);
    let summarised = take_summarised(&mut rows, unschedulable);
    let has_one_closest = match unschedulable.rows.as_slice() {
        [first, second, ..] => second.is_background || first.distance() < second.distance(),
        _ => false,
    };

    let mut table = Vec::new();
    let mut row_above = None;
    for row in rows {
        let mut title = row.title.clone();
        if table.is_empty() && has_one_closest {
            title += " (closest)";
        }
        table.push((title, reason_lines(row, row_above, sources)));
        row_above = Some(row);
    }

    if !summarised.is_empty() {
        // A pool's row names no node, and counts as one.
        let kinds = tally(summarised.iter().map(|row| (&row.reasons[..], row.names.len().max(1))));
        let line = format!("{kinds}; `schedlint explain` lists them all");
        table.push((title_of_others(&summarised), vec![line]));
    }

    for ExcludedRows { text, rows } in excluded.into_iter().rev() {
        let title = match rows.as_slice() {
            [only] => only.title.clone(),
            _ => title_of_others(&rows),
        };
        table.push((title, vec![text.to_string()]));
    }
    page.reasons(table);
}

/// Takes out the nodes that were never meant for the pod, under the one reason that shows it.
fn take_excluded<'a>(
    rows: &mut Vec<&'a NodeRow>,
    unschedulable: &UnschedulableText,
) -> Vec<ExcludedRows<'a>> {
    let Some(&closest) = rows.first() else { return Vec::new() };
    let has_many_nodes = unschedulable.node_count > FEW_NODES;
    if !has_many_nodes && rows.len() <= FEW_ROWS {
        return Vec::new();
    }

    let mut excluded = Vec::new();
    for Exclusion { matches, text } in EXCLUSIONS {
        // What the closest nodes fail on too is why the pod is Pending, so it is told in full.
        if closest.reasons.iter().any(matches) {
            continue;
        }
        let is_excluded = |row: &mut &NodeRow| {
            let is_pool = row.names.is_empty();
            let has_reason = row.reasons.iter().any(|reason| matches(reason) && !reason.is_slip());
            has_reason && (has_many_nodes || !is_pool)
        };
        let taken = rows.extract_if(.., is_excluded).collect_vec();
        if !taken.is_empty() {
            excluded.push(ExcludedRows { text, rows: taken });
        }
    }
    excluded
}

/// Takes out the rows that share one line at the end: those that add nothing, and those for which
/// there is no space.
fn take_summarised<'a>(
    rows: &mut Vec<&'a NodeRow>,
    unschedulable: &UnschedulableText,
) -> Vec<&'a NodeRow> {
    let has_many_nodes = unschedulable.node_count > FEW_NODES;
    let mut summarised = Vec::new();
    for row in std::mem::take(rows) {
        if has_many_nodes && rows.iter().any(|closer| repeats(row, closer)) {
            summarised.push(row);
        } else {
            rows.push(row);
        }
    }

    // A last row of its own is no longer than a line that sums it up.
    if rows.len() > MOST_ROWS + 1 {
        summarised.extend(rows.split_off(MOST_ROWS));
    }
    summarised
}

/// Whether both rows are of nodes that exist, and `row` has every rejection that `closer` has.
fn repeats(row: &NodeRow, closer: &NodeRow) -> bool {
    if row.names.is_empty() || closer.names.is_empty() {
        return false;
    }
    let row_has = |rejection| row.reasons.iter().any(|reason| reason.rejection == rejection);
    closer.reasons.iter().all(|reason| row_has(reason.rejection))
}

/// `20 other nodes, 2 other pools`.
fn title_of_others(rows: &[&NodeRow]) -> String {
    let nodes = rows.iter().map(|row| row.names.len()).sum();
    let pools = rows.iter().filter(|row| row.group.pool.is_some()).count();
    nonzero_counts(&[(nodes, "other node"), (pools, "other pool")]).join(", ")
}

/// `cpu on 40, taint on 3`, of reasons that each hold on so many nodes.
pub fn tally<'a>(groups: impl Iterator<Item = (&'a [RejectionText], usize)>) -> String {
    let mut nodes_by_kind: BTreeMap<&str, usize> = BTreeMap::new();
    for (reasons, nodes) in groups {
        for kind in reasons.iter().map(|reason| kind(reason.rejection)).unique() {
            *nodes_by_kind.entry(kind).or_default() += nodes;
        }
    }
    let most_first = nodes_by_kind.into_iter().sorted_by_key(|&(_, nodes)| Reverse(nodes));
    most_first.map(|(kind, nodes)| format!("{kind} on {nodes}")).join(", ")
}

pub fn is_selector(reason: &RejectionText) -> bool {
    matches!(reason.rejection, Rejection::Selector { .. } | Rejection::Affinity { .. })
}

fn is_volume(reason: &RejectionText) -> bool {
    matches!(reason.rejection, Rejection::VolumeAffinity { .. } | Rejection::VolumeZone { .. })
}

/// A taint that dedicates a node to other pods, rather than one that reports its condition.
pub fn is_dedication(reason: &RejectionText) -> bool {
    let Rejection::Taint(taint) = reason.rejection else { return false };
    NodeState::of_taint(&taint.key) == NodeState::InService
}

/// It comes with every cordon, and says the same.
fn is_cordon_taint(rejection: Rejection) -> bool {
    let Rejection::Taint(taint) = rejection else { return false };
    NodeState::of_taint(&taint.key) == NodeState::Cordoned
}

/// `taint`, `cpu`.
pub fn kind(rejection: Rejection) -> &'static str {
    if is_cordon_taint(rejection) { Rejection::Cordoned.kind() } else { rejection.kind() }
}

/// A row that has all of the several reasons above it refers to them, and lists only the others.
fn reason_lines(row: &NodeRow, row_above: Option<&NodeRow>, sources: &Sources) -> Vec<String> {
    // The texts are compared, since one rejection may come with different figures on each row.
    let is_among = |reason: &RejectionText, others: &[RejectionText]| {
        others.iter().any(|other| other.text == reason.text)
    };
    let reasons_above = row_above.map(|above| above.reasons.as_slice()).unwrap_or_default();
    let repeats_above = reasons_above.len() > 1
        && reasons_above.iter().all(|reason| is_among(reason, &row.reasons));

    let mut lines = Vec::new();
    for reason in row.reasons.iter().unique_by(|reason| &reason.text) {
        if !repeats_above || !is_among(reason, reasons_above) {
            lines.push(cited(reason, sources));
        }
    }

    if repeats_above {
        match lines.first_mut() {
            Some(first) => first.insert_str(0, "as above, and "),
            None => lines.push("as above".into()),
        }
    }
    lines
}
