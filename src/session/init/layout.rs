//! Reads environments off the way that a repository is laid out.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::coverage::{Coverage, local_path};
use super::draft::{Entry, EntryKind, OTHER, words};
use crate::load::project::Project;
use crate::load::render::{Guess, RenderRecipe, Rendering, cluster_folder};
use crate::source::FileId;

/// Words by which a name is known for an environment's.
const STAGES: [&str; 15] = [
    "dev",
    "development",
    "test",
    "testing",
    "qa",
    "uat",
    "int",
    "integration",
    "stage",
    "staging",
    "preprod",
    "prod",
    "production",
    "demo",
    "sandbox",
];
/// What lies in `clusters` under these names is shared between the clusters.
const SHARED: [&str; 6] = ["base", "bases", "common", "shared", "template", "templates"];
const OVERLAY_FOLDERS: [&str; 3] = ["overlays", "envs", "environments"];
/// More names than this are options of single apps, rather than environments.
const MOST_PLAIN_NAMES: usize = 8;
/// For an app-of-apps whose name and place tell of no environment.
const MAIN: &str = "main";

struct Layout<'a> {
    project: &'a Project,
    /// The outputs that hold releases.
    with_releases: FxHashSet<FileId>,
}

/// `project` is the repository as it is read with no configuration.
pub(super) fn entries(project: &Project, coverage: &Coverage) -> Vec<Entry> {
    let renderings = project.render_output.renderings.iter();
    let gaps = project.render_output.problems.gaps.iter().filter(|gap| gap.subject.is_some());
    let releases = renderings.filter(|rendering| rendering.origin.is_release);
    let places = releases.map(|rendering| rendering.origin.place).chain(gaps.map(|gap| gap.place));
    let layout = Layout { project, with_releases: places.map(|place| place.file).collect() };

    let mut entries = of_cluster_folders(coverage);
    layout.drop_deployed_by_others(&mut entries);
    drop_nested(&mut entries, coverage);
    let has_cluster_folders = !entries.is_empty();
    entries.extend(layout.of_helmfiles());
    // Beside a folder for each cluster, whatever none of them leads to may not be deployed at all.
    if !has_cluster_folders {
        entries.extend(layout.of_roots());
        let variants = layout.of_variants(&entries);
        entries.extend(variants);
    }
    entries.retain(|entry| entry.environment != OTHER);
    entries.into_iter().sorted().dedup().collect()
}

fn of_cluster_folders(coverage: &Coverage) -> Vec<Entry> {
    let folders = coverage.files.iter().filter_map(|file| cluster_folder(file.parent()?));
    let entries = folders.dedup().map(|folder| of_path(name_of(folder), folder));
    let is_shared = |name: &str| SHARED.contains(&name) || name.starts_with(['_', '.']);
    entries.filter(|entry| !is_shared(&entry.environment)).collect()
}

/// Of two such folders, one within the other, only one is a cluster: the outer, unless Flux was
/// bootstrapped into the inner.
fn drop_nested(clusters: &mut Vec<Entry>, coverage: &Coverage) {
    let paths = clusters.iter().map(|cluster| PathBuf::from(&cluster.path)).unique().collect_vec();
    for (outer, inner) in paths.iter().cartesian_product(&paths) {
        if inner == outer || !inner.starts_with(outer) {
            continue;
        }
        let spare = match (coverage.is_bootstrapped(outer), coverage.is_bootstrapped(inner)) {
            (true, true) => continue,
            (false, true) => outer,
            (_, false) => inner,
        };
        clusters.retain(|cluster| Path::new(&cluster.path) != spare);
    }
}

/// For a file such as `clusters/prod.yaml`.
fn cluster_named_by(file: &Path) -> Option<String> {
    let name = name_of(file);
    let (cluster, _) = name.split_once('.')?;
    if file.parent()?.ends_with("clusters") { Some(cluster.into()) } else { None }
}

