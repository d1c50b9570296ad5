use serde_json::json;

use super::editor::{CONFIG, Editor, NODES, WEB, covered, end_of, in_pool, repository};
use crate::repository::{Repository, assert_has, deployment};

#[test]
fn a_typo_is_underlined_as_it_is_typed_with_the_nodes_side() {
    let mut editor = Editor::start(repository());
    editor.open(WEB);
    assert!(editor.codes(WEB).is_empty());

    editor.type_in(WEB, &in_pool("genral"));
    assert_eq!(editor.codes(WEB), ["unschedulable"]);
    let diagnostic = &editor.diagnostics(WEB)[0];
    assert_eq!(diagnostic["severity"], 1);
    assert_eq!(covered(&editor.texts[WEB], &diagnostic["range"]), "pool: genral");
    let related = &diagnostic["relatedInformation"][0]["location"];
    assert_eq!(related["uri"], editor.uri("nodes.yaml"));
    assert_has(covered(NODES, &related["range"]), "general");

    editor.type_in(WEB, &in_pool("general"));
    assert!(editor.codes(WEB).is_empty());
}

#[test]
fn positions_count_utf_16_in_both_directions() {
    for line_end in ["\n", "\r\n"] {
        let spec = "{containers: [{name: a, image: '🦀é'}], nodeSelector: {pool: general}}";
        let text = format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec: {spec}\n");
        let text = text.replace('\n', line_end);
        let name = "apps/né w.yaml";
        let mut editor = Editor::start(repository());
        editor.type_in(name, &text);

        let start = text.find("eral").unwrap();
        let range = json!({"start": end_of(&text[..start]), "end": end_of(&text[..start + 1])});
        editor.change(name, json!([{"range": range, "text": ""}]));
        let typed = text.replace("general", "genral");
        assert_eq!(covered(&typed, &editor.diagnostics(name)[0]["range"]), "pool: genral");
    }
}

#[test]
fn every_half_typed_text_is_answered() {
    let mut editor = Editor::start(repository());
    let whole = deployment("web", 1, "nodeSelector: {pool: 'génral'}\ntolerations:\n- key: [a]");
    let mut broken = 0;
    for (end, _) in whole.char_indices().skip(100) {
        editor.type_in(WEB, &whole[..end]);
        broken += editor.codes(WEB).iter().filter(|code| *code == "yaml-syntax").count();
        for method in ["textDocument/completion", "textDocument/hover"] {
            editor.ask_at(method, WEB, end_of(&whole[..end]));
        }
    }
    assert!(broken > 0);
    editor.type_in(WEB, &in_pool("general"));
    assert!(editor.codes(WEB).is_empty());
}

#[test]
fn closing_a_file_forgets_what_was_not_saved() {
    let mut editor = Editor::start(repository());
    editor.open(CONFIG);
    editor.type_in(WEB, &in_pool("genral"));
    assert_eq!(editor.codes(WEB), ["unschedulable"]);
    editor.close(WEB);
    editor.wait_for(WEB, &[]);
}

#[test]
fn the_configuration_counts_as_it_is_typed() {
    let mut editor = Editor::start(repository());
    editor.type_in(WEB, &in_pool("genral"));
    editor.type_in(CONFIG, "paths: [apps]\n");
    assert!(editor.codes(WEB).is_empty());

    editor.type_in(CONFIG, "paths: [apps]\nclustr: [nodes.yaml]\n");
    let mistake = &editor.diagnostics(CONFIG)[0];
    assert_eq!(covered(&editor.texts[CONFIG], &mistake["range"]), "clustr");
    assert_has(mistake["message"].as_str().unwrap(), "did you mean cluster?");
    assert_has(editor.diagnostics(WEB)[0]["message"].as_str().unwrap(), "not checked");

    editor.type_in(CONFIG, "paths: [apps]\ncluster: [nodes.yaml]\n");
    assert_eq!(editor.codes(WEB), ["unschedulable"]);
    assert!(editor.codes(CONFIG).is_empty());
}

#[test]
fn files_that_change_on_disk_are_followed() {
    let mut editor = Editor::start(Repository::with(&[(WEB, &in_pool("genral"))]));
    editor.open(WEB);
    assert!(editor.codes(WEB).is_empty());
    assert_eq!(editor.server_requests[0].method, "client/registerCapability");

    editor.repository.write("nodes.yaml", NODES);
    editor.repository.write(CONFIG, "cluster: [nodes.yaml]\n");
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    editor.wait_for(WEB, &["unschedulable"]);

    editor.repository.write("nodes.yaml", &NODES.replace("pool: general", "pool: genral"));
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    editor.wait_for(WEB, &[]);
}

