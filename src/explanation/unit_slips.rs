//! Requests and limits whose unit cannot have been meant.

use std::sync::Arc;

use super::text;
use crate::model::{Amount, AmountSource, Name, Node, PodSpec, Quantity, format_amount};
use crate::source::{Sources, Span};

/// No container runs in less, and nobody writes so little on purpose.
const FEWEST_BYTES: i64 = 100_000;
/// Round numbers from here up are millicores without their `m`, unless a node really is that large.
const MOST_CORES: i64 = 100;

pub struct UnitSlip {
    pub resource: Name,
    pub span: Span,
    pub written: String,
    /// What that comes to, in words.
    pub actual: String,
    pub meant: String,
}

pub fn unit_slips(spec: &PodSpec, nodes: &[Arc<Node>], sources: &Sources) -> Vec<UnitSlip> {
    let all = spec.containers.iter().map(|container| &container.resources).chain([&spec.resources]);
    let amounts =
        all.flat_map(|resources| resources.requests.iter().chain(resources.limits.iter()));
    let written = amounts.filter(|amount| {
        amount.source == AmountSource::Written && amount.quantity.span.is_written()
    });
    written.filter_map(|amount| slip_in(amount, nodes, sources)).collect()
}

fn slip_in(amount: &Amount, nodes: &[Arc<Node>], sources: &Sources) -> Option<UnitSlip> {
    let resource = amount.resource;
    let quantity = amount.quantity.item;
    let span = amount.quantity.span;
    let units = quantity.units();
    let is_tiny = matches!(resource.as_str(), "memory" | "ephemeral-storage")
        && quantity > Quantity::ZERO
        && units < FEWEST_BYTES;
    let is_huge = resource == "cpu" && units >= MOST_CORES && (units % 50 == 0 || units > 1000);
    if !is_tiny && !is_huge {
        return None;
    }
    if is_huge && nodes.iter().any(|node| node.allocatable.get(resource) >= Some(quantity)) {
        return None;
    }

    let raw = sources.text(span);
    let written = raw.trim_matches(['"', '\'', ' ']);
    let number = written.trim_end_matches(char::is_alphabetic);
    let (actual, meant) = match &written[number.len()..] {
        _ if is_huge => (format!("{} cores", format_amount("cpu", quantity)), format!("{number}m")),
        "m" if units == 1 => {
            (format!("{} of a byte", quantity.millis() as f64 / 1000.0), format!("{number}Mi"))
        }
        "" if units < 64 => (text::count(units as usize, "byte"), format!("{number}Gi")),
        "m" | "" => (text::count(units as usize, "byte"), format!("{number}Mi")),
        _ => return None,
    };
    Some(UnitSlip { resource, span, written: written.into(), actual, meant })
}
