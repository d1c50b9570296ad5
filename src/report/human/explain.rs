//! One subject in full.

use itertools::Itertools;

use super::check::fixes;
use super::excerpt::excerpt;
use super::node_table::{cited, quoted_marks, two_columns};
use super::ranking::ranking;
use crate::explanation::Mark;
use crate::explanation::text::count;
use crate::report::page::{BOLD, DIM, GOOD, Page, severity_style};
use crate::report::{Answer, doubts};
use crate::rules::{Fix, Severity, refusal_notes};
use crate::simulation::{Explanation, NodeExplanation};
use crate::source::Sources;

pub fn verdict_line(explanation: &Explanation) -> String {
    let (name, nodes) = (explanation.id.phrase(), count(explanation.nodes.len(), "node"));
    let fitting = explanation.nodes.iter().filter(|node| node.reasons.is_empty()).count();
    match (Answer::of_explain(explanation), explanation.runs_on, explanation.preempts_on) {
        (_, Some(node), _) => format!("{name} runs on {node}; placed again, it would fit on {fitting} of {nodes}"),
        (Answer::Pending, ..) if explanation.denial.is_some() => {
            format!("{name} is pending: admission refuses its pod")
        }
        (Answer::Pending, ..) if !explanation.pod.spec.gates.is_empty() => {
            format!("{name} is pending: it waits on a scheduling gate")
        }
        (Answer::Pending, ..) if explanation.pod.spec.node_name.is_some() => {
            format!("{name} cannot start: nodeName skips the scheduler, and no node of that name admits it")
        }
        (Answer::Pending, _, Some(node)) => format!("{name} is pending: it fits only by preemption, on {node}"),
        (Answer::Pending, ..) if explanation.nodes.is_empty() => format!("{name} is pending: it fits no node"),
        (Answer::Pending, ..) => format!("{name} is pending: it fits none of {nodes}"),
        (Answer::Unknown, ..) if explanation.nodes.is_empty() => format!("{name} is unknown"),
        (Answer::Unknown, ..) => format!("{name} is unknown: {fitting} of {nodes} pass the checks that apply"),
        (Answer::Fits, ..) => format!("{name} fits on {fitting} of {nodes}"),
    }
}

pub fn explain(page: &mut Page, explanation: &Explanation, checked: &[Fix], sources: &Sources) {
    let style = match Answer::of_explain(explanation) {
        Answer::Fits => GOOD,
        Answer::Pending => severity_style(Severity::Error),
        Answer::Unknown => severity_style(Severity::Warning),
    };
    page.line(&[(style, &verdict_line(explanation))]);
    if let Some((placed, wanted)) = explanation.shortfall {
        page.labelled(BOLD, "replicas", &format!("{placed} of {wanted} fit; this is the next one"));
    }
    explanation.doubts.iter().map(doubts::describe).unique().for_each(|why| page.labelled(BOLD, "unknown", &why));
    if let Some(denial) = &explanation.denial {
        let marks = denial
            .labels
            .iter()
            .filter(|(span, _)| span.is_written())
            .map(|(span, text)| Mark::new(*span, text))
            .collect_vec();
        excerpt(page, &marks.iter().collect_vec(), sources, style);
        page.labelled(BOLD, "refused", &denial.message);
        page.help(&denial.help);
    }
    if let Some(refusal) = &explanation.refusal {
        excerpt(page, &quoted_marks(&refusal.marks(), Some(refusal)), sources, style);
    }
    page.blank();
    ranking(page, explanation);
    refusing_nodes(page, explanation, sources);
    page.blank();
    if let Some(refusal) = &explanation.refusal {
        let advice = refusal.advice().into_iter().filter(|help| checked.iter().all(|fix| fix.title != *help));
        advice.for_each(|help| page.help(&help));
        fixes(page, checked);
        refusal_notes(refusal).iter().for_each(|note| page.labelled(DIM, "note", note));
    }
    page.blank();
}

/// Every node by name, nearest miss first. Only nodes whose reasons read the same share a row.
fn refusing_nodes(page: &mut Page, explanation: &Explanation, sources: &Sources) {
    let general = explanation.refusal.iter().flat_map(|refusal| &refusal.everywhere).collect_vec();
    general.iter().for_each(|reason| page.labelled(BOLD, "on every node", &cited(reason, sources)));
    let own_reasons = |node: &NodeExplanation| {
        let own = node.reasons.iter().filter(|reason| general.iter().all(|each| each.rejection != reason.rejection));
        own.cloned().collect_vec()
    };
    let refusing =
        explanation.nodes.iter().map(|node| (node, own_reasons(node))).filter(|(_, reasons)| !reasons.is_empty());
    let groups = refusing.into_group_map_by(|(node, reasons)| {
        (reasons.iter().map(|reason| reason.text.clone()).collect_vec(), node.victims.clone())
    });
    let groups = groups
        .into_values()
        .sorted_by_key(|group| (group[0].1.iter().map(|reason| reason.distance).sum::<u32>(), group[0].0.node.name()));
    let table = groups.map(|group| {
        let (first, reasons) = &group[0];
        let victims = first.victims.iter().map(|victim| victim.qualified_name()).join(", ");
        let preemption = (!victims.is_empty()).then(|| format!("preemption would make room, by evicting {victims}"));
        let pool = first.node.pool_name.filter(|&pool| group.iter().all(|(each, _)| each.node.pool_name == Some(pool)));
        let pool = pool.map(|pool| format!("pool {pool}, {}: ", count(group.len(), "node"))).unwrap_or_default();
        let title = format!("{pool}{}", group.iter().map(|(each, _)| each.node.name()).join(", "));
        (title, reasons.iter().map(|reason| cited(reason, sources)).chain(preemption).collect())
    });
    let of_pools = explanation.refusal.iter().flat_map(|refusal| &refusal.rows).filter(|row| row.names.is_empty());
    let of_pools =
        of_pools.map(|row| (row.title.clone(), row.reasons.iter().map(|reason| cited(reason, sources)).collect()));
    two_columns(page, &table.chain(of_pools).collect_vec());
}
