//! Charts, overlays, releases, environments, operators and `--base`, through the real binary.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::expectation::holds;
use crate::repository::{Repository, Run, assert_has, deployment, nodes};

#[test]
fn pull_requests_and_operators() {
    holds("gitops/expect.yaml");
}

#[test]
#[ignore = "needs helm, and kustomize or kubectl"]
fn findings_and_fixes_lead_to_the_sources() {
    holds("gitops/expect-rendered.yaml");
}

fn example() -> Repository {
    Repository::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/gitops"))
}

/// Runs with nothing on the PATH but these shell scripts.
fn run_with(repository: &Repository, programs: &[(&str, &str)], arguments: &str) -> Run {
    for (name, script) in programs {
        let name = format!(".bin/{name}");
        repository.write(&name, &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(repository.path(&name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut command = repository.process(arguments);
    command
        .env("PATH", repository.path(".bin"))
        .env("KUBECONFIG", "/home/user/config")
        .env("HELM_KUBETOKEN", "token");
    Run::of(&mut command)
}

#[test]
fn without_the_programs_nothing_passes_as_checked() {
    let named = run_with(&example(), &[], "charts/api --no-config");
    assert_eq!(named.code, 2);
    let found = run_with(&example(), &[], "charts apps/web --no-config");
    assert_eq!(found.code, 0);
    assert_has(&found.out, "helm is not on the PATH");
    assert_has(&found.out, "neither kustomize nor kubectl");
    assert_has(&found.out, "3 left unchecked");
    let configured = run_with(&example(), &[], "--no-stdin");
    assert_eq!(configured.code, 2);
    assert_has(
        &configured.err,
        "cannot render kustomization apps/web/overlays/dev: neither kustomize nor kubectl",
    );
}

#[test]
fn the_programs_get_a_copy_and_no_cluster() {
    let repository = example();
    repository.write(
        "charts/api/values.schema.json",
        r#"{"$ref": "https://example.invalid/schema.json"}"#,
    );
    let record = r#"echo "$0 $* config=$KUBECONFIG token=$HELM_KUBETOKEN" "$3"/*.json >> calls"#;
    run_with(&repository, &[("helm", record), ("kubectl", record)], "--no-stdin --env dev");
    let calls = repository.read("calls");
    assert_has(&calls, "helm template api ");
    assert_has(&calls, "kubectl kustomize ");
    for call in calls.lines() {
        assert_has(call, "config=/dev/null token= ");
        let has_forbidden =
            ["schema.json", "--enable", "--dependency-update", "--post-renderer", "charts/api"]
                .map(|part| call.contains(part));
        assert_eq!(has_forbidden, [false; 5], "{call}");
    }
}

#[test]
fn a_remote_base_stops_the_build_before_it_starts() {
    let repository = Repository::with(&[(
        "kustomization.yaml",
        "resources: ['https://user:token@example.invalid/base']",
    )]);
    let run = run_with(&repository, &[("kustomize", "echo ran > calls")], ".");
    assert_has(&run.out, "remote resource by URL");
    assert!(!repository.path("calls").exists() && !run.out.contains("token"));
}

#[test]
fn each_format_is_one_document_that_labels_the_environments() {
    let config = "cluster: [nodes.yaml]\nenvironments:\n  dev: {paths: [web.yaml]}\n  prod: {paths: [web.yaml], fail-on: never}\n";
    let web = deployment("web", 1, "nodeSelector: {disk: none}");
    let repository = Repository::with(&[
        (".schedlint.yaml", config),
        ("nodes.yaml", &nodes(1)),
        ("web.yaml", &web),
    ]);
    let run = |format: &str| repository.run(&format!("--min-severity error --format {format}"));
    assert_eq!((run("short").code, repository.run("--env prod").code), (1, 0));
    assert_has(&run("short").out, "[prod] Deployment default/web");
    assert_has(&run("github").out, "::[dev] Deployment default/web");

    let sarif = run("sarif").json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert_eq!(
        results.iter().map(|each| &each["properties"]["environment"]).collect::<Vec<_>>(),
        ["dev", "prod"]
    );
    assert_ne!(results[0]["partialFingerprints"], results[1]["partialFingerprints"]);

    let junit = run("junit").out;
    let document = roxmltree::Document::parse(&junit).unwrap();
    let suites = document.descendants().filter(|node| node.has_tag_name("testsuite"));
    let suites: Vec<_> = suites
        .map(|suite| ["name", "failures"].map(|name| suite.attribute(name).unwrap()))
        .collect();
    assert_eq!(suites, [["dev", "1"], ["prod", "0"]]);

    let quality = run("gitlab").json();
    assert_eq!(
        quality[0]["location"],
        serde_json::json!({"path": "web.yaml", "lines": {"begin": 10}})
    );
    assert_eq!(
        (&quality[0]["check_name"], &quality[0]["severity"]),
        (&"unschedulable".into(), &"critical".into())
    );
    assert_ne!(quality[0]["fingerprint"], quality[1]["fingerprint"]);
}

/// The examples that are several files, which the unit test of the rules cannot run.
fn assert_examples_hold(rule: &str) {
    let page = Repository::with(&[]).run(&format!("rules {rule}")).out;
    let examples: Vec<&str> =
        page.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let fires = examples.iter().map(|example| {
        let files: Vec<_> =
            example.split("# File: ").skip(1).map(|file| file.split_once('\n').unwrap()).collect();
        Repository::with(&files).run("--no-stdin --format json").rules().iter().any(|id| id == rule)
    });
    assert_eq!(fires.collect::<Vec<_>>(), [true, false], "{rule}");
}

#[test]
fn the_examples_of_unmatched_path_hold() {
    assert_examples_hold("unmatched-path");
}

#[test]
#[ignore = "needs helm, and kustomize or kubectl"]
fn the_examples_of_the_rules_on_charts_hold() {
    assert_examples_hold("template-error");
    assert_examples_hold("render-error");
    assert_examples_hold("unread-value");
}

#[test]
fn the_action_passes_its_inputs_as_arguments() {
    let web = |replicas| deployment("web", replicas, &crate::repository::asking_for_cpu("3"));
    let repository = Repository::with(&[
        (".schedlint.yaml", "cluster: [nodes.yaml]"),
        ("nodes.yaml", &nodes(3)),
        ("my apps/$(web).yaml", &web(2)),
    ]);
    repository.commit();
    repository.write("my apps/$(web).yaml", &web(4));
    let folder = Path::new(env!("CARGO_BIN_EXE_schedlint")).parent().unwrap();
    let mut action =
        assert_cmd::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.github/run-action"));
    action
        .current_dir(repository.path(""))
        .env_remove("GITHUB_WORKSPACE")
        .env_remove("CI_PROJECT_DIR");
    action.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
    action.env("GITHUB_STEP_SUMMARY", repository.path("summary.md"));
    let run = Run::of(
        action.env("SCHEDLINT_BASE", "HEAD").env("SCHEDLINT_PATHS", "my apps/$(web).yaml\n"),
    );
    assert_eq!(run.code, 1);
    assert_has(&run.out, "::error file=my apps/$(web).yaml,line=5,");
    assert_has(&repository.read("summary.md"), "## 1 error in 1 workload");
}

#[test]
fn operators_make_the_pods_that_their_source_says() {
    holds("upstream/expect-operators.yaml");
    holds("operators/expect.yaml");
}

#[test]
fn batch_resources_are_judged_or_named() {
    holds("operators/expect-batch.yaml");
}

#[test]
fn scheduling_fields_are_linted_in_unknown_kinds() {
    holds("operators/expect-unknown.yaml");
}

#[test]
fn the_source_that_bootstrapped_flux_is_this_repository_under_any_name() {
    let releases_with = |source: &str| {
        let sync = format!(
            "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n\
             metadata: {{name: {source}}}\nspec: {{url: 'ssh://git@example.com/ops/prod'}}\n---\n\
             apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
             metadata: {{name: apps}}\n\
             spec: {{path: ./apps, sourceRef: {{kind: GitRepository, name: {source}}}}}\n"
        );
        let repository = Repository::with(&[
            (".git/config", "[remote \"origin\"]\nurl = https://example.org/me/mirror\n"),
            ("sync.yaml", &sync),
            ("apps/web.yaml", &deployment("web", 1, "")),
        ]);
        repository.run(".").out
    };
    assert_has(&releases_with("flux-system"), "no problems found in 1 workload");
    assert_has(&releases_with("tenant"), "another repository");
}
