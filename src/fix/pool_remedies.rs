//! The changes to a pool that might let a pod in, and the edits that a pool or a platform calls for in the pod.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::remedy::{Action, PoolChange, PoolEdit, Remedy, cost};
use super::trial::TrialRunner;
use crate::admission::Pod;
use crate::explanation::Refusal;
use crate::explanation::pools::{PoolCause, PoolRefusal};
use crate::explanation::spelling::nearest;
use crate::explanation::text::shell_word;
use crate::model::well_known::{REQUIRED, is_platform_key};
use crate::model::{Controller, KarpenterPool, Name, Operator, Quantity, format_amount};
use crate::rules::{Alteration, Proposal};
use crate::simulation::relief::{self, Relief};
use crate::simulation::{Outcome, Subject};

/// Each costs a trial of its own, and the nearest misses come first.
const MOST_POOLS: usize = 3;
/// A Deployment's default `maxSurge` is one in four.
const PODS_PER_SURGE: usize = 4;

pub fn pool_remedies(runner: &TrialRunner<'_>, subject: &Subject, outcome: &Outcome, refusal: &Refusal) -> Vec<Remedy> {
    let mut remedies = keep_off_platform(runner, subject, refusal).into_iter().collect_vec();
    let only_own_causes =
        refusal.rows.iter().filter_map(|row| row.pool.as_ref().filter(|pool| pool.causes.len() == row.reasons.len()));
    let pools = only_own_causes.take(MOST_POOLS).collect_vec();
    if pools.is_empty() {
        return remedies;
    }
    // Room for the next rollout too, or the cure would only uncover a deadlock.
    let rolls = matches!(subject.controller(), Some(Controller::Deployment)) && !subject.meta().is_dumped;
    let surge = if rolls { outcome.wanted.div_ceil(PODS_PER_SURGE) } else { 0 };
    let pods = (outcome.shortfall().unwrap_or(0) + surge).max(1);
    let mut world = runner.analysis.simulation.world.clone();
    for pool in pools {
        if let Some(slip) = respell(pool) {
            remedies.push(slip);
        } else if let Some(spec) = relief::node_pool(&world, pool.pool) {
            // How pods pack depends on their order, so the least figure may fall just short.
            let reliefs = [pods, 2 * pods].map(|count| relief::for_node_pool(&mut world, pool, &refusal.pod, count));
            remedies.extend(reliefs.iter().flatten().map(|relief| relieve(&spec, relief)));
        } else if let [PoolCause::Maximum(now)] = pool.causes.as_slice() {
            let needed = relief::for_node_group(&mut world, pool.pool, &refusal.pod, pods);
            remedies.extend(needed.map(|nodes| Remedy {
                cost: cost::TUNING,
                title: format!("raise the maximum of pool {} from {now} to {nodes} nodes", pool.pool),
                action: Action::EditPool(PoolEdit {
                    pool: pool.pool,
                    change: PoolChange::Maximum(nodes),
                    command: None,
                }),
            }));
        }
    }
    remedies
}

/// The pod asks for nearly what the pool offers. A platform's own values, such as zones, are all nearly alike.
fn respell(pool: &PoolRefusal) -> Option<Remedy> {
    let [PoolCause::Label { wish, offered, .. }] = pool.causes.as_slice() else { return None };
    let is_own_label =
        !is_platform_key(&wish.key) && !wish.key.starts_with("karpenter.") || wish.key.ends_with("/nodepool");
    let written = wish.values.first().filter(|_| is_own_label && wish.operator.item == Operator::In)?;
    let meant = nearest(written, offered.iter().copied())?;
    Some(Remedy::edit(cost::SLIP, Proposal::replace(written.span, written, &meant)))
}

/// One change, as words, as an edit, and as an operation of a JSON patch.
struct Step {
    words: String,
    alteration: Alteration,
    operation: Json,
}

fn operation(verb: &str, path: &[&str], value: impl Into<Json>) -> Json {
    let pointer: String = path.iter().map(|step| format!("/{}", step.replace('/', "~1"))).collect();
    json!({"op": verb, "path": pointer, "value": value.into()})
}

