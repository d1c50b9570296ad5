//! `schedlint fix`: writes each edited file once, or prints a patch.

use itertools::Itertools;

use super::args::FixArgs;
use super::error::CliError;
use super::invocation::Invocation;
use crate::explanation::text::{count, shell_word};
use crate::report::printable;
use crate::rules::{Finding, Severity};
use crate::session::{FixPlan, Risk, Status};

pub fn run(invocation: Invocation<'_>, args: &FixArgs) -> Result<Status, CliError> {
    let session = invocation.open_session(&args.inputs.paths)?;
    invocation.require_format("fix")?;
    let risk = if args.allow_unsafe { Risk::Unsafe } else { Risk::Safe };
    let plan = session.fixes(risk)?;
    for checked in &plan.after {
        if let Some(name) = &checked.environment
            && plan.after.len() > 1
            && !checked.project.unchecked.is_empty()
        {
            invocation.console.tell(&format!("== environment {} ==", printable(name)));
        }
        invocation.warn_of(&checked.project.unchecked, &checked.project.sources);
    }
    if args.diff {
        print_patch(invocation, &plan, risk)?;
        return Ok(plan.status_before);
    }
    let mut remarks = Vec::new();
    for file in session.apply(&plan)? {
        let links = count(file.other_hard_links, "other hard link");
        remarks.push(format!("{} was split from {links}, where the old text stays", file.name));
    }
    invocation.console.print(&report(&plan, false, risk, remarks))?;
    Ok(plan.status_after)
}

fn print_patch(invocation: Invocation<'_>, plan: &FixPlan, risk: Risk) -> Result<(), CliError> {
    let patch = plan.patch(&**invocation.system);
    let patch = patch.map_err(|error| CliError::Usage(error.to_string()))?;
    // Standard output holds the patch and nothing else.
    invocation.console.print(&patch.text)?;
    let mut remarks = Vec::new();
    if let Some(folder) = &patch.folder {
        remarks.push(format!("to apply the patch: git -C {} apply < PATCH", shell_word(folder)));
    }
    invocation.console.tell(&report(plan, true, risk, remarks));
    Ok(())
}

fn report(plan: &FixPlan, is_diff: bool, risk: Risk, remarks: Vec<String>) -> String {
    let verb = if is_diff { "would make" } else { "made" };
    let mut lines = plan.applied.iter().chain(&plan.remarks).cloned().chain(remarks).collect_vec();
    let done = match plan.applied.len() {
        0 => "nothing to fix".into(),
        fixes => {
            format!("{verb} {} in {}", count(fixes, "change"), count(plan.files.len(), "file"))
        }
    };
    let findings = plan.after.iter().flat_map(|checked| &checked.findings);
    let left = findings.filter(|finding| finding.part_of.is_none()).collect_vec();
    let errors = left.iter().filter(|finding| finding.severity == Severity::Error).count();
    let others = count(left.len() - errors, "other finding");
    let remain = if is_diff { "would remain" } else { "remain" };
    lines.push(format!("{done}; {} and {others} {remain}", count(errors, "error")));
    let offered = left.iter().filter(|finding| has_unsafe_fix(finding)).count();
    if risk == Risk::Safe && offered > 0 {
        lines.push(format!("--unsafe would fix {offered} of them, changing where or how pods run"));
    }
    lines.iter().map(|line| format!("{}\n", printable(line))).collect()
}

fn has_unsafe_fix(finding: &Finding) -> bool {
    finding.fixes.iter().any(|fix| fix.is_applicable && !fix.is_safe)
}
