//! Reads the files of a request, and gathers what they hold.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::discover::{self, Input};
use super::error::InputError;
use super::file_reader::{FileReader, ReadFile};
use super::foreign::DamagedObject;
use super::request::{InputObject, InputRequest};
use super::skip::Skipped;
use super::stdin::has_piped_input;
use super::unchecked::Unchecked;
use crate::source::{FileId, Sources};
use crate::system::{FileStamp, System};
use crate::yaml::syntax::SyntaxError;

const MOST_FILES_NAMED: usize = 3;
/// So many files can be added to the input before a cluster that was kept must be read again.
const SPARE_IDS: usize = 256;

pub struct Loaded<T> {
    pub sources: Sources,
    /// In input order, the inputs before the cluster state.
    pub objects: Vec<T>,
    /// The files that are not cluster state.
    pub inputs: Vec<FileId>,
    pub faults: Vec<SyntaxError>,
    pub skipped: Vec<Skipped>,
    /// What may create pods, and is neither among the objects nor among the faults.
    pub unchecked: Vec<Unchecked>,
    pub damaged: Vec<DamagedObject>,
    /// Cluster state was asked for and gave no object. That matters only if it is going to be used.
    pub useless_cluster: Option<InputError>,
    /// A List or a cluster file was cut off or lost items to a fault, so nothing may be judged
    /// against it as if whole.
    pub incomplete_dump: bool,
}

impl<T> Loaded<T> {
    fn new(sources: Sources) -> Loaded<T> {
        Loaded {
            sources,
            objects: Vec::new(),
            inputs: Vec::new(),
            faults: Vec::new(),
            skipped: Vec::new(),
            unchecked: Vec::new(),
            damaged: Vec::new(),
            useless_cluster: None,
            incomplete_dump: false,
        }
    }

    fn add(&mut self, ReadFile { source, is_cluster_state, contents }: ReadFile<T>) {
        let file = self.sources.add(source);
        let Some(contents) = contents else { return };
        if !is_cluster_state {
            self.inputs.push(file);
            self.unchecked.extend(contents.unchecked);
        }
        if self.objects.is_empty() {
            self.objects = contents.objects;
        } else {
            self.objects.extend(contents.objects);
        }
        self.faults.extend(contents.faults);
        self.damaged.extend(contents.damaged);
        if let Some(reason) = contents.skipped {
            tracing::debug!(file = ?self.sources.name(file), %reason, "skipped a file");
            self.skipped.push(Skipped { file, reason });
        }
        self.incomplete_dump |= contents.is_incomplete;
    }
}

/// The files of a request, found and not yet read.
pub struct Inputs<'a> {
    request: &'a InputRequest,
    /// The cluster state comes last.
    all: Vec<Input>,
}

/// The cluster state of a request, which later loads can take as it is.
#[derive(Clone)]
pub struct ReadCluster<T> {
    /// Its objects hold the ids of their files, which therefore cannot move.
    first_id: usize,
    stamps: Vec<(String, FileStamp)>,
    files: Vec<ReadFile<T>>,
}

