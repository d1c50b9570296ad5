//! Works out which environments the options and the configuration choose between them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::config::{Config, ConfigFile};
use super::error::SessionError;
use super::kept::Kept;
use super::layering::SettingsBuilder;
use super::options::SessionOptions;
use super::settings::{Base, EnvironmentScope, Run, Settings};
use crate::explanation::spelling;
use crate::load::input::file_names::{
    bears_on_releases, has_archive_extension, has_manifest_extension, may_be_dump,
};
use crate::load::input::has_piped_input;
use crate::load::project::{self, FilesRead, KeptClusters, ProjectSettings};
use crate::load::remote::{Cache, LOCK_NAME, Lock, Remotes};
use crate::load::render;
use crate::source::repository::git_root;
use crate::source::{Revision, read_text};
use crate::system::System;

/// What a command with these options covers.
pub fn choose(
    system: &Arc<dyn System>,
    options: &SessionOptions,
    file: &ConfigFile,
    lock: Lock,
    kept: &Kept,
) -> Result<Run, SessionError> {
    refuse_unknown_environments(options, &file.config)?;
    let inputs = inputs(&**system, options, &file.config);
    let remotes = Remotes::new(Cache::of(&**system), lock);
    let builder = SettingsBuilder {
        system: &**system,
        options,
        inputs: &inputs,
        file,
        kept,
        remotes: &remotes,
    };
    let scopes = scopes(builder);
    let mut environments = environments(system, builder, &scopes);
    share_clusters(&mut environments);
    let base = match &options.base {
        Some(revision) => Some(base(system, builder, revision, &environments)?),
        None => None,
    };
    Ok(Run { environments, scopes, base, remotes })
}

/// A cluster that several environments name is read once.
fn share_clusters(environments: &mut [Settings]) {
    let clusters = environments.iter().map(|settings| settings.project.request.cluster.clone());
    let shared = clusters.filter(|paths| !paths.is_empty()).duplicates().collect_vec();
    let kept = KeptClusters::default();
    for Settings { project, .. } in environments {
        if shared.contains(&project.request.cluster) {
            project.kept_clusters.get_or_insert_with(|| kept.clone());
        }
    }
}

/// At the root of the repository that holds the input, or else beside the configuration.
pub fn lock_path(system: &dyn System, options: &SessionOptions, file: &ConfigFile) -> PathBuf {
    let input = options.inputs.first().map_or(".", String::as_str);
    let beside_config = file.path.as_ref().map(|path| system.absolute(&path.join("..")));
    let root = git_root(system, Path::new(input)).or(beside_config);
    root.unwrap_or(system.working_folder().into()).join(LOCK_NAME)
}

fn refuse_unknown_environments(options: &SessionOptions, top: &Config) -> Result<(), SessionError> {
    let known = top.environments.iter().map(|(name, _)| name).collect_vec();
    let Some(name) = options.environments.iter().find(|name| !known.contains(name)) else {
        return Ok(());
    };
    let hint = match spelling::nearest(name, &known) {
        Some(near) => format!("did you mean {near}?"),
        None if known.is_empty() => "the configuration has no `environments`".into(),
        None => format!("use one of: {}", known.iter().join(", ")),
    };
    Err(SessionError::NoSuchEnvironment { name: name.clone(), hint })
}

/// What is piped in takes the place of the configured environments and charts.
fn inputs(system: &dyn System, options: &SessionOptions, top: &Config) -> Vec<String> {
    let has_sources = !top.environments.is_empty() || !top.charts.is_empty();
    let is_stdin_free = !options.ignores_stdin && !options.cluster.iter().any(|path| path == "-");
    if options.inputs.is_empty() && has_sources && is_stdin_free && has_piped_input(system) {
        return vec!["-".into()];
    }
    options.inputs.clone()
}

/// Each environment as a run with no input would check it, or else the top level.
fn scopes(builder: SettingsBuilder<'_>) -> Vec<EnvironmentScope> {
    let top = &builder.file.config;
    let chosen = &builder.options.environments;
    let scope = |config: &Config, name: Option<&String>| EnvironmentScope {
        environment: name.cloned(),
        is_left_out: !chosen.is_empty() && name.is_some_and(|name| !chosen.contains(name)),
        settings: builder.with_inputs(&[]).build(config, name).project,
    };
    if top.environments.is_empty() {
        return vec![scope(top, None)];
    }
    top.environments.iter().map(|(name, config)| scope(config, Some(name))).collect()
}

