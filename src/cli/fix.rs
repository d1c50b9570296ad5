//! `schedlint fix`: applies checked fixes in memory until none is left, then writes each file once.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::args::{FixArgs, Format};
use super::invocation::Invocation;
use super::{Error, Status, check, print, tell};
use crate::edit;
use crate::explanation::text::count;
use crate::fix::Fixer;
use crate::project::{Project, Settings};
use crate::rules::{Analysis, Finding, Fix, Severity};
use crate::source::{Encoding, FileId, Sources, TextEdit};

/// Each pass makes at least one edit; only fixes that undo each other could use all of these.
const MOST_PASSES: usize = 500;

/// A file as it is on disk.
struct Original {
    path: PathBuf,
    encoding: Encoding,
    text: String,
}

#[derive(Default)]
struct Work {
    /// Of the files that have been edited, by name.
    originals: BTreeMap<String, Original>,
    /// One line for each fix.
    applied: Vec<String>,
}

pub fn run(invocation: &Invocation<'_>, args: &FixArgs) -> Result<Status, Error> {
    invocation.options.require_format("fix", &[Format::Human, Format::Short])?;
    let (mut settings, mut work) = (invocation.settings.clone(), Work::default());
    let (mut first_status, mut seen) = (None, FxHashSet::default());
    let remaining = loop {
        let project = Project::load(&settings)?;
        keep_pipes(&project, &mut settings);
        let simulation = project.stage().run();
        let analysis = Analysis::new(&settings, &project, &simulation);
        let mut findings = check::findings(invocation, &analysis)?;
        first_status.get_or_insert(invocation.fails_on(&findings));
        let is_fresh = seen.len() < MOST_PASSES && seen.insert(settings.request.replacements.clone());
        let chosen = if is_fresh { choose(&mut findings, &analysis, args.allow_unsafe) } else { Vec::new() };
        if chosen.is_empty() {
            Fixer::new(&analysis).attach_all(&mut findings);
            break findings;
        }
        work.apply(&chosen, &project.sources, &mut settings)?;
    };

    work.originals.retain(|name, original| settings.request.replacements[name] != original.text);
    if args.diff {
        let patches = work.originals.iter().map(|(name, own)| {
            edit::patch(&patch_name(name), &own.text, &settings.request.replacements[name], own.encoding)
        });
        print(&patches.collect::<Result<String, _>>().map_err(|error| Error::Usage(error.to_string()))?)?;
    } else {
        for (name, Original { path, encoding, text }) in &work.originals {
            let (before, after) = (encoding.encode(text), encoding.encode(&settings.request.replacements[name]));
            edit::write_atomically(path, &before, &after)
                .map_err(|cause| Error::Usage(format!("cannot write {name}: {cause}")))?;
        }
    }
    report(&work, &remaining, args)?;
    Ok(Status::failed_if(if args.diff { first_status == Some(true) } else { invocation.fails_on(&remaining) }))
}

/// A pipe can be read only once, so later passes get its text from memory.
fn keep_pipes(project: &Project, settings: &mut Settings) {
    let sources = &project.sources;
    let is_first_pass = settings.request.replacements.is_empty();
    for file in sources.files().filter(|&file| is_first_pass && sources.path(file).is_none()) {
        settings.request.replacements.insert(sources.name(file).into(), sources.whole_text(file));
    }
}

/// All the safe repairs that do not touch each other, or else the best other fix, which may change what the next needs.
fn choose(findings: &mut [Finding], analysis: &Analysis<'_>, allow_unsafe: bool) -> Vec<Fix> {
    let mut fixer = Fixer::thorough(analysis);
    let mut fixes_of = |finding: &mut Finding| {
        fixer.attach(finding);
        std::mem::take(&mut finding.fixes).into_iter().find(|fix| fix.is_applicable)
    };
    let repairable = findings.iter_mut().filter(|finding| finding.repair.as_ref().is_some_and(|repair| repair.is_safe));
    let safe = repairable.unique_by(|finding| finding.object).filter_map(&mut fixes_of).collect_vec();
    if !safe.is_empty() || !allow_unsafe {
        return safe;
    }
    findings.iter_mut().filter(|finding| finding.part_of.is_none()).find_map(fixes_of).into_iter().collect()
}

impl Work {
    fn apply(&mut self, fixes: &[Fix], sources: &Sources, settings: &mut Settings) -> Result<(), Error> {
        for fix in fixes {
            let place = fix
                .edits
                .first()
                .map(|edit| format!("{}:{}", sources.name(edit.span.file), sources.locate(edit.span).line));
            self.applied.push(format!("{}: {}. Checked: {}.", place.unwrap_or_default(), fix.title, fix.outcome));
        }
        let by_file: BTreeMap<FileId, Vec<TextEdit>> = fixes
            .iter()
            .flat_map(|fix| fix.edits.clone())
            .into_group_map_by(|edit| edit.span.file)
            .into_iter()
            .collect();
        for (file, edits) in by_file {
            let (name, text) = (sources.name(file).to_owned(), sources.whole_text(file));
            settings.request.replacements.insert(name.clone(), edit::apply(&text, &edits));
            if let Entry::Vacant(entry) = self.originals.entry(name.clone()) {
                let path = sources.path(file).ok_or_else(|| {
                    Error::Usage(format!("{name} is a pipe, which cannot be edited; name the files instead"))
                })?;
                if std::fs::read(path).is_ok_and(|bytes| bytes != sources.encoding(file).encode(&text)) {
                    return Err(Error::Usage(format!(
                        "cannot edit {name} without losing bytes: it is not valid UTF-8 or UTF-16"
                    )));
                }
                entry.insert(Original { path: path.into(), encoding: sources.encoding(file), text });
            }
        }
        Ok(())
    }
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
fn report(work: &Work, remaining: &[Finding], args: &FixArgs) -> Result<(), Error> {
    let left = remaining.iter().filter(|finding| finding.part_of.is_none());
    let errors = left.clone().filter(|finding| finding.severity == Severity::Error).count();
    let offered =
        left.clone().filter(|finding| !args.allow_unsafe && finding.fixes.iter().any(|fix| fix.is_applicable)).count();
    let mut lines = work.applied.clone();
    let done = match work.applied.len() {
        0 => "nothing to fix".into(),
        fixes => format!(
            "{} {} in {}",
            if args.diff { "would make" } else { "made" },
            count(fixes, "change"),
            count(work.originals.len(), "file")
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
