//! What the formats for CI systems share: a finding as plain lines, and paths as a repository knows them.

use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{CheckReport, printable, short};
use crate::rules::Finding;
use crate::source::{FileId, Sources, paths};

/// Everything about a finding but its place. Input cannot add lines of its own.
pub fn full_text(finding: &Finding, report: &CheckReport<'_>) -> String {
    let template = report.sources.rendered_from(finding.place()).map(|file| format!("rendered from {file}"));
    let help = finding.help.iter().map(|help| format!("help: {help}"));
    let fixes = finding.fixes.iter().map(|fix| format!("fix: {fix}"));
    let notes = finding.notes.iter().map(|note| format!("note: {note}"));
    let lines =
        [report.labelled(&short::one_line(finding))].into_iter().chain(template).chain(help).chain(fixes).chain(notes);
    lines.map(|line| printable(&line).into_owned()).join("\n")
}

/// One for each finding, by which a CI system knows it again. Identical findings are numbered.
pub fn fingerprints(report: &CheckReport<'_>) -> Vec<String> {
    let within = report.environment.map(|name| format!(":{name}")).unwrap_or_default();
    let mut seen: FxHashMap<String, usize> = FxHashMap::default();
    let numbered = report.findings.iter().map(|finding| {
        let fingerprint = finding.fingerprint(report.sources);
        let occurrence = seen.entry(fingerprint.clone()).and_modify(|count| *count += 1).or_insert(1);
        format!("{fingerprint}:{occurrence}{within}")
    });
    numbered.collect()
}

/// The file's path from `root`, or its absolute path if it lies elsewhere. A pipe has none.
pub fn repository_path(sources: &Sources, file: FileId, root: &Path) -> Option<String> {
    if sources.path(file).is_none() && file != FileId::CONFIG {
        return None;
    }
    let path = paths::absolute(Path::new(sources.name(file)));
    Some(match path.starts_with(paths::absolute(root)) {
        true => paths::relative(root, &path),
        false => path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
    })
}
