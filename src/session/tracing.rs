//! Leads places and edits in rendered text back to the files that a user would edit.

use std::sync::Arc;

use itertools::Itertools;

use super::checked::Checked;
use super::ownership::{NotOwned, check_ownership};
use super::settings::Settings;
use crate::explanation::Explanation;
use crate::load::project::{self, Project};
use crate::load::render::{
    self, KnownSources, Purpose, RenderOutput, RenderRecipe, Rendering, TraceContext, Translation,
};
use crate::rules::{self, Finding, Fix};
use crate::source::{FileId, Sources, Span, TextEdit};

/// Each fix may take a few renders, so those of later findings are shown without their edits.
const MOST_FINDINGS_WITH_EDITS: usize = 24;

pub struct SourceTracer {
    sources: Arc<Sources>,
    render_output: Arc<RenderOutput>,
    known: KnownSources,
    settings: project::ProjectSettings,
}

impl SourceTracer {
    pub fn new(settings: &Settings, project: &Project) -> SourceTracer {
        SourceTracer {
            sources: project.sources.clone(),
            render_output: project.render_output.clone(),
            known: KnownSources::default(),
            settings: settings.project.clone(),
        }
    }

    fn context(&self) -> TraceContext<'_> {
        TraceContext {
            renderings: &self.render_output.renderings,
            sources: &self.sources,
            runner: &self.settings.render.runner,
            known: &self.known,
        }
    }

    pub fn lead(&self, mut spans: Vec<&mut Span>) {
        if self.render_output.renderings.is_empty() {
            return;
        }
        let wanted = spans.iter().map(|span| **span).collect();
        let traced = render::trace(self.context(), wanted);
        for span in &mut spans {
            **span = traced.get(span).copied().unwrap_or(**span);
        }
    }

    pub(super) fn lead_findings(&self, checked: &mut Checked) {
        if self.render_output.renderings.is_empty() {
            return;
        }
        let Checked { findings, project, .. } = checked;
        self.drop_later_edits(findings);

        let mut spans: Vec<&mut Span> =
            project.unchecked.iter_mut().map(|unchecked| &mut unchecked.span).collect();
        for finding in findings.iter_mut() {
            finding.first_place = Some(finding.place());
            if finding.part_of.is_none()
                && let Some(rendering) = self.rendering(finding.object.file)
                && matches!(rendering.recipe, RenderRecipe::Helm(_) | RenderRecipe::Kustomize(_))
            {
                finding.notes.push(format!("rendered from {}", rendering.label));
            }
            spans.extend(spans_of_finding(finding));
        }
        self.lead(spans);

        for finding in findings.iter_mut() {
            // A key and its value may have one source.
            let marks = std::mem::take(&mut finding.marks);
            finding.marks = marks.into_iter().unique_by(|mark| mark.span).collect();
        }

        // Overlays of one base may each have found the same thing there.
        let count = findings.len();
        rules::drop_repeats(findings);
        if findings.len() < count {
            rules::rearrange(findings);
        }
        rules::fold_same_line(findings);

        let rendered = findings.iter_mut().filter(|finding| self.is_rendered(finding.object.file));
        self.lead_fixes(rendered.flat_map(|finding| &mut finding.fixes).collect());
    }

    fn drop_later_edits(&self, findings: &mut [Finding]) {
        let rendered = findings
            .iter_mut()
            .filter(|finding| self.is_rendered(finding.object.file) && !finding.fixes.is_empty());
        for fix in rendered.skip(MOST_FINDINGS_WITH_EDITS).flat_map(|finding| &mut finding.fixes) {
            *fix = without_edits(fix);
        }
    }

    pub(super) fn lead_explanations(
        &self,
        explanations: &mut [Explanation],
        fixes: &mut [Vec<Fix>],
    ) {
        if self.render_output.renderings.is_empty() {
            return;
        }

        self.lead(explanations.iter_mut().flat_map(Explanation::spans_mut).collect());
        self.lead_fixes(fixes.iter_mut().flatten().collect());
    }

    fn rendering(&self, file: FileId) -> Option<&Rendering> {
        self.render_output.rendering(file)
    }

    fn is_rendered(&self, file: FileId) -> bool {
        self.rendering(file).is_some()
    }

    /// Puts the best translation of each in its place.
    fn lead_fixes(&self, fixes: Vec<&mut Fix>) {
        let given = fixes.iter().map(|fix| &**fix).collect_vec();
        let all = self.translations_of_each(&given, 1, &mut |_, _| {});
        for (fix, mut translations) in fixes.into_iter().zip(all) {
            *fix = translations.pop().unwrap_or_else(|| by_hand(fix));
        }
    }

    /// The ways to make the fix in the sources, best first. Each has been rendered, and gives the
    /// object that was tried. `refused` hears of each file that stood in the way.
    pub(super) fn translations(
        &self,
        fix: &Fix,
        most: usize,
        refused: &mut dyn FnMut(&str, NotOwned),
    ) -> Vec<Fix> {
        self.translations_of_each(&[fix], most, refused).concat()
    }

    fn translations_of_each(
        &self,
        fixes: &[&Fix],
        most: usize,
        refused: &mut dyn FnMut(&str, NotOwned),
    ) -> Vec<Vec<Fix>> {
        let mut is_owned = |edits: &[TextEdit]| {
            edits.iter().map(|edit| edit.span.file).unique().all(|file| {
                let ownership =
                    check_ownership(file, &self.sources, &self.render_output, &self.settings);
                ownership.inspect_err(|why| refused(self.sources.name(file), *why)).is_ok()
            })
        };
        let mut found = vec![Vec::new(); fixes.len()];
        let edits = fixes.iter().map(|fix| fix.edits.clone()).collect();
        render::translate(self.context(), edits, &mut |position, translation| {
            if is_owned(&translation.edits) {
                found[position].push(self.in_sources(fixes[position], translation));
            }
            found[position].len() == most
        });
        found
    }

    fn in_sources(&self, fix: &Fix, Translation { edits, has_side_effects }: Translation) -> Fix {
        if !fix.edits.iter().any(|edit| self.is_rendered(edit.span.file)) {
            return fix.clone();
        }
        let renderings = &self.render_output.renderings;
        let files = edits.iter().map(|edit| edit.span.file).unique().collect_vec();
        let names = files.iter().map(|&file| self.sources.name(file)).join(" and ");
        let sets_null = edits.iter().any(|edit| {
            edit.replacement.split_whitespace().any(|word| word.trim_matches(['}', ',']) == "null")
        });
        let title = if sets_null {
            format!("{}, by setting it to null in {names}, since Helm merges maps", fix.title)
        } else if fix.commands.is_empty() {
            format!("{} in {names}", fix.title)
        } else {
            format!("{} (the edit is in {names})", fix.title)
        };

        let readers = renderings
            .iter()
            .filter(|rendering| rendering.recipe.files().iter().any(|file| files.contains(file)));
        let is_shared = has_side_effects || readers.count() > 1;
        let mut unchecked = fix.unchecked.clone();
        if unchecked.is_none() && is_shared && !fix.is_safe {
            let others = "for other objects that may share this line; `schedlint fix` checks those";
            unchecked = Some(others.into());
        }

        let is_stand_in = |rendering: &Rendering| {
            rendering.purpose == Purpose::Linted && rendering.output == fix.edits[0].span.file
        };
        let outcome = if renderings.iter().any(is_stand_in) {
            "the values stay valid; without their chart, placement is unchecked".into()
        } else {
            fix.outcome.clone()
        };
        Fix { title, outcome, edits, unchecked, ..fix.clone() }
    }
}

fn by_hand(fix: &Fix) -> Fix {
    let title =
        format!("{} (by hand: no value or patch of yours was found that sets this)", fix.title);
    Fix { title, ..without_edits(fix) }
}

fn without_edits(fix: &Fix) -> Fix {
    Fix { edits: Vec::new(), is_safe: false, is_applicable: false, ..fix.clone() }
}

fn spans_of_finding(finding: &mut Finding) -> impl Iterator<Item = &mut Span> {
    let marks = finding.marks.iter_mut().map(|mark| &mut mark.span);
    marks
        .chain(finding.unschedulable.iter_mut().flat_map(|unschedulable| unschedulable.spans_mut()))
}
