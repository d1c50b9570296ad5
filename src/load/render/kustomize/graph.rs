//! Follows a kustomization to every file that it uses, and keeps back what kustomize would fetch.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::edits::{self, Fields};
use super::fetched::FetchedResource;
use super::helm_charts::{self, ChartEntry};
use super::references::{INCLUDING_FIELDS, RemoteResource, data_files, locate};
use crate::load::input::file_names::KUSTOMIZATION_NAMES;
use crate::load::render::failure::RenderFailure;
use crate::load::render::file_part::FilePart;
use crate::load::render::texts::Opener;
use crate::load::render::yaml_file::{FileValue, YamlFile};
use crate::source::FileId;
use crate::source::repository::git_root;
use crate::system::{Hindrance, System};

const PLUGIN_FIELDS: [&str; 3] = ["generators", "transformers", "validators"];
const DEEPEST_BASE: usize = 64;

#[derive(Clone, Debug)]
pub enum KustomizeFile {
    Source(FileId),
    /// Such as a keystore for a generator, which must keep every byte.
    Bytes(Arc<[u8]>),
}

/// What a build needs.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// In the order in which they take effect, each at the path by which kustomize will look for
    /// it.
    pub files: Vec<(PathBuf, KustomizeFile)>,
    /// Those of them that hold whole objects, rather than patches or data.
    pub resources: Vec<FileId>,
    /// The real paths of the kustomizations' folders.
    pub folders: Vec<PathBuf>,
    /// Folders above all of those that some path passes through.
    pub waypoints: Vec<PathBuf>,
    pub charts: Vec<ChartEntry>,
    /// These are left out of the build.
    pub remote: Vec<RemoteResource>,
    /// Some kustomization names a file that is not in or below its folder.
    pub reaches_above: bool,
    pub fetched: Vec<FetchedResource>,
    /// The first reason why it must not be built.
    pub failure: Option<RenderFailure>,
    /// The folders that are being followed.
    open: Vec<PathBuf>,
}

/// What the things that a file names are used as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileRole {
    Resource,
    Plugin,
    Data,
}

pub fn file_in(system: &dyn System, folder: &Path) -> Option<PathBuf> {
    KUSTOMIZATION_NAMES.iter().map(|name| folder.join(name)).find(|path| system.is_file(path))
}

impl Graph {
    pub fn sources(&self) -> impl Iterator<Item = FileId> {
        self.files.iter().filter_map(|(_, content)| match content {
            KustomizeFile::Source(file) => Some(*file),
            KustomizeFile::Bytes(_) => None,
        })
    }

    /// Adds the file or kustomization at `path`, which is absolute.
    pub fn add(&mut self, path: &Path, opener: &mut Opener<'_>) {
        self.add_at(path, path, FileRole::Resource, opener);
    }

    /// Follows the fields that a controller adds to the kustomization in `folder`.
    pub fn add_edited(&mut self, added: &Fields, folder: &Path, opener: &mut Opener<'_>) {
        let items = |name: &str| added.get(name).into_iter().flat_map(edits::items);
        for name in items("components").filter_map(|component| component.as_str()) {
            self.reference(name, folder, folder, FileRole::Resource, opener);
        }
        for name in items("patches").filter_map(|patch| patch["path"].as_str()) {
            self.reference(name, folder, folder, FileRole::Data, opener);
        }
    }

    pub fn fail(&mut self, failure: RenderFailure) {
        self.failure.get_or_insert(failure);
    }

    /// Through a link, `staged` is where kustomize will look, and `path` is where the content lies.
    fn add_at(&mut self, path: &Path, staged: &Path, role: FileRole, opener: &mut Opener<'_>) {
        if self.files.iter().any(|(known, _)| known == staged) {
            return;
        }
        let system = opener.system;
        if let Err(cause) = opener.refuse_if_leaves(path) {
            return self.fail(RenderFailure::refused(cause.to_string()));
        }
        let added = if system.is_folder(path) {
            self.folder(&system.real_path(path), staged, role, opener)
        } else {
            self.file(path, staged, role, opener)
        };
        if let Err(failure) = added {
            self.fail(failure);
        }
    }

