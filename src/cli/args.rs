//! The arguments, as typed.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

use super::capacity_args::CapacityArgs;
use super::inputs::Inputs;
use super::what_if_args::WhatIfArgs;
use crate::model::Version;
use crate::rules::Severity;

const EXAMPLES: &str = "\
Examples:
  schedlint --live                                     Why are my pods Pending?
  schedlint init                                       Set up this repository
  kubectl describe pod web-0 | schedlint               What does this paste mean?
  schedlint manifests/ --cluster cluster.yaml          Will this change fit, and roll out?
  schedlint charts/api -f prod.yaml                    Lint a chart, with no cluster at all
  schedlint --base origin/main                         What does this pull request break?
  schedlint explain cluster.yaml --for deploy/web      Every node, every reason, and the ranking
  schedlint nodes cluster.yaml                         Which nodes are down, and which are full?
  schedlint cluster.yaml --format html > report.html   A report to hand over
  schedlint what-if cluster.yaml --lose-each topology.kubernetes.io/zone
  schedlint fix manifests/ --diff                      Show the checked fixes as a patch

Exit status: 0 nothing at the failing level, 1 findings, 2 the job could not be done.";

const CLUSTER: &str = "The cluster";
const READING: &str = "What to read";
const REPORTING: &str = "What to report";
const OUTPUT: &str = "Output";

/// Says why a Kubernetes pod is Pending, offline and before it is applied.
#[derive(Debug, Parser)]
#[command(name = "schedlint", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: CheckArgs,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Lint, place every workload, and explain each one that does not fit (the default)
    Check(CheckArgs),
    /// Show one subject in full: every node, every reason, and the ranking of the nodes that fit
    Explain(ExplainArgs),
    /// Show each node: its state, its taints, its requests against allocatable, and its largest
    /// tenants
    Nodes(Inputs),
    /// Show which workloads fit on which groups of nodes
    Matrix(Inputs),
    /// Show who is displaced by a change to the nodes, and who then cannot come back
    WhatIf(WhatIfArgs),
    /// Show the free room by pool and zone, the nodes to add for all that is Pending, or how many
    /// more replicas fit
    Capacity(CapacityArgs),
    /// Apply checked fixes, or print them as a patch
    Fix(FixArgs),
    /// Look at this repository, write .schedlint.yaml, and say what to do next
    Init,
    /// Serve an editor, with the Language Server Protocol on standard input and output
    Lsp {
        /// Clients for VS Code add this
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Bring the remote charts, dependencies and bases that the input names into the cache, with
    /// your helm and git
    Fetch(FetchArgs),
    /// Cut a dump down to a small, sorted file that gives the same verdicts and is safe to commit
    Snapshot(SnapshotArgs),
    /// Print a dump of the cluster, through your kubectl, that is safe to attach to a ticket
    Collect,
    /// List the rules, or explain one
    Rules(RulesArgs),
    /// Print completions for a shell, or the man page
    Completions(CompletionsArgs),
}

#[derive(Debug, clap::Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Debug, clap::Args)]
pub struct ExplainArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    /// The subject: `web`, `shop/web` or `deploy/web`. Without it, every workload and unbound Pod
    #[arg(long = "for", value_name = "NAME")]
    pub name: Option<String>,
    /// Judge each subject against the pods already bound, ignoring the other subjects
    #[arg(long)]
    pub alone: bool,
}

#[derive(Debug, clap::Args)]
pub struct FixArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Print a patch for `git apply` instead of editing the files
    #[arg(long)]
    pub diff: bool,
    /// Also apply the best fix that changes where or how pods run
    #[arg(long = "unsafe")]
    pub allow_unsafe: bool,
}

#[derive(Debug, clap::Args)]
pub struct FetchArgs {
    /// Files, folders, globs or `-`. With none: the configured paths, else `.`
    #[arg(value_name = "INPUT", value_hint = clap::ValueHint::AnyPath)]
    pub paths: Vec<String>,
    /// Move the ranges and branches in .schedlint.lock on to what they now stand for
    #[arg(long)]
    pub update: bool,
}

#[derive(Debug, clap::Args)]
pub struct RulesArgs {
    /// The rule to explain
    pub id: Option<String>,
    /// Print the documentation of every rule as Markdown
    #[arg(long, conflicts_with = "id")]
    pub markdown: bool,
}

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example: kubectl get nodes,pods -A -o yaml | schedlint snapshot --nodes-only > cluster.yaml"
)]
pub struct SnapshotArgs {
    /// The dump: files, folders, globs or `-`. With none: a pipe
    #[arg(value_name = "INPUT", value_hint = clap::ValueHint::AnyPath)]
    pub paths: Vec<String>,
    /// Keep only what changes rarely: nodes, pools, classes, devices, queues and DaemonSets
    #[arg(long)]
    pub nodes_only: bool,
}

