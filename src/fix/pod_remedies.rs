//! The edits that might lift one reason for refusal, or unblock a rollout.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::remedy::{Action, Remedy, cost};
use crate::admission::{Pod, amount_of, quantity_of};
use crate::explanation::spelling::{label_keys, nearest, nearest_key, suggest_label};
use crate::explanation::{Reason, Row, near_toleration};
use crate::model::well_known::{
    CPU, MASTER, POD_TEMPLATE_HASH, is_control_plane_key, is_extended_resource, lifecycle_repair,
};
use crate::model::{AmountSource, Controller, Name, PodTerm, Requirement, Spanned, Taint, Word, format_amount};
use crate::rules::{Alteration, Analysis, Proposal};
use crate::scheduler::plugins::pod_topology_spread::HardConstraint;
use crate::scheduler::{ClaimProblem, Rejection};
use crate::simulation::{Outcome, Stuck, Subject};

const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

/// One refused pod, and what is known around it.
pub struct Patient<'a> {
    pub analysis: &'a Analysis<'a>,
    pub pod: &'a Pod,
    pub outcome: &'a Outcome,
}

impl Patient<'_> {
    pub fn edits_for(&self, reason: &Reason, row: Option<&Row>) -> Vec<Remedy> {
        use Rejection::*;
        let spec = &self.pod.spec;
        match reason.rejection {
            Taint(taint) => self.tolerate(&taint, row),
            Selector { entry, .. } => self.reselect(&spec.node_selector[entry]),
            Affinity { term, requirement, .. } => {
                self.reselect(&spec.node_affinity.required_terms()[term].requirements[requirement])
            }
            NoUsableTerm => {
                let removal = Alteration::unset(
                    spec.span,
                    &["affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"],
                );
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
        let only_tainted_would_do = fleet.open_to(spec).next().is_none()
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
            .then(|| suggest_label(requirement, &fleet.nodes))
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

    /// Tries what fits the roomiest node, then shares of the request, so that several replicas may fit.
    fn lower_request(&self, resource: Name, room: i64) -> Vec<Remedy> {
        let (spec, needed) = (&self.pod.spec, self.pod.requests.get(resource));
        let of_containers =
            spec.containers.iter().filter_map(|each| Some((each.name.span, each.resources.requests.find(resource)?)));
        let pod_level = spec
            .resources
            .requests
            .find(resource)
            .filter(|own| own.quantity.span.is_written())
            .map(|own| (spec.span, own));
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
        let remedies = lowered.sorted().rev().dedup().map(|lowered| {
            let text = format_amount(&resource, quantity_of(resource, lowered));
            let verb = if amount.source == AmountSource::Written { "lower" } else { "set" };
            let alteration = Alteration::set(holder, &["resources", "requests", &resource], text.as_str());
            // Asking for a small fraction of the request is no longer the same workload.
            let price =
                if lowered < own / 4 { cost::LAST_RESORT } else { cost::CONCESSION + u32::from(lowered < own / 2) };
            Remedy::edit(price, Proposal::new(format!("{verb} requests.{resource} to {text}"), [alteration]))
        });
        remedies.collect()
    }

    fn rekey(&self, key: Word) -> Option<Remedy> {
        let fleet = &self.analysis.fleet;
        let meant = nearest_key(&key, &label_keys(&fleet.nodes)).filter(|_| fleet.carriers(key.item) == 0)?;
        Some(Remedy::edit(cost::SLIP, Proposal::replace(key.span, &key, &meant)))
    }

    fn respread(&self, index: usize) -> Vec<Remedy> {
        let spread = &self.pod.spec.spread[index];
        let set = |field: &str, value: Json| {
            let title = format!("set {field}: {}", value.as_str().map_or_else(|| value.to_string(), String::from));
            Remedy::edit(cost::TUNING, Proposal::new(title, [Alteration::set(spread.span, &[field], value)]))
        };
        let domains = HardConstraint::new(self.pod, index, &self.analysis.simulation.world.cluster).domains().count();
        let remedies = [
            spread
                .min_domains
                .filter(|minimum| minimum.item > domains as i64 && domains > 0)
                .map(|_| set("minDomains", domains.into())),
            (!spread.honors_taints && !self.analysis.fleet.taints.is_empty())
                .then(|| set("nodeTaintsPolicy", "Honor".into())),
            (!spread.honors_affinity).then(|| set("nodeAffinityPolicy", "Honor".into())),
            self.per_revision(spread.span),
            Some(self.soften_spread(index)),
        ];
        remedies.into_iter().flatten().collect()
    }

    fn soften_spread(&self, index: usize) -> Remedy {
        let spread = &self.pod.spec.spread[index];
        let alterations = [Alteration::set(spread.span, &["whenUnsatisfiable"], "ScheduleAnyway")];
        let alterations =
            alterations.into_iter().chain(spread.min_domains.map(|_| Alteration::unset(spread.span, &["minDomains"])));
        Remedy::edit(
            cost::LAST_RESORT,
            Proposal::new(format!("make the spread over {} ScheduleAnyway", spread.topology_key), alterations),
        )
    }

    /// Only a rollout can be helped by telling revisions apart.
    fn per_revision(&self, rule: crate::source::Span) -> Option<Remedy> {
        self.outcome.deadlock().filter(|_| self.pod.labels.lookup(POD_TEMPLATE_HASH).is_some())?;
        let title = format!("add matchLabelKeys: [{POD_TEMPLATE_HASH}]");
        Some(Remedy::edit(
            cost::TUNING,
            Proposal::new(title, [Alteration::append(rule, &["matchLabelKeys"], POD_TEMPLATE_HASH)]),
        ))
    }

    fn soften_term(&self, index: usize) -> Remedy {
        let term = &self.pod.spec.pod_terms[index];
        let (field, path) = (term.polarity.field(), ["affinity", term.polarity.field(), PREFERRED]);
        let alterations = [
            Alteration::AppendPreferred(self.pod.spec.span, path.map(String::from).into(), term.span),
            Alteration::Remove(term.span),
        ];
        Remedy::edit(
            cost::LAST_RESORT,
            Proposal::new(format!("make the {field} preferred rather than required"), alterations),
        )
    }

    /// The target is in another namespace, or one value of the selector is misspelt.
    fn retarget(&self, term: &Spanned<PodTerm>) -> Option<Remedy> {
        let (selector, cluster) = (term.selector.as_ref()?, &self.analysis.simulation.world.cluster);
        if let Some(target) = cluster.residents_matching(selector).next() {
            let namespace = Some(target.pod.namespace).filter(|&namespace| namespace != self.pod.namespace)?;
            let alteration = Alteration::append(term.span, &["namespaces"], namespace.as_str());
            return Some(Remedy::edit(
                cost::TUNING,
                Proposal::new(format!("add namespaces: [{namespace}] to the term"), [alteration]),
            ));
        }
        selector.inclusions().find_map(|requirement| {
            let neighbours = cluster.residents().filter(|other| other.pod.namespace == self.pod.namespace);
            let values = neighbours.filter_map(|other| other.pod.labels.get(requirement.key.item)).unique();
            let written = requirement.values.first()?;
            let meant = nearest(written, values).filter(|&meant| meant != written.item)?;
            Some(Remedy::edit(cost::SLIP, Proposal::replace(written.span, written, &meant)))
        })
    }

    fn drop_label(&self, reason: &Reason) -> Option<Remedy> {
        let label =
            self.pod.labels.iter().find(|label| reason.marks.first().is_some_and(|mark| mark.span == label.span))?;
        Some(Remedy::edit(
            cost::INTRUSION,
            Proposal::new(format!("drop the label {label}"), [Alteration::Remove(label.span)]),
        ))
    }

    fn reclaim(&self, index: usize, problem: ClaimProblem) -> Option<Remedy> {
        let (used, inventory) = (&self.pod.claims[index], &self.analysis.simulation.admission.inventory);
        if problem == ClaimProblem::Missing {
            let meant = nearest(
                &used.name,
                inventory.claims.keys().filter(|key| key.0 == self.pod.namespace).map(|key| key.1),
            )?;
            return Some(Remedy::edit(cost::SLIP, Proposal::replace(used.name.span, &used.name, &meant)));
        }
        let claim = used.claim.as_ref().filter(|_| problem == ClaimProblem::MissingClass)?;
        let (class, classes) = (claim.traits.class?, &inventory.storage_classes);
        let fallback =
            inventory.default_storage_class().or(classes.values().exactly_one().ok()).map(|class| class.meta.id.name);
        let meant = nearest(&class, classes.keys().copied()).or(fallback)?;

        let title = match claim.phase {
            Some(_) => format!("recreate claim {} with storageClassName: {meant}", used.name),
            None => format!("change storageClassName from {class} to {meant}"),
        };
        let proposal = Proposal::new(title, [Alteration::Replace(class.span, meant.to_string())]);
        let remedy = Remedy::edit(cost::TUNING, proposal.clone());
        Some(if used.is_new {
            remedy
        } else {
            Remedy { action: Action::EditClaim(claim.meta.span, proposal), ..remedy }
        })
    }
}

/// Lets old pods go first.
pub fn restrategise(subject: &Subject, stuck: &Stuck) -> Vec<Remedy> {
    let root = subject.meta().span;
    let set = |strategy: &str, field: &str, count: usize| {
        Alteration::set(root, &["spec", strategy, "rollingUpdate", field], count)
    };
    let unavailable = stuck.budget.unavailable + 1;
    match subject.controller() {
        Some(Controller::DaemonSet) => {
            let alterations = [set("updateStrategy", "maxSurge", 0), set("updateStrategy", "maxUnavailable", 1)];
            vec![Remedy::edit(cost::SLIP, Proposal::new("set maxSurge: 0 and maxUnavailable: 1", alterations))]
        }
        Some(Controller::Deployment) => {
            let recreate = Alteration::set(root, &["spec", "strategy"], json!({"type": "Recreate"}));
            vec![
                Remedy::edit(
                    cost::SLIP,
                    Proposal::new(
                        format!("set maxUnavailable: {unavailable}"),
                        [set("strategy", "maxUnavailable", unavailable)],
                    ),
                ),
                Remedy::edit(
                    cost::NODE_CHANGE,
                    Proposal::new("set the strategy's type to Recreate, which stops all old pods first", [recreate]),
                ),
            ]
        }
        _ => Vec::new(),
    }
}