    fn folder(
        &mut self,
        folder: &Path,
        staged: &Path,
        role: FileRole,
        opener: &mut Opener<'_>,
    ) -> Result<(), RenderFailure> {
        let system = opener.system;
        let name = opener.display_path(folder);
        let Some(path) = file_in(system, folder) else {
            if system.read_folder(folder).is_ok_and(|entries| entries.is_empty()) {
                let reason = Hindrance::new(
                    format!("{name} is empty"),
                    "if it is a submodule, check it out",
                );
                return Err(RenderFailure::Unavailable(reason));
            }
            return Err(RenderFailure::refused(format!("{name} has no kustomization.yaml")));
        };
        let present = KUSTOMIZATION_NAMES.iter().filter(|name| system.is_file(&folder.join(name)));
        if present.count() > 1 {
            let message = format!("{name} has more than one kustomization file");
            return Err(RenderFailure::refused(message));
        }
        if self.open.iter().any(|open| open == folder) || self.open.len() > DEEPEST_BASE {
            return Err(RenderFailure::refused(format!("{name} includes itself")));
        }
        let staged_file = staged.join(path.file_name().unwrap_or_default());
        if self.files.iter().any(|(known, _)| *known == staged_file) {
            return Ok(());
        }

        let file =
            opener.open(&path).map_err(|cause| RenderFailure::unreadable(system, &path, &cause))?;
        self.folders.push(folder.to_owned());
        self.open.push(folder.to_owned());
        let parsed = opener.texts().parse(file);
        for (index, fields) in parsed.iter().flat_map(|parsed| parsed.root().steps()) {
            self.fields(fields, folder, staged, role, opener);
            let part = FilePart { file, path: vec![index] };
            match helm_charts::entries(system, fields, &part, folder, &staged_file) {
                Ok(entries) => self.charts.extend(entries),
                Err(failure) => self.fail(failure),
            }
        }
        self.open.pop();

        // Its own fields, such as `replicas`, are applied after its patches.
        self.files.push((staged_file, KustomizeFile::Source(file)));
        parsed.map(drop).map_err(RenderFailure::Syntax)
    }

    fn fields(
        &mut self,
        fields: FileValue<'_>,
        folder: &Path,
        staged: &Path,
        role: FileRole,
        opener: &mut Opener<'_>,
    ) {
        let named = |name: &'static str| {
            fields.children().filter(move |field| field.name().eq_ignore_ascii_case(name))
        };
        for field in INCLUDING_FIELDS {
            for item in named(field).flat_map(FileValue::children) {
                // A component or a plugin may change any object, so nothing is built without it.
                let only_adds = role == FileRole::Resource && field != "components";
                if self.add_fetched(item.text(), folder, staged, role, opener) {
                    continue;
                }
                if only_adds && locate(opener.system, folder, item.text()).is_none() {
                    let name = item.text().to_owned();
                    self.remote.push(RemoteResource {
                        folder: staged.to_owned(),
                        name,
                        span: item.span(),
                    });
                } else {
                    self.reference(item.text(), folder, staged, role, opener);
                }
            }
        }
        for item in PLUGIN_FIELDS.into_iter().flat_map(named).flat_map(FileValue::children) {
            let is_path = !item.text().contains('\n');
            if is_path {
                self.reference(item.text(), folder, staged, FileRole::Plugin, opener);
            } else if let Ok(inline) = YamlFile::parse(item.span().file, item.text()) {
                self.data_references(inline.root(), folder, staged, opener);
            }
        }

