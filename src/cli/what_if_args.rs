//! The arguments of `schedlint what-if`.

use super::inputs::Inputs;

#[derive(Debug, clap::Args)]
#[command(after_help = "NODES is a node's name, or a label as key=value. All changes apply together, in one scenario.")]
pub struct WhatIfArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Remove these nodes
    #[arg(long, value_name = "NODES")]
    pub lose: Vec<String>,
    /// Cordon these nodes
    #[arg(long, value_name = "NODES")]
    pub cordon: Vec<String>,
    /// Uncordon these nodes
    #[arg(long, value_name = "NODES")]
    pub uncordon: Vec<String>,
    /// Add the taint key=value:Effect, or remove it with a trailing `-`
    #[arg(long, num_args = 2, value_names = ["NODES", "TAINT"])]
    pub taint: Vec<String>,
    /// Set the label key=value, or remove it with `key-`
    #[arg(long, num_args = 2, value_names = ["NODES", "LABEL"])]
    pub label: Vec<String>,
    /// Make one scenario for each value of this label, in which its nodes are lost
    #[arg(long, value_name = "LABEL_KEY")]
    pub lose_each: Option<String>,
}
