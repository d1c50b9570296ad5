//! A configuration that is being worked out.

use itertools::Itertools;

/// The environment for whatever no other has.
pub(super) const OTHER: &str = "other";

#[derive(Clone, Debug, Default)]
pub(super) struct Draft {
    pub entries: Vec<Entry>,
    pub cluster_files: Vec<ClusterFile>,
    /// The entries leave something to `OTHER`.
    pub has_remainder: bool,
}

/// One thing that an environment deploys.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub environment: String,
    /// A folder or a file, from the working folder.
    pub path: String,
    pub kind: EntryKind,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum EntryKind {
    Path,
    Chart { values: Option<String> },
}

/// A file that describes nodes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ClusterFile {
    pub path: String,
    /// It holds a cluster's Nodes, rather than pools.
    pub is_dump: bool,
}

impl Draft {
    pub fn environments(&self) -> Vec<&str> {
        self.entries.iter().map(|entry| entry.environment.as_str()).sorted().dedup().collect()
    }
}

/// The parts of a name or a path, such as `eu`, `prod` and `yaml`.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}
