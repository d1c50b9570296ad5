//! Loads the configuration, and works out which environments it and the arguments choose between them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::args::Options;
use super::output::{Error, tell};
use super::settings::Resolver;
use crate::config::{self, Config};
use crate::driver::{self, Base, Role, Run, Settings};
use crate::explanation::spelling;
use crate::input::{self, InputError};
use crate::project::{ConfigText, LoadError};
use crate::render::Runner;
use crate::report::{Page, human};
use crate::source::{Revision, Sources, paths, read_text};

#[derive(Default)]
struct Configured {
    path: Option<PathBuf>,
    config: Config,
    text: Option<ConfigText>,
}

/// Gives `command` the run that the arguments ask for.
pub fn with_run<T>(
    options: &Options,
    inputs: &[String],
    command: impl Fn(&Run) -> Result<T, Error>,
) -> Result<T, Error> {
    let configured = load(options)?;
    let Config { environments, charts, .. } = &configured.config;
    let has_sources = !environments.is_empty() || !charts.is_empty();
    let may_be_piped =
        !options.no_stdin && !options.cluster.iter().any(|path| path == "-") && input::stdin_is_redirected();
    if inputs.is_empty() && has_sources && may_be_piped {
        // Only reading tells a pipe from the empty one that CI runners attach.
        match command(&run(options, &configured, &["-".into()])?) {
            Err(Error::Driver(driver::Error::Load(LoadError::Input(InputError::EmptyPipe)))) => {}
            result => return result,
        }
    }
    let is_bare = options.environments.is_empty() && options.cluster.is_empty();
    if is_bare && !environments.is_empty() && inputs.iter().any(|input| Path::new(input).is_dir()) {
        tell("note: with INPUT, the configured environments are not used; leave it out, or choose one with --env");
    }
    command(&run(options, &configured, inputs)?)
}

fn load(options: &Options) -> Result<Configured, Error> {
    let path = options.config.clone().or_else(config::find).filter(|_| !options.no_config);
    let Some(path) = path else { return Ok(Configured::default()) };
    let text = read_text(&path)
        .map_err(|cause| Error::Usage(format!("cannot read the configuration {}: {cause}", path.display())))?;
    parse(path, text)
}

fn parse(path: PathBuf, text: String) -> Result<Configured, Error> {
    let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    match config::parse(&path, &text) {
        Ok(config) => Ok(Configured { path: Some(path), config, text: Some(ConfigText { name, text }) }),
        Err(mistake) => {
            let (mut sources, mut page) = (Sources::default(), Page::new(false, None));
            sources.set_config(&name, text);
            human::config_mistake(&mut page, &mistake, &sources);
            Err(Error::Usage(page.into_text()))
        }
    }
}

fn run(options: &Options, configured: &Configured, inputs: &[String]) -> Result<Run, Error> {
    let known = configured.config.environments.iter().map(|(name, _)| name).collect_vec();
    if let Some(name) = options.environments.iter().find(|name| !known.contains(name)) {
        let hint = match spelling::nearest(name, &known) {
            Some(near) => format!("did you mean {near}?"),
            None if known.is_empty() => "the configuration has no `environments`".into(),
            None => format!("use one of: {}", known.iter().join(", ")),
        };
        return Err(Error::Usage(format!("there is no environment {name}; {hint}")));
    }
    let runner = Runner::default();
    let environments = environments(options, configured, inputs, &runner);
    let Some(name) = &options.base else { return Ok(Run { environments, base: None }) };

    let requests = environments.iter().map(|settings| &settings.project);
    let named = requests.flat_map(|project| {
        let values = project.render.charts.iter().flat_map(|chart| &chart.values).chain(&project.render.values);
        project.render.named.iter().chain(&project.request.cluster).chain(values).cloned()
    });
    let own = configured.path.iter().map(|path| path.to_string_lossy().into_owned());
    let revision = Revision::export(name, &named.chain(own).collect_vec())?;
    // A configuration that the revision lacks, or that was invalid then, is taken as it is now.
    let earlier =
        configured.path.as_ref().and_then(|path| parse(path.clone(), read_text(&revision.locate(path)?).ok()?).ok());
    let earlier = self::environments(options, earlier.as_ref().unwrap_or(configured), inputs, &runner);
    Ok(Run { environments, base: Some(Base { revision: Arc::new(revision), environments: earlier }) })
}

fn environments(options: &Options, configured: &Configured, inputs: &[String], runner: &Runner) -> Vec<Settings> {
    let folder = configured.path.as_deref().and_then(Path::parent);
    let resolver = Resolver { options, inputs, config_text: &configured.text, folder, runner };
    let top = &configured.config;
    let named: Vec<_> = inputs.iter().map(|input| paths::absolute(Path::new(input))).collect();
    let has_named_values = |config: &Config| {
        config
            .charts
            .iter()
            .flat_map(|chart| &chart.values)
            .any(|file| named.contains(&paths::absolute(Path::new(file))))
    };
    let fed = top.environments.iter().filter(|(_, config)| has_named_values(config)).collect_vec();
    // A values file means nothing without the environments that it feeds.
    if options.environments.is_empty() && !has_named_values(top) && !fed.is_empty() {
        return fed.into_iter().map(|(name, config)| resolver.settings(config, Some(name))).collect();
    }
    if options.environments.is_empty() && (top.environments.is_empty() || !inputs.is_empty()) {
        return vec![resolver.settings(top, None)];
    }
    let all = top.environments.iter().map(|(name, config)| {
        let is_chosen = options.environments.is_empty() || options.environments.contains(name);
        let role = if is_chosen { Role::Chosen } else { Role::Bystander };
        Settings { role, ..resolver.settings(config, Some(name)) }
    });
    all.filter(|settings| inputs.is_empty() || settings.role == Role::Chosen).collect()
}
