//! What a chart is told of the APIs that its cluster serves.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use serde::Deserialize;

use super::versions;

static APIS: LazyLock<Vec<Api>> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("served_apis.yaml")).expect("the table is valid YAML")
});
static QUESTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)(APIVersions\.Has\s+")([\w.]+)/(\w+)""#).expect("the pattern is valid")
});

#[derive(Deserialize)]
struct Api {
    version: String,
    kinds: Vec<String>,
    since: Option<u64>,
    until: Option<u64>,
}

pub struct Capabilities {
    /// Each `group/version`, and each `group/version/Kind`.
    pub api_versions: Vec<String>,
}

impl Capabilities {
    pub fn of(kube_version: &str) -> Capabilities {
        let minor = versions::parse(kube_version).map_or(u64::MAX, |version| version.minor);
        let mut names = Vec::new();
        for api in APIS.iter() {
            if api.since.is_none_or(|since| minor >= since)
                && api.until.is_none_or(|until| minor < until)
            {
                names.push(api.version.clone());
                names.extend(api.kinds.iter().map(|kind| format!("{}/{kind}", api.version)));
            }
        }
        Capabilities { api_versions: names.into_iter().unique().collect() }
    }

    /// Offline, helm claims every version that it was compiled with, and no flag takes one away. So
    /// a template's question about one that is not served is made one that helm denies.
    pub fn hide_unserved(&self, template: &str) -> String {
        let rewrite = |found: &Captures<'_>| {
            let group = format!("{}/", &found[2]);
            let version = format!("{group}{}", &found[3]);
            let is_built_in = APIS.iter().any(|api| api.version.starts_with(&group));
            if is_built_in && !self.api_versions.contains(&version) {
                format!("{}unserved.{version}\"", &found[1])
            } else {
                found[0].to_owned()
            }
        };
        QUESTION.replace_all(template, rewrite).into_owned()
    }
}
