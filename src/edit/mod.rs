//! Changes YAML or JSON text and keeps every other byte. Knows nothing of Kubernetes.
//!
//! Changes are gathered into a `draft` of the tree, the draft is spliced into the text (`splice`, `block`, `flow`),
//! and the edited text is read again: edits that do not mean what was asked are never returned.

mod block;
mod comments;
mod draft;
mod flow;
mod fragment;
mod lines;
mod patch;
mod render;
mod splice;
#[cfg(test)]
mod tests;
mod write;

pub use patch::patch;
pub use render::to_yaml;
pub use write::{other_hard_links, write_atomically};

use crate::source::{Span, TextEdit};
use crate::syntax::{self, Value};
use draft::Draft;
use lines::Lines;

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    Index(usize),
}

pub type Path = Vec<Step>;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Replaces a value, or creates it and any missing parents. Parts that stay equal keep their text.
    Set {
        path: Path,
        value: serde_json::Value,
    },
    /// Adds an item to a list, which is created if missing.
    Append {
        path: Path,
        value: serde_json::Value,
    },
    Remove {
        path: Path,
    },
    Rename {
        path: Path,
        key: String,
    },
    /// Keeps the moved text and its comments. Either path may lie inside the other, to wrap or unwrap a value.
    Move {
        from: Path,
        to: Path,
    },
}

/// The sorted, non-overlapping edits that make `changes`, whose paths all refer to the unedited tree.
///
/// Returns `None` when a value is shared through an anchor, or when the edits cannot be made safely.
pub fn plan(root: Value<'_>, changes: &[Change]) -> Option<Vec<TextEdit>> {
    let draft = Draft::new(root, changes)?;
    let edits = splice::edits(&draft)?;
    (read_edited(root, &edits, |edited| edited.to_json())? == draft.to_json()).then_some(edits)
}

/// The path of the deepest value whose span, key span or entry span equals `span`.
pub fn path_to(root: Value<'_>, span: Span) -> Option<Path> {
    fn search(value: Value<'_>, span: Span) -> Option<Path> {
        for entry in value.entries() {
            let is_entry = entry.key.span() == span || entry.span() == span;
            if let Some(mut reversed) = search(entry.value, span).or_else(|| is_entry.then(Path::new)) {
                reversed.push(Step::Key(entry.name().to_owned()));
                return Some(reversed);
            }
        }
        for (index, item) in value.items().enumerate() {
            if let Some(mut reversed) = search(item, span) {
                reversed.push(Step::Index(index));
                return Some(reversed);
            }
        }
        (value.span() == span).then(Path::new)
    }
    let mut path = search(root, span)?;
    path.reverse();
    Some(path)
}

/// Applies edits to a source's whole text. One that overlaps an earlier edit, or lies outside the text, is left out.
pub fn apply(text: &str, edits: &[TextEdit]) -> String {
    apply_from(text, 0, edits)
}

/// `text` starts at `offset` in its source.
fn apply_from(text: &str, offset: u64, edits: &[TextEdit]) -> String {
    let mut sorted: Vec<&TextEdit> = edits.iter().collect();
    sorted.sort_by_key(|edit| edit.span);
    let mut edited = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in sorted {
        let Some(start) = edit.span.start.checked_sub(offset).map(|start| start as usize) else { continue };
        let end = start + edit.span.len as usize;
        if let Some(kept) = text.get(copied..start).filter(|_| text.is_char_boundary(end)) {
            edited.push_str(kept);
            edited.push_str(&edit.replacement);
            copied = end;
        }
    }
    edited.push_str(&text[copied..]);
    edited
}

/// Reads `root` as it is after `edits`. It is cut out of its surroundings first, since it may be one item of a list,
/// so the spans that `read` sees are shifted.
pub fn read_edited<T>(root: Value<'_>, edits: &[TextEdit], read: impl FnMut(Value<'_>) -> T) -> Option<T> {
    let lines = Lines::of(root);
    let mut range = lines.range(root.span())?;
    if lines::is_block_collection(root) {
        range.end = lines.skip_trivia(range.end);
    }
    let edited = apply_from(&lines.text[range.clone()], root.span().start, edits);
    let text = " ".repeat(lines.column(range.start)) + &edited;
    let mut documents = syntax::parse_text(root.span().file, &text, read).ok()?;
    documents.pop().filter(|_| documents.is_empty())
}
