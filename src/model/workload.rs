//! Objects that make pods from a template.

use std::fmt;
use std::sync::Arc;

use super::labels::Labels;
use super::meta::{Meta, ObjectId, annotation};
use super::pod_spec::PodSpec;
use super::selector::{LabelSelector, Requirement};
use super::spanned::{
    Name, Spanned, first_placeholder, integer, is_placeholder, is_true, key_span, optional_word, word,
};
use super::storage::Claim;
use super::well_known::IGNORE_ANNOTATION;
use crate::source::Span;
use crate::syntax::Value;

#[derive(Clone, Debug)]
pub struct Workload {
    pub meta: Meta,
    pub controller: Controller,
    /// `None` when not written: the default for a new workload, the live count for an update.
    pub replicas: Option<Spanned<i64>>,
    /// Where `replicas` is a variable.
    pub unknown_replicas: Option<Span>,
    pub selector: Option<Spanned<LabelSelector>>,
    pub template: Template,
    /// `None` when the kind has no rollout, or its settings are unknown.
    pub strategy: Option<Spanned<Strategy>>,
    /// How many pods its status says are running.
    pub ready: i64,
    /// Set when an operator makes the pods from more than a template.
    pub operated: Option<Arc<Operated>>,
}

/// How to tell an operator's pods from others. A value may end in `*`.
#[derive(Clone, Debug)]
pub struct Operated {
    pub selector: Vec<(Name, Name)>,
    /// The name of the object through which it makes them.
    pub owner: Option<Name>,
    /// The workload whose scheduling fields it takes, having none of its own.
    pub placed_like: Option<ObjectId>,
}

#[derive(Clone, Debug)]
pub struct Template {
    pub labels: Labels,
    pub spec: Arc<PodSpec>,
}

#[derive(Clone, Debug)]
pub enum Controller {
    Deployment,
    /// Also a ReplicationController.
    ReplicaSet,
    StatefulSet {
        is_ordered: bool,
        first_ordinal: i64,
        claims: Vec<Arc<Claim>>,
    },
    DaemonSet,
    Job {
        is_indexed: bool,
        is_scheduled: bool,
    },
    /// A custom resource, whose controller we know only by its template and count.
    Custom,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    Rolling {
        surge: Spanned<Portion>,
        unavailable: Spanned<Portion>,
    },
    /// Old pods go before new ones come.
    Recreate,
}

/// A count of pods, or a percentage of the replicas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Portion {
    Count(i64),
    Percent(i64),
}

impl Portion {
    pub(super) fn read(value: Value<'_>) -> Option<Spanned<Portion>> {
        let percent =
            || value.text().strip_suffix('%')?.parse::<i32>().ok().map(|percent| Portion::Percent(percent.into()));
        let portion = integer(value).map(|count| Portion::Count(count.item)).or_else(percent)?;
        Some(Spanned::new(portion, value.span()))
    }

    pub fn rounded_up(self, total: usize) -> usize {
        self.hundredths(total).div_ceil(100)
    }

    pub fn rounded_down(self, total: usize) -> usize {
        self.hundredths(total) / 100
    }

    fn hundredths(self, total: usize) -> usize {
        match self {
            Portion::Count(count) => (count.max(0) as usize).saturating_mul(100),
            Portion::Percent(percent) => (percent.max(0) as usize).saturating_mul(total),
        }
    }
}

impl fmt::Display for Portion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Portion::Count(count) => write!(formatter, "{count}"),
            Portion::Percent(percent) => write!(formatter, "{percent}%"),
        }
    }
}

