//! Finds objects of a few kinds among the manifests and the rendered texts.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::load::render::file_part::FilePart;
use crate::load::render::texts::Texts;
use crate::load::render::yaml_file::{FileValue, YamlFile};
use crate::source::{FileId, Sources};
use crate::work;
use crate::yaml::edit::PathStep;

/// A longer file is a dump.
const LONGEST_SEARCHED: u64 = 16 << 20;

#[derive(Clone)]
pub struct ReleaseDocument {
    parsed: Arc<YamlFile>,
    pub part: FilePart,
}

impl ReleaseDocument {
    pub fn root(&self) -> FileValue<'_> {
        work::count(1);
        self.parsed.at(&self.part.path)
    }

    /// The value at a place in its file.
    pub fn at(&self, part: &FilePart) -> FileValue<'_> {
        self.parsed.at(&part.path)
    }

    pub fn spec(&self) -> FileValue<'_> {
        self.root().get("spec")
    }

    pub fn kind(&self) -> &str {
        self.root().get("kind").text()
    }

    pub fn name(&self) -> &str {
        self.root().get("metadata").get("name").text()
    }

    pub fn namespace(&self) -> Option<&str> {
        self.root().get("metadata").get("namespace").word()
    }
}

/// The documents of one kind in the files that have been searched for it.
#[derive(Default)]
struct KindIndex {
    /// How many of the files, counted from the first.
    searched: usize,
    files: FxHashSet<FileId>,
    all: Vec<ReleaseDocument>,
    by_name: FxHashMap<String, Vec<ReleaseDocument>>,
}

#[derive(Default)]
pub struct Documents {
    /// The files to look things up in.
    files: Vec<FileId>,
    /// By group and kind.
    indexes: FxHashMap<(String, String), KindIndex>,
    /// The cluster that a file's objects go to, where it is one of several.
    pub clusters: FxHashMap<FileId, String>,
    /// The real folder that a file lies in, or that a rendering was made from.
    pub homes: FxHashMap<FileId, PathBuf>,
    /// By API group and kind, and then by file.
    found: FxHashMap<(String, String), FxHashMap<FileId, Vec<ReleaseDocument>>>,
}

impl Documents {
    pub fn files(&self) -> &[FileId] {
        &self.files
    }

    pub fn add_files(&mut self, files: &[FileId]) {
        self.files.extend(files);
    }

    pub fn retain_files(&mut self, is_kept: impl Fn(&FileId) -> bool) {
        self.files.retain(is_kept);
        self.indexes.clear();
    }

    /// The manifests of this API group and kind in one file. What was dumped from a cluster has
    /// been applied already.
    pub fn in_file(
        &mut self,
        file: FileId,
        kind: (&str, &str),
        texts: Texts<'_>,
    ) -> Vec<ReleaseDocument> {
        work::count(1);
        let by_file = self.found.entry((kind.0.into(), kind.1.into())).or_default();
        by_file.entry(file).or_insert_with(|| search_file(file, kind, texts)).clone()
    }

    /// All of that kind, those in the file `near` first.
    pub fn all(
        &mut self,
        kind: (&str, &str),
        near: FileId,
        texts: Texts<'_>,
    ) -> Vec<ReleaseDocument> {
        self.search(kind, None, near, texts)
    }

    /// As `all`. With a name, it may leave out those of other names.
    fn search(
        &mut self,
        kind: (&str, &str),
        name: Option<&str>,
        near: FileId,
        texts: Texts<'_>,
    ) -> Vec<ReleaseDocument> {
        let key = (kind.0.to_owned(), kind.1.to_owned());
        let mut index = self.indexes.remove(&key).unwrap_or_default();
        while let Some(&file) = self.files.get(index.searched) {
            index.searched += 1;
            index.files.insert(file);
            for document in self.in_file(file, kind, texts) {
                index.by_name.entry(document.name().into()).or_default().push(document.clone());
                index.all.push(document);
            }
        }

        let mut found = match name {
            Some(name) => index.by_name.get(name).cloned().unwrap_or_default(),
            None => index.all.clone(),
        };
        if !index.files.contains(&near) {
            found.extend(self.in_file(near, kind, texts));
        }
        found.sort_by_key(|document| document.part.file != near);
        self.indexes.insert(key, index);
        found
    }

