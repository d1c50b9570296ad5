//! The positional arguments that most commands share.

#[derive(Debug, clap::Args)]
pub struct Inputs {
    /// Files, folders, globs or `-`. With none: a pipe, else the configured paths, else `.`
    #[arg(value_name = "INPUT", value_hint = clap::ValueHint::AnyPath)]
    pub paths: Vec<String>,
}
