//! A private copy of the files that a git revision holds. The working tree and the index are never touched.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use rustc_hash::FxHashSet;

use super::paths;

const EXTENSIONS: [&str; 5] = ["yaml", "yml", "json", "tgz", "gz"];
/// Any file in or below a folder that has one of these may go into a rendering.
const RENDERED_FOLDERS: [&str; 4] = ["Chart.yaml", "kustomization.yaml", "kustomization.yml", "Kustomization"];
const LINK_MODE: &str = "120000";

#[derive(Debug, thiserror::Error)]
pub enum RevisionError {
    #[error("--base needs git: {0}")]
    Git(#[from] io::Error),
    #[error("--base works only inside a git repository; git says: {0}")]
    NoRepository(String),
    #[error(
        "--base {0}: this clone is shallow and lacks that revision; run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
    )]
    Shallow(String),
    #[error("--base {0}: there is no such revision; fetch it first, as in `git fetch origin main`")]
    Missing(String),
    #[error(
        "--base {0}: this partial clone lacks that revision's files, and nothing is ever fetched; clone without --filter"
    )]
    Partial(String),
}

pub struct Revision {
    /// As typed.
    pub name: String,
    root: PathBuf,
    copy: tempfile::TempDir,
}

struct Blob {
    is_link: bool,
    id: String,
    path: PathBuf,
}

impl Revision {
    /// `named` are the paths that must be copied whatever they are called.
    pub fn export(name: &str, named: &[String]) -> Result<Revision, RevisionError> {
        let way_up = git(&["rev-parse", "--show-cdup"])?.map_err(RevisionError::NoRepository)?;
        let root = paths::absolute(&Path::new(".").join(way_up.trim_end()));
        let Ok(commit) = git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])?
        else {
            let is_shallow =
                git(&["rev-parse", "--is-shallow-repository"])?.is_ok_and(|answer| answer.trim() == "true");
            return Err(if is_shallow { RevisionError::Shallow } else { RevisionError::Missing }(name.into()));
        };
        let listing = git(&["ls-tree", "-r", "-z", "--full-tree", commit.trim()])?
            .map_err(|_| RevisionError::Partial(name.into()))?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let revision = Revision { name: name.into(), copy: builder.prefix("schedlint-").tempdir()?, root };
        let named: Vec<PathBuf> =
            named.iter().map(|path| paths::relative(&revision.root, Path::new(path)).into()).collect();
        revision.write(&wanted_blobs(&listing, &named))?;

        // Releases find the repository's root, and its name, by this.
        let own = revision.copy.path().join(".git");
        std::fs::create_dir_all(&own)?;
        _ = std::fs::copy(revision.root.join(".git/config"), own.join("config"));
        Ok(revision)
    }

    /// Where the copy has, or would have, this path of the working tree. `None` outside the repository.
    pub fn locate(&self, path: &Path) -> Option<PathBuf> {
        Some(self.copy.path().join(paths::absolute(path).strip_prefix(&self.root).ok()?))
    }

    /// The same for a glob over absolute paths.
    pub fn locate_pattern(&self, pattern: &glob::Pattern) -> glob::Pattern {
        let [root, copy] = [&self.root, self.copy.path()].map(|path| glob::Pattern::escape(&path.to_string_lossy()));
        let moved = pattern.as_str().strip_prefix(&root).and_then(|rest| glob::Pattern::new(&(copy + rest)).ok());
        moved.unwrap_or_else(|| pattern.clone())
    }

    /// The text, with each path into the copy as the working tree has it.
    pub fn as_in_working_tree(&self, text: &str) -> String {
        let (root, here) = (paths::from_working_folder(&self.root), paths::relative(&self.root, Path::new(".")));
        let mut text = text.to_owned();
        for copy in [paths::from_working_folder(self.copy.path()), self.copy.path().display().to_string()] {
            text = text.replace(&format!("{copy}/{here}/"), "");
            text = text.replace(&format!("{copy}/"), &if root == "." { String::new() } else { format!("{root}/") });
        }
        text
    }

    /// Reads the blobs as they are stored. A checkout or an archive would run filters, which may fetch.
    fn write(&self, blobs: &[Blob]) -> Result<(), RevisionError> {
        let mut child = command(&["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (Some(mut requests), Some(answers)) = (child.stdin.take(), child.stdout.take()) else {
            unreachable!("both are piped")
        };
        let ids: String = blobs.iter().map(|blob| format!("{}\n", blob.id)).collect();
        std::thread::spawn(move || requests.write_all(ids.as_bytes()));
        let (mut answers, mut links) = (BufReader::new(answers), Vec::new());
        for blob in blobs {
            let mut header = String::new();
            answers.read_line(&mut header)?;
            let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok());
            let mut content = answers.by_ref().take(size.ok_or_else(|| RevisionError::Partial(self.name.clone()))?);
            let path = self.copy.path().join(&blob.path);
            std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
            if blob.is_link {
                links.push((io::read_to_string(&mut content)?, path));
            } else {
                io::copy(&mut content, &mut std::fs::File::create(path)?)?;
            }
            answers.read_exact(&mut [0])?;
        }
        child.wait()?;
        // Links come last, so that nothing is written through one.
        #[cfg(unix)]
        for (target, path) in links {
            std::os::unix::fs::symlink(target, path)?;
        }
        Ok(())
    }
}

fn wanted_blobs(listing: &str, named: &[PathBuf]) -> Vec<Blob> {
    let read = |line: &str| {
        let (fields, path) = line.split_once('\t')?;
        let [mode, "blob", id] = fields.split(' ').collect::<Vec<_>>()[..] else { return None };
        let stays_inside =
            Path::new(path).components().all(|part| matches!(part, Component::Normal(name) if name != ".git"));
        stays_inside.then(|| Blob { is_link: mode == LINK_MODE, id: id.into(), path: path.into() })
    };
    let mut blobs: Vec<Blob> = listing.split('\0').filter_map(read).collect();
    let marks = blobs.iter().filter(|blob| RENDERED_FOLDERS.iter().any(|name| blob.path.ends_with(name)));
    let rendered: FxHashSet<PathBuf> = marks.filter_map(|blob| blob.path.parent().map(Path::to_owned)).collect();
    blobs.retain(|Blob { is_link, path, .. }| {
        *is_link
            || named.contains(path)
            || path.extension().is_some_and(|end| EXTENSIONS.iter().any(|known| end.eq_ignore_ascii_case(known)))
            || path.ancestors().any(|folder| rendered.contains(folder))
    });
    blobs
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    // A partial clone would fetch what it lacks.
    command.args(arguments).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    command
}

/// What it prints, or its error text.
fn git(arguments: &[&str]) -> io::Result<Result<String, String>> {
    let output = command(arguments).stdin(Stdio::null()).output()?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ok(if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr).trim().into()) })
}
