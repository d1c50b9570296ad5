//! The copies of remote charts that some folders hold.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::release_source::ChartPlace;
use crate::load::render::helm::metadata::ChartMetadata;
use crate::load::render::helm::versions;
use crate::system::System;

struct ChartCopy {
    path: PathBuf,
    name: String,
    version: String,
    is_wrapper: bool,
}

impl ChartCopy {
    fn read(path: PathBuf, system: &dyn System) -> Option<ChartCopy> {
        let ChartMetadata { name, version, is_wrapper } = ChartMetadata::read(system, &path)?;
        Some(ChartCopy { path, name, version, is_wrapper })
    }
}

fn entries_of(folders: &[impl AsRef<Path>], system: &dyn System) -> Vec<PathBuf> {
    let entries = folders.iter().map(AsRef::as_ref).flat_map(|folder| {
        let entries = system.read_folder(folder).unwrap_or_default();
        entries.into_iter().map(|entry| folder.join(entry.name))
    });
    entries.filter(|path| !path.ends_with(".git")).sorted().collect()
}

#[derive(Default)]
pub struct ChartCopies(Vec<ChartCopy>);

impl ChartCopies {
    /// Each is known by its own manifest, since a file's name may begin like another chart's.
    pub fn in_folders(folders: &[impl AsRef<Path>], system: &dyn System) -> ChartCopies {
        let entries = entries_of(folders, system).into_iter();
        ChartCopies(entries.filter_map(|path| ChartCopy::read(path, system)).collect())
    }

    /// A configured folder may be a chart itself, or a checkout that has its charts further down.
    pub fn at_or_below(folders: &[impl AsRef<Path>], system: &dyn System) -> ChartCopies {
        const DEEPEST: usize = 3;
        let mut copies = Vec::new();
        let mut level = folders.iter().map(|folder| folder.as_ref().to_owned()).collect_vec();
        for _ in 0..=DEEPEST {
            let mut others = Vec::new();
            for path in level {
                match ChartCopy::read(path.clone(), system) {
                    Some(copy) => copies.push(copy),
                    None => others.push(path),
                }
            }
            level = entries_of(&others, system);
        }
        ChartCopies(copies)
    }

    /// A wrapper is no copy of the chart that it wraps.
    pub fn without_wrappers(mut self) -> ChartCopies {
        self.0.retain(|copy| !copy.is_wrapper);
        self
    }

    /// The newest copy that the release would take. Another version may read its values quite
    /// differently.
    pub fn find(&self, reference: &str, wanted: &str) -> ChartPlace {
        let name = reference.rsplit('/').next().unwrap_or(reference);
        let named = self.0.iter().filter(|copy| copy.name == name);
        let newest_first = named
            .sorted_by_key(|copy| std::cmp::Reverse(versions::parse(&copy.version)))
            .collect_vec();
        match newest_first.iter().find(|copy| versions::satisfies(&copy.version, wanted)) {
            Some(copy) => ChartPlace::Copy(copy.path.clone()),
            None => ChartPlace::Remote {
                mismatch: newest_first
                    .first()
                    .map(|copy| (copy.version.clone(), wanted.to_owned())),
            },
        }
    }
}
