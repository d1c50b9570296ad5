//! Which findings are shown, in what order, and inside which others.

use std::cmp::Reverse;

use super::catalogue::RULES;
use super::finding::Finding;
use super::identity::{Category, Evidence, Severity};

/// Each definition of a workload is judged with the same live pods, and so says the same about
/// them.
pub fn drop_repeats(findings: &mut Vec<Finding>) {
    let mut seen = rustc_hash::FxHashSet::default();
    findings
        .retain(|finding| seen.insert((finding.rule.id, finding.place(), finding.message.clone())));
}

/// Puts findings in reading order, and folds each cause into the finding that it explains.
pub fn arrange(findings: &mut [Finding]) {
    findings.sort_by_cached_key(|finding| {
        // What a dump shows to have happened comes before what is only foreseen.
        let has_happened =
            finding.rule.traits.evidence == Evidence::Status && finding.severity > Severity::Note;
        let urgency = Reverse((
            finding.is_pending_now,
            has_happened && !finding.is_pending_now,
            finding.severity,
        ));
        (
            urgency,
            finding.category == Category::Unchecked,
            finding.object,
            finding.place(),
            rule_order(finding),
        )
    });
    fold_unchecked(findings);
    fold_causes(findings);
}

/// After some have been taken out, which moves those that others are a part of.
pub fn rearrange(findings: &mut [Finding]) {
    for finding in findings.iter_mut() {
        finding.part_of = None;
    }
    arrange(findings);
}

/// One line of a template may print many unknown fields.
pub fn fold_same_line(findings: &mut [Finding]) {
    let mut firsts = rustc_hash::FxHashMap::default();
    for (index, finding) in findings.iter_mut().enumerate() {
        let is_traced = finding.first_place.is_some_and(|place| place != finding.place());
        if finding.category == Category::Invalid && is_traced && finding.part_of.is_none() {
            let key = (finding.rule.id, finding.object, finding.place());
            let first = *firsts.entry(key).or_insert(index);
            finding.part_of = Some(first).filter(|&first| first != index);
        }
    }
}

fn rule_order(finding: &Finding) -> Option<usize> {
    RULES.iter().position(|rule| rule.id == finding.rule.id)
}

/// Makes every finding about something unchecked a part of the first.
fn fold_unchecked(findings: &mut [Finding]) {
    let mut first = None;
    for (index, finding) in findings.iter_mut().enumerate() {
        if finding.category != Category::Unchecked {
            continue;
        }
        match first {
            None => first = Some(index),
            Some(_) => finding.part_of = first,
        }
    }
}

/// Makes each finding a part of the first one about the same object that covers it.
fn fold_causes(findings: &mut [Finding]) {
    let mut by_object: rustc_hash::FxHashMap<_, Vec<usize>> = Default::default();
    for (index, finding) in findings.iter().enumerate() {
        if finding.subject.is_some() && finding.category != Category::Unchecked {
            by_object.entry(finding.object).or_default().push(index);
        }
    }

    for mut group in by_object.into_values() {
        group.sort_by_key(|&index| {
            let finding = &findings[index];
            (finding.unschedulable.is_none(), Reverse(finding.severity), rule_order(finding))
        });
        for (position, &index) in group.iter().enumerate() {
            findings[index].part_of = group[..position].iter().copied().find(|&earlier| {
                findings[earlier].part_of.is_none() && findings[earlier].covers(&findings[index])
            });
        }
    }
}
