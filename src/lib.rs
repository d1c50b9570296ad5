//! schedlint says why a Kubernetes pod is Pending, offline and before it is applied.
#![allow(dead_code, unused_imports)]

mod source;

mod syntax;

mod input;

mod model;

#[cfg(fuzzing)]
pub mod fuzzing;

mod edit;

mod validation;
mod admission;

mod scheduler;

mod explanation;

mod simulation;
