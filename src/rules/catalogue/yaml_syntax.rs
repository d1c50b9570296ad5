use super::prelude::*;
use crate::rules::RuleContext;

pub static RULE: Rule = Rule {
    id: "yaml-syntax",
    category: Category::Invalid,
    severity: Severity::Error,
    traits: Traits::USUAL,
    summary: "The file is not valid YAML or JSON, or a dump is cut off.",
    details: "
kubectl cannot read the document. The file's other documents, and the other files, are still
checked. Nothing is judged against a dump that is cut off. Templates and files that are not
Kubernetes are skipped instead.

A dumped object that does not parse, as after careless redaction, is left out with a warning, and
the rest is judged. Only a damaged Node or Pod stops placement.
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

fn check(context: &RuleContext<'_>) -> Vec<Finding> {
    let project = context.project;
    let mut findings = Vec::new();
    for fault in &project.faults {
        let finding = Finding::new(&RULE, fault.message.clone())
            .mark(fault.span, "here")
            .help(fault.help.clone().unwrap_or_default());
        findings.push(Finding { object: fault.span, is_quotable: fault.quotable, ..finding });
    }

    for object in project.damaged.iter().unique_by(|object| (object.span.file, &object.kind)) {
        // Services only sway the choice among nodes that fit.
        let severity = if object.kind == "Service" { Severity::Note } else { Severity::Warning };
        let message = format!("a {} in this dump does not parse, and was left out", object.kind);
        let finding = Finding::new(&RULE, message)
            .mark(object.span, "here")
            .help("dump that kind again, or mend the file")
            .with_detail(&object.kind);
        findings.push(Finding { object: object.span, is_quotable: false, severity, ..finding });
    }
    findings
}