impl Workload {
    /// Reads one of Kubernetes' own workload kinds, whose pod template is `template`.
    pub(super) fn read(root: Value<'_>, template: Value<'_>, meta: Meta) -> Workload {
        let spec = root.get("spec");
        let kind = meta.id.kind.as_str();
        let mut workload = Workload::read_common(root, template, spec.get("replicas"), meta);
        workload.selector = LabelSelector::read(spec.get("selector"));
        match kind {
            "Deployment" => {
                workload.controller = Controller::Deployment;
                workload.strategy = Strategy::read(spec, "strategy", Portion::Percent(25), Portion::Percent(25));
            }
            "StatefulSet" => {
                workload.controller = read_stateful_set(spec);
                workload.strategy = Strategy::read(spec, "updateStrategy", Portion::Count(0), Portion::Count(1));
            }
            "DaemonSet" => {
                workload.controller = Controller::DaemonSet;
                workload.strategy = Strategy::read(spec, "updateStrategy", Portion::Count(0), Portion::Count(1));
                workload.ready = integer(root.get("status").get("numberReady")).map_or(0, |ready| ready.item);
            }
            "Job" => workload.read_job(spec, root.get("status"), false),
            "CronJob" => {
                workload.read_job(spec.get("jobTemplate").get("spec"), root.get("status"), true);
                if is_true(spec.get("suspend")) {
                    workload.replicas = Some(Spanned::new(0, spec.get("suspend").span()));
                }
            }
            "ReplicationController" => {
                workload.controller = Controller::ReplicaSet;
                let requirements = Requirement::read_map(spec.get("selector"));
                workload.selector =
                    (!requirements.is_empty()).then(|| Spanned::unwritten(LabelSelector { requirements }));
            }
            _ => workload.controller = Controller::ReplicaSet,
        }
        workload
    }

    /// What every kind has. By itself, that is a custom resource.
    pub(super) fn read_common(root: Value<'_>, template: Value<'_>, replicas: Value<'_>, mut meta: Meta) -> Workload {
        meta.ignores.extend(optional_word(annotation(template, IGNORE_ANNOTATION)));
        Workload {
            controller: Controller::Custom,
            replicas: integer(replicas),
            unknown_replicas: is_placeholder(replicas.text()).then(|| replicas.span()),
            selector: None,
            template: Template {
                labels: Labels::read(template.get("metadata").get("labels")),
                spec: Arc::new(PodSpec::read(template, meta.is_dumped)),
            },
            strategy: None,
            operated: None,
            ready: integer(root.get("status").get("readyReplicas")).map_or(0, |ready| ready.item),
            meta,
        }
    }

    fn read_job(&mut self, spec: Value<'_>, status: Value<'_>, is_scheduled: bool) {
        self.controller = Controller::Job { is_indexed: spec.get("completionMode").text() == "Indexed", is_scheduled };
        let is_finished = status.get("completionTime").is_set()
            || status.get("conditions").items().any(|condition| {
                matches!(condition.get("type").text(), "Complete" | "Failed" | "FailureTarget" | "SuccessCriteriaMet")
                    && condition.get("status").text() == "True"
            });
        let mut parallelism = integer(spec.get("parallelism")).unwrap_or(Spanned::unwritten(1));
        let succeeded = integer(status.get("succeeded")).map_or(0, |count| count.item);
        let remaining = match integer(spec.get("completions")) {
            _ if is_finished || is_true(spec.get("suspend")) => 0,
            Some(completions) => completions.item - succeeded,
            // In a work queue, one success means that no further pod starts.
            None if succeeded > 0 => integer(status.get("active")).map_or(0, |count| count.item),
            None => parallelism.item,
        };
        parallelism.item = parallelism.item.min(remaining);
        self.replicas = Some(parallelism);
        self.unknown_replicas = first_placeholder(spec.get("parallelism"));
    }

    pub fn is_daemon_set(&self) -> bool {
        matches!(self.controller, Controller::DaemonSet)
    }
}

fn read_stateful_set(spec: Value<'_>) -> Controller {
    let claims = spec.get("volumeClaimTemplates").items();
    Controller::StatefulSet {
        is_ordered: spec.get("podManagementPolicy").text() != "Parallel",
        first_ordinal: integer(spec.get("ordinals").get("start")).map_or(0, |start| start.item),
        claims: claims
            .map(|claim| Arc::new(Claim::read_template(claim, word(claim.get("metadata").get("name")))))
            .collect(),
    }
}

impl Strategy {
    fn read(spec: Value<'_>, field: &str, surge: Portion, unavailable: Portion) -> Option<Spanned<Strategy>> {
        let written = spec.get(field);
        if first_placeholder(written).is_some() {
            return None;
        }
        let portion = |name, default| {
            Portion::read(written.get("rollingUpdate").get(name)).unwrap_or(Spanned::unwritten(default))
        };
        let strategy = match written.get("type").text() {
            "Recreate" | "OnDelete" => Strategy::Recreate,
            _ => Strategy::Rolling {
                surge: portion("maxSurge", surge),
                unavailable: portion("maxUnavailable", unavailable),
            },
        };
        Some(Spanned::new(strategy, if written.is_set() { key_span(spec, field) } else { Span::NOWHERE }))
    }
}
