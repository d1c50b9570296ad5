//! Runs every rule's documented examples.

use super::RULES;
use crate::admission::OptionalPlugins;
use crate::input::Request;
use crate::model::Reader;
use crate::project::{Project, Settings};
use crate::rules::{self, Analysis, Category, EXAMPLE_CLUSTER, Example, Finding};
use crate::simulation::simulate;
use crate::source::Files;
use crate::suppression;

fn manifest(example: Example) -> String {
    let (replicas, fields) = match example {
        Example::Manifest(text) => return text.into(),
        Example::PodSpec(replicas, fields) => (replicas, fields),
    };
    let containers = if fields.contains("containers:") { "" } else { "containers: [{name: app, image: web:1}]" };
    let spec: String = fields.lines().chain([containers]).map(|line| format!("      {line}\n")).collect();
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web}}\nspec:\n  replicas: {replicas}\n  \
         selector: {{matchLabels: {{app: web}}}}\n  template:\n    metadata: {{labels: {{app: web}}}}\n    spec:\n{spec}"
    )
}

fn findings(example: Example) -> Vec<Finding> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        vec![path.display().to_string()]
    };
    let settings = Settings {
        request: Request {
            inputs: write("example.yaml", &manifest(example)),
            cluster: write("nodes.yaml", EXAMPLE_CLUSTER),
            ..Request::default()
        },
        reader: Reader { default_namespace: "default".into(), custom_kinds: Vec::new() },
        is_complete: false,
        plugins: OptionalPlugins::default(),
        pools: Vec::new(),
        narrow_threshold: 2,
        config: None,
        is_cluster_configured: false,
    };
    let project = Project::load(&settings, &Files::default()).unwrap();
    let simulation = simulate(project.stage());
    let analysis = Analysis::new(&settings, &project, &simulation);
    let mut findings = rules::check(&analysis);
    suppression::apply(&suppression::Policy::default(), &analysis, &mut findings);
    findings
}

#[test]
fn each_bad_example_fires_and_each_good_one_is_quiet() {
    for rule in RULES {
        let bad = findings(rule.bad);
        let fired = bad.iter().find(|finding| finding.rule.id == rule.id);
        let fired = fired.unwrap_or_else(|| panic!("{} is quiet on its bad example, which gives {bad:#?}", rule.id));
        assert_eq!((fired.category, fired.severity), (rule.category, rule.severity), "{}", rule.id);
        assert!(fired.place().is_written(), "{} points nowhere", rule.id);

        let wrong = findings(rule.good)
            .into_iter()
            .find(|finding| finding.rule.id == rule.id || finding.category == Category::Invalid);
        assert!(wrong.is_none(), "the good example of {} gives {wrong:#?}", rule.id);
    }
}
