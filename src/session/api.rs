//! `Session`, where every command starts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::analysis::Analysis;
use super::check::{self, CheckResult, FixSearch};
use super::checked::Checked;
use super::collect::{self, Collected, Gap};
use super::config::{self, ConfigFile};
use super::dump::Dump;
use super::environments;
use super::error::{ProjectError, SessionError};
use super::fetch::{self, FetchRequest, Fetched, Pins};
use super::fix::{self, FixPlan, Risk, SplitFile};
use super::kept::Kept;
use super::options::{ConfigChoice, SessionOptions};
use super::settings::Run;
use super::snapshot::{Item, Record};
use super::status::Status;
use crate::load::fetch::FetchProgress;
use crate::load::project::ProjectVariant;
use crate::load::remote::Lock;
use crate::model::ObjectReader;
use crate::source::read_text;
use crate::system::{Overlay, System};

/// What a live dump is called in reports.
pub const LIVE_NAME: &str = "<live>";

/// A system, the caller's options and the configuration. Nothing in it prints.
///
/// It keeps the last command's renders, and for an editor the cluster state. Each command
/// sees for itself which files have changed, the configuration aside.
pub struct Session {
    /// The system, with the unsaved texts and the live dump.
    files: Overlay,
    options: SessionOptions,
    config: ConfigFile,
    gaps: BTreeMap<Gap, BTreeSet<String>>,
    kept: Mutex<Kept>,
}

impl Session {
    /// Reads the configuration, and collects a live dump if asked to. No input is read yet.
    pub fn open(system: Arc<dyn System>, options: SessionOptions) -> Result<Session, SessionError> {
        let config = read_config(&*system, &options.config)?;
        let kept = Mutex::new(Kept::new(&*system, &options));
        let files = Overlay::new(system);
        let mut session = Session { files, options, config, gaps: BTreeMap::new(), kept };
        if session.options.is_live {
            session.add_live_dump()?;
        }
        Ok(session)
    }

    /// It writes no file and reads no pipe. It has no configuration until `reread_config`.
    pub fn for_editor(system: Arc<dyn System>, options: SessionOptions) -> Session {
        let kept = Kept::in_memory(&*system, &options);
        Session {
            files: Overlay::new(system),
            options: SessionOptions { ignores_stdin: true, shows_progress: false, ..options },
            config: ConfigFile::default(),
            gaps: BTreeMap::new(),
            kept: Mutex::new(kept),
        }
    }

    fn add_live_dump(&mut self) -> Result<(), SessionError> {
        let options = &mut self.options;
        let custom_kinds = self.config.config.custom_kinds.clone();
        let reader = ObjectReader { custom_kinds, ..ObjectReader::default() };
        let Collected { json, gaps } = collect::collect(
            &self.files,
            options.context.as_deref(),
            options.namespace.as_deref(),
            &reader,
        )?;
        if options.inputs.is_empty() && options.environments.is_empty() {
            options.inputs.push(LIVE_NAME.into());
        } else {
            options.cluster.push(LIVE_NAME.into());
        }
        self.files.set_text(Path::new(LIVE_NAME), json);
        self.gaps = gaps;
        Ok(())
    }

    /// From now on the file reads as `text`, which an editor has not saved.
    pub fn set_text(&mut self, path: &Path, text: String) {
        self.files.set_text(path, text);
    }

    /// From now on the file reads as it is saved.
    pub fn reload(&mut self, path: &Path) {
        self.files.remove_text(path);
    }

    /// One that is not valid leaves the last in force.
    pub fn reread_config(&mut self) -> Result<(), SessionError> {
        let config = read_config(&self.files, &self.options.config)?;
        if config.text != self.config.text {
            self.kept.get_mut().unwrap_or_else(PoisonError::into_inner).forget_clusters();
        }
        self.config = config;
        Ok(())
    }

    /// The resources that kubectl could not get, by why.
    pub fn gaps(&self) -> &BTreeMap<Gap, BTreeSet<String>> {
        &self.gaps
    }

    /// The live dump, cut down to what a diagnosis needs and a ticket may hold.
    pub fn incident_record(&self) -> Result<String, SessionError> {
        let settings = &self.run()?.environments[0].project;
        let dump =
            Dump::read(&self.files.frozen(), vec![LIVE_NAME.into()], settings, Record::read)?;
        Ok(dump.incident_record())
    }

    /// A folder that is named with no environment or cluster bypasses the configured environments,
    /// which surprises whoever configured them.
    pub fn bypasses_environments(&self) -> bool {
        let options = &self.options;
        !self.config.config.environments.is_empty()
            && options.environments.is_empty()
            && options.cluster.is_empty()
            && options.inputs.iter().any(|input| self.system().is_folder(Path::new(input)))
    }

    /// Writes a baseline too, if the options ask for one.
    pub fn check(&self) -> Result<CheckResult, SessionError> {
        self.check_with(FixSearch::Bounded)
    }

