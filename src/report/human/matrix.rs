//! Workloads by node groups, as a grid.

use itertools::Itertools;

use crate::report::doubts;
use crate::report::page::{BOLD, DIM, GOOD, PLAIN, Page};
use crate::simulation::{Matrix, Subject};

/// More columns than this cannot be read across, so further groups go into another grid below.
const COLUMNS_PER_GRID: usize = 5;

pub fn matrix(page: &mut Page, matrix: &Matrix, subjects: &[Subject]) {
    for columns in (0..matrix.columns.len()).collect_vec().chunks(COLUMNS_PER_GRID) {
        let titles = columns.iter().map(|&column| matrix.columns[column].title.clone());
        let rows = matrix.rows.iter().map(|row| {
            let cells = columns.iter().map(|&column| {
                let (cell, size) = (&row.cells[column], matrix.columns[column].names.len().max(1));
                let why = cell.rejections.iter().map(|rejection| rejection.kind()).unique().join(", ");
                let unsure = if row.doubts.is_empty() { "" } else { "?" };
                match cell.feasible {
                    0 => (PLAIN, format!("no: {why}")),
                    all if all == size => (GOOD, format!("yes{unsure}")),
                    some => (GOOD, format!("{some} of {size}{unsure}: {why}")),
                }
            });
            [(BOLD, subjects[row.subject].id.phrase())].into_iter().chain(cells).collect()
        });
        page.grid(&["WORKLOAD".to_string()].into_iter().chain(titles).collect_vec(), &rows.collect_vec());
        page.blank();
    }
    for why in matrix.rows.iter().flat_map(|row| &row.doubts).map(doubts::describe).unique() {
        page.labelled(DIM, "?", &why);
    }
    page.line(&[(DIM, "Each cell judges one pod alone. `schedlint explain --for NAME` gives the reasons in full.")]);
}
