//! The charts and kustomizations among the input.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::helm::chart::MANIFEST;
use super::kustomize::build::Build;
use super::kustomize::graph::FILE_NAMES;
use super::order::{Asker, Order, Origin};
use super::orders::{Desk, kustomization_label};
use super::rendering::Recipe;
use super::request::Overlays;
use super::texts::real;
use crate::source::{FileId, Span, paths};

pub struct FoundChart {
    pub path: PathBuf,
    pub origin: Origin,
}

pub struct FoundKustomization {
    pub build: Build,
    pub file: FileId,
    pub is_component: bool,
    pub origin: Origin,
}

impl FoundKustomization {
    pub fn into_order(self) -> Order {
        let label = kustomization_label(&self.build.folder);
        Order::new(Ok(Recipe::Kustomize(self.build)), label, self.origin)
    }

    fn uses(&self, other: &FoundKustomization) -> bool {
        self.build.graph.folders.contains(&other.build.folder)
    }

    /// The kustomizations that it builds on. Those below its own folder are only its parts.
    fn bases(&self) -> impl Iterator<Item = &PathBuf> {
        self.build.graph.folders.iter().filter(|folder| !folder.starts_with(&self.build.folder))
    }
}

fn inputs_named(desk: &Desk<'_>, is_wanted: impl Fn(&str) -> bool) -> Vec<(PathBuf, FileId)> {
    let inputs = desk.opener.inputs();
    let wanted = inputs.filter(|(path, _)| path.file_name().is_some_and(|name| is_wanted(&name.to_string_lossy())));
    wanted.map(|(path, file)| (path.to_owned(), file)).sorted_by_key(|&(_, file)| file).collect()
}

fn origin(desk: &Desk<'_>, path: &Path, file: FileId) -> Origin {
    let is_named = desk
        .request
        .named
        .iter()
        .map(|name| real(Path::new(name)))
        .any(|named| named == path || Some(named.as_path()) == desk.opener.sources.path(file).map(real).as_deref());
    let asker = if is_named { Asker::Named } else { Asker::Met };
    Origin { asker, place: Span::new(file, 0, 0), subject: None, alternative: None }
}

/// Whether a chart renders, or bundles, whatever lies at `path`.
pub fn belongs_to(chart: &Path, path: &Path) -> bool {
    path == chart || ["templates", "charts", "crds"].iter().any(|folder| path.starts_with(chart.join(folder)))
}

/// Subcharts aside. A chart's `charts` folder may also be where a repository keeps other charts.
pub fn charts(desk: &Desk<'_>) -> Vec<FoundChart> {
    let files = inputs_named(desk, |name| name == MANIFEST);
    let folder_of = |path: &Path| path.parent().unwrap_or(path).to_owned();
    let all = files.iter().map(|(path, file)| (folder_of(path), *file)).collect_vec();
    let is_subchart = |path: &Path| all.iter().any(|(other, _)| other != path && belongs_to(other, path));
    let tops = all.iter().filter(|(path, _)| !is_subchart(path));
    tops.map(|(path, file)| FoundChart { path: path.clone(), origin: origin(desk, path, *file) }).collect()
}

/// Those that no other uses.
pub fn kustomizations(desk: &mut Desk<'_>, charts: &[FoundChart]) -> Vec<FoundKustomization> {
    let mut all = Vec::new();
    for (path, file) in inputs_named(desk, |name| FILE_NAMES.contains(&name)) {
        let Some(folder) = path.parent() else { continue };
        let outline = desk.opener.open(&path).ok().and_then(|file| desk.opener.texts().outline(file).ok());
        let fields = outline.as_ref().and_then(|outline| outline.children().first());
        // Flux's object of the same kind is often kept under the same file name.
        let is_flux = fields.is_some_and(|fields| fields.get("spec").is_set());
        if is_flux || charts.iter().any(|chart| chart.path != folder && belongs_to(&chart.path, folder)) {
            continue;
        }
        let is_component = fields.is_some_and(|fields| fields.get("kind").text == "Component");
        let origin = origin(desk, folder, file);
        all.push(FoundKustomization { build: desk.kustomization(folder), file, is_component, origin });
    }
    let is_used = |own: &FoundKustomization| all.iter().any(|other| other.uses(own) && !own.uses(other));
    let mut is_used = all.iter().map(is_used).collect_vec().into_iter();
    all.retain(|_| is_used.next() == Some(false));

    let is_alternative = |own: &FoundKustomization| {
        let shares_a_base = |other: &&FoundKustomization| {
            other.file != own.file && own.bases().any(|base| other.build.graph.folders.contains(base))
        };
        match own.origin.asker {
            Asker::Met => own.bases().next().is_some(),
            _ => desk.request.overlays == Overlays::Alternatives && all.iter().any(|other| shares_a_base(&other)),
        }
    };
    let flags = all.iter().map(is_alternative).collect_vec();
    for (own, is_alternative) in all.iter_mut().zip(flags) {
        own.origin.alternative = is_alternative.then(|| paths::from_working_folder(&own.build.folder));
    }
    all
}

/// Whether it only lists manifests that were read anyway, so that there is nothing to build.
pub fn is_plain_list(found: &FoundKustomization, desk: &Desk<'_>) -> bool {
    const INERT_FIELDS: [&str; 4] = ["apiVersion", "kind", "metadata", "resources"];
    let graph = &found.build.graph;
    let is_read =
        |(path, _): &(PathBuf, _)| path.starts_with(&found.build.folder) && desk.opener.input_at(path).is_some();
    let is_inert = desk.opener.texts().outline(found.file).is_ok_and(|outline| {
        outline.children().iter().flat_map(|fields| fields.children()).all(|field| INERT_FIELDS.contains(&field.name()))
    });
    is_inert
        && !found.is_component
        && graph.failure.is_none()
        && graph.folders.len() == 1
        && graph.files.iter().all(is_read)
}
