//! Decides which files a fix may write to.

use std::fmt;
use std::path::Path;

use crate::load::input::is_excluded;
use crate::load::project::ProjectSettings;
use crate::load::render::{RenderOutput, RenderRecipe, RenderRequest};
use crate::source::repository::{git_root, leaves_repository};
use crate::source::{FileId, Sources};
use crate::system::System;

/// Why a file is not ours to edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotOwned {
    Signed,
    Excluded,
    ChartCopy,
    Fetched,
    OutsideRepository,
    NotNamed,
}

impl fmt::Display for NotOwned {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            NotOwned::Signed => {
                "sops has signed it, and any other edit breaks the signature; use `sops edit`"
            }
            NotOwned::Excluded => "the configuration excludes it",
            NotOwned::ChartCopy => "it belongs to a copy of a remote chart, which nothing deploys",
            NotOwned::Fetched => "it was fetched from another repository",
            NotOwned::OutsideRepository => "it lies outside the repository",
            NotOwned::NotNamed => {
                "it was not named, and is only rendered together with a file that was"
            }
        })
    }
}

pub fn check_ownership(
    file: FileId,
    sources: &Sources,
    render_output: &RenderOutput,
    settings: &ProjectSettings,
) -> Result<(), NotOwned> {
    // A pipe has no owner to offend. Its edits can be shown, and never written.
    let Some((path, real_path)) = sources.path(file).zip(sources.real_path(file)) else {
        return Ok(());
    };
    let system = &**sources.system();
    let lies_in = |folders: &[String]| {
        folders.iter().any(|folder| real_path.starts_with(system.real_path(Path::new(folder))))
    };
    let request = &settings.render;

    if request.remotes.holder_of(real_path).is_some() {
        return Err(NotOwned::Fetched);
    }
    if is_signed(&sources.whole_text(file)) {
        return Err(NotOwned::Signed);
    }
    if [path, real_path].iter().any(|path| is_excluded(system, &settings.request.excludes, path)) {
        return Err(NotOwned::Excluded);
    }
    if is_in_chart_copy(file, render_output)
        || (lies_in(&request.chart_folders) && is_only_a_copy(system, file, render_output, request))
    {
        return Err(NotOwned::ChartCopy);
    }
    if leaves_repository(system, path)
        || (!lies_in(&request.named) && is_in_another_repository(system, path, &request.named))
    {
        return Err(NotOwned::OutsideRepository);
    }
    if !request.reached.is_empty() && !lies_in(&request.named) {
        return Err(NotOwned::NotNamed);
    }
    Ok(())
}

/// sops signs the values that it leaves in the clear too.
fn is_signed(text: &str) -> bool {
    let has_key = |key: &str| {
        text.lines().any(|line| line.trim_start_matches([' ', '\t', '"']).starts_with(key))
    };
    text.contains("ENC[") && has_key("sops") && has_key("mac")
}

pub(super) fn is_in_chart_copy(file: FileId, render_output: &RenderOutput) -> bool {
    render_output.renderings.iter().any(|rendering| {
        let RenderRecipe::Helm(release) = &rendering.recipe else { return false };
        (release.is_copy && release.chart.sources().any(|source| source == file))
            || release.chart.has_fetched(file)
    })
}

/// `chart-folders` may also hold the repository's own charts, which a release or the configuration
/// then names.
fn is_only_a_copy(
    system: &dyn System,
    file: FileId,
    render_output: &RenderOutput,
    request: &RenderRequest,
) -> bool {
    render_output.renderings.iter().any(|rendering| {
        let RenderRecipe::Helm(release) = &rendering.recipe else { return false };
        let location = system.real_path(Path::new(&release.chart.location));
        let is_configured =
            request.charts.iter().any(|chart| system.real_path(Path::new(&chart.path)) == location);
        !rendering.origin.is_release
            && !is_configured
            && release.chart.sources().any(|source| source == file)
    })
}

/// Such as a base in the checkout next door, or in a submodule.
fn is_in_another_repository(system: &dyn System, path: &Path, named: &[String]) -> bool {
    let inputs = named.iter().map(Path::new).chain([Path::new(".")]);
    let roots: Vec<_> = inputs.filter_map(|input| git_root(system, input)).collect();
    !roots.is_empty()
        && git_root(system, &system.absolute(path)).is_none_or(|root| !roots.contains(&root))
}
