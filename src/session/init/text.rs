//! Writes a draft as a short, commented configuration.

use std::path::Path;

use glob::Pattern;
use itertools::Itertools;

use super::coverage::Coverage;
use super::draft::{Draft, Entry, EntryKind, OTHER};

const HEADER: &str = "\
# What `schedlint` checks in this repository. Every key is optional.
version: 1
";
const CLUSTER_HINT: &str = "\
# Without nodes, only the scheduling fields are checked. To check that the pods fit, run
# `schedlint snapshot --live > cluster-snapshot.yaml`, and name it here or in an environment:
# cluster: [cluster-snapshot.yaml]
";
const LINE_WIDTH: usize = 100;
/// So many like paths are written as one glob.
const FEWEST_FOR_A_GLOB: usize = 3;
const MOST_HINTS: usize = 5;

/// `whole` is all that the repository holds.
pub(super) fn write(draft: &Draft, whole: &Coverage) -> String {
    let mut text = format!("{HEADER}\n");
    let environments = draft.environments();
    if let Some(file) = draft.shared_cluster() {
        text += "# The nodes that the pods must fit on.\n";
        text += &list(0, "cluster", vec![file.path.clone()]);
    } else if environments.is_empty()
        || environments.iter().any(|name| draft.cluster_of(name).is_empty())
    {
        text += CLUSTER_HINT;
    } else {
        text.pop();
    }
    let unused = draft.unused_cluster_files();
    if !unused.is_empty() {
        text += "# These describe nodes too. Name each under `cluster` where it applies:\n";
        for file in unused.iter().take(MOST_HINTS) {
            text += &format!("#   {}\n", scalar(&file.path));
        }
    }

    if environments.is_empty() {
        return text
            + "\n# All of this folder is checked. To leave files out:\n# exclude: [vendor/**]\n";
    }
    text += "\n# Each environment is what goes to one cluster, and is checked by \
             itself.\nenvironments:\n";
    for name in environments {
        text += &environment(draft, name, whole);
    }
    if draft.has_remainder {
        text += "  # Whatever those do not read. It may not be deployed, so it is placed on no cluster.\n";
        text += &format!("  {OTHER}:\n    remainder: true\n    cluster: []\n");
    }
    text
}

fn environment(draft: &Draft, name: &str, whole: &Coverage) -> String {
    let mut text = format!("  {}:\n", scalar(name));
    let cluster = draft.cluster_of(name).iter().map(|file| file.path.clone()).collect_vec();
    if !cluster.is_empty() {
        text += &list(4, "cluster", cluster);
    }
    let entries = draft.entries.iter().filter(|entry| entry.environment == name);
    let (paths, charts): (Vec<&Entry>, Vec<&Entry>) =
        entries.partition(|entry| entry.kind == EntryKind::Path);
    if !paths.is_empty() {
        let paths = paths.iter().map(|entry| entry.path.clone()).collect_vec();
        text += &list(4, "paths", as_globs(paths, whole));
    }
    if !charts.is_empty() {
        text += "    charts:\n";
    }
    for chart in charts {
        text += &format!("      - {{path: {}", scalar(&chart.path));
        if let EntryKind::Chart { values: Some(values) } = &chart.kind {
            text += &format!(", values: [{}]", scalar(values));
        }
        text += "}\n";
    }
    text
}

/// Puts `*` for the one part in which paths differ, where that matches no other.
fn as_globs(mut paths: Vec<String>, whole: &Coverage) -> Vec<String> {
    let options = glob::MatchOptions { require_literal_separator: true, ..Default::default() };
    let candidates = paths.iter().flat_map(|path| with_one_wildcard(path)).counts();
    let candidates = candidates.into_iter().filter(|&(_, count)| count >= FEWEST_FOR_A_GLOB);
    for (glob, _) in
        candidates.sorted_by_key(|(glob, count)| (std::cmp::Reverse(*count), glob.clone()))
    {
        let Ok(pattern) = Pattern::new(&glob) else { continue };
        let known = whole.files.iter().flat_map(|file| file.ancestors());
        let matched = known.filter(|path| pattern.matches_path_with(path, options)).collect_vec();
        if matched.iter().all(|found| paths.iter().any(|path| Path::new(path) == *found)) {
            paths.retain(|path| !matched.contains(&Path::new(path)));
            paths.push(glob);
        }
    }
    paths.sort();
    paths
}

/// The last part is left, since it names the environment.
fn with_one_wildcard(path: &str) -> Vec<String> {
    let parts = path.split('/').collect_vec();
    let with_wildcard = |position: usize| {
        let mut parts = parts.iter().map(|part| Pattern::escape(part)).collect_vec();
        parts[position] = "*".into();
        parts.join("/")
    };
    (0..parts.len() - 1).map(with_wildcard).collect()
}

/// On one line if it fits, and else wrapped.
fn list(indent: usize, key: &str, items: Vec<String>) -> String {
    let margin = " ".repeat(indent);
    let mut lines = vec![format!("{margin}{key}: [")];
    for (position, item) in items.iter().map(|item| scalar(item)).enumerate() {
        let last = lines.len() - 1;
        if position == 0 {
            lines[last] += &item;
        } else if lines[last].len() + item.len() + 3 <= LINE_WIDTH {
            lines[last] += &format!(", {item}");
        } else {
            lines[last].push(',');
            lines.push(format!("{margin}  {item}"));
        }
    }
    lines.join("\n") + "]\n"
}

/// Quoted unless it reads back as the same text in any position.
fn scalar(text: &str) -> String {
    let is_plain =
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-*".contains(&byte));
    let reads_as_text = crate::yaml::edit::to_yaml(&text.into()) == text;
    if is_plain && reads_as_text { text.into() } else { serde_json::Value::from(text).to_string() }
}
