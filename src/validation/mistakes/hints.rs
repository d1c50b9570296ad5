//! What people write when they mean something else, and what to tell them.

use std::sync::LazyLock;

use serde_json::{Value as Json, json};

use crate::model::Quantity;
use crate::model::well_known::REQUIRED;
use crate::validation::defects::{DefectKind, with_yaml};
use crate::validation::schema::{FieldRole, Schema};
use crate::validation::values::names::NameFormat;
use crate::validation::values::spelling::{self, Letters};
use crate::yaml::syntax::MapEntry;

pub const ONE_STRING_EACH: &str =
    "give each key one string, and check the indentation of the lines below it";
pub const QUANTITY_SYNTAX: &str =
    "write a number and at most one suffix, such as `2`, `500m`, `512Mi` or `1G`";

/// The names that are questioned even where a schema is open.
/// Wherever one is a real field, the schema must list it.
const SCHEDULING_FIELDS: [&str; 34] = [
    "affinity",
    "allocatable",
    "allowedTopologies",
    "capacity",
    "hostNetwork",
    "hostPort",
    "labels",
    "limits",
    "matchExpressions",
    "matchLabels",
    "maxSurge",
    "maxUnavailable",
    "nodeAffinity",
    "nodeAntiAffinity",
    "nodeName",
    "nodeSelector",
    "nodeSelectorTerms",
    "podAffinity",
    "podAntiAffinity",
    "priorityClassName",
    "replicas",
    "requests",
    "resources",
    "rollingUpdate",
    "runtimeClassName",
    "schedulerName",
    "schedulingGates",
    "selector",
    "strategy",
    "taints",
    "tolerations",
    "topologySpreadConstraints",
    "unschedulable",
    "updateStrategy",
];

/// A word that is not a field, and the field that it stands for where that one exists.
const SYNONYMS: [(&str, &str); 16] = [
    ("antiAffinity", "podAntiAffinity"),
    ("labelSelector", "selector"),
    ("labels", "matchLabels"),
    ("nodeSelector", "nodeSelectorTerms"),
    ("podAffinityTerm", "preference"),
    ("podAntiAffinityTerm", "podAffinityTerm"),
    ("podSelector", "labelSelector"),
    ("preference", "podAffinityTerm"),
    ("priorityClass", "priorityClassName"),
    ("replicaCount", "replicas"),
    ("runtimeClass", "runtimeClassName"),
    ("selector", "labelSelector"),
    ("selector", "nodeSelector"),
    ("strategy", "updateStrategy"),
    ("topologySpread", "topologySpreadConstraints"),
    ("updateStrategy", "strategy"),
];

pub fn is_scheduling_field(name: &str) -> bool {
    SCHEDULING_FIELDS.contains(&name)
}

/// The scheduling field that `name` is, or is a slip away from.
pub fn scheduling_field_like(name: &str) -> Option<&'static str> {
    // Every unchecked field of a clean object comes through here.
    static LETTERS: LazyLock<[(&str, Letters); SCHEDULING_FIELDS.len()]> =
        LazyLock::new(|| SCHEDULING_FIELDS.map(|field| (field, Letters::of(field))));
    let letters = Letters::of(name);
    let fields =
        LETTERS.iter().filter(|(_, known)| known.may_resemble(letters)).map(|(field, _)| *field);
    spelling::meant_by(name, fields)
}

pub fn looks_like_scheduling(name: &str) -> bool {
    name.contains("DuringScheduling")
        || SYNONYMS.iter().any(|(word, _)| *word == name)
        || scheduling_field_like(name).is_some()
}

pub fn synonym(name: &str, schema: &Schema) -> Option<&'static str> {
    SYNONYMS
        .iter()
        .find(|(word, field)| *word == name && schema.field(field).is_some())
        .map(|(_, field)| *field)
}

/// Advice for a field that exists, but for a different kind of thing.
pub fn for_foreign_field(name: &str, schema: &Schema) -> Option<(DefectKind, &'static str)> {
    // Schemas are told apart by a field that is typical of them: `timeAdded` for a taint.
    let has = |field| schema.field(field).is_some();
    let is_about_nodes = has("matchFields")
        || has("nodeSelectorTerms")
        || has("preference")
        || schema.role == FieldRole::NodeAffinity;
    let is_required_term =
        is_about_nodes != has("topologyKey") && !has("weight") && !has("maxSkew");

    let help = match name {
        "taints" | "taint" if has("tolerations") => {
            "taints go on nodes (`kubectl taint node NAME key=value:NoSchedule`); a pod lists \
             `tolerations` for them"
        }
        "tolerations" | "toleration" if has("taints") => {
            "tolerations go on pods; a node lists `taints`, each with a key, a value and an effect"
        }
        "operator" | "tolerationSeconds" if has("timeAdded") => {
            "remove it: only the toleration on a pod has this field"
        }
        "topologyKey" if is_about_nodes => {
            "remove it: node affinity only picks nodes. To spread pods over a key, use \
             `topologySpreadConstraints`"
        }
        "matchLabels" | "labelSelector" if is_about_nodes => {
            "node affinity takes `matchExpressions` only: write each label as `{key: KEY, \
             operator: In, values: [VALUE]}`"
        }
        "nodeSelectorTerms" if has("preference") || has("matchFields") => {
            "a preferred rule holds one term: put `matchExpressions` directly under `preference`"
        }
        "weight" | "preference" | "podAffinityTerm" if is_required_term => {
            "only the items of `preferredDuringSchedulingIgnoredDuringExecution` have this field; \
             a required rule lists its terms directly"
        }
        "replicas" if has("parallelism") => {
            "a Job says how many pods run at once with `parallelism`"
        }
        "replicas" if has("updateStrategy") => {
            "remove it: a DaemonSet runs one pod on each node that suits it"
        }
        "maxSurge" if has("partition") => {
            "remove it: a StatefulSet replaces its pods in place and never adds one"
        }
        _ => return None,
    };
    Some((DefectKind::MisplacedField, help))
}

