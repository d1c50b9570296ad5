//! The clusters generator, which lists the clusters that Argo CD knows.

use serde_json::{Value as Json, json};

use super::parameters::{Parameters, normalize, selects};
use crate::load::render::generated::sprig::from_base64;
use crate::load::render::helm::values::is_empty;
use crate::load::render::yaml_file::FileValue;
use crate::system::Hindrance;

const OWN_SERVER: &str = "https://kubernetes.default.svc";
const TYPE_LABEL: &str = "argocd.argoproj.io/secret-type";

#[derive(Debug)]
pub struct Clusters {
    /// The parameters of each cluster Secret in the input.
    pub declared: Vec<Json>,
    /// The configured environment that is being checked.
    pub environment: Option<String>,
    /// The set asks for more of a cluster than its name.
    pub are_labels_read: bool,
}

/// `None` unless the Secret declares a cluster, unencrypted. Its credentials are never read.
pub fn declared_by(secret: FileValue<'_>) -> Option<Json> {
    let metadata = secret.get("metadata");
    if metadata.get("labels").get(TYPE_LABEL).text() != "cluster" || secret.get("sops").is_set() {
        return None;
    }
    let field = |key: &str| match secret.get("stringData").get(key).word() {
        Some(text) => Some(text.to_owned()),
        None => from_base64(secret.get("data").get(key).word()?),
    };
    let mut cluster = cluster(&field("name")?, &field("server")?);
    cluster["project"] = field("project").unwrap_or_default().into();
    for key in ["labels", "annotations"] {
        if metadata.get(key).has_children() {
            cluster["metadata"][key] = metadata.get(key).to_json();
        }
    }
    Some(cluster)
}

fn cluster(name: &str, server: &str) -> Json {
    json!({
        "name": name,
        "nameNormalized": normalize(name),
        "server": server,
        "project": "",
        "metadata": {"labels": {}, "annotations": {}},
    })
}

impl Clusters {
    /// The values are nested.
    pub fn matching(&self, selector: &Json) -> Vec<Parameters> {
        let is_selected = |cluster: &&Json| selects(selector, &cluster["metadata"]["labels"]);
        let is_checked = |cluster: &&Json| cluster["name"].as_str() == self.environment.as_deref();
        if let Some(cluster) = self.declared.iter().find(is_checked) {
            let selected = [cluster].into_iter().filter(is_selected);
            return selected.cloned().map(Parameters::known).collect();
        }

        let mut clusters: Vec<Json> = self.declared.iter().filter(is_selected).cloned().collect();
        if clusters.is_empty() {
            return vec![self.undeclared(selector)];
        }
        if is_empty(selector) && clusters.iter().all(|cluster| cluster["server"] != OWN_SERVER) {
            clusters.push(cluster("in-cluster", OWN_SERVER));
        }
        clusters.into_iter().map(Parameters::known).collect()
    }

    fn undeclared(&self, selector: &Json) -> Parameters {
        let Some(name) = &self.environment else {
            return Parameters::unknown(Hindrance::new(
                "its clusters are not in the input, so it gets only warnings",
                "add their Secrets, which need no `config`, or name `environments` after them",
            ));
        };
        let mut parameters = Parameters::known(cluster(name, OWN_SERVER));
        if self.are_labels_read || !is_empty(selector) {
            parameters.doubt = Some(Hindrance::new(
                format!(
                    "the labels of cluster {name} are not in the input, so it gets only \
                     warnings"
                ),
                "add its Secret, which needs no `config`",
            ));
        }
        parameters
    }
}
