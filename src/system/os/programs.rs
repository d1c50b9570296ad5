//! Runs helm or kustomize on a private copy of the files that it needs: offline, inert and bounded.

use std::ffi::OsString;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use wait_timeout::ChildExt;

use super::cleanup::{Process, TemporaryFolder};
use super::environment::Environment;
use crate::system::Hindrance;
use crate::system::interface::ScratchFolder;
use crate::system::job::{Argument, ExternalProgram, Job, JobError};

const TIME_LIMIT: Duration = Duration::from_secs(30);
const VERSION_TIME_LIMIT: Duration = Duration::from_secs(5);
const MOST_OUTPUT: u64 = 64 << 20;
const SIGNAL_CODES: RangeInclusive<i32> = 129..=159;
/// Variables that could hand a program a cluster, a plugin or flags that we did not choose.
const DROPPED_VARIABLES: [&str; 3] = ["KUBE", "HELM_", "KUSTOMIZE_"];
const EMPTY_FOLDERS: [&str; 5] = [
    "HELM_PLUGINS",
    "HELM_CONFIG_HOME",
    "HELM_CACHE_HOME",
    "HELM_DATA_HOME",
    "KUSTOMIZE_PLUGIN_HOME",
];

struct Executable {
    name: &'static str,
    subcommand: &'static str,
    version_arguments: &'static [&'static str],
}

const HELM: Executable =
    Executable { name: "helm", subcommand: "template", version_arguments: &["version"] };
const KUSTOMIZE: Executable =
    Executable { name: "kustomize", subcommand: "build", version_arguments: &["version"] };
const KUBECTL: Executable = Executable {
    name: "kubectl",
    subcommand: "kustomize",
    version_arguments: &["version", "--client"],
};

/// The first that is on the PATH is used.
fn executables(program: ExternalProgram) -> &'static [Executable] {
    match program {
        ExternalProgram::Helm => &[HELM],
        ExternalProgram::Kustomize => &[KUSTOMIZE, KUBECTL],
    }
}

pub fn version(program: ExternalProgram, environment: &Environment) -> Option<String> {
    let root = TemporaryFolder::new_in(&environment.temporary_folder()).ok()?;
    for Executable { name, version_arguments, .. } in executables(program) {
        let mut command = inert_command(name, root.path(), environment);
        command.args(*version_arguments);
        match finish(command, VERSION_TIME_LIMIT) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Ok(Ok(said)) if !said.trim().is_empty() => return Some(format!("{name} {said}")),
            _ => break,
        }
    }
    None
}

pub fn run(job: &Job, environment: &Environment) -> Result<String, JobError> {
    let parent = environment.temporary_folder();
    let copy = stage(job, &parent).map_err(|cause| {
        let parent = parent.display();
        JobError::Interrupted(Hindrance::new(
            format!("cannot make a copy in {parent}: {cause}"),
            "set TMPDIR",
        ))
    })?;
    // Programs name files by their real paths. On Windows those have a prefix that they drop.
    let root = match copy.path().canonicalize() {
        Ok(real_path) if cfg!(unix) => real_path,
        _ => copy.path().to_owned(),
    };
    for executable in executables(job.program) {
        // The arguments hold names from the input, and what the program says may hold anything.
        let program = format!("{} {}", executable.name, executable.subcommand);
        tracing::info!(program, files = job.files.len(), "running a program");
        match finish(command(executable, job, &root, environment), TIME_LIMIT) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                tracing::info!(program, "it is not on the PATH")
            }
            Err(cause) => {
                tracing::warn!(program, %cause, "it did not finish");
                return Err(JobError::Interrupted(Hindrance::without_advice(format!(
                    "{program}: {cause}"
                ))));
            }
            Ok(Ok(output)) => return Ok(output),
            Ok(Err(said)) => {
                tracing::info!(program, "it refused its input");
                let prefix = format!("{}{}", root.display(), std::path::MAIN_SEPARATOR);
                return Err(JobError::Refused(said.replace(&prefix, "")));
            }
        }
    }
    let missing = match job.program {
        ExternalProgram::Helm => Hindrance::new("helm is not on the PATH", "install helm 3 or 4"),
        ExternalProgram::Kustomize => {
            Hindrance::new("neither kustomize nor kubectl is on the PATH", "install one of them")
        }
    };
    Err(JobError::Interrupted(missing))
}

