//! Tells what never goes to one cluster together: overlays of one base, and the folders of
//! different clusters.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::kustomize::build::Build;
use super::texts::Texts;
use crate::load::input::pod_signs;
use crate::source::FileId;
use crate::system::System;

/// For each overlay that shares its workloads with another, the name of its alternative.
///
/// That is what sets its path apart from theirs. So `web/prod` and `api/prod` both get `prod`, and
/// share the nodes.
pub fn of_overlays(overlays: &[&Build], texts: Texts<'_>) -> Vec<Option<String>> {
    let mut users: FxHashMap<FileId, Vec<usize>> = FxHashMap::default();
    for (index, overlay) in overlays.iter().enumerate() {
        for &file in overlay.graph.resources.iter().unique() {
            users.entry(file).or_default().push(index);
        }
    }
    // Different apps may well share a Namespace or a policy.
    users.retain(|&file, users| users.len() > 1 && makes_pods(&texts.text(file)));
    let name_of = |overlay: &&Build| {
        let rivals =
            overlay.graph.resources.iter().filter_map(|file| users.get(file)).flatten().unique();
        let folders = rivals.map(|&index| &overlays[index].folder).collect_vec();
        if folders.is_empty() {
            None
        } else {
            Some(distinct_part(texts.system(), &overlay.folder, &folders))
        }
    };
    overlays.iter().map(name_of).collect()
}

fn makes_pods(text: &str) -> bool {
    pod_signs::in_text(text)
        || pod_signs::values_of(text, "kind").any(super::releases::is_release_kind)
}

/// The path without the start that all the folders share.
fn distinct_part(system: &dyn System, folder: &Path, rivals: &[&PathBuf]) -> String {
    let mut parents = folder.ancestors().skip(1);
    let shared = parents.find(|start| rivals.iter().all(|rival| rival.starts_with(start)));
    system.relative(shared.unwrap_or(folder), folder)
}

/// Flux's convention, which others follow too, is a folder for each cluster, as in
/// `clusters/production`.
pub fn of_cluster_folder(system: &dyn System, folder: &Path) -> Option<String> {
    // Every manifest comes through here, and most lie nowhere near.
    if folder.iter().all(|part| part != "clusters") {
        return None;
    }
    let folder = PathBuf::from(system.display_path(folder));
    Some(format!("clusters/{}", cluster_folder(&folder)?.file_name()?.to_string_lossy()))
}

/// The `clusters/NAME` that is this folder, or holds it.
pub fn cluster_folder(folder: &Path) -> Option<&Path> {
    let mut ancestors = folder.ancestors();
    ancestors.find(|ancestor| ancestor.parent().is_some_and(|parent| parent.ends_with("clusters")))
}
