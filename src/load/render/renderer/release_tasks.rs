//! Turns one release into tasks, and names whatever of it is not followed.

use itertools::Itertools;

use super::Renderer;
use crate::load::render::generated::application_set::APPLICATION_SET;
use crate::load::render::releases::documents::ReleaseDocument;
use crate::load::render::releases::release_source::{
    ChartPlace, ChartSource, FolderSource, ReleaseSource,
};
use crate::load::render::releases::repository::Repository;
use crate::load::render::releases::schema::{self, UnfollowedFields};
use crate::load::render::releases::{argo, flux, helmfile};
use crate::load::render::rendering::{Guess, RenderRecipe};
use crate::load::render::task::{Remedy, RenderTask, TaskOrigin};
use crate::system::Hindrance;

impl Renderer<'_> {
    pub(super) fn tasks_for(
        &mut self,
        release: &ReleaseDocument,
        mut origin: TaskOrigin,
    ) -> Vec<RenderTask> {
        let mut unfollowed = UnfollowedFields::of_spec(release.kind(), release.spec());
        let sources = self.sources_of(release, &mut unfollowed);
        origin.delivery.update_field =
            unfollowed.of_updates.first().map(|name| name.as_str().into());
        if !unfollowed.doubtful.is_empty() {
            origin.guess = Some(Guess::UnfollowedFields);
            let names = unfollowed.doubtful.iter().unique().join(" and ");
            let reason = Hindrance::without_advice(format!(
                "what it sets in {names} is not followed, so it gets only warnings"
            ));
            self.add_gap(&origin, reason);
        }

        if release.kind() == APPLICATION_SET.1 {
            return self.application_set_tasks(release, &origin);
        }
        let mut tasks = Vec::new();
        for (position, source) in sources.into_iter().enumerate() {
            if release.kind() == argo::APPLICATION.1 {
                origin.delivery.argo_source = Some(position);
            }
            match source {
                ReleaseSource::Elsewhere(reason) => self.add_gap(&origin, reason),
                ReleaseSource::InAnotherRepository => {
                    let reason = Hindrance::new(
                        "its source is another repository, so it was not placed",
                        "run `schedlint fetch`, or check that repository too",
                    );
                    let problems = &mut self.render_output.problems;
                    problems.add_gap(&origin, reason, Vec::new()).remedy = Some(Remedy::Fetch);
                }
                ReleaseSource::Folder(folder) => tasks.extend(self.folder_tasks(&folder, &origin)),
                ReleaseSource::Chart(chart) => tasks.push(self.chart_task(release, chart, &origin)),
            }
        }
        tasks
    }

    pub(super) fn sources_of(
        &mut self,
        release: &ReleaseDocument,
        unfollowed: &mut UnfollowedFields,
    ) -> Vec<ReleaseSource> {
        let request = self.builder.request;
        let home = self.home(release.part.file);
        let repository =
            Repository::around(self.system, &request.remotes, &home, request.root.as_deref());
        let mut flux = flux::Flux {
            release,
            repository: &repository,
            copies: &self.builder.copies,
            documents: &mut self.documents,
            texts: self.builder.opener.texts(),
        };
        match release.kind() {
            "HelmRelease" => vec![flux.helm_release()],
            "Kustomization" => vec![flux.kustomization()],
            "HelmfileRelease" => {
                vec![helmfile::release_source(release, &repository, &self.builder.copies)]
            }
            "Application" => {
                let opener = &mut self.builder.opener;
                argo::release_sources(
                    release,
                    &repository,
                    &self.builder.copies,
                    unfollowed,
                    opener,
                )
            }
            kind => {
                let rows = schema::unfollowed_kinds().iter().filter(|row| row.kind == kind);
                rows.map(|row| ReleaseSource::Elsewhere(Hindrance::new(&row.why, &row.advice)))
                    .collect()
            }
        }
    }

    fn folder_tasks(&mut self, source: &FolderSource, origin: &TaskOrigin) -> Vec<RenderTask> {
        let Some(contents) = source.listing.contents(self.system, &source.folder) else {
            return self.builder.folder(source, None, origin);
        };
        self.claim_skipped(&contents.skipped);
        if contents.resources.is_empty() && !contents.skipped.is_empty() {
            self.add_gap(
                origin,
                Hindrance::without_advice("every manifest in its folder is ignored or skipped"),
            );
        }
        for path in &contents.jsonnet {
            let name = self.system.display_path(path);
            self.add_gap(
                origin,
                Hindrance::new(
                    format!("{name} is Jsonnet, which is never run"),
                    "pipe in its output",
                ),
            );
        }
        self.builder.folder(source, Some(contents.resources), origin)
    }

    fn chart_task(
        &mut self,
        release: &ReleaseDocument,
        mut source: ChartSource,
        origin: &TaskOrigin,
    ) -> RenderTask {
        if source.namespace.is_none() {
            source.namespace = origin.subject.as_ref().and_then(|id| id.namespace.clone());
        }
        match &source.chart {
            ChartPlace::Local(path) | ChartPlace::Copy(path) => {
                let unseen = source.unseen().unique().map(String::from).collect_vec();
                if !unseen.is_empty() {
                    let reason = Hindrance::new(
                        "some of its values were not seen, so what they could override gets only \
                         warnings",
                        "list the chart under `charts` with all its values",
                    );
                    let problems = &mut self.render_output.problems;
                    problems.add_gap(origin, reason, Vec::new()).missing = unseen;
                }
                self.builder.local_chart(path, &source, origin.clone())
            }
            ChartPlace::Absent(reason) => {
                let task = self.builder.stand_in(release, &source, origin.clone());
                self.add_gap_of(&task, reason.clone(), None);
                task
            }
            ChartPlace::Remote { mismatch } => {
                let task = self.builder.stand_in(release, &source, origin.clone());
                self.add_gap_of(&task, why_not_placed(mismatch), Some(Remedy::Fetch));
                task
            }
        }
    }

    pub(super) fn add_gap_of(
        &mut self,
        task: &RenderTask,
        reason: Hindrance,
        remedy: Option<Remedy>,
    ) {
        let files = task.recipe.iter().flat_map(RenderRecipe::whole_files);
        let inputs = files.map(|file| self.builder.opener.sources.whole(file)).collect();
        self.render_output.problems.add_gap(&task.origin, reason, inputs).remedy = remedy;
    }
}

fn why_not_placed(mismatch: &Option<(String, String)>) -> Hindrance {
    match mismatch {
        Some((copy, wanted)) => Hindrance::new(
            format!(
                "it asks for version {wanted} of its chart and the copy is {copy}, so it \
                 was not placed"
            ),
            "run `schedlint fetch`, or put a copy of that version in `chart-folders`",
        ),
        None => Hindrance::new(
            "its chart is remote, so it was not placed, and only its own values were linted",
            "run `schedlint fetch`, or put a copy of the chart in `chart-folders`",
        ),
    }
}
