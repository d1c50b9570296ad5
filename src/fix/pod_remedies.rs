//! The edits that might lift one reason for refusal.

use itertools::Itertools;
use serde_json::json;

use super::remedy::{Remedy, cost};
use crate::admission::{Pod, amount_of, quantity_of};
use crate::explanation::spelling::{nearest, suggest_label};
use crate::explanation::{Reason, Row, near_toleration};
use crate::model::well_known::{
    CPU, MASTER, PREFERRED, REQUIRED, is_control_plane_key, is_extended_resource, lifecycle_repair,
};
use crate::model::{AmountSource, Name, Requirement, Spanned, Taint, Word, format_amount};
use crate::rules::{Alteration, Analysis, Proposal};
use crate::scheduler::Rejection;
use crate::simulation::Outcome;

/// One refused pod, and what is known around it.
pub struct FixTarget<'a> {
    pub analysis: &'a Analysis<'a>,
    pub pod: &'a Pod,
    pub outcome: &'a Outcome,
}

impl FixTarget<'_> {
    pub fn edits_for(&self, reason: &Reason, row: Option<&Row>) -> Vec<Remedy> {
        use Rejection::*;
        let spec = &self.pod.spec;
        match reason.rejection {
            Taint(taint) => self.tolerate(&taint, row),
            Selector { entry, .. } if self.analysis.project.is_merged_default(&spec.node_selector[entry].key) => {
                let default = &spec.node_selector[entry];
                let drop =
                    Proposal::new(format!("drop the chart's default {default}"), [Alteration::Remove(default.span)]);
                vec![Remedy::edit(cost::SLIP, drop)]
            }
            Selector { entry, .. } => self.reselect(&spec.node_selector[entry]),
            Affinity { term, requirement, .. } => {
                self.reselect(&spec.node_affinity.required_terms()[term].requirements[requirement])
            }
            OtherNodeNamed => self.rename_node().into_iter().collect(),
            NoUsableTerm => {
                let removal = Alteration::unset(spec.span, &["affinity", "nodeAffinity", REQUIRED]);
                vec![Remedy::edit(
                    cost::CONCESSION,
                    Proposal::new("remove the required node affinity, whose terms are empty", [removal]),
                )]
            }
            Resource { name, .. } => self.lower_request(name, reason.room.unwrap_or(0)),
            SpreadKeyMissing { constraint } => self
                .rekey(spec.spread[constraint].topology_key)
                .into_iter()
                .chain([self.soften_spread(constraint)])
                .collect(),
            Skew { constraint } => self.respread(constraint),
            AffinityKeyMissing { term } => {
                self.rekey(spec.pod_terms[term].topology_key).into_iter().chain([self.soften_term(term)]).collect()
            }
            AffinityUnmet { term } => {
                self.retarget(&spec.pod_terms[term]).into_iter().chain([self.soften_term(term)]).collect()
            }
            AntiAffinity { term } => {
                self.per_revision(spec.pod_terms[term].span).into_iter().chain([self.soften_term(term)]).collect()
            }
            Repelled { .. } => self.drop_label(reason).into_iter().collect(),
            Claim { claim, problem } => self.reclaim(claim, problem).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn asks_for_control_plane(&self) -> bool {
        self.pod.spec.hard_requirements().any(|each| is_control_plane_key(&each.key) && !each.is_exclusion())
    }

    fn tolerate(&self, taint: &Taint, row: Option<&Row>) -> Vec<Remedy> {
        let (spec, fleet) = (&self.pod.spec, &self.analysis.fleet);
        let is_control_plane = is_control_plane_key(&taint.key) || row.is_some_and(|row| row.sample.is_control_plane());
        if lifecycle_repair(&taint.key).is_some()
            || taint.key.is_empty()
            || (is_control_plane && !self.asks_for_control_plane())
        {
            return Vec::new();
        }
        // A toleration that already serves another taint is no slip.
        let slip =
            near_toleration(spec, taint).filter(|(own, _)| fleet.taints.iter().all(|other| !own.tolerates(other)));
        let corrected = slip.map(|(own, _)| Remedy::edit(cost::SLIP, Proposal::retolerate(own, taint)));
        let narrowest = match taint.value.as_str() {
            "" => json!({"key": taint.key.as_str(), "operator": "Exists", "effect": taint.effect.to_string()}),
            value => json!({"key": taint.key.as_str(), "value": value, "effect": taint.effect.to_string()}),
        };
        // Then no node is open to it, but that is no sign that the tainted ones were meant.
        let wants_what_none_has =
            spec.hard_requirements().any(|each| !fleet.may_meet(each) && suggest_label(each, &fleet.labels).is_none());
        let only_tainted_would_do = (fleet.open_to(spec).next().is_none() && !wants_what_none_has)
            || self.pod.requests.nonzero().any(|(name, _)| is_extended_resource(&name));
        let added =
            Proposal::new(format!("tolerate {taint}"), [Alteration::append(spec.span, &["tolerations"], narrowest)]);
        corrected
            .into_iter()
            .chain([Remedy::edit(if only_tainted_would_do { cost::TUNING } else { cost::INTRUSION }, added)])
            .collect()
    }

    fn reselect(&self, requirement: &Spanned<Requirement>) -> Vec<Remedy> {
        let fleet = &self.analysis.fleet;
        let is_allowed =
            |key: &Name| !is_control_plane_key(key) || requirement.key.item == *key || requirement.key.item == MASTER;
        let suggestion = (!requirement.is_exclusion() && !fleet.may_meet(requirement))
            .then(|| suggest_label(requirement, &fleet.labels))
            .flatten();
        let corrected = suggestion.filter(|suggestion| is_allowed(&suggestion.key)).map(|suggestion| {
            Remedy::edit(
                if suggestion.is_synonym { cost::TUNING } else { cost::SLIP },
                Proposal::reselect(requirement, &suggestion),
            )
        });
        let preference = json!({"weight": 100, "preference": {requirement.list_name(): [requirement.to_json()]}});
        let softened = [
            Alteration::append(self.pod.spec.span, &["affinity", "nodeAffinity", PREFERRED], preference),
            Alteration::Remove(requirement.span),
        ];
        // A preference for what no node has would itself be a finding.
        let last_resort = match fleet.may_meet(requirement) {
            true => Proposal::new(format!("prefer {requirement} rather than require it"), softened),
            false => Proposal::new(format!("stop requiring {requirement}"), [Alteration::Remove(requirement.span)]),
        };
        corrected.into_iter().chain([Remedy::edit(cost::LAST_RESORT, last_resort)]).collect()
    }

    fn rename_node(&self) -> Option<Remedy> {
        let (spec, written) = (&self.pod.spec, self.pod.spec.node_name?);
        Some(match nearest(&written, self.analysis.fleet.labels.node_names()) {
            Some(meant) => Remedy::edit(cost::SLIP, Proposal::replace(written.span, &written, meant)),
            None => {
                let removal = Alteration::unset(spec.span, &["nodeName"]);
                Remedy::edit(
                    cost::LAST_RESORT,
                    Proposal::new("remove nodeName, and let the scheduler choose", [removal]),
                )
            }
        })
    }

    /// Tries what fits the roomiest node, then shares of the request, so that several replicas may fit.
    fn lower_request(&self, resource: Name, room: i64) -> Vec<Remedy> {
        let (spec, needed) = (&self.pod.spec, self.pod.requests.get(resource));
        let of_containers =
            spec.containers.iter().filter_map(|each| Some((each.name, each.resources.requests.find(resource)?)));
        let pod_level = spec
            .resources
            .requests
            .find(resource)
            .filter(|own| own.quantity.span.is_written())
            .map(|own| (Word::new("the pod".into(), spec.span), own));
        let largest = pod_level.or_else(|| of_containers.max_by_key(|(_, amount)| amount.quantity.item));
        let Some((holder, amount)) =
            largest.filter(|_| matches!(resource.as_str(), "cpu" | "memory" | "ephemeral-storage"))
        else {
            return Vec::new();
        };
        let (own, step) = (amount_of(resource, amount.quantity.item), if resource == *CPU { 10 } else { 1 << 20 });
        let Outcome { placed, wanted, .. } = *self.outcome;
        let pro_rata = (i128::from(needed) * placed as i128 / wanted.max(1) as i128) as i64;
        let totals = [room, pro_rata, (needed + room) / 2, room / 2, (needed + room) / 3, room / 3, needed / 4];
        let lowered = totals
            .into_iter()
            .map(|total| (own - (needed - total)) / step * step)
            .filter(|&lowered| lowered > 0 && lowered < own);
        let whose = if spec.containers.len() > 1 { format!(" of {holder}") } else { String::new() };
        let remedies = lowered.sorted().rev().dedup().map(|lowered| {
            let text = format_amount(&resource, quantity_of(resource, lowered));
            let verb = if amount.source == AmountSource::Written { "lower" } else { "set" };
            // An operator's main container has no entry of its own.
            let alteration = match holder.span.is_written() || amount.source != AmountSource::Written {
                true => Alteration::set(holder.span, &["resources", "requests", &resource], text.as_str()),
                false => Alteration::Replace(amount.quantity.span, text.clone()),
            };
            // Asking for a small fraction of the request is no longer the same workload.
            let price =
                if lowered < own / 4 { cost::LAST_RESORT } else { cost::CONCESSION + u32::from(lowered < own / 2) };
            Remedy::edit(price, Proposal::new(format!("{verb} requests.{resource}{whose} to {text}"), [alteration]))
        });
        remedies.collect()
    }
}
