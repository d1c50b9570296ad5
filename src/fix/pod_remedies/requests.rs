//! The edits that might get a pod the resources that it asks for.

use itertools::Itertools;

use super::FixTarget;
use crate::admission::{amount_of, quantity_of};
use crate::explanation::{meant_resource, unit_slips};
use crate::fix::priority::priority_classes_above;
use crate::fix::remedy::{Remedy, cost};
use crate::model::well_known::CPU;
use crate::model::{Amount, AmountSource, Name, Word, format_amount};
use crate::rules::{Alteration, Proposal};
use crate::simulation::Outcome;

/// Asking for less comes after every way of finding the room.
const STARVATION: usize = cost::NODE_CHANGE + 1;
const GIBIBYTES_READ_BETTER: i64 = 8 << 30;

impl FixTarget<'_> {
    pub(super) fn prioritise(&self) -> Option<Remedy> {
        if !self.subject.is_daemon_set() || self.is_dumped() {
            return None;
        }
        let cluster = &self.context.simulation.state.cluster;
        let (class, _) = priority_classes_above(self.pod.priority, cluster).pop()?;

        let title = format!("give the DaemonSet priorityClassName: {class}");
        let alteration = Alteration::set(self.pod.spec.span, &["priorityClassName"], class);
        let remedy = Remedy::edit(cost::TUNING, Proposal::new(title, [alteration]));
        Some(remedy.giving_up("Its pods then evict others to make room."))
    }

    pub(super) fn rename_resource(&self, written: Name) -> Option<Remedy> {
        let meant = meant_resource(written, &self.context.fleet.nodes)?;
        let mut alterations = Vec::new();
        for container in &self.pod.spec.containers {
            let place = container.name.span;
            let resources = &container.resources;
            for (side, list) in [("requests", &resources.requests), ("limits", &resources.limits)] {
                if let Some(amount) = list.find(written)
                    && amount.source == AmountSource::Written
                {
                    let quantity = format_amount(&written, amount.quantity.item);
                    alterations.push(Alteration::set(
                        place,
                        &["resources", side, &meant],
                        quantity,
                    ));
                    alterations.push(Alteration::unset(place, &["resources", side, &written]));
                }
            }
        }
        let title = format!("change {written} to {meant}");
        Some(Remedy::edit(cost::SLIP, Proposal::new(title, alterations)))
    }

    /// For a request that is too large only because its unit was forgotten.
    pub(super) fn restore_units(&self, resource: Name) -> Option<Remedy> {
        let context = self.context;
        let mut slips = unit_slips(&self.pod.spec, &context.fleet.nodes, &context.project.sources);
        slips.retain(|slip| slip.resource == resource);
        let request = self.largest_request(resource)?.1.quantity.span;
        if resource != *CPU || slips.iter().all(|slip| slip.span != request) {
            return None;
        }
        let changes = slips.iter().map(|slip| format!("{} to {}", slip.written, slip.meant));
        let title = format!("change {resource} {}", changes.unique().join(" and "));
        let alterations = slips.into_iter().map(|slip| Alteration::Replace(slip.span, slip.meant));
        Some(Remedy::edit(cost::SLIP, Proposal::new(title, alterations)))
    }

    pub(super) fn lower_request(&self, resource: Name, room: i64) -> Vec<Remedy> {
        if !matches!(resource.as_str(), "cpu" | "memory" | "ephemeral-storage") {
            return Vec::new();
        }
        let Some((holder, amount)) = self.largest_request(resource) else { return Vec::new() };
        let present = amount_of(resource, amount.quantity.item);
        let is_written = amount.source == AmountSource::Written;

        let verb = if is_written { "lower" } else { "set" };
        let has_several_containers = self.pod.spec.containers.len() > 1;
        let whose = if has_several_containers { format!(" of {holder}") } else { String::new() };
        let risk = if resource == *CPU { "the pod is starved" } else { "the pod is evicted" };

        let mut remedies = Vec::new();
        for lowered in self.lower_amounts(resource, present, room) {
            let text = format_amount(&resource, quantity_of(resource, lowered));
            let alteration = if is_written && !holder.span.is_written() {
                // An operator's main container has no entry of its own.
                Alteration::Replace(amount.quantity.span, text.clone())
            } else {
                Alteration::set(holder.span, &["resources", "requests", &resource], text.as_str())
            };
            let price = if lowered < present / 4 {
                // Asking for a small fraction of the request is no longer the same workload.
                cost::LAST_RESORT
            } else if lowered < present / 2 {
                STARVATION + 1
            } else {
                STARVATION
            };
            let title = format!("{verb} requests.{resource}{whose} to {text}");
            let remedy = Remedy::edit(price, Proposal::new(title, [alteration]));
            remedies.push(remedy.giving_up(format!("The risk is that {risk} under load.")));
        }
        remedies
    }

    /// The pod-level request if one is written, or else the largest container's, and whose it is.
    fn largest_request(&self, resource: Name) -> Option<(Word, &Amount)> {
        let spec = &self.pod.spec;
        if let Some(amount) = spec.resources.requests.find(resource)
            && amount.quantity.span.is_written()
        {
            return Some((Word::new("the pod".into(), spec.span), amount));
        }
        let of_containers = spec.containers.iter().filter_map(|container| {
            Some((container.name, container.resources.requests.find(resource)?))
        });
        of_containers.max_by_key(|(_, amount)| amount.quantity.item)
    }

    /// What to try in place of `present`, largest first: what fits the roomiest node, and shares of
    /// the request, so that several replicas may fit.
    fn lower_amounts(&self, resource: Name, present: i64, room: i64) -> Vec<i64> {
        let needed = self.pod.requests.get(resource);
        let Outcome { placed, wanted, .. } = *self.outcome;
        let pro_rata = (i128::from(needed) * placed as i128 / wanted.max(1) as i128) as i64;
        let totals = [
            room,
            pro_rata,
            (needed + room) / 2,
            room / 2,
            (needed + room) / 3,
            room / 3,
            needed / 4,
        ];

        let step = if resource == *CPU {
            10
        } else if room < GIBIBYTES_READ_BETTER {
            1 << 20
        } else {
            1 << 30
        };
        let amounts = totals
            .into_iter()
            .map(|total| (present - (needed - total)) / step * step)
            .filter(|&lowered| lowered > 0 && lowered < present);
        amounts.sorted().rev().dedup().collect()
    }
}