/// Advice for a real operator that is not among `words`, where naming another is not enough.
pub fn for_foreign_operator(word: &str, words: &[&str]) -> Option<&'static str> {
    let is_for_toleration = words.contains(&"Equal");
    let advice = match word.to_ascii_lowercase().as_str() {
        "gt" | "lt" if is_for_toleration => {
            "tolerations compare numbers only from Kubernetes 1.35, behind a feature gate that is \
             off by default"
        }
        "gt" | "lt" => "only node affinity compares numbers; list the values with `In`",
        "in" if is_for_toleration => {
            "write `Equal` with one `value`, and one toleration for each value"
        }
        "notin" | "doesnotexist" | "notequal" if is_for_toleration => {
            "a toleration cannot exclude; to stay off nodes, use node affinity with `NotIn`"
        }
        _ => return None,
    };
    Some(advice)
}

/// The one of `words` that is meant by a word that is not among them.
pub fn meant_choice(word: &str, words: &'static [&'static str]) -> Option<&'static str> {
    let known = |meant: &'static str| words.contains(&meant).then_some(meant);
    match word.to_ascii_lowercase().as_str() {
        "equal" | "equals" | "eq" | "=" | "==" => known("Equal").or(known("In")),
        "notequal" | "notequals" | "ne" | "!=" => known("NotIn"),
        "notexists" | "notexist" => known("DoesNotExist"),
        ">" | "greaterthan" => known("Gt"),
        "<" | "lessthan" => known("Lt"),
        _ => spelling::resembling(word, words.iter().copied()),
    }
}

/// The fields meant by `key=value:Effect`, as `kubectl taint` takes it.
pub fn taint_parts(text: &str) -> Option<Json> {
    let (rest, effect) = text.split_once(':').unwrap_or((text, ""));
    let (key, value) = rest.split_once('=').unwrap_or((rest, ""));
    if NameFormat::LabelKey.fault(key).is_some() {
        return None;
    }
    let parts = [("key", key), ("value", value), ("effect", effect)];
    Some(parts.into_iter().filter(|(_, part)| !part.is_empty()).collect())
}

/// Advice for a name or label that breaks the rules of `format`, written in an object of `schema`.
pub fn for_malformed(text: &str, format: NameFormat, schema: Option<&Schema>) -> String {
    let has_effect = schema.is_some_and(|schema| schema.field("effect").is_some());
    if format == NameFormat::LabelKey
        && let Some(parts) = taint_parts(text)
    {
        if !has_effect {
            return format!("write only the key {} here, and the value on its own", parts["key"]);
        }
        let sentence =
            "that is the syntax of `kubectl taint`; in a manifest each part has its own field";
        return with_yaml(sentence, &parts);
    }

    let advice = match format {
        NameFormat::LabelValue if text.contains('*') => {
            "labels are matched exactly, without wildcards: list each value under `In`, \
             or use `Exists`"
        }
        NameFormat::LabelValue if text.contains(',') => {
            "a label has one value; to accept several, list them under `In` in `matchExpressions`"
        }
        _ => format.rule(),
    };
    advice.to_owned()
}

/// Advice for a list or map given as the value of a label in `field`. `words` are the list's items.
pub fn for_label_collection(field: &str, entry: MapEntry<'_>, words: &[&str]) -> String {
    let expressions = match entry.name() {
        "matchExpressions" => entry.value.to_json(),
        key if !words.is_empty() => json!([{"key": key, "operator": "In", "values": words}]),
        _ => return ONE_STRING_EACH.to_owned(),
    };
    let term = json!({ "matchExpressions": expressions });
    match field {
        "nodeSelector" => with_yaml(
            "for more than exact matches, use node affinity",
            &json!({"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}}}),
        ),
        "matchLabels" => with_yaml("to accept several values, write beside `matchLabels`", &term),
        _ => "give each key one string".to_owned(),
    }
}

/// The quantity that `text` probably means, and the advice to give.
pub fn for_quantity(resource: &str, text: &str) -> (Option<String>, String) {
    let text = text.trim();
    let unit_start = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(0);
    let (number, unit) = text.split_at(unit_start);
    let Some(suffix) = suffix_for(resource, unit) else {
        return (None, QUANTITY_SYNTAX.to_owned());
    };
    let meant = format!("{number}{suffix}");
    if number.is_empty() || Quantity::parse(&meant).is_none() {
        return (None, QUANTITY_SYNTAX.to_owned());
    }

    let help = match suffix {
        "k" | "M" | "G" | "T" | "P" => {
            format!(
                "write `{meant}` for powers of 1000, or `{number}{}i` for powers of 1024",
                suffix.to_uppercase()
            )
        }
        _ => format!("write `{meant}`"),
    };
    (Some(meant), help)
}

/// Kubernetes' suffix for a unit as people write it, such as `GB` or `cores`.
fn suffix_for(resource: &str, unit: &str) -> Option<&'static str> {
    const SUFFIXES: [&str; 11] = ["", "k", "M", "G", "T", "P", "Ki", "Mi", "Gi", "Ti", "Pi"];
    let unit = unit.trim().to_ascii_lowercase();
    let unit = unit.strip_suffix('b').unwrap_or(&unit);
    if resource != "cpu" {
        return SUFFIXES.into_iter().find(|suffix| suffix.eq_ignore_ascii_case(unit));
    }
    match unit {
        "core" | "cores" | "cpu" | "cpus" | "vcpu" => Some(""),
        "m" | "mc" | "millicores" => Some("m"),
        _ => None,
    }
}
