//! Renders all that an edited file feeds, and looks for any change beyond the stated edit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::choice::ChosenFix;
use super::edited::Edited;
use crate::load::input::{Unchecked, UncheckedReason};
use crate::load::project::{self, Project};
use crate::load::render::{
    FieldChange, ObjectChange, Purpose, Runner, is_release_kind, object_changes,
};
use crate::session::checked::Checked;
use crate::session::error::SessionError;
use crate::session::settings::{EnvironmentScope, Run};
use crate::source::FileId;
use crate::system::{Overlay, System};
use crate::yaml::edit;

/// One pass of fixes, with the run as it was before it and would be after it.
pub struct FixPass<'a> {
    pub run: &'a Run,
    /// The position of the environment that the fixes are for.
    pub environment: usize,
    pub chosen: &'a [ChosenFix],
    pub before: &'a [Checked],
    pub after: &'a [Checked],
    pub files_before: &'a Overlay,
    pub edited: &'a Edited,
}

/// One environment, or the rest of the repository, on both sides of the pass.
struct Sides<'a> {
    name: Option<&'a str>,
    settings: &'a project::ProjectSettings,
    before: &'a Project,
    after: &'a Project,
    role: EnvironmentRole<'a>,
}

#[derive(Clone, Copy)]
enum EnvironmentRole<'a> {
    /// It was checked, with this result.
    Chosen(&'a Checked),
    /// The input did not lead to it.
    Unnamed,
    /// `--env` chose others.
    LeftOut,
}