fn environments(
    system: &Arc<dyn System>,
    builder: SettingsBuilder<'_>,
    scopes: &[EnvironmentScope],
) -> Vec<Settings> {
    let top = &builder.file.config;
    let is_any_chosen = !builder.options.environments.is_empty();
    let parts = parts(builder);
    let mut environments = Vec::new();
    let mut unused = builder.inputs.to_vec();
    for ((name, config), scope) in top.environments.iter().zip(scopes) {
        // The top level takes what is named and that no other environment uses.
        let is_passed_over = config.is_remainder && !is_any_chosen && !builder.inputs.is_empty();
        if scope.is_left_out || is_passed_over {
            continue;
        }
        // A patch or a values file means nothing without the environments that it feeds.
        let usage = PartUsage::find(system, &parts, &scope.settings);
        unused.retain(|input| !usage.used_parts.contains(input));
        let inputs = if is_any_chosen { builder.inputs } else { &usage.used_parts };
        if builder.inputs.is_empty() || !inputs.is_empty() {
            let mut settings = builder.with_inputs(inputs).build(config, Some(name));
            settings.project.reach(builder.system, usage.entry_points);
            environments.push(settings);
        }
    }
    if builder.inputs.is_empty() {
        link_remainders(&mut environments, top, scopes);
    }
    // The top level takes the inputs that no environment did.
    if environments.is_empty() || (!is_any_chosen && !unused.is_empty()) {
        let mut settings = builder.with_inputs(&unused).build(top, None);
        let whole = builder.with_inputs(&[]).build(top, None);
        unused.retain(|input| parts.contains(input));
        let usage = PartUsage::find(system, &unused, &whole.project);
        settings.project.reach(builder.system, usage.entry_points);
        environments.push(settings);
    }
    environments
}

/// A remainder leaves out what the other environments read, whether or not those were chosen.
fn link_remainders(environments: &mut [Settings], top: &Config, scopes: &[EnvironmentScope]) {
    if top.environments.iter().all(|(_, config)| !config.is_remainder) {
        return;
    }
    let mut others = Vec::new();
    for ((name, config), scope) in top.environments.iter().zip(scopes) {
        if !config.is_remainder {
            others.push((name, FilesRead::new(scope.settings.clone())));
        }
    }
    for settings in environments {
        match others.iter().find(|(name, _)| Some(*name) == settings.environment.as_ref()) {
            Some((_, own)) => settings.files_read = Some(own.clone()),
            None => {
                settings.project.remainder_of =
                    others.iter().map(|(_, files)| files.clone()).collect()
            }
        }
    }
}

/// The inputs from which an overlay, a chart or a release may be made.
fn parts(builder: SettingsBuilder<'_>) -> Vec<String> {
    // With values of their own, the user has said how the chart is rendered.
    if !builder.options.values.is_empty() {
        return Vec::new();
    }
    render::parts_among(builder.system, builder.inputs)
}

#[derive(Default)]
struct PartUsage {
    /// The parts that something is made from.
    used_parts: Vec<String>,
    /// The files that define those things.
    entry_points: Vec<String>,
}

impl PartUsage {
    fn find(system: &Arc<dyn System>, parts: &[String], whole: &ProjectSettings) -> PartUsage {
        let mut found = PartUsage::default();
        // The search reads the whole environment.
        if parts.is_empty() {
            return found;
        }
        let paths = parts.iter().map(PathBuf::from).collect_vec();
        for (part, usage) in parts.iter().zip(project::usages(&paths, whole, system)) {
            if usage.is_rendered() {
                found.used_parts.push(part.clone());
                found.entry_points.extend(usage.entry_points);
            }
        }
        found
    }
}

/// Copies the revision, and chooses its environments by the configuration that it had.
fn base(
    system: &Arc<dyn System>,
    builder: SettingsBuilder<'_>,
    revision: &str,
    current: &[Settings],
) -> Result<Base, SessionError> {
    let mut named = Vec::new();
    for Settings { project, .. } in current {
        named.extend_from_slice(&project.render.named);
        named.extend_from_slice(&project.request.cluster);
        named.extend(project.render.charts.iter().flat_map(|chart| chart.values.clone()));
        named.extend_from_slice(&project.render.values);
    }
    named.extend(builder.file.path.iter().map(|path| path.to_string_lossy().into_owned()));
    let lock = lock_path(builder.system, builder.options, builder.file);
    named.push(lock.to_string_lossy().into_owned());
    let is_read = |path: &Path| {
        has_manifest_extension(path)
            || has_archive_extension(path)
            || may_be_dump(path)
            || bears_on_releases(path)
    };
    let revision = Revision::export(system, revision, &named, is_read)?;

    // A configuration that the revision lacks, or that was invalid then, is taken as it is now.
    let earlier = config_at(builder, &revision);
    let earlier_lock = revision.locate(&lock).and_then(|copy| Lock::read(&**system, &copy).ok());
    let remotes = builder.remotes.with_lock(&earlier_lock.unwrap_or_default());
    let file = earlier.as_ref().unwrap_or(builder.file);
    let builder = SettingsBuilder { file, remotes: &remotes, ..builder };
    let environments = environments(system, builder, &scopes(builder));
    Ok(Base { revision: Arc::new(revision), environments, remotes })
}

fn config_at(builder: SettingsBuilder<'_>, revision: &Revision) -> Option<ConfigFile> {
    let path = builder.file.path.as_ref()?;
    let text = read_text(builder.system, &revision.locate(path)?).ok()?;
    ConfigFile::parse(builder.system, path, text).ok()
}
