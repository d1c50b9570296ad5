//! Scheduler profiles: which plugins a scheduler runs, in what order, and with what weights and arguments.

mod arguments;
mod configuration;
mod plugin;
mod selection;

pub use arguments::{Scoring, Strategy};
pub use configuration::{Configuration, Gap, Profile, Profiles};
pub use plugin::Plugin;
