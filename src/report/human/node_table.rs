//! The table of nodes and why each refuses the pod.

use itertools::Itertools;

use crate::explanation::text::count;
use crate::explanation::{Mark, Reason, Refusal, Row};
use crate::report::page::{BOLD, DIM, PLAIN, Page, padded, width};
use crate::source::Sources;

const MOST_ROWS: usize = 5;
const WIDEST_TITLE: usize = 44;
const MOST_EXCERPTS: usize = 4;

/// The marks worth quoting. Those on the nodes' side are cited in the table instead.
pub fn quoted_marks<'a>(marks: &'a [Mark], refusal: Option<&Refusal>) -> Vec<&'a Mark> {
    let nodes = refusal.iter().flat_map(|refusal| &refusal.rows).flat_map(|row| &row.places).collect_vec();
    let is_on_a_node = |mark: &Mark| nodes.iter().any(|place| place.contains(mark.span));
    marks
        .iter()
        .enumerate()
        .filter(|&(index, mark)| index == 0 || !is_on_a_node(mark))
        .map(|(_, mark)| mark)
        .take(MOST_EXCERPTS)
        .collect()
}

pub fn cited(reason: &Reason, sources: &Sources) -> String {
    match reason.evidence {
        Some(span) => format!("{} ({}:{})", reason.text, sources.name(span.file), sources.locate(span).line),
        None => reason.text.clone(),
    }
}

pub fn node_table(page: &mut Page, refusal: &Refusal, sources: &Sources) {
    for reason in &refusal.everywhere {
        page.labelled(BOLD, "on every node", &cited(reason, sources));
    }
    // A last row of its own is no longer than a line that sums it up.
    let (shown, rest) =
        refusal.rows.split_at(if refusal.rows.len() > MOST_ROWS + 1 { MOST_ROWS } else { refusal.rows.len() });
    let is_clear_winner = shown.get(1).is_some_and(|second| shown[0].distance() < second.distance());
    let mut table = Vec::new();
    for (index, row) in shown.iter().enumerate() {
        let title = if index == 0 && is_clear_winner { format!("{} (closest)", row.title) } else { row.title.clone() };
        table.push((title, reasons(row, index.checked_sub(1).map(|above| &shown[above]), sources)));
    }
    if !rest.is_empty() {
        let tallies = rest.iter().flat_map(|row| {
            row.reasons.iter().map(|reason| reason.rejection.kind()).unique().map(|kind| (kind, row.names.len()))
        });
        let tallies = tallies
            .into_grouping_map()
            .sum()
            .into_iter()
            .sorted_by_key(|&(kind, nodes)| (std::cmp::Reverse(nodes), kind));
        let summed = tallies.map(|(kind, nodes)| format!("{kind} on {nodes}")).join(", ");
        let others = count(rest.iter().map(|row| row.names.len()).sum(), "other node");
        table.push((others, vec![format!("{summed}; `schedlint explain` lists them all")]));
    }
    two_columns(page, &table);
}

fn reasons(row: &Row, above: Option<&Row>, sources: &Sources) -> Vec<String> {
    let says = |row: &Row, reason: &Reason| row.reasons.iter().any(|own| own.text == reason.text);
    let Some(above) =
        above.filter(|above| above.reasons.len() > 1 && above.reasons.iter().all(|reason| says(row, reason)))
    else {
        return row.reasons.iter().map(|reason| cited(reason, sources)).collect();
    };
    let mut further = row.reasons.iter().filter(|reason| !says(above, reason)).map(|reason| cited(reason, sources));
    let first = further.next().map_or("as above".into(), |first| format!("as above, and {first}"));
    [first].into_iter().chain(further).collect()
}

pub fn two_columns(page: &mut Page, table: &[(String, Vec<String>)]) {
    if table.is_empty() {
        return;
    }
    let column = table
        .iter()
        .map(|(title, _)| width(title))
        .filter(|&width| width <= WIDEST_TITLE)
        .max()
        .unwrap_or(0)
        .max("NODES".len());
    let cell = |title: &str| format!("  {}  ", padded(title, column));
    page.line(&[(DIM, &cell("NODES")), (DIM, "WHY NOT")]);
    for (title, reasons) in table {
        let has_own_line = width(title) > column;
        if has_own_line {
            page.hanging((PLAIN, "  "), (BOLD, title));
        }
        for (index, reason) in reasons.iter().enumerate() {
            page.hanging((BOLD, &cell(if index == 0 && !has_own_line { title } else { "" })), (PLAIN, reason));
        }
    }
}
