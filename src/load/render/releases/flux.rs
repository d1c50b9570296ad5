//! Flux's HelmRelease and Kustomization.

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::copies::ChartCopies;
use super::documents::{Documents, ReleaseDocument};
use super::listing::Listing;
use super::release_source::{ChartPlace, ChartSource, FolderSource, ReleaseSource, Values};
use super::repository::{Repository, within};
use super::source_ignore::SourceIgnore;
use super::{flux_sources, flux_values};
use crate::load::remote::{Remote, Wanted};
use crate::load::render::helm::release::{Defaults, LONGEST_NAME};
use crate::load::render::kustomize::edits::{Editor, Edits};
use crate::load::render::texts::Texts;
use crate::load::render::yaml_file::FileValue;
use crate::system::Hindrance;

pub const HELM_RELEASE: (&str, &str) = ("helm.toolkit.fluxcd.io", "HelmRelease");
pub const KUSTOMIZATION: (&str, &str) = ("kustomize.toolkit.fluxcd.io", "Kustomization");
const SOURCES: &str = "source.toolkit.fluxcd.io";
const BOOTSTRAP_SOURCE: &str = "flux-system";
const ARTIFACT_GENERATOR: (&str, &str) = ("source.extensions.fluxcd.io", "ArtifactGenerator");
const NAMES_NO_CHART: Hindrance = Hindrance::fixed(
    "it names no chart, as a patch does that no kustomization lists",
    "list it, or remove it",
);
const SOURCE_NOT_SEEN: Hindrance = Hindrance::fixed(
    "its path is not in this repository, and its source is not among the files that were read",
    "correct the path, or check the repository that has it",
);
const IN_ARTIFACT: Hindrance = Hindrance::fixed(
    "its source is an OCI artifact or a bucket, which is never fetched",
    "check what is pushed there",
);

/// The cluster that its `kubeConfig` leads to. `None` for Flux's own.
pub fn destination(release: &ReleaseDocument) -> Option<String> {
    let mut references = release.spec().get("kubeConfig").children();
    let name = references.find_map(|reference| reference.get("name").word())?;
    Some(release.namespace().into_iter().chain([name]).join("/"))
}

/// A Kustomization that names nothing to deploy can only be meant for merging into another.
pub fn is_patch(release: &ReleaseDocument) -> bool {
    ["sourceRef", "path"].iter().all(|field| !release.spec().get(field).is_set())
}

/// Whether a Kustomization deletes and recreates what it cannot update.
pub fn forces(release: &ReleaseDocument) -> bool {
    release.spec().get("force").text() == "true"
}

/// Whether a Kustomization takes variables from an object that has not been met yet.
pub fn lacks_variables(
    release: &ReleaseDocument,
    documents: &mut Documents,
    texts: Texts<'_>,
) -> bool {
    let mut references = release.spec().get("postBuild").get("substituteFrom").children();
    references.any(|reference| documents.find_data(reference, release, texts).is_none())
}

pub struct Flux<'a> {
    pub release: &'a ReleaseDocument,
    pub repository: &'a Repository<'a>,
    pub copies: &'a ChartCopies,
    pub documents: &'a mut Documents,
    pub texts: Texts<'a>,
}

impl<'a> Flux<'a> {
    pub fn kustomization(&mut self) -> ReleaseSource {
        let spec = self.release.spec();
        let path = self.path_in_repository(spec.get("sourceRef"), spec.get("path").text());
        let own = path.and_then(|path| self.repository.folder_at(&path));
        let fetched = || self.git_source(spec.get("sourceRef"))?.folder_at(spec.get("path").text());
        let Some((root, folder)) = own.or_else(fetched) else {
            if matches!(spec.get("sourceRef").get("kind").text(), "OCIRepository" | "Bucket") {
                return ReleaseSource::Elsewhere(IN_ARTIFACT);
            }
            if self
                .documents
                .find(SOURCES, spec.get("sourceRef"), self.release, self.texts)
                .is_none()
            {
                return ReleaseSource::Elsewhere(SOURCE_NOT_SEEN);
            }
            let reason = self.why_absent(spec.get("sourceRef"), spec.get("path").text());
            return reason.map_or(ReleaseSource::InAnotherRepository, ReleaseSource::Elsewhere);
        };
        let source = self.documents.find(SOURCES, spec.get("sourceRef"), self.release, self.texts);
        let patterns = source.as_ref().map_or("", |source| source.spec().get("ignore").text());
        let ignore = SourceIgnore { root, patterns: patterns.to_owned() };
        let spec_part = self.release.part.below(&["spec"]);
        let metadata_part = spec_part.below(&["commonMetadata"]);
        ReleaseSource::Folder(FolderSource {
            folder,
            listing: Listing::Flux(ignore),
            edits: Edits { editor: Editor::Flux, parts: vec![metadata_part, spec_part] },
            post_build: flux_values::post_build(self.release, self.documents, self.texts),
            namespace: None,
        })
    }

