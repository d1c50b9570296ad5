//! Turns charts, kustomizations and releases into manifests with the user's own programs, and leads
//! back from there.
//!
//! `renderer` decides what to render and renders it. `trace` finds the sources of spans and of
//! edits.
//!
//! - A *release* is an object that deploys something: a HelmRelease, a Flux Kustomization, an
//!   Application, or an entry of a helmfile.
//! - A *task* is one chart or kustomization with its values. Its output is a *rendering*.
//! - A source is *met* if it only lay in a checked folder, and *named* if the user gave it.
//! - Values are *unseen* if the input lacks them, as it does those of a Secret.
//! - A *guess* is what had to be supposed in order to render, such as that a chart keeps its
//!   defaults. What is found under a guess is at most a warning.
//! - A *gap* is something that was not rendered. It is reported as unchecked.
//! - A *stand-in* is a made-up workload that holds the scheduling blocks of a remote chart's
//!   values, so that those can be linted without the chart.

mod alternatives;
mod build_environment;
mod effects;
mod failure;
mod file_part;
mod folder_tasks;
mod found;
mod generated;
mod helm;
mod kustomize;
mod missing;
mod problems;
mod program;
mod redact;
mod releases;
mod renderer;
mod rendering;
mod request;
mod task;
mod task_builder;
mod texts;
mod trace;
mod users;
mod yaml_file;

pub use alternatives::cluster_folder;
pub use effects::{FieldChange, ObjectChange, object_changes};
pub use helm::metadata::is_packed_chart;
pub use helm::stand_in::{STAND_IN_CHART, STAND_IN_GROUP};
pub use helm::unread::{ValueReach, settings};
pub use helm::versions;
pub use problems::{Culprit, RenderError};
pub use program::Runner;
pub use releases::is_release_kind;
pub use renderer::{RenderOutput, render_all};
pub use rendering::{Guess, Purpose, RenderRecipe, Rendering};
pub use request::{ConfiguredChart, Overlays, Programs, RenderRequest};
pub use task::{NotRendered, Remedy};
pub use texts::Texts;
pub use trace::context::{KnownSources, TraceContext};
pub use trace::spans::trace;
pub use trace::translate::{Translation, translate};
pub use trace::unseen::beyond_unseen_values;
pub use users::{FileUsage, parts_among, usages};
