//! Turns the folder that a release applies into tasks.

use std::path::{Path, PathBuf};

use super::failure::RenderFailure;
use super::kustomize::build::Build;
use super::kustomize::edits::Fields;
use super::kustomize::graph::Graph;
use super::releases::release_source::FolderSource;
use super::rendering::RenderRecipe;
use super::task::{RenderTask, TaskOrigin};
use super::task_builder::{RenderTaskBuilder, kustomization_label};
use crate::system::Hindrance;

impl RenderTaskBuilder<'_> {
    /// `resources` are those of a folder whose own kustomization is not built. Plain manifests need
    /// no program, and give a task for each file.
    pub fn folder(
        &mut self,
        source: &FolderSource,
        resources: Option<Vec<PathBuf>>,
        origin: &TaskOrigin,
    ) -> Vec<RenderTask> {
        let system = self.opener.system;
        let remotes = &self.request.remotes;
        let task = |recipe, label| RenderTask {
            namespace: source.namespace.clone(),
            ..RenderTask::new(recipe, label, origin.clone())
        };
        let build_task = |build: Build| {
            let label = kustomization_label(&remotes.display_path(system, &build.folder));
            task(Ok(RenderRecipe::Kustomize(Box::new(build))), label)
        };

        let is_changed = source.post_build.is_some() || !self.added_fields(source).is_empty();
        let plain = match resources {
            Some(resources) if !is_changed || resources.is_empty() => resources,
            _ => return vec![build_task(self.edited_build(&source.folder, resources, source))],
        };
        let mut tasks = Vec::new();
        for path in plain {
            if system.is_folder(&path) {
                tasks.push(build_task(self.edited_build(&path, None, source)));
            } else {
                let unreadable = |cause| RenderFailure::unreadable(system, &path, &cause);
                let file = self.opener.open(&path).map_err(unreadable);
                tasks.push(task(file.map(RenderRecipe::Copy), remotes.display_path(system, &path)));
            }
        }
        tasks
    }

    /// What the release would make of an empty kustomization.
    fn added_fields(&self, source: &FolderSource) -> Fields {
        let has_component = |name: &str| self.opener.system.exists(&source.folder.join(name));
        let mut fields = Fields::new();
        // The settings have been parsed before, when the release was read.
        _ = source.edits.apply(&mut fields, has_component, self.opener.texts());
        fields
    }

    fn edited_build(
        &mut self,
        folder: &Path,
        resources: Option<Vec<PathBuf>>,
        source: &FolderSource,
    ) -> Build {
        let system = self.opener.system;
        let mut graph = Graph::default();
        for path in resources.as_deref().unwrap_or(&[folder.to_owned()]) {
            graph.add(path, &mut self.opener);
        }
        graph.add_edited(&self.added_fields(source), folder, &mut self.opener);

        let ignored = graph.files.iter().find(|(path, _)| source.listing.ignores(system, path));
        if let Some((path, _)) = ignored {
            let name = system.display_path(path);
            let reason = Hindrance::without_advice(format!(
                "it needs {name}, which its source ignores, so Flux lacks it"
            ));
            graph.fail(RenderFailure::Unavailable(reason));
        }
        Build {
            resources,
            edits: Some(source.edits.clone()),
            post_build: source.post_build.clone(),
            ..self.build(folder, graph)
        }
    }
}
