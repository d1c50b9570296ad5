//! Chooses the fixes of one pass.

use rustc_hash::FxHashSet;

use crate::driver::check::Checked;
use crate::driver::settings::Settings;
use crate::fix::Fixer;
use crate::model::ObjectId;
use crate::rules::{Analysis, Category, Finding, Fix};
use crate::source::Sources;

/// Which fixes may be applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    /// Only repairs with one meaning.
    Safe,
    /// Also those that change where or how pods run.
    Unsafe,
}

/// One definition, in terms that outlive edits to its file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    pub file: String,
    pub id: Option<ObjectId>,
}

impl Definition {
    pub fn of(finding: &Finding, sources: &Sources) -> Definition {
        Definition { file: sources.name(finding.object.file).into(), id: finding.subject }
    }
}

pub struct Choice {
    pub definition: Definition,
    pub rule: &'static str,
    pub fix: Fix,
}

pub struct Chooser {
    risk: Risk,
    /// What was invalid or short of pods when the run began. Mending one fault there may uncover the next.
    broken: FxHashSet<Definition>,
    /// Anything else was healthy, and is edited only for the findings that it had then.
    original: FxHashSet<(Definition, &'static str)>,
    /// The titles of the fixes that were given up on.
    declined: FxHashSet<(Definition, String)>,
}

impl Chooser {
    pub fn new(start: &Checked, risk: Risk) -> Chooser {
        let definition = |finding| Definition::of(finding, &start.project.sources);
        let is_broken =
            |each: &&Finding| each.category == Category::Invalid || each.shortfall.is_some() || each.refusal.is_some();
        Chooser {
            risk,
            broken: start.findings.iter().filter(is_broken).map(definition).collect(),
            original: start.findings.iter().map(|finding| (definition(finding), finding.rule.id)).collect(),
            declined: FxHashSet::default(),
        }
    }

    pub fn decline(&mut self, choice: &Choice) {
        self.declined.insert((choice.definition.clone(), choice.fix.title.clone()));
    }

    /// The safe repairs, or once there are none the other fixes; at most one for each object.
    pub fn choose(&self, settings: &Settings, checked: &Checked) -> Vec<Choice> {
        let analysis = Analysis::new(&settings.project, &checked.project, &checked.simulation);
        let safe = checked.findings.iter().filter(|each| each.repair.as_ref().is_some_and(|repair| repair.is_safe));
        let chosen = self.among(safe, &mut Fixer::new(&analysis), &checked.project.sources);
        if !chosen.is_empty() || self.risk == Risk::Safe {
            return chosen;
        }
        let leading = checked.findings.iter().filter(|finding| finding.part_of.is_none());
        self.among(leading, &mut Fixer::thorough(&analysis), &checked.project.sources)
    }

    fn among<'a>(
        &self,
        findings: impl Iterator<Item = &'a Finding>,
        fixer: &mut Fixer<'_>,
        sources: &Sources,
    ) -> Vec<Choice> {
        let (mut chosen, mut objects) = (Vec::new(), FxHashSet::default());
        for finding in findings {
            let (definition, rule) = (Definition::of(finding, sources), finding.rule.id);
            let may_edit = self.broken.contains(&definition) || self.original.contains(&(definition.clone(), rule));
            // A cure that competes for room may not be needed once the others are made, so it gets a pass of its own.
            let competes = finding.refusal.as_ref().is_some_and(|refusal| refusal.depends_on_other_pods());
            if !may_edit || objects.contains(&finding.object) || (competes && !chosen.is_empty()) {
                continue;
            }
            let mut finding = finding.clone();
            fixer.attach(&mut finding);
            let is_usable =
                |fix: &Fix| fix.is_applicable && !self.declined.contains(&(definition.clone(), fix.title.clone()));
            if let Some(fix) = finding.fixes.into_iter().find(is_usable) {
                objects.insert(finding.object);
                chosen.push(Choice { definition, rule, fix });
                if competes {
                    break;
                }
            }
        }
        chosen
    }
}
