//! The charts and kustomizations among the input.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::alternatives;
use super::helm::metadata::{Dependency, MANIFEST};
use super::kustomize::build::Build;
use super::releases::is_release_kind;
use super::rendering::{Guess, RenderRecipe};
use super::request::Overlays;
use super::task::{DiscoveredBy, RenderTask, TaskOrigin};
use super::task_builder::{RenderTaskBuilder, kustomization_label};
use super::yaml_file::{FileValue, YamlFile};
use crate::load::input::file_names::KUSTOMIZATION_NAMES;
use crate::load::input::pod_signs;
use crate::source::repository::leaves_repository;
use crate::source::{FileId, Span};
use crate::system::System;

pub struct FoundChart {
    pub path: PathBuf,
    pub origin: TaskOrigin,
}

pub struct FoundKustomization {
    pub build: Build,
    pub file: FileId,
    pub is_component: bool,
    pub origin: TaskOrigin,
}

impl FoundKustomization {
    pub fn into_task(self, system: &dyn System) -> RenderTask {
        let label = kustomization_label(&system.display_path(&self.build.folder));
        RenderTask::new(Ok(RenderRecipe::Kustomize(Box::new(self.build))), label, self.origin)
    }

    fn uses(&self, other: &FoundKustomization) -> bool {
        self.build.graph.folders.contains(&other.build.folder)
    }
}

fn inputs_named(
    builder: &RenderTaskBuilder<'_>,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<(PathBuf, FileId)> {
    let system = builder.opener.system;
    let inputs = builder.opener.inputs();
    let wanted = inputs.filter(|(path, _)| {
        path.file_name().is_some_and(|name| is_wanted(&name.to_string_lossy()))
    });
    // Their real paths lie outside, where nothing would look like a link any more.
    let wanted = wanted.filter(|&(_, file)| {
        !builder.opener.sources.path(file).is_some_and(|path| leaves_repository(system, path))
    });
    wanted.map(|(path, file)| (path.to_owned(), file)).sorted_by_key(|&(_, file)| file).collect()
}

fn origin(builder: &RenderTaskBuilder<'_>, path: &Path, file: FileId) -> TaskOrigin {
    let system = builder.opener.system;
    let own_file = builder.opener.sources.real_path(file).unwrap_or(Path::new(""));
    let discovered_by = if builder.request.has_reached(system, own_file) {
        DiscoveredBy::Reached
    } else if builder.request.names(system, path) || builder.request.names(system, own_file) {
        DiscoveredBy::Named
    } else {
        DiscoveredBy::Met
    };
    TaskOrigin::new(discovered_by, Span::new(file, 0, 0))
}

/// Whether a chart renders, or bundles, whatever lies at `path`.
pub fn belongs_to(chart: &Path, path: &Path) -> bool {
    path == chart
        || ["templates", "charts", "crds"].iter().any(|folder| path.starts_with(chart.join(folder)))
}

/// Subcharts aside. A chart's `charts` folder may also be where a repository keeps other charts.
pub fn charts(builder: &RenderTaskBuilder<'_>) -> Vec<FoundChart> {
    let files = inputs_named(builder, |name| name == MANIFEST);
    let folder_of = |path: &Path| path.parent().unwrap_or(path).to_owned();
    let all = files.iter().map(|(path, file)| (folder_of(path), *file)).collect_vec();
    // One that lies among a subchart's own files is only carried along, for something to install.
    let is_subchart = |path: &Path| {
        let holders = all.iter().map(|(other, _)| other);
        let holders = holders.filter(|other| *other != path && path.starts_with(other));
        let nearest = holders.max_by_key(|other| other.as_os_str().len());
        nearest.is_some_and(|chart| belongs_to(chart, path))
    };
    let tops = all.iter().filter(|(path, _)| !is_subchart(path));
    let found = |(path, file): &(PathBuf, FileId)| {
        let mut origin = origin(builder, path, *file);
        if origin.discovered_by == DiscoveredBy::Met {
            origin.guess = Some(Guess::ChartDefaults);
        }
        FoundChart { path: path.clone(), origin }
    };
    tops.map(found).collect()
}

/// The `values-NAME.yaml` in a chart's folder that are among the input, each with its `NAME`.
/// Some write `_` or `.` for the hyphen.
pub fn values_beside(builder: &RenderTaskBuilder<'_>, chart: &Path) -> Vec<(String, PathBuf)> {
    let mut files = Vec::new();
    for (path, file) in builder.opener.inputs().filter(|(path, _)| path.parent() == Some(chart)) {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.strip_prefix("values").and_then(|rest| rest.strip_prefix(['-', '_', '.']));
        let Some(name) = name.filter(|name| *name != "schema") else { continue };
        // An encrypted file only adds secrets to another.
        if !builder.opener.sources.whole_text(file).contains("ENC[") {
            files.push((name.to_owned(), path.to_owned()));
        }
    }
    files.sort();
    files
}

