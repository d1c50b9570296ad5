//! What the summary says under `--base`.

use crate::driver::Comparison;
use crate::explanation::text::{count, list};

pub fn comparison_remarks(comparison: &Comparison) -> Vec<String> {
    let Comparison { revision, mended, pruned, failure, .. } = comparison;
    if let Some(failure) = failure {
        return vec![format!("{revision} could not be checked, so everything counts as new: {failure}")];
    }
    let mut remarks = vec![format!(
        "compared with {revision}: this change mends {}, and leaves {} as before",
        count(*mended, "finding"),
        comparison.existing_count()
    )];
    if !pruned.is_empty() {
        remarks.push(format!(
            "the change deletes {}, whose room was given back; this assumes pruning, which plain kubectl apply does not do",
            list(pruned, 3)
        ));
    }
    remarks
}
