//! Layers of values, and how Helm merges them.

use serde_json::Value as Json;

use crate::load::render::file_part::{FilePart, key_of};
use crate::load::render::texts::Texts;
use crate::load::render::yaml_file::FileValue;
use crate::model::spelling;
use crate::model::well_known::SCHEDULING_FIELDS;
use crate::validation::is_shaped_like;
use crate::yaml::edit::{Path, PathStep};
use crate::yaml::syntax::ValueKind;

/// The field that a key names, or is a slip for.
pub fn field_meant_by(key: &str) -> Option<&'static str> {
    spelling::nearest(key, SCHEDULING_FIELDS)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    Chart,
    User,
}

/// One file or block of values. A later layer wins.
#[derive(Clone, Debug)]
pub struct Layer {
    pub part: FilePart,
    /// Where it applies among the chart's values: a subchart's defaults lie under its name.
    pub prefix: Path,
    pub author: Author,
}

impl Layer {
    pub fn of_user(part: FilePart) -> Layer {
        Layer { part, prefix: Path::new(), author: Author::User }
    }

    /// The path of the map of values within its file.
    pub fn root(&self) -> FilePart {
        if self.part.path.is_empty() {
            self.part.join(&[PathStep::Index(0)])
        } else {
            self.part.clone()
        }
    }

    /// What the chart calls the value at this place, if that lies in this layer.
    pub fn values_path(&self, place: &FilePart) -> Option<Path> {
        if place.file != self.part.file {
            return None;
        }
        let within = place.path.strip_prefix(self.root().path.as_slice())?;
        Some([&self.prefix, within].concat())
    }

    /// Where this layer has, or would have, the value that the chart calls `path`.
    pub fn place_of(&self, path: &[PathStep]) -> Option<FilePart> {
        Some(self.root().join(path.strip_prefix(self.prefix.as_slice())?))
    }

    fn json(&self, texts: Texts<'_>) -> Option<Json> {
        let parsed = texts.parse(self.part.file).ok()?;
        let values = parsed.at(&self.root().path).content();
        if values.kind() != ValueKind::Map {
            return None;
        }
        Some(nested(&self.prefix, values.to_json()))
    }
}

pub fn merged<'a>(layers: impl IntoIterator<Item = &'a Layer>, texts: Texts<'_>) -> Json {
    let mut values = Json::Object(serde_json::Map::new());
    for layer in layers.into_iter().filter_map(|layer| layer.json(texts)) {
        merge(&mut values, layer);
    }
    values
}

/// Maps merge, null deletes, and anything else replaces: `CoalesceTables` in Helm.
pub fn merge(values: &mut Json, later: Json) {
    merge_with(values, later, Nulls::Delete);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nulls {
    Delete,
    /// As in helmfile's own values, where a key that is left empty can still be tested.
    Stay,
}

pub fn merge_with(values: &mut Json, later: Json, nulls: Nulls) {
    match (values, later) {
        (Json::Object(values), Json::Object(later)) => {
            for (key, value) in later {
                if value.is_null() && nulls == Nulls::Delete {
                    values.shift_remove(&key);
                } else {
                    merge_with(values.entry(key).or_insert(Json::Null), value, nulls);
                }
            }
        }
        (values, later) => *values = later,
    }
}

/// The value, wrapped in a map for each key of the path.
pub fn nested(path: &[PathStep], value: Json) -> Json {
    path.iter().rev().filter_map(key_of).fold(value, |value, key| serde_json::json!({key: value}))
}

pub fn value_at<'a>(values: &'a Json, path: &[PathStep]) -> Option<&'a Json> {
    path.iter().try_fold(values, |value, step| match step {
        PathStep::Key(key) => value.get(key),
        PathStep::Index(index) => value.get(index),
    })
}

/// Calls `visit` on every entry that is reached through maps alone.
pub fn walk_maps<'a>(values: &'a Json, path: &mut Path, visit: &mut impl FnMut(&Path, &'a Json)) {
    for (key, value) in values.as_object().into_iter().flatten() {
        path.push(PathStep::Key(key.clone()));
        visit(path, value);
        walk_maps(value, path, visit);
        path.pop();
    }
}

/// Whether some map on the way has `enabled: false`, which by convention switches its component
/// off.
pub fn is_switched_off(values: &Json, path: &[PathStep]) -> bool {
    let is_off =
        |component: &Json| ["enabled", "enable"].iter().any(|switch| component[switch] == false);
    (0..path.len()).filter_map(|depth| value_at(values, &path[..depth])).any(is_off)
}

/// Whether a value under this key has the shape of the Kubernetes field of that name. Charts use
/// the names freely.
pub fn is_scheduling_block(key: &str, value: &Json) -> bool {
    !is_empty(value) && is_shaped_like(key, value)
}

pub fn is_empty(value: &Json) -> bool {
    match value {
        Json::Object(map) => map.values().all(is_empty),
        Json::Array(items) => items.is_empty(),
        other => other.is_null(),
    }
}

/// Whether sops has encrypted something in it that bears on placement.
pub fn hides_placement(values: FileValue<'_>) -> bool {
    let mut is_hidden = false;
    values.walk(&mut Path::new(), &mut |path, node| {
        let is_encrypted = node.text().starts_with("ENC[");
        is_hidden |= is_encrypted && path.iter().filter_map(key_of).any(affects_placement);
    });
    is_hidden
}

/// Whether the values under this key bear on where pods go, or on how many there are.
pub fn affects_placement(key: &str) -> bool {
    SCHEDULING_FIELDS.contains(&key) || key.starts_with("replica")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_same_named_key_of_another_shape_is_no_scheduling_block() {
        for (key, value, expected) in [
            ("nodeSelector", json!({"pool": "a"}), true),
            ("nodeSelector", json!({"matchLabels": {"pool": "a"}}), false),
            ("nodeSelector", json!({}), false),
            ("tolerations", json!([{"operator": "Exists"}]), true),
            ("tolerations", json!(["a"]), false),
            ("affinity", json!("soft"), false),
            ("affinity", json!({"nodeAffinity": {"type": "hard"}}), false),
            (
                "affinity",
                json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [1]}}),
                true,
            ),
            ("resources", json!({"requests": {"cpu": 1}, "limits": null}), true),
            ("resources", json!({"limits": {"memory": "512m", "example.com/gpu": 1}}), true),
            ("resources", json!({"requests": {"storage": "1Gi"}}), false),
            ("resources", json!({"limits": {"cpu": "1000", "memory": "1Ti"}}), false),
            ("resources", json!(["pods"]), false),
            ("resources", json!({"server": {"requests": {"cpu": 1}}}), false),
        ] {
            assert_eq!(is_scheduling_block(key, &value), expected, "{key}: {value}");
        }
    }
}
