//! Applies checked fixes in memory until none is left. Nothing is written here.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::PathBuf;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::check::{Checked, without_fixes};
use super::error::Error;
use super::settings::Settings;
use crate::edit;
use crate::fix::Fixer;
use crate::rules::{Analysis, Finding, Fix};
use crate::source::{Encoding, Files, Sources};

/// Each pass makes at least one edit; only fixes that undo each other could use all of these.
const MOST_PASSES: usize = 500;

/// Which fixes may be applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    /// Only repairs with one meaning.
    Safe,
    /// Also those that change where or how pods run.
    Unsafe,
}

#[derive(Clone)]
pub struct EditedFile {
    pub path: PathBuf,
    pub encoding: Encoding,
    /// As it is on disk.
    pub before: String,
    pub after: String,
}

#[derive(Default)]
pub struct Plan {
    /// By name.
    pub files: BTreeMap<String, EditedFile>,
    /// One line for each fix.
    pub applied: Vec<String>,
    pub failed_before: bool,
    /// The findings that the edited files would give.
    pub remaining: Vec<Finding>,
}

pub fn plan_fixes(settings: &Settings, files: &Files, risk: Risk) -> Result<Plan, Error> {
    let (mut files, mut seen) = (files.clone(), FxHashSet::default());
    let mut checked = without_fixes(settings, &files)?;
    keep_pipes(&checked.project.sources, &mut files);
    let mut plan = Plan { failed_before: settings.fails_on(&checked.findings), ..Plan::default() };
    while seen.len() < MOST_PASSES && seen.insert(FxBuildHasher.hash_one(&files)) {
        let chosen = choose(settings, &mut checked, risk);
        if chosen.is_empty() {
            break;
        }
        plan.apply(&chosen, &checked.project.sources, &mut files)?;
        checked = without_fixes(settings, &files)?;
    }
    let analysis = Analysis::new(&settings.project, &checked.project, &checked.simulation);
    Fixer::new(&analysis).attach_all(&mut checked.findings);
    plan.files.retain(|_, file| file.before != file.after);
    Ok(Plan { remaining: checked.findings, ..plan })
}

/// A pipe can be read only once, so later passes get its text from memory.
fn keep_pipes(sources: &Sources, files: &mut Files) {
    for file in sources.files().filter(|&file| sources.path(file).is_none()) {
        files.replace(sources.name(file), sources.whole_text(file));
    }
}

/// All the safe repairs that do not touch each other, or else the best other fix, which may change what the next needs.
fn choose(settings: &Settings, checked: &mut Checked, risk: Risk) -> Vec<Fix> {
    let analysis = Analysis::new(&settings.project, &checked.project, &checked.simulation);
    let mut fixer = Fixer::thorough(&analysis);
    let mut fix_of = |finding: &mut Finding| {
        fixer.attach(finding);
        std::mem::take(&mut finding.fixes).into_iter().find(|fix| fix.is_applicable)
    };
    let repairable =
        checked.findings.iter_mut().filter(|each| each.repair.as_ref().is_some_and(|repair| repair.is_safe));
    let safe = repairable.unique_by(|finding| finding.object).filter_map(&mut fix_of).collect_vec();
    if !safe.is_empty() || risk == Risk::Safe {
        return safe;
    }
    checked.findings.iter_mut().filter(|finding| finding.part_of.is_none()).find_map(fix_of).into_iter().collect()
}

impl Plan {
    fn apply(&mut self, fixes: &[Fix], sources: &Sources, files: &mut Files) -> Result<(), Error> {
        for fix in fixes {
            let place = fix
                .edits
                .first()
                .map(|edit| format!("{}:{}", sources.name(edit.span.file), sources.locate(edit.span).line));
            self.applied.push(format!("{}: {}. Checked: {}.", place.unwrap_or_default(), fix.title, fix.outcome));
        }
        let by_file = fixes.iter().flat_map(|fix| fix.edits.clone()).into_group_map_by(|edit| edit.span.file);
        for (file, edits) in by_file.into_iter().sorted_by_key(|&(file, _)| file) {
            let (name, before, encoding) = (sources.name(file), sources.whole_text(file), sources.encoding(file));
            let after = edit::apply(&before, &edits);
            files.replace(name, after.clone());
            if let Some(edited) = self.files.get_mut(name) {
                edited.after = after;
                continue;
            }
            let path = sources.path(file).ok_or_else(|| Error::EditOfPipe(name.into()))?;
            if std::fs::read(path).is_ok_and(|bytes| bytes != encoding.encode(&before)) {
                return Err(Error::LossyEdit(name.into()));
            }
            self.files.insert(name.into(), EditedFile { path: path.into(), encoding, before, after });
        }
        Ok(())
    }
}
