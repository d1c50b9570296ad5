//! Turns arguments and configuration into calls, and results into exit codes.

mod args;
mod check;
mod completions;
mod configure;
mod explain;
mod fix;
mod invocation;
mod matrix;
mod rules;
mod snapshot;
mod threads;
mod triage;
mod what_if;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use crate::baseline::BaselineError;
use crate::input::InputError;
use crate::report::printable;
use args::{Args, Command};
use invocation::Invocation;

/// A reason why the job could not be done at all.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Baseline(#[from] BaselineError),
    #[error("{0}")]
    Usage(String),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("cannot start: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

/// Whether anything reached the failing level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Passed,
    Failed,
}

impl Status {
    fn failed_if(has_failed: bool) -> Status {
        if has_failed { Status::Failed } else { Status::Passed }
    }
}

/// Runs the command line of this process, and returns 0 for a pass, 1 for findings and 2 for a job not done.
pub fn run() -> ExitCode {
    let args = Args::parse_from(arguments());
    match threads::pool().map_err(Error::from).and_then(|pool| pool.install(|| dispatch(args))) {
        Ok(Status::Passed) => ExitCode::SUCCESS,
        Ok(Status::Failed) => ExitCode::from(1),
        Err(error) => {
            tell(&format!("error: {error}"));
            ExitCode::from(2)
        }
    }
}

/// The process's arguments. Run through a link as a kubectl plugin, the program is named as the user typed it.
fn arguments() -> impl Iterator<Item = OsString> {
    let mut arguments = std::env::args_os();
    let is_plugin = |program: &OsString| Path::new(program).file_stem().is_some_and(|name| name == "kubectl-schedlint");
    let program = arguments.next().map(|own| if is_plugin(&own) { "kubectl schedlint".into() } else { own });
    program.into_iter().chain(arguments)
}

fn dispatch(args: Args) -> Result<Status, Error> {
    let options = &args.options;
    if options.write_baseline.is_some() && !matches!(args.command, None | Some(Command::Check(_))) {
        return Err(Error::Usage("only check can write a baseline".into()));
    }
    match args.command.unwrap_or(Command::Check(args.check)) {
        Command::Check(check) => check::run(&Invocation::new(options, check.inputs.paths.clone())?),
        Command::Explain(explain) => explain::run(&Invocation::new(options, explain.inputs.paths.clone())?, &explain),
        Command::Matrix(inputs) => matrix::run(&Invocation::new(options, inputs.paths)?),
        Command::WhatIf(changes) => what_if::run(&Invocation::new(options, changes.inputs.paths.clone())?, &changes),
        Command::Fix(fix) => fix::run(&Invocation::new(options, fix.inputs.paths.clone())?, &fix),
        Command::Snapshot(dump) => snapshot::run(&Invocation::new(options, Vec::new())?, &dump),
        Command::Rules(rules) => rules::run(options, &rules),
        Command::Completions(completions) => completions::run(&completions),
    }
}

/// Writes to standard output. A reader that has gone, such as `head`, is no error.
fn print(text: &str) -> Result<(), Error> {
    let mut stdout = anstream::AutoStream::always(io::stdout().lock());
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Writes to standard error, if anyone is listening.
fn tell(message: &str) {
    for line in message.lines() {
        _ = writeln!(io::stderr(), "{}", printable(line));
    }
}

/// Skips freeing what the process is about to abandon anyway: for a large dump that takes a tenth of the run.
fn abandon<T>(large: T) {
    std::mem::forget(large);
}