fn stage(job: &Job, parent: &Path) -> io::Result<TemporaryFolder> {
    let copy = TemporaryFolder::new_in(parent)?;
    for (path, content) in &job.files {
        copy.create_file(path, &mut &**content)?;
    }
    Ok(copy)
}

fn command(executable: &Executable, job: &Job, root: &Path, environment: &Environment) -> Command {
    let mut command = inert_command(executable.name, root, environment);
    command.arg(executable.subcommand).args(job.arguments.iter().map(|argument| match argument {
        Argument::Text(text) => OsString::from(text),
        Argument::Staged(path) => root.join(path).into(),
        Argument::Joined(text, path) => {
            [text.into(), OsString::from(root.join(path))].into_iter().collect()
        }
    }));
    command
}

/// The working folder stays the user's, because version managers choose a program by it.
fn inert_command(program: &str, root: &Path, environment: &Environment) -> Command {
    let mut command = environment.command(program);
    for name in environment.variable_names() {
        if DROPPED_VARIABLES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command.envs(EMPTY_FOLDERS.map(|name| (name, root.join("empty"))));
    command.env("KUBECONFIG", if cfg!(windows) { "NUL" } else { "/dev/null" }).env("KUBERC", "off");
    // Remote bases are refused before this. Should one slip through, git will not fetch it.
    command.env("GIT_ALLOW_PROTOCOL", "none");
    command
}

/// The program's output if it succeeds, else its error text.
pub(super) fn finish(mut command: Command, limit: Duration) -> io::Result<Result<String, String>> {
    let mut process =
        Process::spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let output = collect(process.0.stdout.take());
    let said = collect(process.0.stderr.take());
    let too_slow = || io::Error::other(format!("stopped after {} seconds", limit.as_secs()));
    let output = output.recv_timeout(limit).map_err(|_| too_slow())??;
    let status = process.0.wait_timeout(limit)?.ok_or_else(too_slow)?;
    if status.success() {
        return Ok(Ok(output));
    }
    // A signal says nothing of the input. A script in the program's place passes it on as a code.
    if status.code().is_none_or(|code| SIGNAL_CODES.contains(&code)) {
        return Err(io::Error::other(format!("it ended with {status}")));
    }
    let said = said.recv_timeout(limit).map_err(|_| too_slow())??;
    Ok(Err(if said.trim().is_empty() { format!("it ended with {status}") } else { said }))
}

fn collect(pipe: Option<impl Read + Send + 'static>) -> Receiver<io::Result<String>> {
    let (sender, receiver) = mpsc::channel();
    let read = |pipe: &mut dyn Read| {
        let mut bytes = Vec::new();
        if pipe.take(MOST_OUTPUT + 1).read_to_end(&mut bytes)? as u64 > MOST_OUTPUT {
            return Err(io::Error::other(format!(
                "stopped after {} MiB of output",
                MOST_OUTPUT >> 20
            )));
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    std::thread::spawn(move || {
        sender.send(pipe.map_or(Ok(String::new()), |mut pipe| read(&mut pipe)))
    });
    receiver
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn failure_of(program: &str, argument: &str, limit: Duration) -> String {
        let mut command = Command::new(program);
        command.arg(argument);
        finish(command, limit).unwrap_err().to_string()
    }

    #[test]
    fn a_program_that_hangs_is_stopped() {
        assert_eq!(failure_of("sleep", "600", Duration::ZERO), "stopped after 0 seconds");
    }

    #[test]
    fn a_program_that_never_stops_printing_is_stopped() {
        assert_eq!(
            failure_of("cat", "/dev/zero", Duration::from_secs(600)),
            "stopped after 64 MiB of output"
        );
    }
}
