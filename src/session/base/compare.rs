//! Judges the base revision as the working tree is judged, and takes out the findings that it has
//! too.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::admission::Doubt;
use crate::load::input::{names_anything, reread};
use crate::load::project::{FilesRead, Project, ProjectSettings, ProjectVariant};
use crate::model::{Meta, Object, ObjectId};
use crate::rules::{Category, Finding};
use crate::session::checked::{Checked, Comparison};
use crate::session::judge::judge;
use crate::session::settings::{Base, Settings};
use crate::simulation::{Origin, Verdict};
use crate::source::{Revision, STDIN_NAME};
use crate::system::Overlay;

pub fn compare(
    settings: &Settings,
    mut projects: Vec<Project>,
    base: &Base,
    files: &Overlay,
) -> Checked {
    let revision = &base.revision;
    let mut comparison = Comparison { revision: revision.name.clone(), ..Comparison::default() };
    let mut environments = base.environments.iter();
    let Some(base_settings) = environments.find(|other| other.environment == settings.environment)
    else {
        return Checked { comparison: Some(comparison), ..judge(settings, projects) };
    };
    let base_settings = at_revision(base_settings, revision, &projects[0]);
    let mut base_projects = match Project::load(&base_settings.project, &files.frozen()) {
        Ok(base_projects) => base_projects,
        Err(error) => {
            comparison.failure = Some(revision.as_in_working_tree(&error.to_string()));
            return Checked { comparison: Some(comparison), ..judge(settings, projects) };
        }
    };

    // What could not be rendered or read is not thereby deleted.
    let may_prune = projects[0].unjudged().len() <= base_projects[0].unjudged().len();
    for project in &mut projects {
        let base_project = base_projects
            .iter_mut()
            .find(|other| is_same_variant(&other.variant, &project.variant, revision));
        if let Some(base_project) = base_project {
            let pruned = mark_changes(project, base_project, may_prune);
            comparison.pruned.extend(pruned.iter().map(ObjectId::phrase));
        }
    }
    comparison.pruned.sort();
    comparison.pruned.dedup();

    let (mut checked, before) =
        rayon::join(|| judge(settings, projects), || judge(&base_settings, base_projects));
    let mut mended = take_existing(&mut checked, &before, revision, &mut comparison);

    mended.retain(|finding| finding.severity >= settings.min_severity);
    keep_truly_mended(&mut mended, &checked);
    crate::rules::arrange(&mut mended);
    comparison.mended = mended.iter().filter(|finding| finding.part_of.is_none()).count();

    comparison.existing.retain(|finding| finding.severity >= settings.min_severity);
    crate::rules::arrange(&mut comparison.existing);
    Checked { comparison: Some(comparison), ..checked }
}

/// Moves the findings that the base has too, and no better, into `comparison`. Returns those that
/// only the base has.
fn take_existing(
    checked: &mut Checked,
    before: &Checked,
    revision: &Revision,
    comparison: &mut Comparison,
) -> Vec<Finding> {
    let base_key = |finding: &&Finding| FindingKey::of(finding, &before.project, revision);
    let mut unmatched = before.findings.iter().into_group_map_by(base_key);

    for mut finding in std::mem::take(&mut checked.findings) {
        let key = FindingKey::of(&finding, &checked.project, revision);
        let Some(alike) = unmatched.get_mut(&key).filter(|alike| !alike.is_empty()) else {
            checked.findings.push(finding);
            continue;
        };
        if let Some(position) = alike.iter().position(|earlier| !is_worse(&finding, earlier)) {
            alike.remove(position);
            comparison.existing.push(finding);
        } else {
            if let Some(pods) = alike.remove(0).shortfall {
                finding.notes.push(format!("at {} it was {pods} short", comparison.revision));
            }
            checked.findings.push(finding);
        }
    }
    unmatched.into_values().flatten().cloned().collect()
}

/// What two findings must share to count as the same one in both revisions.
#[derive(PartialEq, Eq, Hash)]
struct FindingKey {
    subject: Option<ObjectId>,
    fingerprint: String,
    unjudged_text: Option<u64>,
}

