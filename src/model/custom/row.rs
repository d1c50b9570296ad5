//! Where a custom resource keeps what its pods are made of. `operators.yaml` holds the rows that
//! are built in.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::containers::Sizing;
use super::path::FieldPath;
use crate::model::spanned::Spanned;

/// What a row may say: its own settings, then the fields of a pod that may each have a path.
pub const ROW_KEYS: [&str; 32] = [
    "group",
    "kind",
    "template",
    "replicas",
    "times",
    "at-least",
    "at-most",
    "name",
    "when",
    "unless",
    "suspend",
    "container",
    "default-requests",
    "default-limits",
    "selector",
    "pod-labels",
    "owner",
    "labels",
    "nodeSelector",
    "affinity",
    "nodeAffinity",
    "podAffinity",
    "podAntiAffinity",
    "tolerations",
    "topologySpreadConstraints",
    "resources",
    "containers",
    "initContainers",
    "priorityClassName",
    "runtimeClassName",
    "schedulerName",
    "hostNetwork",
];

static BUILT_IN: LazyLock<Vec<CustomKind>> = LazyLock::new(|| {
    let mut rows: serde_yaml::Value =
        serde_yaml::from_str(include_str!("operators.yaml")).expect("it is valid YAML");
    rows.apply_merge().expect("it merges only maps");
    let rows: Vec<CustomKind> = serde_yaml::from_value(rows).expect("it holds only rows");
    rows.into_iter().map(|row| CustomKind { is_built_in: true, ..row }).collect()
});

/// One group of like pods or, through `[*]`, one for each item of a list. A kind may have several
/// rows.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct CustomKind {
    pub group: String,
    pub kind: String,
    /// Of a pod template, or of a bare pod spec.
    pub template: Paths,
    pub replicas: Paths,
    /// Multiplies the count.
    pub times: Paths,
    pub at_least: Paths,
    pub at_most: Paths,
    /// What the group is called: a path, or a word with no dot.
    pub name: Option<FieldPath>,
    /// The group exists only if this is set. By default, if its template or one of its fields is.
    pub when: Paths,
    /// The group does not exist if one of these holds.
    pub unless: Paths,
    pub suspend: Paths,
    /// The container that `resources` and `default-requests` are for.
    pub container: Option<String>,
    #[serde(flatten)]
    pub sizing: Sizing,
    pub sidecars: Vec<Sidecar>,
    /// Labels that the operator gives these pods and no others. `{name}`, `{group}` and any
    /// `{path}` are filled in.
    pub selector: BTreeMap<String, String>,
    /// Its other labels.
    pub pod_labels: BTreeMap<String, String>,
    /// Those that the resource may give another value.
    pub default_labels: BTreeMap<String, String>,
    /// Those that are `true` or `false`, as a condition holds.
    pub flag_labels: BTreeMap<String, Paths>,
    /// The name of the object through which the operator makes the pods.
    pub owner: Option<String>,
    pub operator: Option<KnownOperator>,
    /// What those rules read, so that validation knows these keys.
    pub settings: Paths,
    /// Its pods come and go as its work proceeds. So they hold no room against others, and a dumped
    /// resource is left to the pods that it has.
    pub is_batch: bool,
    /// By the pod's own names for them.
    #[serde(flatten)]
    pub fields: BTreeMap<String, Paths>,
    /// Where the configuration has each path. Empty for a row that is built in.
    #[serde(skip)]
    pub places: Vec<Spanned<String>>,
    /// It names every field by which the operator places pods. A user's row may name only some.
    #[serde(skip)]
    pub is_built_in: bool,
}

/// A further container that the operator adds.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Sidecar {
    pub name: String,
    pub when: Paths,
    #[serde(default)]
    pub resources: Paths,
    #[serde(flatten)]
    pub sizing: Sizing,
}

/// An operator that has rules of its own, which are in `operators.rs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum KnownOperator {
    ArgoWorkflow,
    CloudNativePg,
    Elasticsearch,
    JobSet,
    Knative,
    LeaderWorkerSetLeaders,
    LeaderWorkerSetWorkers,
    Prometheus,
    RabbitMq,
    Spark,
    StrimziKafka,
    StrimziNodePool,
    Volcano,
}

/// The first of these that is set counts. Where a count is wanted, a number stands for itself.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "OneOrMore")]
pub struct Paths(pub Vec<FieldPath>);

#[derive(Deserialize)]
#[serde(untagged)]
enum OneOrMore {
    One(FieldPath),
    More(Vec<FieldPath>),
}

impl From<OneOrMore> for Paths {
    fn from(written: OneOrMore) -> Paths {
        match written {
            OneOrMore::One(path) => Paths(vec![path]),
            OneOrMore::More(paths) => Paths(paths),
        }
    }
}

impl CustomKind {
    /// For a kind that keeps its template and its count where a Deployment does.
    pub fn like_deployment(group: &str, kind: &str) -> CustomKind {
        let [template, replicas] = ["spec.template", "spec.replicas"]
            .map(|path| Paths(FieldPath::try_from(path.to_owned()).into_iter().collect()));
        CustomKind {
            group: group.into(),
            kind: kind.into(),
            template,
            replicas,
            ..CustomKind::default()
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &FieldPath> {
        let settings = [
            &self.template,
            &self.replicas,
            &self.times,
            &self.at_least,
            &self.at_most,
            &self.when,
        ];
        settings.into_iter().chain(self.fields.values()).flat_map(|paths| &paths.0)
    }

    /// The keys that lead to its template and to its count, if that is all that it reads.
    pub fn plain_paths(&self) -> Option<(Vec<String>, Vec<String>)> {
        let template_and_count = if self.replicas.0.is_empty() { 1 } else { 2 };
        if self.paths().count() != template_and_count || !self.selector.is_empty() {
            return None;
        }

        let template = self.template.0.first()?.keys()?;
        let replicas = match self.replicas.0.first() {
            Some(path) => path.keys()?,
            None => Vec::new(),
        };
        Some((template, replicas))
    }
}

/// The user's rows for a kind take the place of ours.
pub fn rows_for<'a>(configured: &'a [CustomKind], group: &str, kind: &str) -> Vec<&'a CustomKind> {
    let among = |rows: &'a [CustomKind]| -> Vec<_> {
        rows.iter().filter(|row| row.kind == kind && row.group == group).collect()
    };
    let users_rows = among(configured);
    // Kubernetes' own groups are many in a dump, and need not wait for the table to be parsed.
    if users_rows.is_empty() && group.contains('.') { among(&BUILT_IN) } else { users_rows }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_rows_use_only_the_fields_that_users_may() {
        let fields = BUILT_IN.iter().flat_map(|row| row.fields.keys());
        let unknown: Vec<_> = fields.filter(|field| !ROW_KEYS.contains(&field.as_str())).collect();
        assert!(unknown.is_empty(), "{unknown:?}");
    }
}
