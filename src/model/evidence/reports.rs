//! What objects of any kind say of themselves: failing conditions, and where their pods should run.

use crate::model::affinity::NodeAffinity;
use crate::model::condition::{Condition, Timestamp, message};
use crate::model::event::find_refusal_of_pod;
use crate::model::meta::Owner;
use crate::model::selector::{NodeTerm, Requirement};
use crate::model::spanned::{Name, Spanned, name};
use crate::source::Span;
use crate::yaml::syntax::Value;

/// An operator's resource keeps its pods' fields within a few levels of `spec`.
const DEEPEST_RULE: usize = 5;

/// A failing condition of an object, or the latest Warning Event about it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Report {
    /// A condition is removed once it stops holding. An Event lingers, so it ranks lower.
    pub is_condition: bool,
    pub time: Option<Timestamp>,
    pub reason: Name,
    pub words: String,
    pub span: Span,
    pub owner: Option<(Name, Name)>,
}

impl Report {
    pub(super) fn of_conditions(root: Value<'_>, owner: Option<Owner>) -> Option<Report> {
        let failing = Condition::read_all(root.get("status"), is_failing);
        // Summaries such as Ready repeat, in fewer words, what another condition says.
        let condition =
            failing.into_iter().rev().max_by_key(|condition| condition.message.len())?;
        if condition.message.is_empty() {
            return None;
        }
        Some(Report {
            is_condition: true,
            time: condition.since,
            reason: condition.reason,
            words: condition.to_string(),
            span: condition.span,
            owner: owner.map(|owner| (owner.kind, owner.name)),
        })
    }

    /// A controller without conditions may keep the API server's refusal anywhere in its status.
    pub(super) fn of_refusal(root: Value<'_>, owner: Option<Owner>) -> Option<Report> {
        let (words, span) = find_refusal(root.get("status"), DEEPEST_RULE)?;
        Some(Report {
            is_condition: true,
            time: None,
            reason: Name::default(),
            words,
            span,
            owner: owner.map(|owner| (owner.kind, owner.name)),
        })
    }
}

/// Only the refusal is kept, since the text around it may be anything.
fn find_refusal(value: Value<'_>, depth: usize) -> Option<(String, Span)> {
    if [" is forbidden: ", " is invalid: "].iter().any(|verdict| value.text().contains(verdict)) {
        // It may stand in a Status that was written out as JSON.
        let text = message(value).replace("\\\"", "\"");
        let (_, refusal) = find_refusal_of_pod(&text)?;
        let refusal = refusal.split("\",\"").next()?;
        return Some((refusal.to_owned(), value.span()));
    }
    // Conditions that were not read no longer hold.
    let fields = value.entries().filter(|entry| entry.name() != "conditions");
    let mut children = fields.map(|entry| entry.value).chain(value.items());
    children.find_map(|child| find_refusal(child, depth.checked_sub(1)?))
}

/// Each controller names its own conditions, whose names tell which status is the healthy one.
fn is_failing(kind: &str, status: &str) -> bool {
    const GOOD: [&str; 10] = [
        "Ready",
        "Available",
        "Admitted",
        "Reserved",
        "Launched",
        "Registered",
        "Scheduled",
        "Healthy",
        "Succeeded",
        "Provisioned",
    ];
    const BAD: [&str; 5] = ["Failed", "Failure", "Degraded", "Error", "Unschedulable"];
    match status {
        "False" => GOOD.iter().any(|ending| kind.ends_with(ending)),
        "True" => BAD.iter().any(|ending| kind.ends_with(ending)),
        _ => false,
    }
}

/// A node selector or required node affinity, found in a resource of a kind that we do not know.
#[derive(Clone, Debug)]
pub struct OwnerRule {
    /// The field that holds it, such as `driver`. `None` if it is for all the resource's pods.
    pub group: Option<Name>,
    pub span: Span,
    pub is_affinity: bool,
    /// ORed.
    pub terms: Vec<Spanned<NodeTerm>>,
}

impl OwnerRule {
    pub(super) fn find_all(spec: Value<'_>) -> Vec<OwnerRule> {
        let mut rules = Vec::new();
        OwnerRule::find(spec, None, DEEPEST_RULE, &mut rules);
        rules
    }

    fn find(map: Value<'_>, group: Option<Name>, depth: usize, rules: &mut Vec<OwnerRule>) {
        for entry in map.entries() {
            let span = entry.key.span();
            match entry.name() {
                // Some resources hold a label selector under this name, which is for nodes alone.
                "nodeSelector" if !entry.value.get("matchLabels").is_set() => {
                    let requirements = Requirement::read_map(entry.value);
                    let is_plain = entry.value.entries().all(|pair| pair.value.as_str().is_some());
                    if is_plain && !requirements.is_empty() {
                        let terms = vec![Spanned::new(NodeTerm { requirements }, span)];
                        rules.push(OwnerRule { group, span, is_affinity: false, terms });
                    }
                }
                "nodeAffinity" => {
                    let terms = NodeAffinity::read(entry.value).required_terms().to_vec();
                    if !terms.is_empty() {
                        rules.push(OwnerRule { group, span, is_affinity: true, terms });
                    }
                }
                _ if depth == 0 => {}
                "affinity" | "spec" | "template" | "podTemplate" | "pod" | "podSpec" => {
                    OwnerRule::find(entry.value, group, depth - 1, rules);
                }
                _ => OwnerRule::find(entry.value, Some(name(entry.key)), depth - 1, rules),
            }
        }
    }
}
