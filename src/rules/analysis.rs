//! What rules get to look at.

use super::finding::Finding;
use super::fleet::Fleet;
use super::rule::{Category, Rule};
use crate::admission::Pod;
use crate::model::{Injection, Inventory, PodSpec};
use crate::project::{Project, Settings};
use crate::simulation::{Origin, Outcome, Simulation, Subject};

pub struct Analysis<'a> {
    pub settings: &'a Settings,
    pub project: &'a Project,
    pub simulation: &'a Simulation,
    pub fleet: Fleet,
}

/// One subject, and what became of it.
pub struct Case<'a> {
    pub analysis: &'a Analysis<'a>,
    pub fleet: &'a Fleet,
    pub inventory: &'a Inventory,
    pub subject: &'a Subject,
    pub outcome: &'a Outcome,
    pub pod: &'a Pod,
    pub spec: &'a PodSpec,
    index: usize,
}

impl<'a> Analysis<'a> {
    pub fn new(settings: &'a Settings, project: &'a Project, simulation: &'a Simulation) -> Analysis<'a> {
        Analysis { settings, project, simulation, fleet: Fleet::new(simulation) }
    }

    pub(super) fn case(&'a self, index: usize) -> Case<'a> {
        let (subject, outcome) = (&self.simulation.subjects[index], &self.simulation.outcomes[index]);
        // For a dump, the Pending pod is what the explanation points at, so its causes must point there too.
        let pending =
            subject.unbound_pods().next().filter(|_| subject.origin == Origin::Live && !subject.is_daemon_set());
        let pod = pending.unwrap_or(&subject.sample);
        let inventory = &self.simulation.admission.inventory;
        Case { analysis: self, fleet: &self.fleet, inventory, subject, outcome, pod, spec: &pod.spec, index }
    }
}

impl Case<'_> {
    /// Starts a finding whose message continues the subject's name, as in `" fits no node"` or `": no node has"`.
    pub fn finding(&self, rule: &'static Rule, predicate: impl AsRef<str>) -> Finding {
        Finding {
            subject: Some(self.subject.id),
            object: self.subject.meta().span,
            subject_index: Some(self.index),
            notes: if rule.category == Category::Pending { self.injections() } else { Vec::new() },
            ..Finding::new(rule, format!("{}{}", self.subject.id.phrase(), predicate.as_ref()))
        }
    }

    /// Where the containers that the manifest lacks came from.
    fn injections(&self) -> Vec<String> {
        let notes = self.spec.containers.iter().filter_map(|container| {
            let origin = match container.injection? {
                Injection::Seen => "its running pods have it, so it is injected, and new pods will have it too",
                Injection::Configured => "the configuration lists it under `injectors`",
            };
            Some(format!("container {} is not in the manifest: {origin}", container.name))
        });
        notes.collect()
    }

    pub(super) fn is_linted(&self) -> bool {
        let has_unbound_pods = self.subject.unbound_pods().next().is_some();
        match self.subject.origin {
            Origin::Manifest => true,
            Origin::Live => has_unbound_pods || (self.subject.existing.is_empty() && self.subject.wanted > 0),
            Origin::Inferred => has_unbound_pods,
            Origin::Invalid => false,
        }
    }

    /// What follows when a hard rule can be met by no node.
    pub fn fate(&self) -> &'static str {
        if self.subject.is_daemon_set() { "it creates no pods" } else { "its pods stay Pending" }
    }
}
