//! Flux Kustomizations that apply other Kustomizations. The outer one may patch the inner, or give it
//! variables, so what is written of the inner one is not what is deployed.

use std::path::PathBuf;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Renderer;
use super::follow::FoundRelease;
use crate::load::render::found::FoundKustomization;
use crate::load::render::releases::documents::ReleaseDocument;
use crate::load::render::releases::flux;
use crate::load::render::releases::release_source::ReleaseSource;
use crate::load::render::releases::schema::UnfollowedFields;
use crate::load::render::rendering::RenderRecipe;
use crate::source::FileId;

impl Renderer<'_> {
    /// As `flux-system` does, whose Kustomization applies the cluster's whole folder.
    pub(super) fn applies_itself(&mut self, found: &FoundKustomization) -> bool {
        let own = self.system.absolute(&found.build.folder);
        for file in found.build.graph.sources() {
            let texts = self.builder.opener.texts();
            for release in self.documents.in_file(file, flux::KUSTOMIZATION, texts) {
                if self.applied_folder(&release).is_some_and(|folder| own.starts_with(folder)) {
                    return true;
                }
            }
        }
        false
    }

    /// Takes out those that lie in a folder which another applies. It never takes them all.
    pub(super) fn take_nested(&mut self, releases: &mut Vec<FoundRelease>) -> Vec<FoundRelease> {
        let folders =
            releases.iter().map(|(release, _)| self.applied_folder(release)).collect_vec();
        let applied: FxHashSet<_> = folders.iter().flatten().map(PathBuf::as_path).collect();
        let is_nested = |((release, _), folder): (&FoundRelease, &Option<PathBuf>)| {
            let Some(folder) = folder else { return false };
            let home = self.system.absolute(&self.home(release.part.file));
            !home.starts_with(folder) && home.ancestors().any(|above| applied.contains(above))
        };
        let nested = releases.iter().zip(&folders).map(is_nested).collect_vec();
        if !nested.contains(&false) {
            return Vec::new();
        }
        let mut nested = nested.into_iter();
        releases.extract_if(.., |_| nested.next() == Some(true)).collect()
    }

    /// Those whose files no release has rendered, since it failed or leaves them out.
    pub(super) fn not_applied(&self, mut nested: Vec<FoundRelease>) -> Vec<FoundRelease> {
        if nested.is_empty() {
            return nested;
        }
        let renderings = self.render_output.renderings.iter();
        let applied: FxHashSet<FileId> = renderings
            .filter(|rendering| rendering.origin.is_release)
            .flat_map(|rendering| rendering.recipe.whole_files())
            .collect();
        nested.retain(|(release, _)| {
            let files = match self.render_output.rendering(release.part.file) {
                Some(rendering) => rendering.recipe.whole_files(),
                None => vec![release.part.file],
            };
            files.is_empty() || !files.iter().all(|file| applied.contains(file))
        });
        nested
    }

    /// A Kustomization that applies itself may change itself, and is then built again.
    pub(super) fn retire_rebuilt(&mut self, outputs: &[FileId]) {
        let earlier_build = |output: &FileId| {
            let rendering = self.render_output.rendering(*output)?;
            let earlier = self.render_output.rendering(rendering.origin.place.file)?;
            match (&rendering.recipe, &earlier.recipe) {
                (RenderRecipe::Kustomize(build), RenderRecipe::Kustomize(before))
                    if build.folder == before.folder =>
                {
                    Some(earlier.output)
                }
                _ => None,
            }
        };
        let rebuilt: FxHashSet<FileId> = outputs.iter().filter_map(earlier_build).collect();
        if !rebuilt.is_empty() {
            self.retire(&rebuilt);
        }
    }

    fn applied_folder(&mut self, release: &ReleaseDocument) -> Option<PathBuf> {
        if release.kind() != flux::KUSTOMIZATION.1 || flux::is_patch(release) {
            return None;
        }
        match self.sources_of(release, &mut UnfollowedFields::default()).pop()? {
            ReleaseSource::Folder(source) => Some(source.folder),
            _ => None,
        }
    }
}
