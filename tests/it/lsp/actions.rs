use std::path::Path;

use super::editor::{CONFIG, Editor, NODES, WEB, covered, end_of, in_pool, repository};
use crate::repository::{Repository, assert_has};

#[test]
fn a_fix_edits_the_unsaved_text_and_nothing_is_written() {
    let mut editor = Editor::start(repository());
    let comment = "# not saved 🦀\n";
    editor.type_in(WEB, &format!("{comment}{}", in_pool("genral")));
    let action = editor.actions(WEB).remove(0);
    assert_has(action["title"].as_str().unwrap(), "Checked: the pod then fits on general-1");

    editor.apply(&action, WEB);
    assert_eq!(editor.texts[WEB], format!("{comment}{}", in_pool("general")));
    assert!(editor.codes(WEB).is_empty());
    assert_eq!(editor.repository.read(WEB), in_pool("general"));
}

#[test]
fn a_trade_off_says_its_cost_and_is_never_preferred() {
    let mut editor = Editor::start(repository());
    editor.type_in(WEB, &in_pool("elsewhere"));
    let actions = editor.actions(WEB);
    let is_trade_off = |title: &str| title.starts_with("trade-off: ");
    let action = actions.iter().find(|action| is_trade_off(action["title"].as_str().unwrap()));
    let action = action.unwrap_or_else(|| panic!("{actions:?}"));
    assert_has(action["title"].as_str().unwrap(), "The pod may then run on nodes without");
    assert_eq!(action["isPreferred"], false);
}

#[test]
fn a_file_that_sops_has_signed_gets_no_edit() {
    let mut editor = Editor::start(repository());
    let signature = "---\nsops:\n  mac: ENC[AES256_GCM,data:x]\n";
    editor.type_in(WEB, &format!("{}{signature}", in_pool("genral")));
    assert_eq!(editor.codes(WEB), ["unschedulable"]);
    assert!(editor.actions(WEB).is_empty());
}

#[test]
#[ignore = "needs helm"]
fn a_typo_in_a_values_file_is_underlined_and_fixed_there() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/gitops");
    let mut editor = Editor::start(Repository::copy_of(&example));
    let values = "envs/prod/api.yaml";
    let saved = editor.repository.read(values);
    editor.type_in(values, &saved.replace("general", "genral"));
    assert_eq!(
        covered(&editor.texts[values], &editor.diagnostics(values)[0]["range"]),
        "pool: genral"
    );

    let action = editor.actions(values).remove(0);
    editor.apply(&action, values);
    assert_eq!(editor.texts[values], saved);
    let hover = editor.ask_at("textDocument/hover", values, end_of(""));
    assert_has(hover["contents"]["value"].as_str().unwrap(), "[prod] Deployment shop/api fits on");
    assert!(!editor.repository.path("cache").exists());
}

#[test]
#[ignore = "needs kustomize or kubectl"]
fn a_typo_in_a_patch_is_underlined_and_fixed_there() {
    let patch = "overlay/patch.yaml";
    let patched = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n\
                   spec: {template: {spec: {nodeSelector: {pool: general}}}}\n";
    let overlay = "namePrefix: prod-\nresources: [../base]\npatches: [{path: patch.yaml}]\n";
    let mut editor = Editor::start(Repository::with(&[
        (CONFIG, "cluster: [nodes.yaml]\npaths: [overlay]\n"),
        ("nodes.yaml", NODES),
        ("base/kustomization.yaml", "resources: [web.yaml, api.yaml]\n"),
        ("base/web.yaml", &in_pool("gpu")),
        ("base/api.yaml", &in_pool("general").replace("web", "api")),
        ("overlay/kustomization.yaml", overlay),
        (patch, patched),
    ]));
    editor.type_in(patch, &patched.replace("general", "genral"));
    assert_eq!(
        covered(&editor.texts[patch], &editor.diagnostics(patch)[0]["range"]),
        "pool: genral"
    );

    let action = editor.actions(patch).remove(0);
    editor.apply(&action, patch);
    assert_eq!(editor.texts[patch], patched);
    let hover = editor.ask_at("textDocument/hover", patch, end_of("")).to_string();
    assert!(hover.contains("prod-web fits on 1 of 2") && !hover.contains("prod-api"), "{hover}");
}

#[test]
#[ignore = "needs helm"]
fn the_first_check_reads_the_cache_of_renders_and_adds_nothing_to_it() {
    use std::fs::{self, File};
    use std::time::UNIX_EPOCH;

    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/gitops");
    let repository = Repository::copy_of(&example);
    let cache = repository.path("cache");
    repository.command("", "check --no-stdin").env("SCHEDLINT_CACHE", &cache).run();
    let entries = || -> Vec<_> {
        fs::read_dir(cache.join("renders")).unwrap().map(|entry| entry.unwrap().path()).collect()
    };
    let stored = entries();
    for entry in &stored {
        File::open(entry).unwrap().set_modified(UNIX_EPOCH).unwrap();
    }

    let mut editor = Editor::start(repository);
    let values = "envs/prod/api.yaml";
    let saved = editor.repository.read(values);
    editor.type_in(values, &saved.replace("general", "genral"));
    assert!(!editor.diagnostics(values).is_empty());
    // To read an entry marks it as used.
    assert!(stored.iter().any(|entry| entry.metadata().unwrap().modified().unwrap() > UNIX_EPOCH));
    assert_eq!(entries().len(), stored.len());
}
