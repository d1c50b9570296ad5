//! The git generator, on the folders and files of this repository.

use std::path::Path;

use globset::GlobBuilder;
use serde_json::{Value as Json, json};

use super::parameters::{Templating, normalize};
use crate::load::render::generated::files::{GeneratorFiles, items, parse_yaml, text_of};
use crate::load::render::helm::values::merge;
use crate::load::render::releases::repository::{Repository, within};
use crate::system::{FileKind, Links, System, Walk};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Folders,
    Files,
}

/// The values of each set. `None` if they lie in another repository.
pub fn generate(
    git: &Json,
    repository: &Repository<'_>,
    templating: &Templating,
    files: &GeneratorFiles<'_>,
) -> Result<Option<Vec<Json>>, String> {
    let url = text_of(&git["repoURL"]);
    if !repository.may_be(&url) {
        return Ok(None);
    }
    let (wanted, patterns) = match items(&git["directories"]) {
        [] => (Wanted::Files, items(&git["files"])),
        patterns => (Wanted::Folders, patterns),
    };

    for root in repository.roots() {
        let mut sets = Vec::new();
        for path in matching(repository.system, root, patterns, wanted)? {
            let of_path =
                path_parameters(&path, wanted, &text_of(&git["pathParamPrefix"]), templating);
            let contents = match wanted {
                Wanted::Folders => vec![json!({})],
                Wanted::Files => maps_in(&root.join(&path), files)?,
            };
            for content in contents {
                let mut values = templating.shape(content);
                merge(&mut values, of_path.clone());
                sets.push(values);
            }
        }
        // Without git the root is only a guess, and those further up hold other people's files.
        if !sets.is_empty() || repository.system.working_folder() == root {
            return Ok(if sets.is_empty() && !repository.is(&url) { None } else { Some(sets) });
        }
    }
    Ok(if repository.is(&url) { Some(Vec::new()) } else { None })
}

/// Paths from the root, sorted. An exclusion wins wherever it stands.
fn matching(
    system: &dyn System,
    root: &Path,
    patterns: &[Json],
    wanted: Wanted,
) -> Result<Vec<String>, String> {
    let mut included = Vec::new();
    let mut excluded = Vec::new();
    for pattern in patterns {
        let paths = if pattern["exclude"] == true { &mut excluded } else { &mut included };
        paths.extend(matches(system, root, &text_of(&pattern["path"]), wanted)?);
    }
    included.retain(|path| !excluded.contains(path));
    included.sort();
    included.dedup();
    Ok(included)
}

/// Files are listed by git, whose `*` crosses `/`. Folders are matched by Go, whose `*` does not.
fn matches(
    system: &dyn System,
    root: &Path,
    pattern: &str,
    wanted: Wanted,
) -> Result<Vec<String>, String> {
    let pattern = pattern.trim_start_matches("./");
    let matcher = GlobBuilder::new(&pattern.replace("**", "*"))
        .literal_separator(wanted == Wanted::Folders)
        .build()
        .map_err(|error| format!("a path of its git generator is no glob: {}", error.kind()))?
        .compile_matcher();
    let fixed = &pattern[..pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len())];
    let start = fixed.rsplit_once('/').map_or("", |(folder, _)| folder);
    let Some(start) = within(system, root, root, start) else { return Ok(Vec::new()) };

    let mut paths = Vec::new();
    let mut walk = Walk::new(system, &start, Links::Keep);
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        if entry.path == root {
            continue;
        }
        let path = system.relative(root, &entry.path);
        let is_out_of_reach = wanted == Wanted::Folders
            && (entry.name().starts_with('.')
                || path.matches('/').count() > pattern.matches('/').count());
        let is_folder = entry.kind == FileKind::Folder;
        if is_out_of_reach || entry.name() == ".git" {
            walk.skip_contents();
        } else if is_folder == (wanted == Wanted::Folders) && matcher.is_match(&path) {
            paths.push(path);
        }
    }
    Ok(paths)
}

fn maps_in(path: &Path, files: &GeneratorFiles<'_>) -> Result<Vec<Json>, String> {
    match parse_yaml(&files.read(path)?) {
        Some(Json::Null) => Ok(vec![json!({})]),
        Some(map @ Json::Object(_)) => Ok(vec![map]),
        Some(Json::Array(maps)) if maps.iter().all(Json::is_object) => Ok(maps),
        _ => Err(format!("{} holds no map of parameters", files.name(path))),
    }
}

fn path_parameters(path: &str, wanted: Wanted, prefix: &str, templating: &Templating) -> Json {
    let mut parts = json!({});
    let mut folder = path;
    if wanted == Wanted::Files {
        let (above, name) = path.rsplit_once('/').unwrap_or((".", path));
        folder = above;
        parts["filename"] = name.into();
        parts["filenameNormalized"] = normalize(name).into();
    }
    let basename = folder.rsplit('/').next().unwrap_or(folder);
    parts["basename"] = basename.into();
    parts["basenameNormalized"] = normalize(basename).into();

    let mut values = json!({"path": parts});
    if templating.is_go() {
        values["path"]["path"] = folder.into();
        values["path"]["segments"] = folder.split('/').collect();
    } else {
        values = templating.shape(values);
        values["path"] = folder.into();
        for (index, segment) in folder.split('/').enumerate() {
            values[format!("path[{index}]")] = segment.into();
        }
    }
    if prefix.is_empty() { values } else { templating.shape(json!({prefix: values})) }
}