/// Whether its templates make releases, as an app-of-apps does.
pub fn makes_releases(builder: &RenderTaskBuilder<'_>, chart: &Path) -> bool {
    let templates = chart.join("templates");
    builder.opener.inputs().filter(|(path, _)| path.starts_with(&templates)).any(|(_, file)| {
        pod_signs::values_of(&builder.opener.sources.whole_text(file), "kind").any(is_release_kind)
    })
}

/// The real paths of their `file://` dependencies that no condition switches.
pub fn always_brought(
    builder: &RenderTaskBuilder<'_>,
    charts: &[FoundChart],
) -> FxHashSet<PathBuf> {
    let mut brought = FxHashSet::default();
    for chart in charts {
        let Ok(manifest) = builder.opener.texts().parse(chart.origin.place.file) else { continue };
        for dependency in Dependency::listed_in(&manifest) {
            if let Some(path) = dependency.linked_path()
                && dependency.condition.is_empty()
            {
                brought.insert(builder.opener.system.real_path(&chart.path.join(path)));
            }
        }
    }
    brought
}

pub struct FoundKustomizations {
    /// Those that no other uses.
    pub overlays: Vec<FoundKustomization>,
    pub bases: Vec<FoundKustomization>,
}

pub fn kustomizations(
    builder: &mut RenderTaskBuilder<'_>,
    charts: &[FoundChart],
) -> FoundKustomizations {
    let mut all = Vec::new();
    for (path, file) in inputs_named(builder, |name| KUSTOMIZATION_NAMES.contains(&name)) {
        let Some(folder) = path.parent() else { continue };
        let opened = builder.opener.open(&path).ok();
        let parsed = opened.and_then(|file| builder.opener.texts().parse(file).ok());
        let fields = parsed.as_deref().map(YamlFile::first_document);

        // Flux's object of the same kind is often kept under the same file name.
        let is_flux = fields.is_some_and(|fields| fields.get("spec").is_set());
        let is_in_chart =
            |chart: &FoundChart| chart.path != folder && belongs_to(&chart.path, folder);
        if is_flux || charts.iter().any(is_in_chart) {
            continue;
        }

        let is_component = fields.is_some_and(|fields| fields.get("kind").text() == "Component");
        let mut origin = origin(builder, folder, file);
        origin.is_requested |= builder.request.has_configured_paths;
        let build = builder.kustomization(folder);
        all.push(FoundKustomization { build, file, is_component, origin });
    }

    let is_base = |found: &FoundKustomization| {
        all.iter().any(|other| other.uses(found) && !found.uses(other))
    };
    let are_bases = all.iter().map(is_base).collect_vec();
    let mut overlays = Vec::new();
    let mut bases = Vec::new();
    for (found, is_base) in all.into_iter().zip(are_bases) {
        if is_base {
            bases.push(found);
        } else {
            overlays.push(found);
        }
    }
    name_alternatives(&mut overlays, builder);
    FoundKustomizations { overlays, bases }
}

fn name_alternatives(overlays: &mut [FoundKustomization], builder: &RenderTaskBuilder<'_>) {
    // An environment lists what goes to its cluster.
    let is_together = builder.request.overlays == Overlays::Together;
    let mut candidates = overlays
        .iter_mut()
        .filter(|overlay| !is_together || overlay.origin.discovered_by == DiscoveredBy::Met)
        .collect_vec();
    let builds = candidates.iter().map(|overlay| &overlay.build).collect_vec();
    let names = alternatives::of_overlays(&builds, builder.opener.texts());

    for (overlay, name) in candidates.iter_mut().zip(names) {
        let of_cluster = if is_together {
            None
        } else {
            alternatives::of_cluster_folder(builder.opener.system, &overlay.build.folder)
        };
        overlay.origin.alternative = name.or(of_cluster);
    }
}

/// Whether it only lists manifests that were read anyway, so that there is nothing to build.
pub fn is_plain_list(found: &FoundKustomization, builder: &RenderTaskBuilder<'_>) -> bool {
    const INERT_FIELDS: [&str; 4] = ["apiVersion", "kind", "metadata", "resources"];
    let graph = &found.build.graph;
    let is_read = |(path, _): &(PathBuf, _)| {
        path.starts_with(&found.build.folder) && builder.opener.input_at(path).is_some()
    };
    let is_inert = builder.opener.texts().parse(found.file).is_ok_and(|parsed| {
        let mut fields = parsed.documents().flat_map(FileValue::children);
        fields.all(|field| INERT_FIELDS.contains(&field.name()))
    });
    is_inert
        && !found.is_component
        && graph.failure.is_none()
        && graph.remote.is_empty()
        && graph.folders.len() == 1
        && graph.files.iter().all(is_read)
}
