//! Decides what is rendered through what, and renders it.
//!
//! Whatever a release or an overlay uses is judged through that, so releases go first and lone
//! charts last.

mod charts;
mod claims;
mod follow;
mod generators;
mod helmfiles;
mod incomplete;
mod nesting;
mod release_tasks;
mod run;

use std::path::PathBuf;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::found::{self, FoundKustomization, FoundKustomizations};
use super::problems::{Problems, RenderError};
use super::releases::copies::ChartCopies;
use super::releases::dependencies::DependencyFinder;
use super::releases::documents::Documents;
use super::releases::folder_releases;
use super::rendering::{Purpose, Rendering};
use super::request::RenderRequest;
use super::task::TaskOrigin;
use super::task_builder::RenderTaskBuilder;
use super::texts::Opener;
use crate::load::progress::Progress;
use crate::source::{FileId, Sources};
use crate::system::{Hindrance, System};

#[derive(Debug, Default)]
pub struct RenderOutput {
    /// Each after any that it is made from.
    pub renderings: Vec<Rendering>,
    /// The files that went into them, or would have. They are not to be judged as they stand.
    pub claimed: FxHashSet<FileId>,
    /// The plain manifests that lie in one cluster's folder, with the name of that alternative.
    pub plain_alternatives: Vec<(FileId, String)>,
    /// The files in a kustomization's folder that no kustomization lists, and that were not named.
    pub unlisted: FxHashSet<FileId>,
    pub problems: Problems,
    /// The position of each rendering, by its output.
    positions: FxHashMap<FileId, usize>,
}

impl RenderOutput {
    /// What made this file, if it is a program's output.
    pub fn rendering(&self, file: FileId) -> Option<&Rendering> {
        self.positions.get(&file).map(|&position| &self.renderings[position])
    }

    fn add(&mut self, rendering: Rendering) {
        self.positions.entry(rendering.output).or_insert(self.renderings.len());
        self.renderings.push(rendering);
    }
}

/// `inputs` are the manifests among the sources. The files that rendering needs, and its output,
/// are added to those.
pub fn render_all(
    request: &RenderRequest,
    sources: &mut Sources,
    inputs: &[FileId],
) -> Result<RenderOutput, RenderError> {
    let system = sources.system().clone();
    let mut opener = Opener::new(sources, inputs, &*system);
    opener.remotes = request.remotes.clone();
    let builder = RenderTaskBuilder {
        request,
        opener,
        charts: FxHashMap::default(),
        copies: ChartCopies::at_or_below(&request.chart_folders, &*system),
        dependencies: DependencyFinder::default(),
    };
    let mut renderer = Renderer {
        system: &*system,
        builder,
        render_output: RenderOutput::default(),
        documents: Documents::default(),
        followed: FxHashSet::default(),
        released: FxHashSet::default(),
        failed: FxHashSet::default(),
        rendered_alone: Vec::new(),
        progress: Progress::of_rendering(request.shows_progress),
    };

    let charts = found::charts(&renderer.builder);
    let FoundKustomizations { overlays: mut kustomizations, bases } =
        found::kustomizations(&mut renderer.builder, &charts);
    renderer.note_unlisted(&kustomizations);
    renderer.claim(&charts, &mut kustomizations);
    let plain = inputs
        .iter()
        .copied()
        .filter(|file| !renderer.render_output.claimed.contains(file))
        .collect_vec();
    renderer.documents.add_files(&plain);
    renderer.note_cluster_folders(&plain);

    let tasks = renderer.helmfile_tasks(&plain);
    let generated = renderer.run(tasks)?;
    let roots = kustomizations.extract_if(.., |found| renderer.applies_itself(found)).collect();
    let roots = renderer.build_alone(roots)?;
    renderer.follow(&folder_releases(), [roots, plain, generated].concat())?;
    let (leading, rest) =
        kustomizations.into_iter().partition(|found| renderer.holds_folder_release(found));
    for group in [leading, rest] {
        let outputs = renderer.build_alone(group)?;
        renderer.follow(&folder_releases(), outputs)?;
    }
    renderer.retire_released();
    renderer.follow_helm_releases()?;
    renderer.render_charts(charts)?;
    renderer.name_unbuilt_bases(&bases);
    renderer.name_unreachable(inputs);
    renderer.sort_plain_manifests(inputs);
    Ok(renderer.render_output)
}

struct Renderer<'a> {
    system: &'a dyn System,
    builder: RenderTaskBuilder<'a>,
    render_output: RenderOutput,
    documents: Documents,
    /// Each release, in words that differ exactly when its result could.
    followed: FxHashSet<String>,
    /// The charts and kustomizations that some release uses.
    released: FxHashSet<PathBuf>,
    /// The folders of what a program failed on, or would have.
    failed: FxHashSet<PathBuf>,
    /// The output of each that was rendered for no release.
    rendered_alone: Vec<(FileId, PathBuf)>,
    progress: Progress,
}

impl Renderer<'_> {
    fn holds_folder_release(&mut self, found: &FoundKustomization) -> bool {
        let texts = self.builder.opener.texts();
        let mut pairs = found.build.graph.sources().cartesian_product(folder_releases());
        pairs.any(|(file, kind)| !self.documents.in_file(file, kind, texts).is_empty())
    }

    fn build_alone(
        &mut self,
        mut kustomizations: Vec<FoundKustomization>,
    ) -> Result<Vec<FileId>, RenderError> {
        kustomizations.retain(|found| !self.released.contains(&found.build.folder));
        for component in kustomizations.extract_if(.., |found| found.is_component) {
            let reason = Hindrance::new(
                "no overlay in the input uses this component, and it means nothing alone",
                "check an overlay that does",
            );
            self.add_gap(&component.origin, reason);
        }
        let tasks = kustomizations.into_iter().map(|found| found.into_task(self.system)).collect();
        self.run(tasks)
    }

    /// What was rendered alone may turn out to be some release's.
    fn retire_released(&mut self) {
        let is_released = |(_, path): &mut (FileId, PathBuf)| self.released.contains(path);
        let released = self.rendered_alone.extract_if(.., is_released);
        let outputs = released.map(|(output, _)| output).collect();
        self.retire(&outputs);
    }

    /// Other renderings take the place of these.
    fn retire(&mut self, outputs: &FxHashSet<FileId>) {
        self.documents.retain_files(|file| !outputs.contains(file));
        for rendering in &mut self.render_output.renderings {
            if outputs.contains(&rendering.output) {
                rendering.purpose = Purpose::PassedOn;
            }
        }
    }

    /// The folder that a file lies in, or was made from.
    fn home(&self, file: FileId) -> PathBuf {
        self.documents.home(file, self.builder.opener.sources)
    }

    fn add_gap(&mut self, origin: &TaskOrigin, reason: Hindrance) {
        self.render_output.problems.add_gap(origin, reason, Vec::new());
    }
}