impl FindingKey {
    fn of(finding: &Finding, project: &Project, revision: &Revision) -> FindingKey {
        let fingerprint = match finding.subject {
            Some(_) if is_about_room(finding) => String::new(),
            Some(_) => finding.fingerprint(&project.sources),
            None => {
                let detail = revision.as_in_working_tree(&finding.detail);
                let file = project.sources.name(finding.object.file);
                let fingerprint =
                    Finding { detail, ..finding.clone() }.fingerprint(&project.sources);
                format!("{fingerprint} {}", revision.as_in_working_tree(file))
            }
        };
        FindingKey {
            subject: finding.subject,
            fingerprint,
            unjudged_text: unjudged_text(finding, project),
        }
    }
}

/// Tells one version from another of what cannot be judged. A change to that may have broken
/// anything, so it is news.
fn unjudged_text(finding: &Finding, project: &Project) -> Option<u64> {
    if finding.category != Category::Unchecked {
        return None;
    }
    let unchecked = &project.unchecked;
    let position = unchecked.binary_search_by_key(&finding.object, |entry| entry.span).ok()?;
    Some(unchecked[position].digest(&project.sources))
}

/// A finding also goes when its object is broken, or can no longer be judged.
fn keep_truly_mended(gone: &mut Vec<Finding>, now: &Checked) {
    let is_loss =
        |finding: &Finding| matches!(finding.category, Category::Unchecked | Category::Invalid);
    let has_lost_coverage = now.findings.iter().any(is_loss);
    let mut judged = FxHashSet::default();
    let mut unjudged = FxHashSet::default();
    for (subject, outcome) in now.cases() {
        let is_open = outcome.verdict() == Verdict::Unknown && outcome.doubts != [Doubt::NoNodes];
        if is_open || subject.origin == Origin::Invalid {
            unjudged.insert(subject.id);
        } else {
            judged.insert(subject.id);
        }
    }
    gone.retain(|finding| match finding.subject {
        Some(id) if judged.contains(&id) => true,
        Some(id) if unjudged.contains(&id) && finding.category == Category::Pending => false,
        _ => !has_lost_coverage,
    });
}

/// Several rules tell of pods that cannot run, and a change may turn one into another.
fn is_about_room(finding: &Finding) -> bool {
    finding.category == Category::Pending && finding.shortfall.is_some()
}

fn is_worse(now: &Finding, then: &Finding) -> bool {
    now.severity > then.severity || now.shortfall > then.shortfall
}

/// Whether `other`, from another run over much the same files, is this finding and no better.
pub fn is_same_trouble(finding: &Finding, other: &Finding) -> bool {
    let is_alike =
        finding.rule.id == other.rule.id || (is_about_room(finding) && is_about_room(other));
    finding.subject == other.subject && is_alike && !is_worse(finding, other)
}

fn is_same_variant(then: &ProjectVariant, now: &ProjectVariant, revision: &Revision) -> bool {
    match (then, now) {
        (ProjectVariant::Alternative(then), ProjectVariant::Alternative(now)) => {
            revision.as_in_working_tree(then) == *now
        }
        _ => then == now,
    }
}

/// Reads the revision's copy. A cluster that git does not hold is the same on both sides, and other
/// new files are left out.
pub fn at_revision(settings: &Settings, revision: &Revision, now: &Project) -> Settings {
    let project = project_at_revision(&settings.project, revision, now);
    Settings { project, files_read: None, ..settings.clone() }
}

