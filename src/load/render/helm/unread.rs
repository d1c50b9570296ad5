//! Finds the scheduling values that a user sets and the chart never reads.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::probe::{Interface, dotted, routes};
use super::release::Release;
use super::values::{self, is_scheduling_block, is_switched_off, nested, value_at};
use crate::load::render::file_part::{key_of, keys};
use crate::load::render::program::Runner;
use crate::load::render::texts::Texts;
use crate::model::spelling::nearest;
use crate::model::well_known::SCHEDULING_FIELDS;
use crate::source::Span;
use crate::yaml::edit::{Path, PathStep};

/// Numbers from here up are markers: no chart prints them by chance.
const FIRST_MARKER: usize = 918_273_000;

/// What charts call the single values that decide how many pods there are, and where they go.
const SCHEDULING_SETTINGS: [&str; 9] = [
    "replicaCount",
    "replicas",
    "minReplicas",
    "maxReplicas",
    "priorityClassName",
    "runtimeClassName",
    "schedulerName",
    "podAntiAffinityPreset",
    "storageClass",
];

/// One scheduling block in the user's values.
#[derive(Clone, Debug)]
pub struct ValueSetting {
    pub span: Span,
    /// Dotted, as in `cache.tolerations`.
    pub path: String,
    pub reach: ValueReach,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueReach {
    /// It is read, its component is off, or we cannot tell.
    Harmless,
    /// With the paths at which the same field does reach an object, likeliest first.
    Unread(Vec<String>),
    /// A template reads it under a condition that is false, though its component is rendered.
    Guarded,
}

/// Renders again only for a block that the output or the chart's files give no sign of.
pub fn settings(
    release: &Release,
    output: &str,
    texts: Texts<'_>,
    runner: &Runner,
) -> Vec<ValueSetting> {
    let user_values = values::merged(&release.values, texts);
    let mut blocks: Vec<(Path, &Json)> = Vec::new();
    let mut slips: Vec<(Path, &str)> = Vec::new();
    values::walk_maps(&user_values, &mut Path::new(), &mut |path, value| {
        let key = path.last().and_then(key_of).unwrap_or_default();
        if is_scheduling_block(field_of(path), value) {
            blocks.push((path.clone(), value));
        } else if let Some(meant) = nearest(key, SCHEDULING_SETTINGS).filter(|meant| *meant != key)
        {
            slips.push((path.clone(), meant));
        }
    });
    if blocks.is_empty() && slips.is_empty() {
        return Vec::new();
    }

    let check = UnusedValuesCheck {
        release,
        interface: Interface::of(release, texts),
        user_values: &user_values,
        all_values: values::merged(&release.layers(), texts),
        output,
        texts,
        runner,
    };
    let mut settings = Vec::new();
    for (path, block) in &blocks {
        let Some(span) = last_set_at(release, path, texts) else { continue };
        let is_reused = is_aliased(span, texts);
        let reach = if is_reused { ValueReach::Harmless } else { check.reach(path, block) };
        settings.push(ValueSetting { span, path: dotted(path), reach });
    }
    for (path, meant) in &slips {
        let Some(span) = last_set_at(release, path, texts) else { continue };
        settings.push(ValueSetting {
            span,
            path: dotted(path),
            reach: check.reach_of_slip(path, meant),
        });
    }
    settings
}

/// The key in the last of the user's layers that sets this value.
fn last_set_at(release: &Release, path: &Path, texts: Texts<'_>) -> Option<Span> {
    release.values.iter().rev().find_map(|layer| {
        let parsed = texts.parse(layer.part.file).ok()?;
        let value = parsed.at(&layer.place_of(path)?.path);
        if !value.is_set() {
            return None;
        }
        Some(value.key_span().unwrap_or(value.span()))
    })
}

/// Whether an alias carries the entry at this key to another place, where the chart may read it.
fn is_aliased(key: Span, texts: Texts<'_>) -> bool {
    if !texts.sources.contains(key.file, "*") {
        return false;
    }
    let Ok(parsed) = texts.parse(key.file) else { return false };
    let mut places = 0;
    parsed.root().walk(&mut Path::new(), &mut |_, value| {
        places += usize::from(value.key_span() == Some(key));
    });
    places > 1
}

/// The last key, as Kubernetes spells it.
fn field_of(path: &[PathStep]) -> &str {
    let key = path.last().and_then(key_of).unwrap_or_default();
    values::field_meant_by(key).unwrap_or(key)
}

struct UnusedValuesCheck<'a> {
    release: &'a Release,
    interface: Interface,
    user_values: &'a Json,
    all_values: Json,
    output: &'a str,
    texts: Texts<'a>,
    runner: &'a Runner,
}

