//! The arguments, resolved: what to read, and how to show the result.

use std::io;

use clap::ValueEnum;
use itertools::Itertools;

use super::args::{Color, FailOn, Format, Level, Options};
use super::configure;
use super::output::{Error, Status, print, tell};
use crate::driver::{BaselineUse, Settings};
use crate::input::{Unchecked, UncheckedReason};
use crate::model::Reader;
use crate::project::{self, Project};
use crate::report::human::{self, Detail};
use crate::report::{Page, json};
use crate::rules::Severity;
use crate::source::{Files, Sources};

const DEFAULT_NARROW_THRESHOLD: usize = 2;

pub struct Invocation<'a> {
    pub options: &'a Options,
    pub settings: Settings,
}

impl<'a> Invocation<'a> {
    pub fn new(options: &'a Options, inputs: Vec<String>) -> Result<Invocation<'a>, Error> {
        let (config, config_text) = configure::load(options)?;
        let request = configure::request(options, &config, inputs);
        let namespace = options.namespace.as_deref().or(config.namespace.as_deref()).unwrap_or("default");
        let project = project::Settings {
            is_cluster_configured: options.cluster.is_empty() && !request.cluster.is_empty(),
            request,
            reader: Reader {
                default_namespace: namespace.into(),
                custom_kinds: config.custom_kinds,
                ..Reader::default()
            },
            is_complete: options.complete,
            plugins: config.plugins,
            pools: config.pools,
            injectors: config.injectors,
            narrow_threshold: config.narrow_threshold.unwrap_or(DEFAULT_NARROW_THRESHOLD),
            config: config_text,
        };
        let fail_on = options.fail_on.map(FailOn::severity).or(config.fail_on).unwrap_or(Some(Severity::Error));
        let wanted = options.min_severity.map(Level::severity).or(config.min_severity).unwrap_or(Severity::Warning);
        // Whatever fails the run must be visible.
        let min_severity = wanted.min(fail_on.unwrap_or(Severity::Error));
        let baseline = match (options.write_baseline.clone(), options.baseline.clone().or(config.baseline)) {
            (Some(path), _) => BaselineUse::Write(path),
            (None, Some(path)) => BaselineUse::Read(path),
            (None, None) => BaselineUse::None,
        };
        Ok(Invocation {
            options,
            settings: Settings { project, policy: config.policy, baseline, min_severity, fail_on },
        })
    }

    /// Loads for a command that shows no findings, and so must mention what it leaves out itself.
    pub fn load_and_warn(&self) -> Result<Project, Error> {
        let project = Project::load(&self.settings.project, &Files::default())?;
        for fault in &project.faults {
            let (file, at) = (project.sources.name(fault.span.file), project.sources.locate(fault.span));
            tell(&format!("{file}:{}:{}: error[yaml-syntax]: {}", at.line, at.column, fault.message));
        }
        let shown = project.unjudged();
        let is_off = self.settings.policy.severities.get("unchecked") == Some(&None);
        self.warn_of(
            &shown.iter().filter(|each| !is_off && each.reason != UncheckedReason::Malformed).collect_vec(),
            &project.sources,
        );
        Ok(project)
    }

    pub fn warn_of(&self, unchecked: &[&Unchecked], sources: &Sources) {
        let mut page = Page::new(false, None);
        human::unchecked(&mut page, unchecked, Severity::Warning, sources, self.options.detail());
        tell(&page.into_text());
    }

    pub fn print_json(&self, document: serde_json::Value, project: &Project) -> Result<(), Error> {
        print(&json::to_text(&json::with_unchecked(document, &project.unjudged(), &project.sources)))
    }

    /// The exit status of such a command. A malformed manifest fails it too, and what is unchecked counts as a warning.
    pub fn status(&self, project: &Project, own: Status) -> Status {
        let has_error = own == Status::Failed || !project.faults.is_empty();
        let unchecked = self.settings.policy.severities.get("unchecked").copied().unwrap_or(Some(Severity::Warning));
        let fails_unchecked =
            unchecked.is_some_and(|severity| self.settings.fails_at(severity)) && !project.unjudged().is_empty();
        Status::failed_if(fails_unchecked || (has_error && self.settings.fails_at(Severity::Error)))
    }

    pub fn require_nodes(&self, project: &Project, command: &str) -> Result<(), Error> {
        match &project.admission.inventory {
            inventory if inventory.can_place() => Ok(()),
            inventory if inventory.is_cut_off => {
                Err(Error::Usage("the cluster dump is cut off or damaged; make it again".into()))
            }
            _ => Err(Error::Usage(format!(
                "{command} needs Nodes, and the input has none; add --cluster nodes.yaml, from: kubectl get nodes,pods -A -o yaml"
            ))),
        }
    }
}

impl Options {
    pub fn detail(&self) -> Detail {
        if self.verbose { Detail::Verbose } else { Detail::Brief }
    }

    pub fn page(&self) -> Page {
        let has_color = match self.color {
            Color::Auto => anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
            chosen => chosen == Color::Always,
        };
        let columns = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
        Page::new(has_color, columns)
    }

    /// For commands that have only some of the formats.
    pub fn require_format(&self, command: &str, formats: &[Format]) -> Result<(), Error> {
        let name =
            |format: &Format| format.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
        match formats.contains(&self.format) {
            true => Ok(()),
            false => {
                let known = formats.iter().map(name).collect::<Vec<_>>().join(", ");
                Err(Error::Usage(format!("{command} has no {} format; use one of: {known}", name(&self.format))))
            }
        }
    }
}
