//! Reads the input into typed objects, rendering what needs it and validating each manifest on the
//! way.

mod assembly;
mod kept;
mod reading;
mod settings;
mod skipped;
mod unapplied;
mod unjudged;
mod unrelated;
mod usage;
mod variants;

pub use assembly::Project;
pub use kept::KeptClusters;
pub use reading::{LoadError, defects_of};
pub use settings::{ConfigText, FilesRead, ProjectSettings};
pub use usage::usages;
pub use variants::ProjectVariant;
