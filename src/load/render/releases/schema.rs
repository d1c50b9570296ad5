//! Holds a release to the closed lists in `schema.yaml` and `unfollowed.yaml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::load::render::yaml_file::FileValue;
use crate::yaml::syntax::ValueKind;

/// By kind.
static SPECS: LazyLock<BTreeMap<String, Field>> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("schema.yaml")).expect("the table is valid YAML")
});
static UNFOLLOWED: LazyLock<Vec<UnfollowedKind>> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("unfollowed.yaml")).expect("the table is valid YAML")
});

#[derive(Deserialize)]
pub struct UnfollowedKind {
    pub group: String,
    pub kind: String,
    pub why: String,
    pub advice: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Field {
    Whole(Treatment),
    Parts(BTreeMap<String, Field>),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Treatment {
    Applied,
    Inert,
    Updates,
    Doubtful,
}

/// The dotted paths of the fields that a release sets and that are not followed.
#[derive(Debug, Default, PartialEq)]
pub struct UnfollowedFields {
    pub doubtful: Vec<String>,
    /// They matter only where the cluster has the object already.
    pub of_updates: Vec<String>,
}

pub fn unfollowed_kinds() -> &'static [UnfollowedKind] {
    &UNFOLLOWED
}

impl UnfollowedFields {
    pub fn of_spec(kind: &str, spec: FileValue<'_>) -> UnfollowedFields {
        let mut fields = UnfollowedFields::default();
        if let Some(schema) = SPECS.get(kind) {
            fields.add(Some(schema), spec, "spec");
        }
        fields
    }

    /// For a file whose fields replace those of an Application's source.
    pub fn add_source_override(&mut self, source: FileValue<'_>, file_name: &str) {
        self.add(SPECS["Application"].part("source"), source, file_name);
    }

    fn add(&mut self, schema: Option<&Field>, value: FileValue<'_>, path: &str) {
        if !value.is_set() {
            return;
        }
        match schema {
            None => self.doubtful.push(path.to_owned()),
            Some(Field::Whole(_)) if value.is_zero() || value.text().ends_with("=false") => {}
            Some(Field::Whole(Treatment::Applied | Treatment::Inert)) => {}
            Some(Field::Whole(Treatment::Updates)) => self.of_updates.push(path.to_owned()),
            Some(Field::Whole(Treatment::Doubtful)) => self.doubtful.push(path.to_owned()),
            Some(schema) => self.add_parts(schema, value, path),
        }
    }

    fn add_parts(&mut self, schema: &Field, value: FileValue<'_>, path: &str) {
        match value.kind() {
            ValueKind::List => value.children().for_each(|item| self.add(Some(schema), item, path)),
            ValueKind::Map => {
                for child in value.children() {
                    self.add(schema.part(child.name()), child, &format!("{path}.{}", child.name()));
                }
            }
            _ => {
                let word = value.text().split('=').next().unwrap_or_default();
                match schema.part(word) {
                    Some(known) => self.add(Some(known), value, &format!("{path}: {word}")),
                    // Whatever else stands here may be a secret, so it is not repeated.
                    None => self.doubtful.push(path.to_owned()),
                }
            }
        }
    }
}

impl Field {
    fn part(&self, name: &str) -> Option<&Field> {
        match self {
            Field::Parts(parts) => parts.get(name),
            Field::Whole(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::render::yaml_file::YamlFile;
    use crate::source::FileId;

    #[test]
    fn a_field_is_named_unless_it_is_applied_or_inert() {
        let spec = "
            project: default
            sources: [{path: a, helm: {valuesObject: {any: 1}, postRenderer: x}}]
            source: {directory: {disableExtensionFilter: false}, kustomize: {kubeVersion: '1.30'}}
            syncPolicy: {syncOptions: [CreateNamespace=true, Replace=true]}";
        let parsed = YamlFile::parse(FileId(0), spec).unwrap();
        let fields = UnfollowedFields::of_spec("Application", parsed.first_document());
        let doubtful = ["spec.sources.helm.postRenderer", "spec.source.kustomize.kubeVersion"];
        assert_eq!(fields.doubtful, doubtful);
        assert_eq!(fields.of_updates, ["spec.syncPolicy.syncOptions: Replace"]);
    }
}
