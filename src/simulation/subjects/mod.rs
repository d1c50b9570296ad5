//! Sorts the input's workloads and pods into the things that get a verdict.

mod gather;
mod operated;
mod ownership;
mod subject;
mod twin;

pub use gather::gather;
pub use subject::{Existing, Makes, Origin, Subject};
pub use twin::Hold;
