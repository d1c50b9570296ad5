//! Findings as diagnostics.

use std::collections::BTreeMap;

use gen_lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, Range, Uri,
};
use itertools::Itertools;

use super::documents::Documents;
use super::locations::{Locator, first_line, range};
use crate::report::{one_line, printable};
use crate::rules::{Category, Finding, Severity};
use crate::scheduler::Rejection;
use crate::session::config::InvalidConfig;
use crate::session::{CheckResult, Checked, SessionError};
use crate::source::{Sources, Span};

const MOST_RELATED: usize = 10;

pub type ByFile = BTreeMap<Uri, Vec<Diagnostic>>;

/// A finding of one environment.
struct Placed<'a> {
    finding: &'a Finding,
    environment: Option<&'a str>,
    locator: Locator<'a>,
    location: Location,
    lines: Vec<String>,
}

pub fn add_findings(all: &mut ByFile, result: &CheckResult, documents: &Documents) {
    let mut alike: BTreeMap<_, Vec<Placed<'_>>> = BTreeMap::new();
    for placed in result.checked.iter().flat_map(|checked| place_findings(checked, documents)) {
        let Location { uri, range } = placed.location.clone();
        let key = (uri, range.start, placed.finding.rule.id, placed.lines[0].clone());
        alike.entry(key).or_default().push(placed);
    }
    for group in alike.into_values() {
        let first = &group[0];
        let mut message = first.lines.iter().map(|line| printable(line)).join("\n");
        if result.checked.len() > 1 {
            let names = group.iter().filter_map(|placed| placed.environment).unique().join(", ");
            message = format!("[{}] {message}", printable(&names));
        }
        let mut diagnostic = Diagnostic {
            code: Some(first.finding.rule.id.to_owned().into()),
            related_information: Some(related(first)),
            ..diagnostic(first.location.range, first.finding.severity, message)
        };
        // It stands on every remote release until `fetch`, and must not pass for a typo.
        if first.finding.category == Category::Unchecked && first.finding.severity < Severity::Error
        {
            diagnostic.severity = Some(DiagnosticSeverity::Hint);
        }
        add(all, first.location.uri.clone(), diagnostic);
    }
}

/// Two workspaces may find the same in a file that they share.
fn add(all: &mut ByFile, uri: Uri, diagnostic: Diagnostic) {
    let known = all.entry(uri).or_default();
    if !known.contains(&diagnostic) {
        known.push(diagnostic);
    }
}

fn place_findings<'a>(checked: &'a Checked, documents: &'a Documents) -> Vec<Placed<'a>> {
    let locator = Locator { project: &checked.project, documents };
    let mut placed = Vec::new();
    for finding in &checked.findings {
        // One underline is enough for a refusal and its cause.
        let whole = finding.part_of.map(|index| &checked.findings[index]);
        if whole.is_some_and(|whole| whole.place() == finding.place()) {
            continue;
        }
        let mut lines = vec![one_line(finding)];
        lines.extend(finding.help.iter().map(|help| format!("help: {help}")));
        lines.extend(finding.caveat.iter().map(|caveat| format!("note: {caveat}")));
        let environment = checked.environment.as_deref();
        for location in places_of(finding).filter_map(|place| locator.underline(place)) {
            placed.push(Placed { finding, environment, locator, location, lines: lines.clone() });
        }
    }
    placed
}

/// A claim or a volume that no node can serve is what has to change, and mostly lies in another file.
fn places_of(finding: &Finding) -> impl Iterator<Item = Span> {
    let reasons = finding.unschedulable.iter().flat_map(|refusal| refusal.leading_reasons());
    let of_storage = reasons.filter(|reason| {
        matches!(reason.rejection, Rejection::Claim { .. } | Rejection::VolumeAffinity { .. })
    });
    [finding.place()].into_iter().chain(of_storage.filter_map(|reason| reason.evidence)).unique()
}

fn related(placed: &Placed<'_>) -> Vec<DiagnosticRelatedInformation> {
    let mut related = Vec::new();
    for mark in placed.finding.other_marks() {
        if related.len() < MOST_RELATED
            && let Some(location) = placed.locator.underline(mark.span)
        {
            let message = printable(&mark.text).to_string();
            related.push(DiagnosticRelatedInformation { location, message });
        }
    }
    related
}

/// Each open document says that it was not checked, or its silence would pass for a clean result.
pub fn add_failure<'a>(
    all: &mut ByFile,
    error: &SessionError,
    root: Option<Uri>,
    open: impl Iterator<Item = &'a Uri>,
) {
    let mut told = None;
    if let (SessionError::InvalidConfig(invalid), Some(config)) = (error, root) {
        add(all, config.clone(), of_config(invalid));
        told = Some(config);
    }
    let reason = error.to_string().lines().map(printable).join("\n");
    for uri in open.filter(|uri| Some(*uri) != told.as_ref()) {
        let message = format!("not checked: {reason}");
        add(all, uri.clone(), diagnostic(Range::default(), Severity::Warning, message));
    }
}

fn of_config(InvalidConfig { mistake, text }: &InvalidConfig) -> Diagnostic {
    let mut sources = Sources::default();
    sources.set_config(&text.name, text.text.clone());
    let help = mistake.help.iter().map(|help| format!("help: {help}"));
    let lines = [mistake.message.clone()].into_iter().chain(help);
    let message = lines.map(|line| printable(&line).to_string()).join("\n");
    diagnostic(range(&sources, first_line(&sources, mistake.span)), Severity::Error, message)
}

fn diagnostic(range: Range, severity: Severity, message: String) -> Diagnostic {
    let severity = match severity {
        Severity::Error => DiagnosticSeverity::Error,
        Severity::Warning => DiagnosticSeverity::Warning,
        Severity::Note => DiagnosticSeverity::Information,
    };
    Diagnostic {
        range,
        severity: Some(severity),
        source: Some("schedlint".into()),
        message: message.into(),
        code: None,
        code_description: None,
        tags: None,
        related_information: None,
        data: None,
    }
}
