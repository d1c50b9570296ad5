//! Recognises kustomize patches, which look like manifests but are only part of one.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::discover::Input;
use crate::source::FileId;
use crate::source::paths::absolute;
use crate::syntax::{Value, parse_text};

const KUSTOMIZATION_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const PATCH_FIELDS: [&str; 3] = ["patches", "patchesStrategicMerge", "patchesJson6902"];
/// How many folders above a file are searched for a kustomization. A commit hook names files without their neighbours.
const FOLDERS_SEARCHED: usize = 3;

/// Marks the inputs that a kustomization in or near their folders lists as patches.
pub(super) fn mark_listed_patches(inputs: &mut [Input]) {
    let paths: Vec<_> = inputs.iter().map(|input| input.path.as_deref().map(absolute)).collect();
    let folders: FxHashSet<&Path> =
        paths.iter().flatten().flat_map(|path| path.ancestors().skip(1).take(FOLDERS_SEARCHED)).collect();
    let patches: FxHashSet<PathBuf> = folders.into_iter().flat_map(listed_patches).collect();
    for (input, path) in inputs.iter_mut().zip(&paths) {
        input.is_patch = path.as_ref().is_some_and(|path| patches.contains(path));
    }
}

fn listed_patches(folder: &Path) -> Vec<PathBuf> {
    let kustomization = KUSTOMIZATION_NAMES.iter().map(|name| folder.join(name)).find(|path| path.is_file());
    let text = kustomization.and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default();
    let listed = parse_text(FileId(0), text.trim_start_matches('\u{feff}'), |root| {
        let patches = PATCH_FIELDS.iter().flat_map(|field| root.get(field).items());
        let names = patches.filter_map(|patch| patch.as_str().or(patch.get("path").as_str()));
        names.map(|name| absolute(&folder.join(name))).collect::<Vec<_>>()
    });
    listed.unwrap_or_default().concat()
}

/// Whether a manifest has a patch directive, or lacks too much to be a whole workload with one mistake in it.
pub(super) fn is_patch(root: Value<'_>, api_version: &str, kind: &str) -> bool {
    if root.raw().contains("$patch") && has_key(root, "$patch") {
        return true;
    }
    // Keys are looked for at any depth, so that a manifest with a misplaced field is not taken for a patch.
    let lacks = |key| !has_key(root, key);
    match (api_version, kind) {
        ("apps/v1", "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet") => {
            lacks("selector") && (lacks("image") || !has_key(root.get("spec"), "labels"))
        }
        ("batch/v1", "Job" | "CronJob") => lacks("image") && lacks("restartPolicy"),
        _ => false,
    }
}

fn has_key(value: Value<'_>, key: &str) -> bool {
    value.entries().any(|entry| entry.name() == key || has_key(entry.value, key))
        || value.items().any(|item| has_key(item, key))
}