        self.data_references(fields, folder, staged, opener);
    }

    fn file(
        &mut self,
        path: &Path,
        staged: &Path,
        role: FileRole,
        opener: &mut Opener<'_>,
    ) -> Result<(), RenderFailure> {
        let system = opener.system;
        let unreadable = |cause| RenderFailure::unreadable(system, path, &cause);
        if !system.metadata(path).map_err(unreadable)?.is_file() {
            return Err(unreadable(std::io::Error::other("it is not a regular file")));
        }
        let is_yaml = path
            .extension()
            .is_some_and(|end| ["yaml", "yml", "json"].iter().any(|known| end == *known));
        if role == FileRole::Data && !is_yaml {
            self.files.push((
                staged.to_owned(),
                KustomizeFile::Bytes(system.read(path).map_err(unreadable)?.into()),
            ));
            return Ok(());
        }
        let file = opener.open(path).map_err(unreadable)?;
        self.files.push((staged.to_owned(), KustomizeFile::Source(file)));
        if role == FileRole::Resource {
            self.resources.push(file);
        }
        if role == FileRole::Plugin {
            // A plugin's paths start from the kustomization that lists it, which may be any of
            // those being followed.
            let parsed = opener.texts().parse(file)?;
            for folder in self.open.clone() {
                self.data_references(parsed.root(), &folder, &folder, opener);
            }
        }
        Ok(())
    }

    /// Files that are missing are left for kustomize to report, since these keys may hold other
    /// things too.
    fn data_references(
        &mut self,
        fields: FileValue<'_>,
        folder: &Path,
        staged: &Path,
        opener: &mut Opener<'_>,
    ) {
        let system = opener.system;
        for name in data_files(fields) {
            // kustomize may be free to read above the folder, so every such path is vetted.
            let ascends = Path::new(name).components().any(|part| part == Component::ParentDir);
            if name.contains("://") || ascends || system.is_file(&folder.join(name)) {
                self.reference(name, folder, staged, FileRole::Data, opener);
            }
        }
    }

    /// Adds a resource, a base or a component that is named by URL, if the cache has it.
    fn add_fetched(
        &mut self,
        name: &str,
        folder: &Path,
        staged: &Path,
        role: FileRole,
        opener: &mut Opener<'_>,
    ) -> bool {
        if locate(opener.system, folder, name).is_some() {
            return false;
        }
        let Some(resource) = FetchedResource::find(name, staged, opener) else { return false };
        let copy = opener.system.absolute(&staged.join(&resource.local_name));
        self.add_at(&resource.path, &copy, role, opener);
        self.fetched.push(resource);
        true
    }

    fn reference(
        &mut self,
        name: &str,
        folder: &Path,
        staged: &Path,
        role: FileRole,
        opener: &mut Opener<'_>,
    ) {
        let system = opener.system;
        let owner = opener.display_path(folder);
        let Some(path) = locate(system, folder, name) else {
            // A URL may carry a token, so it is not repeated.
            return self.fail(RenderFailure::Unavailable(Hindrance::new(
                format!("{owner} names a component, a plugin or a file by URL"),
                "run `schedlint fetch` for a component, or copy it in with `kustomize localize`",
            )));
        };
        let is_file = !system.is_folder(&path);
        let is_confined = is_file || opener.remotes.holder_of(folder).is_some();
        if Path::new(name).has_root() {
            return self.fail(RenderFailure::refused(format!(
                "{owner} names a file by its absolute path"
            )));
        } else if is_confined
            && git_root(system, folder).is_some_and(|root| !is_tracked_place(&root, &path))
        {
            return self.fail(RenderFailure::refused(format!(
                "{owner} names a file outside the repository"
            )));
        }
        self.reaches_above |= is_file && !path.starts_with(folder);
        let ascent: PathBuf =
            Path::new(name).components().filter(|part| *part == Component::ParentDir).collect();
        self.waypoints.push(system.absolute(&staged.join(ascent)));
        self.add_at(&path, &system.absolute(&staged.join(name)), role, opener);
    }
}

fn is_tracked_place(root: &Path, path: &Path) -> bool {
    path.starts_with(root) && !path.starts_with(root.join(".git"))
}
