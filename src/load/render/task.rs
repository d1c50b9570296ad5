//! Something to render, and who asked for it.

use super::failure::RenderFailure;
use super::kustomize::edits::Edits;
use super::rendering::{Delivery, Guess, Purpose, RenderRecipe};
use crate::source::Span;
use crate::system::Hindrance;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiscoveredBy {
    /// It lay in a folder, so it may be an example that nobody renders as it is.
    Met,
    Named,
    /// It is made from a file that was named.
    Reached,
    Configured,
    Release,
}

/// The release that a task comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ReleaseId {
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
}

#[derive(Clone, Debug)]
pub struct TaskOrigin {
    pub discovered_by: DiscoveredBy,
    /// The user asked for it to be checked, or for whatever brings it. So it must render.
    pub is_requested: bool,
    pub guess: Option<Guess>,
    /// In the chart's manifest, the kustomization or the release.
    pub place: Span,
    pub subject: Option<ReleaseId>,
    pub alternative: Option<String>,
    /// The whole of the release.
    pub definition: Option<Span>,
    pub delivery: Delivery,
}

impl TaskOrigin {
    pub fn new(discovered_by: DiscoveredBy, place: Span) -> TaskOrigin {
        let is_requested = discovered_by != DiscoveredBy::Met;
        TaskOrigin {
            discovered_by,
            is_requested,
            guess: None,
            place,
            subject: None,
            alternative: None,
            definition: None,
            delivery: Delivery::default(),
        }
    }
}

pub struct RenderTask {
    pub recipe: Result<RenderRecipe, RenderFailure>,
    pub origin: TaskOrigin,
    pub label: String,
    pub namespace: Option<String>,
    pub purpose: Purpose,
    /// The kustomize steps that the output has yet to go through.
    pub post_renderers: Vec<Edits>,
}

impl RenderTask {
    pub fn new(
        recipe: Result<RenderRecipe, RenderFailure>,
        label: String,
        origin: TaskOrigin,
    ) -> RenderTask {
        RenderTask {
            recipe,
            origin,
            label,
            namespace: None,
            purpose: Purpose::Judged,
            post_renderers: Vec::new(),
        }
    }
}

/// One step that would get many releases judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Remedy {
    GiveValues,
    Fetch,
}

/// Something that may create pods, and was not rendered or not rendered whole.
#[derive(Clone, Debug)]
pub struct NotRendered {
    pub place: Span,
    pub definition: Option<Span>,
    pub subject: Option<ReleaseId>,
    pub alternative: Option<String>,
    pub reason: Hindrance,
    /// The names of what it lacks. They are kept out of the reason, which many may then share.
    pub missing: Vec<String>,
    pub remedy: Option<Remedy>,
    /// The text that would have gone into it.
    pub inputs: Vec<Span>,
    pub discovered_by: DiscoveredBy,
}

impl NotRendered {
    /// Every other release is an object, and so has a definition.
    pub fn is_of_helmfile(&self) -> bool {
        self.discovered_by == DiscoveredBy::Release && self.definition.is_none()
    }
}
