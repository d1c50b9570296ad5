//! The steps of setting up that a repository still lacks.

use std::path::Path;

use itertools::Itertools;

use crate::load::render::Remedy;
use crate::rules::Severity;
use crate::session::checked::Checked;
use crate::system::{Links, System, Walk};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NextStep {
    Snapshot {
        has_terraform: bool,
        has_several_clusters: bool,
    },
    /// It would get so many more releases judged.
    Fetch(usize),
    /// There are so many errors.
    Baseline(usize),
    Hook {
        has_other_hooks: bool,
    },
    /// With the branch that pull requests go to.
    Ci(String),
}

pub(super) fn next_steps(all: &[Checked], system: &dyn System) -> Vec<NextStep> {
    let mut steps = Vec::new();
    let mut nodes = all.iter().flat_map(|checked| &checked.project.admission.inventory.nodes);
    if !nodes.any(|node| node.meta.is_context) {
        let clusters = all.iter().filter(|checked| !checked.is_remainder);
        let has_several_clusters = clusters.count() > 1;
        steps.push(NextStep::Snapshot {
            has_terraform: has_terraform(system),
            has_several_clusters,
        });
    }
    // Environments may share a release, and each has its own numbers for files.
    let remote = all.iter().flat_map(|checked| {
        let gaps = checked.project.render_output.problems.gaps.iter();
        gaps.filter(|gap| gap.remedy == Some(Remedy::Fetch)).map(|gap| {
            let path = checked.project.sources.path(gap.place.file);
            (path, gap.place.start, &gap.subject)
        })
    });
    let remote = remote.unique().count();
    if remote > 0 {
        steps.push(NextStep::Fetch(remote));
    }
    let findings = all.iter().flat_map(|checked| &checked.findings);
    let leading = findings.filter(|finding| finding.part_of.is_none());
    let errors = leading.filter(|finding| finding.severity == Severity::Error).count();
    if errors > 0 {
        steps.push(NextStep::Baseline(errors));
    }

    let hooks = system.read_to_string(Path::new(".pre-commit-config.yaml")).unwrap_or_default();
    if !hooks.contains("schedlint") {
        steps.push(NextStep::Hook { has_other_hooks: hooks.contains("repos:") });
    }
    let folder = Path::new(".github/workflows");
    let workflows = system.read_folder(folder).unwrap_or_default();
    let workflows = workflows.iter().map(|entry| folder.join(&entry.name));
    if !workflows.chain([".gitlab-ci.yml".into()]).any(|path| runs_schedlint(system, &path)) {
        steps.push(NextStep::Ci(default_branch(system)));
    }
    steps
}

fn default_branch(system: &dyn System) -> String {
    let head =
        system.read_to_string(Path::new(".git/refs/remotes/origin/HEAD")).unwrap_or_default();
    head.trim().strip_prefix("ref: refs/remotes/").unwrap_or("origin/main").into()
}

fn runs_schedlint(system: &dyn System, path: &Path) -> bool {
    system.read_to_string(path).is_ok_and(|text| text.contains("schedlint"))
}

fn has_terraform(system: &dyn System) -> bool {
    let mut walk = Walk::new(system, Path::new("."), Links::Keep);
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        if entry.depth > 0 && entry.name().starts_with('.') {
            walk.skip_contents();
        } else if entry.name().ends_with(".tf") {
            return true;
        }
    }
    false
}
