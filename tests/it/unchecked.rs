//! Nothing that may create pods vanishes, and a cluster file that is of no use stops the run.

use std::fs;

use crate::repository::{Repository, assert_has, deployment, nodes, shop};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

const WORKER: &str = "apiVersion: example.com/v1\nkind: Worker\nmetadata: {name: w}\nspec: {containers: [{name: a, image: a}]}\n";

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// One slip of the hand or of a tool.
fn mutate(text: &str, how: u8, at: Index) -> Vec<u8> {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let line = at.index(lines.len());
    let retyped = |key: &str, values: &[&str]| {
        let old = text.lines().find(|line| line.starts_with(key)).unwrap_or(key);
        text.replacen(old, &format!("{key} {}", at.get(values)), 1).into_bytes()
    };
    match how {
        0 => _ = lines.remove(line),
        1 => lines[line].insert_str(0, "  "),
        2 => lines[line] = lines[line].trim_start().into(),
        3 => {
            lines[line] +=
                *at.get(&[" {{ x }}", " %{http_code}", ": {{", " {% if x %}", " <%= x %>"])
        }
        4 => {
            lines.insert(line, at.get(&["...", "---", "{{- end }}", "items: {}", "\t"]).to_string())
        }
        5 => {
            return retyped(
                "apiVersion:",
                &["v1", "app/v1", "apps", "batch/v1", "apps.k8s.io/v1", "a.example/v1", ""],
            );
        }
        6 => {
            return retyped("kind:", &["deployment", "Deploy", "Worker", "List", "{{ kind }}", ""]);
        }
        7 => lines.push("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}".into()),
        8 => lines.insert(0, "apiVersion: v1\nkind: Service\nmetadata: {name: s}".into()),
        9 => return text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        10 => return [&text.as_bytes()[..line], b"\xe9", &text.as_bytes()[line..]].concat(),
        11 => {
            lines = ["wrapper:".into()]
                .into_iter()
                .chain(lines.iter().map(|line| format!("  {line}")))
                .collect()
        }
        _ => lines.retain(|line| {
            !["selector:", "labels:", "matchLabels:"].iter().any(|key| line.contains(key))
        }),
    }
    (lines.join("\n") + "\n").into_bytes()
}

