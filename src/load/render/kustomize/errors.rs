//! Reads what kustomize said when it failed.

use std::path::Path;

use super::graph::{Graph, KustomizeFile};
use crate::load::render::failure::RenderFailure;
use crate::load::render::file_part::{FilePart, key_of};
use crate::load::render::redact::Vocabulary;
use crate::load::render::texts::Texts;
use crate::load::render::yaml_file::FileValue;
use crate::source::FileId;
use crate::system::Hindrance;
use crate::yaml::edit;

/// The folder of the copy that holds the user's files.
pub const TREE: &str = "schedlint-tree";
/// The keys whose values only name things, so that an error may repeat them.
const NAMING_KEYS: [&str; 8] =
    ["apiVersion", "kind", "name", "namespace", "path", "resources", "group", "version"];

/// `top` is the folder that was copied.
pub fn explain(
    said: &str,
    graph: &Graph,
    parts: &[FilePart],
    top: &Path,
    texts: Texts<'_>,
) -> RenderFailure {
    let system = texts.system();
    let mut vocabulary = Vocabulary::default();
    vocabulary.allow("YAML JSON SM PatchTransformer noNs noGrp v1");
    vocabulary.allow(&system.display_path(top));
    for (path, content) in &graph.files {
        vocabulary.allow(&system.relative(top, path));
        if let KustomizeFile::Bytes(bytes) = content {
            vocabulary.forbid(&String::from_utf8_lossy(bytes));
        }
    }
    for part in parts {
        match texts.parse(part.file) {
            Ok(parsed) => sort_words(parsed.at(&part.path), &mut vocabulary),
            Err(fault) if is_named(part.file, said, texts) => {
                return RenderFailure::Syntax(fault);
            }
            Err(_) => vocabulary.forbid(&texts.text(part.file)),
        }
    }
    let said =
        said.rsplit_once("Error: ").or(said.split_once("error: ")).map_or(said, |(_, error)| error);
    // Each base on the way adds a clause, and the cause comes last.
    let cause = ["recursed accumulation of path ", "`: "]
        .iter()
        .fold(said, |text, mark| text.rsplit_once(mark).map_or(text, |(_, rest)| rest));
    let cause = cause.replace(&format!("../{TREE}"), TREE).replace(TREE, &system.display_path(top));
    if said.contains("plugins disabled") || said.contains("unable to find plugin root") {
        let reason = Hindrance::new(
            "it needs a plugin or function, which is never enabled",
            "pipe in your own `kustomize build`",
        );
        return RenderFailure::Unavailable(reason);
    }
    if said.contains("must specify --enable-helm") {
        let reason = Hindrance::new(
            "a HelmChartInflationGenerator would have kustomize fetch and run a chart",
            "list the chart under `helmCharts`, or pipe in `kustomize build --enable-helm`",
        );
        return RenderFailure::Unavailable(reason);
    }
    let message = format!("kustomize says: {}", vocabulary.redact(&cause));
    // Flux decrypts before it builds.
    let is_encrypted = graph.sources().any(|file| texts.text(file).contains("kind: ENC["));
    if is_encrypted {
        return RenderFailure::Unavailable(Hindrance::without_advice(message));
    }
    RenderFailure::refused(message)
}

fn is_named(file: FileId, said: &str, texts: Texts<'_>) -> bool {
    let name = texts.sources.name(file).rsplit('/').next().unwrap_or_default();
    said.contains(name)
}

fn sort_words(root: FileValue<'_>, vocabulary: &mut Vocabulary) {
    root.walk(&mut edit::Path::new(), &mut |path, node| {
        vocabulary.allow(node.name());
        let key = path.iter().rev().find_map(key_of).unwrap_or_default();
        let is_data = path
            .iter()
            .filter_map(key_of)
            .any(|key| ["data", "stringData", "annotations"].contains(&key));
        if NAMING_KEYS.contains(&key) && !is_data {
            vocabulary.allow(node.text());
        } else if node.is_scalar() && key != "description" {
            vocabulary.forbid(node.text());
        }
    });
}
