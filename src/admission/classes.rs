//! The admission plugins that copy settings from another object: Priority, RuntimeClass and
//! PodNodeSelector.

use itertools::Itertools;

use super::AdmissionError;
use super::doubt::Doubt;
use crate::model::{AmountSource, Inventory, Name, PodSpec, Requirement, Spanned, Word};
use crate::source::Span;

const BUILT_IN_PRIORITIES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];
/// The API server lets no other PriorityClass have a name that starts so.
const RESERVED_PREFIX: &str = "system-";

/// The Priority plugin: fills in `priority` and `preemptionPolicy` from the pod's class.
pub fn apply_priority(
    spec: &mut PodSpec,
    inventory: &Inventory,
    doubts: &mut Vec<Doubt>,
) -> Result<(), AdmissionError> {
    let class = match spec.priority_class {
        Some(name) => inventory.priority_classes.get(&name.item),
        // Of several default classes the API server takes the lowest.
        None => inventory
            .priority_classes
            .values()
            .filter(|class| class.is_default)
            .min_by_key(|class| class.value),
    };
    let built_in = BUILT_IN_PRIORITIES
        .iter()
        .find(|(known, _)| spec.priority_class.is_some_and(|name| name.item == *known));

    let value = if let Some(class) = class {
        Spanned::new(class.value, class.meta.name_span)
    } else if let Some(&(_, value)) = built_in {
        Spanned::unwritten(value)
    } else if let Some(name) = spec.priority_class {
        if name.starts_with(RESERVED_PREFIX) {
            return Err(reserved_name(name));
        }
        let known = inventory.priority_classes.keys();
        return absent_class("PriorityClass", name, known, inventory, doubts);
    } else if inventory.shows_all("PriorityClass") {
        Spanned::unwritten(0)
    } else {
        // A default class that was not dumped could explain whatever the pod states.
        return Ok(());
    };
    let policy = if class.is_some_and(|class| class.never_preempts) {
        "Never"
    } else {
        "PreemptLowerPriority"
    };

    let conflict = |field: &str, span: Span| AdmissionError {
        message: format!("{field} differs from what its PriorityClass gives ({value}, {policy})"),
        labels: vec![(span, "set by admission, not by the pod".into())],
        help: format!("remove {field} and name a PriorityClass in priorityClassName"),
    };
    if let Some(stated) = spec.priority
        && stated != value
    {
        return Err(conflict("priority", stated.span));
    }
    if let Some(stated) = spec.preemption_policy
        && stated.item != policy
    {
        return Err(conflict("preemptionPolicy", stated.span));
    }

    spec.priority = Some(value);
    spec.preemption_policy = Some(Word::unwritten(policy.into()));
    spec.priority_class =
        spec.priority_class.or(class.map(|class| Word::unwritten(class.meta.id.name)));
    Ok(())
}

fn reserved_name(name: Word) -> AdmissionError {
    let built_in = BUILT_IN_PRIORITIES.iter().map(|(name, _)| name).join(" or ");
    AdmissionError {
        message: format!("PriorityClass {name} cannot exist: {RESERVED_PREFIX} is reserved"),
        labels: vec![(name.span, "no such PriorityClass".into())],
        help: format!("write {built_in}"),
    }
}

/// The RuntimeClass plugin: copies the class's overhead, tolerations and node selector.
pub fn apply_runtime(
    spec: &mut PodSpec,
    inventory: &Inventory,
    doubts: &mut Vec<Doubt>,
) -> Result<(), AdmissionError> {
    let class = spec.runtime_class.and_then(|name| inventory.runtime_classes.get(&name.item));
    if class.is_none()
        && let Some(name) = spec.runtime_class
    {
        let known = inventory.runtime_classes.keys();
        return absent_class("RuntimeClass", name, known, inventory, doubts);
    }
    if let Some(stated) = spec.overhead.iter().next()
        && class.is_none_or(|class| class.overhead != spec.overhead)
    {
        return Err(AdmissionError {
            message: "overhead differs from what its RuntimeClass gives".into(),
            labels: vec![(stated.quantity.span, "set by admission, not by the pod".into())],
            help: "remove overhead; it is copied from the RuntimeClass".into(),
        });
    }

    let Some(class) = class else { return Ok(()) };
    spec.overhead.fill_from(&class.overhead, AmountSource::RuntimeClass(class.meta.id.name));
    spec.tolerations.extend(class.tolerations.iter().copied());
    merge_node_selector(spec, &class.node_selector, &class.meta.id.phrase())
}

/// `annotation` is a namespace's `key=value,key=value`.
pub fn apply_namespace_selector(
    spec: &mut PodSpec,
    annotation: Word,
    source: &str,
) -> Result<(), AdmissionError> {
    merge_node_selector(spec, &Requirement::parse_pairs(annotation), source)
}

fn merge_node_selector(
    spec: &mut PodSpec,
    added: &[Spanned<Requirement>],
    source: &str,
) -> Result<(), AdmissionError> {
    for entry in added {
        let Some(stated) = spec.node_selector.iter().find(|stated| stated.key == entry.key) else {
            spec.node_selector.push(entry.clone());
            continue;
        };
        if stated != entry && !stated.is_unknown {
            return Err(AdmissionError {
                message: format!("nodeSelector wants {stated}, but {source} sets {entry}"),
                labels: vec![
                    (stated.span, "the pod's own value".into()),
                    (entry.span, format!("set by {source}")),
                ],
                help: format!(
                    "remove {} from the nodeSelector, or give it the same value",
                    stated.key
                ),
            });
        }
    }
    Ok(())
}

/// A class that the input lacks is an error only if the input shows all of its kind.
fn absent_class<'a>(
    kind: &'static str,
    name: Word,
    known: impl Iterator<Item = &'a Name>,
    inventory: &Inventory,
    doubts: &mut Vec<Doubt>,
) -> Result<(), AdmissionError> {
    if !inventory.shows_all(kind) {
        doubts.push(Doubt::Undumped(kind, name.span));
        return Ok(());
    }
    let known = known.into_iter().join(", ");
    Err(AdmissionError {
        message: format!("{kind} {name} does not exist"),
        labels: vec![(name.span, format!("no such {kind}"))],
        help: if known.is_empty() {
            format!("create the {kind}")
        } else {
            format!("create it, or use one of: {known}")
        },
    })
}
