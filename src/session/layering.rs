//! Lays the caller's options over one environment's configuration.

use std::path::Path;

use glob::Pattern;

use super::config::{self, Config, ConfigFile};
use super::kept::Kept;
use super::options::{ConfigChoice, SessionOptions};
use super::settings::{BaselineUse, Settings};
use crate::load::input::InputRequest;
use crate::load::project::ProjectSettings;
use crate::load::remote::{Cache, Remotes};
use crate::load::render::{ConfiguredChart, Overlays, Programs, RenderRequest, is_packed_chart};
use crate::model::ObjectReader;
use crate::rules::Severity;
use crate::system::System;

const DEFAULT_NARROW_THRESHOLD: usize = 2;

#[derive(Clone, Copy)]
pub struct SettingsBuilder<'a> {
    pub system: &'a dyn System,
    pub options: &'a SessionOptions,
    /// Those of the inputs that belong to this environment.
    pub inputs: &'a [String],
    pub file: &'a ConfigFile,
    pub kept: &'a Kept,
    pub remotes: &'a Remotes,
}

impl<'a> SettingsBuilder<'a> {
    pub fn with_inputs(self, inputs: &'a [String]) -> SettingsBuilder<'a> {
        SettingsBuilder { inputs, ..self }
    }

    /// `config` is that of `environment`, or of the top level if there is none.
    pub fn build(&self, config: &Config, environment: Option<&String>) -> Settings {
        let options = self.options;
        let fail_on = options.fail_on.or(config.fail_on).unwrap_or(Some(Severity::Error));
        let wanted = options.min_severity.or(config.min_severity).unwrap_or(Severity::Warning);
        Settings {
            environment: environment.cloned(),
            project: self.project(config, environment),
            files_read: None,
            policy: config.policy.clone(),
            baseline: self.baseline(config),
            // Whatever fails the run must be visible.
            min_severity: wanted.min(fail_on.unwrap_or(Severity::Error)),
            fail_on,
        }
    }

    fn baseline(&self, config: &Config) -> BaselineUse {
        if let Some(path) = &self.options.write_baseline {
            return BaselineUse::Write(path.clone());
        }
        match self.options.baseline.as_ref().or(config.baseline.as_ref()) {
            Some(path) => BaselineUse::Read(path.clone()),
            None => BaselineUse::None,
        }
    }

    fn project(&self, config: &Config, environment: Option<&String>) -> ProjectSettings {
        let options = self.options;
        let namespace = options.namespace.as_deref().or(config.namespace.as_deref());
        let namespace = namespace.unwrap_or("default");
        // An environment lists what goes to its cluster.
        let overlays =
            if environment.is_some() { Overlays::Together } else { Overlays::Alternatives };
        let render = RenderRequest {
            environment: environment.cloned(),
            ..self.render_request(config, namespace, overlays)
        };
        let request = self.input_request(config, &render);
        ProjectSettings {
            is_cluster_configured: options.cluster.is_empty() && !request.cluster.is_empty(),
            request,
            render,
            reader: ObjectReader {
                default_namespace: namespace.into(),
                custom_kinds: config.custom_kinds.clone(),
                ..ObjectReader::default()
            },
            is_complete: options.is_complete,
            kube_version: options.kube_version.or(config.kube_version),
            plugins: config.plugins,
            pools: config.pools.clone(),
            has_all_pools: config.has_all_pools,
            injectors: config.injectors.clone(),
            narrow_threshold: config.narrow_threshold.unwrap_or(DEFAULT_NARROW_THRESHOLD),
            config: self.file.text.clone(),
            dumps_only: Vec::new(),
            kept_clusters: self.kept.clusters.clone(),
            remainder_of: Vec::new(),
        }
    }

    fn render_request(
        &self,
        config: &Config,
        namespace: &str,
        overlays: Overlays,
    ) -> RenderRequest {
        let options = self.options;
        let named = if self.inputs.is_empty() { &config.paths } else { self.inputs };
        let archives = named.iter().filter(|path| is_packed_chart(self.system, Path::new(path)));
        let config_folder = self.file.path.as_deref().and_then(Path::parent);
        RenderRequest {
            programs: if options.forbids_rendering { Programs::Forbidden } else { Programs::Run },
            archives: archives.cloned().collect(),
            charts: config.charts.iter().filter(|chart| self.means(chart)).cloned().collect(),
            chart_folders: config.chart_folders.clone(),
            values: options.values.clone(),
            named: named.to_vec(),
            has_configured_paths: self.inputs.is_empty() && !config.paths.is_empty(),
            overlays,
            namespace: namespace.into(),
            root: config_folder.map(|folder| self.system.absolute(&Path::new(".").join(folder))),
            runner: self.kept.runner.clone(),
            remotes: self.remotes.clone(),
            ..RenderRequest::default()
        }
    }

    /// Naming a chart, its values, or a folder that holds either, means the chart as configured.
    fn means(&self, chart: &ConfiguredChart) -> bool {
        if self.inputs.is_empty() {
            return true;
        }
        let absolute = |path: &String| self.system.absolute(Path::new(path));
        let parts: Vec<_> = [&chart.path].into_iter().chain(&chart.values).map(absolute).collect();
        self.inputs.iter().map(absolute).any(|input| {
            parts.iter().any(|part| part.starts_with(&input) || input.starts_with(part))
        })
    }

    fn input_request(&self, config: &Config, render: &RenderRequest) -> InputRequest {
        let has_inputs = !self.inputs.is_empty();
        // helm reads a packed chart, which would otherwise be taken for an archive of manifests.
        let without_charts = |paths: &[String]| {
            paths.iter().filter(|path| !render.archives.contains(path)).cloned().collect()
        };
        InputRequest {
            inputs: without_charts(self.inputs),
            ignores_stdin: self.options.ignores_stdin
                || has_inputs
                || !config.charts.is_empty()
                || render.overlays == Overlays::Together,
            has_charts: !render.charts.is_empty() || !render.archives.is_empty(),
            cluster: self.cluster(config),
            configured_paths: if has_inputs { Vec::new() } else { without_charts(&config.paths) },
            excludes: self.excludes(config),
            progress: self.options.shows_progress,
        }
    }

    fn cluster(&self, config: &Config) -> Vec<String> {
        if !self.options.cluster.is_empty() {
            return self.options.cluster.clone();
        }
        let is_cluster_file =
            |input: &String| config.cluster.contains(&self.system.display_path(Path::new(input)));
        // Whoever names just the configured snapshot wants to hear about its objects.
        if !self.inputs.is_empty() && self.inputs.iter().all(is_cluster_file) {
            return Vec::new();
        }
        config.cluster.clone()
    }

    /// Our own files are YAML or JSON too, and must not be taken for input.
    fn excludes(&self, config: &Config) -> Vec<Pattern> {
        let options = self.options;
        let mut files = Vec::new();
        if let ConfigChoice::File(path) = &options.config {
            files.push(path);
        }
        files.extend(&options.baseline);
        files.extend(&options.write_baseline);
        files.extend(&config.baseline);
        let cached = self.remotes.cache().map(Cache::subfolders);
        files.extend(cached.iter().flatten());
        let by_path = files
            .into_iter()
            .map(|path| Pattern::escape(&self.system.absolute(path).to_string_lossy()));
        let by_name = config::FILE_NAMES.map(|name| format!("**/{name}"));
        let patterns = by_path.chain(by_name).flat_map(|pattern| Pattern::new(&pattern));
        patterns.chain(config.excludes.clone()).collect()
    }
}
