//! The parts that every finding about pods that cannot run has in common.

use super::analysis::Case;
use super::finding::Finding;
use super::rule::Severity;
use super::scheduler_status;
use crate::explanation::{Mark, MoreNodes, Refusal};
use crate::simulation::{Downgrade, Obstacle};

/// Adds the places, the reasons and the advice.
pub fn with_obstacle(mut finding: Finding, obstacle: &Obstacle, case: &Case<'_>) -> Finding {
    finding.shortfall = case.outcome.shortfall();
    match obstacle {
        Obstacle::Refused(refusal) => with_refusal(finding, refusal, case),
        Obstacle::Denied(denial) => {
            let marked = denial.labels.iter().fold(finding, |finding, (span, text)| finding.mark(*span, text));
            with_a_place(marked, case).help(&denial.help)
        }
        Obstacle::Gated(_) | Obstacle::Unexplained { .. } => with_a_place(finding, case),
    }
}

pub fn with_refusal(mut finding: Finding, refusal: &Refusal, case: &Case<'_>) -> Finding {
    finding.shortfall = case.outcome.shortfall();
    finding.marks.extend(refusal.marks());
    finding.help.extend(refusal.advice());
    finding.notes.extend(refusal_notes(refusal));
    finding.refusal = Some(Box::new(refusal.clone()));
    let own = refusal.pod.object.as_ref().map_or(case.subject.meta().span, |object| object.meta.span);
    // The primary place is in what the user can edit, even when the cause lies with a node or a class.
    match finding.marks.iter().position(|mark| own.contains(mark.span)) {
        Some(position) => finding.marks[..=position].rotate_right(1),
        None => finding.marks.insert(0, Mark::new(refusal.pod.name_span, "no node takes this")),
    }
    finding
}

fn with_a_place(mut finding: Finding, case: &Case<'_>) -> Finding {
    let meta = case.subject.meta();
    if finding.marks.first().is_none_or(|mark| !meta.span.contains(mark.span)) {
        finding.marks.insert(0, Mark::new(meta.name_span, ""));
    }
    finding
}

/// Lowers an error to a warning, and says why, when the trouble may not come about.
pub fn downgrade(finding: Finding, case: &Case<'_>) -> Finding {
    let why = match case.outcome.downgrade {
        None => return finding,
        Some(Downgrade::Order) => {
            "this depends on the order of applying or on the scheduler's tie-breaks: another order fits".into()
        }
        Some(Downgrade::PendingCompetitor(pod)) => {
            format!("this is a race: the Pending pod {pod} will probably take the room that an old pod frees")
        }
        Some(Downgrade::Autoscaler(name)) => {
            format!(
                "{name} is at work here and one more node would take the next pod; describe the pools to have this checked"
            )
        }
    };
    finding.note(why).with_severity(Severity::Warning)
}

pub fn more_nodes_note(refusal: &Refusal) -> String {
    match &refusal.more_nodes {
        _ if !refusal.full_pools.is_empty() => {
            format!("more nodes would help, but {}", refusal.full_pools.join(", and "))
        }
        _ if !refusal.everywhere.is_empty() => "this is not about any node, so more nodes would not help".into(),
        MoreNodes::Like(node) => format!("more nodes would help: another like {node} would take the pod"),
        MoreNodes::NotOfTheseKinds if refusal.node_count == 0 && refusal.rows.is_empty() => {
            "there are no nodes at all".into()
        }
        MoreNodes::NotOfTheseKinds => "more nodes like these would not help".into(),
        MoreNodes::Never => "more nodes would not help: each pod is tied to its node".into(),
    }
}

/// Whether more nodes would help, what the scheduler would say, and where the real one said otherwise.
pub fn refusal_notes(refusal: &Refusal) -> Vec<String> {
    let predicted = refusal.scheduler_message.as_deref();
    let recorded = refusal.pod.scheduler_message();
    let mut notes = vec![more_nodes_note(refusal)];
    notes.extend(predicted.map(|message| format!("the scheduler's message: {message}")));
    if let Some((predicted, recorded)) =
        predicted.zip(recorded).filter(|(ours, theirs)| !scheduler_status::agree(ours, theirs))
    {
        let (quoted, advice) = (
            scheduler_status::without_suffix(recorded),
            scheduler_status::what_may_be_lacking(recorded, Some(predicted)),
        );
        notes.push(format!("the pod's own status disagrees: \"{quoted}\" {advice}"));
    }
    notes
}
