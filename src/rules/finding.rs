//! One thing worth telling the user, in no particular format.

use itertools::Itertools;

use super::basis::{Basis, Supposition};
use super::fix::Fix;
use super::identity::{Category, InRefusal, RuleIdentity, Severity};
use super::message::Message;
use super::proposal::Proposal;
use super::root_cause::RootCause;
use crate::explanation::{Mark, UnschedulableText};
use crate::model::ObjectId;
use crate::source::Span;
use crate::validation::Repair;

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: RuleIdentity,
    pub category: Category,
    pub severity: Severity,
    pub basis: Basis,
    pub subject: Option<ObjectId>,
    /// The definition that it is about, since one id may have several.
    pub object: Span,
    /// The subject's place in the simulation.
    pub subject_index: Option<usize>,
    pub message: Message,
    /// What tells it from others of its rule, if it has no subject: names, or a program's words.
    pub detail: String,
    /// The primary place first.
    pub marks: Vec<Mark>,
    /// Where the rule put it, if it has since been led to a source or to a change.
    pub first_place: Option<Span>,
    pub unschedulable: Option<Box<UnschedulableText>>,
    pub notes: Vec<String>,
    /// The one of its notes that says why it is no error.
    pub caveat: Option<String>,
    pub help: Vec<String>,
    /// About a pod that a dump shows as Pending, which is what someone on call came for.
    pub is_pending_now: bool,
    /// The pods of a dump that it accounts for, and why they do not run.
    pub cause: Option<Cause>,
    /// How many pods cannot run, which a baseline must not let grow.
    pub shortfall: Option<usize>,
    /// False when the marked text is miswritten, and so is not known to be a scheduling value.
    pub is_quotable: bool,
    /// What it marks works for now, so it is not why a node refuses the pod.
    pub is_aside: bool,
    /// The index of the finding that a terminal shows this one inside.
    pub part_of: Option<usize>,
    /// Corrections that have yet to be checked: of the text, and of the meaning.
    pub repair: Option<Repair>,
    pub proposal: Option<Proposal>,
    /// Tried, best first.
    pub fixes: Vec<Fix>,
}

