//! Stands in for a chart that is not in the repository: puts the scheduling blocks of its values
//! into pod templates.

use serde_json::{Map, Value as Json, json};

use super::values::{self, Layer, is_scheduling_block, is_switched_off};
use crate::load::render::file_part::key_of;
use crate::load::render::texts::Texts;
use crate::validation::{field_named_by, find_pod_fields};
use crate::yaml::edit::{self, Path, PathStep};

/// The API group of the objects that it makes. They have the kind and name of their release, and no
/// replicas.
pub const STAND_IN_GROUP: &str = "values.schedlint";
/// The kind of those that stand for a chart which has no release of its own.
pub const STAND_IN_CHART: &str = "Chart";

#[derive(Clone, Debug)]
pub struct StandIn {
    pub kind: String,
    /// The release's name, namespace and request to ignore rules.
    pub metadata: Json,
    pub values: Vec<Layer>,
    /// Where the chart's values lie among those: a dependency's are under its name.
    pub scope: Path,
}

impl StandIn {
    /// One object for each map of the values that holds a scheduling block.
    pub fn render(&self, texts: Texts<'_>) -> String {
        let all = values::merged(&self.values, texts);
        let passed_down = values::value_at(&all, &self.scope).unwrap_or(&Json::Null);
        let mut output = String::new();
        for mut spec in components(passed_down) {
            let mut container = json!({"name": "main", "image": "unknown"});
            for (key, block) in spec.clone() {
                if field_named_by(&key) == Some("resources") {
                    spec.shift_remove(&key);
                    container[key] = block;
                }
            }
            spec.insert("containers".into(), json!([container]));
            let object = json!({
                "apiVersion": format!("{STAND_IN_GROUP}/v1"),
                "kind": self.kind,
                "metadata": self.metadata,
                "spec": {"replicas": 0, "template": {"spec": spec}},
            });
            output += &format!("---\n{}\n", edit::to_yaml(&object));
        }
        output
    }
}

/// The scheduling blocks of each map that has some.
fn components(all: &Json) -> Vec<Map<String, Json>> {
    let mut blocks = Vec::new();
    values::walk_maps(all, &mut Path::new(), &mut |path, value| {
        let key = path.last().and_then(key_of).unwrap_or_default();
        // The chart may pass such a block through `tpl`.
        if is_scheduling_block(field_named_by(key).unwrap_or(key), value)
            && !value.to_string().contains("{{")
        {
            blocks.push(path.clone());
        }
    });
    // Inside a list, or malformed, a block must leave no doubt what it is.
    blocks.extend(find_pod_fields(all).into_iter().map(|field| field.path));

    let mut components: Vec<(&[PathStep], Map<String, Json>)> = Vec::new();
    for path in blocks.iter().filter(|path| !is_switched_off(all, path)) {
        let Some((PathStep::Key(key), holder)) = path.split_last() else { continue };
        let Some(block) = values::value_at(all, path) else { continue };
        if field_named_by(key).is_none() {
            continue;
        }
        let position = components.iter().position(|(known, _)| *known == holder);
        let position = position.unwrap_or_else(|| {
            components.push((holder, Map::new()));
            components.len() - 1
        });
        components[position].1.insert(key.clone(), without_nulls(block));
    }
    components.into_iter().map(|(_, blocks)| blocks).collect()
}

fn without_nulls(value: &Json) -> Json {
    let Json::Object(map) = value else { return value.clone() };
    map.iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| (key.as_str(), without_nulls(value)))
        .collect()
}
