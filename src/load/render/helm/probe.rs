//! Finds out where a chart takes a field from, by planting markers in its values and seeing where
//! they arrive.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::release::Release;
use super::values::{self, Author, nested};
use crate::load::render::file_part::{key_of, keys};
use crate::load::render::program::Runner;
use crate::load::render::texts::Texts;
use crate::load::render::yaml_file::YamlFile;
use crate::model::well_known::SCHEDULING_FIELDS;
use crate::source::FileId;
use crate::yaml::edit::Path;

const MOST_PROBES: usize = 200;

/// What a chart's own files say of its values.
pub struct Interface {
    pub defaults: Json,
    /// Each `.Values.a.b` in a template, as a path among the top chart's values.
    pub mentions: Vec<Path>,
    /// The last keys of other chains, such as `$component.tolerations`, whose start only a
    /// rendering can tell.
    pub loose_keys: Vec<String>,
}

impl Interface {
    pub fn of(release: &Release, texts: Texts<'_>) -> Interface {
        let layers = release.layers();
        let defaults =
            values::merged(layers.iter().filter(|layer| layer.author == Author::Chart), texts);
        let mut mentions = Vec::new();
        let mut loose_keys = Vec::new();
        for member in &release.chart.members {
            for (_, file) in release.chart.templates_of(member) {
                let text = texts.text(file);
                let actions = text.split("{{").skip(1).filter_map(|rest| rest.split("}}").next());
                let is_boundary =
                    |character: char| !character.is_alphanumeric() && !"._".contains(character);
                for chain in actions.flat_map(|action| action.split(is_boundary)) {
                    match chain.split_once(".Values.") {
                        Some((_, rest)) if rest.starts_with("global.") => {
                            mentions.push(keys(&rest.split('.').collect_vec()))
                        }
                        Some((_, rest)) => {
                            mentions.push(
                                [keys(&member.values_path), keys(&rest.split('.').collect_vec())]
                                    .concat(),
                            );
                        }
                        None => loose_keys.extend(chain.split('.').map(String::from)),
                    }
                }
            }
        }
        loose_keys.sort();
        loose_keys.dedup();
        Interface { defaults, mentions, loose_keys }
    }

    /// The paths at which the chart might take a field of this name.
    pub fn paths_for(&self, field: &str, user_values: &Json) -> Vec<Path> {
        let is_field = |path: &Path| {
            path.last()
                .and_then(key_of)
                .is_some_and(|key| key.to_lowercase().ends_with(&field.to_lowercase()))
        };
        let mut paths = self.mentions.iter().filter(|path| is_field(path)).cloned().collect_vec();
        let is_loose = self.loose_keys.iter().any(|key| key == field);
        for source in [&self.defaults, user_values] {
            values::walk_maps(source, &mut Path::new(), &mut |path, _| {
                let key = path.last().and_then(key_of).unwrap_or_default();
                if is_field(path) {
                    paths.push(path.clone());
                } else if is_loose && SCHEDULING_FIELDS.contains(&key) {
                    paths.push([&path[..path.len() - 1], &keys(&[field])].concat());
                }
            });
        }
        paths.into_iter().unique_by(|path| dotted(path)).take(MOST_PROBES).collect()
    }
}

pub fn dotted(path: &[crate::yaml::edit::PathStep]) -> String {
    path.iter().filter_map(key_of).join(".")
}

/// A path among the values, and a place in the output that it feeds.
pub struct Route {
    pub from: Path,
    /// The path of the field, starting with its object's index.
    pub to: Path,
}

/// Where a value planted at each of these paths arrives under the key `field`. `None` if the chart
/// refuses them.
pub fn routes(
    release: &Release,
    field: &str,
    paths: &[Path],
    texts: Texts<'_>,
    runner: &Runner,
) -> Option<Vec<Route>> {
    let marker = |index: usize| format!("zq{index}qz");
    let mut probe = json!({});
    for (index, path) in paths.iter().enumerate() {
        let marker = marker(index);
        let planted = match field {
            "tolerations" => json!([{"key": marker}]),
            "topologySpreadConstraints" => json!([{"topologyKey": marker, "labelSelector": {}}]),
            "resources" => json!({"limits": {marker.as_str(): marker}}),
            _ => json!({marker.as_str(): marker}),
        };
        values::merge(&mut probe, nested(path, planted));
    }
    let output = release.render(texts, Some(&probe), runner).ok()?;
    let parsed = YamlFile::parse(FileId(0), &output).ok()?;

    let mut routes = Vec::new();
    parsed.root().walk(&mut Path::new(), &mut |path, node| {
        let index = node
            .text()
            .strip_prefix("zq")
            .and_then(|rest| rest.strip_suffix("qz")?.parse::<usize>().ok());
        let depth = path.iter().rposition(|step| key_of(step) == Some(field));
        if let (Some(from), Some(depth)) = (index.and_then(|index| paths.get(index)), depth) {
            routes.push(Route { from: from.clone(), to: path[..=depth].to_vec() });
        }
    });
    Some(routes)
}
