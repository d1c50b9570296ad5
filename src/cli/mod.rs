//! Turns arguments and configuration into calls, and results into exit codes.

mod args;
mod check;
mod explain;
mod fix;
mod matrix;
mod rules;
mod session;
mod what_if;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::input::InputError;
use crate::report::printable;
use args::{Args, Command};
use session::Session;

/// A reason why the job could not be done at all.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("{0}")]
    Usage(String),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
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
    match dispatch(Args::parse()) {
        Ok(Status::Passed) => ExitCode::SUCCESS,
        Ok(Status::Failed) => ExitCode::from(1),
        Err(error) => {
            tell(&format!("error: {error}"));
            ExitCode::from(2)
        }
    }
}

fn dispatch(args: Args) -> Result<Status, Error> {
    let options = &args.options;
    match args.command.unwrap_or(Command::Check(args.check)) {
        Command::Check(check) => check::run(&Session::new(options, check.inputs.paths.clone())?),
        Command::Explain(explain) => explain::run(&Session::new(options, explain.inputs.paths.clone())?, &explain),
        Command::Matrix(inputs) => matrix::run(&Session::new(options, inputs.paths)?),
        Command::WhatIf(changes) => what_if::run(&Session::new(options, changes.inputs.paths.clone())?, &changes),
        Command::Fix(fix) => fix::run(&Session::new(options, fix.inputs.paths.clone())?, &fix),
        Command::Rules(rules) => rules::run(options, &rules),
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
