//! `schedlint matrix`.

use super::args::Format;
use super::session::Session;
use super::{Error, Status, print, tell};
use crate::report::{human, json};

pub fn run(session: &Session<'_>) -> Result<Status, Error> {
    session.options.require_format("matrix", &[Format::Human, Format::Short, Format::Json])?;
    let project = session.load_and_warn()?;
    session.require_nodes(&project, "matrix")?;
    let mut stage = project.stage();
    let matrix = stage.matrix();
    if matrix.rows.is_empty() {
        tell("nothing to show: the input holds no valid workloads or pods");
    }
    if session.options.format == Format::Json {
        print(&json::to_text(&json::matrix(&matrix, &stage.subjects)))?;
    } else if !matrix.rows.is_empty() {
        let mut page = session.options.page();
        human::matrix(&mut page, &matrix, &stage.subjects);
        print(&page.into_text())?;
    }
    Ok(session.status(&project, false))
}