    pub fn check_with(&self, fixes: FixSearch) -> Result<CheckResult, SessionError> {
        check::check(self.run()?, &self.files, fixes)
    }

    /// The findings where the rules put them, with no fixes.
    pub(super) fn judge(&self) -> Result<Vec<Checked>, SessionError> {
        let run = self.run()?;
        check::without_fixes(&run.environments.iter().collect::<Vec<_>>(), &run, &self.files)
    }

    /// Writes nothing.
    pub fn fixes(&self, risk: Risk) -> Result<FixPlan, SessionError> {
        fix::plan_fixes(&self.run()?, &self.files, risk)
    }

    /// Writes each edited file once.
    pub fn apply(&self, plan: &FixPlan) -> Result<Vec<SplitFile>, SessionError> {
        fix::write_files(self.system(), plan)
    }

    /// Brings the input's remote sources into the cache, and pins those that may move.
    pub fn fetch(
        &self,
        pins: Pins,
        on_progress: &(dyn Fn(FetchProgress<'_>) + Sync),
    ) -> Result<Fetched, SessionError> {
        let options =
            SessionOptions { ignores_stdin: true, shows_progress: false, ..self.options.clone() };
        let path = self.lock_path();
        let stored = Lock::read(self.system(), &path)?;
        let lock = if pins == Pins::Keep { stored } else { Lock::default() };
        let run = self.run_with(&options, lock)?;

        let is_at_root = path.parent() == Some(self.system().working_folder());
        let covers_all = is_at_root
            && options.inputs.is_empty()
            && options.environments.is_empty()
            && !options.forbids_rendering;
        let replaces_lock = pins == Pins::Update && covers_all;
        let request = FetchRequest { run: &run, lock: path, replaces_lock, on_progress };
        fetch::fetch(&request, &self.files)
    }

    /// Reads the dump at `paths`, or in the pipe, from which a snapshot can then be made.
    pub fn dump(&self, paths: &[String]) -> Result<Dump<Item>, SessionError> {
        // The configured cluster is the last snapshot, which the shell may have just emptied.
        let inputs = [paths, &self.options.cluster].concat();
        Ok(Dump::read(
            &self.files.frozen(),
            inputs,
            &self.run()?.environments[0].project,
            Item::read,
        )?)
    }

    /// Asks a question of each environment, and of each of its alternative overlays.
    ///
    /// A project that the question does not apply to is passed over, unless all are like that.
    pub fn for_each_project<E: ProjectError>(
        &self,
        mut ask: impl FnMut(Analysis) -> Result<Status, E>,
    ) -> Result<Status, E> {
        let mut status = None;
        let mut misses = Vec::new();
        for analysis in self.analyses()? {
            match ask(analysis) {
                Ok(answer) => status = status.max(Some(answer)),
                Err(error) if error.is_miss() => misses.push(error),
                Err(error) => return Err(error),
            }
        }
        // There is always a project, so with no answer there is a miss.
        status.ok_or_else(|| misses.swap_remove(0))
    }

    fn analyses(&self) -> Result<Vec<Analysis>, SessionError> {
        let run = self.run()?;
        let mut files = self.files.clone();
        let mut loaded = Vec::new();
        for settings in &run.environments {
            let mut projects = settings.load(&files.frozen())?;
            if run.environments.len() > 1 {
                projects[0].sources.keep_pipes(&mut files);
            }
            // Stand-ins for remote charts are only linted, never placed.
            projects.retain(|project| project.variant != ProjectVariant::StandIns);
            let settings = Arc::new(settings.clone());
            loaded.extend(projects.into_iter().map(|project| (settings.clone(), project)));
        }
        let is_one_of_several = loaded.len() > 1;
        let analysis = |(settings, project)| Analysis { settings, project, is_one_of_several };
        Ok(loaded.into_iter().map(analysis).collect())
    }

    fn run(&self) -> Result<Run, SessionError> {
        let lock = Lock::read(self.system(), &self.lock_path())?;
        self.run_with(&self.options, lock)
    }

    fn run_with(&self, options: &SessionOptions, lock: Lock) -> Result<Run, SessionError> {
        let kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner).pass_on();
        environments::choose(&self.files.frozen(), options, &self.config, lock, &kept)
    }

    fn lock_path(&self) -> PathBuf {
        environments::lock_path(self.system(), &self.options, &self.config)
    }

    fn system(&self) -> &dyn System {
        &self.files
    }
}

fn read_config(system: &dyn System, choice: &ConfigChoice) -> Result<ConfigFile, SessionError> {
    let path = match choice {
        ConfigChoice::Nearest => config::find(system, system.working_folder()),
        ConfigChoice::File(path) => Some(path.clone()),
        ConfigChoice::None => None,
    };
    let Some(path) = path else { return Ok(ConfigFile::default()) };
    tracing::debug!(file = ?path, "reading the configuration");
    match read_text(system, &path) {
        Ok(text) => Ok(ConfigFile::parse(system, &path, text)?),
        Err(cause) => Err(SessionError::UnreadableConfig { path, cause }),
    }
}
