//! A chart with its values, and the `helm template` job that renders it.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::capabilities::Capabilities;
use super::chart::Chart;
use super::chart_files::ChartFile;
use super::errors;
use super::metadata::{Dependency, MANIFEST};
use super::parameters::{Parameter, ParameterValue};
use super::values::{self, Author, Layer, hides_placement};
use crate::load::render::failure::RenderFailure;
use crate::load::render::file_part::{FilePart, key_of, keys};
use crate::load::render::program::Runner;
use crate::load::render::texts::Texts;
use crate::system::{Argument, ExternalProgram, Hindrance, Job, JobError};
use crate::yaml::syntax::ValueKind;

/// Helm refuses a longer release name.
pub const LONGEST_NAME: usize = 53;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defaults {
    Used,
    /// Flux's `valuesFiles` take the place of `values.yaml`.
    Replaced,
}

#[derive(Clone, Debug, Default)]
pub struct HelmOptions {
    /// In place of the cluster's.
    pub kube_version: Option<String>,
    /// Beside those that Kubernetes serves.
    pub api_versions: Vec<String>,
    pub skips_hooks: bool,
}

#[derive(Clone, Debug)]
pub struct Release {
    pub chart: Arc<Chart>,
    /// The chart only stands for a remote one, which is what gets deployed.
    pub is_copy: bool,
    pub name: String,
    pub namespace: String,
    pub kube_version: String,
    pub defaults: Defaults,
    pub values: Vec<Layer>,
    pub parameters: Vec<Parameter>,
    pub options: HelmOptions,
}

impl Release {
    /// The chart's defaults, then the user's values.
    pub fn layers(&self) -> Vec<Layer> {
        let members = self.chart.members.iter();
        let members =
            members.filter(|member| self.defaults == Defaults::Used || !member.folder.is_empty());
        let defaults = members.filter_map(|member| {
            let part =
                FilePart::whole(self.chart.source(&format!("{}values.yaml", member.folder))?);
            Some(Layer { part, prefix: keys(&member.values_path), author: Author::Chart })
        });
        defaults.chain(self.values.iter().cloned()).collect()
    }

    /// The YAML that goes into it. A later part wins.
    pub fn parts(&self) -> Vec<FilePart> {
        let of_layers = self.layers().into_iter().map(|layer| layer.part);
        of_layers.chain(self.parameters.iter().filter_map(Parameter::part)).collect()
    }

    /// The dependencies that were found nowhere and are not switched off, each with the path of its
    /// values.
    pub fn missing_dependencies(&self, texts: Texts<'_>) -> Vec<(&Dependency, Vec<String>)> {
        let members = &self.chart.members;
        if members.iter().all(|member| member.missing.is_empty()) {
            return Vec::new();
        }
        let all = values::merged(&self.layers(), texts);
        let is_off = |dependency: &Dependency, parent: &[String]| {
            let switch = |condition: &str| {
                let path =
                    [keys(parent), keys(&condition.trim().split('.').collect_vec())].concat();
                let is_parameter = self
                    .parameters
                    .iter()
                    .any(|parameter| parameter.name == path.iter().filter_map(key_of).join("."));
                // A parameter wins, and may well switch it on.
                if is_parameter { Some(true) } else { values::value_at(&all, &path)?.as_bool() }
            };
            dependency.condition.split(',').find_map(switch) == Some(false)
        };
        let idle = members.iter().filter(|member| {
            let listing = member.listing.as_ref().zip(member.values_path.split_last());
            listing.is_some_and(|(listing, (_, parent))| is_off(listing, parent))
        });
        let idle = idle.map(|member| &member.values_path).collect_vec();

        let mut missing = Vec::new();
        for member in members {
            let parent = &member.values_path;
            for dependency in &member.missing {
                if !is_off(dependency, parent) && !idle.iter().any(|path| parent.starts_with(path))
                {
                    let path = parent.iter().chain([&dependency.key]).cloned().collect();
                    missing.push((dependency, path));
                }
            }
        }
        missing
    }

    /// Whether the chart's defaults have this key in a `nodeSelector` that the user's values set
    /// without it.
    pub fn merges_into_selector(&self, key: &str, texts: Texts<'_>) -> bool {
        let user_values = values::merged(&self.values, texts);
        let all = values::merged(&self.layers(), texts);
        let mut is_merged = false;
        values::walk_maps(&user_values, &mut Vec::new(), &mut |path, selector| {
            let is_selector =
                path.last().and_then(key_of) == Some("nodeSelector") && !values::is_empty(selector);
            let merged = values::value_at(&all, path).and_then(|merged| merged.get(key));
            is_merged |= is_selector && selector.get(key).is_none() && merged.is_some();
        });
        is_merged
    }

    /// `probe` is one more layer of values, on top.
    pub fn render(
        &self,
        texts: Texts<'_>,
        probe: Option<&Json>,
        runner: &Runner,
    ) -> Result<Arc<str>, RenderFailure> {
        runner.run(texts.system(), &self.job(texts, probe)?).map_err(|stopped| match stopped {
            JobError::Interrupted(reason) => RenderFailure::NotRun(reason),
            JobError::Refused(said) => self.explain(&said, texts),
        })
    }

