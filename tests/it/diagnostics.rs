//! What a person reads in the terminal, through the real binary.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use crate::repository::{Repository, assert_has, cases, deployment, nodes, shop};

#[test]
fn causes_from_bug_reports() {
    for path in cases("reports") {
        let case = path.file_stem().unwrap().to_str().unwrap();
        let repository = Repository::with(&[("case.yaml", &fs::read_to_string(&path).unwrap())]);
        insta::assert_snapshot!(case, repository.run("case.yaml --complete").out);
    }
}

#[test]
fn the_shop() {
    let repository = Repository::of_shop();
    let from_folder = repository.run("manifests --cluster cluster.yaml");
    assert_eq!(from_folder.code, 1);
    insta::assert_snapshot!("shop-manifests", from_folder.out);
    insta::assert_snapshot!("shop-dump", repository.pipe(&shop("nodes-and-pods.yaml"), "").out);
    insta::assert_snapshot!(
        "shop-short",
        repository.run("manifests --cluster cluster.yaml --format short").out
    );
    insta::assert_snapshot!("shop-without-nodes", repository.run("manifests").out);
    insta::assert_snapshot!(
        "shop-matrix",
        repository.run("matrix manifests --cluster cluster.yaml").out
    );
    insta::assert_snapshot!(
        "shop-explain",
        repository.run("explain manifests --cluster cluster.yaml --for api").out
    );
    let lose_each = "what-if cluster.yaml --lose-each topology.kubernetes.io/zone";
    insta::assert_snapshot!("shop-what-if", repository.run(lose_each).out);
}

#[test]
fn windows_line_ends_give_the_same_excerpts() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/reports");
    for case in
        ["04-notin-terms-are-ored", "25-volumes-in-two-zones", "29-placement-under-container"]
    {
        let text = fs::read_to_string(format!("{folder}/{case}.yaml")).unwrap();
        let [unix, windows] = [text.clone(), text.replace('\n', "\r\n")]
            .map(|text| Repository::with(&[]).pipe(&text, "").out);
        assert_eq!(unix, windows);
    }
}

#[test]
fn five_hundred_nodes_fit_on_a_screen() {
    let picky = deployment("web", 3, "nodeSelector: {disk: ssd}");
    let run = Repository::with(&[("web.yaml", &picky), ("nodes.yaml", &nodes(500))])
        .run("web.yaml --cluster nodes.yaml");
    assert_has(&run.out, "fits none of 500 nodes");
    assert!(run.out.lines().count() <= 24, "{}", run.out);
}

#[test]
fn a_taint_on_the_nodes_that_a_pod_asks_for_is_the_nearest_miss() {
    let cluster = nodes(6)
        .replace("zone: c}\n", "zone: c}\nspec: {taints: [{key: batch, effect: NoSchedule}]}\n");
    let batch = deployment("batch", 1, "nodeSelector: {topology.kubernetes.io/zone: c}");
    let run = Repository::with(&[("batch.yaml", &batch), ("nodes.yaml", &cluster)])
        .run("batch.yaml --cluster nodes.yaml");
    assert_has(&run.out, "n2, n5 (closest)");
}

#[test]
fn output_is_the_same_on_any_number_of_threads() {
    let apps = (0..40).map(|index| {
        deployment(&format!("app{index}"), 3, &crate::repository::asking_for_cpu("300m"))
    });
    let repository = Repository::with(&[
        ("apps.yaml", &apps.collect::<Vec<_>>().join("---\n")),
        ("nodes.yaml", &nodes(9)),
    ]);
    for command in ["check", "explain", "matrix", "what-if --lose-each kubernetes.io/hostname"] {
        let [one, five] = ["1", "5"].map(|threads| {
            let arguments = format!("{command} apps.yaml --cluster nodes.yaml --format json");
            repository.command("", &arguments).env("RAYON_NUM_THREADS", threads).run().json()
        });
        assert_eq!(one, five, "{command}");
    }
}

#[test]
fn a_pipe_gets_colour_only_on_request() {
    let repository = Repository::of_shop();
    let run = repository.run("cluster.yaml");
    assert_eq!((run.out.contains('\x1b'), run.err.as_str()), (false, ""));
    assert!(repository.run("cluster.yaml --color always").out.contains('\x1b'));
}

#[test]
fn control_characters_never_reach_the_output() {
    let cluster = nodes(1)
        .replace("name: n0", "name: \"n\\e[2J\\a0\"")
        .replace("zone: a", "zone: \"\\e]0;a\\x9b\"");
    let web = deployment("web", 1, "nodeSelector: {topology.kubernetes.io/zone: b}");
    let repository = Repository::with(&[("web.yaml", &web), ("nodes.yaml", &cluster)]);
    for command in [
        "check",
        "check --format short",
        "explain",
        "matrix",
        "what-if --lose-each topology.kubernetes.io/zone",
    ] {
        let run = repository.run(&format!("{command} web.yaml --cluster nodes.yaml"));
        assert!(!run.out.is_empty(), "{command}: {}", run.err);
        assert!(
            !(run.out + &run.err).chars().any(|each| each.is_control() && each != '\n'),
            "{command}"
        );
    }
}

#[test]
fn an_excerpt_from_a_dump_shows_no_env_value() {
    let block = "  containers:\n  - name: app\n    env:\n    - name: TOKEN\n      value: hunter2\n    resources: {requests: {cpu: '9'}}";
    let flow = "  containers: [{name: app, env: [{name: TOKEN, value: hunter2}], resources: {requests: {cpu: '9'}}}]";
    for containers in [block, flow] {
        let pod = format!(
            "apiVersion: v1\nkind: Pod\nmetadata: {{name: big, uid: u}}\nspec:\n{containers}\nstatus: {{phase: Pending}}\n"
        );
        let run = Repository::with(&[]).pipe(&(pod + &nodes(1)), "");
        assert_has(&run.out, "'9'");
        assert!(!run.out.contains("hunter2"), "{}", run.out);
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let repository = Repository::with(&[("all.yaml", &(deployment("web", 1, "") + &nodes(2000)))]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_schedlint"));
    command.args(["explain", "--format=json"]).arg(repository.path("all.yaml"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_preference_that_selects_nothing_is_a_note_beside_one_that_works() {
    let report_of = |apps: &[&str]| {
        let mut rule =
            "affinity:\n  podAntiAffinity:\n    preferredDuringSchedulingIgnoredDuringExecution:"
                .to_owned();
        for app in apps {
            rule += &format!(
                "\n    - {{weight: 5, podAffinityTerm: {{topologyKey: kubernetes.io/hostname, \
                 labelSelector: {{matchLabels: {{app: {app}}}}}}}}}"
            );
        }
        let repository = Repository::with(&[("web.yaml", &deployment("web", 2, &rule))]);
        repository.run("web.yaml --min-severity note").out
    };
    assert_has(&report_of(&["old", "web"]), "note[selector-matches-nothing]");
    assert_has(&report_of(&["old"]), "warning[selector-matches-nothing]");
}

#[test]
fn a_misspelt_system_priority_is_an_error_without_a_dump() {
    let rules_with = |class: &str| {
        let manifest = deployment("web", 1, &format!("priorityClassName: {class}"));
        Repository::with(&[("web.yaml", &manifest)]).run("web.yaml --format json").rules()
    };
    assert_eq!(rules_with("system-node-critcal"), ["pods-not-created"]);
    assert!(rules_with("system-node-critical").is_empty());
    assert!(rules_with("our-critical").is_empty());
}
