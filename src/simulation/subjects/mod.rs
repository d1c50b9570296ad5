//! Sorts the input's workloads and pods into the things that get a verdict.

mod gather;
mod operated;
mod ownership;
mod subject;

pub use gather::gather;
pub use subject::{Makes, Origin, Subject};
