//! Argo CD's Application: its sources, and the tool that each is given to.

use std::path::PathBuf;

use globset::{Glob, GlobMatcher};
use itertools::Itertools;

use super::argo_helm;
use super::argo_source::ApplicationSource;
use super::copies::ChartCopies;
use super::documents::ReleaseDocument;
use super::listing::Listing;
use super::release_source::{ChartPlace, FolderSource, ReleaseSource};
use super::repository::Repository;
use super::schema::UnfollowedFields;
use crate::load::remote::{Remote, Wanted};
use crate::load::render::file_part::FilePart;
use crate::load::render::helm::metadata::MANIFEST;
use crate::load::render::kustomize::edits::{Editor, Edits};
use crate::load::render::kustomize::graph;
use crate::load::render::texts::Opener;
use crate::system::Hindrance;

pub const APPLICATION: (&str, &str) = ("argoproj.io", "Application");

/// The cluster that it goes to. `None` for Argo CD's own.
pub fn destination(application: &ReleaseDocument) -> Option<&str> {
    let destination = application.spec().get("destination");
    let cluster = destination.get("name").word().or(destination.get("server").word());
    cluster
        .filter(|cluster| *cluster != "in-cluster" && !cluster.contains("kubernetes.default.svc"))
}

/// Whether it deletes and recreates what it cannot update.
pub fn forces(application: &ReleaseDocument) -> bool {
    let mut options = application.spec().get("syncPolicy").get("syncOptions").children();
    options.any(|option| option.text() == "Force=true")
}

/// One for each source that makes objects.
pub fn release_sources(
    application: &ReleaseDocument,
    repository: &Repository<'_>,
    copies: &ChartCopies,
    unfollowed: &mut UnfollowedFields,
    opener: &mut Opener<'_>,
) -> Vec<ReleaseSource> {
    let mut release_sources = Vec::new();
    for part in source_parts(application) {
        let mut source = ApplicationSource {
            application,
            home: repository,
            repository,
            part,
            overrides: Vec::new(),
        };
        let mut folder = local_folder(&source);
        let fetched = if folder.is_none() { git_source(&source, copies) } else { None };
        if let Some(fetched) = &fetched {
            source.repository = fetched;
            folder = local_folder(&source);
        }
        if let Some(folder) = &folder
            && let Err(fault) = source.read_overrides(folder, opener)
        {
            let name = opener.sources.name(fault.span.file);
            release_sources.push(ReleaseSource::Elsewhere(Hindrance::without_advice(format!(
                "{name} is not valid YAML"
            ))));
            continue;
        }
        for (file, parsed) in &source.overrides {
            unfollowed.add_source_override(parsed.first_document(), opener.sources.name(*file));
        }

        release_sources.push(match folder {
            _ if source.field(&["plugin"]).is_set() => ReleaseSource::Elsewhere(Hindrance::new(
                "it needs a plugin, which is never run",
                "pipe in its output",
            )),
            Some(folder) => local_source(&source, folder, opener),
            None => remote_source(&source, copies, opener),
        });
    }
    release_sources
}

fn source_parts(application: &ReleaseDocument) -> Vec<FilePart> {
    let spec = application.spec();
    let list = application.part.below(&["spec", "sources"]);
    let mut parts = if spec.get("sourceHydrator").is_set() {
        vec![application.part.below(&["spec", "sourceHydrator", "drySource"])]
    } else if spec.get("sources").has_children() {
        spec.get("sources").steps().map(|(index, _)| list.join(&[index])).collect_vec()
    } else {
        vec![application.part.below(&["spec", "source"])]
    };
    parts.retain(|part| {
        let source = application.at(part);
        source.get("path").is_set() || source.get("chart").is_set()
    });
    parts
}

fn is_oci(source: &ApplicationSource<'_>) -> bool {
    source.written("repoURL").starts_with("oci://")
}

fn is_in_git(source: &ApplicationSource<'_>) -> bool {
    source.written("chart").is_empty() && !is_oci(source)
}

/// The fetched repository of a source that lies in another, and of which the user keeps no copy.
fn git_source<'a>(source: &ApplicationSource<'a>, copies: &ChartCopies) -> Option<Repository<'a>> {
    let path = source.written("path").trim_matches(['.', '/']);
    if !is_in_git(source) || copies.find(path, "").path().is_some() {
        return None;
    }
    source.home.other(source.written("repoURL"), Wanted::revision(source.written("targetRevision")))
}

