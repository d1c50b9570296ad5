//! What a failure to render comes to: a run that cannot be done, an error, or something unchecked.

use super::failure::RenderFailure;
use super::rendering::Guess;
use super::request::{Programs, RenderRequest};
use super::task::{DiscoveredBy, NotRendered, Remedy, RenderTask, TaskOrigin};
use crate::load::input::has_directives;
use crate::source::{Sources, Span};
use crate::system::Hindrance;
use crate::yaml::syntax::SyntaxError;

const FOR_WANT_OF_PARAMETERS: Hindrance = Hindrance::fixed(
    "perhaps only because some of its parameters are not known",
    "pipe in what it renders with them",
);
pub(super) const GIVE_VALUES: &str = "give its values with -f, or under `charts`";

#[derive(Debug, thiserror::Error)]
pub enum RenderError {
    #[error("cannot render {label}: {reason}")]
    NotRun { label: String, reason: Hindrance },
    #[error("cannot read the values file {name}: {cause}")]
    Values { name: String, cause: std::io::Error },
    #[error("--values is for a chart, and the input names none; name its folder or its .tgz")]
    ValuesWithoutChart,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Culprit {
    Template,
    /// A kustomization, a release, or a chart's files other than its templates.
    Other,
}

/// Something that cannot be deployed, since it does not render.
#[derive(Clone, Debug)]
pub struct BrokenSource {
    pub culprit: Culprit,
    pub span: Span,
    pub label: String,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Problems {
    pub gaps: Vec<NotRendered>,
    pub faults: Vec<SyntaxError>,
    pub broken: Vec<BrokenSource>,
}

impl Problems {
    pub(super) fn add_failure(
        &mut self,
        task: &RenderTask,
        failure: RenderFailure,
        request: &RenderRequest,
        sources: &Sources,
    ) -> Result<(), RenderError> {
        let failure = match failure {
            RenderFailure::KubeVersion(message) if request.is_kube_version_known => {
                RenderFailure::refused(message)
            }
            other => other,
        };
        if let Some(reason) = reason_to_stop(&failure, &task.origin, request) {
            return Err(RenderError::NotRun { label: task.label.clone(), reason });
        }

        let lacks_values = match failure {
            RenderFailure::NeedsValues { .. } => true,
            RenderFailure::Template { is_unparsed, .. } => !is_at_fault(&task.origin, is_unparsed),
            _ => false,
        };
        let was_run = !matches!(failure, RenderFailure::NotRun(_) | RenderFailure::Unavailable(_));
        let is_in_doubt = was_run && task.origin.guess == Some(Guess::UnseenParameters);
        let mut reason = self.report(task, failure, sources);
        if is_in_doubt {
            let why = format!("{}, {}", reason.why, FOR_WANT_OF_PARAMETERS.why);
            reason = Hindrance { why: why.into(), ..FOR_WANT_OF_PARAMETERS };
        }
        let files = task.recipe.iter().flat_map(|recipe| recipe.whole_files());
        let gap =
            self.add_gap(&task.origin, reason, files.map(|file| sources.whole(file)).collect());
        if lacks_values && !is_in_doubt {
            gap.remedy = Some(Remedy::GiveValues);
        }
        Ok(())
    }

