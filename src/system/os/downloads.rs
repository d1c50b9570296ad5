//! Runs helm or git with the user's own logins and proxies, and with nobody there to ask.

use std::io;
use std::time::Duration;

use super::environment::Environment;
use super::programs::finish;
use crate::system::Hindrance;
use crate::system::job::{Downloader, JobError};

const TIME_LIMIT: Duration = Duration::from_secs(300);
/// In a commit hook, these point at the user's own repository.
const REPOSITORY_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

pub fn run(
    program: Downloader,
    arguments: &[&str],
    environment: &Environment,
) -> Result<String, JobError> {
    let name = match program {
        Downloader::Helm => "helm",
        Downloader::Git => "git",
    };
    tracing::info!(program = name, "running a program that may reach the network");
    let mut command = environment.command(name);
    command.args(arguments);
    for variable in REPOSITORY_VARIABLES {
        command.env_remove(variable);
    }
    // An index may give a chart an address that a plugin would serve.
    command.env("HELM_PLUGINS", if cfg!(windows) { "NUL" } else { "/dev/null" });
    command.env("GIT_TERMINAL_PROMPT", "0").env("SSH_ASKPASS_REQUIRE", "force");
    if environment.variable("SSH_ASKPASS").is_none() {
        command.env("SSH_ASKPASS", "false");
    }

    match finish(command, TIME_LIMIT) {
        Ok(output) => output.map_err(JobError::Refused),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err(JobError::Interrupted(
            Hindrance::new(format!("{name} is not on the PATH"), "install it"),
        )),
        Err(cause) => {
            Err(JobError::Interrupted(Hindrance::without_advice(format!("{name}: {cause}"))))
        }
    }
}
