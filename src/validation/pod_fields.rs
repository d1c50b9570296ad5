//! Finds a pod's scheduling fields in a document whose schema is unknown: a custom resource, or a
//! chart's values. Other things go by the same names, so only a shape that leaves no doubt counts.

use serde_json::Value as Json;

use crate::model::well_known::{AFFINITIES, PREFERRED, REQUIRED, SCHEDULING_FIELDS};
use crate::model::{Embedded, spelling};
use crate::yaml::edit::{Path, PathStep};

/// What lies under these is a record, a pattern or a fragment.
const NOT_SEARCHED: [&str; 7] =
    ["status", "metadata", "patch", "patches", "match", "exclude", "openAPIV3Schema"];
/// A map with one of these describes pods.
const POD_KEYS: [&str; 6] =
    ["containers", "container", "image", "resources", "priorityClassName", "podAnnotations"];
const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

/// The scheduling field that a key is, or is a slip for.
pub fn field_named_by(key: &str) -> Option<&'static str> {
    // Many charts have `resource`.
    SCHEDULING_FIELDS.into_iter().find(|field| stands_for(key, field) && key != "resource")
}

/// Whether a key is the word, or a slip for it. Other schemas have plurals and capitals of their own,
/// and users hold anchors under keys such as `tolerations2`.
fn stands_for(key: &str, word: &str) -> bool {
    let is_longer_name = key.len() > word.len() && key.starts_with(word);
    if word.len() <= 3 || is_longer_name || key.chars().next() != word.chars().next() {
        return key == word;
    }
    // Selectors of anything have one shape, and `nameSelector` is two letters from ours.
    if word == "nodeSelector" {
        return spelling::is_within_one_slip(key, word);
    }
    spelling::nearest(key, [word]).is_some()
}

/// Every such field, in maps and in lists, however deep. Its key may be a slip for the field.
pub fn find_pod_fields(document: &Json) -> Vec<Embedded> {
    let mut found = Vec::new();
    search(document, &mut Path::new(), &mut found);
    found
}

fn search(value: &Json, path: &mut Path, found: &mut Vec<Embedded>) {
    let is_off = value["enabled"] == false || value["enable"] == false;
    // An embedded custom resource may be a policy about pods.
    let is_foreign = value["apiVersion"].as_str().is_some_and(|version| version.contains('.'));
    if is_off || (is_foreign && !path.is_empty()) {
        return;
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        path.push(PathStep::Index(index));
        search(item, path, found);
        path.pop();
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        path.push(PathStep::Key(key.clone()));
        let field = field_named_by(key).unwrap_or(key);
        if is_pod_field(field, inner, value) {
            found.push(Embedded { path: path.clone(), field: Some(field.into()) });
        } else if !NOT_SEARCHED.contains(&key.as_str()) {
            search(inner, path, found);
        }
        path.pop();
    }
}

/// Whether a value has the outline of the pod's field of that name.
pub fn is_shaped_like(field: &str, value: &Json) -> bool {
    match field {
        "nodeSelector" => is_map_of(value, |key, label| {
            key != "enabled" && !label.is_object() && !label.is_array()
        }),
        "tolerations" => is_list_of(value, |item| has_any(item, &["key", "operator", "effect"])),
        "topologySpreadConstraints" => {
            is_list_of(value, |item| has_any(item, &["topologyKey", "maxSkew"]))
        }
        "affinity" => is_map_of(value, |key, rules| {
            let is_kind = key.ends_with("Affinity") || spelling::nearest(key, AFFINITIES).is_some();
            is_kind && is_map_of(rules, |key, _| is_rule_key(key))
        }),
        "resources" => {
            let is_amount = |name: &str, amount: &Json| {
                is_container_resource(name) && !amount.is_object() && !amount.is_array()
            };
            let is_amounts = |key: &str, amounts: &Json| {
                spelling::nearest(key, ["requests", "limits"]).is_some()
                    && is_map_of(amounts, is_amount)
            };
            is_map_of(value, is_amounts) && !is_ceiling(value)
        }
        _ => false,
    }
}

/// Claims and quotas have `resources` too, with names that no container has.
fn is_container_resource(name: &str) -> bool {
    ["cpu", "memory", "ephemeral-storage"].iter().any(|known| stands_for(name, known))
        || name.starts_with("hugepages-")
        || name.contains('/')
}

/// A pool or a tenant has limits and no requests, and more cores than one container would.
fn is_ceiling(resources: &Json) -> bool {
    const MOST_CORES_OF_A_CONTAINER: f64 = 64.0;
    let cpu = &resources["limits"]["cpu"];
    let cores = cpu.as_f64().or_else(|| cpu.as_str()?.parse().ok());
    let has_requests = has_any(&resources["requests"], &["cpu", "memory"]);
    !has_requests && cores.is_some_and(|cores| cores > MOST_CORES_OF_A_CONTAINER)
}

