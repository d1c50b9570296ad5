//! `schedlint fix`: writes each edited file once, or prints a patch.

use itertools::Itertools;

use super::args::{FixArgs, Format};
use super::invocation::Invocation;
use super::output::{Error, Status, print, tell};
use crate::driver::{self, EditedFile, Plan, Risk};
use crate::edit;
use crate::explanation::text::count;
use crate::rules::Severity;
use crate::source::Files;

pub fn run(invocation: &Invocation<'_>, args: &FixArgs) -> Result<Status, Error> {
    invocation.options.require_format("fix", &[Format::Human, Format::Short])?;
    let risk = if args.allow_unsafe { Risk::Unsafe } else { Risk::Safe };
    let plan = driver::plan_fixes(&invocation.settings, &Files::default(), risk)?;
    if args.diff {
        let patches = plan
            .files
            .iter()
            .map(|(name, file)| edit::patch(&patch_name(name), &file.before, &file.after, file.encoding));
        print(&patches.collect::<Result<String, _>>().map_err(|error| Error::Usage(error.to_string()))?)?;
    } else {
        for (name, EditedFile { path, encoding, before, after }) in &plan.files {
            edit::write_atomically(path, &encoding.encode(before), &encoding.encode(after))
                .map_err(|cause| Error::Usage(format!("cannot write {name}: {cause}")))?;
        }
    }
    report(&plan, args)?;
    Ok(Status::failed_if(if args.diff { plan.failed_before } else { invocation.settings.fails_on(&plan.remaining) }))
}

/// `git apply` wants a path below the working folder, and will not write through a link.
fn patch_name(name: &str) -> String {
    let here = std::env::current_dir().and_then(std::fs::canonicalize).ok();
    let real = std::fs::canonicalize(name).ok();
    let relative = real.as_deref().zip(here).and_then(|(real, here)| real.strip_prefix(here).ok());
    relative
        .map_or(name.trim_start_matches('/').into(), |path| path.iter().map(|part| part.to_string_lossy()).join("/"))
}

/// With `--diff`, standard output holds the patch and nothing else.
fn report(plan: &Plan, args: &FixArgs) -> Result<(), Error> {
    let left = plan.remaining.iter().filter(|finding| finding.part_of.is_none());
    let errors = left.clone().filter(|finding| finding.severity == Severity::Error).count();
    let offered =
        left.clone().filter(|finding| !args.allow_unsafe && finding.fixes.iter().any(|fix| fix.is_applicable)).count();
    let mut lines = plan.applied.clone();
    let done = match plan.applied.len() {
        0 => "nothing to fix".into(),
        fixes => format!(
            "{} {} in {}",
            if args.diff { "would make" } else { "made" },
            count(fixes, "change"),
            count(plan.files.len(), "file")
        ),
    };
    lines.push(format!(
        "{done}; {} and {} remain",
        count(errors, "error"),
        count(left.count() - errors, "other finding")
    ));
    lines
        .extend((offered > 0).then(|| format!("--unsafe would fix {offered} of them, changing where or how pods run")));
    let text = lines.iter().map(|line| format!("{}\n", crate::report::printable(line))).join("");
    if args.diff {
        tell(&text);
        return Ok(());
    }
    print(&text)
}