fn local_folder(source: &ApplicationSource<'_>) -> Option<PathBuf> {
    let repository = source.repository;
    if !is_in_git(source) || !repository.may_be(source.written("repoURL")) {
        return None;
    }
    let system = repository.system;
    let (root, folder) = repository.locate(source.written("path"))?;

    // Where the URL does not settle it, a folder without the tool's own file is a namesake.
    let is_set = |tool| !source.field(&[tool]).is_zero();
    let is_chart = system.is_file(&folder.join(MANIFEST));
    let is_kustomization = graph::file_in(system, &folder).is_some();
    // Every repository has a top, so that alone is no sign of this one.
    let is_bare_top = folder == root && !is_chart && !is_kustomization;
    let lacks_file =
        (is_set("helm") && !is_chart) || (is_set("kustomize") && !is_kustomization) || is_bare_top;
    let is_namesake = lacks_file && !repository.is(source.written("repoURL"));
    if system.is_folder(&folder) && !is_namesake { Some(folder) } else { None }
}

/// A tool's settings choose it. Without any, a kustomization outranks a chart.
fn local_source(
    source: &ApplicationSource<'_>,
    folder: PathBuf,
    opener: &mut Opener<'_>,
) -> ReleaseSource {
    let system = source.repository.system;
    let is_chosen = |tool: &&str| !source.field(&[tool]).is_zero();
    let chosen = ["helm", "kustomize", "directory"].into_iter().filter(is_chosen).collect_vec();
    let listing = match chosen[..] {
        [] if graph::file_in(system, &folder).is_some() => Ok(Listing::Kustomization),
        [] if !system.is_file(&folder.join(MANIFEST)) => directory(source),
        [] | ["helm"] => return argo_helm::chart(source, ChartPlace::Local(folder), opener),
        ["kustomize"] => Ok(Listing::Kustomization),
        ["directory"] => directory(source),
        _ => Err(format!("Argo CD takes one tool, and it sets {}", chosen.join(" and "))),
    };
    let parts = source.layers(&["kustomize"]).into_iter().map(|(part, _)| part).collect();
    match listing {
        Err(why) => ReleaseSource::Elsewhere(Hindrance::without_advice(why)),
        Ok(listing) => ReleaseSource::Folder(FolderSource {
            folder,
            listing,
            edits: Edits { editor: Editor::Argo(source.environment()), parts },
            post_build: None,
            namespace: source.namespace(),
        }),
    }
}

fn directory(source: &ApplicationSource<'_>) -> Result<Listing, String> {
    let glob = |name: &str| -> Result<Option<GlobMatcher>, String> {
        let Some(pattern) = source.field(&["directory", name]).word() else { return Ok(None) };
        let glob = Glob::new(pattern)
            .map_err(|error| format!("its directory.{name} is no glob: {}", error.kind()))?;
        Ok(Some(glob.compile_matcher()))
    };
    Ok(Listing::Directory {
        is_recursive: source.field(&["directory", "recurse"]).text() == "true",
        include: glob("include")?,
        exclude: glob("exclude")?,
    })
}

fn remote_source(
    source: &ApplicationSource<'_>,
    copies: &ChartCopies,
    opener: &mut Opener<'_>,
) -> ReleaseSource {
    let revision = source.written("targetRevision");
    let path = source.written("path").trim_matches(['.', '/']);
    let names_chart = !source.written("chart").is_empty();
    let url = source.written("repoURL");
    let copy = if names_chart {
        let name = source.written("chart");
        // An address with no scheme is a registry's.
        let scheme = if url.contains("://") { "" } else { "oci://" };
        let remote = Remote::chart(&format!("{scheme}{url}"), name, revision);
        source.home.copy_or_fetched(copies.find(name, revision), Some(remote))
    } else if is_oci(source) && path.is_empty() {
        let wanted =
            if revision == "latest" { Wanted::tag(revision) } else { Wanted::version(revision) };
        source.home.copy_or_fetched(copies.find(url, revision), Some(Remote::oci(url, wanted)))
    } else {
        // For a chart in another git repository, the revision is a branch or a tag.
        copies.find(path, "")
    };
    if copy.path().is_none()
        && is_in_git(source)
        && let Some(reason) =
            source.home.why_absent(url, source.written("targetRevision"), source.written("path"))
    {
        if source.field(&["helm"]).is_set() {
            return argo_helm::chart(source, ChartPlace::Absent(reason), opener);
        }
        return ReleaseSource::Elsewhere(reason);
    }
    if names_chart || source.field(&["helm"]).is_set() || copy.path().is_some() {
        return argo_helm::chart(source, copy, opener);
    }
    ReleaseSource::InAnotherRepository
}
