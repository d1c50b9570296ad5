//! Makes a workload of one row and one resource.

use std::sync::Arc;

use super::operators;
use super::path::{FieldPath, descend};
use super::row::{CustomKind, Paths, Sidecar};
use crate::model::labels::Labels;
use crate::model::meta::{Meta, ObjectId};
use crate::model::operated::Operated;
use crate::model::pod_spec::PodSpec;
use crate::model::spanned::{Name, Spanned, integer, is_placeholder, is_true};
use crate::model::workload::{Controller, Workload};
use crate::source::Span;
use crate::yaml::edit::{Path, PathStep};
use crate::yaml::syntax::Value;

/// One row, with its wildcards filled in.
pub struct PodGroup<'a> {
    pub row: &'a CustomKind,
    root: Value<'a>,
    pub choice: Path,
}

/// The groups of pods that the resource has, in the order of its rows.
pub fn groups<'a>(root: Value<'a>, rows: &[&'a CustomKind]) -> Vec<PodGroup<'a>> {
    let mut groups = Vec::new();
    for &row in rows {
        // Every path of a row fills its wildcards from one choice, so the path with most decides.
        let Some(widest) = row.paths().max_by_key(|path| path.wildcards()) else { continue };
        for choice in widest.choices(root) {
            let group = PodGroup { row, root, choice };
            if group.exists() {
                groups.push(group);
            }
        }
    }
    groups
}

impl<'a> PodGroup<'a> {
    pub fn first_set(&self, paths: &Paths) -> Option<Path> {
        let mut filled = paths.0.iter().map(|path| path.filled(&self.choice));
        filled.find(|path| descend(self.root, path).is_set())
    }

    fn value_at(&self, path: &FieldPath) -> Value<'a> {
        descend(self.root, &path.filled(&self.choice))
    }

    fn value(&self, paths: &Paths) -> Value<'a> {
        self.first_set(paths).map_or(self.root.get(""), |path| descend(self.root, &path))
    }

    fn holds(&self, conditions: &Paths) -> bool {
        conditions.0.iter().any(|path| path.accepts(self.value_at(path)))
    }

    fn exists(&self) -> bool {
        if self.holds(&self.row.unless) {
            return false;
        }
        if !self.row.when.0.is_empty() {
            return self.holds(&self.row.when);
        }
        // An Argo Rollout may borrow another workload's template.
        self.written_spec().is_set()
            || self.root.get("spec").get("workloadRef").get("name").is_set()
            || self.row.fields.values().any(|paths| self.value(paths).is_set())
    }

    /// The pod spec, whether `template` leads to a pod template or to a bare spec.
    fn written_spec(&self) -> Value<'a> {
        let template = self.value(&self.row.template);
        if template.get("containers").is_set() { template } else { template.get("spec") }
    }

    /// The template wins over a field's own path.
    fn field(&self, name: &str) -> Value<'a> {
        if name.ends_with("Affinity") && !self.row.fields.contains_key(name) {
            return self.field("affinity").get(name);
        }
        let written = self.written_spec().get(name);
        // At a path of their own, resources are a container's rather than the pod's.
        if written.is_blank()
            && name != "resources"
            && let Some(paths) = self.row.fields.get(name)
        {
            let mut values = paths.0.iter().map(|path| self.value_at(path));
            return values.find(|&value| !value.is_blank()).unwrap_or(self.value(paths));
        }
        written
    }

    pub fn name(&self) -> Option<Name> {
        let Some(path) = &self.row.name else { return self.name_of_item() };
        let written = path.to_string();
        let is_path = written.contains('.');
        Some(if is_path { self.value_at(path).text().into() } else { written.as_str().into() })
    }

    /// The key, or the `name` of the list item, that the last wildcard stands for.
    fn name_of_item(&self) -> Option<Name> {
        let widest = self.row.paths().find(|path| path.wildcards() == self.choice.len())?;
        let path = widest.filled(&self.choice);
        let item = path.iter().rposition(|step| Some(step) == self.choice.last())?;
        Some(match &path[item] {
            PathStep::Key(key) => key.to_lowercase().as_str().into(),
            PathStep::Index(_) => descend(self.root, &path[..=item]).get("name").text().into(),
        })
    }

    fn count(&self, paths: &Paths) -> Option<Spanned<i64>> {
        for path in &paths.0 {
            let value = self.value_at(path);
            if let Some(count) = integer(value) {
                return Some(count);
            }
            // An annotation holds a number as text.
            if let Ok(count) = value.text().parse::<i32>() {
                return Some(Spanned::new(count.into(), value.span()));
            }
            // A row may give a number in place of a path.
            if let Ok(count) = path.to_string().parse::<i32>() {
                return Some(Spanned::unwritten(count.into()));
            }
        }
        None
    }

    /// Where the resource is suspended.
    pub fn suspension(&self) -> Option<Span> {
        for path in &self.row.suspend.0 {
            let value = self.value_at(path);
            let is_suspended = if path.compares() { path.accepts(value) } else { is_true(value) };
            if is_suspended {
                return Some(value.span());
            }
        }
        None
    }

    fn replicas(&self) -> Option<Spanned<i64>> {
        let counts = [self.count(&self.row.at_least), self.count(&self.row.replicas)];
        let mut count = counts.into_iter().flatten().max_by_key(|count| count.item)?;
        if let Some(most) = self.count(&self.row.at_most)
            && most.item < count.item
        {
            count = most;
        }
        let times = self.count(&self.row.times).map_or(1, |times| times.item.max(1));
        Some(Spanned::new((count.item * times).min(i32::MAX.into()), count.span))
    }

    pub fn workload(&self, meta: Meta) -> Workload {
        let row = self.row;
        let id = meta.id;
        let mut workload = Workload::read_common(
            self.root,
            self.value(&row.template),
            self.value(&row.replicas),
            meta,
        );
        workload.replicas = self.replicas();
        if row.is_batch {
            workload.controller = Controller::Job { is_indexed: false, is_scheduled: true };
        }
        if is_placeholder(self.value(&row.times).text()) {
            workload.unknown_replicas = Some(self.value(&row.times).span());
        }

        let has_whole_template =
            self.value(&row.template).get("spec").is_set() || workload.template_ref.is_some();
        // A kind that is shaped like a Deployment has nothing more to read.
        if row.plain_paths().is_some() && has_whole_template {
            return workload;
        }

        let mut spec = PodSpec::read_fields(
            self.home_of_fields(),
            |name| self.field(name),
            workload.meta.is_dumped,
        );
        spec.declined_injectors.clone_from(&workload.template.spec.declined_injectors);
        spec.sidecar_sizes.clone_from(&workload.template.spec.sidecar_sizes);
        spec.queueing.clone_from(&workload.template.spec.queueing);
        self.add_containers(&mut spec, id);
        workload.template.spec = Arc::new(spec);
        self.add_labels(&mut workload.template.labels, id);

        let selector = row
            .selector
            .iter()
            .filter_map(|(key, pattern)| Some((key.as_str().into(), self.fill(pattern, id)?)));
        workload.operated = Some(Arc::new(Operated {
            selector: selector.collect(),
            owner: row.owner.as_ref().and_then(|pattern| self.fill(pattern, id)),
            ..Operated::default()
        }));
        if let Some(operator) = row.operator {
            operators::apply(operator, &mut workload, self.root, &self.choice);
        }
        workload
    }

    /// The map that a fix adds tolerations and the like to.
    fn home_of_fields(&self) -> Value<'a> {
        let tolerations = self.row.fields.get("tolerations").and_then(|paths| paths.0.first());
        let Some(tolerations) = tolerations else { return self.written_spec() };
        let path = tolerations.filled(&self.choice);
        descend(self.root, &path[..path.len().saturating_sub(1)])
    }

    pub fn sidecars(&self) -> impl Iterator<Item = &'a Sidecar> {
        self.row.sidecars.iter().filter(|sidecar| self.holds(&sidecar.when))
    }

    fn add_containers(&self, spec: &mut PodSpec, id: ObjectId) {
        let row = self.row;
        let resources = row.fields.get("resources");
        if row.container.is_some() || resources.is_some() || row.sizing.has_defaults() {
            let name = row.container.as_ref().and_then(|pattern| self.fill(pattern, id));
            let written = self.value(resources.unwrap_or(&Paths::default()));
            row.sizing.add_container(spec, name.unwrap_or("main".into()), written);
        }
        for sidecar in self.sidecars() {
            let written = self.value(&sidecar.resources);
            sidecar.sizing.add_container(spec, sidecar.name.as_str().into(), written);
        }
    }

    fn add_labels(&self, labels: &mut Labels, id: ObjectId) {
        let row = self.row;
        for path in row.fields.get("labels").iter().flat_map(|paths| &paths.0) {
            labels.fill_from(&Labels::read(self.value_at(path)));
        }
        for (key, pattern) in row.selector.iter().chain(&row.pod_labels) {
            if let Some(value) = self.fill(pattern, id) {
                labels.set(key.as_str(), value.trim_end_matches(['-', '*']));
            }
        }
        for (key, pattern) in &row.default_labels {
            if let Some(value) = self.fill(pattern, id) {
                labels.set_if_absent(key, value);
            }
        }
        for (key, conditions) in &row.flag_labels {
            labels.set(key.as_str(), self.holds(conditions).to_string().as_str());
        }
    }

    /// Fills in `{name}`, `{group}` and each `{path}`. `None` if such a path leads to nothing.
    fn fill(&self, pattern: &str, id: ObjectId) -> Option<Name> {
        let mut parts = pattern.split('{');
        let mut filled = parts.next()?.to_owned();
        for part in parts {
            let (variable, rest) = part.split_once('}')?;
            filled += match variable {
                "name" => id.name.as_str(),
                "group" => id.part.as_str(),
                _ => self.value_at(&variable.to_owned().try_into().ok()?).as_str()?,
            };
            filled += rest;
        }
        Some(filled.as_str().into())
    }
}
