use super::prelude::*;
use crate::rules::Analysis;

pub static RULE: Rule = Rule {
    id: "yaml-syntax",
    category: Category::Invalid,
    severity: Severity::Error,
    summary: "The file is not valid YAML or JSON, or a dump is cut off.",
    details: "
kubectl cannot read the document. The file's other documents, and the other files, are still checked. Nothing is
judged against a dump that is cut off. Templates and files that are not Kubernetes are skipped instead.
",
    bad: Example::Manifest(
        "
apiVersion: v1
kind: Pod
metadata: {name: web
spec:
  containers: [{name: app, image: web:1}]
",
    ),
    good: Example::Manifest(
        "
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers: [{name: app, image: web:1}]
",
    ),
    check: Check::Input(check),
};

fn check(analysis: &Analysis<'_>) -> Vec<Finding> {
    let findings = analysis.project.faults.iter().map(|fault| {
        let finding =
            Finding::new(&RULE, &fault.message).mark(fault.span, "here").help(fault.help.clone().unwrap_or_default());
        Finding { object: fault.span, is_quotable: fault.quotable, ..finding }
    });
    findings.collect()
}
