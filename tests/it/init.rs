//! `schedlint init`, and the flags that each command's help shows.
#![cfg(unix)]

use crate::command::Schedlint;
use crate::expectation::holds;
use crate::repository::{Repository, assert_has, deployment};

#[test]
fn plain_manifests_are_set_up() {
    holds("init/expect.yaml");
}

#[test]
#[ignore = "needs helm, and kustomize or kubectl"]
fn environments_follow_the_layout() {
    holds("init/expect-rendered.yaml");
}

#[test]
fn help_shows_the_flags_that_apply_and_all_are_still_taken() {
    let help = |command: &str| Schedlint::new().args([command, "--help"]).run().out;
    assert!(help("check").contains("What to report:\n      --base"));
    assert!(help("nodes").contains("--cluster") && !help("nodes").contains("--baseline"));
    assert!(help("check").contains("sarif") && !help("explain").contains("sarif"));
    assert!(!help("rules").contains("--cluster"));
    let run = Schedlint::new().args(["rules", "unschedulable", "--cluster", "x", "-v"]).run();
    assert!(run.out.contains("No node takes the pod"), "{}", run.err);
}

#[test]
fn a_hook_that_joins_others_is_printed_without_a_second_repos_key() {
    let hooks = "repos:\n  - {repo: local, hooks: []}\n";
    let repository = Repository::with(&[
        ("web.yaml", &deployment("web", 1, "")),
        (".pre-commit-config.yaml", hooks),
    ]);
    let out = repository.run("init").out;
    assert_has(&out, "- repo: local");
    assert!(!out.contains("repos:"), "{out}");
}

#[test]
fn the_table_counts_as_a_check_does_and_the_remote_releases_are_counted() {
    let release = |name: &str| {
        format!(
            "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: {name}}}\n\
             spec: {{chart: {{spec: {{chart: {name}, sourceRef: {{kind: HelmRepository, name: all}}}}}}}}\n"
        )
    };
    let repository = Repository::with(&[("a.yaml", &release("a")), ("b.yaml", &release("b"))]);
    let out = repository.run("init").out.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(&out, "the whole folder 0 2 0 1 no nodes");
    assert_has(&out, "charts and bases of 2 releases");
    assert_has(&repository.run("check --no-stdin").out, "1 warning in");
}
