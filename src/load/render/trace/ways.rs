//! The ways in which the sources could make one change to a rendered object.

use itertools::Itertools;
use serde_json::Value as Json;

use super::difference;
use super::tracer::{ValueOrigin, ValueTracer};
use crate::load::render::file_part::{FilePart, key_of, path_of, with_path};
use crate::load::render::helm::probe::{Interface, routes};
use crate::load::render::helm::release::Release;
use crate::load::render::helm::values::{self, Author, Layer, value_at};
use crate::load::render::rendering::RenderRecipe;
use crate::load::render::texts::Texts;
use crate::load::render::yaml_file::{FileValue, YamlFile};
use crate::model::well_known::SCHEDULING_FIELDS;
use crate::source::{FileId, Span, TextEdit};
use crate::yaml::edit::{self, Path, PathStep, TreeEdit};
use crate::yaml::syntax::ValueKind;

const LONGEST_LINE: u32 = 400;

#[derive(Clone, Debug, PartialEq)]
pub enum Way {
    Yaml(FileId, Vec<TreeEdit>),
    Text(TextEdit),
}

/// For text that a template has just as it is rendered, from the start of its line.
pub fn same_edit_in_template(edit: &TextEdit, tracer: &ValueTracer<'_>) -> Option<TextEdit> {
    let objects = tracer.output.root().steps();
    let (document, _) =
        objects.filter(|(_, object)| object.span().start <= edit.span.start).last()?;
    let (before, _) = tracer.sources.surroundings(edit.span, LONGEST_LINE);
    let lead = &before[before.trim_end_matches('\n').rfind('\n')?..];
    let written = [lead, &tracer.sources.text(edit.span)].concat();
    let template = tracer.templates(&document).into_iter().next()?;
    // A template in an archive has no path, and cannot be edited.
    tracer.sources.path(template.file)?;
    let (at, _) = template.text.match_indices(&written).exactly_one().ok()?;
    let span = Span { file: template.file, start: (at + lead.len()) as u64, ..edit.span };
    Some(TextEdit { span, replacement: edit.replacement.clone() })
}

pub fn edits_for(ways: &[&Way], tracer: &ValueTracer<'_>) -> Option<Vec<TextEdit>> {
    let mut edits = Vec::new();
    let mut changes = Vec::new();
    for way in ways {
        match way {
            Way::Text(edit) => edits.push(edit.clone()),
            Way::Yaml(file, tree_edits) => {
                changes.extend(tree_edits.iter().map(|change| (*file, change.clone())))
            }
        }
    }
    for (file, changes) in
        changes.into_iter().into_group_map().into_iter().sorted_by_key(|&(file, _)| file)
    {
        let input = tracer.input(file)?;
        let text = tracer.sources.whole_text(file);
        edits.extend(if input.document_count() == 0 {
            first_values(file, &text, &changes)?
        } else {
            input.plan(&text, &changes)?
        });
    }
    let is_editable = |edit: &TextEdit| {
        tracer.sources.path(edit.span.file).is_some()
            || tracer.sources.name(edit.span.file).starts_with('<')
    };
    if edits.iter().all(is_editable) { Some(edits) } else { None }
}

/// For a values file that holds nothing yet, or only comments.
fn first_values(file: FileId, text: &str, changes: &[TreeEdit]) -> Option<Vec<TextEdit>> {
    let mut values = Json::Null;
    changes
        .iter()
        .try_for_each(|change| difference::apply(&mut values, change, &path_of(change)[1..]))?;
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let end = Span::new(file, text.len() as u64, text.len() as u64);
    Some(vec![TextEdit { span: end, replacement: format!("{gap}{}\n", edit::to_yaml(&values)) }])
}

/// As much of the change's path as the output has already.
pub fn anchor_of(change: &TreeEdit, output: &YamlFile) -> Path {
    let path = path_of(change);
    let exists = |&depth: &usize| output.at(&path[..depth]).kind() != ValueKind::Absent;
    path[..(1..=path.len()).rfind(exists).unwrap_or(0)].to_vec()
}

/// Best first.
pub fn ways_to_make(change: &TreeEdit, tracer: &mut ValueTracer<'_>) -> Vec<Way> {
    let path = path_of(change);
    let anchor = &anchor_of(change, &tracer.output);
    if anchor.is_empty() {
        return Vec::new();
    }
    let rest = &path[anchor.len()..];
    let origins = tracer.origins(std::slice::from_ref(anchor)).concat();
    let rendered = tracer.output.at(anchor);

    let mut ways = Vec::new();
    let mut at_sources: Vec<(FilePart, TreeEdit)> = Vec::new();
    for origin in &origins {
        if let Some(place) = &origin.place {
            if origin.is_whole
                && let Some(change) = fitted(change, origin, rendered)
            {
                at_sources.push((place.join(rest), change));
            }
        } else if rendered.is_scalar() {
            ways.extend(in_template(change, origin, tracer).map(Way::Text));
        }
    }

    if let RenderRecipe::Helm(release) = &tracer.rendering.recipe {
        let layers = release.layers();
        let replaces_value = matches!(change, TreeEdit::Set { .. }) && rest.is_empty();
        for (place, change) in &at_sources {
            ways.extend(ways_in_values(place, change, replaces_value, &layers, tracer));
        }
        let is_empty_collection = !rendered.has_children() && !rendered.is_scalar();
        if ways.is_empty() || is_empty_collection || !rendered.is_set() {
            ways.splice(0..0, through_unused_value(change, release, tracer));
        }
    } else {
        ways.extend(at_sources.iter().map(|(place, change)| in_place(place, change)));
        if !rest.is_empty() {
            let has_anchor = |part: &FilePart| {
                tracer.node(&part.join(&anchor[1..])).is_some_and(FileValue::is_set)
            };
            let documents = tracer.documents_of(&path[0]).into_iter().filter(has_anchor);
            ways.splice(0..0, documents.map(|part| in_place(&part.join(&path[1..]), change)));
        }
    }

    let mut distinct = Vec::new();
    for way in ways {
        if !distinct.contains(&way) {
            distinct.push(way);
        }
    }
    distinct
}

