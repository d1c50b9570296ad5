//! The loop: choose fixes, simulate them together with all before them, and keep them if nobody is worse off.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::choice::{Choice, Chooser, Definition, Risk};
use super::edited::{Edited, EditedFile};
use crate::driver::check::{Checked, without_fixes};
use crate::driver::error::Error;
use crate::driver::settings::Settings;
use crate::fix::{Fixer, setback};
use crate::rules::Analysis;
use crate::simulation::{Origin, Outcome};
use crate::source::{Files, Sources};

/// Each mistake in an object takes a pass, so only fixes that feed each other could use all of these.
const PASSES_PER_FINDING: usize = 200;

type Outcomes = HashMap<Definition, Vec<Outcome>>;

pub struct Plan {
    /// By name.
    pub files: BTreeMap<String, EditedFile>,
    /// One line for each fix.
    pub applied: Vec<String>,
    /// What was left undone and why, and what the edits do to other workloads.
    pub remarks: BTreeSet<String>,
    pub failed_before: bool,
    /// The run on the edited files.
    pub after: Checked,
}

pub fn plan_fixes(settings: &Settings, files: &Files, risk: Risk) -> Result<Plan, Error> {
    let checked = without_fixes(settings, files)?;
    let (failed_before, most_passes) =
        (settings.fails_on(&checked.findings), PASSES_PER_FINDING * checked.findings.len());
    let start = outcomes(&checked);
    let mut run = Run {
        settings,
        chooser: Chooser::new(&checked, risk),
        edited: Edited::new(files, &checked.project.sources),
        checked,
        applied: Vec::new(),
        remarks: BTreeSet::new(),
        seen: FxHashSet::default(),
    };
    run.seen.insert(FxBuildHasher.hash_one(&run.edited.files));
    for pass in 0.. {
        let chosen = run.chooser.choose(settings, &run.checked);
        if chosen.is_empty() {
            break;
        }
        if pass == most_passes {
            run.remarks.insert(format!(
                "stopped after {pass} passes, with at least {} more to make; run fix again",
                chosen.len()
            ));
            break;
        }
        run.pass(chosen)?;
    }
    let Run { mut checked, mut edited, applied, mut remarks, .. } = run;
    remarks.extend(setbacks(&start, &checked).iter().map(|harm| format!("once repaired, the input {harm}")));
    let analysis = Analysis::new(&settings.project, &checked.project, &checked.simulation);
    Fixer::new(&analysis).attach_all(&mut checked.findings);
    edited.by_name.retain(|_, file| file.before != file.after);
    Ok(Plan { files: edited.by_name, applied, remarks, failed_before, after: checked })
}

struct Run<'a> {
    settings: &'a Settings,
    chooser: Chooser,
    edited: Edited,
    checked: Checked,
    applied: Vec<String>,
    remarks: BTreeSet<String>,
    /// Digests of the texts so far, which stop fixes that undo each other.
    seen: FxHashSet<u64>,
}

impl Run<'_> {
    /// Keeps the first so many of the fixes that hold together, or gives up on the first.
    fn pass(&mut self, chosen: Vec<Choice>) -> Result<(), Error> {
        let mut chosen = self.editable(chosen)?;
        while let Some(first) = chosen.first() {
            let mut edited = self.edited.clone();
            edited.apply(chosen.iter().flat_map(|each| each.fix.edits.clone()), &self.checked.project.sources);
            let (digest, after) = (FxBuildHasher.hash_one(&edited.files), without_fixes(self.settings, &edited.files)?);
            let harm = setbacks(&outcomes(&self.checked), &after);
            // A repair with one meaning is what the author wrote, whatever follows from it.
            let holds = first.fix.is_safe || (harm.is_empty() && (chosen.len() == 1 || are_all_cured(&chosen, &after)));
            if holds && self.seen.insert(digest) {
                self.applied.extend(chosen.iter().map(|each| describe(each, &self.checked.project.sources)));
                (self.edited, self.checked) = (edited, after);
                return Ok(());
            }
            if chosen.len() == 1 {
                let why = harm.first().map_or("undoes an earlier fix", String::as_str);
                self.remarks.insert(format!("not made in {}: {}, which {why}", first.definition.file, first.fix.title));
                self.chooser.decline(first);
            }
            chosen.truncate(chosen.len() / 2);
        }
        Ok(())
    }

    fn editable(&mut self, chosen: Vec<Choice>) -> Result<Vec<Choice>, Error> {
        let sources = &self.checked.project.sources;
        let mut lossy = Vec::new();
        for file in chosen.iter().flat_map(|each| &each.fix.edits).map(|edit| edit.span.file).unique() {
            if !self.edited.can_edit(file, sources)? {
                let name = sources.name(file);
                self.remarks
                    .insert(format!("cannot edit {name} without losing bytes: it is not valid UTF-8 or UTF-16"));
                lossy.push(file);
            }
        }
        let (declined, kept): (Vec<_>, Vec<_>) =
            chosen.into_iter().partition(|each| each.fix.edits.iter().any(|edit| lossy.contains(&edit.span.file)));
        for choice in &declined {
            self.chooser.decline(choice);
        }
        Ok(kept)
    }
}

fn describe(choice: &Choice, sources: &Sources) -> String {
    let place = choice
        .fix
        .edits
        .first()
        .map(|edit| format!("{}:{}", sources.name(edit.span.file), sources.locate(edit.span).line));
    format!("{}: {}", place.unwrap_or_default(), choice.fix)
}

/// Each was tried by itself, and two may have counted on the same room.
fn are_all_cured(chosen: &[Choice], after: &Checked) -> bool {
    let rules: FxHashMap<&Definition, &str> = chosen.iter().map(|each| (&each.definition, each.rule)).collect();
    after.findings.iter().all(|finding| {
        let rule = rules.get(&Definition::of(finding, &after.project.sources));
        rule.is_none_or(|&rule| rule != finding.rule.id && finding.shortfall.is_none())
    })
}

fn setbacks(earlier: &Outcomes, after: &Checked) -> Vec<String> {
    let later = outcomes(after);
    let pairs = later.iter().filter_map(|(definition, now)| Some((definition.id?, earlier.get(definition)?, now)));
    pairs
        .flat_map(|(id, then, now)| then.iter().zip(now).filter_map(move |(then, now)| setback(id, then, now)))
        .sorted()
        .collect()
}

fn outcomes(checked: &Checked) -> Outcomes {
    let cases = checked.simulation.subjects.iter().zip(&checked.simulation.outcomes);
    cases
        .filter(|(subject, _)| subject.origin != Origin::Invalid)
        .map(|(subject, outcome)| {
            let file = checked.project.sources.name(subject.meta().span.file).into();
            (Definition { file, id: Some(subject.id) }, outcome.clone())
        })
        .into_group_map()
}
