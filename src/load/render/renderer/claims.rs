//! Sorts the input files: parts of a rendering, plain manifests, and those that nothing reaches.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Renderer;
use crate::load::input::file_names::KUSTOMIZATION_NAMES;
use crate::load::render::failure::RenderFailure;
use crate::load::render::found::{self, FoundChart, FoundKustomization};
use crate::load::render::helm::metadata::MANIFEST;
use crate::load::render::problems::{BrokenSource, Culprit};
use crate::load::render::request::{Overlays, Programs};
use crate::load::render::task::{DiscoveredBy, TaskOrigin};
use crate::load::render::{alternatives, task_builder};
use crate::source::repository::leaves_repository;
use crate::source::{FileId, Span};
use crate::system::Hindrance;

impl Renderer<'_> {
    pub(super) fn claim(
        &mut self,
        charts: &[FoundChart],
        kustomizations: &mut Vec<FoundKustomization>,
    ) {
        let of_charts = self.builder.opener.inputs().filter(|(path, _)| {
            let is_at_top_of = |chart: &Path| path.parent() == Some(chart) && is_chart_file(path);
            charts
                .iter()
                .any(|chart| is_at_top_of(&chart.path) || found::belongs_to(&chart.path, path))
        });
        self.render_output.claimed.extend(of_charts.map(|(_, file)| file));

        let plain_lists = kustomizations
            .extract_if(.., |kustomization| found::is_plain_list(kustomization, &self.builder))
            .collect_vec();
        for list in plain_lists.iter().filter(|list| list.origin.is_requested) {
            self.note_refusal(list);
        }
        for kustomization in kustomizations {
            self.claim_files(kustomization.build.graph.sources().collect());
        }
    }

    /// A long file that was skipped is opened a second time, under another id.
    pub(super) fn claim_files(&mut self, files: Vec<FileId>) {
        let opener = &self.builder.opener;
        let as_inputs =
            files.iter().filter_map(|&file| opener.input_at(opener.sources.real_path(file)?));
        self.render_output.claimed.extend(as_inputs.chain(files.iter().copied()));
    }

    pub(super) fn note_unlisted(&mut self, kustomizations: &[FoundKustomization]) {
        let graphs = || kustomizations.iter().map(|found| &found.build.graph);
        let mut folders: FxHashSet<&Path> =
            graphs().flat_map(|graph| &graph.folders).map(PathBuf::as_path).collect();
        // Whatever another environment's kustomization lists is not among the inputs.
        for path in &self.builder.request.read_by_others {
            if KUSTOMIZATION_NAMES.iter().any(|name| path.ends_with(name)) {
                folders.extend(path.parent());
            }
        }
        let listed: FxHashSet<PathBuf> = graphs()
            .flat_map(|graph| &graph.files)
            .map(|(path, _)| path)
            .unique()
            .map(|path| self.system.real_path(path))
            .collect();
        for (path, file) in self.builder.opener.inputs() {
            let is_beside = path.parent().is_some_and(|folder| folders.contains(folder));
            if is_beside && !listed.contains(path) && !self.builder.request.names(self.system, path)
            {
                self.render_output.unlisted.insert(file);
            }
        }
    }

    /// Charts and kustomizations are rendered only from the repository's own folders.
    pub(super) fn name_unreachable(&mut self, inputs: &[FileId]) {
        let sources = &self.builder.opener.sources;
        for &file in inputs {
            let name = sources.name(file).rsplit('/').next().unwrap_or_default();
            if name != MANIFEST && !KUSTOMIZATION_NAMES.contains(&name) {
                continue;
            }
            let reason = match sources.path(file) {
                None => Hindrance::new(
                    "it lies in an archive, where nothing is rendered",
                    "unpack the archive and name its folder",
                ),
                Some(path) if leaves_repository(self.system, path) => Hindrance::new(
                    "a link to it leads out of the repository",
                    "name its real folder",
                ),
                Some(_) => continue,
            };
            let origin = TaskOrigin::new(DiscoveredBy::Met, Span::new(file, 0, 0));
            self.render_output.problems.add_gap(&origin, reason, vec![sources.whole(file)]);
        }
    }

    pub(super) fn note_cluster_folders(&mut self, files: &[FileId]) {
        for &file in files {
            let cluster = alternatives::of_cluster_folder(self.system, &self.home(file));
            self.documents.clusters.extend(cluster.map(|name| (file, name)));
        }
    }

    /// What a release skips is not judged as a plain manifest either, unless it was named.
    pub(super) fn claim_skipped(&mut self, paths: &[PathBuf]) {
        for path in paths {
            if !self.builder.request.names(self.system, &self.system.real_path(path)) {
                self.render_output.claimed.extend(self.builder.opener.input_at(path));
            }
        }
    }

    pub(super) fn sort_plain_manifests(&mut self, inputs: &[FileId]) {
        if self.builder.request.overlays == Overlays::Together {
            return;
        }
        for &file in inputs {
            if !self.render_output.claimed.contains(&file)
                && let Some(folder) = self.builder.opener.sources.path(file).and_then(Path::parent)
                && let Some(name) = alternatives::of_cluster_folder(self.system, folder)
            {
                self.render_output.plain_alternatives.push((file, name));
            }
        }
    }

    /// A plain list's manifests are judged as they stand, but kustomize may yet refuse them.
    fn note_refusal(&mut self, list: &FoundKustomization) {
        let request = self.builder.request;
        if request.programs != Programs::Run {
            return;
        }
        if let Err(RenderFailure::Refused { message, .. }) =
            list.build.render(self.builder.opener.texts(), &request.runner)
        {
            let label =
                task_builder::kustomization_label(&self.system.display_path(&list.build.folder));
            let broken =
                BrokenSource { culprit: Culprit::Other, span: list.origin.place, label, message };
            self.render_output.problems.broken.push(broken);
        }
    }
}

fn is_chart_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    ["Chart.", "values.", "requirements."].iter().any(|start| name.starts_with(start))
}
