use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::prelude::*;
use crate::load::project::Project;
use crate::load::render::{self, RenderRecipe, Texts, ValueReach};
use crate::rules::RuleContext;
use crate::source::{FileId, Span};

pub static RULE: Rule = Rule {
    id: "unread-value",
    category: Category::Ineffective,
    severity: Severity::Warning,
    traits: Traits::USUAL,
    summary: "A scheduling value is set where the chart never reads it.",
    details: "
Helm accepts any key. This `nodeSelector`, `tolerations`, `affinity`, `topologySpreadConstraints` or
`resources` reaches no rendered object, so the pods are placed as if it were not there. The finding
names the paths that the chart does read, or says that an `if` in a template keeps the value out.
A misspelt key counts too, such as `nodeSelecter`, or `replicaCont` where the chart has `replicaCount`.
Quiet for a component that is switched off, for a value that an alias repeats, and when another chart
that shares the file reads the value, or is remote and so may.
",
    bad: Example::Files(&[CONFIG, CHART, TEMPLATE, ("prod.yaml", "nodeSelector: {disk: ssd}")]),
    good: Example::Files(&[
        CONFIG,
        CHART,
        TEMPLATE,
        ("prod.yaml", "server:\n  nodeSelector: {disk: ssd}"),
    ]),
    check: Check::Input(check),
};

const CONFIG: (&str, &str) = (".schedlint.yaml", "charts: [{path: web, values: [prod.yaml]}]");
const CHART: (&str, &str) = ("web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}");
const TEMPLATE: (&str, &str) = (
    "web/templates/web.yaml",
    "
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector: {{ toJson (.Values.server).nodeSelector }}
  containers: [{name: app, image: web:1}]
",
);

fn check(context: &RuleContext<'_>) -> Vec<Finding> {
    let project = context.project;
    if !project.is_first {
        return Vec::new();
    }
    let runner = &context.settings.render.runner;
    let settings = project.render_output.renderings.par_iter().flat_map_iter(|rendering| {
        let RenderRecipe::Helm(release) = &rendering.recipe else { return Vec::new() };
        let output = project.sources.whole_text(rendering.output);
        let settings = render::settings(release, &output, Texts::of(&project.sources), runner);
        settings.into_iter().map(|setting| (setting, &rendering.label)).collect()
    });
    let settings: Vec<_> = settings.collect();

    let (read, unread): (Vec<_>, Vec<_>) =
        settings.iter().partition(|(setting, _)| setting.reach == ValueReach::Harmless);
    let mut read_elsewhere = FxHashSet::default();
    for (setting, _) in read {
        let homes = written_in(setting.span, project).into_iter();
        read_elsewhere.extend(homes.map(|home| (home, &setting.path)));
    }
    let of_remote_charts = values_of_remote_charts(project);

    let mut findings = Vec::new();
    for (setting, chart) in unread.into_iter().unique_by(|(setting, _)| setting.span) {
        let span = setting.span;
        let is_for_another_chart = written_in(span, project).into_iter().any(|home| {
            read_elsewhere.contains(&(home, &setting.path)) || of_remote_charts.contains(&home.file)
        });
        if is_for_another_chart {
            continue;
        }

        let (fault, help) = match &setting.reach {
            ValueReach::Unread(paths) => ("never reads it", where_it_reads(paths)),
            _ => (
                "reads it only under a condition that is false",
                "look for an `if` or a `with` around it in the template that ends too late".into(),
            ),
        };
        let finding =
            Finding::new(&RULE, format!("{} does nothing: {chart} {fault}", setting.path))
                .with_detail(format!("{chart} {}", setting.path));
        findings
            .push(Finding { object: span, ..finding.mark(span, "reaches no object").help(help) });
    }
    findings
}

/// Each release gets its own copy of a templated values file, so the templates stand for the copy.
fn written_in(span: Span, project: &Project) -> Vec<Span> {
    match project.rendering(span.file).map(|rendering| &rendering.recipe) {
        Some(RenderRecipe::Generated(generated)) if !generated.templates.is_empty() => {
            generated.templates.iter().map(|&file| Span::new(file, 0, 0)).collect()
        }
        _ => vec![span],
    }
}

/// The values files of releases whose charts are not at hand, and so may read any of them.
fn values_of_remote_charts(project: &Project) -> FxHashSet<FileId> {
    let mut files = FxHashSet::default();
    for rendering in &project.render_output.renderings {
        let RenderRecipe::StandIn(stand_in) = &rendering.recipe else { continue };
        // What stands in for a dependency takes only the values under its name.
        if !stand_in.scope.is_empty() {
            continue;
        }
        files.extend(rendering.recipe.whole_files());
        for file in rendering.recipe.files() {
            if let Some(RenderRecipe::Generated(generated)) =
                project.rendering(file).map(|source| &source.recipe)
            {
                files.extend(&generated.templates);
            }
        }
    }
    files
}

fn where_it_reads(paths: &[String]) -> String {
    match paths.split_first() {
        None => "the chart reads no value of this name; patch its output instead".into(),
        Some((path, [])) => format!("the chart reads {path}"),
        Some((path, others)) => {
            format!("the chart reads {path}, and also {}", text::list(others, 3))
        }
    }
}
