//! Runs tasks side by side, and records what comes of each.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::Renderer;
use crate::load::render::failure::RenderFailure;
use crate::load::render::problems::RenderError;
use crate::load::render::rendering::{Purpose, RenderRecipe, Rendering, RenderingOrigin};
use crate::load::render::request::Programs;
use crate::load::render::task::{DiscoveredBy, RenderTask};
use crate::load::render::task_builder;
use crate::load::render::texts::Texts;
use crate::source::FileId;
use crate::system::Hindrance;

impl Renderer<'_> {
    /// Renders the tasks, and records each one's output, its failure or what it lacks. Further
    /// steps, such as a HelmRelease's post-renderers, then run in the same way.
    ///
    /// Returns the final outputs, which may hold more releases. A stand-in never does.
    pub(super) fn run(&mut self, tasks: Vec<RenderTask>) -> Result<Vec<FileId>, RenderError> {
        let results = self.render_in_parallel(&tasks);

        let mut outputs = Vec::new();
        let mut next_steps = Vec::new();
        for (mut task, result) in tasks.into_iter().zip(results) {
            self.note_use(&task);
            let missing = self.missing_parts(&task);
            let is_incomplete = !missing.is_empty();
            if is_incomplete {
                next_steps.extend(self.note_missing(&mut task, missing)?);
            }
            let text = match result {
                Ok(text) => Some(text.to_string()),
                // What is missing may hold the helper, the value or the object that was wanted.
                Err(
                    RenderFailure::Refused { .. }
                    | RenderFailure::Template { .. }
                    | RenderFailure::NeedsValues { .. },
                ) if is_incomplete => None,
                Err(failure) => {
                    let request = self.builder.request;
                    let was_tried = request.programs == Programs::Run
                        && !matches!(failure, RenderFailure::NotRun(_));
                    if was_tried && let Ok(recipe) = &task.recipe {
                        self.failed.extend(recipe.folders(self.system));
                    }
                    let sources = &*self.builder.opener.sources;
                    self.render_output.problems.add_failure(&task, failure, request, sources)?;
                    self.unbuilt_resources(&task)
                }
            };
            let (Some(text), Ok(recipe)) = (text, &task.recipe) else { continue };
            if !is_incomplete {
                self.note_switched_off(&task, &text);
            }
            let output = self.add_rendering(&task, recipe.clone(), text);

            if !task.post_renderers.is_empty() {
                let edits = task.post_renderers.remove(0);
                task.recipe = Ok(task_builder::patched(self.system, output, edits));
                next_steps.push(task);
            } else if task.purpose != Purpose::Linted {
                outputs.push(output);
            }
        }

        self.documents.add_files(&outputs);
        if !next_steps.is_empty() {
            outputs.extend(self.run(next_steps)?);
        }
        Ok(outputs)
    }

    fn render_in_parallel(&self, tasks: &[RenderTask]) -> Vec<Result<Arc<str>, RenderFailure>> {
        let request = self.builder.request;
        let texts = Texts::of(self.builder.opener.sources);
        let render = |task: &RenderTask| {
            let recipe = task.recipe.as_ref().map_err(RenderFailure::clone)?;
            let needs_program =
                matches!(recipe, RenderRecipe::Helm(_) | RenderRecipe::Kustomize(_));
            if needs_program && request.programs != Programs::Run {
                let reason = Hindrance::new("it was not rendered", "leave out --no-render");
                return Err(RenderFailure::Unavailable(reason));
            }
            recipe.render(texts, &request.runner)
        };
        let progress = &self.progress;
        progress.expect(tasks.len());
        tasks.par_iter().with_max_len(1).map(render).inspect(|_| progress.advance(1)).collect()
    }

    /// Stands in for a kustomization's output when inputs are only being listed. Its files show the
    /// releases that it would bring, well enough to tell what those use.
    fn unbuilt_resources(&self, task: &RenderTask) -> Option<String> {
        if self.builder.request.programs != Programs::OnlyListInputs {
            return None;
        }
        let Ok(RenderRecipe::Kustomize(build)) = &task.recipe else { return None };
        let sources = &self.builder.opener.sources;
        Some(build.graph.resources.iter().map(|&file| sources.whole_text(file)).join("\n---\n"))
    }

    /// Returns the file that holds `text` from now on.
    fn add_rendering(&mut self, task: &RenderTask, recipe: RenderRecipe, text: String) -> FileId {
        let output = self.builder.opener.add(&format!("<{}>", task.label), text);
        let home = match &recipe {
            RenderRecipe::Kustomize(build) if self.system.exists(&build.folder) => {
                build.folder.clone()
            }
            RenderRecipe::Copy(file) => self.home(*file),
            _ => self.home(task.origin.place.file),
        };
        self.documents.homes.insert(output, home);
        self.documents.clusters.extend(task.origin.alternative.clone().map(|name| (output, name)));

        let is_alone = matches!(
            task.origin.discovered_by,
            DiscoveredBy::Met | DiscoveredBy::Named | DiscoveredBy::Reached
        );
        if is_alone && let Some(folder) = recipe.folders(self.system).into_iter().next() {
            self.rendered_alone.push((output, folder));
        }

        self.render_output.add(Rendering {
            recipe,
            output,
            label: task.label.clone(),
            namespace: task.namespace.clone(),
            alternative: task.origin.alternative.clone(),
            purpose: if task.post_renderers.is_empty() { task.purpose } else { Purpose::PassedOn },
            guess: task.origin.guess,
            delivery: task.origin.delivery.clone(),
            origin: RenderingOrigin {
                place: task.origin.place,
                definition: task.origin.definition,
                is_requested: task.origin.is_requested,
                is_release: task.origin.discovered_by == DiscoveredBy::Release,
            },
        });
        output
    }

    fn note_use(&mut self, task: &RenderTask) {
        let Ok(recipe) = &task.recipe else { return };
        self.claim_files(recipe.whole_files());
        if task.origin.discovered_by == DiscoveredBy::Release {
            self.released.extend(recipe.folders(self.system));
        }
    }
}
