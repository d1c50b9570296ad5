//! Reads what Flux and Argo CD are asked to apply.

pub mod argo;
pub mod documents;
pub mod flux;
pub mod repository;
pub mod wish;
