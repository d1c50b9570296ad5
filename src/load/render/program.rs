//! Runs each job of helm or kustomize once, however often and in whichever run it is asked for.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::load::remote::{Cache, JobDigest, ProgramOutput, RenderCache, is_repeatable};
use crate::system::{ExternalProgram, Job, System};

type Outputs = FxHashMap<JobDigest, Arc<OnceLock<ProgramOutput>>>;

/// Lets environments, revisions and passes of `fix` share the jobs that they have in common.
///
/// The default has no cache, and so renders afresh.
#[derive(Clone, Default)]
pub struct Runner(Arc<State>);

#[derive(Default)]
struct State {
    outputs: Mutex<Outputs>,
    /// Those of the session's last command.
    earlier: Outputs,
    cache: Option<Cache>,
    only_reads_cache: bool,
    /// Opened for the first job, so that a run with none leaves no trace.
    renders: OnceLock<Option<RenderCache>>,
    helm_version: OnceLock<Option<String>>,
    kustomize_version: OnceLock<Option<String>>,
}

impl Runner {
    pub fn new(cache: Option<Cache>) -> Runner {
        Runner(Arc::new(State { cache, ..State::default() }))
    }

    /// Starts from what other runs have stored, and stores nothing.
    pub fn only_reading(cache: Option<Cache>) -> Runner {
        Runner(Arc::new(State { cache, only_reads_cache: true, ..State::default() }))
    }

    /// For a session's next command. It inherits only the outputs that this one was asked for, so
    /// that those of old edits do not pile up.
    pub fn successor(&self) -> Runner {
        let mut earlier = self.outputs().clone();
        // A command that failed early says nothing of what is still needed.
        if earlier.is_empty() {
            earlier.clone_from(&self.0.earlier);
        }
        earlier.retain(|_, output| output.get().is_some_and(is_repeatable));
        let State { only_reads_cache, .. } = *self.0;
        // Later jobs are of unsaved text, and a look for them would cost a run of the program.
        let has_started = only_reads_cache && !earlier.is_empty();
        let cache = if has_started { None } else { self.0.cache.clone() };
        Runner(Arc::new(State { earlier, cache, only_reads_cache, ..State::default() }))
    }

    pub fn run(&self, system: &dyn System, job: &Job) -> ProgramOutput {
        let digest = JobDigest::of(job);
        let inherited = || self.0.earlier.get(&digest).cloned().unwrap_or_default();
        // The lock is let go here, so that other jobs may run meanwhile.
        let output = self.outputs().entry(digest).or_insert_with(inherited).clone();
        output.get_or_init(|| self.find_or_run(system, job, digest)).clone()
    }

    fn find_or_run(&self, system: &dyn System, job: &Job, digest: JobDigest) -> ProgramOutput {
        let run = || system.run(job).map(Arc::from);
        let Some(renders) = self.renders(system) else { return run() };
        let Some(version) = self.version(system, job.program) else { return run() };
        if let Some(output) = renders.find(digest, version) {
            tracing::debug!(program = job.program.name(), "found a render in the cache");
            return output;
        }
        let output = run();
        if !self.0.only_reads_cache
            && let Err(cause) = renders.store(digest, version, &output)
        {
            tracing::warn!(%cause, "a render was not stored");
        }
        output
    }

    fn renders(&self, system: &dyn System) -> Option<&RenderCache> {
        let cache = self.0.cache.as_ref()?;
        let open = || {
            // To open it would make it.
            if self.0.only_reads_cache && !RenderCache::exists(cache, system) {
                return None;
            }
            let opened = RenderCache::open(cache, system);
            opened.inspect_err(|cause| tracing::warn!(%cause, "the cache is not used")).ok()
        };
        self.0.renders.get_or_init(open).as_ref()
    }

    fn version(&self, system: &dyn System, program: ExternalProgram) -> Option<&str> {
        let version = match program {
            ExternalProgram::Helm => &self.0.helm_version,
            ExternalProgram::Kustomize => &self.0.kustomize_version,
        };
        version.get_or_init(|| system.version(program)).as_deref()
    }

    fn outputs(&self) -> MutexGuard<'_, Outputs> {
        self.0.outputs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Outputs and their digests are secret.
impl fmt::Debug for Runner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Runner").finish_non_exhaustive()
    }
}
