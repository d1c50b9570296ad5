//! Kustomizations, the files that they use, and `kustomize build`.

pub mod build;
mod config_maps;
pub mod edits;
mod envsubst;
mod errors;
mod fetched;
pub mod graph;
pub mod helm_charts;
mod plain;
mod plain_object;
pub mod post_build;
mod references;
mod remainder;
