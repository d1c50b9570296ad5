//! A helmfile's release, in the form that `generated::helmfile` gives it.

use std::path::{Path, PathBuf};

use super::copies::ChartCopies;
use super::documents::ReleaseDocument;
use super::listing::Listing;
use super::release_source::{ChartPlace, ChartSource, FolderSource, ReleaseSource, Values};
use super::repository::{Repository, within};
use crate::load::remote::{Remote, Wanted};
use crate::load::render::helm::metadata::MANIFEST;
use crate::load::render::helm::parameters::{Parameter, ParameterValue, Syntax};
use crate::load::render::kustomize::edits::{Editor, Edits};
use crate::load::render::kustomize::graph;
use crate::system::Hindrance;

pub const RELEASE: (&str, &str) = ("helmfile.schedlint", "HelmfileRelease");

pub fn release_source(
    release: &ReleaseDocument,
    repository: &Repository<'_>,
    copies: &ChartCopies,
) -> ReleaseSource {
    let system = repository.system;
    let spec = release.spec();
    let chart = spec.get("chart").text();
    let place = match spec.get("path").word().and_then(|path| locate(repository, path)) {
        Some(path) if system.is_file(&path) || system.is_file(&path.join(MANIFEST)) => {
            ChartPlace::Local(path)
        }
        Some(folder) => return folder_source(release, folder, repository),
        None if chart.is_empty() || chart.starts_with(['.', '/']) => {
            let reason = Hindrance::new(
                "its chart's folder is not in this repository",
                "correct the path, or check the repository that holds it",
            );
            return ReleaseSource::Elsewhere(reason);
        }
        None => {
            let copy = copies.find(chart, spec.get("version").text());
            repository.copy_or_fetched(copy, remote_chart(release))
        }
    };

    let namespace = release.namespace().map(String::from);
    let mut source = ChartSource::new(place, release.name().into(), namespace);
    source.options.kube_version = spec.get("kubeVersion").word().map(String::from);
    source.options.api_versions =
        spec.get("apiVersions").children().map(|version| version.text().to_owned()).collect();
    for (index, layer) in spec.get("values").steps() {
        let part = release.part.below(&["spec", "values"]).join(&[index]);
        source.values.push(
            match layer.get("file").word().and_then(|path| locate(repository, path)) {
                Some(path) => Values::File(path),
                None if layer.get("inline").is_set() => Values::Written(part.below(&["inline"])),
                None => {
                    let name = layer.get("unseen").word().or(layer.get("file").word());
                    let Some(name) = name else { continue };
                    Values::Unseen(name.into())
                }
            },
        );
    }
    add_parameters(release, &mut source);
    if spec.get("patches").is_set() {
        source.post_renderers.push(patches(release));
    }
    ReleaseSource::Chart(source)
}

fn remote_chart(release: &ReleaseDocument) -> Option<Remote> {
    let spec = release.spec();
    let chart = spec.get("chart").text();
    let version = spec.get("version").text();
    match spec.get("repository").word() {
        Some(repository) => Some(Remote::chart(repository, chart, version)),
        None if chart.starts_with("oci://") => Some(Remote::oci(chart, Wanted::version(version))),
        None => None,
    }
}

fn locate(repository: &Repository<'_>, path: &str) -> Option<PathBuf> {
    repository.roots().find_map(|root| within(repository.system, root, Path::new("."), path))
}

fn patches(release: &ReleaseDocument) -> Edits {
    Edits { editor: Editor::PostRenderer, parts: vec![release.part.below(&["spec", "patches"])] }
}

/// helmfile wraps a kustomization, or a folder of manifests, in a chart.
fn folder_source(
    release: &ReleaseDocument,
    folder: PathBuf,
    repository: &Repository<'_>,
) -> ReleaseSource {
    let listing = match graph::file_in(repository.system, &folder) {
        Some(_) if release.spec().get("values").has_children() => {
            let reason = Hindrance::new(
                "its values edit a kustomization, which is not followed",
                "pipe in `helmfile template`",
            );
            return ReleaseSource::Elsewhere(reason);
        }
        Some(_) => Listing::Kustomization,
        None => Listing::Directory { is_recursive: true, include: None, exclude: None },
    };
    ReleaseSource::Folder(FolderSource {
        folder,
        listing,
        edits: patches(release),
        post_build: None,
        namespace: release.namespace().map(String::from),
    })
}

fn add_parameters(release: &ReleaseDocument, source: &mut ChartSource) {
    for (field, is_string) in [("set", false), ("setString", true)] {
        for (index, entry) in release.spec().get(field).steps() {
            let part = release.part.below(&["spec", field]).join(&[index]).below(&["value"]);
            let name = entry.get("name").text();
            let value = entry.get("value");
            if value.is_set() && !value.text().contains("{{") {
                let value = ParameterValue::Written(part, Syntax::Helmfile { is_string });
                source.parameters.push(Parameter { name: name.into(), value });
            } else {
                source.values.push(Values::Unseen(format!("the `{field}` of {name}")));
            }
        }
    }
}