    fn explain(&self, said: &str, texts: Texts<'_>) -> RenderFailure {
        if let Some(fault) =
            self.layers().iter().find_map(|layer| texts.parse(layer.part.file).err())
        {
            return RenderFailure::Syntax(fault);
        }
        let mut parameters = self.parameters.iter();
        let unseen = parameters.find(|parameter| matches!(parameter.value, ParameterValue::Unseen));
        match (errors::explain(said, &self.chart, &self.parts(), texts), unseen) {
            (
                RenderFailure::Template { message, .. }
                | RenderFailure::NeedsValues { message, .. }
                | RenderFailure::Refused { message, .. },
                Some(Parameter { name, .. }),
            ) => RenderFailure::Unavailable(Hindrance::without_advice(format!(
                "the value of {name} was not seen, and without it helm fails: {message}"
            ))),
            (failure, _) => failure,
        }
    }

    fn job(&self, texts: Texts<'_>, probe: Option<&Json>) -> Result<Job, RenderFailure> {
        let kube_version = self.options.kube_version.as_ref().unwrap_or(&self.kube_version);
        let mut capabilities = Capabilities::of(kube_version);
        capabilities.api_versions.extend(self.options.api_versions.iter().cloned());
        let mut job = Job {
            program: ExternalProgram::Helm,
            arguments: vec![
                Argument::Text(release_name(&self.name)),
                Argument::Staged("chart".into()),
                Argument::Text(format!("--namespace={}", self.namespace)),
                Argument::Text(format!("--kube-version={kube_version}")),
                Argument::Text(format!("--api-versions={}", capabilities.api_versions.join(","))),
                Argument::Text("--skip-tests".into()),
            ],
            files: Vec::new(),
        };
        if self.options.skips_hooks {
            job.arguments.push(Argument::Text("--no-hooks".into()));
        }
        self.add_chart(&mut job, &capabilities, texts);
        self.add_values(&mut job, probe, texts)?;
        Ok(job)
    }

    fn add_chart(&self, job: &mut Job, capabilities: &Capabilities, texts: Texts<'_>) {
        for (path, content) in &self.chart.files {
            // A schema may name others by URL, which helm would fetch. It would also refuse our
            // markers.
            let is_schema = path.rsplit('/').next() == Some("values.schema.json");
            if is_schema || (path == "values.yaml" && self.defaults == Defaults::Replaced) {
                continue;
            }
            let bytes = match content {
                ChartFile::Source(file) => {
                    capabilities.hide_unserved(&texts.text(*file)).into_bytes().into()
                }
                ChartFile::Bytes(bytes) => bytes.clone(),
            };
            job.files.push((format!("chart/{path}").into(), bytes));
        }
        // Helm renders nothing while a dependency is absent, so each gets an empty chart.
        for member in self.chart.members.iter().unique_by(|member| &member.folder) {
            let names = member.missing.iter().map(|dependency| &dependency.name).unique();
            for (index, name) in names.enumerate() {
                let path = format!("chart/{}charts/{index}.missing/{MANIFEST}", member.folder);
                let manifest = json!({"apiVersion": "v2", "name": name, "version": "0.0.0"});
                job.files.push((path.into(), manifest.to_string().into_bytes().into()));
            }
        }
    }

    fn add_values(
        &self,
        job: &mut Job,
        probe: Option<&Json>,
        texts: Texts<'_>,
    ) -> Result<(), RenderFailure> {
        let layers = self.values.iter().map(|layer| values_text(&layer.part, texts));
        for (index, text) in layers.chain(probe.map(|probe| Ok(probe.to_string()))).enumerate() {
            let path = format!("values-{index}.yaml");
            job.arguments.extend([
                Argument::Text("--values".into()),
                Argument::Staged(path.as_str().into()),
            ]);
            job.files.push((path.into(), text?.into_bytes().into()));
        }
        self.parameters.iter().try_for_each(|parameter| parameter.add_to(job, texts))
    }
}

fn values_text(part: &FilePart, texts: Texts<'_>) -> Result<String, RenderFailure> {
    let parsed = texts.parse(part.file)?;
    let values = parsed.at(&part.path);
    if hides_placement(values) {
        let name = texts.sources.name(part.file);
        return Err(RenderFailure::Unavailable(Hindrance::without_advice(format!(
            "{name} is encrypted, scheduling values included"
        ))));
    }
    Ok(match values.kind() {
        _ if part.path.is_empty() => texts.text(part.file),
        ValueKind::String => values.text().to_owned(),
        ValueKind::Map => values.to_json().to_string(),
        _ => String::new(),
    })
}

/// A chart's own name need not be a valid release name, and no name may read as a flag.
pub fn release_name(wanted: &str) -> String {
    let valid = |character: char| {
        if character.is_ascii_alphanumeric() || character == '.' { character } else { '-' }
    };
    let name: String = wanted.to_lowercase().chars().map(valid).take(LONGEST_NAME).collect();
    match name.trim_matches(['-', '.']) {
        "" => "release".to_owned(),
        name => name.to_owned(),
    }
}
