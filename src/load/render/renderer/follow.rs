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

pub(super) type FoundRelease = (ReleaseDocument, TaskOrigin);

impl Renderer<'_> {
    /// Follows the releases of these kinds, and those that they bring in turn.
    pub(super) fn follow(
        &mut self,
        kinds: &[(&str, &str)],
        files: Vec<FileId>,
    ) -> Result<(), RenderError> {
        let mut releases = self.releases_in(&files, kinds);
        while !releases.is_empty() {
            let nested = self.take_nested(&mut releases);
            self.follow_in_waves(kinds, releases)?;
            releases = self.not_applied(nested);
        }
        Ok(())
    }

    fn follow_in_waves(
        &mut self,
        kinds: &[(&str, &str)],
        mut brought: Vec<FoundRelease>,
    ) -> Result<(), RenderError> {
        let mut wave = 0;
        let mut waiting = Vec::new();
        while !brought.is_empty() || !waiting.is_empty() {
            let is_new_wave = !brought.is_empty();
            waiting.extend(brought.into_iter().filter(|found| self.note_followed(found)));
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
            wave += usize::from(is_new_wave);
            let outputs = self.run(tasks)?;
            self.retire_rebuilt(&outputs);
            brought = self.releases_in(&outputs, kinds);
        }
        Ok(())
    }

    /// A release waits for its variables while another is left that might bring them.
    fn take_ready(&mut self, waiting: &mut Vec<FoundRelease>) -> Vec<FoundRelease> {
        let texts = self.builder.opener.texts();
        let is_ready = |(release, _): &mut FoundRelease| {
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

    fn releases_in(&mut self, files: &[FileId], kinds: &[(&str, &str)]) -> Vec<FoundRelease> {
        let mut releases = Vec::new();
        for (&file, &kind) in files.iter().cartesian_product(kinds) {
            for release in self.documents.in_file(file, kind, self.builder.opener.texts()) {
                if kind == flux::KUSTOMIZATION && flux::is_patch(&release) {
                    continue;
                }
                let origin = self.origin_of(&release, kind);
                releases.push((release, origin));
            }
        }
        releases
    }

    /// False if it has been followed already.
    fn note_followed(&mut self, (release, origin): &FoundRelease) -> bool {
        let is_of_argo = release.root().get("apiVersion").text().starts_with(argo::APPLICATION.0);
        let mut subject = origin.subject.clone();
        // What Argo CD deploys is the same, whichever namespace its own object is put in.
        if is_of_argo && let Some(subject) = &mut subject {
            subject.namespace = None;
        }
        // kustomize sorts the keys of what it passes on.
        let mut spec = release.spec().to_json();
        spec.sort_all_objects();
        let key_in = |cluster: Option<&str>| format!("{subject:?} {cluster:?} {spec}");
        // An app of apps brings again what has been followed from its own file.
        let is_repeat = is_of_argo && self.followed.contains(&key_in(argo::destination(release)));
        !is_repeat && self.followed.insert(key_in(origin.alternative.as_deref()))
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