#[test]
fn a_damaged_workload_is_judged_or_invalid_or_named() {
    let workloads = ["api", "db", "inference", "logs", "web"].map(|name| {
        let file = shop(&format!("manifests/{name}.yaml"));
        file.split("---\n").find(|document| document.contains("containers:")).unwrap().to_owned()
    });
    let damage = || (0..13u8, any::<Index>());
    let files = prop::collection::vec((any::<Index>(), damage(), prop::option::of(damage())), 150);
    let config = Config {
        cases: 8,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&files.no_shrink(), |files| {
        let repository = Repository::with(&[]);
        for (number, (workload, first, second)) in files.iter().enumerate() {
            let mut bytes = mutate(&workloads[workload.index(workloads.len())], first.0, first.1);
            if let (Some((how, at)), Ok(text)) = (second, str::from_utf8(&bytes)) {
                bytes = mutate(text, *how, *at);
            }
            fs::write(repository.path(&format!("{number}.yaml")), bytes).unwrap();
        }
        let report = repository.run(". --format json").json();
        let invalid =
            items(&report["diagnostics"]).iter().filter(|each| each["category"] == "invalid");
        let accounted: Vec<&Value> =
            (items(&report["workloads"]).iter().chain(items(&report["unchecked"])))
                .chain(invalid.map(|each| &each["spans"][0]))
                .map(|each| &each["file"])
                .collect();
        for name in (0..files.len()).map(|number| format!("{number}.yaml")) {
            let text =
                String::from_utf8_lossy(&fs::read(repository.path(&name)).unwrap()).into_owned();
            assert!(accounted.contains(&&json!(name)), "this vanished:\n{text}");
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn every_command_names_what_it_left_out() {
    let invalid = deployment("bad", 1, "nodeSelector: {a: true}");
    let files = [
        ("m/web.yaml", &deployment("web", 1, "")),
        ("m/bad.yaml", &invalid),
        ("nodes.yaml", &nodes(2)),
    ];
    let repository = Repository::with(&files.map(|(name, text)| (name, text.as_str())));
    repository.write("m/worker.yaml", WORKER);
    for command in ["explain", "matrix", "what-if --lose n0"] {
        let arguments = format!("{command} m --cluster nodes.yaml");
        let run = repository.run(&format!("{arguments} --format json"));
        let named: Vec<_> =
            items(&run.json()["unchecked"]).iter().map(|each| each["subject"].clone()).collect();
        assert_eq!(named, ["Worker/default/w", "Deployment/default/bad"], "{command}");
        assert_has(&run.err, "warning[unchecked]: 2 objects");
        assert_eq!(repository.run(&format!("{arguments} --fail-on warning")).code, 1);
    }
    assert_has(&repository.run("fix m --diff").err, "Worker default/w");
}

#[test]
fn the_terminal_has_one_warning_and_foreign_files_stay_quiet() {
    let repository = Repository::with(&[
        ("a.yaml", WORKER),
        ("b.yaml", &WORKER.replace("name: w", "name: x")),
        ("lfs.yaml", "version https://git-lfs.github.com/spec/v1\noid sha256:4d\nsize 1\n"),
        (
            "half.yaml",
            &format!("{}---\n{}", deployment("web", 1, ""), deployment("t", 1, "{% if a %}")),
        ),
        ("values.yaml", "kind: Deployment\ncontainers: [{name: a, image: a}]\n"),
        ("compose.yaml", "services: {web: {image: a}}\n"),
        ("policy.yaml", &WORKER.replace("example.com", "kyverno.io")),
        (
            "vpa.yaml",
            "apiVersion: a.io/v1\nkind: Scaler\nmetadata: {name: s}\nspec: {ref: {apiVersion: apps/v1, kind: Deployment}}\n",
        ),
    ]);
    let report = repository.run(". --format json").json();
    let files: Vec<_> = items(&report["unchecked"]).iter().map(|each| &each["file"]).collect();
    assert_eq!(files, ["a.yaml", "b.yaml", "half.yaml", "lfs.yaml"]);
    assert_eq!(report["workloads"][0]["id"], "Deployment/default/web");
    let run = repository.run(".");
    assert_eq!((run.code, run.out.matches("warning[").count()), (0, 1));
    assert_has(&run.out, "Worker default/w (a.yaml:2), Worker default/x (b.yaml:2)");
}

#[test]
fn a_cluster_file_of_no_use_is_called_what_it_is() {
    let rows = [
        (
            "The connection to the server localhost:8080 was refused - did you specify the right host or port?\n",
            "error message",
        ),
        ("Error from server (Forbidden): nodes is forbidden\n", "error message"),
        ("error: You must be logged in to the server (Unauthorized)\n", "error message"),
        (r#"{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 403}"#, "Status"),
        (
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n",
            "only kinds that scheduling does not read",
        ),
        ("<html>Sign in</html>\n", "no Kubernetes objects"),
    ];
    let repository =
        Repository::with(&[("web.yaml", &deployment("web", 1, "")), ("empty/README.md", "")]);
    for (text, what) in rows {
        repository.write("cluster.yaml", text);
        let run = repository.run("web.yaml --cluster cluster.yaml");
        assert!(
            run.code == 2 && run.err.contains("cluster.yaml") && run.err.contains(what),
            "{text}: {}",
            run.err
        );
    }
    assert_eq!(repository.run("web.yaml --cluster empty").code, 2);

    // A cluster may well have no claims.
    repository.write("nodes.yaml", &nodes(2));
    repository.write("claims.yaml", "apiVersion: v1\nitems: []\nkind: List\n");
    assert_eq!(repository.run("web.yaml --cluster nodes.yaml --cluster claims.yaml").code, 0);
}

#[test]
fn the_configuration_is_decoded_as_manifests_are() {
    let repository = Repository::with(&[("web.yaml", &deployment("web", 1, ""))]);
    let utf16: Vec<u8> =
        "\u{feff}namespace: shop\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, b"# caf\xe9\nnamespace: shop\n".to_vec()] {
        fs::write(repository.path(".schedlint.yaml"), bytes).unwrap();
        assert_eq!(
            repository.run("web.yaml --format json").json()["workloads"][0]["id"],
            "Deployment/shop/web"
        );
    }
}

#[test]
fn a_shell_command_that_is_saved_as_yaml_is_a_script() {
    let command = format!("cat <<EOF | kubectl apply -f -\n{}EOF\n", deployment("probe", 1, ""));
    let repository =
        Repository::with(&[("web.yaml", &deployment("web", 1, "")), ("probe.yml", &command)]);
    let run = repository.run(". --verbose");
    assert_eq!(run.code, 0, "{}", run.out);
    assert_has(&run.out, "script that deploys");
}

#[test]
fn an_application_that_an_app_of_apps_deploys_is_named_once() {
    let application = |name: &str, source: &str, cluster: &str| {
        format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}\n\
             spec:\n  source: {source}\n  destination: {{name: {cluster}}}\n"
        )
    };
    let folder = "{repoURL: 'https://example.com/shop.git', path: apps}";
    let chart = "{repoURL: 'https://example.com/charts', chart: logs, targetRevision: 1.0.0}";
    let repository = Repository::with(&[
        ("root.yaml", &application("root", folder, "production")),
        ("apps/logs.yaml", &application("logs", chart, "staging")),
    ]);
    let report = repository.run(". --format json").json();
    let named = report["unchecked"].as_array().unwrap();
    assert_eq!(named.len(), 1, "{named:?}");
    assert_eq!(named[0]["file"], "apps/logs.yaml");
}

#[test]
fn a_helmfile_release_is_named_in_the_namespace_that_it_inherits() {
    let helmfile = "templates:\n  usual: &usual\n    namespace: shop\n    chart: remote/web\n    \
        version: {{ requiredEnv \"VERSION\" }}\nreleases:\n  - name: web\n    <<: *usual\n";
    let report = Repository::with(&[("helmfile.yaml", helmfile)]).run(". --format json").json();
    let named = report["unchecked"].as_array().unwrap();
    assert!(!named.is_empty());
    assert!(named.iter().all(|item| item["subject"] == "HelmfileRelease/shop/web"), "{named:?}");
}

#[test]
fn a_manifests_template_is_listed_as_skipped_and_a_helper_is_not() {
    let text = deployment("web", 1, "");
    let repository =
        Repository::with(&[("web.yaml", &text), ("db.yaml.tpl", &text), ("_all.tpl", &text)]);
    let out = repository.run(". --verbose").out;
    assert!(out.contains("db.yaml.tpl") && !out.contains("_all.tpl"), "{out}");
}
