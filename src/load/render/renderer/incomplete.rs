//! Names what rendering left out, and lints the values that a task would pass to what it lacks.

use std::path::PathBuf;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Renderer;
use crate::load::input::pod_signs;
use crate::load::render::found::FoundKustomization;
use crate::load::render::missing::{self, MissingPart};
use crate::load::render::problems::{GIVE_VALUES, RenderError};
use crate::load::render::rendering::{Guess, RenderRecipe};
use crate::load::render::request::Programs;
use crate::load::render::task::{DiscoveredBy, Remedy, RenderTask};
use crate::load::render::task_builder::linting_task;
use crate::system::Hindrance;

const LACKS_DEPENDENCY: Hindrance = Hindrance::fixed(
    "a dependency is missing, so its pods were not placed",
    "run `schedlint fetch` or `helm dependency build`",
);
const LACKS_RESOURCE: Hindrance = Hindrance::fixed(
    "a remote resource by URL or a chart is missing, so its pods were not placed",
    "run `schedlint fetch`",
);
const SWITCHED_OFF: Hindrance =
    Hindrance::fixed("its default values switch off all its pods", GIVE_VALUES);
const UNBUILT: Hindrance =
    Hindrance::fixed("no overlay that uses it renders", "mend one, or name this folder");

fn is_test(template: &str) -> bool {
    pod_signs::values_of(template, "helm.sh/hook").any(|hook| hook == "test")
}

impl Renderer<'_> {
    pub(super) fn missing_parts(&self, task: &RenderTask) -> Vec<MissingPart> {
        match &task.recipe {
            Ok(recipe) if self.builder.request.programs == Programs::Run => {
                missing::parts(recipe, self.builder.opener.texts())
            }
            _ => Vec::new(),
        }
    }

    /// A chart whose defaults make nothing has not been checked by rendering them.
    pub(super) fn note_switched_off(&mut self, task: &RenderTask, output: &str) {
        let Ok(RenderRecipe::Helm(release)) = &task.recipe else { return };
        let is_only_rendering =
            task.origin.discovered_by == DiscoveredBy::Met && task.origin.alternative.is_none();
        if !is_only_rendering || pod_signs::in_text(output) {
            return;
        }
        let sources = &*self.builder.opener.sources;
        let makes_pods = |file| {
            let text = sources.whole_text(file);
            sources.name(file).contains("templates/")
                && pod_signs::in_text(&text)
                && !is_test(&text)
        };
        if release.chart.sources().any(makes_pods) {
            self.add_gap_of(task, SWITCHED_OFF, Some(Remedy::GiveValues));
        }
    }

    /// A base may be deployed by itself too. It is not built alone, since it may lack what its
    /// overlays add.
    pub(super) fn name_unbuilt_bases(&mut self, bases: &[FoundKustomization]) {
        let mut built: FxHashSet<&PathBuf> = self.released.iter().collect();
        for rendering in &self.render_output.renderings {
            if let RenderRecipe::Kustomize(build) = &rendering.recipe {
                built.extend(&build.graph.folders);
            }
        }
        let sources = &*self.builder.opener.sources;
        let is_unbuilt = |folder| self.failed.contains(folder) && !built.contains(folder);
        for base in bases.iter().filter(|base| is_unbuilt(&base.build.folder)) {
            let resources = &base.build.graph.resources;
            if resources.iter().any(|&file| pod_signs::in_text(&sources.whole_text(file))) {
                self.render_output.problems.add_gap(&base.origin, UNBUILT, Vec::new());
            }
        }
    }

    /// Puts the task in doubt. Returns the tasks that lint the values.
    pub(super) fn note_missing(
        &mut self,
        task: &mut RenderTask,
        parts: Vec<MissingPart>,
    ) -> Result<Vec<RenderTask>, RenderError> {
        let names = parts.iter().map(|part| part.name.clone()).unique().collect_vec();
        // The configuration says how to render the chart, so a step that should have come first was
        // left out.
        if task.origin.discovered_by == DiscoveredBy::Configured {
            let reason = Hindrance::new(
                format!("charts/ lacks {}", names.join(", ")),
                "run `schedlint fetch` or `helm dependency build`",
            );
            return Err(RenderError::NotRun { label: task.label.clone(), reason });
        }
        task.origin.guess.get_or_insert(Guess::MissingParts);

        let is_chart = matches!(task.recipe, Ok(RenderRecipe::Helm(_)));
        let reason = if is_chart { LACKS_DEPENDENCY } else { LACKS_RESOURCE };
        let stand_ins = parts.iter().filter_map(|part| part.stand_in.as_ref());
        let values = stand_ins.flat_map(|stand_in| &stand_in.values).map(|layer| layer.part.file);
        let files = task.recipe.iter().flat_map(RenderRecipe::whole_files).chain(values).unique();
        let inputs = files.map(|file| self.builder.opener.sources.whole(file)).collect();
        let gap = self.render_output.problems.add_gap(&task.origin, reason, inputs);
        gap.missing = names;
        if parts.iter().any(|part| part.is_remote) {
            gap.remedy = Some(Remedy::Fetch);
        }

        let lint = |part: MissingPart| {
            let label = format!("values for {} in {}", part.name, task.label);
            Some(linting_task(Ok(part.stand_in?), label, task.origin.clone()))
        };
        Ok(parts.into_iter().filter_map(lint).collect())
    }
}