fn steps(pool: &KarpenterPool, relief: &Relief) -> Vec<Step> {
    let mut steps = Vec::new();
    for widening in &relief.widenings {
        let own = &widening.requirement;
        let mut listed = pool.requirements.iter().filter(|each| pool.requirements_span.contains(each.span));
        let index = listed.position(|each| each.span == own.span).unwrap_or(0).to_string();
        let path = |last| ["spec", "template", "spec", "requirements", &index, "values", last];
        steps.push(match widening.new_bound().map(|bound| bound.to_string()) {
            Some(bound) => Step {
                words: format!("change {own} to {bound}"),
                operation: operation("replace", &path("0"), bound.as_str()),
                alteration: Alteration::Replace(own.values[0].span, bound),
            },
            None => Step {
                words: format!("add {} to {}", widening.value, own.key),
                operation: operation("add", &path("-"), widening.value.as_str()),
                alteration: Alteration::append(own.span, &["values"], widening.value.as_str()),
            },
        });
    }
    for &(key, value) in &relief.labels {
        let requirement = json!({"key": key.as_str(), "operator": "In", "values": [value.as_str()]});
        steps.push(Step {
            words: format!("give its nodes the label {key}={value}"),
            operation: operation("add", &["spec", "template", "spec", "requirements", "-"], requirement.clone()),
            alteration: Alteration::append(pool.meta.span, &["spec", "template", "spec", "requirements"], requirement),
        });
    }
    for &(resource, now, raised) in &relief.limits {
        let shown = |quantity: Quantity| format_amount(&resource, quantity);
        let path = ["spec", "limits", resource.as_str()];
        steps.push(Step {
            words: format!("raise limits.{resource} from {} to {}", shown(now), shown(raised)),
            operation: operation("replace", &path, shown(raised)),
            alteration: Alteration::set(pool.meta.span, &path, shown(raised)),
        });
    }
    steps
}

fn relieve(pool: &KarpenterPool, relief: &Relief) -> Remedy {
    let (name, steps) = (pool.name(), steps(pool, relief));
    let title = format!("in NodePool {name}, {}", steps.iter().map(|step| &step.words).join(", and "));
    let patch = Json::from_iter(steps.iter().map(|step| step.operation.clone()));
    let command =
        format!("kubectl patch nodepool {} --type json -p {}", shell_word(&name), shell_word(&patch.to_string()));
    let is_about_size = |key: Name| key.contains("instance-") || key.contains("sku-");
    let cost = match relief.widenings.iter().map(|each| each.requirement.key.item).collect_vec() {
        _ if !relief.labels.is_empty() => cost::NODE_CHANGE,
        keys if keys.is_empty() => cost::TUNING,
        keys if keys.iter().all(|&key| is_about_size(key)) => cost::TUNING + 1,
        _ => cost::NEW_NODES,
    };
    let change = PoolChange::Text(Proposal::new(&title, steps.into_iter().map(|step| step.alteration)));
    let edit = PoolEdit { pool: name, change, command: pool.meta.is_dumped.then_some(command) };
    Remedy { cost, title, action: Action::EditPool(edit) }
}

/// Keeps a DaemonSet away from the nodes of a platform that runs none.
fn keep_off_platform(runner: &TrialRunner<'_>, subject: &Subject, refusal: &Refusal) -> Option<Remedy> {
    let provisioning = &runner.analysis.simulation.admission.inventory.provisioning;
    let mut makers = refusal.rows.iter().filter_map(|row| provisioning.maker_of(&row.sample));
    let (maker, (key, value)) = makers.find_map(|maker| Some((maker, maker.daemons_must_avoid()?)))?;
    let template: &Pod = &subject.blueprint().filter(|_| subject.is_daemon_set())?.sample;
    let exclusion = json!({"key": key, "operator": "NotIn", "values": [value]});
    let terms = template.spec.node_affinity.required_terms();
    let mut alterations =
        terms.iter().map(|term| Alteration::append(term.span, &["matchExpressions"], exclusion.clone())).collect_vec();
    if terms.is_empty() {
        let required = json!({"nodeSelectorTerms": [{"matchExpressions": [exclusion]}]});
        alterations.push(Alteration::set(template.spec.span, &["affinity", "nodeAffinity", REQUIRED], required));
    }
    let title = format!("keep off {}, by requiring {key} NotIn [{value}]", maker.name());
    Some(Remedy::edit(cost::SLIP, Proposal::new(title, alterations)))
}
