//! Lays out `--help`. Every command takes the shared flags, and shows those that apply to it.

use std::ffi::OsString;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, Command, CommandFactory, FromArgMatches, Parser, ValueEnum};

use super::args::{Args, OutputFormat};

const WHAT_TO_READ: [&str; 13] = [
    "cluster",
    "live",
    "context",
    "complete",
    "kube_version",
    "namespace",
    "environments",
    "values",
    "no_render",
    "no_cache",
    "config",
    "no_config",
    "no_stdin",
];
const OUTPUT: [&str; 3] = ["format", "color", "verbose"];

/// The shared flags that make a difference to the command.
fn flags_of(command: &str) -> Vec<&'static str> {
    let lists: &[&[&str]] = match command {
        "check" => &[
            &WHAT_TO_READ,
            &OUTPUT,
            &["base", "baseline", "write_baseline", "min_severity", "fail_on", "quiet"],
        ],
        "explain" => &[&WHAT_TO_READ, &OUTPUT, &["baseline", "fail_on"]],
        "nodes" | "matrix" | "what-if" | "capacity" => &[&WHAT_TO_READ, &OUTPUT, &["fail_on"]],
        "fix" => {
            &[&WHAT_TO_READ, &["color", "verbose", "base", "baseline", "min_severity", "fail_on"]]
        }
        "fetch" => &[&["environments", "values", "kube_version", "base", "config", "no_config"]],
        "snapshot" => &[&["live", "context", "namespace", "config", "no_config", "verbose"]],
        "collect" => &[&["context", "namespace", "config", "no_config"]],
        "init" => &[&["color"]],
        "lsp" => {
            &[&["cluster", "environments", "kube_version", "namespace", "no_render", "config"]]
        }
        "rules" => &[&["format"]],
        _ => &[],
    };
    lists.concat()
}

pub fn formats_of(command: &str) -> &'static [OutputFormat] {
    use OutputFormat::{Html, Human, Json, Markdown, Short};
    match command {
        "check" => OutputFormat::value_variants(),
        "explain" | "matrix" | "rules" => &[Human, Short, Json],
        "nodes" | "what-if" | "capacity" => &[Human, Json, Markdown, Html],
        "fix" => &[Human, Short],
        _ => &[Human],
    }
}

/// Words a shared flag for the command.
fn adapt(flag: Arg, command: &str) -> Arg {
    match (flag.get_id().as_str(), command) {
        ("format", _) => {
            let shown = formats_of(command);
            let value = |format: &OutputFormat| {
                Some(format.to_possible_value()?.hide(!shown.contains(format)))
            };
            let names =
                PossibleValuesParser::new(OutputFormat::value_variants().iter().filter_map(value));
            flag.value_parser(names.try_map(|name| OutputFormat::from_str(&name, false)))
        }
        ("base", "fetch") => flag.help("Also fetch what this git revision names"),
        _ => flag,
    }
}

pub fn command() -> Command {
    let mut program = Args::command();
    // This hands the shared flags down to each command.
    program.build();
    program.mut_subcommands(|command| {
        let name = command.get_name().to_owned();
        let shown = flags_of(&name);
        command.mut_args(|flag| {
            let is_hidden = flag.is_global_set() && !shown.contains(&flag.get_id().as_str());
            adapt(flag, &name).hide(is_hidden)
        })
    })
}

pub fn parse(arguments: Vec<OsString>) -> Result<Args, clap::Error> {
    // Laying out every command takes a millisecond, which only help and errors have a use for.
    Args::try_parse_from(&arguments)
        .or_else(|_| Args::from_arg_matches(&command().try_get_matches_from(arguments)?))
}