fn project_at_revision(
    settings: &ProjectSettings,
    revision: &Revision,
    now: &Project,
) -> ProjectSettings {
    let dumps = dump_names(now);
    let copy_of = |path: &String| {
        let copy = revision.locate(Path::new(path))?.to_string_lossy().into_owned();
        if names_anything(&**now.sources.system(), &copy) { Some(copy) } else { None }
    };
    let input = |path: &String| match copy_of(path) {
        None if dumps.contains(source_name(path)) => Some(path.clone()),
        copy => copy,
    };
    let inputs = |paths: &[String]| paths.iter().filter_map(input).collect_vec();
    let or_as_now = |paths: &[String]| {
        paths.iter().map(|path| copy_of(path).unwrap_or(path.clone())).collect_vec()
    };

    let mut settings = settings.clone();
    // The copy lasts for one command, and must not displace the working tree's cluster.
    settings.kept_clusters = None;
    // A pipe or a new file may hold manifests beside its dump, and those are no older for it.
    let unheld = settings.request.inputs.iter().filter(|path| copy_of(path).is_none());
    settings.dumps_only = unheld.map(|path| source_name(path).into()).collect();
    for other in &mut settings.remainder_of {
        *other = FilesRead::new(project_at_revision(&other.settings, revision, now));
    }
    let request = &mut settings.request;
    let render = &mut settings.render;
    let everything = [".".to_owned()];
    let read: &[String] = match (&request.inputs[..], &request.configured_paths[..]) {
        ([], []) if !request.has_charts => &everything,
        ([], configured) => configured,
        (typed, _) => typed,
    };
    request.inputs = inputs(read);
    request.configured_paths = Vec::new();
    request.ignores_stdin = true;
    request.has_charts = true;
    request.progress = false;
    request.cluster = or_as_now(&request.cluster);
    request.excludes =
        request.excludes.iter().map(|pattern| revision.locate_pattern(pattern)).collect();

    render.named = inputs(&render.named);
    render.archives = inputs(&render.archives);
    render.values = inputs(&render.values);
    render.reached = inputs(&render.reached);
    render.chart_folders = or_as_now(&render.chart_folders);
    render.root = render.root.as_deref().and_then(|root| revision.locate(root));
    render.charts.retain(|chart| copy_of(&chart.path).is_some());
    for chart in &mut render.charts {
        chart.path = copy_of(&chart.path).unwrap_or_default();
        chart.values = inputs(&chart.values);
    }
    settings
}

/// The files that hold dumped Nodes or Pods.
fn dump_names(project: &Project) -> FxHashSet<&str> {
    let inventory = &project.admission.inventory;
    let nodes = inventory.nodes.iter().map(|node| &node.meta);
    let pods = inventory.pods.iter().map(|pod| &pod.meta);
    let files = nodes.chain(pods).filter(|meta| meta.is_dumped).map(|meta| meta.span.file);
    files.dedup().map(|file| project.sources.name(file)).collect()
}

/// What the sources call a path that was typed.
fn source_name(path: &str) -> &str {
    if path == "-" { STDIN_NAME } else { path.trim_start_matches("./") }
}

fn manifests(project: &Project) -> impl Iterator<Item = &Meta> {
    let inventory = &project.admission.inventory;
    let pods = inventory.pods.iter().filter(|pod| !pod.exists()).map(|pod| &pod.meta);
    inventory
        .manifests
        .iter()
        .map(|workload| &workload.meta)
        .chain(pods)
        .chain(project.invalid.iter().map(Object::meta))
}

/// Tells both sides which workloads go last. Returns the deleted ones that have pods to give back.
fn mark_changes(now: &mut Project, then: &mut Project, may_prune: bool) -> Vec<ObjectId> {
    let earlier: FxHashMap<ObjectId, &Meta> = manifests(then).map(|meta| (meta.id, meta)).collect();
    let spec = |project: &Project, meta: &Meta| {
        reread(&project.sources, meta.span, &[], |root| root.get("spec").to_json())
    };
    let is_changed = |meta: &&Meta| {
        earlier.get(&meta.id).is_none_or(|old| {
            then.sources.text(old.span) != now.sources.text(meta.span)
                && spec(then, old) != spec(now, meta)
        })
    };
    let changed: FxHashSet<ObjectId> =
        manifests(now).filter(is_changed).map(|meta| meta.id).collect();
    let kept: FxHashSet<ObjectId> = manifests(now).map(|meta| meta.id).collect();
    let pruned: FxHashSet<ObjectId> =
        earlier.into_keys().filter(|id| may_prune && !kept.contains(id)).collect();

    let inventory = Arc::make_mut(&mut now.admission.inventory);
    inventory.base_workloads = then
        .admission
        .inventory
        .manifests
        .iter()
        .map(|workload| (workload.meta.id, workload.clone()))
        .collect();
    inventory.changed = changed.clone();
    inventory.pruned = pruned.clone();
    // Both sides must tell an injected container from a removed one alike.
    let before = Arc::make_mut(&mut then.admission.inventory);
    before.base_workloads = inventory.base_workloads.clone();
    before.changed = changed;

    if inventory.shows_all("Pod") { pruned.into_iter().collect() } else { Vec::new() }
}
