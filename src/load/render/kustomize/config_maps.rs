//! Keeps the YAML that a ConfigMap holds readable in kustomize's output.

use crate::load::render::yaml_file::{FileValue, YamlFile};
use crate::source::{FileId, TextEdit};
use crate::yaml::edit;

/// What kustomize prints between objects.
pub(super) const SEPARATOR: &str = "\n---\n";
const QUOTED_FILES: [&str; 2] = [".yaml: \"", ".yml: \""];

/// One space at the end of a line has kustomize print a whole file as a quoted string, within which
/// no value has a place. So those become block scalars again. `None` if there are none.
pub(super) fn with_block_scalars(output: &str) -> Option<String> {
    let has_quoted_file = |text: &str| QUOTED_FILES.iter().any(|start| text.contains(start));
    if !has_quoted_file(output) {
        return None;
    }
    let rewritten = |object: &str| {
        let may_change = has_quoted_file(object) && object.contains("kind: ConfigMap");
        may_change.then(|| rewrite(object)).flatten().unwrap_or_else(|| object.into())
    };
    Some(output.split(SEPARATOR).map(rewritten).collect::<Vec<_>>().join(SEPARATOR))
}

fn rewrite(object: &str) -> Option<String> {
    let parsed = YamlFile::parse(FileId(0), object).ok()?;
    let root = parsed.first_document();
    if root.get("kind").text() != "ConfigMap" {
        return None;
    }
    let edits: Vec<_> = root.get("data").children().filter_map(as_block).collect();
    Some(edit::apply(object, &edits))
}

fn as_block(file: FileValue<'_>) -> Option<TextEdit> {
    let is_yaml = [".yaml", ".yml"].iter().any(|ending| file.name().ends_with(ending));
    let text = file.text().trim_start_matches('\u{feff}');
    let is_printable = text.chars().all(|letter| !letter.is_control() || "\t\r\n".contains(letter));
    if !is_yaml || !is_printable || !file.raw().starts_with('"') || !text.contains('\n') {
        return None;
    }
    let lines = text.lines().map(|line| format!("\n    {}", line.trim_end()));
    Some(TextEdit { span: file.span(), replacement: format!("|2{}", lines.collect::<String>()) })
}