#[derive(Debug, clap::Args)]
pub struct CompletionsArgs {
    /// The shell to complete in
    #[arg(required_unless_present = "man")]
    pub shell: Option<clap_complete::Shell>,
    /// Print the man page instead
    #[arg(long, conflicts_with = "shell")]
    pub man: bool,
}

#[derive(Debug, clap::Args)]
pub struct Options {
    /// Read the cluster through your kubectl: as the input, or beside an INPUT as --cluster
    #[arg(long, global = true, help_heading = CLUSTER)]
    pub live: bool,
    /// The kubectl context for --live and collect [default: the current one]
    #[arg(long, global = true, help_heading = CLUSTER, value_name = "NAME")]
    pub context: Option<String>,
    /// Cluster state to judge against; its objects are not reported on. Repeatable
    #[arg(long, global = true, help_heading = CLUSTER, value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    pub cluster: Vec<String>,
    /// The input is the whole cluster: what it lacks does not exist, and nothing is assumed
    #[arg(long, global = true, help_heading = CLUSTER)]
    pub complete: bool,
    /// Answer as this Kubernetes version [default: the newest kubelet among the nodes, else 1.34]
    #[arg(long, global = true, help_heading = CLUSTER, value_name = "VERSION")]
    pub kube_version: Option<Version>,
    /// Check only this configured environment [default: all of them, when there is no INPUT].
    /// Repeatable
    #[arg(long = "env", global = true, help_heading = READING, value_name = "NAME")]
    pub environments: Vec<String>,
    /// Values for a chart named as INPUT. Repeatable, and the last wins
    #[arg(short = 'f', long, global = true, help_heading = READING, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub values: Vec<String>,
    /// The namespace of manifests that name none [default: default]
    #[arg(short, long, global = true, help_heading = READING, value_name = "NS")]
    pub namespace: Option<String>,
    /// Run neither helm nor kustomize
    #[arg(long, global = true, help_heading = READING)]
    pub no_render: bool,
    /// Render afresh, and store no render in the cache
    #[arg(long, global = true, help_heading = READING)]
    pub no_cache: bool,
    /// The configuration [default: the nearest .schedlint.yaml in or above the working folder]
    #[arg(long, global = true, help_heading = READING, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub config: Option<PathBuf>,
    /// Read no configuration
    #[arg(long, global = true, help_heading = READING, conflicts_with = "config")]
    pub no_config: bool,
    /// With no INPUT, leave standard input alone: check the configured paths, else `.`
    #[arg(long, global = true, help_heading = READING)]
    pub no_stdin: bool,
    /// Report only what is new or worse than at this git revision
    #[arg(long, global = true, help_heading = REPORTING, value_name = "REF", conflicts_with = "write_baseline")]
    pub base: Option<String>,
    /// Do not report the findings that this file lists
    #[arg(long, global = true, help_heading = REPORTING, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub baseline: Option<PathBuf>,
    /// Record today's findings in this file, so that only new ones are reported
    #[arg(long, global = true, help_heading = REPORTING, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub write_baseline: Option<PathBuf>,
    /// Hide findings below this severity [default: warning]
    #[arg(long, global = true, help_heading = REPORTING, value_enum, value_name = "SEVERITY")]
    pub min_severity: Option<Level>,
    /// Exit 1 on a finding of this severity or worse [default: error]
    #[arg(long, global = true, help_heading = REPORTING, value_enum, value_name = "SEVERITY")]
    pub fail_on: Option<FailOn>,
    /// How to print the result
    #[arg(long, global = true, help_heading = OUTPUT, value_enum, default_value_t = OutputFormat::Human)]
    pub format: OutputFormat,
    /// When to use colour; NO_COLOR is honoured
    #[arg(long, global = true, help_heading = OUTPUT, value_enum, value_name = "WHEN", default_value_t = Color::Auto)]
    pub color: Color,
    /// List the skipped files, and everything that long output leaves out
    #[arg(short, long, global = true, help_heading = OUTPUT)]
    pub verbose: bool,
    /// Show the findings and a closing line for each environment, as suits a hook
    #[arg(short, long, global = true, help_heading = OUTPUT)]
    pub quiet: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    Human,
    Short,
    Json,
    Markdown,
    Html,
    Sarif,
    Github,
    Junit,
    #[value(alias = "code-quality", alias = "codequality")]
    Gitlab,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Level {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
    Note,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Color {
    Auto,
    Always,
    Never,
}

impl Level {
    pub fn severity(self) -> Severity {
        match self {
            Level::Error => Severity::Error,
            Level::Warning => Severity::Warning,
            Level::Note => Severity::Note,
        }
    }
}

impl FailOn {
    pub fn severity(self) -> Option<Severity> {
        match self {
            FailOn::Error => Some(Severity::Error),
            FailOn::Warning => Some(Severity::Warning),
            FailOn::Note => Some(Severity::Note),
            FailOn::Never => None,
        }
    }
}