/// Reads every object and keeps what `convert` makes of it.
///
/// `convert` returns `None` for kinds that it has no use for. It may see an object more than once.
pub fn load<T: Send>(
    request: &InputRequest,
    system: &Arc<dyn System>,
    convert: impl Fn(&InputObject<'_>) -> Option<T> + Sync,
) -> Result<Loaded<T>, InputError> {
    Inputs::find(request, &**system)?.load(system, None, convert)
}

impl<'a> Inputs<'a> {
    pub fn find(request: &'a InputRequest, system: &dyn System) -> Result<Inputs<'a>, InputError> {
        let all = discover::inputs(system, &paths_to_read(request, system), request)?;
        Ok(Inputs { request, all })
    }

    /// The cluster state stays.
    pub fn leave_out(&mut self, is_unwanted: impl Fn(&Path) -> bool) {
        self.all.retain(|input| {
            input.is_cluster_state || !input.path.as_deref().is_some_and(&is_unwanted)
        });
    }

    /// With `cluster`, only the other files are read.
    pub fn load<T: Send>(
        &self,
        system: &Arc<dyn System>,
        cluster: Option<ReadCluster<T>>,
        convert: impl Fn(&InputObject<'_>) -> Option<T> + Sync,
    ) -> Result<Loaded<T>, InputError> {
        let unread = if cluster.is_some() { &self.all[..self.cluster_start()] } else { &self.all };
        let reader = FileReader::new(&**system, unread, self.request.progress, &convert);
        let (mut files, archives) = reader.read(0)?;
        if let Some(cluster) = cluster {
            files.resize_with(cluster.first_id, || ReadFile::without_contents("", None));
            files.extend(cluster.files);
        }
        files.extend(reader.read_members(archives, files.len())?);

        let mut loaded = Loaded::new(Sources::new(system.clone()));
        loaded.useless_cluster = useless_cluster(&files, self.request);
        files.into_iter().for_each(|file| loaded.add(file));
        Ok(loaded)
    }

    /// `None` if it comes from a pipe, of which nothing tells whether it has changed.
    pub fn read_cluster<T: Send>(
        &self,
        system: &dyn System,
        convert: impl Fn(&InputObject<'_>) -> Option<T> + Sync,
    ) -> Result<Option<ReadCluster<T>>, InputError> {
        // Taken first, so that a change during the read shows next time.
        let Some(stamps) = self.cluster_stamps(system) else { return Ok(None) };
        let first_id = self.cluster_start() + SPARE_IDS;
        let unread = &self.all[self.cluster_start()..];
        let reader = FileReader::new(system, unread, self.request.progress, &convert);
        let (mut files, archives) = reader.read(first_id)?;
        files.extend(reader.read_members(archives, first_id + files.len())?);
        Ok(Some(ReadCluster { first_id, stamps, files }))
    }

    /// Whether reading the cluster state again would give the same.
    pub fn can_reuse<T>(&self, cluster: &ReadCluster<T>, system: &dyn System) -> bool {
        self.cluster_start() <= cluster.first_id
            && self.cluster_stamps(system).is_some_and(|stamps| stamps == cluster.stamps)
    }

    fn cluster_start(&self) -> usize {
        self.all.partition_point(|input| !input.is_cluster_state)
    }

    fn cluster_stamps(&self, system: &dyn System) -> Option<Vec<(String, FileStamp)>> {
        let stamp = |input: &Input| Some((input.name.clone(), system.stamp(input.path.as_ref()?)?));
        self.all[self.cluster_start()..].iter().map(stamp).collect()
    }
}

fn paths_to_read(request: &InputRequest, system: &dyn System) -> Vec<String> {
    if !request.inputs.is_empty() {
        return request.inputs.clone();
    }
    let is_stdin_free =
        !request.ignores_stdin && !request.cluster.iter().any(|path| path == discover::STDIN);
    let has_configured_paths = !request.configured_paths.is_empty() || request.has_charts;
    if has_configured_paths {
        if is_stdin_free && has_piped_input(system) {
            return vec![discover::STDIN.into()];
        }
        return request.configured_paths.clone();
    }
    // With nothing configured, an empty pipe more likely means that the command before it failed.
    if is_stdin_free && system.is_stdin_redirected() {
        return vec![discover::STDIN.into()];
    }
    vec![".".into()]
}

fn useless_cluster<T>(files: &[ReadFile<T>], request: &InputRequest) -> Option<InputError> {
    let of_cluster = files.iter().filter(|file| file.is_cluster_state);
    let read = of_cluster.filter_map(|file| Some((file, file.contents.as_ref()?))).collect_vec();
    if request.cluster.is_empty() || read.iter().any(|(_, contents)| !contents.objects.is_empty()) {
        return None;
    }
    if read.is_empty() {
        let names = request.cluster.join(", ");
        return Some(InputError::UselessCluster(format!("{names} holds no YAML or JSON file")));
    }
    let descriptions = read
        .iter()
        .map(|(file, contents)| format!("{} {}", file.source.name(), contents.describe()));
    Some(InputError::UselessCluster(descriptions.take(MOST_FILES_NAMED).join("; ")))
}