/// `holder` is the map that has `value` under `key`.
fn is_pod_field(key: &str, value: &Json, holder: &Json) -> bool {
    let is_beside_pod_key = || POD_KEYS.iter().any(|key| !holder[key].is_null());
    let is_certain = match key {
        "affinity" => {
            let mut kinds = value.as_object().into_iter().flatten();
            let has_pod_rules =
                kinds.any(|(key, rules)| key.starts_with(['n', 'p']) && holds_rules(rules));
            (is_shaped_like(key, value) && has_pod_rules) || holds_rules(value)
        }
        "nodeAffinity" | "podAffinity" | "podAntiAffinity" => holds_rules(value),
        "tolerations" => are_pod_tolerations(value, is_beside_pod_key()),
        // Schedulers of whole clusters have such constraints too, but select no pods.
        "topologySpreadConstraints" => is_list_of(value, |item| {
            has_any(item, &["topologyKey"])
                && has_any(item, &["maxSkew"])
                && has_any(item, &["whenUnsatisfiable", "labelSelector"])
        }),
        "nodeSelector" => {
            let is_beside_tolerations = are_pod_tolerations(&holder["tolerations"], false);
            is_shaped_like(key, value)
                && are_plain_labels(value, is_beside_pod_key() || is_beside_tolerations)
        }
        "resources" => {
            let mut lists = value.as_object().into_iter().flat_map(|map| map.values());
            is_shaped_like(key, value) && lists.any(|amounts| has_any(amounts, &["cpu", "memory"]))
        }
        _ => false,
    };
    // Whatever reads it may fill in a template.
    is_certain && !value.to_string().contains("{{")
}

fn is_rule_key(key: &str) -> bool {
    key.contains("DuringScheduling") || spelling::nearest(key, [REQUIRED, PREFERRED]).is_some()
}

/// Whether it holds required or preferred terms, and nothing else.
fn holds_rules(value: &Json) -> bool {
    let mut lists = value.as_object().into_iter().flat_map(|map| map.values());
    is_map_of(value, |key, terms| is_rule_key(key) && (terms.is_array() || terms.is_object()))
        && lists.any(|terms| !terms.is_null())
}

/// The taints of clusters are tolerated in the same words, but with other effects or none.
fn are_pod_tolerations(value: &Json, is_beside_pod_key: bool) -> bool {
    let is_pod_effect = |item: &Json| {
        let effect = item["effect"].as_str().unwrap_or_default().to_lowercase();
        effect.contains("sched")
            || effect.contains("exec")
            || spelling::nearest(&effect, EFFECTS).is_some()
    };
    let Some(items) = value.as_array() else {
        // One toleration that lacks its dash.
        return has_any(value, &["key"]) && is_pod_effect(value) && !has_any(value, &["enabled"]);
    };
    is_shaped_like("tolerations", value)
        && items.iter().all(|item| is_pod_effect(item) || item["effect"].is_null())
        && (is_beside_pod_key || items.iter().any(is_pod_effect))
}

/// Some selectors take patterns or lists of values, and some maps of that name hold settings.
fn are_plain_labels(selector: &Json, is_beside_pod_key: bool) -> bool {
    let is_pattern = |label: &Json| {
        label.as_str().is_some_and(|text| text.contains(['*', ',', '|', '!', '=', '(', '^']))
    };
    let entries = || selector.as_object().into_iter().flatten();
    let is_label_map = entries().all(|(key, _)| !key.starts_with("match") && key != "key");
    is_label_map
        && entries().all(|(_, label)| !is_pattern(label))
        && entries().any(|(key, _)| is_beside_pod_key || key.contains('/'))
}

/// A slip in a key counts as that key, or one typo would hide the whole block.
fn has_any(map: &Json, words: &[&str]) -> bool {
    let mut entries = map.as_object().into_iter().flatten();
    entries.any(|(key, value)| !value.is_null() && words.iter().any(|word| stands_for(key, word)))
}

fn is_map_of(value: &Json, is_entry: impl Fn(&str, &Json) -> bool) -> bool {
    let is_entry_or_null = |(key, value): (&String, &Json)| value.is_null() || is_entry(key, value);
    value.as_object().is_some_and(|map| map.iter().all(is_entry_or_null))
}

fn is_list_of(value: &Json, is_item: impl Fn(&Json) -> bool) -> bool {
    value.as_array().is_some_and(|items| !items.is_empty() && items.iter().all(is_item))
}
