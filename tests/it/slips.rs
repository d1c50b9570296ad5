//! Slips of the finger: each is reported wherever it is written, as the cause, with what was meant.

use regex::Regex;

use crate::repository::{Repository, assert_has, deployment, nodes};

const BLOCKS: [&str; 7] = [
    "nodeSelector: {example.com/a: b}",
    "tolerations: [{key: a, operator: Equal, value: b, effect: NoSchedule}]",
    "tolerations: [{operator: Exists}]",
    "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
     {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: NotIn, values: [b]}]}]}}}",
    "affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: \
     [{weight: 5, podAffinityTerm: {topologyKey: a, labelSelector: {matchLabels: {app: x}}}}]}}",
    "topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, \
     labelSelector: {matchLabels: {app: x}}}]",
    "resources: {requests: {memory: 1Gi}, limits: {memory: 2Gi}}",
];
const RELEASE: &str = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: x}\n\
    spec:\n  chart: {spec: {chart: x, sourceRef: {kind: HelmRepository, name: all}}}\n";

fn in_values(block: &str) -> String {
    format!("{RELEASE}  values: {{image: a, {block}}}\n")
}

fn in_list_of_values(block: &str) -> String {
    format!("{RELEASE}  values: {{pools: [{{image: a, {block}}}]}}\n")
}

fn in_unknown_kind(block: &str) -> String {
    let head = "apiVersion: example.com/v1\nkind: Farm\nmetadata: {name: x}";
    format!("{head}\nspec: {{pools: [{{image: a, {block}}}]}}\n")
}

fn in_known_operator(block: &str) -> String {
    let head = "apiVersion: monitoring.coreos.com/v1\nkind: Prometheus\nmetadata: {name: x}";
    format!("{head}\nspec: {{{block}}}\n")
}

fn rules_of(manifest: &str) -> Vec<String> {
    let mut rules = Repository::with(&[("a.yaml", manifest)]).run("a.yaml --format json").rules();
    rules.retain(|rule| rule != "unchecked");
    rules
}

/// The block with a letter lost from one of Kubernetes' words, or with one's capitals lost.
fn slips_of(block: &str) -> Vec<String> {
    let words = Regex::new("[a-zA-Z]{5,}").unwrap();
    let mut slips = Vec::new();
    for word in words.find_iter(block).filter(|word| word.as_str() != "example") {
        let (before, after) = (&block[..word.start()], &block[word.end()..]);
        let word = word.as_str();
        for at in (2..word.len() - 1).step_by(7) {
            slips.push(format!("{before}{}{}{after}", &word[..at], &word[at + 1..]));
        }
        slips.push(format!("{before}{}{after}", word.to_lowercase()));
    }
    slips.retain(|slip| slip != block);
    slips
}

#[test]
fn every_slip_in_a_key_or_a_choice_is_reported() {
    for place in [in_values, in_list_of_values, in_unknown_kind, in_known_operator] {
        for block in BLOCKS {
            assert_eq!(rules_of(&place(block)), [""; 0], "{}", place(block));
            for slip in slips_of(block) {
                assert!(!rules_of(&place(&slip)).is_empty(), "{}", place(&slip));
            }
        }
    }
}

#[test]
fn the_words_of_other_schemas_are_no_slips() {
    let blocks = [
        "podSelector: {example.com/a: b}",
        "nameSelector: {example.com/a: b}",
        "nodeSelectors: {example.com/a: b}",
        "NodeSelector: {example.com/a: b}",
        "x-tolerations: [{operator: Exists}]",
        "tolerations2: [{operator: Exists}]",
        "resource: {limits: {memory: 1Gi}}",
        "resources: {limits: {cpus: 2}}",
    ];
    for block in blocks {
        for place in [in_values, in_unknown_kind] {
            assert_eq!(rules_of(&place(block)), [""; 0], "{}", place(block));
        }
    }
    let own_field = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, \
        whenUnsatisfiable: ScheduleAnyway, labelSelector: {}, additionalLabelSelectors: OnShard}]";
    assert_eq!(rules_of(&in_known_operator(own_field)), [""; 0]);
}

#[test]
fn in_an_unknown_kind_an_amount_or_a_fields_name_gets_only_a_warning() {
    assert_eq!(
        rules_of(&in_unknown_kind("resources: {limits: {memory: 512MB}}")),
        ["unread-field"]
    );
    assert_eq!(rules_of(&in_unknown_kind("toleration: [{operator: Exists}]")), ["unread-field"]);
    let shared_gpu = "resources: {limits: {cpu: 1, example.com/gpu: 0.5}}";
    assert_eq!(rules_of(&in_unknown_kind(shared_gpu)), [""; 0]);
}

#[test]
fn a_slip_in_a_label_of_kubernetes_needs_no_nodes() {
    let selecting =
        |key: &str| rules_of(&deployment("a", 1, &format!("nodeSelector: {{{key}: a}}")));
    assert_eq!(selecting("topology.kubernetes.io/zon"), ["missing-label"]);
    assert_eq!(selecting("topology.kubernetes.io/zone"), [""; 0]);
    assert_eq!(selecting("topology.kubernetes.io/node"), [""; 0]);
}

fn asking(resources: &str) -> String {
    deployment("web", 1, &format!("containers: [{{name: a, image: a, resources: {resources}}}]"))
}

#[test]
fn a_forgotten_m_is_restored_and_no_other_amount_is_guessed() {
    let web = asking("{requests: {cpu: 500}, limits: {cpu: 1000}}");
    let repository = Repository::with(&[("web.yaml", &web), ("nodes.yaml", &nodes(2))]);
    let out = repository.run("web.yaml --cluster nodes.yaml").out;
    assert_has(&out, "fix: change cpu 500 to 500m and 1000 to 1000m");
    assert!(!out.contains("lower requests"), "{out}");
    repository.run("fix web.yaml --cluster nodes.yaml --unsafe");
    assert_has(&repository.read("web.yaml"), "{requests: {cpu: 500m}, limits: {cpu: 1000m}}");
}

#[test]
fn a_request_far_above_its_limit_has_the_wrong_unit() {
    let help =
        |resources: &str| Repository::with(&[("a.yaml", &asking(resources))]).run("a.yaml").out;
    assert_has(&help("{requests: {cpu: 100}, limits: {cpu: 200m}}"), "did you mean `100m`?");
    assert_has(
        &help("{requests: {memory: 512Gi}, limits: {memory: 1Gi}}"),
        "did you mean `512Mi`?",
    );
    assert_has(&help("{requests: {memory: 4Gi}, limits: {memory: 1Gi}}"), "lower the request");
}

#[test]
fn what_stops_only_a_node_that_is_further_off_is_not_the_cause() {
    let taint = "{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}";
    let control_plane = format!(
        "---\napiVersion: v1\nkind: Node\nmetadata: {{name: cp}}\nspec: {{taints: [{taint}]}}\n\
         status: {{allocatable: {{cpu: 4, pods: 9}}}}\n"
    );
    let spec = "nodeSelector: {disk: sdd}\n\
                tolerations: [{key: node-role.kubernetes.io/master, operator: Exists}]";
    let (web, nodes) = (deployment("web", 1, spec), nodes(2) + &control_plane);
    let repository = Repository::with(&[("web.yaml", &web), ("nodes.yaml", &nodes)]);
    let out = repository.run("web.yaml --cluster nodes.yaml").out;
    assert_has(&out, "warning[deprecated-label]");
    assert!(!out.contains("cause:"), "{out}");
}
