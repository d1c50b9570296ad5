//! Follows the releases of Flux and Argo CD to the charts and folders that they deploy.

use itertools::Itertools;

use super::Renderer;
use crate::load::render::alternatives;
use crate::load::render::problems::RenderError;
use crate::load::render::releases::documents::ReleaseDocument;

use crate::load::render::releases::{argo, flux};
use crate::load::render::rendering::{Delivery, RenderRecipe, Rendering};
use crate::load::render::request::Overlays;
use crate::load::render::task::{DiscoveredBy, ReleaseId, TaskOrigin};
use crate::source::FileId;
use crate::system::Hindrance;

/// Releases that make releases could go on for ever.
const MOST_WAVES: usize = 12;

impl Renderer<'_> {
    /// Follows the releases of these kinds, and those that they bring in turn.
    pub(super) fn follow(
        &mut self,
        kinds: &[(&str, &str)],
        mut files: Vec<FileId>,
    ) -> Result<(), RenderError> {
        let mut wave = 0;
        let mut waiting = Vec::new();
        while !files.is_empty() || !waiting.is_empty() {
            waiting.extend(self.releases_in(&files, kinds));
            let mut tasks = Vec::new();
            for (release, origin) in self.take_ready(&mut waiting) {
                if wave >= MOST_WAVES {
                    tracing::warn!(limit = MOST_WAVES, "releases are nested too deeply");
                    self.add_gap(
                        &origin,
                        Hindrance::without_advice(format!(
                            "it lies under {MOST_WAVES} other releases"
                        )),
                    );
                } else {
                    tasks.extend(self.tasks_for(&release, origin));
                }
            }
            wave += usize::from(!files.is_empty());
            files = self.run(tasks)?;
        }
        Ok(())
    }

    /// A release waits for its variables while another is left that might bring them.
    fn take_ready(
        &mut self,
        waiting: &mut Vec<(ReleaseDocument, TaskOrigin)>,
    ) -> Vec<(ReleaseDocument, TaskOrigin)> {
        let texts = self.builder.opener.texts();
        let is_ready = |(release, _): &mut (ReleaseDocument, TaskOrigin)| {
            !flux::lacks_variables(release, &mut self.documents, texts)
        };
        let ready = waiting.extract_if(.., is_ready).collect_vec();
        if ready.is_empty() { std::mem::take(waiting) } else { ready }
    }

    /// These wait until every ConfigMap that they might take values from has been rendered.
    pub(super) fn follow_helm_releases(&mut self) -> Result<(), RenderError> {
        self.documents.retain_files(|file| !self.render_output.claimed.contains(file));
        self.follow(&[flux::HELM_RELEASE], self.documents.files().to_vec())
    }

    /// Those that have not been followed yet.
    fn releases_in(
        &mut self,
        files: &[FileId],
        kinds: &[(&str, &str)],
    ) -> Vec<(ReleaseDocument, TaskOrigin)> {
        let mut releases = Vec::new();
        for (&file, &kind) in files.iter().cartesian_product(kinds) {
            for release in self.documents.in_file(file, kind, self.builder.opener.texts()) {
                if kind == flux::KUSTOMIZATION && flux::is_patch(&release) {
                    continue;
                }
                let origin = self.origin_of(&release, kind);
                let mut subject = origin.subject.clone();
                // What Argo CD deploys is the same, whichever namespace its own object is put in.
                if kind.0 == argo::APPLICATION.0
                    && let Some(subject) = &mut subject
                {
                    subject.namespace = None;
                }
                // kustomize sorts the keys of what it passes on.
                let mut spec = release.spec().to_json();
                spec.sort_all_objects();
                let key_in = |cluster: Option<&str>| format!("{subject:?} {cluster:?} {spec}");
                // An app of apps brings again what has been followed from its own file.
                let is_repeat = kind.0 == argo::APPLICATION.0
                    && self.followed.contains(&key_in(argo::destination(&release)));
                if !is_repeat && self.followed.insert(key_in(origin.alternative.as_deref())) {
                    releases.push((release, origin));
                }
            }
        }
        releases
    }

    /// A release that was itself rendered inherits from the rendering that made it.
    fn origin_of(&self, release: &ReleaseDocument, kind: (&str, &str)) -> TaskOrigin {
        let file = release.part.file;
        let parent = self.render_output.rendering(file);

        let namespace = match release.namespace() {
            Some(namespace) => Some(namespace.to_owned()),
            None => parent.and_then(|parent| parent.namespace.clone()),
        };
        let subject =
            ReleaseId { kind: release.kind().into(), namespace, name: release.name().into() };
        let inherited = parent.and_then(|parent| parent.alternative.clone());
        let home_cluster = inherited.or_else(|| self.cluster_folder_of(release, kind));
        let destination =
            argo::destination(release).map(String::from).or(flux::destination(release));
        let delivery = Delivery {
            is_remote: destination.is_some()
                || parent.is_some_and(|parent| parent.delivery.is_remote),
            is_forced: argo::forces(release) || flux::forces(release),
            ..Delivery::default()
        };
        let alternative = match (home_cluster, destination) {
            // Two controllers may each have a cluster of one name.
            (Some(home), Some(destination)) => Some(format!("{home} to {destination}")),
            (home, destination) => home.or(destination),
        };
        let is_requested = match parent {
            Some(parent) => parent.origin.is_requested,
            None => self.is_requested(file),
        };
        let definition = release.root().span();
        let name_span = match parent {
            Some(Rendering { recipe: RenderRecipe::Generated(_), origin, .. }) => origin.place,
            _ => release.root().get("metadata").get("name").span(),
        };

        TaskOrigin {
            discovered_by: DiscoveredBy::Release,
            is_requested,
            guess: parent.and_then(|parent| parent.guess),
            place: if name_span.is_written() { name_span } else { definition },
            subject: Some(subject),
            alternative,
            delivery,
            definition: Some(definition),
        }
    }

    fn cluster_folder_of(&self, release: &ReleaseDocument, kind: (&str, &str)) -> Option<String> {
        if kind != flux::KUSTOMIZATION && self.builder.request.overlays == Overlays::Together {
            return None;
        }
        alternatives::of_cluster_folder(self.system, &self.home(release.part.file))
    }

    /// For a file of plain manifests, or a pipe.
    fn is_requested(&self, file: FileId) -> bool {
        let path = self.builder.opener.sources.path(file);
        path.is_none_or(|path| self.builder.request.requests(self.system, path))
    }
}
