//! Turns defects and simulation results into findings. Each rule is one file of `catalogue`, with its own docs.

mod analysis;
mod catalogue;
mod causes;
mod finding;
mod fingerprint;
mod fleet;
mod obstacles;
mod proposal;
mod rule;
mod scheduler_status;
mod testimony;

use std::cmp::Reverse;

use rayon::prelude::*;

pub use analysis::Analysis;
pub use catalogue::{RULES, unused_suppression};
pub use finding::{Absence, Cause, Finding, Fix, Reach};
pub use fingerprint::digest;
pub use obstacles::{more_nodes_note, refusal_notes};
pub use proposal::{Alteration, Proposal};
pub use rule::{Category, EXAMPLE_CLUSTER, Example, Rule, Severity};

use crate::explanation::{Mark, spelling};
use crate::validation::Defect;
use rule::Check;

pub fn find_rule(id: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.id == id)
}

/// What to tell someone who wrote an id that no rule has.
pub fn unknown_rule_hint(id: &str) -> String {
    let near = spelling::nearest(id, RULES.iter().map(|rule| rule.id));
    near.map_or("`schedlint rules` lists them".into(), |near| format!("did you mean {near}?"))
}

/// Every finding of every rule, in no promised order.
pub fn check(analysis: &Analysis<'_>) -> Vec<Finding> {
    let subjects = (0..analysis.simulation.subjects.len()).into_par_iter();
    let mut findings: Vec<Finding> = subjects.flat_map_iter(|index| check_subject(analysis, index)).collect();
    for &rule in RULES {
        match rule.check {
            Check::Input(check) => findings.extend(check(analysis)),
            Check::Defect(kind) => {
                for (meta, defects) in &analysis.project.defects {
                    let own = defects.iter().filter(|defect| defect.kind == kind);
                    findings.extend(own.map(|defect| Finding {
                        subject: Some(meta.id),
                        object: meta.span,
                        ..of_defect(rule, defect)
                    }));
                }
            }
            Check::Outcome(_) | Check::Template(_) | Check::Elsewhere => {}
        }
    }
    causes::name_causes(analysis, &mut findings);
    findings
}

fn check_subject(analysis: &Analysis<'_>, index: usize) -> Vec<Finding> {
    let case = analysis.case(index);
    if !case.subject.is_reported() {
        return Vec::new();
    }
    let is_linted = case.is_linted();
    let findings = RULES.iter().flat_map(|rule| match rule.check {
        Check::Outcome(check) => check(&case).into_iter().collect(),
        Check::Template(check) if is_linted => check(&case),
        _ => Vec::new(),
    });
    let mut findings: Vec<Finding> = findings.collect();
    account_for_pending_pods(&case, &mut findings);
    findings
}

/// Sees to it that each Pending pod of a dump is counted by one finding, and by no more.
fn account_for_pending_pods(case: &analysis::Case<'_>, findings: &mut Vec<Finding>) {
    let mut left = case.pending_pods().count();
    // A refusal or a preemption speaks for whichever pods no other finding claims.
    let (general, specific): (Vec<_>, Vec<_>) = findings
        .iter_mut()
        .filter(|finding| finding.cause.as_ref().is_some_and(|cause| cause.absence == Absence::Pending))
        .partition(|finding| finding.refusal.is_some() || finding.severity == Severity::Warning);
    for finding in specific.into_iter().chain(general) {
        finding.cause = finding.cause.take().map(|cause| Cause { pods: cause.pods.min(left), ..cause });
        finding.cause.take_if(|cause| cause.pods == 0);
        left -= finding.cause.as_ref().map_or(0, |cause| cause.pods);
    }
    findings.extend(catalogue::unexplained_pending::the_rest(case, left));
}

fn of_defect(rule: &'static Rule, defect: &Defect) -> Finding {
    let mut finding = Finding::new(rule, &defect.message).mark(defect.span, &defect.label).help(&defect.help);
    finding.marks.extend(defect.related.iter().map(|(span, text)| Mark::new(*span, text)));
    Finding { repair: defect.repair.clone(), is_quotable: false, ..finding }
}

/// Each definition of a workload is judged with the same live pods, and so says the same about them.
pub fn drop_repeats(findings: &mut Vec<Finding>) {
    let mut seen = rustc_hash::FxHashSet::default();
    findings.retain(|each| seen.insert((each.rule.id, each.place(), each.message.clone())));
}

/// Puts findings in reading order, and folds each cause into the finding that it explains.
pub fn arrange(findings: &mut [Finding]) {
    let rule_order = |finding: &Finding| RULES.iter().position(|rule| rule.id == finding.rule.id);
    findings.sort_by_cached_key(|each| {
        (!each.is_pending_now, Reverse(each.severity), each.object, each.place(), rule_order(each))
    });
    let mut unchecked = findings.iter_mut().enumerate().filter(|(_, each)| each.category == Category::Unchecked);
    if let Some((first, _)) = unchecked.next() {
        for (_, finding) in unchecked {
            finding.part_of = Some(first);
        }
    }
    let mut by_object: rustc_hash::FxHashMap<_, Vec<usize>> = Default::default();
    for (index, finding) in findings
        .iter()
        .enumerate()
        .filter(|(_, finding)| finding.subject.is_some() && finding.category != Category::Unchecked)
    {
        by_object.entry(finding.object).or_default().push(index);
    }
    for mut group in by_object.into_values() {
        group.sort_by_key(|&index| {
            (findings[index].refusal.is_none(), Reverse(findings[index].severity), rule_order(&findings[index]))
        });
        for (position, &index) in group.iter().enumerate() {
            let hosts = group[..position].iter().copied().filter(|&host| findings[host].part_of.is_none());
            findings[index].part_of = hosts.into_iter().find(|&host| findings[host].covers(&findings[index]));
        }
    }
}
