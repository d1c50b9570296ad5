//! `schedlint matrix`.

use super::args::Format;
use super::invocation::Invocation;
use super::output::{Error, Status, print, tell};
use crate::report::{human, json};
use crate::simulation::matrix;

pub fn run(invocation: &Invocation<'_>) -> Result<Status, Error> {
    invocation.options.require_format("matrix", &[Format::Human, Format::Short, Format::Json])?;
    let project = invocation.project;
    invocation.require_nodes("matrix")?;
    let mut stage = project.stage();
    let matrix = matrix(&mut stage);
    if matrix.rows.is_empty() {
        tell("nothing to show: the input holds no valid workloads or pods");
    }
    if invocation.options.format == Format::Json {
        invocation.stream_json(json::matrix(&matrix, &stage.subjects))?;
    } else if !matrix.rows.is_empty() {
        let mut page = invocation.options.page();
        human::matrix(&mut page, &matrix, &stage.subjects, invocation.options.detail());
        print(&page.into_text())?;
    }
    Ok(invocation.status(Status::Passed))
}