    /// Records the error that the failure amounts to, if any. Returns why the task is unchecked.
    fn report(
        &mut self,
        task: &RenderTask,
        failure: RenderFailure,
        sources: &Sources,
    ) -> Hindrance {
        let origin = &task.origin;
        let line =
            |span: Span| format!("{}:{}", sources.name(span.file), sources.locate(span).line);
        let mut add_broken = |culprit, span, message| {
            self.broken.push(BrokenSource { culprit, span, label: task.label.clone(), message });
        };
        match failure {
            RenderFailure::NotRun(reason) | RenderFailure::Unavailable(reason) => reason,
            RenderFailure::Refused { place, message } if must_render(origin) => {
                let span = place.unwrap_or(origin.place);
                add_broken(Culprit::Other, span, message);
                let why = format!("it does not render, as the error at {} says", line(span));
                Hindrance::new(why, "mend that")
            }
            RenderFailure::Refused { message, .. } | RenderFailure::KubeVersion(message) => {
                Hindrance::without_advice(message)
            }
            // Whoever names one file of a chart has not said that it is deployed without values.
            RenderFailure::NeedsValues { span, message }
                if must_render(origin) && origin.discovered_by != DiscoveredBy::Reached =>
            {
                add_broken(Culprit::Template, span, message);
                Hindrance::new(format!("{} asks for a value", line(span)), GIVE_VALUES)
            }
            RenderFailure::NeedsValues { span, message } => {
                Hindrance::new(format!("{} says: {message}", line(span)), GIVE_VALUES)
            }
            RenderFailure::Template { span, message, is_unparsed }
                if is_at_fault(origin, is_unparsed) =>
            {
                add_broken(Culprit::Template, span, message);
                Hindrance::without_advice(format!("helm fails at {}", line(span)))
            }
            RenderFailure::Template { span, message, .. } => {
                let values = guessed_values(origin);
                let why = format!("with {values}, helm fails at {}: {message}", line(span));
                Hindrance::new(why, GIVE_VALUES)
            }
            RenderFailure::Syntax(fault)
                if has_directives(&sources.whole_text(fault.span.file)) =>
            {
                let name = sources.name(fault.span.file);
                Hindrance::new(
                    format!("{name} is an unrendered template"),
                    "render it and check the result",
                )
            }
            RenderFailure::Syntax(fault) => {
                let why = format!("{} is not valid YAML", line(fault.span));
                self.faults.push(fault);
                Hindrance::without_advice(why)
            }
        }
    }

    pub(super) fn add_gap(
        &mut self,
        origin: &TaskOrigin,
        reason: Hindrance,
        mut inputs: Vec<Span>,
    ) -> &mut NotRendered {
        inputs.extend(origin.definition);
        let subject = origin.subject.clone();
        self.gaps.push(NotRendered {
            place: origin.place,
            definition: origin.definition,
            subject,
            alternative: origin.alternative.clone(),
            reason,
            missing: Vec::new(),
            remedy: None,
            inputs,
            discovered_by: origin.discovered_by,
        });
        self.gaps.last_mut().expect("one was just added")
    }
}

fn must_render(origin: &TaskOrigin) -> bool {
    origin.is_requested && origin.guess.is_none()
}

/// Whether a template fails with the values that it is deployed with. One file of a chart does not
/// tell what those are.
fn is_at_fault(origin: &TaskOrigin, is_unparsed: bool) -> bool {
    origin.guess.is_none() && (is_unparsed || origin.discovered_by != DiscoveredBy::Reached)
}

/// Why the whole run cannot be done, if it cannot.
fn reason_to_stop(
    failure: &RenderFailure,
    origin: &TaskOrigin,
    request: &RenderRequest,
) -> Option<Hindrance> {
    match failure {
        RenderFailure::NotRun(reason) if origin.is_requested => Some(reason.clone()),
        // The configuration says how to render the chart, so a step that should have come first
        // was left out.
        RenderFailure::Unavailable(reason)
            if origin.discovered_by == DiscoveredBy::Configured
                && request.programs == Programs::Run =>
        {
            Some(reason.clone())
        }
        // There is no place at which to report an error.
        RenderFailure::Refused { place, message }
            if must_render(origin) && !place.unwrap_or(origin.place).is_written() =>
        {
            Some(Hindrance::without_advice(message.clone()))
        }
        _ => None,
    }
}

fn guessed_values(origin: &TaskOrigin) -> &'static str {
    match origin.guess {
        Some(Guess::ChartDefaults) if origin.discovered_by == DiscoveredBy::Met => {
            "its default values"
        }
        Some(Guess::ChartDefaults) => "the default values of the chart that brings it",
        Some(Guess::ValuesBesideChart) => "only a values file that lies beside a chart",
        None => "its default values",
        _ => "the values that were seen",
    }
}