#[test]
fn with_no_configuration_each_open_file_is_checked_and_other_yaml_is_left_alone() {
    let invalid = deployment("web", 1, "nodeSelector: [pool]");
    let others = [
        (".github/workflows/ci.yml", "on: push\njobs: {test: {runs-on: '${{ matrix.os }}'}}\n"),
        ("playbook.yaml", "- hosts: all\n  tasks:\n    - name: {{ item }}\n"),
        ("compose.yaml", "services:\n  web: [\n"),
        ("empty.yaml", ""),
    ];
    let repository = Repository::with(&others);
    repository.write(WEB, &invalid);
    repository.write("apps/closed.yaml", &invalid);
    let mut editor = Editor::start(repository);
    for (name, _) in others {
        editor.open(name);
        assert!(editor.diagnostics(name).is_empty(), "{:?}", editor.diagnostics(name));
    }
    editor.open(WEB);
    assert_eq!(editor.diagnostics(WEB)[0]["severity"], 1);
    assert!(editor.codes("apps/closed.yaml").is_empty());
}

#[test]
fn environments_that_find_the_same_share_an_underline() {
    let repository = repository();
    let config =
        "{cluster: [nodes.yaml], environments: {dev: {paths: [apps]}, qa: {paths: [apps]}}}";
    repository.write(CONFIG, config);
    let mut editor = Editor::start(repository);
    editor.type_in(WEB, &in_pool("genral"));
    assert_eq!(editor.codes(WEB), ["unschedulable"]);
    assert_has(editor.diagnostics(WEB)[0]["message"].as_str().unwrap(), "[dev, qa] Deployment");
}

#[test]
fn what_was_not_checked_is_only_a_hint() {
    let release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\n\
                   spec: {chart: {spec: {chart: a, sourceRef: {kind: HelmRepository, name: a}}}}\n";
    let mut editor = Editor::start(Repository::with(&[(WEB, release)]));
    editor.open(WEB);
    assert_eq!(editor.codes(WEB), ["unchecked"]);
    assert_eq!(editor.diagnostics(WEB)[0]["severity"], 4);
}

#[test]
fn a_misspelt_storage_class_is_underlined_in_its_claim() {
    let class = "---\napiVersion: storage.k8s.io/v1\nkind: StorageClass\n\
                 metadata: {name: standard, uid: a}\nprovisioner: example.com/disk\n";
    let claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\nspec: \
                 {storageClassName: standrd, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n";
    let mounting = "volumes: [{name: a, persistentVolumeClaim: {claimName: data}}]";
    let repository = repository();
    repository.write("nodes.yaml", &format!("{NODES}{class}"));
    repository.write(WEB, &deployment("web", 1, mounting));
    let mut editor = Editor::start(repository);
    editor.type_in("apps/claim.yaml", claim);
    let diagnostic = &editor.diagnostics("apps/claim.yaml")[0];
    assert_eq!(covered(claim, &diagnostic["range"]), "standrd");
    assert_has(diagnostic["message"].as_str().unwrap(), "did you mean standard?");
}

#[test]
fn a_misspelt_node_in_a_volumes_manifest_is_underlined_there_and_costs_no_data() {
    let node = "---\napiVersion: v1\nkind: Node\nstatus: {allocatable: {cpu: 4, pods: 9}}\n\
                metadata: {name: worker01, labels: {kubernetes.io/hostname: worker01}}\n";
    let storage = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\nspec: \
        {volumeName: disk, storageClassName: '', accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n\
        ---\napiVersion: v1\nkind: PersistentVolume\nmetadata: {name: disk}\nspec:\n  \
        capacity: {storage: 1Gi}\n  accessModes: [ReadWriteOnce]\n  local: {path: /data}\n  \
        nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: \
        [{key: kubernetes.io/hostname, operator: In, values: [worker1]}]}]}}\n";
    let mounting = "volumes: [{name: a, persistentVolumeClaim: {claimName: data}}]";
    let repository = repository();
    repository.write("nodes.yaml", node);
    repository.write(WEB, &deployment("web", 1, mounting));
    let mut editor = Editor::start(repository);
    editor.type_in("apps/storage.yaml", storage);
    let diagnostic = &editor.diagnostics("apps/storage.yaml")[0];
    assert_has(covered(storage, &diagnostic["range"]), "worker1");
    let message = diagnostic["message"].as_str().unwrap();
    assert!(
        message.contains("Did you mean worker01?") && !message.contains("deleting"),
        "{message}"
    );
}