/// Findings whose causes have one root are told together.
#[derive(Clone, Debug)]
pub struct Cause {
    pub root: RootCause,
    pub message: String,
    pub pods: usize,
    pub absence: Absence,
    pub reach: FindingReach,
    /// What the cluster's own components say of it.
    pub said: Vec<String>,
    /// What follows from that, which no checked fix makes needless.
    pub advice: Vec<String>,
    /// The finding's fixes were checked for the pods of all the workloads that share this cause.
    pub has_shared_fixes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Absence {
    Pending,
    /// Wanted, and never made.
    Missing,
    /// Refused or evicted by a kubelet.
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingReach {
    /// The finding itself says as much.
    Workload,
    /// A state of the nodes, which no one workload's finding shows whole.
    Cluster,
}

impl Cause {
    pub fn pending(pods: usize, root: RootCause, message: impl Into<String>) -> Cause {
        Cause {
            root,
            message: message.into(),
            pods,
            absence: Absence::Pending,
            reach: FindingReach::Workload,
            said: Vec::new(),
            advice: Vec::new(),
            has_shared_fixes: false,
        }
    }

    /// Whether a node that fails to come may be behind it.
    pub(super) fn wants_nodes(&self) -> bool {
        use RootCause::*;
        matches!(self.root, Nodes(_) | Unmet { .. } | Unexplained | AwaitingNewNode | EmptyGroup(_))
    }

    pub fn missing(pods: usize, root: RootCause, message: impl Into<String>) -> Cause {
        Cause { absence: Absence::Missing, ..Cause::pending(pods, root, message) }
    }
}

impl Finding {
    pub fn new(rule: impl Into<RuleIdentity>, message: impl Into<Message>) -> Finding {
        let rule = rule.into();
        Finding {
            rule,
            category: rule.category,
            severity: rule.severity,
            basis: Basis::Shown,
            subject: None,
            object: Span::NOWHERE,
            subject_index: None,
            message: message.into(),
            detail: String::new(),
            marks: Vec::new(),
            first_place: None,
            unschedulable: None,
            notes: Vec::new(),
            caveat: None,
            help: Vec::new(),
            is_pending_now: false,
            cause: None,
            shortfall: None,
            is_quotable: true,
            is_aside: false,
            part_of: None,
            repair: None,
            proposal: None,
            fixes: Vec::new(),
        }
    }

    pub fn mark(mut self, span: Span, text: impl Into<String>) -> Finding {
        if span.is_written() {
            self.marks.push(Mark::new(span, text));
        }
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Finding {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Finding {
        let help = help.into();
        if !help.is_empty() {
            self.help.push(help);
        }
        self
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Finding {
        Finding { detail: detail.into(), ..self }
    }

    pub fn propose(self, proposal: impl Into<Option<Proposal>>) -> Finding {
        Finding { proposal: proposal.into(), ..self }
    }

    /// Does nothing for a cause that holds up no pod of a dump.
    pub fn caused_by(mut self, cause: Cause) -> Finding {
        if cause.pods > 0 {
            self.is_pending_now = self.severity > Severity::Note;
            self.notes.extend(cause.said.iter().cloned());
            self.help.splice(..0, cause.advice.iter().cloned());
            self.cause = Some(cause);
        }
        self
    }

    pub fn suppose(&mut self, supposition: Supposition) {
        self.basis = Basis::Supposed(supposition);
        self.set_severity(self.severity);
        self.add_caveat(supposition.to_string());
    }

    pub(super) fn add_caveat(&mut self, caveat: String) {
        self.notes.push(caveat.clone());
        self.caveat = Some(caveat);
    }

    pub fn is_supposed(&self) -> bool {
        self.basis != Basis::Shown
    }

    /// Not even the configuration makes an error of a guess.
    pub fn set_severity(&mut self, severity: Severity) {
        self.severity = if self.is_supposed() { severity.min(Severity::Warning) } else { severity };
    }

    pub fn with_severity(mut self, severity: Severity) -> Finding {
        self.set_severity(severity);
        self
    }

    /// The primary span.
    pub fn place(&self) -> Span {
        self.marks.first().map_or(self.object, |mark| mark.span)
    }

    /// Every place but the primary one, the nodes' side included.
    pub fn other_marks(&self) -> impl Iterator<Item = &Mark> {
        let reasons = self.unschedulable.iter().flat_map(|unschedulable| unschedulable.reasons());
        let marks = self.marks.iter().chain(reasons.flat_map(|reason| &reason.marks));
        let others = marks.filter(|mark| mark.span.is_written() && mark.span != self.place());
        others.unique_by(|mark| mark.span)
    }

    pub fn points_at(&self, mark: &Mark) -> bool {
        let mut spans = self.marks.iter().map(|marked| marked.span);
        spans.any(|span| span.contains(mark.span) || mark.span.contains(span))
    }

    /// Whether `other`, about the same object, is a cause of this finding or the same cause again.
    pub(super) fn covers(&self, other: &Finding) -> bool {
        if other.unschedulable.is_some()
            || other.is_aside
            || self.category == Category::Invalid
            || other.category == Category::Invalid
        {
            return false;
        }
        let overlaps = |mark: &Mark| other.points_at(mark);
        match &self.unschedulable {
            Some(unschedulable) => {
                let is_cause = other.category != Category::Pending
                    || other.rule.traits.in_refusal == InRefusal::Explains;
                let of_rows = unschedulable.rows_worth_opening().flat_map(|row| &row.reasons);
                let reasons = unschedulable.everywhere.iter().chain(of_rows);
                is_cause && reasons.flat_map(|reason| reason.marks.first()).any(overlaps)
            }
            None => self.rule.id != other.rule.id && self.marks.first().is_some_and(overlaps),
        }
    }
}