    pub fn home(&self, file: FileId, sources: &Sources) -> PathBuf {
        if let Some(home) = self.homes.get(&file) {
            return home.clone();
        }
        sources.real_path(file).and_then(Path::parent).unwrap_or(Path::new(".")).to_owned()
    }

    /// The object that `reference`, a field of `from`, names. Clusters that share a repository
    /// often give theirs one name, so of several it is the one whose folder is nearest.
    pub fn find(
        &mut self,
        group: &str,
        reference: FileValue<'_>,
        from: &ReleaseDocument,
        texts: Texts<'_>,
    ) -> Option<ReleaseDocument> {
        let mut candidates = self.nearest(group, reference, from, texts);
        if candidates.len() > 1 {
            let home = self.home(from.part.file, texts.sources);
            candidates.sort_by_cached_key(|document| {
                let other = self.home(document.part.file, texts.sources);
                Reverse(home.iter().zip(&other).take_while(|(ours, theirs)| ours == theirs).count())
            });
        }
        candidates.into_iter().next()
    }

    /// A ConfigMap or a Secret, unless several that differ could be meant.
    pub fn find_data(
        &mut self,
        reference: FileValue<'_>,
        from: &ReleaseDocument,
        texts: Texts<'_>,
    ) -> Option<ReleaseDocument> {
        let candidates = self.nearest("", reference, from, texts);
        let data = |document: &ReleaseDocument| {
            ["data", "stringData"].map(|field| document.root().get(field).to_json())
        };
        if candidates.iter().map(data).all_equal() { candidates.into_iter().next() } else { None }
    }

    /// Those in the same file, or else the same cluster, or else in none. Never another cluster's.
    fn nearest(
        &mut self,
        group: &str,
        reference: FileValue<'_>,
        from: &ReleaseDocument,
        texts: Texts<'_>,
    ) -> Vec<ReleaseDocument> {
        let kind = reference.get("kind").text();
        let name = reference.get("name").text();
        let namespace = reference.get("namespace").word().or(from.namespace());
        let is_in_namespace = |document: &ReleaseDocument| match (document.namespace(), namespace) {
            (Some(actual), Some(wanted)) => actual == wanted,
            _ => true,
        };
        let mut candidates = self.search((group, kind), Some(name), from.part.file, texts);

        let cluster = self.clusters.get(&from.part.file);
        let cluster_of = |document: &ReleaseDocument| self.clusters.get(&document.part.file);
        candidates.retain(|document| {
            let is_elsewhere =
                cluster.is_some() && ![cluster, None].contains(&cluster_of(document));
            document.name() == name && is_in_namespace(document) && !is_elsewhere
        });
        candidates.into_iter().min_set_by_key(|document| {
            (document.part.file != from.part.file, cluster_of(document) != cluster)
        })
    }
}

fn search_file(
    file: FileId,
    (group, kind): (&str, &str),
    texts: Texts<'_>,
) -> Vec<ReleaseDocument> {
    let sources = texts.sources;
    let may_hold_one = sources.len(file) <= LONGEST_SEARCHED
        && sources.contains(file, group)
        && sources.contains(file, kind);
    if !may_hold_one {
        return Vec::new();
    }
    let Ok(parsed) = texts.parse(file) else { return Vec::new() };

    let mut parts = Vec::new();
    for (step, root) in parsed.root().steps() {
        let part = FilePart { file, path: vec![step] };
        for index in 0..root.get("items").children().count() {
            parts.push(part.below(&["items"]).join(&[PathStep::Index(index)]));
        }
        parts.push(part);
    }

    let mut documents = Vec::new();
    for part in parts {
        let object = parsed.at(&part.path);
        let api_version = object.get("apiVersion").text();
        let object_group = api_version.split_once('/').map_or("", |(group, _)| group);
        let is_live = object.get("metadata").get("uid").is_set();
        if object.get("kind").text() == kind && object_group == group && !is_live {
            documents.push(ReleaseDocument { parsed: parsed.clone(), part });
        }
    }
    documents
}