impl FixPass<'_> {
    /// The first change that the fixes do not state, in words that continue "which".
    pub fn side_effect(&self) -> Result<Option<String>, SessionError> {
        for (index, settings) in self.run.environments.iter().enumerate() {
            let sides = Sides {
                name: settings.environment.as_deref(),
                settings: &settings.project,
                before: &self.before[index].project,
                after: &self.after[index].project,
                role: EnvironmentRole::Chosen(&self.before[index]),
            };
            if let Some(effect) =
                self.side_effect_in(&sides, index == self.environment, &mut Vec::new())?
            {
                return Ok(Some(effect));
            }
        }

        let mut matched = Vec::new();
        for scope in &self.run.scopes {
            let Some(settings) = self.users_in(scope) else { continue };
            let (Ok(before), Ok(after)) = (
                Project::load(&settings, &self.files_before.frozen()),
                Project::load(&settings, &self.edited.files.frozen()),
            ) else {
                return Ok(Some(format!(
                    "also feeds something that cannot be rendered{}",
                    within(scope.environment.as_deref())
                )));
            };
            let role =
                if scope.is_left_out { EnvironmentRole::LeftOut } else { EnvironmentRole::Unnamed };
            let name = scope.environment.as_deref();
            let sides =
                Sides { name, settings: &settings, before: &before[0], after: &after[0], role };
            if let Some(effect) = self.side_effect_in(&sides, false, &mut matched)? {
                return Ok(Some(effect));
            }
        }
        Ok(None)
    }

    fn edited_names(&self) -> Vec<&str> {
        let sources = &self.before[self.environment].project.sources;
        let files =
            self.chosen.iter().flat_map(|choice| &choice.fix.edits).map(|edit| edit.span.file);
        files.unique().map(|file| sources.name(file)).collect()
    }

    /// Settings that read just what the scope makes from the edited files. `None` if that is
    /// nothing.
    fn users_in(&self, scope: &EnvironmentScope) -> Option<project::ProjectSettings> {
        let system = self.files_before.frozen();
        let names = self.edited_names();
        let mut parts = names.iter().map(PathBuf::from).collect_vec();
        // A search of the whole repository is not worth it for a manifest that nothing nearby could
        // use.
        if scope.environment.is_none() {
            parts = crate::load::render::parts_among(&*system, &parts);
        }
        if parts.is_empty() {
            return None;
        }

        let mut whole = scope.settings.clone();
        // What is excluded is not reported on, but is deployed all the same.
        whole.request.excludes.clear();
        // `-f` goes with the chart that was named, which was compared already.
        whole.render.values.clear();
        let mut settings = whole.clone();
        let mut feeds_configured_chart = false;
        for (path, usage) in parts.iter().zip(project::usages(&parts, &whole, &system)) {
            // A chart's defaults are only a guess at how it is deployed.
            settings.reach(
                &*system,
                usage.entry_points.into_iter().filter(|name| !usage.lone_charts.contains(name)),
            );
            if usage.is_plain_manifest {
                settings.request.inputs.push(system.display_path(path));
            }
            feeds_configured_chart |= usage.feeds_configured_chart;
        }
        if !feeds_configured_chart {
            settings.render.charts.clear();
        }

        // Nothing is placed here, and an environment's dump may not be at hand.
        settings.request.cluster.clear();
        settings.request.configured_paths.clear();
        settings.request.ignores_stdin = true;
        settings.request.has_charts = true;
        if !feeds_configured_chart && settings.request.inputs.is_empty() {
            return None;
        }
        Some(settings)
    }

    /// `matched` holds the sources of the top level that have been taken for some environment's.
    fn side_effect_in(
        &self,
        sides: &Sides<'_>,
        is_own: bool,
        matched: &mut Vec<TextKey>,
    ) -> Result<Option<String>, SessionError> {
        let place = within(sides.name);
        if let Some(what) = changed_and_unrendered(sides) {
            return Ok(Some(format!(
                "also feeds {what}{place}, and that cannot be rendered to see the effect"
            )));
        }

        // In its own environment, the edit of a plain manifest is the stated edit itself.
        let plain = if is_own { Vec::new() } else { self.edited_names() };
        let later: FxHashMap<_, _> = texts(sides.after, &plain).into_iter().collect();
        let mut stated = None;
        for (key, file) in texts(sides.before, &plain) {
            let source = &key.label;
            let Some(&later_file) = later.get(&key) else {
                return Ok(Some(format!("breaks {source}{place}")));
            };
            let text = sides.before.sources.whole_text(file);
            let later_text = sides.after.sources.whole_text(later_file);
            if text == later_text {
                continue;
            }

            if matches!(sides.role, EnvironmentRole::Unnamed) {
                if self.was_checked(sides.name, &key, [&text, &later_text]) {
                    continue;
                }
                // What was named as input can stand for one environment, and no more.
                if !matched.contains(&key) && self.was_checked(None, &key, [&text, &later_text]) {
                    matched.push(key);
                    continue;
                }
            }

            let Some(mut changes) = object_changes(file, &text, &later_text) else {
                return Ok(Some(format!(
                    "also adds objects to {source}{place}, or takes some away"
                )));
            };
            changes.retain(|change| !carries_values(sides.before, file, change));
            let stated = stated.get_or_insert_with(|| self.stated_changes());
            let is_meant = |change: &ObjectChange| {
                change.fields.is_subset(stated) && self.may_change(change, sides)
            };
            if !changes.iter().all(is_meant) {
                self.drop_random_fields(&mut changes, sides, &key, &text)?;
            }
            if let Some(change) = changes.iter().find(|change| !is_meant(change)) {
                let field = change.fields.difference(stated).chain(&change.fields).next();
                let field = field.map_or("", |field| field.path.trim_start_matches('.'));
                return Ok(Some(format!(
                    "also changes {field} of {} {} in {source}{place}",
                    change.kind, change.name
                )));
            }
        }
        Ok(None)
    }

    /// Whether this environment was chosen and has the same source with the same texts, before the
    /// pass and after.
    fn was_checked(&self, environment: Option<&str>, key: &TextKey, expected: [&str; 2]) -> bool {
        let names = self.edited_names();
        let has_text = |checked: &Checked, text: &str| {
            texts(&checked.project, &names).into_iter().any(|(other, file)| {
                other.label == key.label && checked.project.sources.whole_text(file) == text
            })
        };
        self.before.iter().zip(self.after).any(|(before, after)| {
            before.environment.as_deref() == environment
                && has_text(before, expected[0])
                && has_text(after, expected[1])
        })
    }

    fn stated_changes(&self) -> BTreeSet<FieldChange> {
        let sources = &self.before[self.environment].project.sources;
        let edits = self.chosen.iter().flat_map(|choice| choice.stated_edits.clone());
        let mut stated = BTreeSet::new();
        for (file, edits) in edits.into_group_map_by(|edit| edit.span.file) {
            let text = sources.whole_text(file);
            let changes =
                object_changes(file, &text, &edit::apply(&text, &edits)).unwrap_or_default();
            stated.extend(changes.into_iter().flat_map(|change| change.fields));
        }
        stated
    }

    /// A repair with one meaning is right wherever it arrives. Any other fix is right only where
    /// its finding is.
    fn may_change(&self, change: &ObjectChange, sides: &Sides<'_>) -> bool {
        let are_repairs = self.chosen.iter().all(|choice| choice.fix.is_safe);
        let EnvironmentRole::Chosen(checked) = sides.role else {
            return are_repairs && matches!(sides.role, EnvironmentRole::Unnamed);
        };
        let mut findings = [&checked.findings, &checked.hidden].into_iter().flatten();
        are_repairs
            || findings.any(|finding| {
                let is_fixed = self.chosen.iter().any(|choice| choice.rule == finding.rule.id);
                change.span.contains(finding.object) && is_fixed
            })
    }

    /// Charts make up passwords and certificates, which differ even between two renderings of the
    /// same files.
    fn drop_random_fields(
        &self,
        changes: &mut Vec<ObjectChange>,
        sides: &Sides<'_>,
        key: &TextKey,
        text: &str,
    ) -> Result<(), SessionError> {
        let mut settings = sides.settings.clone();
        settings.render.runner = Runner::default();
        let again = Project::load(&settings, &self.files_before.frozen())?.swap_remove(0);
        let Some((_, file)) = texts(&again, &[]).into_iter().find(|(other, _)| other == key) else {
            return Ok(());
        };
        for random in
            object_changes(file, text, &again.sources.whole_text(file)).unwrap_or_default()
        {
            for change in changes.iter_mut().filter(|change| change.position == random.position) {
                change
                    .fields
                    .retain(|field| random.fields.iter().all(|other| other.path != field.path));
            }
        }
        changes.retain(|change| !change.fields.is_empty());
        Ok(())
    }
}

