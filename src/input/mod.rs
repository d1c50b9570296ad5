//! Finds the input files, decides what in them is Kubernetes, and streams the objects in parallel.

#[cfg(any(test, fuzzing))]
pub mod differential;
mod discover;
mod error;
mod feed;
mod file;
mod kinds;
mod lists;
mod mistakes;
mod objects;
mod patch;
mod progress;
mod reread;
mod skip;
mod sniff;
mod split_json;
mod split_yaml;
mod stream;
mod template;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use crate::source::{FileId, Files, Sources};
use crate::syntax::{Duplicate, Fault, Value};
use discover::Input;
use progress::Progress;

pub use discover::stdin_is_redirected;
pub use error::InputError;
pub use reread::reread;
pub use skip::{SkipReason, Skipped};

/// What to read. Each entry is a file, a folder, a glob or `-`.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// When empty: standard input if it is a pipe or a file, else the configured paths, else the current folder.
    pub inputs: Vec<String>,
    /// Standard input is read only if it is named, as `-`.
    pub ignores_stdin: bool,
    pub cluster: Vec<String>,
    pub configured_paths: Vec<String>,
    /// Matched against the absolute path of each input, and of each folder above it.
    pub excludes: Vec<glob::Pattern>,
    /// Whether a long read may draw a bar on standard error.
    pub progress: bool,
}

/// One Kubernetes object. Its type may have been inherited from a typed list, or inferred from its shape.
pub struct Object<'a> {
    pub root: Value<'a>,
    pub api_version: &'a str,
    pub kind: &'a str,
    /// Whether it came from `--cluster`.
    pub is_cluster_state: bool,
    pub duplicates: &'a [Duplicate],
}

pub struct Loaded<T> {
    pub sources: Sources,
    /// In input order, the inputs before the cluster state.
    pub objects: Vec<T>,
    pub faults: Vec<Fault>,
    pub skipped: Vec<Skipped>,
    /// A List or a cluster file was cut off or lost items to a fault, so nothing may be judged against it as if whole.
    pub incomplete_dump: bool,
}

type Convert<'a, T> = &'a (dyn Fn(&Object<'_>) -> Option<T> + Sync);

/// Reads every object and keeps what `convert` makes of it.
///
/// `convert` returns `None` for kinds that it has no use for. It may see an object more than once.
pub fn load<T: Send>(
    request: &Request,
    files: &Files,
    convert: impl Fn(&Object<'_>) -> Option<T> + Sync,
) -> Result<Loaded<T>, InputError> {
    let read = |paths: &[String]| read_all(&discover::inputs(paths, request)?, request, files, &convert);
    if !request.inputs.is_empty() {
        return read(&request.inputs);
    }
    let has_configured_paths = !request.configured_paths.is_empty();
    if !request.ignores_stdin
        && discover::stdin_is_redirected()
        && !request.cluster.iter().any(|path| path == discover::STDIN)
    {
        match read(&[discover::STDIN.to_owned()]) {
            // CI runners often attach an empty pipe.
            Err(InputError::EmptyPipe) if has_configured_paths => {}
            result => return result,
        }
    }
    if has_configured_paths { read(&request.configured_paths) } else { read(&[".".to_owned()]) }
}

fn read_all<T: Send>(
    inputs: &[Input],
    request: &Request,
    files: &Files,
    convert: Convert<'_, T>,
) -> Result<Loaded<T>, InputError> {
    let progress = Progress::new(request.progress, inputs.iter().map(|input| input.size).sum());
    let read: Vec<_> = inputs
        .par_iter()
        .with_max_len(1)
        .enumerate()
        .map(|(index, input)| file::read(input, files, FileId(index as u32), convert, &progress))
        .collect();
    let mut loaded = Loaded {
        sources: Sources::default(),
        objects: Vec::new(),
        faults: Vec::new(),
        skipped: Vec::new(),
        incomplete_dump: false,
    };
    for file in read {
        let (source, contents) = file?;
        let file = loaded.sources.add(source);
        if loaded.objects.is_empty() {
            loaded.objects = contents.objects;
        } else {
            loaded.objects.extend(contents.objects);
        }
        loaded.faults.extend(contents.faults);
        loaded.skipped.extend(contents.skipped.map(|reason| Skipped { file, reason }));
        loaded.incomplete_dump |= contents.is_incomplete;
    }
    Ok(loaded)
}
