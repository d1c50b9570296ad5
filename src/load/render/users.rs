//! Finds the overlays, charts and releases that are made from a file, without running a program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::helm::metadata::MANIFEST;
use super::kustomize::graph;
use super::renderer::{RenderOutput, render_all};
use super::rendering::RenderRecipe;
use super::request::{Programs, RenderRequest};
use super::task::DiscoveredBy;
use super::texts::Opener;
use crate::load::input::file_names::has_manifest_extension;
use crate::source::{FileId, Sources, read_text};
use crate::system::System;

/// A longer file is a dump.
const LONGEST_PART: u64 = 4 << 20;
/// How many folders above a manifest are searched for a kustomization that might list it.
const FOLDERS_SEARCHED: usize = 3;

/// What is made from one file.
#[derive(Clone, Debug, Default)]
pub struct FileUsage {
    /// The files to add to the input in order to render all that: kustomizations, charts' manifests
    /// and releases.
    pub entry_points: Vec<String>,
    /// Those of them that are charts which nothing gives values to.
    pub lone_charts: Vec<String>,
    pub feeds_configured_chart: bool,
    /// It is applied as it is.
    pub is_plain_manifest: bool,
}

impl FileUsage {
    pub fn is_rendered(&self) -> bool {
        !self.entry_points.is_empty() || self.feeds_configured_chart
    }
}

/// The files from which something else may be made, so that a search for their users is worth the
/// time.
pub fn parts_among<P: AsRef<Path> + Clone>(system: &dyn System, paths: &[P]) -> Vec<P> {
    let mut by_folder: FxHashMap<PathBuf, bool> = FxHashMap::default();
    let mut is_part = |path: &Path| {
        if !is_short_file(system, path) {
            return false;
        }
        let mut folder = system.absolute(path);
        folder.pop();
        let may_be_values = || {
            has_manifest_extension(path)
                && read_text(system, path).is_ok_and(|text| !is_object(&text))
        };
        *by_folder.entry(folder).or_insert_with_key(|folder| may_be_rendered(system, folder))
            || may_be_values()
    };
    paths.iter().filter(|path| is_part(path.as_ref())).cloned().collect()
}

/// Whether the folder is near a kustomization, or in a chart.
fn may_be_rendered(system: &dyn System, folder: &Path) -> bool {
    let mut near = folder.ancestors().take(FOLDERS_SEARCHED);
    near.any(|folder| graph::file_in(system, folder).is_some())
        || folder.ancestors().any(|folder| system.is_file(&folder.join(MANIFEST)))
}

fn is_object(text: &str) -> bool {
    text.starts_with("apiVersion") || text.contains("\napiVersion") || text.contains("\"metadata\"")
}

fn is_short_file(system: &dyn System, path: &Path) -> bool {
    system.metadata(path).is_ok_and(|metadata| metadata.is_file() && metadata.len <= LONGEST_PART)
}

/// The usage of each of `parts` by the `candidates`, which are the files of an environment or a
/// repository.
pub fn usages(
    parts: &[PathBuf],
    candidates: &[PathBuf],
    request: &RenderRequest,
    system: &Arc<dyn System>,
) -> Vec<FileUsage> {
    let mut sources = Sources::new(system.clone());
    let system = &**system;
    let mut opener = Opener::new(&mut sources, &[], system);
    let inputs = candidates
        .iter()
        .filter(|path| is_short_file(system, path))
        .flat_map(|path| opener.open(path))
        .collect_vec();

    // With no program to run, each source is left as a gap, which lists what would have gone into
    // it.
    let request =
        RenderRequest { programs: Programs::OnlyListInputs, values: Vec::new(), ..request.clone() };
    let render_output = render_all(&request, &mut sources, &inputs).unwrap_or_default();

    let usage_of = |part: &PathBuf| {
        let part = system.real_path(part);
        let is_part = |file: FileId| sources.real_path(file) == Some(&part);
        let mut usage = FileUsage::default();
        for gap in &render_output.problems.gaps {
            if !gap.inputs.iter().any(|span| is_part(span.file)) {
                continue;
            }
            let entry = origin_file(&render_output, gap.place.file);
            let Some(name) = sources.path(entry).map(|path| system.display_path(path)) else {
                continue;
            };
            match gap.discovered_by {
                DiscoveredBy::Configured => usage.feeds_configured_chart = true,
                // A release's own file needs no other.
                DiscoveredBy::Release if is_part(entry) => {}
                _ if name.ends_with(MANIFEST) => {
                    usage.lone_charts.push(name.clone());
                    usage.entry_points.push(name);
                }
                _ => usage.entry_points.push(name),
            }
        }

        let is_copied =
            |recipe: &RenderRecipe| matches!(recipe, RenderRecipe::Copy(file) if is_part(*file));
        let is_applied_as_it_is =
            |file| !render_output.claimed.contains(&file) && is_object(&sources.whole_text(file));
        usage.is_plain_manifest =
            render_output.renderings.iter().any(|rendering| is_copied(&rendering.recipe))
                || inputs.iter().any(|&file| is_part(file) && is_applied_as_it_is(file));
        usage
    };
    parts.iter().map(usage_of).collect()
}

/// The file to name as input in order to get at the releases in this one, which may be rendered.
fn origin_file(render_output: &RenderOutput, file: FileId) -> FileId {
    let Some(rendering) = render_output.rendering(file) else {
        return file;
    };
    match rendering.recipe {
        RenderRecipe::Copy(original) => original,
        _ => origin_file(render_output, rendering.origin.place.file),
    }
}
