//! Reads the groups of pods that a custom resource asks for.

use std::sync::Arc;

use super::group::{PodGroup, groups};
use super::operators;
use super::path::{FieldPath, descend};
use super::row::CustomKind;
use crate::model::meta::Meta;
use crate::model::spanned::{Spanned, Word};
use crate::model::workload::Workload;
use crate::yaml::edit::{Path, PathStep};
use crate::yaml::syntax::Value;

/// An object of a kind that some row describes.
#[derive(Clone, Debug)]
pub struct CustomResource {
    pub meta: Meta,
    /// One for each group of like pods. Their ids differ in `part`.
    pub workloads: Vec<Arc<Workload>>,
    /// Where its rows look for a template, for a resource in which they found none.
    pub sought: String,
    /// Why it has no workloads, where it says something of its pods that no row can.
    pub unfollowed: Option<&'static str>,
    /// The configured paths that lead to nothing in it, each where the configuration has it.
    pub unmatched: Vec<Spanned<String>>,
    /// Those that it names for the claims which its operator makes.
    pub storage_classes: Vec<Word>,
}

/// A part of a custom resource that has one of Kubernetes' own shapes.
#[derive(Clone, Debug, PartialEq)]
pub struct Embedded {
    pub path: Path,
    /// The field of a pod that it is, or the operator's own setting. `None` for a whole template.
    pub field: Option<String>,
}

/// Whether a path finds no value, however its wildcards are filled in. A number is no path.
fn leads_nowhere(path: &FieldPath, root: Value<'_>) -> bool {
    let is_set = |choice: &Path| descend(root, &path.filled(choice)).is_set();
    !path.choices(root).iter().any(is_set) && !path.is_number()
}

/// `key` is the one that `value` stands under.
fn storage_classes_in(value: Value<'_>, key: &str) -> Vec<Word> {
    let mut classes: Vec<_> =
        value.items().flat_map(|item| storage_classes_in(item, key)).collect();
    for entry in value.entries() {
        let is_class = matches!(
            (key, entry.name()),
            (_, "storageClass" | "storageClassName") | ("storage" | "volumes", "class")
        );
        // Buckets have classes too, in capitals. Anything but a plain name may yet be filled in.
        let is_name = |name: &&str| {
            name.starts_with(|first: char| first.is_ascii_lowercase())
                && name.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '-' | '.'))
        };
        match entry.value.as_str().filter(|name| is_class && is_name(name)) {
            Some(name) => classes.push(Word::new(name.into(), entry.value.span())),
            None => classes.extend(storage_classes_in(entry.value, entry.name())),
        }
    }
    classes
}

impl CustomResource {
    pub(in crate::model) fn read(
        root: Value<'_>,
        rows: &[&CustomKind],
        meta: Meta,
    ) -> CustomResource {
        let mut workloads: Vec<Workload> = Vec::new();
        let unfollowed = rows.first().and_then(|row| operators::unfollowed(row.operator?, root));
        let followed = if unfollowed.is_some() { Vec::new() } else { groups(root, rows) };
        for (position, group) in followed.iter().enumerate() {
            let mut meta = meta.clone();
            meta.id.part = group.name().unwrap_or_default();
            if workloads.iter().any(|earlier| earlier.meta.id == meta.id) {
                meta.id.part = format!("group {}", position + 1).as_str().into();
            }
            let mut workload = group.workload(meta);
            if let Some(span) = group.suspension() {
                workload.suspend(span);
            }
            workloads.push(workload);
        }

        let mut unmatched = Vec::new();
        for row in rows {
            for path in row.paths().filter(|path| leads_nowhere(path, root)) {
                let written = path.to_string();
                unmatched.extend(row.places.iter().find(|place| place.item == written).cloned());
            }
        }

        let first_path = rows.iter().flat_map(|row| row.paths()).find(|path| !path.is_number());
        let sought = first_path.map(FieldPath::to_string).unwrap_or_default();
        CustomResource {
            meta,
            workloads: workloads.into_iter().map(Arc::new).collect(),
            sought,
            unfollowed,
            unmatched,
            storage_classes: storage_classes_in(root.get("spec"), ""),
        }
    }
}

/// What to validate.
pub fn embedded_parts(root: Value<'_>, rows: &[&CustomKind]) -> Vec<Embedded> {
    let mut parts = Vec::new();
    for group in groups(root, rows) {
        let fields = group.row.fields.iter().map(|(field, paths)| (Some(field.clone()), paths));
        let sidecars =
            group.sidecars().map(|sidecar| (Some("resources".into()), &sidecar.resources));
        for (field, paths) in fields.chain(sidecars).chain([(None, &group.row.template)]) {
            let Some(path) = group.first_set(paths) else { continue };
            let part = Embedded { path, field };
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
        for setting in &group.row.settings.0 {
            let path = setting.filled(&group.choice);
            if let Some(PathStep::Key(name)) = path.last() {
                parts.push(Embedded { field: Some(name.clone()), path });
            }
        }
    }
    parts
}

/// Every path that is read, with the row's key for it.
pub fn read_paths<'a>(root: Value<'a>, rows: &[&'a CustomKind]) -> Vec<(&'a str, Path)> {
    let mut read = Vec::new();
    for PodGroup { row, choice, .. } in groups(root, rows) {
        let counts = [&row.replicas, &row.times, &row.at_least, &row.at_most, &row.suspend];
        let mut keyed =
            vec![("template", &row.template), ("when", &row.when), ("when", &row.unless)];
        keyed.extend(row.fields.iter().map(|(field, paths)| (field.as_str(), paths)));
        keyed.extend(counts.map(|paths| ("replicas", paths)));
        keyed.extend(row.flag_labels.values().map(|paths| ("when", paths)));
        for sidecar in &row.sidecars {
            keyed.extend([("when", &sidecar.when), ("resources", &sidecar.resources)]);
        }
        for (key, paths) in keyed {
            for path in &paths.0 {
                read.push((if path.compares() { "condition" } else { key }, path.filled(&choice)));
            }
        }
        read.extend(row.name.iter().map(|path| ("name", path.filled(&choice))));
    }
    read
}

/// Every path by which a known operator places or sizes its pods, set or not. Empty for others.
pub fn placing_paths(root: Value<'_>, rows: &[&CustomKind]) -> Vec<Embedded> {
    let mut parts = Vec::new();
    for PodGroup { row, choice, .. } in groups(root, rows) {
        if !row.is_built_in {
            continue;
        }
        let fields = row.fields.iter().filter(|(field, _)| *field != "labels");
        let fields = fields.map(|(field, paths)| (Some(field.as_str()), paths));
        for (field, paths) in
            fields.chain([(Some("setting"), &row.settings), (None, &row.template)])
        {
            let paths = paths.0.iter().map(|path| path.filled(&choice));
            parts.extend(paths.map(|path| Embedded { path, field: field.map(String::from) }));
        }
    }
    parts
}