fn of_path(environment: String, path: &Path) -> Entry {
    Entry { environment, path: text_of(path), kind: EntryKind::Path }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn text_of(path: &Path) -> String {
    let text = path.iter().map(|part| part.to_string_lossy()).join("/");
    if text.is_empty() { ".".into() } else { text }
}

fn stage_in(text: &str) -> Option<&str> {
    words(text).find(|word| STAGES.contains(word))
}

/// The `NAME` of `kubernetes/NAME/flux`, where each cluster has a whole tree of its own.
fn cluster_of_flux(path: &str) -> Option<&str> {
    let mut folders = path.split('/').skip(1).tuple_windows();
    folders.find_map(|(name, next)| if next == "flux" { Some(name) } else { None })
}

impl Layout<'_> {
    fn renderings(&self) -> impl Iterator<Item = &Rendering> {
        self.project.render_output.renderings.iter()
    }

    fn path_of(&self, file: FileId) -> Option<PathBuf> {
        local_path(&self.project.sources, file)
    }

    /// A folder that another cluster's release applies is a part of that cluster.
    fn drop_deployed_by_others(&self, clusters: &mut Vec<Entry>) {
        let system = &**self.project.sources.system();
        let mut deployed = FxHashSet::default();
        for rendering in self.renderings().filter(|rendering| rendering.origin.is_release) {
            let Some(folder) = rendering.recipe.folders(system).into_iter().next() else {
                continue;
            };
            let Some(file) = self.origin_file(rendering) else { continue };
            let home = file.parent().and_then(cluster_folder);
            if home.is_some_and(|home| !folder.starts_with(system.real_path(home))) {
                deployed.insert(folder);
            }
        }
        clusters.retain(|cluster| !deployed.contains(&system.real_path(Path::new(&cluster.path))));
    }

    /// The file that holds its release, or else the one that this was rendered from.
    fn origin_file(&self, rendering: &Rendering) -> Option<PathBuf> {
        let file = rendering.origin.place.file;
        self.path_of(file).or_else(|| self.origin_file(self.project.rendering(file)?))
    }

    fn of_helmfiles(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for rendering in self.renderings() {
            if let RenderRecipe::Generated(generated) = &rendering.recipe
                && let Some(path) = generated.helmfile()
            {
                let path = PathBuf::from(self.project.sources.system().display_path(path));
                let environment = generated.environment.clone().or_else(|| cluster_named_by(&path));
                entries.extend(environment.map(|environment| of_path(environment, &path)));
            }
        }
        entries
    }

    /// A release that was first met as a plain manifest is not followed again from the output.
    fn brings_releases(&self, rendering: &Rendering) -> bool {
        let is_of_folder = rendering.origin.is_release
            && matches!(rendering.recipe, RenderRecipe::Kustomize(_) | RenderRecipe::Copy(_));
        let has_releases = |file: &FileId| {
            *file != rendering.origin.place.file && self.with_releases.contains(file)
        };
        self.with_releases.contains(&rendering.output)
            || (is_of_folder && rendering.recipe.files().iter().any(has_releases))
    }

    /// A release in the folder of apps that another builds, and that this does not list, is
    /// switched off.
    fn is_left_out_by_another(&self, rendering: &Rendering, place: &Path) -> bool {
        let system = &**self.project.sources.system();
        let place = system.real_path(place);
        let builds_folder = |other: &Rendering| match &other.recipe {
            RenderRecipe::Kustomize(build) => place.starts_with(&build.folder),
            _ => false,
        };
        let is_above = |other: &Rendering| {
            other.origin.is_release
                && builds_folder(other)
                && self.with_releases.contains(&other.output)
                && !other.recipe.files().contains(&rendering.origin.place.file)
        };
        !builds_folder(rendering) && self.renderings().any(is_above)
    }

    /// The charts and the Applications that make releases, and that nothing makes.
    fn of_roots(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for rendering in self.renderings() {
            if !self.brings_releases(rendering) {
                continue;
            }
            let Some(place) = self.path_of(rendering.origin.place.file) else { continue };
            if self.is_left_out_by_another(rendering, &place) {
                continue;
            }
            let text = text_of(&place);
            let environment = stage_in(&text).or(cluster_of_flux(&text)).unwrap_or(MAIN).to_owned();
            match (&rendering.recipe, rendering.guess) {
                (_, Some(Guess::ValuesBesideChart)) => entries.extend(self.of_values(rendering)),
                (RenderRecipe::Helm(_), Some(Guess::ChartDefaults))
                    if rendering.alternative.is_none() =>
                {
                    let chart = of_path(environment, place.parent().unwrap_or(&place));
                    entries.push(Entry { kind: EntryKind::Chart { values: None }, ..chart });
                }
                (RenderRecipe::Generated(_), _) => {}
                (_, None) if rendering.origin.is_release => {
                    entries.push(of_path(environment, &place))
                }
                _ => {}
            }
        }
        entries
    }

    /// Overlays, and charts with a `values-NAME.yaml`.
    fn of_variants(&self, known: &[Entry]) -> Vec<Entry> {
        let roots = self.renderings().filter(|rendering| !rendering.origin.is_release);
        let mut entries = roots
            .filter_map(|rendering| {
                self.of_overlay(rendering).or_else(|| self.of_values(rendering))
            })
            .collect_vec();
        if entries.iter().map(|entry| &entry.environment).unique().count() > MOST_PLAIN_NAMES {
            let is_known = |name: &String| known.iter().any(|entry| entry.environment == *name);
            entries.retain(|entry| {
                is_known(&entry.environment) || stage_in(&entry.environment).is_some()
            });
        }
        entries
    }

    fn of_overlay(&self, rendering: &Rendering) -> Option<Entry> {
        let RenderRecipe::Kustomize(_) = &rendering.recipe else { return None };
        let file = self.path_of(rendering.origin.place.file)?;
        let folder = file.parent()?;
        let is_among_overlays = OVERLAY_FOLDERS.contains(&name_of(folder.parent()?).as_str());
        let name = name_of(folder);
        let is_staged = rendering.alternative.is_some() && stage_in(&name).is_some();
        if is_among_overlays || is_staged { Some(of_path(name, folder)) } else { None }
    }

    fn of_values(&self, rendering: &Rendering) -> Option<Entry> {
        if rendering.guess != Some(Guess::ValuesBesideChart) || rendering.origin.is_release {
            return None;
        }
        let manifest = self.path_of(rendering.origin.place.file)?;
        let chart = manifest.parent()?;
        let values = self.path_of(rendering.recipe.parts().last()?.file)?;
        // A chart that is configured must render whole, and its other values files are not read.
        let mut gaps = self.project.render_output.problems.gaps.iter();
        let is_whole = !gaps
            .any(|gap| gap.place.file == rendering.origin.place.file && gap.alternative.is_some());
        let entry = of_path(rendering.alternative.clone()?, chart);
        let kind = EntryKind::Chart { values: Some(text_of(&values)) };
        if is_whole { Some(Entry { kind, ..entry }) } else { None }
    }
}