    pub fn helm_release(&mut self) -> ReleaseSource {
        let spec = self.release.spec();
        let referred = self.documents.find(SOURCES, spec.get("chartRef"), self.release, self.texts);
        let chart_spec = match &referred {
            Some(document) => document.spec(),
            None => spec.get("chart").get("spec"),
        };

        let namespace = spec.get("targetNamespace").word().or(self.release.namespace());
        let mut source = ChartSource::new(
            self.find_chart(chart_spec),
            release_name(self.release),
            namespace.map(String::from),
        );
        let disables_hooks = |action| spec.get(action).get("disableHooks").text() == "true";
        source.options.skips_hooks = disables_hooks("install") && disables_hooks("upgrade");
        source.post_renderers = self.post_renderers();
        self.add_values_files(chart_spec, &mut source);
        flux_values::add_values(self.release, &mut source, self.documents, self.texts);
        ReleaseSource::Chart(source)
    }

    fn post_renderers(&self) -> Vec<Edits> {
        let list = self.release.part.below(&["spec", "postRenderers"]);
        let steps = self.release.at(&list).steps();
        let mut parts =
            steps.map(|(index, _)| list.join(&[index]).below(&["kustomize"])).collect_vec();
        parts.push(self.release.part.below(&["spec", "commonMetadata"]));
        parts.retain(|part| !self.release.at(part).is_zero());
        parts
            .into_iter()
            .map(|part| Edits { editor: Editor::PostRenderer, parts: vec![part] })
            .collect()
    }

    fn find_chart(&mut self, chart_spec: FileValue<'_>) -> ChartPlace {
        let chart_ref = self.release.spec().get("chartRef");
        let names = [chart_spec.get("chart"), chart_spec.get("url"), chart_ref.get("name")];
        let Some(name) = names.into_iter().find_map(FileValue::word) else {
            return ChartPlace::Absent(NAMES_NO_CHART);
        };

        let path = match chart_ref.get("kind").text() {
            "ExternalArtifact" => self.path_in_repository(chart_ref, ""),
            _ => self.path_in_repository(chart_spec.get("sourceRef"), name),
        };
        if let Some(folder) = path.and_then(|path| self.repository.chart_at(&path)) {
            return ChartPlace::Local(folder);
        }

        let reference = chart_spec.get("ref");
        let versions = [chart_spec.get("version"), reference.get("semver"), reference.get("tag")];
        let version = match versions.into_iter().find_map(FileValue::word) {
            None | Some("latest") => "",
            Some(version) => version,
        };
        let copy = self.copies.find(name, version);
        if copy.path().is_none()
            && let Some(reason) = self.why_absent(chart_spec.get("sourceRef"), name)
        {
            return ChartPlace::Absent(reason);
        }
        if copy.path().is_none()
            && let Some(other) = self.git_source(chart_spec.get("sourceRef"))
        {
            return other.chart_at(name).map_or(copy, ChartPlace::Local);
        }
        self.repository.copy_or_fetched(copy, self.remote_chart(chart_spec))
    }

    fn remote_chart(&mut self, chart_spec: FileValue<'_>) -> Option<Remote> {
        if chart_spec.get("url").is_set() {
            return flux_sources::registry_chart(chart_spec);
        }
        let reference = chart_spec.get("sourceRef");
        let source = self.documents.find(SOURCES, reference, self.release, self.texts)?;
        flux_sources::listed_chart(&source, chart_spec)
    }

    fn why_absent(&mut self, reference: FileValue<'_>, path: &str) -> Option<Hindrance> {
        if reference.get("kind").text() != "GitRepository" {
            return None;
        }
        let source = self.documents.find(SOURCES, reference, self.release, self.texts)?;
        let (Wanted::Exact(revision) | Wanted::Range(revision) | Wanted::Branch(revision)) =
            flux_sources::revision(source.spec());
        self.repository.why_absent(source.spec().get("url").text(), &revision, path)
    }

