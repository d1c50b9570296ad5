//! Drives the command line, mostly in this process. One crate, since each is linked by itself.

// Tests set up real files and run real programs.
#![allow(clippy::disallowed_methods)]

#[cfg(unix)]
mod action;
mod agreement;
mod architecture;
mod archives;
mod autoscalers;
mod busy_cluster;
#[cfg(unix)]
mod cache;
mod changes;
mod clues;
mod collect;
mod command;
mod config;
mod conformance;
mod devices;
mod diagnostics;
mod documents;
mod expectation;
mod expectations;
mod explain;
mod fetch;
mod fix;
mod fix_property;
mod fix_safety;
mod formats;
mod generated;
mod gitops;
// Only a debug build counts its work.
#[cfg(debug_assertions)]
mod growth;
mod incidents;
mod init;
mod input;
#[cfg(unix)]
mod lsp;
#[cfg(unix)]
mod manual;
mod nodes;
mod queues;
mod random_cluster;
mod real_cluster;
mod repository;
mod scale;
mod secrets;
mod servers;
mod simulation;
mod slips;
mod snapshot;
mod stored_files;
mod suppression;
mod system;
mod troubles;
mod unchecked;
mod validation;
mod what_if;

// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
