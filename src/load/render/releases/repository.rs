//! Finds the paths and charts that a release names, where they are on this machine.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;

use super::release_source::ChartPlace;
use crate::load::remote::{Remote, Remotes, Wanted};
use crate::load::render::failure::lack_of_submodule;
use crate::load::render::helm::metadata::MANIFEST;
use crate::source::repository::is_git_root;
use crate::system::{Hindrance, Links, System, Walk};

pub struct Repository<'a> {
    pub system: &'a dyn System,
    remotes: &'a Remotes,
    /// The folders that its paths may start from, likeliest first.
    roots: Vec<PathBuf>,
    /// The last part of each URL that it was cloned from.
    names: Vec<String>,
}

impl<'a> Repository<'a> {
    /// The repository that holds `folder`. Without git, its root is any of the folders above that
    /// has the path.
    pub fn around(
        system: &'a dyn System,
        remotes: &'a Remotes,
        folder: &Path,
        configured: Option<&Path>,
    ) -> Repository<'a> {
        let folder = system.absolute(folder);
        let top = folder.ancestors().find(|folder| is_git_root(system, folder));
        let mut roots: Vec<PathBuf> =
            top.into_iter().chain(configured).map(Path::to_owned).collect();
        if top.is_none() {
            roots.push(system.absolute(Path::new(".")));
            roots.extend(
                folder
                    .ancestors()
                    .filter(|ancestor| ancestor.parent().is_some())
                    .map(Path::to_owned),
            );
        }

        let config = top
            .and_then(|top| system.read_to_string(&top.join(".git/config")).ok())
            .unwrap_or_default();
        let urls = config.lines().filter_map(|line| line.trim().strip_prefix("url = "));
        let names = urls
            .filter(|url| url.contains(':') && !url.starts_with("file:"))
            .map(last_name)
            .collect();
        Repository { system, remotes, roots, names }
    }

    /// Another repository, from the cache. This one is always read as it stands.
    pub fn other(&self, url: &str, wanted: Wanted) -> Option<Repository<'a>> {
        if url.is_empty() || self.is(url) {
            return None;
        }
        let folder = self.remotes.find(self.system, &Remote::git(url, wanted))?;
        Some(Repository::around(self.system, self.remotes, &folder, None))
    }

    /// The fetched repository that holds `path`, if one does.
    pub fn fetched_around(&self, path: &Path) -> Option<Repository<'a>> {
        let (folder, _) = self.remotes.holder_of(path)?;
        Some(Repository::around(self.system, self.remotes, &folder, None))
    }

    /// The user's own copy of a chart if there is one, and else the cache's.
    pub fn copy_or_fetched(&self, copy: ChartPlace, remote: Option<Remote>) -> ChartPlace {
        if copy.path().is_some() {
            return copy;
        }
        let folder = remote.and_then(|remote| self.remotes.find(self.system, &remote));
        folder.map_or(copy, ChartPlace::Copy)
    }

    /// False only if the URL is known to be another repository's. A fork keeps the name.
    pub fn may_be(&self, url: &str) -> bool {
        url.is_empty() || url.contains('$') || self.names.is_empty() || self.is(url)
    }

    pub fn is(&self, url: &str) -> bool {
        self.names.contains(&last_name(url))
    }

    /// Why a path that leads nowhere does so, if the URL is known to be this repository's.
    pub fn why_absent(&self, url: &str, revision: &str, path: &str) -> Option<Hindrance> {
        if !self.is(url) {
            return None;
        }
        if path.contains('$') {
            return Some(Hindrance::new(
                "its path holds a variable that is not known",
                "name its folder",
            ));
        }
        let inside = self.roots.first()?.join(path.trim_start_matches('/'));
        // To remove a release may delete what it runs, so that is never advised.
        let absent = if matches!(revision, "" | "HEAD" | "main" | "master") {
            Hindrance::new("its path does not exist in this repository", "correct the path")
        } else {
            Hindrance::new(
                format!("it takes revision {revision}, and its path is not in this checkout"),
                "check a checkout of that revision, or correct the path",
            )
        };
        Some(lack_of_submodule(self.system, &inside).unwrap_or(absent))
    }

    pub fn roots(&self) -> impl Iterator<Item = &Path> {
        self.roots.iter().map(PathBuf::as_path)
    }

    /// The root from which `path` leads to something, and that thing.
    pub fn locate(&self, path: &str) -> Option<(&Path, PathBuf)> {
        self.roots.iter().find_map(|root| {
            Some((root.as_path(), within(self.system, root, root, path.trim_start_matches('/'))?))
        })
    }

    /// The same, provided that it is a folder.
    pub fn folder_at(&self, path: &str) -> Option<(PathBuf, PathBuf)> {
        let (root, folder) = self.locate(path)?;
        if self.system.is_folder(&folder) { Some((root.to_owned(), folder)) } else { None }
    }

    pub fn chart_at(&self, path: &str) -> Option<PathBuf> {
        self.locate(path)
            .map(|(_, path)| path)
            .filter(|path| self.system.is_file(path) || self.system.is_file(&path.join(MANIFEST)))
    }
}

/// What `path` leads to from `folder`, provided that it exists and lies inside `root`.
pub fn within(system: &dyn System, root: &Path, folder: &Path, path: &str) -> Option<PathBuf> {
    let path = system.absolute(&folder.join(path));
    if path.starts_with(root) && system.exists(&path) { Some(path) } else { None }
}

/// The files inside `root` that a glob leads to from `folder`, in lexical order.
pub fn matches_within(system: &dyn System, root: &Path, folder: &Path, glob: &str) -> Vec<PathBuf> {
    let fixed = &glob[..glob.find(['*', '?', '[', '{']).unwrap_or(glob.len())];
    let (start, pattern) = glob.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
    let Some(start) = within(system, root, folder, start) else { return Vec::new() };
    let Ok(glob) = GlobBuilder::new(pattern).literal_separator(true).build() else {
        return Vec::new();
    };
    let matcher = glob.compile_matcher();

    let mut paths = Vec::new();
    let mut walk = Walk::new(system, &start, Links::Keep);
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        let is_deepest = !pattern.contains("**") && entry.depth > pattern.matches('/').count();
        if is_deepest || entry.name() == ".git" {
            walk.skip_contents();
        }
        if matcher.is_match(system.relative(&start, &entry.path)) && system.is_file(&entry.path) {
            paths.push(entry.path);
        }
    }
    paths
}

fn last_name(url: &str) -> String {
    let url = url.trim_end_matches('/').trim_end_matches(".git");
    url.rsplit(['/', ':']).next().unwrap_or(url).to_lowercase()
}
