//! What `init` wrote, what that covers, and what to do next.

use crate::explanation::text::{count, list, shell_word};
use crate::report::page::{BOLD, Cell, DIM, GOOD, PLAIN, Page};
use crate::report::summary::Summary;
use crate::rules::Severity;
use crate::session::Checked;
use crate::session::init::{NextStep, Setup};

const HOOK: [&str; 10] = [
    "repos:",
    "  - repo: local",
    "    hooks:",
    "      - id: schedlint",
    "        name: schedlint",
    "        language: system",
    "        entry: schedlint check --no-stdin --quiet",
    "        pass_filenames: false",
    "        always_run: true",
    "        verbose: true",
];

pub fn init(page: &mut Page, setup: &Setup) {
    page.paragraph(GOOD, &format!("Wrote {}. `schedlint` now checks:", setup.file));
    let heading = ["ENVIRONMENT", "WORKLOADS", "UNCHECKED", "ERRORS", "WARNINGS", "AGAINST"];
    let rows: Vec<_> = setup.checked.iter().map(row).collect();
    page.grid(&heading.map(String::from), &rows);
    if !setup.left_out.is_empty() {
        let text = format!(
            "the layout suggests more environments ({}), but what they deploy does not all render \
             from here. Their files are checked all the same.",
            list(&setup.left_out, 5)
        );
        page.labelled(DIM, "note", &text);
    }

    page.blank();
    page.labelled(BOLD, "next", &format!("Run `schedlint`, and commit {}.", setup.file));
    for step in &setup.next_steps {
        let (advice, lines) = describe(step);
        page.labelled(BOLD, "next", &advice);
        for line in lines {
            page.command(10, &line);
        }
    }
}

fn row(checked: &Checked) -> Vec<Cell> {
    let summary = Summary::new(checked, Severity::Warning);
    let inventory = &checked.project.admission.inventory;
    let against = match (inventory.nodes.len(), inventory.has_pools()) {
        (0, false) => "no nodes".into(),
        (0, true) => "its pools".into(),
        (nodes, _) => count(nodes, "node"),
    };
    let figures = [summary.workloads, summary.unchecked, summary.errors, summary.warnings];
    let mut texts = vec![checked.environment.clone().unwrap_or("the whole folder".into())];
    texts.extend(figures.map(|figure| figure.to_string()));
    texts.push(against);
    texts.into_iter().map(|text| (PLAIN, text)).collect()
}

/// What to do, and the lines to type or paste.
fn describe(step: &NextStep) -> (String, Vec<String>) {
    let ci_command;
    let (advice, lines) = match *step {

        NextStep::Snapshot { has_terraform, has_several_clusters } => {
            let mut lines = vec![if has_several_clusters {
"schedlint snapshot --live --context NAME > NAME-snapshot.yaml   # for each"
} else {
"schedlint snapshot --live > cluster-snapshot.yaml"
}];
            if has_terraform {
                lines.push("terraform show -json | schedlint snapshot > cluster-snapshot.yaml   # or this");
            }
            let advice = "To check that the pods fit, save the cluster, and name the file under \
                          `cluster`. A snapshot holds no env values, commands or Secrets. To accept \
                          what it then finds, pass --write-baseline FILE.";
            (advice.into(), lines)
        }
        NextStep::Fetch(releases) => (
            format!(
                "Bring the remote charts and bases of {}. Until then, their pods are not \
                 checked, and their values get only warnings:",
                count(releases, "release")
            ),
            vec!["schedlint fetch"],
        ),
        NextStep::Baseline(errors) => (
            format!(
                "Mend the {}, or accept today's findings and name the file under `baseline`:",
                count(errors, "error")
            ),
            vec!["schedlint --write-baseline .schedlint-baseline.json"],
        ),
        // A second `repos` key would replace the first, and switch those hooks off in silence.
        NextStep::Hook { has_other_hooks: true } => (
            "To stop bad commits, add this entry under `repos` in .pre-commit-config.yaml, indented \
             like the others, and run `pre-commit install`:"
                .into(),
            HOOK[1..].into(),
        ),
        NextStep::Hook { has_other_hooks: false } => (
            "To stop bad commits, put this in .pre-commit-config.yaml and run `pre-commit install`:"
                .into(),
            HOOK.into(),
        ),
        NextStep::Ci(ref branch) => {
            ci_command = format!("schedlint --no-stdin --base {}", shell_word(branch));
            ("In CI, report only what a pull request breaks:".into(), vec![ci_command.as_str()])
        }
    };
    (advice, lines.into_iter().map(String::from).collect())
}
