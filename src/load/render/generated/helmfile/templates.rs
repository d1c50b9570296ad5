//! helmfile's own template functions. Those that would reach outside give an unknown value.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value as Json;

use crate::load::render::generated::files::{Reader, Reading, text_of};
use crate::load::render::generated::go_template::{GoTemplates, Missing};
use crate::load::render::generated::sprig::string;
use crate::load::render::helm::parameters::UNSEEN_VALUE;
use crate::load::render::releases::repository::within;

const NEVER_RUN: [&str; 7] =
    ["env", "requiredEnv", "expandenv", "exec", "envExec", "fetchSecretValue", "expandSecretRefs"];
/// Sprig's makers of secrets and of what differs from run to run.
const NEVER_KNOWN: [&str; 8] = [
    "derivePassword",
    "htpasswd",
    "bcrypt",
    "randAlphaNum",
    "randAlpha",
    "randNumeric",
    "genPrivateKey",
    "uuidv4",
];

pub struct HelmfileTemplates {
    templates: GoTemplates,
    has_unseen: Arc<AtomicBool>,
}

impl HelmfileTemplates {
    /// Files are read from `folder`, and only inside `root`.
    pub fn new(reader: &Arc<Reader>, root: &Path, folder: &Path) -> HelmfileTemplates {
        let mut templates = GoTemplates::with_sprig();
        let has_unseen = Arc::new(AtomicBool::new(false));
        for name in NEVER_RUN.into_iter().chain(NEVER_KNOWN) {
            let has_unseen = has_unseen.clone();
            templates.define(name, move |_| {
                has_unseen.store(true, Ordering::Relaxed);
                Some(UNSEEN_VALUE.into())
            });
        }
        templates.define("get", |args| match args {
            [path, map] => lookup(path, map),
            [path, fallback, map] => Some(lookup(path, map).unwrap_or(fallback.clone())),
            _ => None,
        });
        templates.define("getOrNil", |args| Some(lookup(args.first()?, args.get(1)?).into()));
        templates.define("required", |args| args.get(1).filter(|value| !value.is_null()).cloned());

        let files =
            Arc::new(Folder { reader: reader.clone(), root: root.into(), path: folder.into() });
        let listed = files.clone();
        templates.define("isFile", move |args| {
            let path = listed.find(string(args, 0)?);
            Some(path.is_some_and(|path| listed.reader.system.is_file(&path)).into())
        });
        let listed = files.clone();
        templates.define("isDir", move |args| {
            let path = listed.find(string(args, 0)?);
            Some(path.is_some_and(|path| listed.reader.system.is_folder(&path)).into())
        });
        templates.define("readFile", move |args| {
            Some(files.reader.read(&files.find(string(args, 0)?)?, Reading::Quoted).ok()?.into())
        });
        // The inner template has no `tpl`, so it cannot call itself.
        let inner = templates.clone();
        templates.define("tpl", move |args| {
            Some(inner.fill(string(args, 0)?, args.get(1)?, Missing::Fails).ok()?.into())
        });
        HelmfileTemplates { templates, has_unseen }
    }

    /// `is_partial` says that the environment has values that were not seen.
    pub fn fill(&self, text: &str, data: &Json, is_partial: bool) -> Result<String, String> {
        let filled = self.templates.fill(text, data, Missing::Fails);
        if filled.is_ok() || !is_partial {
            return filled;
        }
        self.has_unseen.store(true, Ordering::Relaxed);
        self.templates.fill(text, data, Missing::Unseen)
    }

    /// Whether anything that it has filled in rests on an unknown value.
    pub fn has_unseen(&self) -> bool {
        self.has_unseen.load(Ordering::Relaxed)
    }
}

struct Folder {
    reader: Arc<Reader>,
    root: PathBuf,
    path: PathBuf,
}

impl Folder {
    fn find(&self, name: &str) -> Option<PathBuf> {
        within(&*self.reader.system, &self.root, &self.path, name)
    }
}

/// By a dotted path.
pub fn lookup(path: &Json, values: &Json) -> Option<Json> {
    text_of(path).split('.').try_fold(values, |map, key| map.get(key)).cloned()
}
