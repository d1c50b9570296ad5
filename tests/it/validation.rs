//! What a user reads when Kubernetes would refuse a manifest, or would quietly ignore part of it.

use serde_json::Value;

use crate::command::Schedlint;

const RULES: [&str; 8] = [
    "misplaced-field",
    "unknown-field",
    "wrong-type",
    "invalid-value",
    "node-anti-affinity",
    "required-during-execution",
    "duplicate-key",
    "affinity-annotation",
];

fn check(arguments: &[&str]) -> String {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");
    Schedlint::in_folder(fixtures).args(["check", "--color", "never"]).args(arguments).run().out
}

/// The terminal's findings under validation's rules, one file after another.
fn findings(files: &[&str]) -> String {
    let is_ours = |block: &&str| {
        RULES
            .iter()
            .any(|rule| block.lines().next().unwrap_or_default().contains(&format!("[{rule}]")))
    };
    let of_file = |file: &&str| {
        let output = check(&[&format!("{file}.yaml")]);
        let blocks: Vec<&str> = output.split("\n\n").filter(is_ours).collect();
        assert_eq!(blocks.len(), 1, "{output}");
        blocks[0].replace('\\', "/")
    };
    files.iter().map(of_file).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn misplaced_fields() {
    insta::assert_snapshot!(findings(&[
        "reports/29-placement-under-container",
        "validate/misplaced-topology-key-in-label-selector",
        "validate/node-selector-in-both",
        "validate/selector-bare",
        "validate/myth-taints-on-pod",
        "validate/myth-topology-key-in-node-affinity",
    ]));
}

#[test]
fn unknown_fields() {
    insta::assert_snapshot!(findings(&[
        "validate/misspelt-field-case",
        "validate/expression-value-singular",
        "validate/pod-spread-namespaces",
        "validate/myth-required-during-execution",
    ]));
}

#[test]
fn wrong_types() {
    insta::assert_snapshot!(findings(&[
        "validate/yaml-non-ascii-before-the-fault",
        "validate/weight-quoted",
        "validate/myth-node-selector-list-of-values",
        "validate/shape-preferred-pod-term-not-wrapped",
        "validate/shape-required-node-affinity-as-list",
    ]));
}

#[test]
fn invalid_values() {
    insta::assert_snapshot!(findings(&[
        "validate/operator-equal-in-affinity",
        "validate/quantity-gb",
        "validate/request-above-limit",
        "validate/toleration-kubectl-syntax-as-key",
        "validate/deployment-selector-misses-template",
        "validate/deployment-surge-and-unavailable-zero",
    ]));
}

#[test]
fn node_anti_affinity() {
    insta::assert_snapshot!(findings(&[
        "validate/myth-node-anti-affinity",
        "validate/anti-merged",
        "validate/anti-about-pods"
    ]));
}

#[test]
fn accepted_but_ignored() {
    insta::assert_snapshot!(findings(&[
        "reports/30-duplicate-node-selector-key",
        "validate/duplicate-no-dash",
        "validate/annotation-affinity",
    ]));
}

#[test]
fn a_file_is_invalid_exactly_when_the_api_server_refused_it() {
    let report: Value =
        serde_json::from_str(&check(&["--format", "json", "validate/*.yaml"])).unwrap();
    let invalid = report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["category"] == "invalid");
    let file_name = |finding: &Value| {
        finding["spans"][0]["file"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap().to_owned()
    };
    let mut reported: Vec<String> = invalid.map(file_name).collect();
    reported.sort();

    let mut refused = Vec::new();
    for path in glob::glob(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/validate/*.json"))
        .unwrap()
        .map(Result::unwrap)
    {
        let answer: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        if answer["accepted"] == false {
            refused.push(
                path.with_extension("yaml").file_name().unwrap().to_string_lossy().into_owned(),
            );
        }
    }
    refused.sort();
    assert!(!refused.is_empty());
    assert_eq!(reported, refused);
}

/// The rule, help and first fix of each finding about a custom resource with this spec.
fn of_resource(api_version: &str, kind: &str, spec: &str) -> Vec<String> {
    let text =
        format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: db}}\nspec:\n  {spec}");
    let report = Schedlint::new().args(["check", "-", "--format", "json"]).stdin(text).run().json();
    let findings = report["diagnostics"].as_array().unwrap().iter();
    findings.map(|finding| format!("{} {}", finding["rule"], finding["help"])).collect()
}

#[test]
fn a_slip_in_an_operators_own_keys_is_reported() {
    let postgres = ("postgresql.cnpg.io/v1", "Cluster");
    let pool = ("kafka.strimzi.io/v1", "KafkaNodePool");
    let elastic = ("elasticsearch.k8s.elastic.co/v1", "Elasticsearch");
    let rollout = ("argoproj.io/v1alpha1", "Rollout");
    let template = "template: {spec: {containers: [{name: app, image: app}]}}";
    let beside_template = format!("tolerations: [{{key: gpu}}]\n  {template}");
    let rows = [
        (postgres, "affinity: {podAntiAffinityType: requierd}", "invalid-value", "`required`?"),
        (postgres, "affinity: {nodeSelecter: {a: b}}", "unread-field", "mean `nodeSelector`?"),
        (postgres, "affinity: {topologykey: zone}", "unread-field", "mean `topologyKey`?"),
        (postgres, "nodeSelector: {a: b}", "unread-field", "under `spec.affinity`"),
        (postgres, "affinity: {podAffinity: {a: b}}", "unread-field", "`additionalPodAffinity`"),
        (pool, "template: {pod: {nodeSelector: {a: b}}}", "unread-field", "write a required rule"),
        (elastic, "nodeSets: [{name: a, podTempalte: {a: b}}]", "unread-field", "`podTemplate`?"),
        (rollout, &beside_template, "unread-field", "under `spec.template.spec`"),
    ];
    for ((api_version, kind), spec, rule, help) in rows {
        let found = of_resource(api_version, kind, spec);
        assert!(found.len() == 1 && found[0].contains(rule), "{spec}: {found:?}");
        assert!(found[0].contains(help), "{spec}: {found:?}");
    }
}

#[test]
fn an_operators_other_keys_and_empty_ones_are_not_questioned() {
    for spec in
        ["replica: {enabled: true}", "nodeSelector: {}", "affinity: {podAntiAffinityType: $A}"]
    {
        assert_eq!(of_resource("postgresql.cnpg.io/v1", "Cluster", spec), [""; 0], "{spec}");
    }
}

#[test]
fn a_slip_in_a_node_pools_taints_or_operators_is_an_error() {
    let of_pool = |fields: &str| {
        let spec = format!("limits: {{cpu: 9}}\n  template: {{spec: {{{fields}}}}}");
        of_resource("karpenter.sh/v1", "NodePool", &spec).join(" ")
    };
    assert!(of_pool("taints: [{key: a, effect: NoSchedul}]").contains("`NoSchedule`?"));
    assert!(of_pool("taint: [{key: a, effect: NoSchedule}]").contains("`taints`?"));
    assert!(of_pool("requirements: [{key: a, operator: in, values: [b]}]").contains("as `In`"));
    assert_eq!(of_pool("expireAfter: 1h, taints: [{key: a, effect: NoSchedule}]"), "");
}

#[test]
fn a_label_beside_an_empty_node_selector_has_lost_its_indent() {
    let beside_it = |line: &str| {
        let spec = format!("containers: [{{name: app, image: app}}]\n  nodeSelector:\n  {line}");
        of_resource("v1", "Pod", &spec).join(" ")
    };
    for label in ["kubernetes.io/arch: amd64", "disktype: ssd"] {
        assert!(beside_it(label).contains("under `spec.nodeSelector`"), "{}", beside_it(label));
    }
    for field in ["hostname: db", "serviceAccountName: db"] {
        assert_eq!(beside_it(field), "");
    }
}