fn in_place(place: &FilePart, change: &TreeEdit) -> Way {
    Way::Yaml(place.file, vec![with_path(change, place.path.clone())])
}

/// A Helm value can be changed where it is written, or overridden in the last layer. Best first.
fn ways_in_values(
    place: &FilePart,
    change: &TreeEdit,
    replaces_value: bool,
    layers: &[Layer],
    tracer: &ValueTracer<'_>,
) -> Vec<Way> {
    let mut ways = vec![in_place(place, change)];
    let owner = layers.iter().find_map(|layer| Some((layer.author, layer.values_path(place)?)));
    if let Some((author, path)) = owner
        && let Some(on_top) = overriding(change, &path, layers, tracer)
    {
        // Deleting a default would change the chart for all who use it, and null is how Helm drops
        // one.
        if author == Author::Chart && !replaces_value {
            ways.insert(0, on_top);
        } else {
            ways.push(on_top);
        }
    }
    ways
}

/// The change as its source must take it: a template may have put text around the value.
fn fitted(change: &TreeEdit, origin: &ValueOrigin, rendered: FileValue<'_>) -> Option<TreeEdit> {
    let TreeEdit::Set { path, value } = change else { return Some(change.clone()) };
    if !rendered.is_scalar() || origin.leaf.text == rendered.text() {
        return Some(change.clone());
    }

    let (before, after) = rendered.text().split_once(&origin.leaf.text)?;
    let middle = value.as_str()?.strip_prefix(before)?.strip_suffix(after)?;
    let value = match middle.parse::<i64>() {
        Ok(number) if origin.leaf.kind == ValueKind::Int => Json::from(number),
        _ => Json::from(middle),
    };
    Some(TreeEdit::Set { path: path.clone(), value })
}

fn in_template(
    change: &TreeEdit,
    origin: &ValueOrigin,
    tracer: &ValueTracer<'_>,
) -> Option<TextEdit> {
    let span = origin.leaf.span;
    let path = path_of(change);
    let template =
        tracer.templates(&path[0]).into_iter().find(|template| template.file == span.file)?;
    let is_quoted = template.text[..span.start as usize].ends_with(['"', '\'']);
    Some(match change {
        TreeEdit::Set { value: Json::String(text), .. } if is_quoted => {
            TextEdit { span, replacement: text.clone() }
        }
        TreeEdit::Set { value, .. } => TextEdit { span, replacement: edit::to_yaml(value) },
        TreeEdit::Rename { key, .. } => TextEdit {
            span: template.key_above(span, key_of(path.last()?)?)?,
            replacement: key.clone(),
        },
        TreeEdit::Remove { .. } => {
            TextEdit { span: template.plain_line(span)?, replacement: String::new() }
        }
        TreeEdit::Append { .. } | TreeEdit::Move { .. } => return None,
    })
}

/// Makes the change in the user's last values, or in the chart's own if there are none. `path` is
/// among the values.
fn overriding(
    change: &TreeEdit,
    path: &[PathStep],
    layers: &[Layer],
    tracer: &ValueTracer<'_>,
) -> Option<Way> {
    let top = layers.last()?;
    let mut all = values::merged(layers, Texts::of(tracer.sources));
    difference::apply(&mut all, change, path)?;
    // Lists replace each other whole.
    let key_path =
        &path[..path.iter().position(|step| key_of(step).is_none()).unwrap_or(path.len())];
    let mut paths = vec![key_path.to_vec()];
    if let TreeEdit::Rename { key, .. } = change
        && key_path.len() == path.len()
    {
        paths.push([&path[..path.len() - 1], &[PathStep::Key(key.clone())]].concat());
    }
    let set = |path: &Path| {
        Some(TreeEdit::Set {
            path: top.place_of(path)?.path,
            value: value_at(&all, path).cloned().unwrap_or_default(),
        })
    };
    Some(Way::Yaml(top.part.file, paths.iter().map(set).collect::<Option<_>>()?))
}

/// For a field that the output lacks or leaves empty: finds the value that would fill it.
fn through_unused_value(
    change: &TreeEdit,
    release: &Release,
    tracer: &ValueTracer<'_>,
) -> Vec<Way> {
    let path = path_of(change);
    let texts = Texts::of(tracer.sources);
    let is_field = |step: &PathStep| {
        key_of(step).is_some_and(|key| SCHEDULING_FIELDS.contains(&key) || key.ends_with("trategy"))
    };
    let Some(depth) = path.iter().position(is_field) else { return Vec::new() };
    let field = key_of(&path[depth]).unwrap_or_default();
    let candidates =
        Interface::of(release, texts).paths_for(field, &values::merged(&release.values, texts));
    let all = routes(release, field, &candidates, texts, tracer.runner).unwrap_or_default();
    let to_field = all.iter().filter(|route| route.to == path[..=depth]);
    let narrowest_first =
        to_field.sorted_by_key(|route| all.iter().filter(|other| other.from == route.from).count());
    let layers = release.layers();
    narrowest_first
        .filter_map(|route| {
            overriding(change, &[&route.from, &path[depth + 1..]].concat(), &layers, tracer)
        })
        .collect()
}
