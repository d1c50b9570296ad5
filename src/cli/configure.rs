//! Loads the configuration, and works out which files it and the arguments choose between them.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use glob::Pattern;

use super::args::Options;
use super::output::Error;
use crate::config::{self, Config};
use crate::input::Request;
use crate::project::ConfigText;
use crate::report::{Page, human};
use crate::source::{Sources, paths, read_text};

pub fn load(options: &Options) -> Result<(Config, Option<ConfigText>), Error> {
    let path = options.config.clone().or_else(config::find).filter(|_| !options.no_config);
    let Some(path) = path else { return Ok((Config::default(), None)) };
    let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let text =
        read_text(&path).map_err(|cause| Error::Usage(format!("cannot read the configuration {name}: {cause}")))?;
    match Config::parse(&path, &text) {
        Ok(config) => Ok((config, Some(ConfigText { name, text }))),
        Err(mistake) => {
            let (mut sources, mut page) = (Sources::default(), Page::new(false, None));
            sources.set_config(&name, text);
            human::config_mistake(&mut page, &mistake, &sources);
            Err(Error::Usage(page.into_text()))
        }
    }
}

pub fn request(options: &Options, config: &Config, inputs: Vec<String>) -> Request {
    let is_cluster_file =
        |input: &String| config.cluster.iter().any(|file| *file == paths::from_working_folder(Path::new(input)));
    let cluster = match options.cluster.is_empty() {
        false => options.cluster.clone(),
        // Whoever names just the configured snapshot wants to hear about its objects.
        true if !inputs.is_empty() && inputs.iter().all(is_cluster_file) => Vec::new(),
        true => config.cluster.clone(),
    };
    let own_files = [&options.config, &options.baseline, &options.write_baseline, &config.baseline];
    let exactly = |path: &PathBuf| Pattern::escape(&paths::absolute(path).to_string_lossy());
    let own_files =
        own_files.into_iter().flatten().map(exactly).chain(config::FILE_NAMES.map(|name| format!("**/{name}")));
    Request {
        inputs,
        ignores_stdin: options.no_stdin,
        cluster,
        configured_paths: config.paths.clone(),
        excludes: own_files.flat_map(|pattern| Pattern::new(&pattern)).chain(config.excludes.clone()).collect(),
        progress: io::stderr().is_terminal(),
        ..Request::default()
    }
}
