//! `collect` with a script in kubectl's place. `real_cluster` has the real one.
#![cfg(unix)]

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::command::Schedlint;
use crate::repository::{Run, cases, shop};

const STAND_IN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/live-cluster/bin");

/// The stand-in serves `dump` as if it were the nodes.
fn with_stand_in(dump: &str, arguments: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("dump.json"), dump).unwrap();
    Schedlint::in_folder(folder.path()).env("PATH", STAND_IN).args(arguments).run()
}

/// `None` unless the file holds only dumped objects.
fn as_one_list(path: &Path) -> Option<String> {
    let text = fs::read_to_string(path).unwrap();
    let mut items = Vec::new();
    for document in serde_yaml::Deserializer::from_str(&text) {
        let object = Value::deserialize(document).ok()?;
        items.extend(object["items"].as_array().cloned().unwrap_or(vec![object]));
    }
    let is_dumped = |item: &Value| item["kind"] == "Event" || item["metadata"]["uid"].is_string();
    if items.is_empty() || !items.iter().all(is_dumped) {
        return None;
    }
    Some(format!("{:#}\n", json!({"apiVersion": "v1", "kind": "List", "items": items})))
}

fn diagnosis(run: &Run) -> Vec<String> {
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{}", run.err));
    let findings = report["diagnostics"].as_array().unwrap().iter();
    let words = |found: &Value| json!([found["rule"], found["severity"], found["message"]]);
    let mut lines: Vec<String> = findings.map(|found| words(found).to_string()).collect();
    lines.sort();
    lines
}

#[test]
fn what_collect_prints_is_diagnosed_as_the_cluster_is() {
    let paths = [cases("diagnosis"), cases("incidents")].concat();
    let dumps: Vec<_> = paths.iter().filter_map(|path| Some((path, as_one_list(path)?))).collect();
    assert!(dumps.len() > 20, "only {} dumps", dumps.len());
    let differences = dumps.par_iter().filter_map(|(path, dump)| {
        let live = diagnosis(&with_stand_in(dump, &["--live", "--format", "json"]));
        let collected = with_stand_in(dump, &["collect"]).out;
        let later = Schedlint::new().args(["-", "--format", "json"]).stdin(collected).run();
        let later = diagnosis(&later);
        if later == live { None } else { Some(format!("{}:\n{live:?}\n{later:?}", path.display())) }
    });
    let differences: Vec<String> = differences.collect();
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}

#[test]
fn what_collect_prints_keeps_the_fields_of_newer_releases() {
    let manifests = [
        "upstream/declared-features/m.yaml",
        "upstream/newest-device-class/m.yaml",
        "upstream/partitioned-device/m.yaml",
        "upstream/pod-level-resize/m.yaml",
        "versions/binding/app.yaml",
    ];
    for manifest in manifests {
        let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(manifest);
        let dump = as_one_list(&manifest.with_file_name("cluster.yaml")).unwrap();
        let collected = with_stand_in(&dump, &["collect"]).out;
        let arguments = [manifest.to_str().unwrap(), "--cluster", "-", "--format", "json"];
        let against = |cluster| diagnosis(&Schedlint::new().args(arguments).stdin(cluster).run());
        assert_eq!(against(collected), against(dump), "{}", manifest.display());
    }
}

#[test]
fn without_kubectl_the_job_is_not_done() {
    let empty = tempfile::tempdir().unwrap();
    let run = Schedlint::new().env("PATH", empty.path()).args(["--live"]).run();
    assert_eq!(run.code, 2);
    assert!(run.err.contains("kubectl is not on the PATH"), "{}", run.err);
}

#[test]
fn output_that_is_no_json_is_an_error() {
    let run = with_stand_in("Please log in\n", &["collect"]);
    assert_eq!((run.code, run.out.as_str()), (2, ""));
    assert!(run.err.contains("did not print JSON for nodes"), "{}", run.err);
}

#[test]
fn a_context_alone_reads_no_cluster() {
    let run = with_stand_in("", &["--context", "prod"]);
    assert_eq!(run.code, 2);
    assert!(run.err.contains("--context needs --live"), "{}", run.err);
}

#[test]
fn a_pods_name_in_place_of_a_file_leads_to_explain() {
    let run = with_stand_in(&shop("cluster.json"), &["--live", "web"]);
    assert_eq!(run.code, 2);
    assert!(run.err.contains("schedlint explain --live --for web"), "{}", run.err);
}

#[test]
fn no_reason_cites_a_line_of_the_live_dump() {
    let run = with_stand_in(&shop("cluster.json"), &["--live"]);
    assert!(run.out.contains("is not tolerated") && !run.out.contains("(<live>"), "{}", run.out);
}
