//! `schedlint explain`.

use super::args::{ExplainArgs, Format};
use super::invocation::Invocation;
use super::output::{Error, Status, abandon, print, tell};
use crate::driver::{self, Company, Explained, Selection};
use crate::report::{Answer, human, json, short};
use crate::simulation::{Explanation, Origin};

pub fn run(invocation: &Invocation<'_>, args: &ExplainArgs) -> Result<Status, Error> {
    let format = invocation.options.format;
    invocation.options.require_format("explain", &[Format::Human, Format::Short, Format::Json])?;
    let project = invocation.load_and_warn()?;
    let selection = match &args.name {
        Some(name) => Selection::Named(name),
        None if format == Format::Json => Selection::WorkloadsAndUnboundPods,
        None => Selection::Workloads,
    };
    let company = if args.alone { Company::Alone } else { Company::Everyone };
    let Explained { simulation, explanations, fixes } =
        driver::explain(invocation.settings, &project, selection, company)?;
    if explanations.is_empty() {
        tell("nothing to explain: the input holds no workloads or unbound pods; name a running pod with --for");
    }

    let mut page = invocation.options.page();
    match format {
        Format::Json => invocation.print_json(json::explain(&explanations, &fixes, &project.sources), &project)?,
        Format::Short => short::explain(&mut page, &explanations, &simulation.subjects, &project.sources),
        _ => {
            for (explanation, fixes) in explanations.iter().zip(&fixes) {
                human::explain(&mut page, explanation, fixes, &project, invocation.options.detail());
            }
        }
    }
    print(&page.into_text())?;
    let is_trouble = |each: &Explanation| {
        Answer::of_explain(each) == Answer::Pending || simulation.subjects[each.subject].origin == Origin::Invalid
    };
    let status = invocation.status(&project, Status::failed_if(explanations.iter().any(is_trouble)));
    abandon((explanations, simulation, project));
    Ok(status)
}
