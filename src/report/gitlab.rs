//! The `gitlab` format: a Code Quality report, which GitLab shows on the merge request's changed lines.

use std::path::Path;

use serde_json::{Value, json};

use super::{CheckReport, ci};
use crate::rules::{Severity, digest};

pub fn check(reports: &[CheckReport<'_>], root: &Path) -> Value {
    let mut issues = Vec::new();
    for report in reports {
        for (finding, fingerprint) in report.findings.iter().zip(ci::fingerprints(report)) {
            let place = finding.place();
            let path = ci::repository_path(report.sources, place.file, root).unwrap_or_else(|| "stdin".into());
            let severity = match finding.severity {
                Severity::Error => "critical",
                Severity::Warning => "minor",
                Severity::Note => "info",
            };
            issues.push(json!({
                "description": ci::full_text(finding, report),
                "check_name": finding.rule.id,
                "fingerprint": digest(&fingerprint),
                "severity": severity,
                "location": {"path": path, "lines": {"begin": report.sources.locate(place).line}},
            }));
        }
    }
    issues.into()
}