impl UnusedValuesCheck<'_> {
    fn reach(&self, path: &Path, block: &Json) -> ValueReach {
        if is_switched_off(&self.all_values, path)
            || self.is_in_idle_subchart(path)
            || self.is_for_missing_dependency(path)
            || self.is_own_spelling(path)
        {
            return ValueReach::Harmless;
        }
        if !self.interface.mentions.iter().any(|mention| mention.starts_with(path)) {
            return self.unread(path, block).map_or(ValueReach::Harmless, ValueReach::Unread);
        }
        let is_guarded = !appears_in(self.output, block)
            && !self.may_be_outranked(path)
            && !self.may_arrive(path, block)
            && self.is_switched_on(&path[..path.len() - 1]);
        if is_guarded { ValueReach::Guarded } else { ValueReach::Harmless }
    }

    /// It is a slip only if the chart has the key that was meant in that place, and never this one.
    fn reach_of_slip(&self, path: &Path, meant: &str) -> ValueReach {
        let key = path.last().and_then(key_of).unwrap_or_default();
        let meant = [&path[..path.len() - 1], &keys(&[meant])].concat();
        let is_known = self.interface.mentions.contains(&meant)
            || value_at(&self.interface.defaults, &meant).is_some();
        let is_idle = is_switched_off(&self.all_values, path);
        if !is_known || is_idle || self.chart_has_word(key) || self.output.contains(key) {
            return ValueReach::Harmless;
        }
        ValueReach::Unread(vec![dotted(&meant)])
    }

    fn chart_has_word(&self, wanted: &str) -> bool {
        self.release.chart.sources().any(|file| {
            let text = self.texts.text(file);
            text.split(|character: char| !character.is_alphanumeric()).any(|word| word == wanted)
        })
    }

    /// A chart may have a `nodeSelectors` of its own, and do with it what it likes.
    fn is_own_spelling(&self, path: &Path) -> bool {
        let key = path.last().and_then(key_of).unwrap_or_default();
        !key.eq_ignore_ascii_case(field_of(path)) && self.chart_has_word(key)
    }

    /// A chart may take a block as the default for its components, or prefer a global one.
    fn may_be_outranked(&self, path: &Path) -> bool {
        let parent = &path[..path.len() - 1];
        let mut has_rival = false;
        values::walk_maps(&self.all_values, &mut Path::new(), &mut |other, value| {
            let is_related = other.starts_with(parent)
                || [other, path].iter().any(|path| key_of(&path[0]) == Some("global"));
            let is_alike = field_of(other) == field_of(path) && !values::is_empty(value);
            has_rival |= other != path && is_related && is_alike;
        });
        has_rival
    }

    /// True too if the chart refuses the markers.
    fn may_arrive(&self, path: &Path, block: &Json) -> bool {
        let mut count = 0;
        let probe = nested(path, marked(block, &mut count));
        let Ok(output) = self.release.render(self.texts, Some(&probe), self.runner) else {
            return true;
        };
        (0..count).any(|index| output.contains(&(FIRST_MARKER + index).to_string()))
    }

    fn unread(&self, path: &Path, block: &Json) -> Option<Vec<String>> {
        let field = field_of(path);
        let parent = &path[..path.len() - 1];
        let is_loose = self.interface.loose_keys.iter().any(|key| key == field);
        let is_declared = value_at(&self.interface.defaults, path).is_some();
        if (is_declared && is_loose) || self.may_arrive(path, block) {
            return None;
        }
        // The templates might read it from a component that something other than `enabled` switches
        // off.
        let is_known_component =
            !parent.is_empty() && value_at(&self.interface.defaults, parent).is_some();
        if is_loose && is_known_component && !self.is_switched_on(parent) {
            return None;
        }
        let candidates = self.interface.paths_for(field, self.user_values);
        let routes =
            routes(self.release, field, &candidates, self.texts, self.runner).unwrap_or_default();
        let written = dotted(path);
        let likeness =
            |other: &String| (strsim::normalized_levenshtein(other, &written) * 1000.0) as i64;
        let paths = routes.iter().map(|route| dotted(&route.from)).unique();
        let likeliest_first = paths.sorted_by_key(|other| {
            let ends_alike = written.ends_with(other.as_str()) || other.ends_with(&written);
            (!ends_alike, -likeness(other))
        });
        Some(likeliest_first.collect())
    }

    fn is_for_missing_dependency(&self, path: &[PathStep]) -> bool {
        self.release.chart.members.iter().any(|member| {
            let within = path.strip_prefix(keys(&member.values_path).as_slice());
            let key = within.and_then(|within| key_of(within.first()?));
            let is_global = key_of(&path[0]) == Some("global");
            member.missing.iter().any(|dependency| is_global || key == Some(&dependency.key))
        })
    }

    fn is_in_idle_subchart(&self, path: &[PathStep]) -> bool {
        let mut owners = self
            .release
            .chart
            .members
            .iter()
            .filter(|member| path.starts_with(&keys(&member.values_path)));
        owners.any(|member| !self.output.contains(&format!("# Source: {}", member.prefix)))
    }

    fn is_switched_on(&self, component: &[PathStep]) -> bool {
        SCHEDULING_FIELDS.iter().any(|field| {
            let path = [component, &keys(&[field])].concat();
            let is_known = value_at(&self.interface.defaults, &path).is_some()
                || self.interface.mentions.contains(&path);
            is_known
                && routes(self.release, field, &[path], self.texts, self.runner)
                    .is_some_and(|found| !found.is_empty())
        })
    }
}

/// Whether the output has every key and scalar of the block somewhere.
fn appears_in(output: &str, block: &Json) -> bool {
    match block {
        Json::Object(map) => map.iter().all(|(key, value)| {
            values::is_empty(value) || (output.contains(key) && appears_in(output, value))
        }),
        Json::Array(items) => items.iter().all(|item| appears_in(output, item)),
        Json::String(text) => output.contains(text),
        scalar => output.contains(&scalar.to_string()),
    }
}

/// The block with each scalar replaced by a marker. A quantity keeps its unit, in case a template
/// works with it.
fn marked(block: &Json, count: &mut usize) -> Json {
    match block {
        Json::Object(map) => {
            map.iter().map(|(key, value)| (key.as_str(), marked(value, count))).collect()
        }
        Json::Array(items) => items.iter().map(|item| marked(item, count)).collect(),
        Json::Null => Json::Null,
        scalar => {
            *count += 1;
            let unit = scalar
                .as_str()
                .unwrap_or_default()
                .trim_start_matches(|character: char| !character.is_alphabetic());
            json!(format!("{}{unit}", FIRST_MARKER + *count - 1))
        }
    }
}