#[derive(PartialEq, Eq, Hash)]
struct TextKey {
    /// That of its source.
    label: String,
    /// Which of the texts with that label it is.
    number: usize,
}

/// What is applied: the output of each rendering, and those of the named files that are plain
/// manifests.
fn texts(project: &Project, plain: &[&str]) -> Vec<(TextKey, FileId)> {
    let system = &**project.sources.system();
    let renderings = project
        .render_output
        .renderings
        .iter()
        .filter(|rendering| rendering.purpose != Purpose::PassedOn);
    let rendered = renderings.map(|rendering| (rendering.label.clone(), rendering.output));
    let plain: FxHashSet<_> = plain.iter().map(|name| real_name(system, name.as_ref())).collect();
    let unclaimed = project
        .sources
        .files()
        .filter(|file| !plain.is_empty() && !project.render_output.claimed.contains(file));
    let named =
        unclaimed.filter_map(|file| Some((real_name(system, project.sources.path(file)?), file)));

    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    let numbered =
        rendered.chain(named.filter(|(name, _)| plain.contains(name))).map(|(label, file)| {
            let count = counts.entry(label.clone()).or_default();
            *count += 1;
            (TextKey { label, number: *count }, file)
        });
    numbered.collect()
}

fn real_name(system: &dyn System, path: &Path) -> String {
    system.display_path(&system.real_path(path))
}

/// Such an object changes only on the way to another rendering, which is compared too.
fn carries_values(project: &Project, file: FileId, change: &ObjectChange) -> bool {
    let is_carrier = is_release_kind(&change.kind) || change.kind == "ConfigMap";
    is_carrier
        && project
            .render_output
            .renderings
            .iter()
            .any(|rendering| rendering.recipe.files().contains(&file))
}

/// The name of something that the edit has changed, and that is not rendered.
fn changed_and_unrendered(sides: &Sides<'_>) -> Option<String> {
    let Sides { before, after, .. } = sides;
    let earlier: FxHashSet<u64> =
        unrendered(before).map(|unchecked| unchecked.digest(&before.sources)).collect();
    let changed =
        unrendered(after).find(|unchecked| !earlier.contains(&unchecked.digest(&after.sources)))?;
    Some(after.sources.name(changed.span.file).to_owned())
}

fn unrendered(project: &Project) -> impl Iterator<Item = &Unchecked> {
    project
        .unchecked
        .iter()
        .filter(|unchecked| matches!(unchecked.reason, UncheckedReason::NotRendered { .. }))
}

fn within(environment: Option<&str>) -> String {
    environment.map(|name| format!(" of environment {name}")).unwrap_or_default()
}