    /// The fetched repository of the GitRepository that `reference` names.
    fn git_source(&mut self, reference: FileValue<'_>) -> Option<Repository<'a>> {
        if reference.get("kind").text() != "GitRepository" {
            return None;
        }
        let source = self.documents.find(SOURCES, reference, self.release, self.texts)?;
        let spec = source.spec();
        self.repository.other(spec.get("url").text(), flux_sources::revision(spec))
    }

    fn add_values_files(&self, chart_spec: FileValue<'_>, source: &mut ChartSource) {
        let is_local = matches!(source.chart, ChartPlace::Local(_));
        // A chart in git takes them from the root of its own repository.
        let other = source.chart.path().and_then(|chart| self.repository.fetched_around(chart));
        let repository = other.as_ref().unwrap_or(self.repository);
        for file in chart_spec.get("valuesFiles").children() {
            let name = file.text();
            let found = if is_local {
                repository.locate(name).map(|(_, path)| path)
            } else {
                let system = repository.system;
                let chart = source.chart.path().map(|chart| system.absolute(chart));
                let in_chart = chart.and_then(|chart| within(system, &chart, &chart, name));
                in_chart.filter(|path| system.is_file(path))
            };
            match found {
                Some(path) => {
                    source.defaults = Defaults::Replaced;
                    source.values.push(Values::File(path));
                }
                None if chart_spec.get("ignoreMissingValuesFiles").text() == "true" => {}
                None if is_local && !name.contains('$') => {
                    source.missing_file = Some((name.to_owned(), file.span()));
                }
                None => source.values.push(Values::Unseen(name.to_owned())),
            }
        }
    }

    /// What a path within a source is called from this repository's root, if the source may be this
    /// repository.
    fn path_in_repository(&mut self, source: FileValue<'_>, path: &str) -> Option<String> {
        let may_be_here = match source.get("kind").text() {
            "GitRepository" => {
                let found = self.documents.find(SOURCES, source, self.release, self.texts);
                // Bootstrapping commits that source to the repository that it names, of which this
                // may be a mirror under another name.
                found.is_none_or(|found| {
                    found.name() == BOOTSTRAP_SOURCE
                        || self.repository.may_be(found.spec().get("url").text())
                })
            }
            // Some push the repository to a registry or a bucket. The top of any artifact would
            // match, so that is no sign.
            "OCIRepository" | "Bucket" => !path.trim_matches(['.', '/']).is_empty(),
            "ExternalArtifact" => return self.path_in_artifact(source.get("name").text(), path),
            _ => false,
        };
        if may_be_here { Some(path.into()) } else { None }
    }

    /// Where in the repository an ArtifactGenerator takes a path of the artifact `name` from.
    fn path_in_artifact(&mut self, name: &str, path: &str) -> Option<String> {
        for generator in self.documents.all(ARTIFACT_GENERATOR, self.release.part.file, self.texts)
        {
            for artifact in generator.spec().get("artifacts").children() {
                if artifact.get("name").text() != name {
                    continue;
                }
                for copy in artifact.get("copy").children() {
                    if let Some(origin) = origin_of_copy(copy, path)
                        && self.repository.locate(&origin).is_some()
                    {
                        return Some(origin);
                    }
                }
            }
        }
        None
    }
}

fn release_name(release: &ReleaseDocument) -> String {
    const HASH_BYTES: usize = 6;
    let spec = release.spec();
    let name = match (spec.get("releaseName").word(), spec.get("targetNamespace").word()) {
        (Some(name), _) => name.to_owned(),
        (None, Some(namespace)) => format!("{namespace}-{}", release.name()),
        (None, None) => release.name().to_owned(),
    };
    if name.len() <= LONGEST_NAME {
        return name;
    }
    let start: String = name.chars().take(LONGEST_NAME - 2 * HASH_BYTES - 1).collect();
    let hash = Sha256::digest(&name);
    format!("{start}-{:02x}", hash.iter().take(HASH_BYTES).format(""))
}

/// Undoes one step of an ArtifactGenerator, such as from `@repo/apps/prod/**` to `@artifact/prod/`.
fn origin_of_copy(copy: FileValue<'_>, path: &str) -> Option<String> {
    let folder =
        |field| Some(copy.get(field).text().split_once('/')?.1.trim_end_matches(['*', '/']));
    let rest =
        std::path::Path::new(path.trim_start_matches("./")).strip_prefix(folder("to")?).ok()?;
    Some(format!("{}/{}", folder("from")?, rest.display()))
}
